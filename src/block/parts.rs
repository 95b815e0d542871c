//! The parts of a compound command's output, where it is certain which steps printed each.

use std::ops::Range;
use std::sync::Arc;

use super::purpose::Purpose;
use super::{Block, Command, Invocation, Kind, Wrapper};
use crate::text::lines;

/// A command of more steps than this is left whole, which bounds the work.
const MOST_STEPS: usize = 64;

/// A line, or a place between lines, that parts the output.
struct Boundary {
    /// The heading that stands there, and the step that echoed it. They belong to no part, and may be empty.
    bytes: Range<usize>,
    steps: Range<usize>,
}

/// Some steps, and where their output is.
struct Part {
    bytes: Range<usize>,
    steps: Range<usize>,
}

impl Block {
    /// Whether [`parts`](Self::parts) may find any, from the command alone.
    pub(crate) fn is_compound(&self) -> bool {
        // A loop prints out of the order that it is written in, and so may a script that makes several calls.
        let has_steps = |command: &Command| (2..=MOST_STEPS).contains(&command.invocations.len()) && !command.is_script;
        let is_shell = self.origin.tool != "exec" && self.origin.tool != "write_stdin";
        self.kind != Kind::Verbatim
            && !self.was_escaped()
            && is_shell
            && self.origin.command.as_ref().is_some_and(has_steps)
    }

    /// Each part as a block of its own, with its place in the body.
    pub(crate) fn parts(&self) -> Option<Vec<(Range<usize>, Self)>> {
        let command = self.origin.command.as_ref().filter(|_| self.is_compound())?;
        let parts = Some(self.split(command, &self.body)).filter(|parts| parts.len() > 1)?;
        let block = |Part { bytes, steps }| {
            let invocations = command.invocations[steps].to_vec();
            let command = Command { line: command.line.clone(), invocations, is_part: true, is_script: false };
            let origin = Arc::new(self.origin.with_command(command));
            let block =
                Self::classified(origin, self.outcome, Wrapper::default(), self.share(&self.body[bytes.clone()]));
            // What no step is known to have printed stays as it is.
            let kind = if block.origin.invocations().next().is_none() { Kind::Source } else { block.kind };
            (bytes, Self { kind, ..block })
        };
        Some(parts.into_iter().filter(|part| !part.bytes.is_empty()).map(block).collect())
    }

    fn split(&self, command: &Command, text: &str) -> Vec<Part> {
        let steps = &command.invocations[..];
        let mut boundaries = headings(steps, text, self.outcome.failed);
        if boundaries.is_empty() {
            boundaries.extend(banner(steps, text));
        }
        boundaries.push(Boundary { bytes: text.len()..text.len(), steps: steps.len()..steps.len() });
        let (mut step, mut at) = (0, 0);
        let part = |next: Boundary| {
            let part = Part { bytes: at..next.bytes.start, steps: step..next.steps.start };
            (step, at) = (next.steps.end, next.bytes.end);
            part
        };
        boundaries.into_iter().map(part).collect()
    }
}

/// The lines of a text without their ends, each with its bytes.
fn placed_lines(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    lines(text).scan(0, |at, line| {
        *at += line.len();
        Some((line.trim_end_matches(['\n', '\r']), *at - line.len()..*at))
    })
}

/// The line that a step prints, if it is an `echo` or a `printf` of one line and nothing else.
fn heading(step: &Invocation) -> Option<String> {
    let words = match (step.program.as_str(), &step.arguments[..]) {
        _ if !step.pipes.is_empty() => return None,
        ("echo", [flag, words @ ..]) if flag == "-e" => words,
        ("printf", [format, words @ ..]) if ["%s\\n", "\\n%s\\n"].contains(&format.as_str()) => words,
        ("echo" | "printf", words) => words,
        _ => return None,
    };
    let text = words.join(" ");
    let text = text.trim_start_matches("\\n").trim_end_matches("\\n").trim_matches('\n');
    (!text.trim().is_empty()).then(|| text.to_owned())
}

/// The echoed headings that the output holds exactly as often as the command prints them, and in that order.
fn headings(steps: &[Invocation], text: &str, has_failed: bool) -> Vec<Boundary> {
    // If a step failed, a later `---` may never have been echoed, and one in a file would make up the count.
    let is_distinct = |heading: &String| !has_failed || heading.contains(char::is_alphanumeric);
    let echoed: Vec<_> =
        (0..steps.len()).filter_map(|at| Some((at, heading(&steps[at]).filter(is_distinct)?))).collect();
    if echoed.is_empty() {
        return Vec::new();
    }
    let is_echoed = |line: &str| echoed.iter().any(|(_, heading)| heading == line);
    let found: Vec<_> = placed_lines(text).filter(|(line, _)| is_echoed(line)).collect();
    let is_sure = |heading: &str| {
        echoed.iter().filter(|(_, other)| other == heading).count()
            == found.iter().filter(|(line, _)| *line == heading).count()
    };
    let sure: Vec<_> = echoed.iter().filter(|(_, heading)| is_sure(heading)).collect();
    let found = found.iter().filter(|(line, _)| sure.iter().any(|(_, heading)| heading == line));
    let boundaries = sure.iter().zip(found).map(|((step, heading), (line, bytes))| {
        (heading == line).then(|| Boundary { bytes: bytes.clone(), steps: *step..step + 1 })
    });
    boundaries.collect::<Option<_>>().unwrap_or_default()
}

/// Where the first step's own last line or the last step's own first line parts it from the others.
fn banner(steps: &[Invocation], text: &str) -> Option<Boundary> {
    let (first, last) = (steps.first()?, steps.last()?);
    let only = |test: &dyn Fn(&str) -> bool| {
        let mut found = placed_lines(text).filter(|(line, _)| test(line));
        found.next().filter(|_| found.next().is_none()).map(|(_, place)| place)
    };
    let opens_pytest = |line: &str| line.starts_with("==") && line.contains(" test session starts ");
    let closes_pytest = |line: &str| {
        line.starts_with("==") && line.contains(" in ") && line.contains(['s', ')']) && line.ends_with("==")
    };
    let runs_pytest = |step: &Invocation| step.program == "pytest" && step.pipes.is_empty();
    let before_last = |at: usize| Boundary { bytes: at..at, steps: steps.len() - 1..steps.len() - 1 };
    if runs_pytest(first) && text.lines().next().is_some_and(opens_pytest) {
        let end = only(&closes_pytest)?.end;
        Some(Boundary { bytes: end..end, steps: 1..1 })
    } else if runs_pytest(last) && text.trim_end().lines().next_back().is_some_and(closes_pytest) {
        only(&opens_pytest).map(|line| before_last(line.start))
    } else if last.program == "git" && last.operands().next() == Some("diff") {
        let only_runs = steps[..steps.len() - 1].iter().all(|step| Purpose::of_pipeline(step) <= Purpose::Program);
        let (_, line) = placed_lines(text).find(|(line, _)| only_runs && line.starts_with("diff --git "))?;
        Some(before_last(line.start))
    } else {
        None
    }
}
