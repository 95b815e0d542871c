//! What is too bulky to read: encoded data, minified text, and the middle of a very long output.

use std::ops::Range;

use super::sheet::{Edit, Line, Role, group, runs};
use super::{Limits, signs, templates};
use crate::text::is_base64;

/// How much of each end of a blob or a huge line stays.
const BLOB_END: usize = 24;
const LINE_END: usize = 600;
/// A line is rare if at most this many have its shape.
const RARE: usize = 8;

/// Random bytes in base64 or hex have many digits and few separators, which names and paths do not.
fn is_blob(text: &str) -> bool {
    let count = |class: fn(&u8) -> bool| text.bytes().filter(class).count();
    count(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) * 3 > text.len()
        && count(u8::is_ascii_alphabetic) * 5 > text.len()
        && count(u8::is_ascii_punctuation) * 8 < text.len()
}

/// Base64 or hex in one piece, and lines so long that they must be minified.
pub fn long_lines(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let shorten = |(index, line): (usize, &Line<'_>)| {
        let text = &*line.text;
        let blobs = runs(text.len(), |at| is_base64(text.as_bytes()[at]));
        let blobs = blobs.filter(|run| run.len() >= limits.blob && is_blob(&text[run.clone()]));
        let mut short = without(text, blobs.map(|run| run.start + BLOB_END..run.end - BLOB_END), "encoded characters");
        if short.len() > 12 * limits.blob {
            short = without(&short, uneventful(&short), "characters");
        }
        (short.len() < text.len()).then(|| Edit::change(index, short, line.role))
    };
    lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.text.len() >= limits.blob && line.role != Role::Settled)
        .filter_map(shorten)
        .collect()
}

fn without(text: &str, cuts: impl Iterator<Item = Range<usize>>, what: &str) -> String {
    let (mut short, mut copied) = (String::new(), 0);
    for cut in cuts {
        short.extend([&text[copied..cut.start], &format!("[… {} {what}]", text[cut.clone()].chars().count())]);
        copied = cut.end;
    }
    short + &text[copied..]
}

/// The stretches of a huge line that are not its ends or its first alarms.
fn uneventful(text: &str) -> impl Iterator<Item = Range<usize>> {
    let edge = move |piece: usize| text.floor_char_boundary(piece * LINE_END);
    let pieces = text.len().div_ceil(LINE_END);
    let mut alarms = 0;
    let is_dull = move |piece: usize| {
        // The pieces overlap, so that a word on an edge is seen.
        let around =
            text.floor_char_boundary(edge(piece).saturating_sub(80))..text.floor_char_boundary(edge(piece + 1) + 80);
        let alarm = alarms < 6 && signs::is_alarm(&text[around]);
        alarms += usize::from(alarm);
        piece > 0 && piece + 2 < pieces && !alarm
    };
    runs(pieces, is_dull).map(move |run| edge(run.start)..edge(run.end))
}

/// Base64 wrapped into lines, as in a certificate. A list of hashes is not that.
pub fn wrapped_blobs(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let is_row = |index: usize| {
        let text = lines[index].text.trim_ascii();
        matches!(text.len(), 64 | 70 | 76)
            && text.bytes().all(is_base64)
            && is_blob(text)
            && !text.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let cut = |run: Range<usize>| {
        Edit::replace(run.start + 1..run.end, Line::omission(format_args!("{} more lines of base64", run.len() - 1)))
    };
    runs(lines.len(), is_row).filter(|run| run.len() * 64 >= limits.blob).map(cut).collect()
}

/// Keeps the ends of an output that is still very long, its notes, source and rare lines, and each alarm with its context.
pub fn truncate(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    if lines.iter().filter(|line| line.is_plain()).map(|line| line.text.len() + 1).sum::<usize>() <= limits.bytes {
        return Vec::new();
    }
    let within = |used: &mut usize, line: &Line<'_>| {
        *used += line.text.len() + 1;
        (*used <= limits.bytes / 6).then_some(())
    };
    let mut kept: Vec<bool> = lines.iter().map(|line| !line.is_plain()).collect();
    kept[..lines.iter().scan(0, within).count()].fill(true);
    kept[lines.len() - lines.iter().rev().scan(0, within).count().max(1)..].fill(true);
    for (index, line) in lines.iter().enumerate() {
        let is_annotated = lines.get(index + 1).is_some_and(|next| next.role == Role::Settled);
        if signs::is_alarm(&line.text) || is_annotated {
            kept[index.saturating_sub(limits.context)..lines.len().min(index + 2 + 2 * limits.context)].fill(true);
        }
    }
    rare_lines(lines, &kept, limits.bytes / 2).into_iter().for_each(|index| kept[index] = true);
    let cut = |run: Range<usize>| Edit::replace(run.clone(), Line::omission(format_args!("{} lines", run.len())));
    runs(lines.len(), |index| !kept[index]).map(cut).filter(|edit| edit.pays(lines)).collect()
}

/// The lines not yet `kept` whose shapes are the rarest, as far as all that are equally rare fit in `room` bytes.
fn rare_lines(lines: &[Line<'_>], kept: &[bool], mut room: usize) -> Vec<usize> {
    let mut known = templates::Shapes::default();
    let mut shapes = group(lines.iter().enumerate().map(|(index, line)| (known.of(&line.text), index)));
    shapes.retain(|same| same.len() <= RARE);
    shapes.sort_by_key(Vec::len);
    let mut rare = Vec::new();
    for equally_rare in shapes.chunk_by(|a, b| a.len() == b.len()) {
        let wanted = equally_rare.iter().flatten().copied().filter(|&index| !kept[index]);
        let Some(left) = room.checked_sub(wanted.clone().map(|index| lines[index].text.len()).sum()) else { break };
        room = left;
        rare.extend(wanted);
    }
    rare
}
