//! `wring explain`

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, ensure};

use super::{Settings, block_on, input, show};
use crate::graph::{Graph, Refusal, Verdict};
use crate::json::Document;
use crate::request::Request;
use crate::turn::Trace;
use crate::view::diff::{self, Stretch};
use crate::view::{self, BOLD, DIM, GREEN, RED, Table, clipped, counted, number, share};
use crate::{Compressor, Options, TextRequest, tokens};

/// Without `--full`: the lines shown from each end of a stretch that stayed and of one that changed, and of a line.
const SAME_LINES: usize = 3;
const CHANGED_LINES: usize = 20;
const LINE_CHARS: usize = 300;

#[derive(clap::Args)]
pub struct Explain {
    /// A tool's output, or a request in any provider's format [default: standard input]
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
    /// Which of a request's tool results to explain, from 1 [default: the last]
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
        let bytes = input::read(&mut input::open(self.file.as_deref())?)?;
        let text = input::text(&bytes)?;
        let compressor = Compressor::in_memory(settings.source(), settings.registry()?)?;
        let options = Options { principal: settings.principal.clone(), ..Options::default() };
        let graph = compressor.pipelines.default();
        let explain = |trace: &Trace| show(Explanation { trace, graph: &graph, is_full: self.full });

        let json = if self.command.is_some() || self.tool.is_some() { None } else { input::as_request(text)? };
        let Some(json) = json else {
            ensure!(self.result.is_none() && !self.list, "the input is not a provider's request, so it has no results");
            let (command, tool, exit_code) = (self.command.clone(), self.tool.clone(), self.exit_code);
            let request = TextRequest { text: text.into(), command, tool, arguments: None, exit_code };
            return explain(&block_on(async { Ok(compressor.trace(&request, &options).await?) })?);
        };
        let document = Document::parse(json)?;
        let request = Request::read(document.root())?;
        let inspection = block_on(async { Ok(compressor.inspect(&request, &options).await?) })?;
        let results = request.items.iter().enumerate().filter(|(_, item)| item.part.is_result());
        let traces: Vec<_> = results.filter_map(|(index, _)| inspection.trace(index)).collect();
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
        inspection.notes.iter().try_for_each(|note| show(format_args!("{BOLD}note{BOLD:#}: {note}\n")))
    }
}

fn list(traces: &[Trace]) -> Table {
    let mut table = Table::new(&["result", "<kind", "tokens", "sent", "<call"]);
    for (at, trace) in traces.iter().enumerate() {
        let (before, after) = sizes(trace);
        table.row([number(at + 1), kind(trace), number(before), number(after), view::call(&trace.block.origin)]);
    }
    table
}

/// The tokens of a text as it came, and as it is sent.
fn sizes(trace: &Trace) -> (usize, usize) {
    let before = tokens::count(&trace.text);
    (before, if trace.is_sent_whole { before } else { trace.draft.tokens() })
}

fn kind(trace: &Trace) -> String {
    format!("{:?}", trace.block.kind).to_lowercase()
}

