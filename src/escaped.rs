//! String literals as JavaScript, Python and JSON write them, also when a client has cut them short.

/// The value of the literal whose opening quote starts `text`, and what follows its closing quote.
pub fn literal(text: &str) -> (String, &str) {
    let Some(&quote) = text.as_bytes().first() else { return (String::new(), text) };
    let mut value = String::new();
    let mut rest = &text[1..];
    while let Some(at) = memchr::memchr2(quote, b'\\', rest.as_bytes()) {
        value.push_str(&rest[..at]);
        let after = &rest[at + 1..];
        if rest.as_bytes()[at] == quote {
            return (value, after);
        }
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        value.push(character);
        rest = &after[length..];
    }
    (value + rest, "")
}

/// The character that a backslash before `text` stands for, and how many bytes of `text` spell it.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |from: usize, digits: usize| u32::from_str_radix(text.get(from..from + digits)?, 16).ok();
    let code = |digits: usize| Some((char::from_u32(hex(1, digits)?)?, 1 + digits));
    match text.chars().next()? {
        'n' => Some(('\n', 1)),
        't' => Some(('\t', 1)),
        'r' => Some(('\r', 1)),
        'x' => code(2),
        'U' => code(8),
        'u' => code(4).or_else(|| {
            text.get(5..)?.strip_prefix("\\u")?;
            let pair = char::decode_utf16([hex(1, 4)? as u16, hex(7, 4)? as u16]).next()?.ok()?;
            Some((pair, 11))
        }),
        same @ ('\\' | '"' | '\'' | '`' | '/') => Some((same, 1)),
        _ => None,
    }
}
