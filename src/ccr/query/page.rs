//! Splitting an answer into pages that no client cuts.

use super::error::QueryError;

/// Clients cut results at 40,000 characters or more, some of them after escaping the text as JSON.
const PAGE_BYTES: usize = 30_000;
/// opencode cuts at 2,000 lines.
const PAGE_LINES: usize = 1_900;

/// One page of `text`. Where there are several, a last line says which.
pub(super) fn of(text: &str, number: usize) -> Result<String, QueryError> {
    let pages = pages(text);
    let total = pages.len();
    let page = pages.get(number - 1).ok_or(QueryError::NoSuchPage { number, total })?;
    let more = if number < total { format!("; for more, repeat with page={}", number + 1) } else { String::new() };
    Ok(if total == 1 { text.to_owned() } else { format!("{page}\n[page {number} of {total}{more}]") })
}

/// The pages, which together are `text`. There is always one.
fn pages(text: &str) -> Vec<&str> {
    let (mut pages, mut rest) = (Vec::new(), text);
    loop {
        let (page, after) = rest.split_at(first_page(rest));
        pages.push(page);
        if after.is_empty() {
            return pages;
        }
        rest = after;
    }
}

/// A page ends with a line, unless that would leave it half empty.
fn first_page(text: &str) -> usize {
    let (mut size, mut lines, mut line_end) = (0, 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        size += escaped_size(byte);
        if size > PAGE_BYTES {
            return if line_end > at / 2 { line_end } else { text.floor_char_boundary(at) };
        }
        if byte == b'\n' {
            (lines, line_end) = (lines + 1, at + 1);
            if lines == PAGE_LINES {
                return line_end;
            }
        }
    }
    text.len()
}

fn escaped_size(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => r"\u001b".len(),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn pages_fit_and_add_up_to_the_text(piece in "[a\"é\n\u{1b}🦀]{0,12}", count in 0..20_000_usize) {
            let text = piece.repeat(count);
            let pages = pages(&text);
            prop_assert_eq!(&pages.concat(), &text);
            for page in pages {
                prop_assert!(crate::json::quote(page).len() <= PAGE_BYTES + 2 && page.lines().count() <= PAGE_LINES);
            }
        }
    }
}
