//! Declarative filters: what it takes knowledge of a tool to remove.
//!
//! A [`Catalogue`] holds the built-in filters of `filters/` and the user's own. It chooses those whose tools printed a
//! text (`choice`), runs their rules over those tools' lines (`rule`, `run`), and turns what they decide into edits with
//! a note for each omission (`verdicts`). A line that no rule knows stays.

mod choice;
mod detect;
mod entry;
mod example;
mod gather;
mod hole;
mod pattern;
mod rule;
mod run;
mod spec;
mod template;
#[cfg(test)]
mod tests;
mod verdicts;

use anyhow::Context as _;

use self::choice::{Chooser, Reach};
use self::entry::Entry;
pub use self::example::Trial;
use self::pattern::Trimmed;
use self::run::Run;
use self::verdicts::{Verdicts, Worth};
use super::Intensity;
use crate::block::{Block, Invocation, Kind, Origin, Purpose};
use crate::document::{Edit, Part, Violation};
use crate::engines::Context;
use crate::engines::worth::MARKER_TOKENS;
use crate::text::lines;

/// At [`Intensity::Minimal`], fewer lines of a kind than this all stay.
const LEAST_MINIMAL_COUNT: usize = 20;

/// A run of tests picked by name asks which ones ran, so fewer passes than this keep their names.
const PICKED_TESTS: usize = 30;

/// A set of filters.
#[derive(Debug)]
pub struct Catalogue {
    /// In the order that they run: the user's first.
    entries: Vec<Entry>,
    chooser: Chooser,
}

/// What [`Catalogue::list`] says of a filter.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Summary<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub commands: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<&'a str>,
    /// The user's file, or nothing for a built-in filter.
    pub file: Option<&'a str>,
}

impl Catalogue {
    /// The embedded filters. None of their rules is read until a text needs it.
    pub fn builtin() -> Self {
        Self::of(Entry::builtins())
    }

    /// No filters, which leaves every text to RTK's general methods.
    pub fn empty() -> Self {
        Self::of(Vec::new())
    }

    fn of(entries: Vec<Entry>) -> Self {
        Self { chooser: Chooser::new(&entries), entries }
    }

