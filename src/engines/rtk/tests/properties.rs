use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;

const KINDS: [Kind; 4] = [Kind::Log, Kind::Search, Kind::Diff, Kind::Source];

/// Pieces that the methods look for, to be put together in any order.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", "   ", "\t", ":", ": ", "-", "--", "/", "::", "|", " | ", "^^^", "==========", "────", "│", "├── ", "└── ", "\"",
    "日本語", "é", "→", "error", "INFO ", "ok", " ... ", "at ", "note: ", "src/app/main.py", "/usr/lib/python3/dist/x/",
    "2025-03-01 10:00:00", "12", "0x0000000000001060", "#1 ", "(", ")", "{}", "File \"a\", line 3", "diff --git a/x b/x",
    "index ", "@@ -", "1a2b3c4d (dev 2025-01-01 7) ", "Compiling ", "\r\n", "\n",
];

/// Texts of a few kinds of line, each repeated with a changing number or name.
fn texts(extra: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop::sample::select([PIECES, extra, &["NUMBER", "NAME", " NAME "]].concat());
    let stretch = (prop::collection::vec(piece, 0..9), prop_oneof![Just(1), 1..40_usize]);
    prop::collection::vec(stretch, 0..8).prop_map(|stretches| {
        let stretch = |(pieces, count): (Vec<&str>, usize)| {
            lines(count, |n| pieces.concat().replace("NUMBER", &(n * n).to_string()).replace("NAME", &name(n)))
        };
        stretches.into_iter().map(stretch).collect()
    })
}

fn words(text: &str) -> BTreeSet<&str> {
    let letters = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() >= 3);
    letters.chain(text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())).collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn lossless_work_keeps_every_word_and_number(text in texts(&[])) {
        for kind in KINDS {
            let shown = lossless(&text, kind);
            let lost: Vec<_> = words(&text).difference(&words(&shown)).copied().collect();
            prop_assert!(lost.is_empty(), "{kind:?} lost {lost:?}:\n{shown}");
        }
    }

    #[test]
    fn every_cut_leaves_a_note(text in texts(&["\r", "\x08", "\x1b", "\x1b[", "\x1b[2A", "\x1b[K", "\x1b]", "\x1b[1;1H"])) {
        for (kind, intensity) in KINDS.into_iter().flat_map(|kind| [(kind, Intensity::Standard), (kind, Intensity::Aggressive)]) {
            let rewrite = rewrite(&text, kind, intensity, true);
            prop_assert!(rewrite.loss == Loss::None || rewrite.text.contains("[… "), "{}", rewrite.text);
        }
    }

    #[test]
    fn one_huge_line_gives_the_same_result_each_time(text in texts(&[])) {
        let line = text.replace(['\r', '\n'], "").repeat(4);
        prop_assert_eq!(shrink(&line), shrink(&line));
    }

    #[test]
    fn a_file_keeps_all_but_leading_spaces(text in texts(&["\r", "\x1b[1m"])) {
        let unpadded = |text: &str| text.split('\n').map(|line| line.trim_start_matches(' ').to_owned()).collect::<Vec<_>>();
        prop_assert_eq!(unpadded(&lossless(&text, Kind::Source)), unpadded(&text));
    }
}
