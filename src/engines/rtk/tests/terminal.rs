//! Colour, links and redrawn lines.

use super::*;

#[test]
fn a_progress_display_keeps_its_last_frame() {
    assert_eq!(shrink("\x1b[36m10%\x1b[0m\r50%\r100%\n\x1b]0;title\x07N\x08NA\x08A_\x08M\n"), "100%\nNAM\n");
    assert_eq!(shrink("reading a.txt\r\x1b[Kreading b.txt\r\x1b[2Kdone\n"), "done\n");
    assert_eq!(shrink("Building 1/3: quote\rBuilding 2/3: syn\rFinished\n"), "Finished\n");
}

#[test]
fn a_failure_that_progress_drew_over_stays() {
    assert_eq!(shrink("10%\r15%\rerror: disk full\r\x1b[K20%\r30%\n"), "error: disk full\r30%\n");
    assert_eq!(shrink("copying 10%\rcopying 20%\rskipped b 100%\rcopying 30%\n"), "skipped b 100%\rcopying 30%\n");
}

#[test]
fn carriage_returns_between_records_and_at_line_ends_are_data() {
    for text in [
        "MSH|LAB\rPID|1\rOBX|182\n",
        "cpu 80%\rmem 45%\n",
        "disk1 80%\rdisk2 45%\n",
        "one\r\ntwo\r\n",
        "one\r\ntwo\n",
        "abc\x08d\n",
    ] {
        assert_unchanged(text);
    }
}

#[test]
fn a_filter_does_not_take_a_second_record_for_the_rest_of_its_line() {
    let text =
        lines(30, |n| format!("   Compiling {} v1.0.0{}", name(n), if n == 9 { "\rlicence expires" } else { "" }));
    assert_shows(&after("cargo build", &text), &["licence expires", "crates being built"]);
}

#[test]
fn a_hyperlink_keeps_its_address() {
    let link = |address: &str, text: &str| shrink(&format!("Open \x1b]8;;{address}\x1b\\{text}\x1b]8;;\x07 now\n"));
    assert_eq!(link("https://example.com/a;b", "the preview"), "Open the preview (https://example.com/a;b) now\n");
    assert_eq!(link("https://example.com", "https://example.com"), "Open https://example.com now\n");
}

#[test]
fn a_damaged_or_unknown_sequence_takes_no_text_with_it() {
    for text in [
        "a\x1b]8;;never closed\nb\n",
        "a\x1b[\nb\n",
        "a\x1bPpayload\x1b\\b\n",
        "a\x1b",
        "a\n\x1b[1Ab\n",
        "\x1b]52;c;Zm9v\x07",
    ] {
        assert_unchanged(text);
    }
}

#[test]
fn colour_goes_where_the_words_say_the_same() {
    let log = lines(3, |n| format!("\x1b[32mstarted\x1b[0m {n}")) + "\x1b[31merror:\x1b[0m \x1b[1mno disk\x1b[0m\n";
    assert_eq!(shrink(&log), "started 0\nstarted 1\nstarted 2\nerror: no disk\n");
    let patch = "\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[31m-old\x1b[m\n\x1b[32m+\x1b[m\x1b[32mnew\x1b[m\n";
    assert_eq!(lossless(patch, Kind::Diff), "@@ -1 +1 @@\n-old\n+new\n");
}

#[test]
fn red_is_named_where_no_word_says_as_much() {
    assert_eq!(shrink("\x1b[32m●\x1b[0m web\n\x1b[38;2;220;40;40m●\x1b[0m db\n"), "● web\n[red: ●] db\n");
    assert_eq!(shrink("\x1b[32m●\x1b[0m web\n\x1b[33m●\x1b[0m db\n"), "● web\n[yellow: ●] db\n");
    assert_eq!(shrink("[ \x1b[32m'a'\x1b[39m, \x1b[33m1\x1b[39m ]\n"), "[ 'a', 1 ]\n");
}

#[test]
fn a_coloured_line_and_column_are_not_marked() {
    assert_eq!(shrink("  cart.ts:\x1b[93m2\x1b[0m:\x1b[93m19\x1b[0m\n"), "  cart.ts:2:19\n");
}

#[test]
fn a_redrawn_screen_shows_its_last_state_and_the_failures_drawn_over() {
    let frame = |n| format!("\x1b[2A\x1b[2Kweb {n}%\n\x1b[2Kdb {}\n", if n == 40 { "refused" } else { "waiting" });
    let text = format!("pulling\nweb\ndb\n{}", (0..99).map(frame).collect::<String>());
    let note = "[… earlier states of a redrawn screen; below is what this output last drew on it]";
    assert_eq!(shrink(&text), format!("db refused\n{note}\npulling\nweb 98%\ndb waiting\n"));
    assert_shows(&lossless(&text, Kind::Log), &["web 17%", "db refused"]);
}
