//! Table cells that span several columns or rows. Each is written in every place that it covers, so that the cells after
//! it stay under their own headers.

/// A cell spans no more columns or rows than this, and no more bytes of it are written again.
const MOST_PLACES: u32 = 64;
const LONGEST_COPY: usize = 200;

/// How many places a cell covers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub columns: u32,
    pub rows: u32,
}

/// The cells of one table's earlier rows that reach down into later ones.
#[derive(Debug, Default)]
pub(super) struct Spans {
    /// For each column, the cell's text and the last row that it covers.
    reaching: Vec<Option<(String, u32)>>,
    row: u32,
    /// How many places of this row are written.
    column: usize,
}

impl Spans {
    pub fn start_row(&mut self) {
        (self.row, self.column) = (self.row + 1, 0);
    }

    /// What to write before the next cell's text: the cells that reach down to there, and a bar.
    pub fn before_cell(&mut self) -> String {
        let mut text = String::new();
        loop {
            text.push_str(if self.column > 0 { " | " } else { "" });
            let Some(Some((copy, _))) = self.reaching.get(self.column).filter(|cell| self.covers(cell)) else {
                return text;
            };
            text.push_str(copy);
            self.column += 1;
        }
    }

    /// What to write after a cell's text: its copies in the further columns that it covers.
    pub fn after_cell(&mut self, text: &str, span: Span) -> String {
        let copy = text[..text.floor_char_boundary(LONGEST_COPY)].replace('\n', " ");
        let columns = self.column..self.column + span.columns.clamp(1, MOST_PLACES) as usize;
        self.column = columns.end;
        if span.rows > 1 && columns.end <= MOST_PLACES as usize {
            self.reaching.resize(self.reaching.len().max(columns.end), None);
            self.reaching[columns.clone()].fill(Some((copy.clone(), self.row + span.rows.min(MOST_PLACES) - 1)));
        }
        [" | ", &copy].concat().repeat(columns.len() - 1)
    }

    /// What to write after a row's last cell: the cells that reach down to its end.
    pub fn after_row(&self) -> String {
        let rest = self.reaching.iter().skip(self.column).take_while(|cell| self.covers(cell));
        rest.flatten().flat_map(|(copy, _)| [" | ", copy]).collect()
    }

    fn covers(&self, cell: &Option<(String, u32)>) -> bool {
        cell.as_ref().is_some_and(|(_, last)| self.row <= *last)
    }
}
