//! The ways in which compressors have misled their users.

use super::*;

fn routine(count: usize) -> String {
    lines(count, |n| format!("{} INFO step {n} done", clock(n)))
}

#[test]
fn a_failure_in_its_own_words_survives_in_the_middle_of_a_long_log() {
    let odd = "the widget went sideways";
    assert_shows(&shrink(&format!("{0}{odd}\n{0}", routine(5000))), &[odd]);
}

#[test]
fn an_error_that_a_progress_bar_drew_over_survives() {
    assert_eq!(shrink("10%\rerror: disk full\r20%\r30%\n"), "error: disk full\n30%\n");
}

#[test]
fn no_verdict_is_added_to_a_run_that_stopped_short() {
    let shown = shrink(&(lines(40, |n| format!("test {} ... ok", name(n))) + "test last ... "));
    assert_eq!(shown, "[… 40 \"ok\" lines]\ntest last ...");
}

#[test]
fn the_notes_account_for_every_line_left_out() {
    let rewrite = rewrite(&format!("{0}restarting\n{0}", routine(300)), Kind::Log, Intensity::Standard, true);
    let stands_for = |line: &str| match line.strip_prefix("[… ") {
        Some(note) => note.split(' ').next().unwrap().parse().unwrap(),
        None => usize::from(!line.starts_with('[')),
    };
    assert_eq!(rewrite.loss, Loss::Cut);
    assert_eq!(rewrite.text.lines().map(stands_for).sum::<usize>(), 601);
}

#[test]
fn a_cut_too_small_to_pay_for_its_marker_is_not_made() {
    let trace = "\tat a.B.c(B.java:1)\n\tat java.a.B.c(B.java:2)\n\tat java.a.B.d(B.java:3)\n";
    assert_eq!(rewrite(trace, Kind::Log, Intensity::Standard, true).loss, Loss::None);
}

#[test]
fn a_long_listing_keeps_each_name_with_its_own_size() {
    let shown = shrink(&lines(200, |n| format!("-rw-r--r-- 1 dev dev {} {} {}", 1000 + n, clock(0), name(n))));
    (0..200).for_each(|n| assert_shows(&shown, &[&format!("\n{} {}\n", 1000 + n, name(n))]));
}

#[test]
fn source_that_a_script_prints_stays_exact() {
    let source = format!("def table():\n{}", lines(80, |n| format!("    rates[{n}]   = {}  # per  day", n * 3)));
    assert_shows(&shrink(&format!("{}{source}", routine(50))), &[&source]);
}

#[test]
fn results_that_look_like_system_calls_stay() {
    let results = lines(20, |n| format!("square({n}) = {}", n * n));
    assert_eq!(shrink(&results), results);
}

#[test]
fn an_earlier_steps_note_is_left_alone() {
    let notes = "[… 120   library frames]\n".repeat(40);
    assert_eq!(shrink(&notes), notes);
}

#[test]
fn a_huge_line_is_cut_between_characters_and_keeps_its_error() {
    let shown = shrink(&format!("a{0} error: 失敗 {0}z", "日本語".repeat(20_000)));
    assert_shows(&shown, &["a日本語", "error: 失敗", " characters]", "日本語z"]);
    assert!(shown.len() < 5000);
}

/// With any method quadratic, these would take hours.
#[test]
fn many_lines_of_any_pattern_are_handled() {
    let patterns: [fn(usize) -> String; 6] = [
        |_| "the same line again".to_owned(),
        |n| format!("a long enough line {}", name(n % 9_000)),
        |n| format!("src/a.c:{n}:1: error: {}", name(n)),
        |n| format!("src/a.c-{n}-context"),
        |n| format!("  File \"a.py\", line {n}, in f"),
        |n| format!("\x1b[250B\x1b[250C{n}\x1b[A"),
    ];
    for pattern in patterns {
        let text = lines(20_000, pattern) + "the end\n";
        assert_shows(&shrink(&text), &["the end"]);
    }
}

#[test]
fn an_address_with_a_port_is_not_taken_for_a_file_and_a_line() {
    let shown = shrink(&"db.example.com:5432: error: connection refused\n".repeat(500));
    assert_shows(&shown, &["db.example.com:5432: error: connection refused\n", "500"]);
    assert!(shown.len() < 200, "{shown}");
}

#[test]
fn a_hex_dump_stays_exact() {
    let dump = lines(60, |n| format!("{:08x}: 6162 6320 2064  abc  d", n * 6));
    assert_eq!(shrink(&dump), dump);
}

#[test]
fn a_message_is_not_shortened_to_words_that_another_starts_with() {
    let long = "could not open the store because another process holds the lock on its directory";
    let shown = shrink(&format!("{long}\none\n{long}\ncould not open it\ntwo\n{long}\n"));
    assert_eq!(shown.matches(long).count(), 3);
}
