//! How the layouts read, and what they leave alone.

use super::*;

#[test]
fn paths_are_grouped_by_directory_in_their_order() {
    for root in ["app/models/", "C:\\shop\\models\\"] {
        let paths = format!("{}Rakefile\n", lines(5, |n| format!("{root}{}.rb", 9 - n)));
        assert_eq!(after("find . -type f", &paths), format!("{root}: 9.rb 8.rb 7.rb 6.rb 5.rb\nRakefile\n"));
    }
}

#[test]
fn repeated_lines_and_groups_are_counted() {
    let text = "waiting for the lock\n".repeat(9) + &"ping the host\nno answer yet\n".repeat(9);
    let expected = "waiting for the lock\n[line above: 8 more times]\nping the host\nno answer yet\n[2 lines above: 8 more times]\n";
    assert_eq!(lossless(&text, Kind::Log), expected);
    assert_unchanged(&"    total = add(total, one);\n".repeat(9));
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
fn a_long_directory_of_a_listing_is_stated_once() {
    let root = "/home/dev/go/pkg/mod/example.com/team/store@v1.20.3/";
    let shown = after("find ~/go -name '*.go'", &lines(12, |n| format!("{root}x{}/{}.go", n / 2, name(n))));
    assert!(
        shown.starts_with(&format!("[each file name below starts with \"{root}\"]\nx0/: {}.go ", name(0))),
        "{shown}"
    );
}

#[test]
fn only_a_known_programs_table_loses_its_padding() {
    let table = format!("NAME         READY   STATUS\n{}", lines(20, |n| format!("{:<13}1/1     Running", name(n))));
    assert!(!after("kubectl get pods", &table).contains("  "));
    assert_eq!(after("./pods", &table), table);
}
