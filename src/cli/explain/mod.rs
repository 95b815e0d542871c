//! `wring explain`

mod past;
mod stages;
mod wording;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use self::past::Wanted;
use self::stages::{Explanation, list};
use super::input;
use super::output::show;
use super::runtime::block_on;
use crate::json::Tree;
use crate::replay::log;
use crate::request::Request;
use crate::settings::Settings;
use crate::turn::Trace;
use crate::view::{BOLD, DIM, counted};
use crate::{Compressor, Options, TextRequest};

#[derive(clap::Args)]
pub struct Explain {
    /// A past request's id, a marker's hash, or a file with a tool's output, a provider's request or a client's log
    /// [default: standard input]
    #[arg(value_name = "ID|HASH|FILE")]
    file: Option<PathBuf>,
    /// The command that printed the text
    #[arg(long, value_name = "CMD", conflicts_with_all = ["tool", "result", "list"])]
    command: Option<String>,
    /// The tool that gave the text, if it is not a shell
    #[arg(long, value_name = "NAME", conflicts_with_all = ["result", "list"])]
    tool: Option<String>,
    /// The exit code of that command
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// Which of a request's tool results to explain, from 1 [default: the last, or all that a past request added]
    #[arg(long, value_name = "N", conflicts_with = "list")]
    result: Option<NonZeroUsize>,
    /// List a request's tool results
    #[arg(long)]
    list: bool,
    /// Show every line of each diff, whole
    #[arg(long)]
    full: bool,
}

impl Explain {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let file = self.file.as_deref();
        if let Some(wanted) = file.filter(|path| !path.exists()).and_then(Path::to_str).and_then(Wanted::parse) {
            let request = wanted.find(settings)?;
            return match self.list {
                true => show(past::list(&request).to_string().trim_start_matches('\n')),
                false => show(past::explain(&request, wanted, self.result.map(Into::into), self.full, settings)?),
            };
        }
        let bytes = input::read(&mut log::unpacked(input::open(file)?, file.unwrap_or(Path::new("")))?)?;
        let text = input::text(&bytes)?;
        let compressor =
            Compressor::in_memory(settings.source(), settings.registry()?)?.with_user_results(settings.user_results);
        let options = Options { principal: settings.principal.clone(), ..Options::default() };
        let graph = compressor.pipelines().default();
        let explain = |trace: &Trace| show(Explanation { trace, graph: &graph, is_full: self.full });

        let (mut results, mut is_conversation) = (Results::default(), false);
        let mut add = |json: &str| {
            is_conversation = true;
            results.add(json, &compressor, &options)
        };
        if self.command.is_none() && self.tool.is_none() {
            match input::as_request(text)? {
                Some(json) => add(json)?,
                None => _ = log::read(text.as_bytes(), &mut |thread| add(&thread.body))?,
            }
        }
        if !is_conversation {
            ensure!(
                self.result.is_none() && !self.list,
                "the input is neither a provider's request nor a client's log, so it has no results"
            );
            let (command, tool, exit_code) = (self.command.clone(), self.tool.clone(), self.exit_code);
            let request = TextRequest { text: text.into(), command, tool, arguments: None, exit_code };
            return explain(&block_on(async { Ok(compressor.trace(&request, &options).await?) })?);
        }
        let Results { traces, notes } = results;
        ensure!(!traces.is_empty(), "the request has no tool result to explain");
        if self.list {
            return show(list(&traces).to_string().trim_start_matches('\n'));
        }
        let chosen = self.result.map_or(traces.len(), NonZeroUsize::get);
        let all = counted(traces.len(), "tool result");
        let trace = traces.get(chosen - 1).with_context(|| format!("the request has only {all}: see --list"))?;
        show(format_args!(
            "{BOLD}result{BOLD:#}   {chosen} of {} {DIM}(see --list and --result){DIM:#}\n",
            traces.len()
        ))?;
        explain(trace)?;
        notes.iter().try_for_each(|note| show(format_args!("{BOLD}note{BOLD:#}: {note}\n")))
    }
}

/// The tool results of a request or a log, in order, and the engines' notes on the last request.
#[derive(Default)]
struct Results {
    traces: Vec<Trace>,
    notes: Vec<String>,
}

impl Results {
    /// Adds those that no earlier request held.
    fn add(&mut self, json: &str, compressor: &Compressor, options: &Options) -> anyhow::Result<()> {
        let tree = Tree::parse(json)?;
        let request = Request::read(tree.root())?.with_user_results(compressor.user_results());
        let inspection = block_on(async { Ok(compressor.inspect(&request, options).await?) })?;
        let results = request.items.iter().enumerate().filter(|(_, item)| item.part.is_result());
        self.traces.extend(results.filter_map(|(index, _)| inspection.trace(index)));
        self.notes = inspection.notes;
        Ok(())
    }
}
