//! A text that is compressed now, stage by stage.

use std::fmt::{self, Display};

use super::wording::{change, fact};
use crate::graph::{Graph, Refusal, Verdict};
use crate::tokens;
use crate::turn::Trace;
use crate::view::diff::Diff;
use crate::view::{self, BOLD, DIM, Table, counted, number};

pub fn list(traces: &[Trace]) -> Table {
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

pub struct Explanation<'a> {
    pub trace: &'a Trace,
    pub graph: &'a Graph,
    pub is_full: bool,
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
                    write!(f, "{}", Diff { before: text, after: &step.text, is_full: self.is_full })?;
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
                Verdict::NotAged => "the result has not aged out".into(),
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
        let mut fact = |name: &str, value: &str| f.write_str(&fact(name, value));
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
}
