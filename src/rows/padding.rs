//! Takes the padding out of tables, where every cell can still be told apart.
//!
//! Cells are parted by one space if each column has as many words in every row, and otherwise by `|`, so that an empty
//! cell still shows. An offset within a column that alignment does not explain is indentation, and stays. A table is
//! closed up whole or not at all, since a padded row is read by the places of its header's words.

use std::ops::Range;

use super::grid::{Cell, Grid, Row};
use super::table::is_ruler;
use crate::text::runs;
use crate::tokens::count;

const FEWEST_ROWS: usize = 4;
/// A longer line is no table's row.
const LONGEST_ROW: usize = 2_000;
/// A table keeps its familiar look unless that costs this many tokens, and a twentieth of its own.
const LEAST_SAVING: usize = 8;
/// How many rows are counted to judge that.
const SAMPLE: usize = 40;

/// A table without its padding.
pub struct Closed {
    /// Each of its lines by index, with the new text. A border has none.
    pub lines: Vec<(usize, Option<String>)>,
    pub has_header: bool,
}

/// The tables among `lines` that can be closed up. One with a line that `is_exact` is not.
pub fn close_tables(lines: &[&str], is_exact: impl Fn(usize) -> bool) -> Vec<Closed> {
    let mut stretches = runs(lines.len(), |at| is_padded(lines[at]) || is_ruler(lines[at])).peekable();
    let (mut tables, mut is_first, mut done) = (Vec::new(), true, 0);
    while let Some(stretch) = stretches.next() {
        let Some(grid) = Grid::of(&rows(lines, stretch.clone())) else { continue };
        // Rows may go on after a title, a blank line or the widest row, which has no padding.
        let goes_on = |next: &Range<usize>| {
            !has_header(lines, &Vec::from_iter(next.clone()))
                && rows(lines, next.clone()).iter().any(|row| grid.fits(row))
        };
        let mut members: Vec<usize> = stretch.collect();
        while let Some(next) = stretches.next_if(goes_on) {
            members.extend(next);
        }
        if members.len() + 1 >= FEWEST_ROWS && !members.iter().any(|&at| is_exact(at)) {
            let members = with_full_rows(lines, members, |at| at >= done && !is_exact(at));
            let closed = close(lines, &members, is_first);
            done = closed.as_ref().and(members.last()).map_or(done, |last| last + 1);
            tables.extend(closed);
        }
        is_first = false;
    }
    tables
}

fn is_padded(line: &str) -> bool {
    let text = line.trim_ascii().as_bytes();
    let has_gap = || text.windows(2).fold(false, |has, pair| has | (pair[0] == b' ') & matches!(pair[1], b' ' | b'|'));
    text.len() <= LONGEST_ROW && (has_gap() || !line.is_ascii() && line.contains(" │")) && !moves_cursor(line)
}

/// Whether the line's characters may not stand in the columns that their widths give.
fn moves_cursor(line: &str) -> bool {
    memchr::memchr3(b'\t', b'\r', 0x1b, line.as_bytes()).is_some()
}

fn rows<'a>(lines: &[&'a str], members: impl IntoIterator<Item = usize>) -> Vec<Row<'a>> {
    members.into_iter().map(|at| lines[at]).filter(|line| !is_ruler(line)).map(Row::new).collect()
}

/// `members`, and the lines beside and among them that have no padding since they fill their columns, or only one.
fn with_full_rows(lines: &[&str], mut members: Vec<usize>, is_free: impl Fn(usize) -> bool) -> Vec<usize> {
    let Some(grid) = Grid::of(&rows(lines, members.iter().copied())) else { return members };
    let is_full = |at: &usize| {
        let is_plain = |line: &&&str| line.len() <= LONGEST_ROW && !moves_cursor(line) && !is_padded(line);
        let row =
            lines.get(*at).filter(is_plain).filter(|line| is_free(*at) && !is_ruler(line)).map(|line| Row::new(line));
        let is_mostly_filled =
            |cells: Vec<Cell<'_>>| cells.iter().filter(|cell| cell.words > 0).count() * 2 > cells.len();
        row.is_some_and(|row| match grid.fits(&row) {
            true => grid.is_barred || is_mostly_filled(grid.cells(&row)),
            false => {
                *at > members[0]
                    && row.text.trim_ascii() != row.text
                    && !row.text.trim_ascii().is_empty()
                    && grid.is_clear_of(&row)
            }
        })
    };
    let (first, last) = (members[0], members[members.len() - 1]);
    let (before, among) = ((0..first).rev().take_while(is_full), (first..last).filter(is_full));
    let unpadded: Vec<_> = before.chain(among).chain((last + 1..).take_while(is_full)).collect();
    members.extend(unpadded);
    members.sort_unstable();
    members
}

