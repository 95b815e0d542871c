//! Finds the stretches of a text that are only there to be read, as opposed to copied.

use std::ops::Range;

use super::outline::{self, Part};

/// Where a text may be edited.
#[derive(Default)]
pub(super) struct Spans {
    /// Running text, outside quotes and brackets.
    pub prose: Vec<Range<usize>>,
    /// Code blocks, if they were asked for.
    pub code: Vec<Range<usize>>,
    /// The running text of the comments in those.
    pub comments: Vec<Range<usize>>,
}

impl Spans {
    pub fn of(text: &str, code_blocks: bool) -> Self {
        let mut spans = Self::default();
        for item in outline::parse(text) {
            match item.part {
                Part::Paragraph | Part::Bullet => unquoted(text, item.body, &mut spans.prose),
                Part::Entry => {
                    // A description's first word is what sets it apart from the option's arguments.
                    let first_word = text[item.body.clone()].bytes().take_while(u8::is_ascii_alphabetic).count();
                    unquoted(text, item.body.start + first_word..item.body.end, &mut spans.prose);
                }
                Part::Code if code_blocks => {
                    comments(text, item.body.clone(), &mut spans.comments);
                    spans.code.push(item.body);
                }
                Part::Code | Part::Heading | Part::Other => {}
            }
        }
        spans
    }
}

fn comments(text: &str, code: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let mut end = code.start;
    for line in text[code].split_inclusive('\n') {
        end += line.len();
        if let Some(comment) = ["# ", "// ", "/// "].iter().find_map(|mark| line.trim_ascii_start().strip_prefix(mark))
        {
            unquoted(text, end - comment.len()..end, spans);
        }
    }
}

/// Adds the parts of a paragraph that are outside quotes and brackets. One that never closes takes the rest.
fn unquoted(text: &str, paragraph: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let text = &text[..paragraph.end];
    let (mut start, mut at) = (paragraph.start, paragraph.start);
    let may_open = |byte: &u8| matches!(byte, b'`' | b'"' | b'\'' | b'[' | b'<' | b'{' | b'(' | 0xE2);
    while let Some(skipped) = text.as_bytes()[at..].iter().position(may_open) {
        at += skipped;
        match quoted_length(&text[at..], text[..at].ends_with(char::is_alphanumeric)) {
            Some(length) => {
                spans.push(start..at);
                at += length;
                start = at;
            }
            None => at += 1,
        }
    }
    spans.push(start..text.len());
}

/// The length of the quotation or bracket that `rest` starts with, if it starts with one.
fn quoted_length(rest: &str, follows_a_word: bool) -> Option<usize> {
    let opener = rest.chars().next()?;
    let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
    let closer = match opener {
        '`' => ticks,
        '"' => "\"",
        '“' => "”",
        '\'' if !follows_a_word => "'",
        '‘' => "’",
        '[' => "]",
        '{' => "}",
        '<' if !rest[1..].starts_with([' ', '=']) => ">",
        '(' if follows_a_word => ")",
        _ => return None,
    };
    let from = opener.len_utf8().max(ticks.len());
    let mut ends = rest[from..].match_indices(closer).map(|(at, _)| from + at + closer.len());
    let is_apostrophe = |end: usize| matches!(closer, "'" | "’") && rest[end..].starts_with(char::is_alphanumeric);
    let is_escaped = |end: usize| closer == "\"" && rest[..end - 1].ends_with('\\');
    Some(ends.find(|&end| !is_apostrophe(end) && !is_escaped(end)).unwrap_or(rest.len()))
}
