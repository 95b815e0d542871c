//! Exact o200k_base token counts.

/// How many tokens `text` is. Special tokens count as ordinary text.
pub fn count(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
