//! The shape of the static tables, shared by the build script that writes them and the code that reads them.

/// The rank of bytes that are no token. It is above every real rank.
pub const NO_RANK: u32 = (1 << RANK_BITS) - 1;
/// Slots in the table of tokens, which is probed linearly. An empty slot is zero.
pub const SLOTS: usize = 1 << 18;
/// 64-bit words in the Bloom filter, which spares the table most lookups of bytes that are no token.
pub const FILTER_WORDS: usize = 1 << 15;
/// A token of up to this many bytes is spelled in its slot. A longer one's slot says where its spelling is.
pub const INLINE_BYTES: usize = 5;
/// A slot's lowest bits are the rank.
pub const RANK_BITS: u32 = 18;
/// The bits after the rank, in a longer token's slot, are the offset of its spelling.
pub const OFFSET_BITS: u32 = 21;
/// Character classes are stored in pages of this many code points, and equal pages are stored once.
pub const PAGE_CHARS: usize = 256;

/// Where some bytes belong in the filter and in the table.
pub struct Key {
    hash: u64,
    /// What their slot holds, besides the rank and any offset.
    pub label: u64,
}

impl Key {
    /// `head` is the first eight of `bytes`, little-endian and padded with zeros.
    #[inline(always)]
    pub fn new(bytes: &[u8], head: u64) -> Self {
        let length = bytes.len() as u64;
        let tail = bytes.last_chunk().map_or(0, |tail| u64::from_le_bytes(*tail));
        let hash = mix(head, tail.wrapping_add(length));
        let label = if bytes.len() <= INLINE_BYTES {
            (length << 40 | head) << RANK_BITS
        } else {
            1 << 63 | (length << 16 | hash >> 48) << (RANK_BITS + OFFSET_BITS)
        };
        Self { hash, label }
    }

    #[inline(always)]
    pub fn first_slot(&self) -> usize {
        self.hash as usize % SLOTS
    }

    #[inline(always)]
    pub fn filter_word(&self) -> usize {
        (self.hash >> 18) as usize % FILTER_WORDS
    }

    #[inline(always)]
    pub fn filter_bits(&self) -> u64 {
        1 << (self.hash >> 33 & 63) | 1 << (self.hash >> 39 & 63) | 1 << (self.hash >> 45 & 63)
    }
}

/// Hashes two words, the same way on every machine.
#[inline(always)]
pub fn mix(first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

/// The classes of character that the o200k pattern tells apart, one bit each.
pub mod class {
    pub const UPPER: u8 = 1;
    pub const LOWER: u8 = 2;
    pub const CASELESS: u8 = 4;
    pub const MARK: u8 = 8;
    pub const NUMBER: u8 = 16;
    pub const NEWLINE: u8 = 32;
    /// White space other than CR and LF.
    pub const BLANK: u8 = 64;
    pub const SYMBOL: u8 = 128;
}
