//! Finds the runs of one class of ASCII bytes, 64 bytes at a time.
//!
//! Words and numbers are a few bytes long, so a loop over bytes spends most of its time on mispredicted branches.

use std::ops::Range;

use wide::u8x16;

const WIDTH: usize = 64;

/// The runs of ASCII letters.
pub fn letters(text: &str) -> impl Iterator<Item = Range<usize>> {
    spans(text.as_bytes(), |bytes| within(bytes | u8x16::splat(0x20), b'a', b'z'))
}

pub fn digits(text: &str) -> impl Iterator<Item = Range<usize>> {
    spans(text.as_bytes(), |bytes| within(bytes, b'0', b'9'))
}

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u32 {
    let offsets = bytes - u8x16::splat(low);
    offsets.min(u8x16::splat(high - low)).simd_eq(offsets).to_bitmask()
}

/// `class` gives a bit for each byte that is in it, which NUL must not be.
#[inline(always)]
fn spans(bytes: &[u8], class: impl Fn(u8x16) -> u32) -> impl Iterator<Item = Range<usize>> {
    // `edges` has a bit for each place in the window before `next` where a run starts or ends.
    let (mut next, mut edges, mut carry) = (0, 0_u64, 0);
    let mut edge = move || {
        while edges == 0 {
            let rest = bytes.get(next..)?;
            let mut padded = [0; WIDTH];
            let window = rest.first_chunk().unwrap_or_else(|| {
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            });
            let chunks = window.as_chunks().0.iter();
            let inside = chunks.rfold(0, |mask, chunk| mask << 16 | u64::from(class(u8x16::from_array(*chunk))));
            (edges, carry, next) = (inside ^ (inside << 1 | carry), inside >> (WIDTH - 1), next + WIDTH);
        }
        let at = next - WIDTH + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(at)
    };
    std::iter::from_fn(move || Some(edge()?..edge()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn runs_are_those_that_a_loop_over_bytes_finds(text in "([aZz09 @\\[`{/:~é\\x7f\\x00]|[a-c]{64}|[0-2]{63}){0,90}") {
            let expected = |class: fn(&u8) -> bool| {
                Vec::from_iter(crate::text::runs(text.len(), |at| class(&text.as_bytes()[at])))
            };
            prop_assert_eq!(Vec::from_iter(letters(&text)), expected(u8::is_ascii_alphabetic));
            prop_assert_eq!(Vec::from_iter(digits(&text)), expected(u8::is_ascii_digit));
        }
    }
}
