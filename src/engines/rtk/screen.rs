//! Plays back a program that redraws its screen, to show only what was left on it.

use super::terminal::{self, Piece};

/// The cursor moves no further than this, so that a few bytes cannot ask for a huge screen.
const FURTHEST: usize = 250;
/// A text whose screen has more cells than this for each of its bytes is not played.
const CELLS_PER_BYTE: usize = 4;

#[derive(Default)]
struct Screen {
    rows: Vec<Vec<char>>,
    /// The first row since the screen was last cleared. The rows above it stay, as in a terminal's scrollback.
    top: usize,
    row: usize,
    column: usize,
    /// How many rows and characters have been made.
    cells: usize,
}

/// The final screen, if the text moves the cursor back over what it wrote.
pub fn play(text: &str) -> Option<String> {
    terminal::pieces(text).find(|piece| matches!(piece, Piece::Control(_, b'A' | b'D' | b'F' | b'G' | b'H')))?;
    let mut screen = Screen::default();
    for piece in terminal::pieces(text) {
        match piece {
            Piece::Text(text) => text.chars().for_each(|c| screen.write(c)),
            Piece::Control(parameters, letter) => screen.control(parameters, letter),
        }
        if screen.cells > CELLS_PER_BYTE * text.len() + FURTHEST * FURTHEST {
            return None;
        }
    }
    let mut shown = String::from("[… earlier states of a redrawn screen]\n");
    for row in &screen.rows {
        if !row.is_empty() || !shown.ends_with("\n\n") {
            shown.extend(row);
            shown.push('\n');
        }
    }
    Some(shown)
}

impl Screen {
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

    fn control(&mut self, parameters: &str, letter: u8) {
        let mut numbers = parameters.split(';').map(|number| number.parse().unwrap_or(0).min(FURTHEST));
        let mode = numbers.next().unwrap_or(0);
        let steps = mode.max(1);
        match letter {
            b'A' | b'F' => self.row = self.row.saturating_sub(steps).max(self.top),
            b'B' | b'E' => self.row = (self.row + steps).min(self.rows.len().max(self.row) + 1),
            b'C' => self.column = (self.column + steps).min(FURTHEST.max(self.column + 1)),
            b'D' => self.column = self.column.saturating_sub(steps),
            b'G' => self.column = steps - 1,
            b'H' | b'f' => {
                self.row = self.top + steps - 1;
                self.column = numbers.next().unwrap_or(0).saturating_sub(1);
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
        if matches!(letter, b'E' | b'F') {
            self.column = 0;
        }
    }
}
