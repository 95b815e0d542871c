//! Whether the numbers at the start of a result's lines were added by its tool, or may be a file's own text.

use super::programs::{is_decoder, prints_a_file};
use super::{Invocation, Origin};

/// The tools of clients that put a padded number before each line of a file.
const NUMBERING_TOOLS: [&str; 7] =
    ["Read", "Edit", "MultiEdit", "Write", "View", "str_replace_editor", "str_replace_based_edit_tool"];

impl Origin {
    /// The most listings with padded line numbers that the call can have added to its result `text`. Any beyond that are
    /// files' own text.
    pub fn numbered_listings(&self, text: &str) -> usize {
        let Some(command) = &self.command else {
            let says_so = || text[..text.floor_char_boundary(512)].contains("`cat -n`");
            return if NUMBERING_TOOLS.contains(&self.tool.as_str()) || says_so() { usize::MAX } else { 0 };
        };
        let is_numbered = |first: &&Invocation| first.pipeline().any(adds_numbers);
        let (numbered, others): (Vec<_>, Vec<_>) = command.invocations.iter().partition(is_numbered);
        let may_print_a_file = |step: &&Invocation| {
            prints_a_file(&step.program) || is_decoder(step) || step.program == "git" && step.has_argument(&["show"])
        };
        if numbered.is_empty() || others.iter().any(may_print_a_file) { numbered.len() } else { usize::MAX }
    }

    /// Whether every search of the call numbers its hits.
    pub fn numbers_hits(&self) -> bool {
        let Some(command) = &self.command else { return !self.arguments.replace(' ', "").contains("\"-n\":false") };
        let searches = |first: &&Invocation| first.pipeline().any(|step| search_options(step).is_some());
        // A later step may take the numbers out again.
        let is_numbered = |first: &Invocation| {
            first.pipeline().any(numbers_its_hits)
                && !first.pipes.iter().any(|pipe| {
                    ["cut", "awk"].contains(&pipe.program.as_str())
                        || pipe.program == "sed" && !pipe.has_argument(&["-n"])
                })
        };
        let mut pipelines = command.invocations.iter().filter(searches).peekable();
        pipelines.peek().is_some() && pipelines.all(is_numbered)
    }
}

/// The search program that a step runs, itself or as in `git grep` and `find -exec`, and the arguments of that.
fn search_options(step: &Invocation) -> Option<(&str, &[String])> {
    if step.is_search() {
        return Some((&step.program, &step.arguments));
    }
    let at = step.arguments.iter().position(|word| word == "grep" || word == "rg")?;
    Some((&step.arguments[at], &step.arguments[at + 1..]))
}

fn numbers_its_hits(step: &Invocation) -> bool {
    let Some((program, arguments)) = search_options(step) else { return false };
    // In `-tjson`, all after the letter that takes a value is that value.
    let takes_a_value = |letter: char| "efmABC".contains(letter) || program == "rg" && "tTgrjME".contains(letter);
    arguments.iter().take_while(|word| *word != "--").any(|word| match word.strip_prefix('-') {
        Some("-line-number" | "-vimgrep") => true,
        Some(letters) if !letters.starts_with('-') => {
            letters.split(takes_a_value).next().is_some_and(|flags| flags.contains('n'))
        }
        _ => false,
    })
}

fn adds_numbers(step: &Invocation) -> bool {
    step.program == "nl" || step.program == "cat" && ["-n", "-b", "--number"].iter().any(|flag| step.has_flag(flag))
}
