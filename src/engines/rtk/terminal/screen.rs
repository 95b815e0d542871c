//! Plays back a program that redraws its screen, to show only what was left on it.

use super::FURTHEST;
use super::escapes::{self, Piece};
use crate::document::failure::reports_failure;
use crate::document::unusual::template;
use crate::document::{NewLine, Role};
use crate::text::group;

/// A text that takes more cells of work than this for each of its bytes is not played.
const CELLS_PER_BYTE: usize = 8;

#[derive(Default)]
struct Screen {
    rows: Vec<Vec<char>>,
    /// The first row since the screen was last cleared. The rows above it stay, as in a terminal's scrollback.
    top: usize,
    row: usize,
    column: usize,
    /// How many rows and characters have been made or read.
    cells: usize,
    /// The rows that reported a failure when the cursor went back over them.
    failures: Vec<String>,
}

/// The final screen, after any failure that was drawn over. This is a cut.
pub fn play(text: &str) -> Option<Vec<NewLine>> {
    let mut screen = Screen::default();
    for piece in escapes::pieces(text) {
        match piece {
            Piece::Text(text, _) => screen.print(text),
            Piece::Control { action, numbers, .. } => screen.control(action, numbers.map(|n| n.min(FURTHEST))),
            Piece::Link(_) => return None,
            Piece::Setting => {}
        }
        if screen.cells > CELLS_PER_BYTE * text.len() + FURTHEST * FURTHEST {
            return None;
        }
    }
    let rows: Vec<String> = screen.rows.iter().map(String::from_iter).collect();
    let lasting: foldhash::HashSet<_> = rows.iter().map(|row| template::of(row)).collect();
    let failures =
        screen.failures.iter().map(|row| (template::of(row), row)).filter(|(kind, _)| !lasting.contains(kind));
    let line = |row: &String| NewLine::new(row, Role::Plain);
    let drawn_over = group(failures).into_iter().map(|same| line(same[same.len() - 1]));
    let note = NewLine::omitted("earlier states of a redrawn screen; below is what this output last drew on it");
    Some(drawn_over.chain([note]).chain(rows.iter().map(line)).collect())
}

impl Screen {
    fn print(&mut self, text: &str) {
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            match (character, characters.peek()) {
                // A backspace would do nothing at the margin, so this program's line feeds keep their column.
                ('\n', Some('\x08')) => self.row += 1,
                _ => self.write(character),
            }
        }
    }

    fn write(&mut self, c: char) {
        match c {
            '\n' => (self.row, self.column) = (self.row + 1, 0),
            '\r' => self.column = 0,
            '\x08' => self.column = self.column.saturating_sub(1),
            _ => {
                if self.rows.len() <= self.row {
                    self.cells += self.row + 1 - self.rows.len();
                    self.rows.resize_with(self.row + 1, Vec::new);
                }
                let row = &mut self.rows[self.row];
                if row.len() <= self.column {
                    self.cells += self.column + 1 - row.len();
                    row.resize(self.column + 1, ' ');
                }
                row[self.column] = c;
                self.column += 1;
            }
        }
    }

    fn note_failures(&mut self, rows: std::ops::Range<usize>) {
        for row in self.rows.iter().take(rows.end).skip(rows.start) {
            self.cells += row.len();
            self.failures.extend(Some(String::from_iter(row)).filter(|row| reports_failure(row)));
        }
    }

    fn control(&mut self, letter: u8, [mode, column]: [usize; 2]) {
        let (steps, row) = (mode.max(1), self.row);
        if matches!(letter, b'J' | b'K') && (self.column == 0 || mode == 2) {
            self.note_failures(row..row + 1);
        }
        match letter {
            b'A' | b'F' => self.row = self.row.saturating_sub(steps).max(self.top),
            b'B' | b'E' => self.row = (self.row + steps).min(self.rows.len().max(self.row) + 1),
            b'C' => self.column = (self.column + steps).min(FURTHEST.max(self.column + 1)),
            b'D' => self.column = self.column.saturating_sub(steps),
            b'G' => self.column = steps - 1,
            b'H' | b'f' => {
                self.row = self.top + steps - 1;
                self.column = column.saturating_sub(1);
            }
            b'J' if mode >= 2 => (self.top, self.row) = (self.rows.len(), self.rows.len()),
            b'J' | b'K' if mode != 1 => {
                if letter == b'J' {
                    self.rows.truncate(self.row + 1);
                }
                if let Some(row) = self.rows.get_mut(self.row) {
                    row.truncate(if mode == 0 { self.column } else { 0 });
                }
            }
            _ => {}
        }
        self.note_failures(self.row..row);
        if matches!(letter, b'E' | b'F') {
            self.column = 0;
        }
    }
}
