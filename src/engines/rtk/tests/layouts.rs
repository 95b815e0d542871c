//! How the layouts read, and what they leave alone.

use super::*;

fn jobs(row: impl Fn(usize) -> [&'static str; 2]) -> String {
    let line = |n: usize| format!("job{:<3} {:<9} {}", n * n, row(n)[0], row(n)[1]);
    format!("Name   Succeeded Aborted\n----   --------- -------\n{}", lines(30, line))
}

#[test]
fn a_full_table_is_parted_by_spaces_and_one_with_an_empty_cell_by_bars() {
    assert!(shrink(&jobs(|_| ["08:11", "09:13"])).starts_with("Name Succeeded Aborted\njob0 08:11 09:13\n"));
    let sparse = shrink(&jobs(|n| if n % 2 == 0 { ["08:11", ""] } else { ["", "09:13"] }));
    assert!(sparse.starts_with("Name|Succeeded|Aborted\njob0|08:11|\njob1||09:13\n"), "{sparse}");
    assert_shows(&sparse, &["\njob784|08:11|\n"]);
}

#[test]
fn a_table_stays_if_its_header_is_out_of_line_or_a_bracket_is_padded() {
    assert_unchanged(&format!(" Size    Count\n{}", lines(30, |n| format!("      {}  {:<10}", n % 10, n * 37))));
    let row = |n: usize| format!("{:<12} ({:5.1}%)     {}", name(n), n as f64 * 1.7, n * 11);
    assert_unchanged(&lines(30, row));
}

#[test]
fn rows_after_a_title_are_closed_up_with_their_header() {
    let table = jobs(|_| ["08:11", "09:13"]) + "\nlater:\njob1             10:15\n";
    assert_shows(&shrink(&table), &["Name|Succeeded|Aborted\n", "\nlater:\njob1||10:15\n"]);
}

#[test]
fn indentation_within_a_column_stays() {
    let row = |n: usize| format!("{:>4} {:>9} {:>9}  {}call {}", n + 1, n * 700, n * 31, "    ".repeat(n % 3), name(n));
    let shown = shrink(&format!("Line      Hits      Time  Source\n{}", lines(30, row)));
    assert_shows(&shown, &[&format!("\n3|1400|62|        call {}\n", name(2))]);
}

#[test]
fn drawings_bars_comparisons_and_underlines_keep_their_spacing() {
    assert_unchanged(&"#S   #      .#\n#  #      #  #\n#     #      #\n###   #   #  #\n".replace('#', "█"));
    let bar = |n: usize| "#".repeat(9 + n * 4);
    let histogram = shrink(&lines(12, |n| format!("{:<9}{}", name(n), bar(n))));
    assert!(histogram.lines().enumerate().all(|(n, line)| line.ends_with(&format!(" {}", bar(n)))), "{histogram}");
    assert_unchanged(&lines(12, |n| format!("- {:<9}{:>8}{:>8}", name(n), n * 7, n * 130)));
    assert_unchanged("    zips = [a[\"zip\"],   b[\"zip\"]]\n                       ~^^^^^^^\nTypeError: no\n");
    assert_unchanged(
        "error: mismatched\n   |\n 9 |     total(x)\n   |     ^^^^^ found `i64`\n10 |     next(y)\n   |\n",
    );
}

#[test]
fn what_lines_start_and_end_with_is_stated_once_and_a_failure_stays_whole() {
    let line = |n| {
        format!(
            "the nightly export wrote {} to the primary replica{}",
            name(n),
            if n == 20 { ", and failed" } else { "" }
        )
    };
    let shared =
        "indented lines below each start with \"the nightly export wrote \" and end with \" to the primary replica\"]";
    assert_shows(
        &shrink(&lines(40, line)),
        &[&format!("[the 20 {shared}\n {}\n", name(0)), &format!("\n{}\n[the 19 {shared}\n", line(20))],
    );
}

#[test]
fn a_number_keeps_its_unit_and_a_quoted_path_its_start() {
    let used = shrink(&lines(40, |n| format!("{} uses {n} MB of the shared quota", name(n))));
    assert_shows(&used, &["each end with \" of the shared quota\"]", " uses 39 MB\n"]);
    assert_unchanged(&lines(40, |n| format!("'vendor/mocha/lib/{}.js' -> '../{n}.js'", name(n))));
}

#[test]
fn a_row_of_numbers_is_not_split() {
    assert_unchanged(&lines(30, |n| format!("[{n}, 0, 0, 0, 0, 0, 0, 0, 0, 0]")));
    assert_unchanged(&lines(30, |n| format!("1 1 1 1 1 1 1 1 {n} 0 0 0 0 0 0 0 0")));
}

#[test]
fn paths_are_grouped_by_directory_in_their_order() {
    for root in ["app/models/", "C:\\shop\\models\\"] {
        let paths = format!("{}Rakefile\n", lines(5, |n| format!("{root}{}.rb", 9 - n)));
        assert_eq!(shrink(&paths), format!("{root}: 9.rb 8.rb 7.rb 6.rb 5.rb\nRakefile\n"));
    }
}

#[test]
fn a_compilers_messages_stand_under_their_file() {
    let lint = "src/a.py:1: error: bad\nsrc/a.py:1: note: why\nsrc/a.py:7:2: error: bad\n";
    assert_eq!(shrink(lint), "src/a.py\n1: error: bad\n1: note: why\n7:2: error: bad\n");
    assert_unchanged(&format!("{lint}10:30:00 done\n"));
    assert_unchanged(&lines(3, |n| format!("db.example.com:5432: refused {n}")));
}

#[test]
fn repeated_lines_and_groups_are_counted() {
    let text = "waiting for the lock\n".repeat(9) + &"ping the host\nno answer yet\n".repeat(9);
    let expected = "waiting for the lock\n[line above: 8 more times]\nping the host\nno answer yet\n[2 lines above: 8 more times]\n";
    assert_eq!(lossless(&text, Kind::Log), expected);
    assert_eq!(lossless(&text.replace('\n', "\r\n"), Kind::Log), expected.replace('\n', "\r\n"));
}

#[test]
fn source_and_hex_dumps_that_a_program_prints_stay_exact() {
    assert_unchanged(&format!(
        "def table():\n{}",
        lines(80, |n| format!("    {:<9}{:>6}   # per  day", name(n), n * 3))
    ));
    assert_unchanged(&lines(60, |n| format!("{:08x}: 6162 6320 2064  abc  d", n * 6)));
}

/// With any method quadratic, these would take hours.
#[test]
fn many_lines_of_any_pattern_are_handled() {
    let patterns: [fn(usize) -> String; 8] = [
        |_| "the same line again".to_owned(),
        |n| format!("a long enough line {}", name(n % 9_000)),
        |n| format!("src/a.c:{n}:1: error: {}", name(n)),
        |n| format!("src/a.c-{n}-context"),
        |n| format!("  File \"a.py\", line {n}, in f"),
        |n| format!("\x1b[250B\x1b[250C{n}\x1b[A"),
        |n| format!("{:<12}{n:>9}{}", name(n), if n % 3 == 0 { "\n" } else { "" }),
        |n| format!("{n}%\r{}", name(n)),
    ];
    for pattern in patterns {
        assert_shows(&shrink(&(lines(20_000, pattern) + "the end\n")), &["the end"]);
    }
}

#[test]
fn a_file_that_a_search_spells_in_two_ways_gets_one_heading() {
    let hits = "/app/src/a.py-6-import os\nsrc/a.py:7:import re\n/app/src/a.py-8-\n--\nsrc/a.py:20:re.compile(x)\n";
    let block = Block::new(crate::block::Origin::call("Grep", "{}").into(), Default::default(), hits);
    let shown = run(&block, Options::default(), Catalogue::empty(), false).text;
    assert_eq!(shown, "/app/src/a.py\n6\timport os\n7:import re\n8\t\n--\n20:re.compile(x)\n");
}

#[test]
fn sizes_name_their_directory_once() {
    let sizes = lines(30, |n| format!("{n:>5} services/billing/{}.py", name(n))) + "  435 total\n";
    let shown = after("wc -l services/billing/*.py", &sizes);
    assert_shows(
        &shown,
        &["[each file name below starts with \"services/billing/\"]\n", &format!(" 7 {}.py\n", name(7))],
    );
    assert!(shown.ends_with("435 total\n") && shown.matches("billing").count() == 1);
}

#[test]
fn a_record_keeps_its_keys_where_a_number_turns_negative_and_not_for_hex_that_looks_like_a_number() {
    let line = |n: usize| format!("step={n} stock={} mask={:04x}", 160 - 2 * n as i64, n * 240 + 8_400);
    let shown = shrink(&lines(120, line));
    let whole: Vec<_> = shown.lines().filter(|line| line.contains('=')).collect();
    assert_eq!(whole, [0, 81, 119].map(line));
}

#[test]
fn a_table_of_records_keeps_the_keys_of_the_lines_that_a_reader_looks_for() {
    let line = |n: usize| {
        let loss = match n {
            40 => "913.5".to_owned(),
            70.. => "nan".to_owned(),
            _ => format!("0.{}", 900 - n),
        };
        format!("step={n} loss={loss} retries={} seen={}", usize::from(n >= 55), 20 * n - usize::from(n >= 12))
    };
    let shown = shrink(&lines(90, line));
    assert_shows(&shown, &["\n39 0.861 0 779\n", "\n41 0.859 0 819\n", "\n71 nan 1 1419\n"]);
    for n in [12, 40, 55, 70, 89] {
        assert_shows(&shown, &[&format!("\n{}\n", line(n))]);
    }
}
