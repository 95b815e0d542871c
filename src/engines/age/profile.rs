//! What ageing knows of one call or result, worked out once.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use crate::block::{Kind, Origin};
use crate::ccr::Hash;
use crate::document::failure::reports_failure;
use crate::document::notation::is_note;
use crate::engines::Shown;
use crate::json::Tree;
use crate::text::{file_name, fingerprint};
use crate::tokens;

/// What a stub costs besides its words.
const MARKER_TOKENS: usize = 30;
/// A stub lists one name for this many tokens of its result, which makes it about a sixteenth of the result.
const TOKENS_PER_NAME: usize = 64;
const MAX_NAMES: usize = 200;
/// How much of a run's last line is quoted.
const LAST_LINE_BYTES: usize = 100;

#[derive(Debug)]
pub struct Profile {
    /// The files that the call names, by their last component.
    pub(super) files: Vec<u64>,
    pub(super) edits: bool,
    /// The same for results that answer the same question. `None` for other tools than shells and file tools, whose
    /// next answer may go on from this one.
    pub(super) question: Option<u64>,
    /// The file that it shows, and whether it shows all of it.
    pub(super) view: Option<(u64, bool)>,
    pub(super) failed: bool,
    pub(super) words: Arc<str>,
    pub(super) stub_tokens: usize,
}

impl Profile {
    pub(super) fn of(shown: &Shown) -> &Self {
        shown.derived(|| {
            let origin = &*shown.origin;
            let (edits, failed) = (shown.kind.is_none() && edits(origin), failed(shown));
            let words = if shown.kind.is_some() { describe(shown, failed) } else { String::new() };
            let is_whole = || Tree::parse(&origin.arguments).is_ok_and(|it| it.root().members().count() == 1);
            Self {
                files: files(origin).map(|name| fingerprint([name])).collect(),
                edits,
                question: question(shown),
                view: origin
                    .path
                    .as_deref()
                    .filter(|_| shown.kind == Some(Kind::Source) && !failed)
                    .map(|path| (fingerprint([path]), is_whole())),
                failed,
                stub_tokens: MARKER_TOKENS + tokens::count(&words),
                words: words.into(),
            }
        })
    }
}

fn files(origin: &Origin) -> impl Iterator<Item = &str> {
    let operands = origin.invocations().flat_map(|step| step.operands());
    let names = origin.path.as_deref().into_iter().chain(origin.patched_files()).map(file_name);
    let has_extension = |name: &&str| {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        (1..=6).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    names.chain(operands.map(file_name).filter(has_extension))
}

fn edits(origin: &Origin) -> bool {
    let views =
        || Tree::parse(&origin.arguments).is_ok_and(|it| it.root().get("command").is_some_and(|it| it.is("view")));
    let mut steps = origin.invocations();
    (origin.is_editor() && !views())
        || origin.patched_files().next().is_some()
        || steps.any(|step| step.program == "sed" && step.arguments.iter().any(|flag| flag.starts_with("-i")))
}

fn question(shown: &Shown) -> Option<u64> {
    let origin = &shown.origin;
    match &origin.command {
        // A run is the same run through another `tail` or `grep`. A view is not the same view.
        Some(command) if shown.kind == Some(Kind::Log) && !command.invocations.is_empty() => {
            let words = command.invocations.iter().flat_map(|step| [&step.program].into_iter().chain(&step.arguments));
            let folder = command.line.strip_prefix("cd ").and_then(|rest| rest.split_whitespace().next());
            let is_script = command.line.contains('\n');
            let start = if is_script { &command.line } else { folder.unwrap_or_default() };
            Some(fingerprint([start].into_iter().chain(words.map(String::as_str))))
        }
        Some(command) => Some(fingerprint([&command.line])),
        None => origin.path.as_ref().map(|_| fingerprint([&origin.arguments])),
    }
}

/// A pipe hides the exit code, and some clients give none, so a run's own words count too.
fn failed(shown: &Shown) -> bool {
    let is_piped = shown.origin.invocations().any(|step| !step.pipes.is_empty());
    let is_unsure = shown.outcome.exit_code.is_none() || is_piped;
    shown.outcome.failed || (shown.kind == Some(Kind::Log) && is_unsure && shown.text.lines().any(reports_failure))
}

/// What a result was and how it ended. It gives no verdict of its own: only the exit code, and the run's last line.
fn describe(shown: &Shown, failed: bool) -> String {
    let mut words = vec![if shown.origin.tool.is_empty() {
        "a tool's output".to_owned()
    } else {
        shown.origin.label().name.clone()
    }];
    match shown.outcome.exit_code {
        Some(code) => words.push(format!("exit {code}")),
        None if shown.outcome.failed => words.push("failed".to_owned()),
        None if failed => words.push("reported an error".to_owned()),
        None => {}
    }
    // A stub quotes none of our notes, and shows no hash but its own.
    let own_lines =
        || shown.text.lines().map(str::trim).filter(|line| !is_note(line) && Hash::found_in(line).next().is_none());
    if let Some(last) = own_lines().rfind(|line| !line.is_empty()).filter(|_| shown.kind == Some(Kind::Log)) {
        let start = &last[..last.floor_char_boundary(LAST_LINE_BYTES)];
        words.push(format!(
            "ended \"{}{}\"",
            start.replace(char::is_control, " "),
            if start.len() < last.len() { "…" } else { "" }
        ));
    }
    let names = names(own_lines(), (shown.tokens / TOKENS_PER_NAME).min(MAX_NAMES));
    if !names.is_empty() {
        words.push(format!("mentions {}", names.join(" ")));
    }
    words.join("; ")
}

/// The identifiers that a text uses most. They tell the model whether it is worth retrieving.
fn names<'a>(lines: impl Iterator<Item = &'a str>, most: usize) -> Vec<&'a str> {
    let is_name = |word: &&str| {
        let is_plain = word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        (6..50).contains(&word.len())
            && !word.starts_with(|first: char| first.is_ascii_digit())
            && !is_plain
            && !word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'_')
    };
    let mut uses: HashMap<&str, (Reverse<usize>, usize)> = HashMap::default();
    for name in lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).filter(is_name) {
        let first = uses.len();
        uses.entry(name).or_insert((Reverse(0), first)).0.0 += 1;
    }
    let mut names: Vec<_> = uses.into_iter().collect();
    names.sort_unstable_by_key(|(_, rank)| *rank);
    names.into_iter().take(most).map(|(name, _)| name).collect()
}