struct Explanation<'a> {
    trace: &'a Trace,
    graph: &'a Graph,
    is_full: bool,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.facts(f)?;
        let Trace { block, text, draft, is_sent_whole } = self.trace;
        let (before, after) = sizes(self.trace);
        let (mut text, mut tokens) = (text, before);
        for (at, stage) in self.graph.plan.stages.iter().enumerate() {
            let engine = if stage.name == stage.engine.name { "".into() } else { format!(" ({})", stage.engine.name) };
            write!(f, "\n{BOLD}stage {}{engine}{BOLD:#}: ", stage.name)?;
            let why = match self.graph.verdict(at, block, draft) {
                Verdict::Changed(step) => {
                    let techniques = view::printable(&step.techniques.join(", ")).into_owned();
                    writeln!(f, "{}, by {techniques}", change(tokens, tokens - step.saved))?;
                    self.diff(f, text, &step.text)?;
                    (text, tokens) = (&step.text, tokens - step.saved);
                    continue;
                }
                Verdict::Refused(Refusal::NotSmaller(tokens)) => {
                    format!("its version had {}, markers included, which is no fewer", counted(tokens, "token"))
                }
                Verdict::Refused(Refusal::Blank) => "its version was blank, which providers refuse".into(),
                Verdict::Refused(Refusal::Outdone) => "another branch's version was at least as small".into(),
                Verdict::Disabled => "it has `enabled: false`".into(),
                Verdict::Verbatim => "no engine changes a verbatim text".into(),
                Verdict::NotPicked => format!("its `when` does not hold: {}", serde_json::json!(stage.spec.when)),
                Verdict::NotWanted => format!("the engine does not take this {} text", kind(self.trace)),
                Verdict::NotRetired => "the result has not aged out".into(),
                Verdict::NothingFound { may_cut: true } => "the engine found nothing to shorten".into(),
                Verdict::NothingFound { may_cut: false } => {
                    "the engine found nothing lossless to do, and may not cut since no `ccr` stage follows".into()
                }
            };
            writeln!(f, "{DIM}unchanged, as {}{DIM:#}", view::printable(&why))?;
        }
        if *is_sent_whole {
            writeln!(f, "\nIt is sent whole all the same, since the agent asked for this output twice in a row.")?;
        }
        writeln!(f, "\n{BOLD}total{BOLD:#}: {}", change(before, after))
    }
}

impl Explanation<'_> {
    fn facts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Trace { block, draft, .. } = self.trace;
        let mut fact = |name: &str, value: &str| writeln!(f, "{BOLD}{name:<8}{BOLD:#} {}", clipped(value, LINE_CHARS));
        let is_unknown = block.origin.command.is_none() && block.origin.arguments == r#"{"command":""}"#;
        fact("call", &if is_unknown { "not known (see --command)".into() } else { view::call(&block.origin) })?;
        match (block.outcome.exit_code, block.outcome.failed) {
            (Some(code), _) => fact("outcome", &format!("exit code {code}"))?,
            (None, true) => fact("outcome", "failed")?,
            (None, false) => {}
        }
        fact("kind", &kind(self.trace))?;
        let wrapper = match (block.wrapper.wrap("…").as_str(), block.wrapper.has_bookkeeping()) {
            ("…", false) => "none".into(),
            (kept, false) => kept.to_owned(),
            (kept, true) => format!("{kept} (without its bookkeeping)"),
        };
        fact("wrapper", &wrapper)?;
        let techniques = draft.steps.iter().flat_map(|step| &step.techniques);
        let filters: Vec<_> = techniques.filter_map(|technique| technique.strip_prefix("filter:")).collect();
        fact("filter", &if filters.is_empty() { "none changed it".into() } else { filters.join(", ") })?;
        fact("pipeline", &self.graph.plan.name)
    }

    fn diff(&self, f: &mut fmt::Formatter<'_>, before: &str, after: &str) -> fmt::Result {
        diff::between(before, after).iter().try_for_each(|stretch| match stretch {
            Stretch::Same(lines) => self.lines(f, ' ', Style::new(), lines, SAME_LINES),
            Stretch::Changed { before, after } => {
                self.lines(f, '-', RED, before, CHANGED_LINES)?;
                self.lines(f, '+', GREEN, after, CHANGED_LINES)
            }
        })
    }

    fn lines(&self, f: &mut fmt::Formatter<'_>, sign: char, style: Style, lines: &[&str], keep: usize) -> fmt::Result {
        let (keep, chars) = if self.is_full { (usize::MAX, usize::MAX) } else { (keep, LINE_CHARS) };
        let write = |f: &mut fmt::Formatter<'_>, lines: &[&str]| {
            lines.iter().try_for_each(|line| writeln!(f, "{style}{sign} {}{style:#}", clipped(line, chars)))
        };
        let (first, gap, last) = diff::ends(lines, keep);
        write(f, first)?;
        if gap > 0 {
            writeln!(f, "{DIM}{sign} ⋯ {} (see --full){DIM:#}", counted(gap, "more line"))?;
        }
        write(f, last)
    }
}

fn change(before: usize, after: usize) -> String {
    let saved = share((before - after) as f64, before.max(1) as f64);
    format!("{} → {} tokens ({saved} saved)", number(before), number(after))
}
