//! Takes the padding out of a known program's table. Cells are parted by `|`, so that an empty one still shows.

use super::table::{Table, is_ruler};

/// With fewer lines, the familiar look is worth more than the tokens.
const FEWEST_LINES: usize = 4;

/// The new text of each of `lines`, which are one table with its header first. A ruler has none. The columns are parted
/// by bars, as a SQL client's are, or start under their names, as `kubectl`'s do. `None` if any line does not fit.
pub fn unpadded(lines: &[&str]) -> Option<Vec<Option<String>>> {
    // Further down, a ruler parts groups of rows, or is itself a row of dashes.
    let is_drawing =
        |at: usize| is_ruler(lines[at]) && (at <= 2 || at + 1 == lines.len()) && !lines[at].contains(" | ");
    let rows: Vec<_> = (0..lines.len()).filter(|&at| !is_drawing(at)).map(|at| lines[at]).collect();
    let mut texts = close(&rows)?.into_iter();
    Some((0..lines.len()).map(|at| if is_drawing(at) { None } else { texts.next() }).collect())
}

impl Table<'_> {
    /// The header and the rows of a SQL client's table, without their padding.
    pub fn unpadded(&self) -> Option<Vec<String>> {
        let header = self.header.filter(|_| self.delimiter().is_none())?;
        close(&[&[header], &self.rows[..]].concat())
    }
}

fn close(rows: &[&str]) -> Option<Vec<String>> {
    let header = rows.first().filter(|_| rows.len() >= FEWEST_LINES)?;
    let cells: Option<Vec<_>> = match ['│', '|'].into_iter().find(|&bar| header.contains(bar)) {
        Some(bar) => rows.iter().map(|row| between_bars(row, bar, header.starts_with(bar))).collect(),
        None => {
            let starts: Vec<_> = (2..header.len()).filter(|&at| starts_column(header.as_bytes(), at)).collect();
            rows.iter().map(|row| under_names(row, &starts)).collect()
        }
    };
    let mut cells = cells?;
    let width = cells[0].len();
    let fits = |row: &Vec<&str>| row.len() == width && row.iter().all(|cell| !cell.contains(['|', '\t']));
    if width < 2 || !cells.iter().all(fits) {
        return None;
    }
    // Spaces before a name, or before numbers that all end in line, align them. Elsewhere they are part of the value.
    for column in 0..width {
        let is_figure = |cell: &str| {
            cell.trim_start().trim_start_matches(['-', '+', '$']).starts_with(|first: char| first.is_ascii_digit())
        };
        let filled = || cells[1..].iter().map(|row| row[column]).filter(|cell| !cell.trim().is_empty());
        let length = filled().next().map(str::len);
        let is_flush = |cell: &str| !cell.ends_with(' ') && Some(cell.len()) == length;
        let is_numeric = filled().all(|cell| is_flush(cell) && (is_figure(cell) || cell.trim() == "NULL"));
        let aligned = if is_numeric { cells.len() } else { 1 };
        cells[..aligned].iter_mut().for_each(|row| row[column] = row[column].trim_start_matches(' '));
        cells.iter_mut().for_each(|row| row[column] = row[column].trim_end_matches(' '));
    }
    Some(cells.iter().map(|row| row.join("|")).collect())
}

fn between_bars(row: &str, bar: char, is_framed: bool) -> Option<Vec<&str>> {
    let inside = if is_framed { row.strip_prefix(bar)?.trim_end().strip_suffix(bar)? } else { row };
    // psql ends a line with `+` where its value goes on in the next.
    fn cell(cell: &str) -> Option<&str> {
        let text = cell.strip_prefix(' ').or(cell.is_empty().then_some(""))?;
        (!text.ends_with('+')).then(|| text.strip_suffix(' ').unwrap_or(text))
    }
    inside.split(bar).map(cell).collect()
}

fn starts_column(header: &[u8], at: usize) -> bool {
    header[at] != b' ' && header[..at].ends_with(b"  ") && !header[..at].trim_ascii_end().is_empty()
}

/// Each cell must start right under its name, after two spaces, or be empty.
fn under_names<'a>(row: &'a str, starts: &[usize]) -> Option<Vec<&'a str>> {
    let mut places = row.char_indices().map(|(at, _)| at);
    let (mut cells, mut column, mut done) = (Vec::new(), 0, 0);
    for &start in starts {
        let end = places.nth(start - column).unwrap_or(row.len());
        let cell = &row[done..end];
        if end < row.len() && !cell.ends_with("  ") {
            return None;
        }
        cells.push(cell.trim_end_matches(' '));
        (column, done) = (start + 1, end);
    }
    cells.push(row[done..].trim_end_matches(' '));
    cells.iter().all(|cell| !cell.starts_with(' ')).then_some(cells)
}

#[cfg(test)]
mod tests {
    use super::unpadded;

    fn closed(text: &str) -> Option<String> {
        Some(unpadded(&Vec::from_iter(text.lines()))?.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    #[test]
    fn a_space_that_starts_a_value_stays() {
        let table =
            " id | country | qty\n----+---------+----\n  1 |  Spain  |   3\n  2 | Chad    |\n 10 |         |  12";
        assert_eq!(closed(table).unwrap(), "id|country|qty\n1| Spain|3\n2|Chad|\n10||12");
    }

    #[test]
    fn spaces_before_digits_stay_in_a_column_of_text() {
        let table = " code | n\n------+---\n 007  | 1\n   7  | 2\n 7    | 3";
        assert_eq!(closed(table).unwrap(), "code|n\n007|1\n  7|2\n7|3");
    }

    #[test]
    fn an_empty_cell_under_a_name_still_shows() {
        let table = "NAME   LAST SEEN   AGE\nweb    2 min ago   4d\ndb…                9d\ncache  now";
        assert_eq!(closed(table).unwrap(), "NAME|LAST SEEN|AGE\nweb|2 min ago|4d\ndb…||9d\ncache|now|");
    }

    #[test]
    fn a_table_with_a_row_out_of_line_stays_whole() {
        assert_eq!(closed("NAME   AGE\nweb    4d\ndatabase 9d\ncache  1d"), None);
        assert_eq!(closed(" a | b\n---+---\n 1 | x | y\n 2 | z\n 3 | z"), None);
    }
}
