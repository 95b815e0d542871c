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
        let searches = |first: &&Invocation| {
            first.pipeline().any(|step| step.is_search() || step.has_argument(&["grep"]) || step.has_argument(&["rg"]))
        };
        let numbers = |step: &Invocation| ["-n", "--line-number", "--vimgrep"].iter().any(|flag| step.has_flag(flag));
        let is_numbered =
            |first: &Invocation| first.pipeline().filter(|step| !prints_a_file(&step.program)).any(numbers);
        let mut pipelines = command.invocations.iter().filter(searches).peekable();
        pipelines.peek().is_some() && pipelines.all(is_numbered)
    }
}

fn adds_numbers(step: &Invocation) -> bool {
    step.program == "nl" || step.program == "cat" && ["-n", "-b", "--number"].iter().any(|flag| step.has_flag(flag))
}
