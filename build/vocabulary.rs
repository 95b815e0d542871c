//! Lays out the o200k_base vocabulary as the tables that `src/tokens/vocabulary.rs` reads.

use crate::layout::{FILTER_WORDS, INLINE_BYTES, Key, NO_RANK, OFFSET_BITS, RANK_BITS, SLOTS};
use crate::write_output;

/// The ranks from here on are special tokens.
const ORDINARY_TOKENS: u32 = 199_998;

pub fn generate() {
    let encoding = tiktoken_rs::o200k_base_singleton();
    let mut pairs = vec![NO_RANK.to_le_bytes(); 1 << 16];
    let mut filter = vec![0u64; FILTER_WORDS];
    let mut slots = vec![0u64; SLOTS];
    let mut spellings = Vec::new();

    // In order of rank, so that frequent tokens get their first slot and their spellings share pages.
    for rank in 0..ORDINARY_TOKENS {
        let token = encoding.decode_bytes(&[rank]).expect("ordinary ranks have no gaps");
        match token[..] {
            [_] => {}
            [first, second] => pairs[usize::from(u16::from_be_bytes([first, second]))] = rank.to_le_bytes(),
            _ => {
                let head = token.iter().take(8).rfold(0, |head, &byte| head << 8 | u64::from(byte));
                let key = Key::new(&token, head);
                filter[key.filter_word()] |= key.filter_bits();
                let mut index = key.first_slot();
                while slots[index] != 0 {
                    index = (index + 1) % SLOTS;
                }
                slots[index] = key.label | u64::from(rank);
                if token.len() > INLINE_BYTES {
                    slots[index] |= (spellings.len() as u64) << RANK_BITS;
                    spellings.extend_from_slice(&token);
                }
            }
        }
    }
    assert!(spellings.len() < 1 << OFFSET_BITS, "a slot cannot address every spelling");

    write_output("token_pairs.bin", pairs.as_flattened());
    write_words("token_filter.bin", &filter);
    write_words("token_slots.bin", &slots);
    write_output("token_spellings.bin", &spellings);
}

fn write_words(name: &str, words: &[u64]) {
    let words: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
    write_output(name, words.as_flattened());
}
