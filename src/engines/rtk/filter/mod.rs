//! Declarative filters: what it takes knowledge of a tool to remove.
//!
//! A [`Catalogue`] holds the built-in filters of `filters/` and the user's own. It chooses those that the command names
//! or the text betrays (`entry`, `detect`), runs their rules (`rule`, `run`) over the text's lines, and writes what is
//! left with a note for each omission (`sheet`). A line that no rule knows stays.

mod detect;
mod entry;
mod example;
mod hole;
mod pattern;
mod rule;
mod run;
mod sheet;
mod spec;
mod template;
#[cfg(test)]
mod tests;

use anyhow::Context as _;

use self::detect::Detector;
use self::entry::Entry;
pub use self::example::Trial;
use self::pattern::Line;
use self::run::Run;
use self::sheet::{Sheet, Worth};
use super::Intensity;
use crate::block::{Block, Command, Invocation, Kind, Origin};
use crate::engines::{Context, Loss, Rewrite};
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
    detector: Detector,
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
        Self { detector: Detector::new(&entries), entries }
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
        self.detector = Detector::new(&self.entries);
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

    /// Whether a `raw` filter claims the text, so that RTK must leave all of it exact.
    pub fn is_raw(&self, text: &str, block: &Block) -> bool {
        let command = block.origin.command.as_ref();
        self.entries.iter().filter(|entry| entry.raw).any(|entry| {
            let is_detected = || entry.signs.iter().any(|sign| lines(text).any(|line| sign.matches(Line::new(line))));
            (entry.is_named_by(&block.origin) || is_detected())
                && !command.is_some_and(|command| entry.is_declined_by(command))
        })
    }

    /// Whether any filter knows the tool that printed `text`.
    pub(super) fn knows(&self, text: &str, block: &Block) -> bool {
        self.chosen(text, block).contains(&true)
    }

    /// `text` after every filter that knows it, or nothing if none makes it shorter. The caller weighs a cut against
    /// the closing marker, which later methods may share.
    pub fn apply(&self, text: &str, context: &Context<'_>, intensity: Intensity) -> Option<Rewrite> {
        let least = if intensity == Intensity::Minimal { LEAST_MINIMAL_COUNT } else { 1 };
        let worth = Worth::IfItPays { least, least_named: fewest_passes(&context.block.origin) };
        let rewrite = self.run(text, context.block, intensity, context.may_cut, worth);
        rewrite.filter(|rewrite| rewrite.text.len() < text.len())
    }

    fn run(&self, text: &str, block: &Block, intensity: Intensity, may_cut: bool, worth: Worth) -> Option<Rewrite> {
        let command = block.origin.command.as_ref();
        if !matches!(block.kind, Kind::Log | Kind::Diff) || command.is_some_and(Command::picks_lines) {
            return None;
        }
        let mut chosen = self.chosen(text, block);
        let mut entries = self.admitted(&chosen, command);
        if entries.is_empty() {
            return None;
        }

        let mut sheet = Sheet::new(text, block.kind == Kind::Diff);
        let prefixes: Vec<_> = entries.iter().map(|entry| &entry.filter().prefix).filter(|p| !p.is_empty()).collect();
        if !prefixes.is_empty() {
            prefixes.into_iter().for_each(|prefix| sheet.look_past(prefix));
            self.detector.choose(&self.entries, (0..sheet.len()).map(|at| sheet.line(at)), &mut chosen);
            entries = self.admitted(&chosen, command);
        }
        for (index, entry) in entries.iter().enumerate() {
            sheet.filter = index;
            Run::over(&mut sheet, &entry.filter().rules, intensity, may_cut);
        }
        let techniques: Vec<_> =
            sheet.settle(worth).iter().map(|&index| format!("filter:{}", entries[index].name)).collect();
        let loss = if sheet.is_cut() { Loss::Cut } else { Loss::None };
        (!techniques.is_empty()).then(|| Rewrite { text: sheet.text(), loss, techniques, targets: Vec::new() })
    }

    /// For each entry, whether the call names it or the text has one of its signs.
    fn chosen(&self, text: &str, block: &Block) -> Vec<bool> {
        let mut chosen = self.detector.named_by(&self.entries, &block.origin);
        self.detector.choose(&self.entries, lines(text).map(Line::new), &mut chosen);
        chosen
    }

    /// The `chosen` entries that `command` does not turn off.
    fn admitted(&self, chosen: &[bool], command: Option<&Command>) -> Vec<&Entry> {
        let chosen = self.entries.iter().zip(chosen).filter_map(|(entry, chosen)| chosen.then_some(entry));
        chosen.filter(|entry| !command.is_some_and(|command| entry.is_declined_by(command))).collect()
    }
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
