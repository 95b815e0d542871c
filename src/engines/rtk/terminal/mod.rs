//! Text without what only a terminal needs.
//!
//! Two things go for good: colour that carries no meaning (`colour`), and the earlier frames of a progress display
//! (`progress`). A hyperlink keeps its address. A sequence that is not understood stays as it came, and so does one that
//! moves the cursor to another line, unless the caller may cut and has the `screen` played.

mod colour;
mod escapes;
mod progress;
pub mod screen;

use std::borrow::Cow;

use self::colour::Span;
use self::escapes::{Colour, Piece};
use self::progress::Frame;
use crate::document::{Edit, Line, Role};
use crate::text::{lines, overstrike};

/// The cursor moves no further than this, so that a few bytes cannot ask for a huge text.
const FURTHEST: usize = 250;

/// A text without its escape sequences, and what they said.
#[derive(Default)]
pub struct Rendered {
    text: String,
    spans: Vec<Span>,
    /// Whether sequences that move the cursor are left in it.
    pub moves_cursor: bool,
}

impl Rendered {
    /// A program's output, with each line as it was last drawn. `None` if it has nothing for a terminal.
    pub fn of_output(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let is_control = |at: usize| bytes[at] != b'\r' || bytes.get(at + 1) != Some(&b'\n');
        memchr::memchr3_iter(0x1b, b'\r', 0x08, bytes).any(is_control).then(|| Writer::write(text, true))
    }

    /// Data or lines of files, whose carriage returns and backspaces are their own.
    pub fn of_data(text: &str) -> Option<Self> {
        memchr::memchr(0x1b, text.as_bytes()).map(|_| Writer::write(text, false))
    }

    /// The text, with the changes of a word diff marked. With `names_colours`, which is asked only if there is colour,
    /// red and yellow are named where no word says as much.
    pub fn into_text(self, names_colours: impl FnOnce(&str) -> bool) -> String {
        if self.spans.is_empty() {
            return self.text;
        }
        match colour::mark_changes(&self.text, &self.spans) {
            Some(marked) => marked,
            None if names_colours(&self.text) => colour::mark_states(&self.text, &self.spans),
            None => self.text,
        }
    }
}

/// The edit that gives `lines` their `plain` forms. A hunk or a hit with no colour in it has a file's own controls.
pub fn restyle(lines: &[Line<'_>], plain: &str) -> Edit {
    let is_a_files = |line: &Line<'_>| {
        line.role == Role::Exact || matches!(line.role, Role::Hunk | Role::Hit) && !line.text.contains('\x1b')
    };
    let texts =
        lines.iter().zip(plain.split('\n')).map(|(line, plain)| if is_a_files(line) { line.text } else { plain });
    Edit::restyle(0..lines.len(), texts.flat_map(|text| [text, "\n"]).collect())
}

#[derive(Default)]
struct Writer {
    out: Rendered,
    /// Whether a line's earlier frames go.
    redraws: bool,
    /// The finished frames of the last line, and where the one after them starts.
    frames: Vec<Frame>,
    frame_start: usize,
    /// The open hyperlink's address, and where its text starts.
    link: Option<(String, usize)>,
}

impl Writer {
    fn write(text: &str, redraws: bool) -> Rendered {
        let mut writer = Self { redraws, ..Self::default() };
        writer.out.text.reserve(text.len());
        for piece in escapes::pieces(text) {
            match piece {
                Piece::Text(text, colour) => lines(text).for_each(|line| writer.line(line, colour)),
                Piece::Link(address) => writer.link(address),
                Piece::Control { raw, action, numbers } => writer.control(raw, action, numbers),
                Piece::Setting => {}
            }
        }
        writer.link(String::new());
        writer.end_line("");
        writer.out
    }

    /// Adds text that has a line feed at most at its end.
    fn line(&mut self, text: &str, colour: Colour) {
        let body = text.strip_suffix('\n').map_or(text, |body| body.strip_suffix('\r').unwrap_or(body));
        for (index, part) in body.split('\r').enumerate() {
            if index > 0 {
                self.end_frame(false);
            }
            let Rendered { text, spans, .. } = &mut self.out;
            let range = text.len()..text.len() + part.len();
            text.push_str(part);
            match spans.last_mut() {
                _ if colour == Colour::Other || range.is_empty() => {}
                Some(last) if last.colour == colour && last.range.end == range.start => last.range.end = range.end,
                _ => spans.push(Span { range, colour }),
            }
        }
        if body.len() < text.len() {
            self.end_line(&text[body.len()..]);
        }
    }

    fn end_frame(&mut self, is_erased: bool) {
        self.frames.push(Frame { range: self.frame_start..self.out.text.len(), is_erased });
        self.out.text.push('\r');
        self.frame_start = self.out.text.len();
    }

    fn end_line(&mut self, ending: &str) {
        let start = self.frames.first().map_or(self.frame_start, |first| first.range.start);
        let Rendered { text, spans, .. } = &mut self.out;
        let first_span = spans.len() - spans.iter().rev().take_while(|span| span.range.start >= start).count();
        if self.redraws && !self.frames.is_empty() {
            self.frames.push(Frame { range: self.frame_start..text.len(), is_erased: false });
            if let Some(lasting) = progress::lasting(text, &self.frames) {
                let (line, mut old_spans) = (text.split_off(start), spans.split_off(first_span).into_iter().peekable());
                for (index, frame) in lasting.into_iter().enumerate() {
                    text.extend((index > 0).then_some('\r'));
                    let shift = frame.start - text.len();
                    let own = std::iter::from_fn(|| old_spans.next_if(|span| span.range.end <= frame.end));
                    let own = own.filter(|span| span.range.start >= frame.start);
                    spans.extend(
                        own.map(|span| Span { range: span.range.start - shift..span.range.end - shift, ..span }),
                    );
                    text.push_str(&line[frame.start - start..frame.end - start]);
                }
            }
        }
        if self.redraws
            && let Cow::Owned(line) = overstrike(&text[start..])
        {
            text.replace_range(start.., &line);
            spans.truncate(first_span);
        }
        text.push_str(ending);
        self.frames.clear();
        self.frame_start = text.len();
    }

    /// Closes the open hyperlink with its address, unless its text gives that, and opens one to `address`.
    fn link(&mut self, address: String) {
        let text = &mut self.out.text;
        if let Some((address, start)) = self.link.take() {
            let label = text.get(start..).unwrap_or_default().trim_start_matches("./");
            if !(label.contains(&address) || address.starts_with("file:") && address.ends_with(label)) {
                text.extend([" (", &address, ")"]);
            }
        }
        self.link = (!address.is_empty()).then_some((address, text.len()));
    }

    fn control(&mut self, raw: &str, action: u8, [first, second]: [usize; 2]) {
        let column = self.out.text.len() - self.frame_start;
        match action {
            b'K' if first == 2 && column > 0 && self.redraws => self.end_frame(true),
            b'K' => self.frames.last_mut().into_iter().for_each(|frame| frame.is_erased = true),
            // What a cleared screen held was shown all the same, and stays.
            b'J' => {}
            b'H' if first <= 1 && second <= 1 && column == 0 => {}
            b'G' if first <= 1 && self.redraws => self.end_frame(false),
            b'D' if first >= column.max(2) && self.redraws => self.end_frame(false),
            b'C' if first <= FURTHEST => self.out.text.extend(std::iter::repeat_n(' ', first.max(1))),
            _ => {
                self.out.text.push_str(raw);
                self.out.moves_cursor = true;
            }
        }
    }
}
