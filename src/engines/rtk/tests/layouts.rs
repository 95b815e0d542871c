//! Terminal noise, listings and other layouts of the same words.

use super::*;

#[test]
fn a_line_shows_as_it_was_last_drawn() {
    let drawn = "\x1b[32m10%\x1b[0m\r50%\r\x1b[K100%\r\n\x1b]0;title\x07N\x08NA\x08A_\x08M\n";
    assert_eq!(shrink(drawn), "100%\nNAM\n");
}

#[test]
fn carriage_returns_alone_are_line_ends() {
    assert_eq!(shrink("one\rtwo\r"), "one\ntwo\n");
}

#[test]
fn a_redrawn_screen_shows_its_last_state() {
    let frames: String = (0..99).map(|n| format!("\x1b[2A\x1b[2Kweb {n}%\n\x1b[2Kdb waiting\n")).collect();
    let shown = shrink(&format!("pulling\nweb\ndb\n{frames}"));
    assert_eq!(shown, "[… earlier states of a redrawn screen]\npulling\nweb 98%\ndb waiting\n");
}

#[test]
fn rulers_borders_and_padding_shrink() {
    let table = "============ jobs ============\n┌──────┬─────┐\n│ name │ age │\n└──────┴─────┘\nweb         3   \n";
    assert_eq!(shrink(table), "=== jobs ===\n| name | age |\nweb 3\n");
}

#[test]
fn an_empty_cell_stays_a_gap() {
    assert_eq!(
        shrink("NAME   PORTS   STATE\nweb    80      up\napi    81      up\nlog    82      up\ndb             up\n"),
        "NAME PORTS STATE\nweb 80 up\napi 81 up\nlog 82 up\ndb             up\n"
    );
}

#[test]
fn spaces_in_quoted_and_compared_values_stay() {
    let failure = "wanted 'a  b' but had \"a   b\"\n- a  b\n+ a b\n";
    assert_eq!(shrink(failure), failure);
}

#[test]
fn shared_words_are_stated_once() {
    let shown = shrink(&lines(6, |n| format!("-rw-r--r-- 1 dev dev {n}00 Mar 1 10:00 src/{}.c", name(n))));
    assert!(
        shown.starts_with("[next 6 lines fill in: -rw-r--r-- 1 dev dev {} Mar 1 10:00 {}]\n000 src/jojojo.c\n"),
        "{shown}"
    );
}

#[test]
fn a_phrase_is_not_split_between_a_heading_and_its_rows() {
    let shown = shrink(&lines(12, |n| {
        format!("{n}a7 (2026-03-01 10:00:00 +0000) note: {} moved to {}", name(n), name(n + 50))
    }));
    assert_shows(&shown, &["fill in", &format!("{} moved to {}", name(7), name(57))]);
}

#[test]
fn paths_are_grouped_by_directory_in_their_order() {
    let paths = "app/models/b.rb\napp/models/a.rb\napp/models/d.rb\napp/views/c.erb\nRakefile\n";
    assert_eq!(shrink(paths), "app/models/{b.rb a.rb d.rb}\napp/views/c.erb\nRakefile\n");
}

#[test]
fn a_huge_listing_keeps_its_totals_oddities_and_errors() {
    let paths = lines(3000, |n| format!("data/part{}/{}.csv", n % 3, name(n)));
    let shown = shrink(&format!("{paths}data/part1/key.pem\nfind: data/private: Permission denied\n"));
    assert_shows(
        &shown,
        &["3001 paths under data/", ".csv 3000", "part1/ 1001", "data/part1/key.pem", "Permission denied"],
    );
    assert!(shown.len() < 400, "{shown}");
}

#[test]
fn a_trees_branches_become_indentation() {
    assert_eq!(shrink(".\n├── a\n│   └── b\n└── c\n    └── d\n"), ".\n a\n  b\n c\n  d\n");
    assert_eq!(shrink(".\n|-- a\n|   `-- b\n`-- c\n"), ".\n a\n  b\n c\n");
}

#[test]
fn a_huge_tree_keeps_its_top_and_the_way_to_trouble() {
    let leaves = lines(900, |n| format!("│   ├── {}@1.0.0", name(n)));
    let shown = shrink(&format!("├── web\n{leaves}│   └── auth\n│       └── UNMET jwt\n└── db\n"));
    assert!(shown.ends_with("\n web (+900)\n  auth\n   UNMET jwt\n db\n"), "{shown}");
}

#[test]
fn diagnostics_keep_every_place_and_say_each_message_once() {
    let lint =
        "src/app/a.py:1:1: E1 line is too long\nsrc/app/a.py:2:5: W2 odd name\nsrc/app/a.py:9:1: E1 line is too long\n";
    assert_eq!(shrink(lint), "src/app/a.py\n1:1 9:1 E1 line is too long\n2:5 W2 odd name\n");
}

#[test]
fn a_note_stays_after_the_diagnostic_that_it_explains() {
    let lint = "src/app/a.py:1: error: bad\nsrc/app/a.py:1: note: why\nsrc/app/a.py:7: error: bad\nsrc/app/a.py:7: note: how\n";
    assert_eq!(shrink(lint), "src/app/a.py\n1 error: bad\n1 note: why\n7 error: bad\n7 note: how\n");
}

#[test]
fn repeated_lines_and_groups_are_counted() {
    let shown =
        lossless(&("waiting for the lock\n".repeat(9) + &"ping the host\nno answer yet\n".repeat(4)), Kind::Log);
    let expected = "waiting for the lock\n[line above: 9 times in a row]\nping the host\nno answer yet\n[2 lines above: 4 times in a row]\n";
    assert_eq!(shown, expected);
}

#[test]
fn a_message_that_fails_many_tests_is_spelt_out_once() {
    let message = "cannot open the store because another process holds the lock on its directory";
    let shown = shrink(&lines(3, |n| format!("FAIL {}\n    a_test.go:{n}1: {message}", name(n))));
    assert_eq!(shown.matches(message).count(), 1);
    assert_shows(&shown, &[&name(2), "a_test.go:21: cannot open the [as above]"]);
}

#[test]
fn encoded_data_keeps_its_ends() {
    let shown = shrink(&format!("logo: {} saved\n", "iVBORw0KGgo9AAN3".repeat(200)));
    assert_shows(&shown, &["logo: iVBOR", "[… 3152 encoded characters]", "AAN3 saved"]);
    let wrapped = shrink(&lines(40, |n| format!("{:Q<64}", format!("MIIF{n}zCCA1"))));
    assert_shows(&wrapped, &["[… 39 more lines of base64]"]);
}
