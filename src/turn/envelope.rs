//! The JSON that `/v1/compress`, `/v1/stream` and the CLI exchange.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{Compressed, Compressor, Error, Options};
use crate::graph::Invalid;
use crate::json::{self, Type, Value};
use crate::request::Request;

const TEXT_KEYS: [&str; 5] = ["text", "command", "tool", "arguments", "exitCode"];

impl Compressor {
    /// Answers `{body | text, id?, pipeline?, config?, idleSeconds?}` with `{id?, body | text, compressed, stats}`.
    pub async fn answer(&self, envelope: Value<'_>, options: Options) -> Result<String, Error> {
        let is_text = check_keys(envelope)?;
        let (pipeline, config) = (member(envelope, "pipeline")?, member(envelope, "config")?.unwrap_or_default());
        let options = Options { pipeline, config, idle: idle(envelope)?, ..options };
        let id = envelope.get("id").map(|id| format!(r#""id":{},"#, id.raw())).unwrap_or_default();
        let reply = match envelope.get("body").filter(|_| !is_text) {
            Some(body) => {
                let request = Request::read(body)?.with_user_results(self.user_results);
                self.compress_after(format!(r#"{{{id}"body":"#), body, &request, &options).await?
            }
            None => {
                let reply = self.compress_text(&parse(envelope).map_err(Invalid)?, &options).await?;
                Compressed { body: format!(r#"{{{id}"text":{}"#, json::quote(&reply.body)), ..reply }
            }
        };
        let stats = serde_json::to_string(&reply.stats).expect("stats always serialise");
        Ok(reply.body + &format!(r#","compressed":{},"stats":{stats}}}"#, reply.compressed))
    }
}

/// Says whether the envelope holds a text, and not a body.
fn check_keys(envelope: Value<'_>) -> Result<bool, Invalid> {
    let is_text = match (envelope.get("body"), envelope.get("text")) {
        (Some(_), _) => false,
        (None, Some(text)) if text.kind() == Type::String => true,
        _ => {
            return Err(Invalid(
                r#"expected {"body": <a provider's request>} or {"text": "<a tool's output>"}"#.into(),
            ));
        }
    };
    let own: &[&str] = if is_text { &TEXT_KEYS } else { &["body", "idleSeconds"] };
    let known = || own.iter().chain(&["id", "pipeline", "config"]).copied();
    match envelope.members().find(|(key, _)| !known().any(|name| key.is(name))) {
        Some((key, _)) => {
            Err(Invalid(format!("unknown field {}: expected {}", key.raw(), known().collect::<Vec<_>>().join(", "))))
        }
        None => Ok(is_text),
    }
}

fn idle(envelope: Value<'_>) -> Result<Option<Duration>, Invalid> {
    let seconds = member::<Option<f64>>(envelope, "idleSeconds")?.flatten();
    let idle = seconds.map(Duration::try_from_secs_f64).transpose();
    idle.map_err(|_| {
        Invalid("idleSeconds: expected the seconds since the conversation's last request, 0 or more".into())
    })
}

fn member<T: DeserializeOwned>(envelope: Value<'_>, key: &str) -> Result<Option<T>, Invalid> {
    envelope.get(key).map_or(Ok(None), parse).map_err(|cause| Invalid(format!("{key}: {cause}")))
}

fn parse<T: DeserializeOwned>(value: Value<'_>) -> Result<T, String> {
    crate::typed(serde_json::from_str(value.raw()).map_err(|error| error.to_string())?)
}
