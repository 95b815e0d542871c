//! The filter format, as people write it. `docs/filters.md` is its manual.

use std::collections::BTreeMap;

use anyhow::{Context as _, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::engines::rtk::Intensity;

/// Named lists of rules that filters `use`.
pub type Shapes = BTreeMap<String, Vec<RuleSpec>>;

/// One file of filters.
#[derive(Debug)]
pub struct File {
    pub shapes: Shapes,
    pub filters: Vec<FilterSpec>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FilterSpec {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// A program and some of its arguments, such as `git log`.
    #[serde(default)]
    pub commands: Strings,
    /// The names of an agent's tools other than its shell, without their MCP server's.
    #[serde(default)]
    pub tools: Strings,
    /// Lines that only this tool prints.
    #[serde(default)]
    pub detect: Strings,
    /// The lines with which this tool's output starts, and those with which it ends. Between them the filter runs, whatever
    /// the command was.
    #[serde(default)]
    pub opens: Strings,
    #[serde(default)]
    pub closes: Strings,
    /// Arguments that ask for the very lines that the rules would remove.
    #[serde(default)]
    pub unless: Strings,
    /// RTK leaves the whole output exact.
    #[serde(default)]
    pub raw: bool,
    /// What this tool puts before the lines of other tools, which are the capture `line`.
    #[serde(default)]
    pub prefix: Strings,
    #[serde(default)]
    pub rules: Vec<RuleSpec>,
    #[serde(default)]
    pub examples: Vec<Example>,
}

/// One rule. It has exactly one of the first eight keys, which decides what others it may have.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    pub keep: Option<Strings>,
    pub drop: Option<Strings>,
    pub fold: Option<Strings>,
    pub rewrite: Option<Strings>,
    pub group: Option<Strings>,
    pub gather: Option<Strings>,
    pub section: Option<Strings>,
    pub r#use: Option<String>,

    pub r#as: Option<String>,
    pub then: Option<Strings>,
    pub r#while: Option<Strings>,
    pub until: Option<Strings>,
    pub before: Option<Strings>,
    pub unless: Option<Strings>,
    pub heading: Option<Strings>,
    pub spare: Option<usize>,
    pub each: Option<bool>,
    pub least: Option<usize>,
    pub to: Option<String>,
    pub under: Option<String>,
    pub separator: Option<String>,
    pub omits: Option<String>,
    pub rules: Option<Vec<RuleSpec>>,
    /// The lowest intensity at which the rule runs.
    pub from: Option<Intensity>,
}

/// An output, and what must become of it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    #[serde(default)]
    pub command: String,
    /// The tool that was called, in place of a command.
    pub tool: Option<String>,
    /// Whether the real tool printed the input. If not, it was written after the tool's format.
    #[serde(default)]
    pub captured: bool,
    #[serde(default)]
    pub intensity: Intensity,
    pub input: String,
    #[serde(default)]
    pub keep: Strings,
    #[serde(default)]
    pub gone: Strings,
}

/// One string, or a list of them.
#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a string or a list of strings (put numbers, and text with `{` or `: `, in quotes)"
)]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

impl Default for Strings {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl std::ops::Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

impl File {
    pub fn parse(yaml: &str) -> anyhow::Result<Self> {
        // Filters are read in a second step, so that an error can name the one that it is in.
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Outline {
            #[serde(default)]
            shapes: Shapes,
            #[serde(default)]
            filters: Vec<Value>,
        }
        let outline: Outline = serde_saphyr::from_str(yaml).map_err(|error| anyhow!("{error}"))?;
        ensure!(!outline.filters.is_empty() || !outline.shapes.is_empty(), "no filters: list them under `filters:`");
        let mut filters: Vec<FilterSpec> = Vec::new();
        for (index, value) in outline.filters.into_iter().enumerate() {
            let name = value["name"].as_str().map_or_else(|| (index + 1).to_string(), |name| format!("`{name}`"));
            let filter = FilterSpec::read(value).with_context(|| format!("filter {name}"))?;
            ensure!(filters.iter().all(|other| other.name != filter.name), "two filters are named {name}: rename one");
            filters.push(filter);
        }
        Ok(Self { shapes: outline.shapes, filters })
    }
}

impl FilterSpec {
    fn read(value: Value) -> anyhow::Result<Self> {
        let spec: Self = crate::typed(value).map_err(anyhow::Error::msg)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        ensure!(
            !spec.name.is_empty() && spec.name.chars().all(is_plain),
            "a name is letters, digits, `-`, `_` and `.`"
        );
        let is_reachable = [&spec.commands, &spec.tools, &spec.detect, &spec.opens].iter().any(|it| !it.is_empty());
        ensure!(spec.opens.is_empty() == spec.closes.is_empty(), "`opens` and `closes` go together: give both");
        ensure!(
            is_reachable || spec.rules.is_empty() && !spec.raw,
            "nothing selects it: give `commands`, `tools`, `detect` or `opens`"
        );
        ensure!(!spec.raw || spec.rules.is_empty(), "`raw` output is not changed: remove `rules` or `raw`");
        Ok(spec)
    }
}
