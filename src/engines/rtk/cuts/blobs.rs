//! Base64 and hex, which no model can read.

use std::ops::Range;

use crate::engines::notation;
use crate::engines::rtk::sheet::{Edit, Line, Role};
use crate::text::{is_base64, runs};

/// Anything shorter stays, since a token or a signature may have to be copied.
const SHORTEST: usize = 2_000;
/// How much of each end stays.
const END: usize = 24;

/// Random bytes in base64 or hex have many digits and few separators, which names, paths and genes do not.
fn is_blob(text: &str) -> bool {
    let count = |class: fn(&u8) -> bool| text.bytes().filter(class).count();
    count(u8::is_ascii_digit) * 32 > text.len()
        && count(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) * 3 > text.len()
        && count(u8::is_ascii_alphabetic) * 5 > text.len()
        && count(u8::is_ascii_punctuation) * 8 < text.len()
}

/// A blob in one piece, within a line.
pub fn inline(lines: &[Line<'_>]) -> Vec<Edit> {
    let shorten = |(index, line): (usize, &Line<'_>)| {
        let text = &*line.text;
        let (mut short, mut copied) = (String::new(), 0);
        for run in runs(text.len(), |at| is_base64(text.as_bytes()[at])) {
            if run.len() >= SHORTEST && is_blob(&text[run.clone()]) {
                let note = notation::note(format_args!("{} encoded characters", run.len() - 2 * END));
                short.extend([&text[copied..run.start + END], &note]);
                copied = run.end - END;
            }
        }
        (copied > 0).then(|| Edit::change(index, short + &text[copied..], Role::Final))
    };
    lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.text.len() >= SHORTEST && line.is_plain())
        .filter_map(shorten)
        .collect()
}

/// Base64 wrapped into lines, as in a certificate. A list of hashes is not that.
pub fn wrapped(lines: &[Line<'_>]) -> Vec<Edit> {
    let is_row = |index: usize| {
        let text = lines[index].text.trim_ascii();
        matches!(text.len(), 64 | 70 | 76)
            && text.bytes().all(is_base64)
            && !text.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let is_long_blob = |run: &Range<usize>| {
        run.len() * 64 >= SHORTEST
            && is_blob(&lines[run.clone()].iter().map(|line| line.text.trim_ascii()).collect::<String>())
    };
    let cut = |run: Range<usize>| {
        Edit::replace(run.start + 1..run.end, Line::note(format_args!("{} more lines of base64", run.len() - 1)))
    };
    runs(lines.len(), is_row).filter(is_long_blob).map(cut).collect()
}
