//! Filters and rules, checked and ready to run.

use std::sync::LazyLock;

use anyhow::{Context as _, anyhow, bail, ensure};

use super::pattern::{Captures, Pattern, Trimmed};
use super::spec::{FilterSpec, RuleSpec, Strings};
use super::template::Template;
use crate::document::failure::reports_failure;
use crate::engines::rtk::Intensity;

/// How deep sections and shapes may nest. A shape that uses itself ends here.
const MAX_DEPTH: usize = 8;

const LOSES_WORDS: &str = "it may leave out words or numbers: say which in `omits`";

/// Finds a shape's rules by its name.
pub type FindShape<'a> = &'a dyn Fn(&str) -> Option<&'a [RuleSpec]>;

#[derive(Debug)]
pub struct Filter {
    pub description: String,
    pub unless: Vec<String>,
    pub prefix: Patterns,
    pub closes: Patterns,
    pub rules: Vec<Rule>,
}

#[derive(Debug)]
pub struct Rule {
    /// The line that sets the rule off.
    pub first: Patterns,
    /// The lines that must follow it, one for each pattern.
    pub then: Patterns,
    /// The lines after those that belong with them.
    pub trailing: Patterns,
    pub from: Intensity,
    /// Whether it may remove a line that reports a failure: its own patterns spell one out, or its lines are a list of names.
    pub knows_failures: bool,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Keep,
    Drop { note: Note, before: Patterns, spare: usize },
    Fold { note: Note },
    Rewrite { to: Template, omits: Note },
    Group { under: Template, to: Template, separator: String, omits: Option<Note> },
    Gather(Gathering),
    Section { until: Patterns, rules: Vec<Rule> },
}

/// Says one message once, with all the places where it came.
#[derive(Debug)]
pub struct Gathering {
    /// Records are the same message if this is the same for them.
    pub message: Template,
    pub place: Template,
    /// What a record is called, such as "warning".
    pub noun: String,
    /// The fewest records that are gathered.
    pub least: usize,
    /// A record that such a line follows stays.
    pub unless: Patterns,
    /// Records on the two sides of such a line are not gathered together, as where `make` changes directory.
    pub until: Patterns,
    /// Such a line goes with the records under it.
    pub heading: Patterns,
    pub note: Note,
}

/// What a rule says of the text that it removes.
#[derive(Debug, Clone)]
pub struct Note {
    pub label: String,
    pub place: Place,
    /// Fewer lines or records than this stay.
    pub least: usize,
}

/// The note of a change that loses no word, and that still cannot be undone from what is left.
pub static LAYOUT: LazyLock<Note> = LazyLock::new(|| Note { label: "layout".to_owned(), place: Place::End, least: 1 });

/// Where a note goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Where each run of its lines was, or at the end if those are many.
    Runs,
    /// Where each run was, however many. Its `least` is for one run.
    Each,
    /// In the text's last line, with the other details that nobody will look for.
    End,
}

#[derive(Debug)]
pub struct Patterns(pub Vec<Pattern>);

impl Patterns {
    fn parse(sources: Option<&Strings>) -> anyhow::Result<Self> {
        let sources = sources.into_iter().flat_map(|sources| sources.iter());
        sources.map(|source| Pattern::parse(source)).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, line: Trimmed<'_>) -> bool {
        self.0.iter().any(|pattern| pattern.matches(line))
    }

    pub fn capture<'a>(&'a self, line: Trimmed<'a>, captures: &mut Captures<'a>) -> bool {
        self.0.iter().any(|pattern| pattern.capture(line, captures))
    }

    /// The captures that are there whichever pattern matches.
    fn shared_names(&self) -> Vec<&str> {
        let mut names = self.0.first().map(Pattern::names).unwrap_or_default();
        names.retain(|name| self.0.iter().all(|pattern| pattern.names().contains(name)));
        names
    }
}

