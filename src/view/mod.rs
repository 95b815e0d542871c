//! Showing texts and figures to people: what `explain`, `replay` and `stats` have in common.

pub mod diff;
pub mod page;
mod table;

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
pub use table::Table;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// One line of someone else's text, with whatever would act on a terminal or reorder the line spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\x1b' => shown.push_str("\\e"),
            c if acts(c) => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    shown.into()
}

/// [`printable`], and no more than `most` characters of it.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", printable(&text[..end])).into(),
        None => printable(text),
    }
}

/// A whole number with commas between its thousands.
pub fn number(value: impl ToString) -> String {
    let mut text = value.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..=text.len().saturating_sub(3)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// `1 request`, `2,000 requests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// A part of a whole, as a percentage.
pub fn share(part: f64, whole: f64) -> String {
    if whole == 0.0 { "-".into() } else { format!("{:.1}%", millionths(100.0 * part / whole)) }
}

/// The same as a number, to two decimals.
pub fn percent(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { (part * 10_000.0 / whole).round() / 100.0 }
}

/// In cents, or finer where cents would show nothing.
pub fn dollars(amount: f64) -> String {
    let amount = millionths(amount);
    let digits = if amount != 0.0 && amount.abs() < 0.005 { 4 } else { 2 };
    let text = format!("{:.digits$}", amount.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    format!("{}${}.{fraction}", if amount < 0.0 { "-" } else { "" }, number(whole))
}

/// Rounds away the noise of summing floats. Adding zero turns -0 into 0.
pub fn millionths(amount: f64) -> f64 {
    (amount * 1e6).round() / 1e6 + 0.0
}

/// Writes dollars into JSON.
pub fn to_millionths<S: serde::Serializer>(amount: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(millionths(*amount))
}

/// What a call was, in a line: its tool, and its command or file.
pub fn call(origin: &crate::block::Origin) -> String {
    format!("{} {}", origin.tool, origin.subject()).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_commas_between_thousands() {
        let shown = [0, 999, 1000, -100, -1000, 1_234_567].map(number);
        assert_eq!(shown, ["0", "999", "1,000", "-100", "-1,000", "1,234,567"]);
    }

    #[test]
    fn controls_are_spelt_out_and_other_text_stays() {
        assert_eq!(printable("\x1b[2Jé\t\r\u{9b}\u{202e}"), "\\e[2Jé\t\\r\\u{9b}\\u{202e}");
    }
}
