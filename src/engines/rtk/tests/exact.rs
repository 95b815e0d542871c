//! Files, patches and search hits.

use super::*;

#[test]
fn a_file_loses_only_the_padding_before_line_numbers_that_its_tool_added() {
    let listing = "     9\tx  =  1   \r\n    10\t    \x1b[1m────────────\n    11→\n";
    let read = |tool| {
        run(
            &Block::new(crate::block::Origin::call(tool, r#"{"path":"a"}"#).into(), Default::default(), listing),
            Options::default(),
            Catalogue::empty(),
            true,
        )
        .text
    };
    for shown in [read("Read"), after("nl -ba a.py | sed -n 9,11p", listing), after("cat -n a.py; cat b.py", listing)] {
        assert_eq!(shown, "9\tx  =  1   \r\n10\t    \x1b[1m────────────\n11→\n");
    }
    for shown in [
        read("read_file"),
        after("sed -n 9,11p expected.txt", listing),
        after("git show HEAD:a", listing),
        after("./run", listing),
    ] {
        assert_eq!(shown, listing);
    }
    assert_eq!(after("cat -n a.py; cat expected.txt", &listing.repeat(2)), listing.repeat(2));
}

fn patch(path: &str, hunk: &str) -> String {
    format!("diff --git a/{path} b/{path}\nindex 3f1c2aa..9be04d1 100644\n--- a/{path}\n+++ b/{path}\n{hunk}")
}

#[test]
fn a_lock_files_long_hunks_go_unless_they_are_the_whole_patch() {
    let lock = patch("Cargo.lock", &format!("@@ -1 +1,600 @@\n{}", lines(600, |n| format!("+name = \"{}\"", name(n)))));
    let both = lock.clone() + &patch("main.rs", "@@ -1 +1 @@\n-old\n+new\n");
    let shrunk = |text: &str| rewrite(text, Kind::Diff, Intensity::Standard, true).text;
    assert_shows(&shrunk(&both), &["[… lock file: 600 lines added, 0 removed]", "@@ -1 +1 @@\n-old\n+new\n"]);
    assert_shows(&shrunk(&lock), &[&name(0), &name(599)]);
}

#[test]
fn hits_stay_exact_under_their_own_files() {
    let hits = "src/a.py:3:  x  = 1\nsrc/a.py:40:\tb.py:7:y\nsrc/a.pyi:3:z\ngrep: src/b: Permission denied\n";
    let expected = "src/a.py\n3\t  x  = 1\n40\t\tb.py:7:y\nsrc/a.pyi\n3\tz\ngrep: src/b: Permission denied\n";
    assert_eq!(lossless(hits, Kind::Search), expected);
}

#[test]
fn context_lines_stay_apart_from_hits() {
    let hits = "v-2-x.md-4-at:10:30:00\nv-2-x.md:5:hit\n--\nv-2-x.md-9-\nv-2-x.md:10:hit\n";
    assert_eq!(lossless(hits, Kind::Search), "v-2-x.md\n4\tat:10:30:00\n5:hit\n--\n9\t\n10:hit\n");
}

#[test]
fn hits_without_numbers_are_grouped_too() {
    let hits = "lib/a.rb:one\nlib/a.rb:  two\nlib/a.rb:three\nlib/b.rb:four\n";
    assert_eq!(lossless(hits, Kind::Search), "lib/a.rb\n:one\n:  two\n:three\nlib/b.rb:four\n");
}

#[test]
fn json_and_tables_lose_only_their_colour() {
    assert_eq!(lossless("\x1b[1;39m{\x1b[0m\"a\":   1}\r\n", Kind::Json), "{\"a\":   1}\r\n");
    assert_eq!(lossless("a   |   b\n----+----\n", Kind::Table), "a   |   b\n----+----\n");
}

#[test]
fn a_wrappers_bookkeeping_is_reason_enough_for_a_rewrite() {
    let raw = "Chunk ID: f39d89\nWall time: 1.0 seconds\nProcess exited with code 0\nOutput:\nhello\n";
    let block = Block::from_shell("./run", raw);
    let rewrite = run(&block, Options::default(), Catalogue::builtin(), true);
    assert_eq!(rewrite, Rewrite::new(block.body.to_string(), Loss::None, "wrapper"));
}

#[test]
fn hits_of_one_file_get_a_tab_and_dated_lines_do_not() {
    assert_eq!(lossless("3:  a\n9:b\n10:c\n", Kind::Search), "3\t  a\n9\tb\n10\tc\n");
    let dated = "2025-03-01 a\n2025-03-02 b\n2025-03-03 c\n";
    assert_eq!(lossless(dated, Kind::Search), dated);
}

#[test]
fn a_number_that_a_search_was_not_asked_for_keeps_its_colon() {
    let agenda = "9:30 standup\n10:00 review\n11:15 lunch\n";
    for command in [
        "grep : agenda.txt",
        "find . -name a | xargs grep :",
        "grep : a | sort -n",
        "rg -tjson :",
        "grep -n : a | cut -d: -f2-",
    ] {
        assert_eq!(after(command, agenda), agenda, "{command}");
    }
    assert_eq!(
        after("grep -r : .", "./a.txt:10:00 review\n./a.txt:11:15 lunch\n"),
        "./a.txt\n10:00 review\n11:15 lunch\n"
    );
}

#[test]
fn a_long_directory_is_stated_once_and_stays_in_a_hits_text() {
    let root = "/home/dev/go/pkg/mod/example.com/team/store@v1.20.3/";
    let shown = lossless(&lines(6, |n| format!("{root}x{n}/{}.go:7:open(\"{root}x\")", name(n))), Kind::Search);
    assert!(
        shown.starts_with(&format!(
            "[each file name below starts with \"{root}\"]\nx0/{}.go\n7\topen(\"{root}x\")\n",
            name(0)
        )),
        "{shown}"
    );
}

#[test]
fn hits_keep_a_files_own_escapes_and_lose_the_colour_that_was_asked_for() {
    let line = "\x1b[31merror\x1b[0m: no disk\n";
    assert_eq!(after("grep -h error golden.txt", line), line);
    assert_eq!(after("grep --color=always error log.txt", line), "error: no disk\n");
}
