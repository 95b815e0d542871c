//! Columns for a terminal.

use std::fmt;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, clipped};

const MAX_CELL_CHARS: usize = 72;

/// Names on the left, then figures. A column is set to the left if it is the first, or its heading starts with `<`.
pub struct Table {
    is_left: Vec<bool>,
    rows: Vec<(Style, Vec<String>)>,
}

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        let is_left = headings.iter().enumerate().map(|(at, heading)| at == 0 || heading.starts_with('<')).collect();
        let headings = headings.iter().map(|heading| heading.trim_start_matches('<').to_owned()).collect();
        Self { is_left, rows: vec![(BOLD, headings)] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(Style::new(), cells);
    }

    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = String>) {
        self.rows.push((style, cells.into_iter().map(|cell| clipped(&cell, MAX_CELL_CHARS).into_owned()).collect()));
    }
}

/// A blank line and the table, or nothing if it has no rows.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.len() == 1 {
            return Ok(());
        }
        let width = |at: usize| self.rows.iter().filter_map(|(_, cells)| Some(cells.get(at)?.width())).max();
        let widths: Vec<_> = (0..self.is_left.len()).filter_map(width).collect();
        writeln!(f)?;
        for (style, cells) in &self.rows {
            let padded = cells.iter().zip(&widths).zip(&self.is_left).map(|((cell, width), is_left)| {
                let padding = " ".repeat(width - cell.width());
                if *is_left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
            });
            writeln!(f, "{style}{}{style:#}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
