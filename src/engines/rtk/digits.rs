//! Digits that cost much and say little: timestamps that repeat the line above, and machine addresses.

use super::sheet::{Edit, Line, Role, noted};
use super::{Limits, signs};

/// Leaves out a log entry's timestamp where it is within the same second as the entry above, and its date where that
/// is the same. Alarms keep theirs whole.
pub fn timestamps(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut above = "";
    for (index, line) in lines.iter().enumerate() {
        let text = &*line.text;
        let Some(clock) = signs::leading_clock(text).filter(|_| line.role != Role::Settled) else {
            above = "";
            continue;
        };
        let (date, second) = (&text[..clock], &text[..clock + "00:00:00".len()]);
        let rest = text[second.len()..].trim_start_matches(|c: char| c.is_ascii_digit() || ".,:+-Z]".contains(c));
        let short = match rest.strip_prefix(' ').or(rest.is_empty().then_some("")) {
            Some(rest) if above == second => Some(rest),
            Some(_) if date.len() > 1 && above.starts_with(date) && !date.starts_with('[') => Some(&text[clock..]),
            _ => None,
        };
        if let Some(short) = short.filter(|_| !signs::is_alarm(text)) {
            edits.push(Edit::change(index, short.to_owned(), line.role));
        }
        above = second;
    }
    if edits.len() < limits.plain_repeats / 2 {
        return Vec::new();
    }
    noted(edits, lines, "dates, and times to the second, that are the same as above")
}

/// Leaves out the addresses of frames that have a name, and the zeros that pad 64-bit numbers.
pub fn addresses(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let zeros = memchr::memmem::Finder::new("000000");
    let shorten = |(index, line): (usize, &Line<'_>)| {
        let short = match line.role {
            Role::Trace => without_address(&line.text)?,
            Role::Plain if zeros.find(line.text.as_bytes()).is_some() => {
                line.text.split(' ').map(without_zeros).collect::<Vec<_>>().join(" ")
            }
            _ => return None,
        };
        (short != line.text).then(|| Edit::change(index, short, line.role))
    };
    let edits: Vec<_> = lines.iter().enumerate().filter_map(shorten).collect();
    if edits.len() < 2 * limits.frames {
        return Vec::new();
    }
    let what = match edits.iter().filter(|edit| edit.lines[0].role == Role::Trace).count() {
        0 => "left out: leading zeros",
        frames if frames == edits.len() => "left out: frame addresses",
        _ => "left out: leading zeros, frame addresses",
    };
    noted(edits, lines, what)
}

fn without_address(frame: &str) -> Option<String> {
    let (before, rest) = frame.split_once(" 0x")?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    let name = rest.strip_prefix(" - ").or(rest.strip_prefix(" in ")).filter(|name| !name.starts_with(['?', '<']))?;
    let name = name.rsplit_once("::h").filter(|(_, hash)| is_hex64(hash)).map_or(name, |(name, _)| name);
    Some(format!("{} {name}", before.trim_ascii_end()))
}

fn is_hex64(word: &str) -> bool {
    word.len() == 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn without_zeros(word: &str) -> std::borrow::Cow<'_, str> {
    let digits = word.strip_prefix("0x").unwrap_or(word);
    if !is_hex64(digits) || !digits.starts_with("000000") {
        return word.into();
    }
    let kept = digits.trim_start_matches('0').len().max(1);
    [&word[..word.len() - 16], &digits[16 - kept..]].concat().into()
}
