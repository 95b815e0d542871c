//! Numbers at the start of lines.

/// A line number, with its padding, and what follows it.
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let padding = text.bytes().take_while(|byte| *byte == b' ').count();
    let digits = text.bytes().skip(padding).take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(padding + digits))
}

/// The padded number and the text of a line that starts as `cat -n` or a read tool starts one.
pub fn split_gutter(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = split_number(line)?;
    Some((number, rest.strip_prefix(['\t', '→'])?))
}
