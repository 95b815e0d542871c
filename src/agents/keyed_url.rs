//! A sidecar as an agent's settings name it: `http://HOST:PORT/wring/KEY/…`.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::Context;
use hyper::Method;
use reqwest::Url;
use serde_json::Value;
use tokio::net::TcpStream;

use super::sidecar::{exchange, speak_http};
use crate::server::KEY_PATH;

const KEY_BYTES: usize = 24;
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// The key chooses the principal, so a request made with it sees what the agent's own requests see.
pub struct KeyedUrl {
    /// `HOST:PORT`, which is all that may be shown.
    pub address: String,
    key: String,
}

impl KeyedUrl {
    pub fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| url.scheme() == "http")?;
        let key = url.path().strip_prefix(KEY_PATH)?.split('/').next()?.into();
        Some(Self { address: format!("{}:{}", url.host_str()?, url.port_or_known_default()?), key })
    }

    pub fn in_value(value: &Value) -> Option<Self> {
        Self::parse(value.as_str()?)
    }

    /// Whether a value is a URL such as `wring install` writes: on this machine, and with a key like ours.
    pub fn is_installed(value: &Value) -> bool {
        Self::in_value(value).is_some_and(|url| {
            let host = url.address.rsplit_once(':').unwrap_or_default().0.trim_matches(['[', ']']);
            let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
            is_local && hex::decode(&url.key).is_ok_and(|key| key.len() == KEY_BYTES)
        })
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// The body of the reply. If nothing listens, the cause is a [`std::io::Error`].
    pub async fn request(&self, method: Method, route: &str) -> anyhow::Result<String> {
        let stream = TcpStream::connect(&self.address).await;
        let mut sender = speak_http(stream.with_context(|| format!("nothing answers at {}", self.address))?).await?;
        exchange(&mut sender, &[], method, &format!("{KEY_PATH}{}{route}", self.key), String::new()).await
    }

    /// The same with a time limit, for a command that has no runtime.
    pub fn ask(&self, method: Method, route: &str) -> anyhow::Result<String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let answer = runtime.block_on(async { tokio::time::timeout(TIME_LIMIT, self.request(method, route)).await });
        answer.with_context(|| format!("{} does not answer", self.address))?
    }

    pub fn answers(&self) -> bool {
        self.ask(Method::GET, "/healthz").is_ok()
    }
}

pub fn new_key() -> anyhow::Result<String> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a key: {error}"))?;
    Ok(hex::encode(bytes))
}
