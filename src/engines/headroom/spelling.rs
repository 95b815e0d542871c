//! How a string is written: bare wherever it cannot be taken for anything else.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A value that a space ends.
    Spaced,
    /// A value that a comma ends.
    Commas,
    Key,
    /// A key that is a step of a dotted path.
    Path,
}

/// `raw` is a JSON string, with its quotes. Its escapes keep their spelling.
pub fn write(out: &mut String, raw: &str, place: Place) {
    let inner = &raw[1..raw.len() - 1];
    out.push_str(if is_bare(inner, place) { inner } else { raw });
}

fn is_bare(text: &str, place: Place) -> bool {
    let is_plain = |byte: u8| match byte {
        b'"' | b'\\' | b'=' | b',' | b'[' | b']' | b'{' | b'}' | b';' | ..b' ' => false,
        b' ' => place == Place::Commas,
        b'.' => place != Place::Path,
        _ => true,
    };
    let is_other_type = || match text.as_bytes() {
        b"null" | b"true" | b"false" | b"None" | b"True" | b"False" | b"-" => true,
        [b'0'..=b'9' | b'-', ..] => text.parse::<f64>().is_ok(),
        _ => false,
    };
    !text.is_empty()
        && text.bytes().all(is_plain)
        && !text.starts_with([' ', '('])
        && !text.ends_with(' ')
        && (text.is_ascii() || text.chars().all(is_visible))
        && (matches!(place, Place::Key | Place::Path) || !is_other_type())
}

fn is_visible(character: char) -> bool {
    let is_format = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    character.is_ascii() || !(character.is_whitespace() || character.is_control() || is_format)
}
