//! Rows as Python prints them: dicts and lists of strings, numbers, `True`, `False` and `None`.

use crate::json::Tree;

/// Fewer dicts than this are read as easily as they are.
const FEWEST_DICTS: usize = 4;

/// `text` as JSON, line for line. `None` if it holds anything that JSON cannot tell apart, such as a tuple or a date.
pub fn as_json(text: &str) -> Option<String> {
    let opening = text.trim_ascii_start();
    let key = opening.strip_prefix('[').unwrap_or(opening).trim_ascii_start().strip_prefix('{')?;
    if !key.trim_ascii_start().starts_with('\'') {
        return None;
    }
    let (mut out, mut rest, mut dicts) = (String::with_capacity(text.len()), text, 0);
    while let Some(at) = rest.find(['\'', '"', '{', 'T', 'F', 'N', 't', 'f', 'n']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with(['\'', '"']) {
            rest = copy_string(rest, &mut out)?;
            continue;
        }
        let words = [("{", "{"), ("True", "true"), ("False", "false"), ("None", "null")];
        let (python, json) = words.into_iter().find(|(python, _)| rest.starts_with(python))?;
        dicts += usize::from(python == "{");
        out.push_str(json);
        rest = &rest[python.len()..];
    }
    out.push_str(rest);
    let is_whole = |trees: Vec<Tree<'_>>| trees.len() == 1 || opening.starts_with('{');
    (dicts >= FEWEST_DICTS && super::trees(&out).is_some_and(is_whole)).then_some(out)
}

/// Writes the string literal that `text` starts with as JSON, and gives what follows it. An escape stays an escape, since
/// Python uses one for a character that cannot be seen.
fn copy_string<'a>(text: &'a str, out: &mut String) -> Option<&'a str> {
    let (quote, mut rest) = text.split_at(1);
    out.push('"');
    loop {
        let (plain, mark) = rest.split_at(rest.find(['\\', '\'', '"'])?);
        let (json, length) = match mark.as_bytes() {
            _ if mark.starts_with(quote) => {
                out.extend([plain, "\""]);
                return Some(&mark[1..]);
            }
            [b'"', ..] => ("\\\"", 1),
            [b'\'', ..] => ("'", 1),
            [_, b'\'', ..] => ("'", 2),
            [_, b'x', ..] => ("\\u00", 2),
            [_, b'\\' | b'"' | b'n' | b'r' | b't' | b'u', ..] => (&mark[..2], 2),
            _ => return None,
        };
        out.extend([plain, json]);
        rest = &mark[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::as_json;

    fn rows(value: &str) -> Option<String> {
        as_json(&format!("[{}]", vec![format!("{{'a': {value}}}"); 4].join(", ")))
    }

    #[test]
    fn values_keep_their_meaning() {
        for (python, json) in [
            ("None", "null"),
            ("[True, -1.5e-07]", "[true, -1.5e-07]"),
            ("'None'", r#""None""#),
            (r#"'it\'s "{x}"\n\x1b\\n'"#, r#""it's \"{x}\"\n\u001b\\n""#),
            (r"'New\xa0York\u200b'", r#""New\u00a0York\u200b""#),
            (r#""it's 東京""#, r#""it's 東京""#),
        ] {
            assert!(rows(python).unwrap().starts_with(&format!("[{{\"a\": {json}}}, ")), "{python}");
        }
    }

    #[test]
    fn what_json_cannot_tell_apart_is_refused() {
        for value in ["(1, 2)", "{1: 2}", "{'x'}", "b'x'", "nan", "Decimal('1.5')", "null", "'a' 'b'", "[...]", "'cut"]
        {
            assert_eq!(rows(value), None, "{value}");
        }
    }
}
