//! Folds the lines that only report a passed check or a routine step, when they are many.

use std::ops::Range;

use super::Limits;
use super::sheet::{Edit, Line, group, runs};
use super::signs::{is_alarm, is_library};
use crate::block::Origin;
use crate::text::split_at_first;

/// A run of tests picked by name asks which ones ran, so fewer passes than this keep their names.
const PICKED_TESTS: usize = 30;

/// The fewest passes that may lose their names: 0, unless the command picks tests by name.
pub fn fewest_passes(origin: &Origin) -> usize {
    #[rustfmt::skip]
    const FLAGS: [&str; 9] = [
        "-run", "-k", "--filter", "--grep", "--tests", "-Dtest", "--gtest_filter", "--testNamePattern",
        "--test-name-pattern",
    ];
    let runners = origin.invocations().filter(|invocation| invocation.program != "make");
    let mut arguments = runners.flat_map(|invocation| &invocation.arguments);
    let picks = arguments.any(|argument| argument.split('=').next().is_some_and(|flag| FLAGS.contains(&flag)));
    if picks { PICKED_TESTS } else { 0 }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Chore<'a> {
    /// A check that passed, by the word that says so.
    Pass(&'a str),
    /// A step of a build or an install, by its verb.
    Step(&'a str),
    Progress,
    /// A traced system call that concerns only the runtime's own files.
    SystemCall,
}

impl<'a> Chore<'a> {
    fn of(line: &'a str) -> Option<Self> {
        // Counters such as `[ 42%]` and `(3/80)` come before or after the words.
        let counter = |c: char| c.is_ascii_digit() || matches!(c, ' ' | '\t' | '[' | ']' | '(' | ')' | '%' | '/' | '#');
        let text = line.trim_start_matches(counter);
        let (first, rest) = split_at_first(text, b' ')?;
        if matches!(first, "✓" | "✔" | "√" | "PASS" | "PASS:" | "PASSED") || text.starts_with("--- PASS: ") {
            return Some(Self::Pass(if first == "---" { "PASS" } else { first }));
        }
        if first == "ok" && rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains('#') {
            return Some(Self::Pass(first));
        }
        let last = text.trim_end_matches(counter).rsplit([' ', '\t', '.']).next()?;
        if last == "PASSED" || matches!(last, "ok" | "OK" | "yes") && text.contains("...") {
            return Some(Self::Pass(last));
        }
        if (first.starts_with(['━', '█', '╸']) || memchr::memchr(b'%', line.as_bytes()).is_some())
            && rest.contains("B/s")
            && !is_alarm(text)
        {
            return Some(Self::Progress);
        }
        if is_routine_call(text) {
            return Some(Self::SystemCall);
        }
        #[rustfmt::skip]
        let is_step = matches!(
            first.trim_end_matches(':'),
            "Compiling" | "Building" | "Checking" | "Downloading" | "Downloaded" | "Fetching" | "Collecting"
                | "Unpacking" | "Extracting" | "Preparing" | "Selecting" | "Resolving" | "Installing" | "Generating"
                | "Copying" | "copying" | "creating" | "adding" | "inflating" | "extracting" | "compiling" | "CC" | "CXX"
        );
        // What follows a colon or an ellipsis is the step's result.
        (is_step && !rest.contains(": ") && !rest.contains("... ") && !is_alarm(text)).then_some(Self::Step(first))
    }

    fn tally(self, count: usize) -> String {
        match self {
            Self::Pass(word) | Self::Step(word) => format!("{count} \"{word}\""),
            Self::Progress => format!("{count} progress"),
            Self::SystemCall => format!("{count} routine system call"),
        }
    }
}

/// Whether a line of a system call trace shows only the runtime finding its own files and memory.
fn is_routine_call(text: &str) -> bool {
    #[rustfmt::skip]
    const CALLS: [&str; 28] = [
        "openat", "newfstatat", "stat", "fstat", "lstat", "statx", "access", "readlink", "getdents64", "close", "lseek",
        "fcntl", "ioctl", "mmap", "munmap", "mprotect", "brk", "futex", "rt_sigaction", "rt_sigprocmask",
        "arch_prctl", "set_tid_address", "set_robust_list", "rseq", "prlimit64", "getrandom", "read", "pread64",
    ];
    let name = text.bytes().take(16).position(|byte| byte == b'(').map(|end| &text[..end]);
    let parts = name.filter(|name| CALLS.contains(name)).and_then(|_| text.rsplit_once(" = "));
    parts.is_some_and(|(call, result)| {
        let names_nothing = call.contains("\"\"") || !call.contains('"');
        let is_routine = match name {
            // Only the loader's reads: any other, even an empty one, may be the program's.
            Some("read" | "pread64") => {
                call.contains("\"\\177ELF") || call.starts_with("pread64") && call.ends_with(", 64)")
            }
            Some("getrandom") => true,
            _ => {
                names_nothing
                    || is_library(call)
                    || ["\"/etc/ld.so.", "/share/locale"].iter().any(|own| call.contains(own))
            }
        };
        is_routine && (!result.starts_with('-') || result.starts_with("-1 ENOENT"))
    })
}

pub fn fold(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut chores: Vec<_> =
        lines.iter().map(|line| line.is_plain().then(|| Chore::of(&line.text)).flatten()).collect();
    let is_pass = |chore: &Option<Chore<'_>>| matches!(chore, Some(Chore::Pass(_)));
    if chores.iter().filter(|chore| is_pass(chore)).count() < limits.passes {
        chores.iter_mut().filter(|chore| is_pass(chore)).for_each(|chore| *chore = None);
    }
    if chores.iter().flatten().count() < limits.plain_repeats / 2 {
        return Vec::new();
    }
    let fold = |mut run: Range<usize>| {
        // The last step may be the one that hung, or that the next line complains of.
        run.end -= usize::from(matches!(chores[run.end - 1], Some(Chore::Step(_))));
        let kinds = group(chores[run.clone()].iter().flatten().map(|chore| (chore, chore)));
        let tallies: Vec<_> = kinds.iter().map(|same| same[0].tally(same.len())).collect();
        let note = Line::omission(format_args!("{} lines", tallies.join(", ")));
        (run.len() >= limits.frames).then(|| Edit::replace(run, note))
    };
    runs(lines.len(), |index| chores[index].is_some()).filter_map(fold).filter(|edit| edit.pays(lines)).collect()
}
