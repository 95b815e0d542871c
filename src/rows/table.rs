//! Rows under a header: CSV, TSV, or a SQL client's table.
//!
//! Rows and cells are slices of the text, with their quotes, since they are handed on as they were written.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;
use unicode_width::UnicodeWidthChar;

/// How many rows are compared with the first, to see whether that is a header.
const HEADER_SAMPLE: usize = 100;

#[derive(Debug)]
pub struct Table<'a> {
    /// `None` when the first line is a row like the others, as `sqlite3` prints them.
    pub header: Option<&'a str>,
    /// Without their line ends.
    pub rows: Vec<&'a str>,
    /// All that follows the rows, such as `(12 rows)`.
    pub footer: &'a str,
    style: Style,
}

#[derive(Debug)]
enum Style {
    /// Cells that hold the delimiter are quoted.
    Delimited(char),
    /// Padded cells between bars, and perhaps a frame around them.
    Drawn { bar: char, framed: bool },
    /// Padded cells under runs of dashes. These are the screen columns between the runs.
    Aligned(Vec<Range<usize>>),
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches(['\u{feff}', '\r', '\n']);
        let text = text.split_once('\n').filter(|(top, _)| is_ruler(top.trim_end())).map_or(text, |(_, rest)| rest);
        let mut lines = text.lines();
        let (header, second) = (lines.next()?, lines.next()?);
        let style = Style::of(header, second)?;
        let (mut rows, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (row, later) = style.first_row(rest);
            // Further down, a line of dashes with spaces between them is a row of placeholders.
            let is_drawing = is_ruler(row) && (rows.len() < 2 || !row.contains(' '));
            // A ruler between rows parts the results of two queries, or rows of several lines each.
            if is_drawing && rows.len() > 1 && style.holds(style.first_row(later).0) {
                return None;
            }
            if matches!(style, Style::Delimited(_)) || !is_drawing {
                // A stray line among delimited rows is a damaged row. Elsewhere it ends the table.
                let is_damaged = || matches!(style, Style::Delimited(_)) && style.holds(style.first_row(later).0);
                if !style.holds(row) && (row.is_empty() || !is_damaged()) {
                    break;
                }
                rows.push(row);
            }
            rest = later;
        }
        let mut table = (rows.len() > 1).then_some(Self { header: None, rows, footer: rest, style })?;
        if table.delimiter().is_none() || !table.starts_with_data() {
            table.header = Some(table.rows.remove(0));
        }
        (!table.has_another_header()).then_some(table)
    }

    /// Whether rows with numbers are followed by one of distinct names, as where a second query's result starts.
    fn has_another_header(&self) -> bool {
        let is_header = |row: &&'a str| {
            let names = self.cells(row);
            let distinct: HashSet<_> = names.iter().filter(|name| name.starts_with(char::is_alphabetic)).collect();
            distinct.len() == names.len()
        };
        let has_number = || self.cells(self.rows[0]).iter().any(|cell| cell.parse::<f64>().is_ok());
        let mut wordy = self.rows.iter().filter(|row| !row.bytes().any(|byte| byte.is_ascii_digit() || byte == b' '));
        self.header.is_some() && self.delimiter().is_some() && has_number() && wordy.any(is_header)
    }

    /// Whether a text is a table, from a sample of its lines that starts with its first. Other programs rule their
    /// listings too, and only a SQL client prints rows with no header, so those forms count only `from_sql`.
    pub fn is_shown_by(lines: &[&str], from_sql: bool) -> bool {
        let (is_framed, lines) = match lines {
            [top, rest @ ..] if is_ruler(top) => (true, rest),
            _ => (false, lines),
        };
        let [header, second, _, ..] = lines[..] else { return false };
        match Style::of(header, second) {
            Some(Style::Delimited(delimiter)) if !is_framed => {
                let table = Table { header: None, rows: Vec::new(), footer: "", style: Style::Delimited(delimiter) };
                let names = table.cells(header);
                let is_name = |cell: &&str| {
                    let cell = cell.trim_matches(['"', ' ']);
                    cell.len() <= 48
                        && cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
                        && !cell.contains([':', '='])
                };
                let has_header = delimiter != '|' && names.iter().all(is_name) && !header.contains(", ");
                (has_header || from_sql && matches!(delimiter, '|' | '\t'))
                    && lines.iter().filter(|line| table.cells(line).len() == names.len()).count() * 10
                        >= lines.len() * 9
            }
            Some(Style::Drawn { .. } | Style::Aligned(_)) => {
                from_sql || !is_framed && second.contains("-+-") && is_ruler(second)
            }
            _ => false,
        }
    }

    /// Whether the first line has numbers where the second has, and they are not a run of years or other headings, or has a
    /// value that comes again in its column.
    fn starts_with_data(&self) -> bool {
        let numbers = |row| self.cells(row).into_iter().map(|cell| cell.parse::<f64>().ok()).collect::<Vec<_>>();
        let (first, second) = (numbers(self.rows[0]), numbers(self.rows[1]));
        let given: Vec<_> = first.iter().flatten().collect();
        let counts_up = given.len() > 1 && given.windows(2).all(|pair| *pair[1] == pair[0] + 1.0);
        let names = self.cells(self.rows[0]);
        let recurs =
            |row: &&'a str| self.cells(row).iter().zip(&names).any(|(cell, name)| cell == name && !cell.is_empty());
        !counts_up && first.iter().zip(&second).any(|(above, below)| above.and(*below).is_some_and(f64::is_finite))
            || self.rows[1..].iter().take(HEADER_SAMPLE).any(recurs)
    }

    /// The columns' names, with their quotes. Without a header they are `column1`, `column2` and so on.
    pub fn names(&self) -> Vec<Cow<'a, str>> {
        match self.header {
            Some(header) => self.cells(header).into_iter().map(Cow::Borrowed).collect(),
            None => (1..=self.cells(self.rows[0]).len()).map(|number| format!("column{number}").into()).collect(),
        }
    }

    /// What parts the cells of CSV and its like. `None` for a padded table.
    pub fn delimiter(&self) -> Option<char> {
        match self.style {
            Style::Delimited(delimiter) => Some(delimiter),
            _ => None,
        }
    }

    /// A row's cells, with their quotes and without padding.
    pub fn cells(&self, row: &'a str) -> Vec<&'a str> {
        let mut cells = Vec::new();
        self.read_cells(row, &mut cells);
        cells
    }

    /// [`cells`](Self::cells), into a buffer that serves row after row.
    pub fn read_cells(&self, row: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        match &self.style {
            &Style::Delimited(delimiter) => {
                let mut rest = row;
                while let Some(end) = find_unquoted(rest, delimiter as u8, delimiter as u8) {
                    cells.push(&rest[..end]);
                    rest = &rest[end + 1..];
                }
                cells.push(rest);
            }
            &Style::Drawn { bar, framed } => {
                let inside = row.trim().strip_prefix(bar).and_then(|row| row.strip_suffix(bar)).filter(|_| framed);
                cells.extend(inside.unwrap_or(row).split(bar).map(|cell| cell.trim_matches(' ')));
            }
            Style::Aligned(gaps) => read_aligned(row, gaps, cells),
        }
    }
}

