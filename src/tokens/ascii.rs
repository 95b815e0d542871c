//! Splits 64 bytes of ASCII at once, by the rules in `pieces`, with one bit for each byte.
//!
//! Pieces average three bytes, so deciding them one at a time is mostly mispredicted branches. In a mask, `<< 1`
//! reads "follows such a byte" and `>> 1` reads "comes before one".

use wide::i8x16;

/// How many bytes are split at once.
pub const WIDTH: usize = 64;

/// The first few pieces of a window.
#[derive(Default)]
pub struct Split {
    /// Bit `n` is set if a piece ends before byte `n`.
    pub ends: u64,
    /// The bytes that are digits.
    pub digits: u64,
}

/// Splits `window`, which starts a piece. It stops short of anything that it cannot be sure of, so it may find none.
#[inline]
pub fn split(window: &[u8; WIDTH]) -> Split {
    let Classes { upper, lower, digit, newline, white, space, slash, apostrophe, non_ascii } = Classes::of(window);
    let letter = upper | lower;
    let blank = white & !newline;
    let symbol = !(letter | digit | white);

    let symbol_tail = spread(newline & symbol << 1, newline | slash);
    let symbol = symbol & !symbol_tail;
    let newline = newline & !symbol_tail;
    let symbol_starts = run_starts(symbol) & !(space << 1);
    let word_starts = run_starts(letter) & !((blank | symbol_starts) << 1) | upper & lower << 1;

    let before_newline = spread((blank & newline >> 1).reverse_bits(), blank.reverse_bits()).reverse_bits();
    let indent_starts = blank & newline << 1 & !before_newline;
    let last_blanks = blank & !(white >> 1);
    let white_starts = run_starts(blank | newline) | indent_starts | last_blanks;

    // A contraction is rare enough to leave to `pieces`, and white space splits by what comes after it.
    let maybe_before_letter = (letter | non_ascii) >> 1 | 1 << (WIDTH - 1);
    let unsure = non_ascii | apostrophe & letter << 1 & maybe_before_letter;
    let sure = unsure.wrapping_sub(1) & !unsure;
    let settled = u64::MAX.unbounded_shr((sure & !white).leading_zeros());
    Split { ends: (symbol_starts | word_starts | white_starts | number_starts(digit)) & settled & !1, digits: digit }
}

#[inline(always)]
fn number_starts(digit: u64) -> u64 {
    let three_more = digit >> 1 & digit >> 2 & digit >> 3;
    let mut starts = 0;
    let mut next = run_starts(digit);
    while next != 0 {
        starts |= next;
        next = (next & three_more) << 3;
    }
    starts
}

#[inline(always)]
fn run_starts(runs: u64) -> u64 {
    runs & !(runs << 1)
}

/// The bits of `runs` from each of `seeds` to the end of its run. The carry of an addition does the walking.
#[inline(always)]
fn spread(seeds: u64, runs: u64) -> u64 {
    runs & !runs.wrapping_add(seeds) | seeds
}

#[derive(Default)]
struct Classes {
    upper: u64,
    lower: u64,
    digit: u64,
    newline: u64,
    white: u64,
    space: u64,
    slash: u64,
    apostrophe: u64,
    non_ascii: u64,
}

impl Classes {
    #[inline(always)]
    fn of(window: &[u8; WIDTH]) -> Self {
        let mut classes = Self::default();
        for (index, chunk) in window.as_chunks::<16>().0.iter().enumerate() {
            let bytes: i8x16 = wide::bytemuck::cast(*chunk);
            let splat = |byte: u8| i8x16::splat(byte as i8);
            let equal = |byte| bytes.simd_eq(splat(byte));
            let within = |low: u8, high: u8| bytes.simd_gt(splat(low - 1)) & splat(high + 1).simd_gt(bytes);
            let bits = |lanes: i8x16| u64::from(lanes.to_bitmask()) << (16 * index);
            classes.upper |= bits(within(b'A', b'Z'));
            classes.lower |= bits(within(b'a', b'z'));
            classes.digit |= bits(within(b'0', b'9'));
            classes.newline |= bits(equal(b'\n') | equal(b'\r'));
            classes.white |= bits(within(b'\t', b'\r') | equal(b' '));
            classes.space |= bits(equal(b' '));
            classes.slash |= bits(equal(b'/'));
            classes.apostrophe |= bits(equal(b'\''));
            classes.non_ascii |= bits(bytes);
        }
        classes
    }
}
