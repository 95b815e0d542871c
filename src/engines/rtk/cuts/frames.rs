//! Folds the parts of stack traces and compiler notes that lie in libraries.

use std::ops::Range;

use super::library::is_library;
use crate::document::failure::reports_failure;
use crate::engines::rtk::options::Limits;
use crate::engines::rtk::sheet::{Edit, Line, Role};
use crate::text::{runs, split_number};

/// Which end of a trace has the frame that raised the error.
#[derive(Clone, Copy, PartialEq)]
enum Raiser {
    First,
    Last,
    /// Neither: the trace starts in the code that prints it.
    Hidden,
}

/// How many lines the frame that starts at `at` has, if one does.
fn frame(lines: &[Line<'_>], at: usize) -> Option<(usize, Raiser)> {
    let line = lines.get(at)?;
    let text = line.text.trim_ascii();
    let next = lines.get(at + 1).map_or("", |next| &next.text);
    // Every kind of frame is indented, has an indented line under it, or is numbered.
    if line.indent() == 0 && !next.starts_with([' ', '\t']) && !text.starts_with('#') {
        return None;
    }
    let is_python = |text: &str| text.trim_ascii_start().starts_with("File \"") && text.contains("\", line ");
    let is_pytest = line.indent() == 0
        && next.starts_with("    ")
        && (text.contains(".py:") || text.starts_with("<frozen "))
        && text.contains(": in ");
    if is_python(text) || is_pytest {
        let quoted =
            |next: &&Line<'_>| next.indent() > line.indent() && !is_python(&next.text) && next.role != Role::Final;
        return Some((1 + lines[at + 1..].iter().take(8).take_while(quoted).count(), Raiser::Last));
    }
    let is_jvm_or_js = line.indent() > 0 && text.starts_with("at ") && text.contains([':', '(']);
    if is_jvm_or_js || line.indent() > 0 && text.contains(":in ") && text.contains(".rb:") {
        return Some((1, Raiser::First));
    }
    if next.starts_with('\t') && next.contains(".go:") && (text.ends_with(')') || text.starts_with("created by ")) {
        return Some((2, Raiser::Hidden));
    }
    if text.strip_prefix('#').and_then(split_number).is_some_and(|(_, rest)| rest.starts_with(' ')) {
        return (text.contains(" 0x") || text.contains(".php(") || text.contains(") at "))
            .then_some((1, Raiser::First));
    }
    let (_, rest) = split_number(text).filter(|(_, rest)| line.indent() > 0 && rest.starts_with(": "))?;
    let located = next.trim_ascii_start().starts_with("at ");
    (located || rest.contains(" 0x") || rest.contains("::")).then_some((1 + usize::from(located), Raiser::Hidden))
}

/// Each trace, as its frames.
fn traces<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = (Vec<Range<usize>>, Raiser)> + 'a {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, (_, raiser)) = (at..lines.len()).find_map(|index| Some((index, frame(lines, index)?)))?;
        let mut frames = Vec::new();
        at = start;
        while let Some((length, _)) = frame(lines, at) {
            frames.push(at..at + length);
            at += length;
        }
        Some((frames, raiser))
    })
}

pub fn mark(lines: &mut [Line<'_>]) {
    let frames: Vec<_> = traces(lines).flat_map(|(frames, _)| frames).collect();
    for index in frames.into_iter().flatten() {
        lines[index].role = Role::Frame;
    }
}

/// Keeps the user's frames and the one that raised the error.
pub fn library_frames(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    if lines.iter().all(|line| line.role != Role::Frame) {
        return edits;
    }
    for (frames, raiser) in traces(lines) {
        let in_library = |frame: &Range<usize>| match raiser {
            // A Rust frame's name may mention the standard library in its types, so its place decides.
            Raiser::Hidden => is_library(&lines[frame.end - 1].text),
            _ => is_library(&lines[frame.start].text),
        };
        let mut folds: Vec<bool> = frames.iter().map(in_library).collect();
        // With no frame of the user's, the fault is to be looked for in the library.
        let kept = if folds.contains(&false) { 1 } else { 1 + limits.context };
        match raiser {
            Raiser::First => folds.iter_mut().take(kept).for_each(|fold| *fold = false),
            Raiser::Last => folds.iter_mut().rev().take(kept).for_each(|fold| *fold = false),
            Raiser::Hidden if kept > 1 => continue,
            Raiser::Hidden => {}
        }
        for run in runs(folds.len(), |index| folds[index]).filter(|run| run.len() >= limits.frames) {
            let note = Line::note(format_args!("{} library frames", run.len()));
            edits.push(Edit::replace(frames[run.start].start..frames[run.end - 1].end, note));
        }
    }
    edits
}

/// Keeps the ends of a long stretch of one-line frames at the same place.
pub fn recursion(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let place = |index: usize| lines[index].text.rsplit(' ').next().filter(|place| place.contains(':'));
    let recurs = |index: usize| {
        index > 0 && lines[index].role == Role::Frame && place(index).is_some() && place(index) == place(index - 1)
    };
    let fold = |run: Range<usize>| {
        let note = Line::note(format_args!("{} more frames at the same place", run.len() - 1));
        Edit::replace(run.start..run.end - 1, note)
    };
    runs(lines.len(), recurs).filter(|run| run.len() > 2 * limits.frames).map(fold).collect()
}

/// Folds a C or C++ compiler's notes on system headers, with their excerpts. Errors there stay.
pub fn library_notes(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut in_note = false;
    let folds = |index: usize| {
        let text = &*lines[index].text;
        if !in_note && !text.starts_with(['/', 'I']) {
            return false;
        }
        let start = text.trim_ascii_start();
        let excerpt = start.starts_with('|') || split_number(text).is_some_and(|(_, rest)| rest.starts_with(" |"));
        if !excerpt {
            let included = start.starts_with("In file included from ") || in_note && start.starts_with("from ");
            let is_located = text.starts_with('/') && text.contains(": ");
            let (place, message) = is_located.then(|| text.split_once(": ")).flatten().unwrap_or_default();
            let is_note =
                ["note:", "required ", "recursively ", "In "].iter().any(|s| message.trim_start().starts_with(s));
            let is_error = !message.starts_with("note:") && reports_failure(message);
            // An indented note says why the candidate before it was turned down, wherever it points.
            let goes_on = in_note && text.contains(": note:   ");
            in_note =
                goes_on || (included && (in_note || is_library(text))) || is_note && is_library(place) && !is_error;
        }
        in_note
    };
    let note = |run: Range<usize>| {
        let note = Line::note(format_args!("{} lines of compiler notes on library code", run.len()));
        Edit::replace(run, note)
    };
    // One note alone is about the caller's code, even if it points into a header.
    let is_crowd = |run: &Range<usize>| {
        run.len() >= 2 * limits.frames
            && lines[run.clone()].iter().filter(|line| line.text.starts_with('/')).count() > 1
    };
    runs(lines.len(), folds).filter(is_crowd).map(note).collect()
}