impl Style {
    fn of(header: &str, second: &str) -> Option<Self> {
        let marks = [';', ',', '|', '│', '\t'].into_iter().filter(|&mark| header.contains(mark));
        let commonest = marks.max_by_key(|&mark| header.matches(mark).count());
        if is_ruler(second) && second.trim_matches(['-', ' ']).is_empty() {
            let mut gaps: Vec<Range<usize>> = Vec::new();
            for (at, _) in second.trim_end().match_indices(' ') {
                match gaps.last_mut() {
                    Some(gap) if gap.end == at => gap.end += 1,
                    _ => gaps.push(at..at + 1),
                }
            }
            gaps.retain(|gap| gap.start > 0);
            return Some(gaps).filter(|gaps| !gaps.is_empty()).map(Self::Aligned);
        }
        match ['│', '|'].into_iter().find(|&bar| is_ruler(second) && header.contains(bar)).or(commonest)? {
            '|' if !is_ruler(second) && !header.contains(" |") => Some(Self::Delimited('|')),
            // With no ruler under it, the first line may be a row.
            bar @ ('|' | '│') => is_ruler(second).then(|| Self::Drawn { bar, framed: header.starts_with(bar) }),
            delimiter => Some(Self::Delimited(delimiter)),
        }
    }

    fn holds(&self, row: &str) -> bool {
        match *self {
            Self::Delimited(mark) | Self::Drawn { bar: mark, .. } => row.contains(mark),
            Self::Aligned(_) => !row.is_empty(),
        }
    }

    fn first_row<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let end = match (self, memchr::memchr2(b'\n', b'"', text.as_bytes())) {
            (_, Some(end)) if text.as_bytes()[end] == b'\n' => Some(end),
            (&Self::Delimited(delimiter), _) => find_unquoted(text, b'\n', delimiter as u8),
            _ => memchr::memchr(b'\n', text.as_bytes()),
        };
        let (row, later) = end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]));
        (row.trim_end_matches('\r'), later)
    }
}

/// The first `mark` outside a quoted cell. A quote in the middle of a cell, as in `5" disk`, opens nothing.
fn find_unquoted(text: &str, mark: u8, delimiter: u8) -> Option<usize> {
    let (mut inside, mut may_open) = (false, true);
    text.bytes().position(|byte| {
        let is_quote = byte == b'"' && (inside || may_open);
        inside ^= is_quote;
        may_open = is_quote || byte == delimiter;
        byte == mark && !inside
    })
}

/// A row with text in a gap does not line up, and is given as one cell rather than guessed at.
fn read_aligned<'a>(row: &'a str, gaps: &[Range<usize>], cells: &mut Vec<&'a str>) {
    let (mut column, mut start) = (0, 0);
    for (at, character) in row.char_indices() {
        let Some(gap) = gaps.get(cells.len()) else { break };
        let next = column + character.width().unwrap_or(1);
        if next > gap.start && character != ' ' {
            cells.clear();
            return cells.push(row);
        }
        column = next;
        if column == gap.end {
            cells.push(row[start..at].trim_matches(' '));
            start = at;
        }
    }
    cells.push(row[start..].trim_matches(' '));
    cells.resize(gaps.len() + 1, "");
}

/// A cell's text, without CSV's quotes.
pub fn unquote(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => cell.into(),
    }
}

pub(super) fn is_ruler(line: &str) -> bool {
    let is_stroke = |mark| matches!(mark, '-' | '+' | '=' | '|' | ':' | ' ' | '\u{2500}'..='\u{257f}');
    line.chars().all(is_stroke) && ["--", "==", "──", "══"].iter().any(|run| line.contains(run))
}
