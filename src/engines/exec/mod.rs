//! The `exec` engine: a stage in any language. It is the one engine that does I/O, all of it in [`process`] and [`watchdog`].
//!
//! The program reads one JSON object a line, and answers each with one that has the same `id`. Nothing that it does is
//! trusted: its text counts as a cut, and on any failure the block passes unchanged and the program is started again.

mod process;
mod watchdog;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Value, json};

use self::process::Process;
use super::{Context, ExternalEngine, Loss, Rewrite, Runner};
use crate::block::{Block, Role};

/// When failures have taken this many timeouts' worth of time, the program is left out for [`PAUSE_TIMEOUTS`]
/// times its timeout. Otherwise a program that hangs would cost every block its full timeout.
const LOST_TIMEOUTS: u32 = 3;
const PAUSE_TIMEOUTS: u32 = 6;
/// It takes this many answers to make up for one timeout, so a program that hangs on some blocks is paused too.
const ANSWERS_PER_TIMEOUT: u32 = 10;
const MAX_TIMEOUT_MS: u64 = 600_000;

/// Has a program of yours shorten each block.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Exec {
    /// The program and its arguments. It runs with no shell, in the directory of the pipeline file.
    #[serde(deserialize_with = "command")]
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// How long it may take over one block, in milliseconds. For the first block that includes its start.
    #[serde(default = "default_timeout", deserialize_with = "timeout")]
    #[schemars(range(min = 1, max = MAX_TIMEOUT_MS))]
    pub timeout_ms: u64,
}

fn default_timeout() -> u64 {
    5_000
}

fn command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    // YAML reads the 20 of `[head.py, --lines, 20]` as a number. A fraction would not keep its spelling.
    let word = |word: Value| match word {
        Value::String(word) => Some(word),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    };
    let words = Vec::deserialize(deserializer).ok().and_then(|words| words.into_iter().map(word).collect());
    let expected = "expected a list of a program and its arguments as strings, such as [python3, stage.py]";
    words.filter(|words: &Vec<_>| !words.is_empty()).ok_or_else(|| de::Error::custom(expected))
}

fn timeout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let timeout = Some(u64::deserialize(deserializer)?).filter(|timeout| (1..=MAX_TIMEOUT_MS).contains(timeout));
    timeout.ok_or_else(|| de::Error::custom(format!("it must be from 1 to {MAX_TIMEOUT_MS}")))
}

impl ExternalEngine for Exec {
    fn wants(&self, block: &Block) -> bool {
        block.origin.role == Role::Tool
    }

    fn check(&self, directory: &Path) -> anyhow::Result<()> {
        process::find(&self.command[0], directory).map(drop)
    }

    fn runner(&self, directory: &Path) -> Box<dyn Runner> {
        let (process, lost, paused_until) = Default::default();
        Box::new(Program { options: self.clone(), directory: directory.to_owned(), process, lost, paused_until })
    }
}

/// One worker's copy of the program.
struct Program {
    options: Exec,
    directory: PathBuf,
    /// `None` until the first block, and after a failure.
    process: Option<Process>,
    /// The time that failures took, less what answers have made up for.
    lost: Duration,
    paused_until: Option<Instant>,
}

impl Runner for Program {
    fn rewrite(&mut self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        if !context.may_cut {
            return Ok(None);
        }
        let (started, timeout) = (Instant::now(), Duration::from_millis(self.options.timeout_ms));
        ensure!(self.paused_until.is_none_or(|until| started >= until), "its program keeps failing, and is paused");
        let answer = self.ask(text, context.block, timeout);
        if answer.is_ok() {
            self.lost = self.lost.saturating_sub(timeout / ANSWERS_PER_TIMEOUT);
        } else {
            let most = timeout * LOST_TIMEOUTS;
            self.lost = most.min(self.lost + started.elapsed());
            self.paused_until = (self.lost == most).then(|| Instant::now() + timeout * PAUSE_TIMEOUTS);
        }
        let answer = answer.with_context(|| format!("`{}`", self.options.command[0]))?;
        Ok(answer.filter(|answer| answer != text).map(|answer| Rewrite::new(answer, Loss::Cut, "exec")))
    }
}

impl Program {
    /// The program's text for a block. After any failure the process is dropped, since its next line could be a late
    /// answer to this block.
    fn ask(&mut self, text: &str, block: &Block, timeout: Duration) -> anyhow::Result<Option<String>> {
        let mut process = match self.process.take().filter(|process| !process.has_ended()) {
            Some(process) => process,
            None => Process::start(&self.options.command, &self.directory)?,
        };
        let command = block.origin.command.as_ref().map(|command| &command.line);
        // Random, so that no line can have it by chance, as a log line with a counter could.
        let id = format!("{:016x}", getrandom::u64().map_err(anyhow::Error::msg)?);
        let request =
            json!({ "id": id, "text": text, "kind": block.kind, "tool": block.origin.tool, "command": command });
        let line = process.exchange(format!("{request}\n").as_bytes(), timeout)?;
        // The line may hold a tool's output, so no error quotes it.
        let Ok(Value::Object(mut answer)) = serde_json::from_slice(&line) else {
            bail!("it wrote a line that is not a JSON object: print anything else to standard error");
        };
        // Any other line may be the answer to an earlier block, which may be another principal's.
        ensure!(
            answer.get("id").is_some_and(|given| *given == id),
            "it wrote a line without the block's `id`: copy `id` from each line into its answer, as in \
             {{\"id\": block[\"id\"], \"text\": …}}, and print anything else to standard error"
        );
        let text = match answer.remove("text") {
            Some(Value::String(text)) => Some(text),
            None | Some(Value::Null) => None,
            Some(_) => bail!("the `text` of its answer is not a string"),
        };
        self.process = Some(process);
        Ok(text)
    }
}
