//! Looks tokens up in tables that are part of the binary, so nothing is loaded and only the pages used are resident.

use super::layout::{FILTER_WORDS, INLINE_BYTES, Key, NO_RANK, OFFSET_BITS, RANK_BITS, SLOTS};

/// The length of the longest token.
pub const LONGEST: usize = 128;

/// Keeps a table's entries from straddling cache lines.
#[repr(align(64))]
struct Table<const BYTES: usize>([u8; BYTES]);

static PAIRS: Table<{ 4 << 16 }> = Table(*include_bytes!(concat!(env!("OUT_DIR"), "/token_pairs.bin")));
static FILTER: Table<{ 8 * FILTER_WORDS }> = Table(*include_bytes!(concat!(env!("OUT_DIR"), "/token_filter.bin")));
static TOKENS: Table<{ 8 * SLOTS }> = Table(*include_bytes!(concat!(env!("OUT_DIR"), "/token_slots.bin")));
static SPELLINGS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_spellings.bin"));

/// Brings the tables' pages in, which the first counts would otherwise do one fault at a time.
pub fn prepare() {
    for table in [&PAIRS.0[..], &FILTER.0, &TOKENS.0, SPELLINGS] {
        std::hint::black_box(table).iter().step_by(4096).for_each(|byte| _ = std::hint::black_box(*byte));
    }
}

/// The rank of the token that is these two bytes, or `NO_RANK`.
#[inline(always)]
pub fn pair_rank(first: u8, second: u8) -> u32 {
    u32::from_le_bytes(PAIRS.0.as_chunks().0[(first as usize) << 8 | second as usize])
}

/// The rank of the token that is the first `length` bytes of `text`, or `NO_RANK`. `length` is three or more.
#[inline(always)]
pub fn rank(text: &[u8], length: usize) -> u32 {
    if length > LONGEST {
        return NO_RANK;
    }
    let bytes = &text[..length];
    let head = match text.first_chunk() {
        Some(head) => u64::from_le_bytes(*head) & u64::MAX >> (8 * 8usize.saturating_sub(length)),
        None => bytes.iter().rfold(0, |head, &byte| head << 8 | u64::from(byte)),
    };
    let key = Key::new(bytes, head);
    if key.filter_bits() & !u64::from_le_bytes(FILTER.0.as_chunks().0[key.filter_word()]) != 0 {
        return NO_RANK;
    }
    probe(&key, bytes)
}

#[inline(always)]
fn probe(key: &Key, bytes: &[u8]) -> u32 {
    let inline = bytes.len() <= INLINE_BYTES;
    let label_shift = if inline { RANK_BITS } else { RANK_BITS + OFFSET_BITS };
    let mut index = key.first_slot();
    loop {
        let slot = u64::from_le_bytes(TOKENS.0.as_chunks().0[index]);
        let offset = (slot >> RANK_BITS) as usize % (1 << OFFSET_BITS);
        if (slot ^ key.label) >> label_shift == 0 && (inline || SPELLINGS[offset..].starts_with(bytes)) {
            return slot as u32 % (1 << RANK_BITS);
        }
        if slot == 0 {
            return NO_RANK;
        }
        index = (index + 1) % SLOTS;
    }
}