impl Filter {
    pub fn new(spec: &FilterSpec, shapes: FindShape<'_>) -> anyhow::Result<Self> {
        let prefix = Patterns::parse(Some(&spec.prefix))?;
        ensure!(prefix.is_empty() || prefix.shared_names().contains(&"line"), "`prefix` must end in `{{line=*}}`");
        let rules = rules(&spec.rules, shapes, 0)?;
        Ok(Self {
            description: spec.description.clone(),
            unless: spec.unless.to_vec(),
            prefix,
            closes: Patterns::parse(Some(&spec.closes))?,
            rules,
        })
    }
}

fn rules(specs: &[RuleSpec], shapes: FindShape<'_>, depth: usize) -> anyhow::Result<Vec<Rule>> {
    ensure!(depth <= MAX_DEPTH, "rules nest more than {MAX_DEPTH} deep: does a shape use itself?");
    let mut all = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        all.extend(expand(spec, shapes, depth).with_context(|| format!("rule {}", index + 1))?);
    }
    Ok(all)
}

/// The rule, or the rules of the shape that it uses.
fn expand(spec: &RuleSpec, shapes: FindShape<'_>, depth: usize) -> anyhow::Result<Vec<Rule>> {
    let from = spec.from.unwrap_or(Intensity::Minimal);
    let verbs = [
        ("keep", spec.keep.as_ref(), &["then", "while"][..]),
        ("drop", spec.drop.as_ref(), &["as", "omits", "then", "while", "before", "spare", "each", "least"]),
        ("fold", spec.fold.as_ref(), &["as", "omits", "while", "each", "least"]),
        ("rewrite", spec.rewrite.as_ref(), &["to", "then", "omits"]),
        ("group", spec.group.as_ref(), &["under", "to", "separator", "omits"]),
        (
            "gather",
            spec.gather.as_ref(),
            &["as", "under", "to", "then", "while", "least", "unless", "until", "heading"],
        ),
        ("section", spec.section.as_ref(), &["while", "until", "rules"]),
    ];
    let mut given = verbs.into_iter().filter_map(|(verb, first, options)| Some((verb, first?, options)));
    match (given.next(), given.next(), &spec.r#use) {
        (Some((verb, first, options)), None, None) => {
            refuse_other_options(spec, verb, options)?;
            let mut sources =
                [Some(first), spec.then.as_ref(), spec.r#while.as_ref()].into_iter().flatten().flat_map(|it| it.iter());
            let knows_failures =
                spec.least.is_some_and(|least| least > 1) || sources.any(|source| reports_failure(source));
            let first = Patterns::parse(Some(first))?;
            let then = Patterns::parse(spec.then.as_ref())?;
            let trailing = Patterns::parse(spec.r#while.as_ref())?;
            let action = action(verb, spec, [&first, &then, &trailing], shapes, depth)?;
            Ok(vec![Rule { first, then, trailing, from, knows_failures, action }])
        }
        (None, _, Some(name)) => {
            refuse_other_options(spec, "use", &[])?;
            let shape = shapes(name).with_context(|| format!("there is no shape `{name}`: add it under `shapes:`"))?;
            let used = rules(shape, shapes, depth + 1).with_context(|| format!("shape `{name}`"))?;
            Ok(used.into_iter().map(|rule| Rule { from: rule.from.max(from), ..rule }).collect())
        }
        _ => bail!("a rule has exactly one of keep, drop, fold, rewrite, group, gather, section and use"),
    }
}

fn refuse_other_options(spec: &RuleSpec, verb: &str, allowed: &[&str]) -> anyhow::Result<()> {
    let options = [
        ("as", spec.r#as.is_some()),
        ("then", spec.then.is_some()),
        ("while", spec.r#while.is_some()),
        ("until", spec.until.is_some()),
        ("before", spec.before.is_some()),
        ("unless", spec.unless.is_some()),
        ("heading", spec.heading.is_some()),
        ("spare", spec.spare.is_some()),
        ("each", spec.each.is_some()),
        ("least", spec.least.is_some()),
        ("to", spec.to.is_some()),
        ("under", spec.under.is_some()),
        ("separator", spec.separator.is_some()),
        ("omits", spec.omits.is_some()),
        ("rules", spec.rules.is_some()),
    ];
    match options.iter().find(|(key, given)| *given && !allowed.contains(key)) {
        Some((key, _)) => bail!("`{key}` does not go with `{verb}`: remove it"),
        None => Ok(()),
    }
}

fn action(
    verb: &str,
    spec: &RuleSpec,
    [first, then, trailing]: [&Patterns; 3],
    shapes: FindShape<'_>,
    depth: usize,
) -> anyhow::Result<Action> {
    let note = match (&spec.r#as, &spec.omits, spec.each.unwrap_or(false)) {
        (Some(label), None, each) => Some((label, if each { Place::Each } else { Place::Runs })),
        (None, Some(label), false) => Some((label, Place::End)),
        (None, None, false) => None,
        _ => bail!("give either `omits`, or `as` with or without `each`"),
    };
    let note = note.map(|(label, place)| Note { label: label.clone(), place, least: spec.least.unwrap_or(1) });
    let unexplained = || anyhow!("`{verb}` needs `as` or `omits`, which say what is left out");
    let template = |key: &str, source: &Option<String>| {
        let mut names = first.shared_names();
        names.extend(then.0.iter().flat_map(Pattern::names));
        names.extend(trailing.0.iter().filter(|_| verb == "gather").flat_map(Pattern::names));
        Template::parse(source.as_ref().with_context(|| format!("`{verb}` needs `{key}`"))?, &names)
    };
    let is_honest = |templates: &[&Template]| {
        let keeps_all = |pattern| Template::keep_all_of(templates, pattern);
        note.is_some() || spec.r#while.is_none() && first.0.iter().chain(&then.0).all(keeps_all)
    };
    Ok(match verb {
        "keep" => Action::Keep,
        "drop" => {
            ensure!(is_honest(&[]), unexplained());
            Action::Drop {
                note: note.unwrap_or_else(|| LAYOUT.clone()),
                before: Patterns::parse(spec.before.as_ref())?,
                spare: spec.spare.unwrap_or(0),
            }
        }
        "fold" => {
            ensure!(spec.r#while.is_some(), "`fold` needs `while`, the lines to fold under the heading");
            Action::Fold { note: note.ok_or_else(unexplained)? }
        }
        "rewrite" => {
            let to = template("to", &spec.to)?;
            ensure!(is_honest(&[&to]), LOSES_WORDS);
            Action::Rewrite { to, omits: note.unwrap_or_else(|| LAYOUT.clone()) }
        }
        "group" => {
            let (under, to) = (template("under", &spec.under)?, template("to", &spec.to)?);
            let separator = spec.separator.clone().unwrap_or_else(|| ", ".into());
            ensure!(is_honest(&[&under, &to]), LOSES_WORDS);
            Action::Group { under, to, separator, omits: note }
        }
        "gather" => {
            let noun =
                spec.r#as.clone().context("`gather` needs `as`, which says what a record is, such as `warning`")?;
            Action::Gather(Gathering {
                message: template("under", &spec.under)?,
                place: template("to", &spec.to)?,
                least: spec.least.unwrap_or(2).max(2),
                unless: Patterns::parse(spec.unless.as_ref())?,
                until: Patterns::parse(spec.until.as_ref())?,
                heading: Patterns::parse(spec.heading.as_ref())?,
                note: Note { label: format!("repeated {noun}(s)"), place: Place::End, least: 1 },
                noun,
            })
        }
        _ => {
            ensure!(spec.until.is_some() != spec.r#while.is_some(), "`section` needs either `until` or `while`");
            let inner = spec.rules.as_ref().context("`section` needs `rules`")?;
            Action::Section { until: Patterns::parse(spec.until.as_ref())?, rules: rules(inner, shapes, depth + 1)? }
        }
    })
}
