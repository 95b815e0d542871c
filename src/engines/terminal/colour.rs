//! Writes in plain marks what only colour said.

use std::ops::Range;

use foldhash::HashMap;

use super::escapes::Colour;
use crate::document::failure::reports_failure;
use crate::text::{lines, split_number};

/// Words that come this often, and always in one colour, say what the colour does.
const HABIT: usize = 3;
const SUCCESS: [&str; 10] = ["ok", "pass", "passed", "success", "succeeded", "successfully", "done", "info", "✓", "✔"];

/// A stretch of one line that is red, green, yellow or struck out.
#[derive(Debug, Clone)]
pub struct Span {
    pub range: Range<usize>,
    pub colour: Colour,
}

/// A line, with its spans.
struct Line<'a> {
    start: usize,
    text: &'a str,
    spans: &'a [Span],
    is_in_hunk: bool,
}

fn coloured_lines<'a>(text: &'a str, mut spans: &'a [Span]) -> impl Iterator<Item = Line<'a>> {
    let (mut end, mut is_in_hunk) = (0, false);
    lines(text).filter_map(move |line| {
        let start = end;
        end += line.len();
        let own = spans.split_off(..spans.iter().take_while(|span| span.range.start < end).count())?;
        is_in_hunk = line.starts_with("@@") || is_in_hunk && !line.starts_with("diff ") && !line.starts_with("commit ");
        (!own.is_empty()).then_some(Line { start, text: line, spans: own, is_in_hunk })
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

/// `text` with the colour named, as in `[red: db]`, wherever the words do not say as much.
pub fn mark_states(text: &str, spans: &[Span]) -> String {
    let words = |span: &Span| text[span.range.clone()].trim_ascii();
    let mut habits: HashMap<&str, (Colour, usize)> = HashMap::default();
    for span in spans {
        let (colour, count) = habits.entry(words(span)).or_insert((span.colour, 0));
        *count = if *colour == span.colour { *count + 1 } else { 0 };
        *colour = if *count == 0 { Colour::Other } else { *colour };
    }
    let is_habit = |span: &Span| habits[words(span)].1 >= HABIT && words(span).contains(char::is_alphabetic);
    let marks = coloured_lines(text, spans).filter(|line| !is_quoted(line)).flat_map(|line| {
        let has = |wanted: &[&str]| {
            line.text
                .split([' ', '\t', '\n', ':', '.', ',', '[', ']', '!'])
                .any(|word| wanted.iter().any(|it| word.eq_ignore_ascii_case(it)))
        };
        let (is_good, is_bad) = (has(&SUCCESS), reports_failure(line.text));
        let is_warning = is_bad || has(&["warn", "warning", "skipped"]);
        line.spans.iter().filter_map(move |span| {
            let opening = match span.colour {
                Colour::Red if !is_bad => "[red: ",
                Colour::Green if !is_good => "[green: ",
                Colour::Yellow if !is_warning => "[yellow: ",
                Colour::StruckOut => "[struck out: ",
                _ => return None,
            };
            Some((span, opening))
        })
    });
    let is_drawing = |span: &Span| words(span).chars().all(|c| "-+^~|=_ ".contains(c));
    // The line and column of `cart.ts:2:19`.
    let is_place =
        |span: &Span| text[..span.range.start].ends_with(':') && text[span.range.clone()].parse::<u32>().is_ok();
    let marks = marks.filter(|(span, _)| !is_habit(span) && !is_drawing(span) && !is_place(span));
    enclose(text, marks.map(|(span, opening)| (span.range.clone(), opening, "]")))
}

/// A line of a patch, or of source that a compiler quotes. It must stay exact, and its signs say what its colours do.
fn is_quoted(line: &Line<'_>) -> bool {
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
