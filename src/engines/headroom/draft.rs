//! A new text for a part, with the role of each line, and what it leaves out.

use crate::ccr::Original;
use crate::document::{Edit, NewLine, Note, Part, Role, Violation};

/// A document tells no more levels apart than about this many.
const DEEPEST: usize = 240;

#[derive(Default)]
pub struct Draft {
    pub text: String,
    /// Where each run of lines with one role starts.
    runs: Vec<Run>,
    pub technique: &'static str,
    /// The arrays that were sampled.
    pub sampled: Vec<Original>,
    pub has_cut_strings: bool,
    pub has_table: bool,
}

#[derive(Clone, Copy)]
struct Run {
    start: usize,
    role: Role,
    /// As for [`NewLine::at_level`].
    level: Option<usize>,
}

impl Draft {
    pub fn new(technique: &'static str) -> Self {
        Self { technique, ..Self::default() }
    }

    /// Starts a line. The lines after it have the same role until the next call.
    pub fn start_line(&mut self, role: Role, level: Option<usize>) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        if self.runs.last().is_none_or(|run| (run.role, run.level) != (role, level)) {
            self.runs.push(Run { start: self.text.len(), role, level });
        }
    }

    /// The level of the line that is being written.
    pub fn level(&self) -> usize {
        self.runs.iter().rev().find_map(|run| run.level).unwrap_or(0)
    }

    /// Writes the lines that say what a sample leaves out, if there are any.
    pub fn push_notes(&mut self, notes: Option<String>) {
        if let Some(notes) = notes {
            self.start_line(Role::Note(Note::Omitted), None);
            self.text.push_str(&notes);
        }
    }

    /// Goes on with text that stays as it came.
    pub fn push_unchanged(&mut self, text: &str) {
        let open = if self.text.is_empty() { 0 } else { text.find('\n').map_or(text.len(), |end| end + 1) };
        self.text.push_str(&text[..open]);
        if open < text.len() {
            self.start_line(Role::Plain, None);
            self.text.push_str(&text[open..]);
        }
    }

    /// Goes on with `other`, from a new line.
    pub fn append(&mut self, other: Self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.runs.extend(other.runs.iter().map(|run| Run { start: self.text.len() + run.start, ..*run }));
        self.text.push_str(&other.text);
        self.sampled.extend(other.sampled);
        self.has_cut_strings |= other.has_cut_strings;
        self.has_table |= other.has_table;
    }

    pub fn is_cut(&self) -> bool {
        self.has_cut_strings || !self.sampled.is_empty()
    }

    /// Puts it in place of all of `part`, unless its rows could lose their headers later.
    pub fn replace(self, part: &mut Part<'_>) -> Result<(), Violation> {
        if self.runs.iter().any(|run| run.level > Some(DEEPEST)) {
            return Ok(());
        }
        let ends = self.runs.iter().skip(1).map(|next| next.start).chain([self.text.len()]);
        let lines = self.runs.iter().zip(ends).filter(|(run, end)| run.start < *end).map(|(run, end)| {
            let line = NewLine::new(&self.text[run.start..end], run.role);
            run.level.into_iter().fold(line, |line, level| line.at_level(level as u8))
        });
        let (all, lines, is_sampled) = (0..part.len(), lines.collect(), !self.sampled.is_empty());
        let edit = if is_sampled { Edit::sample(all, lines, self.sampled) } else { Edit::layout(all, lines) };
        part.apply(self.technique, vec![edit])?;
        if is_sampled {
            part.credit("ionizer");
        }
        if self.has_cut_strings {
            part.keep_original()?;
            part.credit("long-strings");
        }
        Ok(())
    }
}
