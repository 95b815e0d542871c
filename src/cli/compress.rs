//! `wring compress`

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::input;
use super::output::emit;
use super::runtime::block_on;
use crate::agents::sidecar::Sidecar;
use crate::json::Tree;
use crate::settings::Settings;
use crate::turn::Figures;
use crate::{Stats, TextRequest};

#[derive(clap::Args)]
pub struct Compress {
    /// A request in any provider's format, or plain text [default: standard input]
    file: Option<PathBuf>,
    /// The command that printed the text, which helps to recognise it. With it, the input is never a request
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// Print the saving of each engine on standard error
    #[arg(long)]
    stats: bool,
    /// Print the whole reply of /v1/compress
    #[arg(long)]
    json: bool,
}

impl Compress {
    /// It takes a fault in the settings too, since the input must get through even then.
    pub fn run(self, settings: anyhow::Result<Settings>) -> anyhow::Result<()> {
        let mut source = input::open(self.file.as_deref())?;
        let bytes = input::read(&mut source)?;
        match settings.and_then(|settings| block_on(self.compress(input::text(&bytes)?, &settings))) {
            Ok(output) => emit(output),
            Err(error) if self.json => Err(error),
            // In a pipe this is the only copy of the text.
            Err(error) => {
                emit(&bytes)?;
                std::io::copy(&mut source, &mut std::io::stdout())?;
                Err(error.context("the input passed unchanged"))
            }
        }
    }

    async fn compress(&self, text: &str, settings: &Settings) -> anyhow::Result<String> {
        let envelope = self.envelope(text)?;
        let reply = Sidecar::open(settings).await?.compress(envelope).await?;
        let tree = Tree::parse(&reply)?;
        let member = |key| tree.root().get(key);
        if self.stats {
            eprint!("{}", table(&serde_json::from_str(member("stats").context("the reply has no stats")?.raw())?));
        }
        Ok(match member("body") {
            _ if self.json => format!("{reply}\n"),
            Some(body) => format!("{}\n", body.raw()),
            None => member("text").and_then(|text| text.as_str()).context("the reply has no text")?.into_owned(),
        })
    }

    fn envelope(&self, text: &str) -> anyhow::Result<String> {
        let request = if self.command.is_some() { None } else { input::as_request(text)? };
        Ok(match request {
            Some(json) => format!(r#"{{"body":{json}}}"#),
            None => serde_json::to_string(&TextRequest {
                text: text.into(),
                command: self.command.clone(),
                ..TextRequest::default()
            })?,
        })
    }
}

fn table(stats: &Stats) -> String {
    let mut table = format!("{:<10}{:>10}{:>11}{:>8}  techniques\n", "engine", "tokens in", "tokens out", "saved");
    let mut row = |name: &str, figures: &Figures, techniques: &[String]| {
        let Figures { original_tokens, compressed_tokens, savings_percent, .. } = figures;
        let row = format!(
            "{name:<10}{original_tokens:>10}{compressed_tokens:>11}{savings_percent:>7.1}%  {}",
            techniques.join(", ")
        );
        let _ = writeln!(table, "{}", row.trim_end());
    };
    for engine in &stats.engine_breakdown {
        row(&engine.engine, &engine.figures, &engine.figures.techniques_used);
    }
    row("total", &stats.total, &[]);
    table
}
