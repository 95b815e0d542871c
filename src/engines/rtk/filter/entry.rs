//! A filter in the catalogue: enough to choose it, and its rules once it has been chosen.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::pattern::{Pattern, Trimmed};
use super::rule::Filter;
use super::spec::{FilterSpec, RuleSpec, Shapes};
use crate::block::{Command, Invocation, Origin};
use crate::text::file_name;

/// A built-in filter, as the build script lays it out.
struct Builtin {
    name: &'static str,
    commands: &'static [&'static str],
    tools: &'static [&'static str],
    detect: &'static [&'static str],
    opens: &'static [&'static str],
    raw: bool,
    /// The whole [`FilterSpec`] but for its examples.
    json: &'static str,
}

// `FILTERS`, `SHAPES` (a name and its rules as JSON) and `FILES` (a name and its YAML).
include!(concat!(env!("OUT_DIR"), "/filters.rs"));

const CHECKED: &str = "the tests load every built-in filter";

#[derive(Debug)]
pub struct Entry {
    pub name: Cow<'static, str>,
    /// The user's file that it came from.
    pub file: Option<String>,
    pub commands: Vec<Cow<'static, str>>,
    pub tools: Vec<Cow<'static, str>>,
    pub detect: Vec<LazyPattern>,
    pub opens: Vec<LazyPattern>,
    pub raw: bool,
    json: &'static str,
    filter: OnceLock<Filter>,
}

/// A `detect` or `opens` pattern, parsed when a line first comes close to it.
#[derive(Debug)]
pub struct LazyPattern {
    pub source: Cow<'static, str>,
    pattern: OnceLock<Pattern>,
}

impl LazyPattern {
    fn pattern(&self) -> &Pattern {
        self.pattern.get_or_init(|| Pattern::parse(&self.source).expect(CHECKED))
    }

    pub fn matches(&self, line: Trimmed<'_>) -> bool {
        self.pattern().matches(line)
    }
}

impl Entry {
    pub fn builtins() -> Vec<Self> {
        let pattern = |source: &&'static str| LazyPattern { source: Cow::Borrowed(source), pattern: OnceLock::new() };
        let entry = |builtin: &Builtin| Self {
            name: builtin.name.into(),
            file: None,
            commands: builtin.commands.iter().copied().map(Cow::Borrowed).collect(),
            tools: builtin.tools.iter().copied().map(Cow::Borrowed).collect(),
            detect: builtin.detect.iter().map(pattern).collect(),
            opens: builtin.opens.iter().map(pattern).collect(),
            raw: builtin.raw,
            json: builtin.json,
            filter: OnceLock::new(),
        };
        FILTERS.iter().map(entry).collect()
    }

    /// A user's filter, checked in full. Its file's own `shapes` come before the built-in ones.
    pub fn new(file: &str, spec: &FilterSpec, shapes: &Shapes) -> anyhow::Result<Self> {
        let pattern = |source: &String| {
            Ok(LazyPattern { source: source.clone().into(), pattern: Pattern::parse(source)?.into() })
        };
        let filter = Filter::new(spec, &|name| shapes.get(name).map(Vec::as_slice).or_else(|| builtin_shape(name)))?;
        Ok(Self {
            name: spec.name.clone().into(),
            file: Some(file.into()),
            commands: spec.commands.iter().cloned().map(Cow::Owned).collect(),
            tools: spec.tools.iter().cloned().map(Cow::Owned).collect(),
            detect: spec.detect.iter().map(pattern).collect::<anyhow::Result<_>>()?,
            opens: spec.opens.iter().map(pattern).collect::<anyhow::Result<_>>()?,
            raw: spec.raw,
            json: "",
            filter: filter.into(),
        })
    }

    pub fn filter(&self) -> &Filter {
        self.filter.get_or_init(|| {
            Filter::new(&serde_json::from_str(self.json).expect(CHECKED), &builtin_shape).expect(CHECKED)
        })
    }

    pub fn prepare(&self) {
        self.filter();
        self.detect.iter().chain(&self.opens).for_each(|lazy| _ = lazy.pattern());
    }

    /// The programs of its commands, without their directories.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|words| words.split_ascii_whitespace().next()).map(file_name)
    }

    pub fn is_named_by(&self, origin: &Origin) -> bool {
        self.is_for_tool(&origin.tool) || origin.invocations().any(|step| self.is_for_step(step))
    }

    pub fn is_for_step(&self, step: &Invocation) -> bool {
        self.commands.iter().any(|words| runs(step, words))
    }

    pub fn is_users(&self) -> bool {
        self.file.is_some()
    }

    /// Clients put the name of a tool's server before its own, each in its own way.
    pub fn is_for_tool(&self, tool: &str) -> bool {
        let is_own = |name: &Cow<'_, str>| {
            tool.strip_suffix(&**name).is_some_and(|server| !server.ends_with(char::is_alphanumeric))
        };
        self.tools.iter().any(is_own)
    }

    /// Whether `command` has an argument that turns this filter off.
    pub fn is_declined_by(&self, command: &Command) -> bool {
        let unless = &self.filter().unless;
        command.invocations.iter().any(|invocation| unless.iter().any(|flag| invocation.has_flag(flag)))
    }
}

/// Whether `invocation` runs the first of `words` with all the others among its arguments.
fn runs(invocation: &Invocation, words: &str) -> bool {
    let mut words = words.split_ascii_whitespace();
    let folder = words.next().and_then(|path| path.strip_suffix(invocation.program.as_str()));
    folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        && words.all(|word| has_argument(invocation, word))
}

fn has_argument(invocation: &Invocation, word: &str) -> bool {
    let is_word =
        |argument: &String| argument.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('='));
    invocation.arguments.iter().any(is_word)
}

fn builtin_shape<'a>(name: &str) -> Option<&'a [RuleSpec]> {
    static READ: [OnceLock<Vec<RuleSpec>>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    let index = SHAPES.iter().position(|(own, _)| *own == name)?;
    Some(READ[index].get_or_init(|| serde_json::from_str(SHAPES[index].1).expect(CHECKED)))
}