/// Whether the first row names the columns: it has a ruler under it, is in capitals, or alone has no figures.
fn has_header(lines: &[&str], members: &[usize]) -> bool {
    let mut texts = members.iter().map(|&at| lines[at]).skip_while(|line| is_ruler(line));
    let (Some(first), Some(second)) = (texts.next(), texts.next()) else { return false };
    let has_figures = |line: &str| line.split(' ').any(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    let is_capitals = first.contains(char::is_uppercase) && !first.contains(char::is_lowercase);
    is_ruler(second) && texts.next().is_some() || !has_figures(first) && (is_capitals || has_figures(second))
}

fn close(lines: &[&str], members: &[usize], is_first: bool) -> Option<Closed> {
    let has_header = has_header(lines, members);
    // Under the header, dashes with spaces between them are a row of placeholders.
    let first_row = members.iter().position(|&at| !is_ruler(lines[at]))?;
    let is_drawn = |index: usize| {
        let line = lines[members[index]];
        is_ruler(line) && (index <= first_row + 1 || !line.trim_ascii().contains(' ') || line.contains("---"))
    };
    let rows: Vec<_> =
        (0..members.len()).filter(|&index| !is_drawn(index)).map(|index| Row::new(lines[members[index]])).collect();
    let grid = Grid::of(&rows).filter(|_| rows.len() >= FEWEST_ROWS)?;
    // Without a header of its own, a table may be read by the places of an earlier one's.
    if !has_header && !is_first && grid.may_hide_a_column() {
        return None;
    }
    // A line that stays as it is would lose the column that it stands under.
    let span = members[0]..lines.len().min(members[members.len() - 1] + 2);
    if span.filter(|at| members.binary_search(at).is_err()).any(|at| grid.starts_late(&Row::new(lines[at]))) {
        return None;
    }
    let mut cells: Vec<_> = rows.iter().map(|row| grid.cells(row)).collect();
    let is_framed = grid.is_barred && cells.iter().all(|row| row[0].words == 0 && row[row.len() - 1].words == 0);
    // Markdown is made to be pasted, and needs its bars and its ruler.
    if is_framed && members.iter().any(|&at| is_ruler(lines[at]) && lines[at].trim_ascii_start().starts_with('|')) {
        return None;
    }
    if is_framed {
        cells.iter_mut().for_each(|row| *row = row[1..row.len() - 1].to_vec());
    }
    let layout = Layout::of(&cells, has_header, grid.is_barred)?;
    // With no header to go by, bars may part a date or join a size to it, as in `ls -l`.
    if layout.separator == '|' && !has_header && !grid.is_barred {
        return None;
    }
    let mut texts = layout.write(&cells).into_iter();
    let last_row = (0..members.len()).rfind(|&index| !is_drawn(index))?;
    let text = |index: usize| match is_drawn(index) {
        false => texts.next(),
        // It parts groups of rows, or rows from their total. Three dashes would read as a command's `echo ---`.
        true => (first_row + 1 < index && index < last_row).then(|| "-".repeat(8)),
    };
    let closed = Closed { lines: members.iter().copied().zip((0..members.len()).map(text)).collect(), has_header };
    let sample = || closed.lines.iter().take(SAMPLE);
    let before = count(&sample().flat_map(|(at, _)| [lines[*at], "\n"]).collect::<String>());
    let after =
        count(&sample().filter_map(|(_, text)| text.as_deref()).flat_map(|text| [text, "\n"]).collect::<String>());
    (after + LEAST_SAVING.max(before / 20) <= before).then_some(closed)
}

/// How the cells of a table are written.
struct Layout {
    separator: char,
    /// For each column whose cells keep their offsets, the screen column that those count from.
    margins: Vec<Option<usize>>,
    has_header: bool,
}

impl Layout {
    /// `None` if the spacing may be the data, as in a drawing or a comparison, or if no separator would be clear.
    fn of(rows: &[Vec<Cell<'_>>], has_header: bool, is_barred: bool) -> Option<Self> {
        let (width, body) = (rows[0].len(), &rows[usize::from(has_header)..]);
        let filled = || rows.iter().flatten().filter(|cell| cell.words > 0);
        let is_wordy = |cell: &&Cell<'_>| cell.text.chars().filter(|c| c.is_alphanumeric()).nth(1).is_some();
        let is_drawing = filled().filter(is_wordy).count() * 3 < filled().count();
        let is_compared = |row: &Vec<Cell<'_>>| {
            row.first()
                .is_some_and(|cell| matches!(cell.text.split(' ').next(), Some("-" | "+" | "?" | "E" | "<" | ">")))
        };
        let splits_a_quotation =
            |row: &Vec<Cell<'_>>| row.iter().filter(|cell| cell.text.matches('"').count() % 2 == 1).count() > 1;
        // Columns that the grid could not part would no longer line up.
        let with_gaps = rows.iter().filter(|row| row.iter().any(|cell| cell.text.contains("  "))).count();
        let is_unnamed = |column: usize| rows[0].get(column).is_some_and(|name| name.words == 0);
        let has_no_values = |column: usize| body.iter().all(|row| row[column].words == 0);
        // A word that is one space from the next column's may be half of a cell: a name with nothing under it, as in
        // `% Time`, or a value with no name over it.
        let is_half = |column: usize| {
            let is_joined = |row: &Vec<Cell<'_>>| {
                let touches = |pair: &[Cell<'_>]| pair[0].columns.end + 1 == pair[1].columns.start;
                row[column].words == 0 || row[column.saturating_sub(1)..width.min(column + 2)].windows(2).any(touches)
            };
            (is_unnamed(column) || has_no_values(column)) && rows.iter().all(is_joined)
        };
        // A name with nothing under it, beside values with no name, is a header that does not line up with its rows.
        let is_astray =
            |column: usize| has_no_values(column) && (is_unnamed(column + 1) || column > 1 && is_unnamed(column - 1));
        let splits_a_bracket = |row: &Vec<Cell<'_>>| row.iter().any(|cell| cell.text == "(" || cell.text == "[");
        if width < 2
            || !is_barred && body.iter().any(splits_a_bracket)
            || has_header && !is_barred && (0..width).any(|column| is_half(column) || is_astray(column))
            || is_drawing
            || with_gaps * 10 > rows.len()
            || body.iter().any(|row| is_compared(row) || splits_a_quotation(row))
        {
            return None;
        }

        let margin = |column: usize| {
            let cells = || body.iter().map(|row| &row[column]).filter(|cell| cell.words > 0);
            let first = cells().next()?;
            let is_left = cells().all(|cell| cell.columns.start == first.columns.start);
            let is_right = cells().nth(1).is_some() && cells().all(|cell| cell.columns.end == first.columns.end);
            // Figures and addresses also line up on a point or a colon.
            let is_figures = column > 0
                && cells().all(|cell| {
                    cell.words == 1
                        && cell.text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
                });
            match () {
                // The table's own indentation says what it stands under.
                () if column == 0 && !is_barred && (is_left || !is_right) => Some(0),
                () if is_left || is_right || is_figures => None,
                () => cells().map(|cell| cell.columns.start).min(),
            }
        };
        let margins: Vec<_> = (0..width).map(margin).collect();
        let is_even = |column: usize| {
            let mut cells =
                rows.iter().filter(|row| row[column..].iter().any(|cell| cell.words > 0)).map(|row| &row[column]);
            cells.all(|cell| cell.words > 0 && cell.words == rows[0][column].words)
        };
        let is_spaced = margins[1..].iter().all(Option::is_none) && (0..width - 1).all(is_even);
        let separator = if is_spaced { ' ' } else { '|' };
        filled().all(|cell| !cell.text.contains('|')).then_some(Self { separator, margins, has_header })
    }

    fn write(&self, rows: &[Vec<Cell<'_>>]) -> Vec<String> {
        let write = |(index, row): (usize, &Vec<Cell<'_>>)| {
            let mut text = String::new();
            let filled = row.iter().rposition(|cell| cell.words > 0).map_or(0, |last| last + 1);
            let length = if self.separator == ' ' { filled } else { row.len() };
            for (column, (cell, margin)) in row[..length].iter().zip(&self.margins).enumerate() {
                text.extend((column > 0).then_some(self.separator));
                let margin = margin.filter(|_| column == 0 || index > 0 || !self.has_header);
                text.extend(std::iter::repeat_n(
                    ' ',
                    margin.map_or(0, |margin| cell.columns.start.saturating_sub(margin)),
                ));
                text.push_str(cell.text);
            }
            text
        };
        rows.iter().enumerate().map(write).collect()
    }
}
