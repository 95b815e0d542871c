//! The columns of lines that are padded to line up.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::spans;

const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// A run of characters with no space in it, or one bar.
#[derive(Debug, Clone)]
struct Word {
    /// Its place on the screen.
    columns: Range<usize>,
    bytes: Range<usize>,
    is_bar: bool,
}

/// A line, with the place of each of its words.
pub struct Row<'a> {
    pub text: &'a str,
    words: Vec<Word>,
}

/// What a row has in one column, without the padding around it.
#[derive(Debug, Clone, Default)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub columns: Range<usize>,
    pub words: usize,
}

impl<'a> Row<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut words, mut column): (Vec<Word>, _) = (Vec::with_capacity(text.len() / 6), 0);
        // In most rows each byte is one column, and only spaces part the words.
        if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte) & (byte != b'|')) {
            words.extend(spans::graphic(text).map(|bytes| Word { columns: bytes.clone(), bytes, is_bar: false }));
            return Self { text, words };
        }
        for (at, character) in text.char_indices() {
            let (next, end) = (column + character.width().unwrap_or(1), at + character.len_utf8());
            let is_bar = BARS.contains(&character);
            match words.last_mut() {
                _ if character == ' ' => {}
                Some(word) if word.bytes.end == at && !word.is_bar && !is_bar => {
                    (word.columns.end, word.bytes.end) = (next, end)
                }
                _ => words.push(Word { columns: column..next, bytes: at..end, is_bar }),
            }
            column = next;
        }
        Self { text, words }
    }

    /// The first word that ends after `column`, and those after it.
    fn words_from(&self, column: usize) -> &[Word] {
        &self.words[self.words.partition_point(|word| word.columns.end <= column)..]
    }

    fn has_bar_at(&self, column: usize) -> bool {
        self.words_from(column).first().is_some_and(|word| word.is_bar && word.columns.start == column)
    }

    /// How wide the space is that `column` is in, if a word follows it.
    fn space_at(&self, column: usize) -> Option<usize> {
        let later = self.words_from(column);
        let before = self.words[..self.words.len() - later.len()].last().map_or(0, |word| word.columns.end);
        later.first().map(|word| word.columns.start.saturating_sub(before))
    }
}

/// Where a table's columns part.
pub struct Grid {
    /// The screen columns between one column and the next, which are blank in every row or hold a bar in every row.
    gutters: Vec<Range<usize>>,
    pub is_barred: bool,
}

impl Grid {
    /// `None` if the rows have no columns in common.
    pub fn of(rows: &[Row<'_>]) -> Option<Self> {
        let bars = rows.first()?.words.iter().filter(|word| word.is_bar).map(|bar| bar.columns.clone());
        let bars: Vec<_> = bars.filter(|bar| rows.iter().all(|row| row.has_bar_at(bar.start))).collect();
        if !bars.is_empty() {
            return Some(Self { gutters: bars, is_barred: true });
        }
        let words = || rows.iter().flat_map(|row| &row.words);
        let mut is_used = vec![false; words().map(|word| word.columns.end).max()?];
        words().for_each(|word| is_used[word.columns.clone()].fill(true));
        // A space that is single in every row is inside a cell, and one that only a single row gets past is in its text.
        let parts_columns = |blank: &Range<usize>| {
            let mut spaces = rows.iter().filter_map(|row| row.space_at(blank.start));
            blank.start > 0 && spaces.clone().nth(1.min(rows.len() - 1)).is_some() && spaces.any(|width| width > 1)
        };
        let gutters: Vec<_> = crate::text::runs(is_used.len(), |at| !is_used[at]).filter(parts_columns).collect();
        (!gutters.is_empty()).then_some(Self { gutters, is_barred: false })
    }

    /// Whether a row leaves some of each gutter free.
    pub fn is_clear_of(&self, row: &Row<'_>) -> bool {
        let is_free = |gutter: &Range<usize>| match row.words_from(gutter.start).first() {
            _ if self.is_barred => row.has_bar_at(gutter.start),
            word => word.is_none_or(|word| word.columns.start > gutter.start || word.columns.end < gutter.end),
        };
        self.gutters.iter().all(is_free)
    }

    /// Whether a row leaves some of each gutter free, and has text in two columns or more.
    pub fn fits(&self, row: &Row<'_>) -> bool {
        let (first, last) = (row.words.first(), row.words.last());
        let spans = |gutter: &Range<usize>| {
            first
                .zip(last)
                .is_some_and(|(first, last)| first.columns.start < gutter.end && last.columns.start > gutter.start)
        };
        self.is_clear_of(row) && self.gutters.iter().any(spans)
    }

    /// Whether a row's text starts past the first column, so that only its place says which column it is in.
    pub fn starts_late(&self, row: &Row<'_>) -> bool {
        row.words.first().is_some_and(|word| !self.is_barred && word.columns.start >= self.gutters[0].start)
    }

    /// Whether a gutter is wide enough to hide a column that is empty in every row.
    pub fn may_hide_a_column(&self) -> bool {
        self.gutters.iter().any(|gutter| gutter.len() > 2)
    }

    /// One cell for each column, of a row that the grid was made of.
    pub fn cells<'a>(&self, row: &Row<'a>) -> Vec<Cell<'a>> {
        let mut words = &row.words[..];
        let ends = self.gutters.iter().map(|gutter| gutter.start).chain([usize::MAX]);
        let cell = |end: usize| {
            let (own, later) = words.split_at(words.partition_point(|word| word.columns.start < end));
            words = later.get(usize::from(self.is_barred)..).unwrap_or_default();
            own.first().zip(own.last()).map_or_else(Cell::default, |(first, last)| Cell {
                text: &row.text[first.bytes.start..last.bytes.end],
                columns: first.columns.start..last.columns.end,
                words: row.text[first.bytes.start..last.bytes.end].split_ascii_whitespace().count(),
            })
        };
        ends.map(cell).collect()
    }
}
