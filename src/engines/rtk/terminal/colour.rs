//! Writes in plain marks what only colour said.

use std::ops::Range;

use super::escapes::Colour;
use crate::document::Hunks;
use crate::document::failure::reports_failure;
use crate::text::{lines, split_number};

/// A stretch of one line that is red, green, yellow or struck out.
#[derive(Debug, Clone)]
pub struct Span {
    pub range: Range<usize>,
    pub colour: Colour,
}

/// A line, with its spans.
struct ColouredLine<'a> {
    start: usize,
    text: &'a str,
    spans: &'a [Span],
    is_in_hunk: bool,
}

fn coloured_lines<'a>(text: &'a str, mut spans: &'a [Span]) -> impl Iterator<Item = ColouredLine<'a>> {
    let (mut end, mut hunks) = (0, Hunks::new(true));
    lines(text).filter_map(move |line| {
        let start = end;
        end += line.len();
        let own = spans.split_off(..spans.iter().take_while(|span| span.range.start < end).count())?;
        let is_in_hunk = hunks.has(line);
        (!own.is_empty()).then_some(ColouredLine { start, text: line, spans: own, is_in_hunk })
    })
}

/// `text` with git's marks, as in `[-30-]{+60+}`, if colour alone shows which of its words were removed and added.
pub fn mark_changes(text: &str, spans: &[Span]) -> Option<String> {
    let is_word = |span: &Span| text[span.range.clone()].contains(char::is_alphanumeric);
    let is_swap = |pair: &[Span]| {
        matches!((pair[0].colour, pair[1].colour), (Colour::Red | Colour::StruckOut, Colour::Green))
            && pair[0].range.end == pair[1].range.start
            && pair.iter().all(is_word)
    };
    let (mut signed, mut unsigned, mut has_hunks) = (0, 0, false);
    for line in coloured_lines(text, spans) {
        let first = &line.spans[0];
        let sign = if first.colour == Colour::Green { '+' } else { '-' };
        if first.range.start == line.start && line.text.chars().take(2).any(|c| c == sign) {
            signed += 1;
        } else if line.is_in_hunk && first.colour != Colour::Yellow || line.spans.windows(2).any(is_swap) {
            unsigned += 1;
            has_hunks |= line.is_in_hunk;
        }
    }
    if unsigned == 0 || unsigned < signed {
        return None;
    }
    let changed = coloured_lines(text, spans).filter(|line| line.is_in_hunk || !has_hunks).flat_map(|line| line.spans);
    let marks = changed.filter(|span| span.colour != Colour::Yellow).map(|span| match span.colour {
        Colour::Green => (span.range.clone(), "{+", "+}"),
        _ => (span.range.clone(), "[-", "-]"),
    });
    Some(enclose(text, marks))
}

/// `text` with red named, as in `[red: db]`, on the lines where no word reports a failure. It may be all that tells a
/// failed item from the others. So is yellow beside red or green, and text that is struck out.
pub fn mark_states(text: &str, spans: &[Span]) -> String {
    let is_drawing = |span: &Span| text[span.range.clone()].chars().all(|c| "-+^~|=_ ".contains(c));
    // By itself, yellow is how programs show hashes. Node shows values in it, beside green strings.
    let is_value = |span: &Span| text[span.range.clone()].parse::<serde_json::Value>().is_ok();
    let has_states = spans.iter().any(|span| matches!(span.colour, Colour::Red | Colour::Green));
    let marks = coloured_lines(text, spans).filter(|line| !is_quoted(line)).flat_map(|line| {
        let is_said = reports_failure(line.text);
        line.spans.iter().filter(|span| !is_drawing(span)).filter_map(move |span| match span.colour {
            Colour::Red if !is_said => Some((span.range.clone(), "[red: ", "]")),
            Colour::Yellow
                if has_states && !is_said && !is_value(span) && !line.text.to_ascii_lowercase().contains("warn") =>
            {
                Some((span.range.clone(), "[yellow: ", "]"))
            }
            Colour::StruckOut => Some((span.range.clone(), "[struck out: ", "]")),
            _ => None,
        })
    });
    enclose(text, marks)
}

/// A line of a patch, or of source that a compiler quotes. It must stay exact, and its signs say what its colours do.
fn is_quoted(line: &ColouredLine<'_>) -> bool {
    let text = line.text.trim_start_matches([' ', '>']);
    let after_number = split_number(text).map_or(text, |(_, rest)| rest.trim_ascii_start());
    line.is_in_hunk || after_number.starts_with('|') && !line.text.trim_ascii_end().ends_with('|')
}

fn enclose(text: &str, marks: impl Iterator<Item = (Range<usize>, &'static str, &'static str)>) -> String {
    let (mut marked, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, opening, closing) in marks {
        marked.extend([&text[copied..range.start], opening, &text[range.clone()], closing]);
        copied = range.end;
    }
    marked + &text[copied..]
}