    /// The embedded filters' files: each one's name and YAML.
    pub fn builtin_files() -> &'static [(&'static str, &'static str)] {
        entry::FILES
    }

    /// Adds the filters of one file, in place of any that have the same names.
    ///
    /// # Errors
    /// If the YAML is not a valid filter file. The error names `file`, the filter and the cause, and nothing is added.
    pub fn add(&mut self, file: &str, yaml: &str) -> anyhow::Result<()> {
        let parsed = spec::File::parse(yaml).context(file.to_owned())?;
        let entry =
            |spec| Entry::new(file, spec, &parsed.shapes).with_context(|| format!("{file}: filter `{}`", spec.name));
        let added = parsed.filters.iter().map(entry).collect::<anyhow::Result<Vec<_>>>()?;
        self.entries.retain(|old| added.iter().all(|new| new.name != old.name));
        self.entries.splice(..0, added);
        self.chooser = Chooser::new(&self.entries);
        Ok(())
    }

    /// Reads every filter's rules now, so that no text waits for them.
    pub(super) fn prepare(&self) {
        self.entries.iter().for_each(Entry::prepare);
    }

    /// Every filter, by name.
    pub fn list(&self) -> Vec<Summary<'_>> {
        let summaries = self.entries.iter().map(|entry| Summary {
            name: &entry.name,
            description: &entry.filter().description,
            commands: entry.commands.iter().map(AsRef::as_ref).collect(),
            tools: entry.tools.iter().map(AsRef::as_ref).collect(),
            file: entry.file.as_deref(),
        });
        let mut summaries: Vec<_> = summaries.collect();
        summaries.sort_by_key(|summary| summary.name);
        summaries
    }

    /// Whether a `raw` filter claims the block, so that RTK must leave all of it exact.
    pub(super) fn is_raw(&self, block: &Block) -> bool {
        let origin = block.origin.producer();
        self.entries.iter().filter(|entry| entry.raw).any(|entry| {
            let is_detected =
                || entry.detect.iter().any(|it| lines(&block.body).any(|line| it.matches(Trimmed::new(line))));
            (entry.is_named_by(origin) || is_detected())
                && !origin.command.as_ref().is_some_and(|command| entry.is_declined_by(command))
        })
    }

    /// Whether any filter knows a tool that printed some of `text`.
    pub(super) fn knows(&self, text: &str, block: &Block) -> bool {
        !self.chooser.choose(&self.entries, block, lines(text).map(Trimmed::new)).is_empty()
    }

    /// Runs the filters that know the tools which printed `part`. Their cuts are made only if together they pay for
    /// the marker.
    pub(super) fn apply(
        &self,
        part: &mut Part<'_>,
        context: &Context<'_>,
        intensity: Intensity,
    ) -> Result<(), Violation> {
        let worth = worth(context.block, intensity);
        let propose = |may_cut| self.propose(part, context.block, intensity, may_cut, worth);
        let mut proposal = propose(context.may_cut);
        let least_saving = if part.document().is_cut() { 1 } else { MARKER_TOKENS };
        if proposal.edits.iter().any(Edit::is_cut) && !part.saves(&proposal.edits, least_saving) {
            proposal = propose(false);
        }
        proposal.apply(part)
    }

    fn propose(&self, part: &Part<'_>, block: &Block, intensity: Intensity, may_cut: bool, worth: Worth) -> Proposal {
        if !matches!(block.kind, Kind::Log | Kind::Diff) || block.has_step(Purpose::Picked) {
            return Proposal::default();
        }
        let lines = part.lines();
        let mut chosen = self.chooser.choose(&self.entries, block, lines.iter().map(|line| Trimmed::new(line.text)));
        if chosen.is_empty() {
            return Proposal::default();
        }
        let mut verdicts = Verdicts::new(&lines);
        let relays: Vec<_> = chosen.iter().copied().filter(|(entry, _)| !entry.filter().prefix.is_empty()).collect();
        relays.iter().for_each(|(entry, _)| verdicts.look_past(&entry.filter().prefix));
        if (0..verdicts.len()).any(|at| verdicts.has_prefix(at)) {
            let relayed = self.chooser.choose(&self.entries, block, (0..verdicts.len()).map(|at| verdicts.line(at)));
            chosen.retain(|(entry, _)| relayed.iter().all(|(other, _)| other.name != entry.name));
            chosen.extend(relayed);
        }
        chosen.retain(|(entry, reach)| *reach != Reach::Unknown && !entry.filter().rules.is_empty());
        for (index, (entry, reach)) in chosen.iter().enumerate() {
            verdicts.own = match reach {
                Reach::Enclosed => choice::enclosed(entry, &verdicts, block.wrapper.is_running()),
                _ => Vec::new(),
            };
            verdicts.filter = index;
            Run::over(&mut verdicts, &entry.filter().rules, intensity, may_cut);
        }
        let techniques =
            verdicts.settle(worth).iter().map(|&index| format!("filter:{}", chosen[index].0.name)).collect();
        Proposal { edits: verdicts.edits(), techniques }
    }
}

/// What the filters would do to a part, and which of them.
#[derive(Default)]
struct Proposal {
    edits: Vec<Edit>,
    techniques: Vec<String>,
}

impl Proposal {
    fn apply(self, part: &mut Part<'_>) -> Result<(), Violation> {
        let Some(first) = self.techniques.first() else { return Ok(()) };
        part.apply(first, self.edits)?;
        self.techniques.iter().for_each(|technique| part.credit(technique));
        Ok(())
    }
}

fn worth(block: &Block, intensity: Intensity) -> Worth {
    let least = if intensity == Intensity::Minimal { LEAST_MINIMAL_COUNT } else { 1 };
    Worth::IfItPays { least, least_named: fewest_passes(block.origin.producer()) }
}

/// The fewest passes that may lose their names: 0, unless the command picks tests by name.
fn fewest_passes(origin: &Origin) -> usize {
    #[rustfmt::skip]
    const FLAGS: [&str; 9] = [
        "-run", "-k", "--filter", "--grep", "--tests", "-Dtest", "--gtest_filter", "--testNamePattern",
        "--test-name-pattern",
    ];
    let mut runners = origin.invocations().filter(|invocation| invocation.program != "make");
    // `node --test` is no short form of `--tests`.
    let picks = |runner: &Invocation, flag: &str| {
        runner.has_flag(flag) && (!flag.starts_with("--") || runner.arguments.iter().any(|word| word.starts_with(flag)))
    };
    if runners.any(|runner| FLAGS.iter().any(|flag| picks(runner, flag))) { PICKED_TESTS } else { 0 }
}
