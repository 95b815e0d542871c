use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tiktoken_rs::o200k_base_singleton;

use super::{count, recount};

#[rustfmt::skip]
const ASCII: &[&str] = &[
    "a", "e", "s", "the", "ing", "Z", "HTTP", "Error", "camelCase", "0", "42", "12345", " ", " ", "  ", "        ", "\t",
    "\n", "\n", "\r\n", "\r", "\x0b", "\x0c", "\x1c", "\0", "\x1b[0m", "\x7f", "/", "//", ".", ",", "_", "-", "==", "\"",
    "{", "};", "@", "[", "`", ":", "'", "'s", "'T", "'re", "'vE", "'m", "'LL", "'l", "'d", "<|endoftext|>",
];
#[rustfmt::skip]
const OTHER: &[&str] = &[
    "é", "É", "ß", "ǅ", "ʰ", "'ſ", "’s", "\u{301}", "\u{93e}", "\u{20dd}", "Привет", "中", "文字", "の", "한글", "ไทย", "عربي",
    "٣", "४२", "²", "Ⅷ", "𝟗", "𐐀", "😀", "👩‍💻", "❤\u{fe0f}", "─", "。", "\u{85}", "\u{a0}", "\u{2028}", "\u{3000}",
    "\u{200b}", "\u{feff}", "\u{10ffff}",
];

fn reference(text: &str) -> usize {
    o200k_base_singleton().encode_ordinary(text).len()
}

fn text_of(fragment: impl Strategy<Value = &'static str>, most: usize) -> impl Strategy<Value = String> {
    vec(fragment, 0..most).prop_map(|fragments| fragments.concat())
}

fn mixed_text(most: usize) -> impl Strategy<Value = String> {
    text_of(prop_oneof![3 => select(ASCII), 1 => select(OTHER)], most)
}

/// Runs of the characters of one alphabet, all of which stay in one piece.
fn long_piece() -> impl Strategy<Value = String> {
    let alphabets = &["ab", "etaoinshr", "ACGT", " ", " \t", " \n", "=-", "*/#.", "中文的一是不", "─━", "😀🎉"];
    (select(alphabets), select(&[1usize, 4, 200])).prop_flat_map(|(alphabet, longest_run)| {
        let run = (select(alphabet.chars().map(String::from).collect::<Vec<_>>()), 1..=longest_run);
        vec(run, 1..5000 / longest_run).prop_map(|runs| runs.iter().map(|(unit, times)| unit.repeat(*times)).collect())
    })
}

#[test]
fn known_texts_have_their_known_counts() {
    assert_eq!(count(""), 0);
    assert_eq!(count("hello world"), 2);
    assert_eq!(count("<|endoftext|>"), 7);
}

#[test]
fn every_token_that_is_text_counts_as_in_the_reference() {
    for token in (0..199_998).filter_map(|rank| o200k_base_singleton().decode(&[rank]).ok()) {
        assert_eq!(count(&token), reference(&token), "{token:?}");
    }
}

#[test]
fn a_long_run_of_one_character_counts_as_in_the_reference() {
    for unit in ["a", "A", " ", "\n", "\r\n", "=", "-", "/", "7", "中", "\u{301}", "\0"] {
        for times in [1023, 1024, 1025, 20_001] {
            let text = unit.repeat(times);
            assert_eq!(count(&text), reference(&text), "{times} of {unit:?}");
        }
    }
}

#[test]
fn a_piece_counts_the_same_wherever_it_falls_in_the_text() {
    for piece in [" don't", " we'll", " it'ſ", "\n  \n", "   x", "  \u{a0}", ";\n//", " 1234567", " (a", " café", " aB"]
    {
        for offset in 0..2 * super::ascii::WIDTH {
            let text = format!("{}{piece}{}", "1".repeat(offset), " and so on".repeat(8));
            assert_eq!(count(&text), reference(&text), "{text:?}");
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn ascii_counts_as_in_the_reference(text in text_of(select(ASCII), 150)) {
        prop_assert_eq!(count(&text), reference(&text));
    }

    #[test]
    fn mixed_scripts_count_as_in_the_reference(text in mixed_text(100)) {
        prop_assert_eq!(count(&text), reference(&text));
    }

    #[test]
    fn any_characters_count_as_in_the_reference(text in vec(any::<char>(), 0..60).prop_map(String::from_iter)) {
        prop_assert_eq!(count(&text), reference(&text));
    }

    #[test]
    fn a_recount_after_an_edit_is_a_fresh_count(
        old in mixed_text(80),
        place: Index,
        removed in 0..12usize,
        added in mixed_text(4),
    ) {
        let start = old.floor_char_boundary(place.index(old.len() + 1));
        let new = [&old[..start], &added, &old[old.floor_char_boundary(start + removed)..]].concat();
        prop_assert_eq!(recount(&old, reference(&old), &new), reference(&new));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn long_pieces_count_as_in_the_reference(text in long_piece()) {
        prop_assert_eq!(count(&text), reference(&text));
    }
}
