//! Files, patches and search hits.

use super::*;

#[test]
fn a_file_loses_only_the_padding_before_its_line_numbers() {
    let read = "     9\tx  =  1   \r\n    10\t    \x1b[1m────────────\n    11→\n";
    assert_eq!(lossless(read, Kind::Source), "9\tx  =  1   \r\n10\t    \x1b[1m────────────\n11→\n");
}

#[test]
fn padded_numbers_that_do_not_count_lines_are_the_files_own() {
    let table = "   40\tapples\n    7\tpears\n";
    assert_eq!(lossless(table, Kind::Source), table);
}

fn patch(path: &str, hunk: &str) -> String {
    format!("diff --git a/{path} b/{path}\nindex 3f1c2aa..9be04d1 100644\n--- a/{path}\n+++ b/{path}\n{hunk}")
}

#[test]
fn a_patch_names_each_file_once_and_keeps_hunk_lines_that_look_like_headers() {
    let hunk = "@@ -1,2 +1,2 @@\n--- a/q.sql\n+++ b/q.sql\n   kept  \r\n";
    let expected = format!("diff --git q.sql\nindex 3f1c2aa..9be04d1 100644\n{hunk}");
    assert_eq!(lossless(&patch("q.sql", hunk), Kind::Diff), expected);
}

#[test]
fn a_lock_files_hunks_go_unless_they_are_the_whole_patch() {
    let lock = patch("Cargo.lock", &format!("@@ -1 +1,60 @@\n{}", lines(60, |n| format!("+name = \"{}\"", name(n)))));
    let both = lock.clone() + &patch("main.rs", "@@ -1 +1 @@\n-old\n+new\n");
    let shrunk = |text: &str| rewrite(text, Kind::Diff, Intensity::Standard, true).text;
    assert_shows(&shrunk(&both), &["[… lock file: 60 lines added, 0 removed]", "@@ -1 +1 @@\n-old\n+new\n"]);
    assert_shows(&shrunk(&lock), &[&name(0), &name(59)]);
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
fn a_long_directory_is_named_in_headings_and_never_in_a_hits_text() {
    let root = "/home/dev/go/pkg/mod/example.com/team/store@v1.20.3";
    let shown = lossless(&lines(6, |n| format!("{root}/{}.go:7:open(\"{root}/x\")", name(n))), Kind::Search);
    assert!(
        shown.starts_with(&format!("[<store> = {root}]\n<store>/{}.go\n7\topen(\"{root}/x\")\n", name(0))),
        "{shown}"
    );
}

#[test]
fn blame_credits_each_commit_once() {
    let (old, new) = ("^1a2b3c4 (dev 2025-01-06 18:08:08 +0100", "9f8e7d6c (ci  2025-02-01 09:00:00 +0100");
    let blame = format!("{old}  9) f(a)\n{new} 10)     g()\n{old} 11) \n");
    let expected = format!("{old}):\n9\tf(a)\n{new}):\n10\t    g()\n^1a2b3c4:\n11\t\n");
    assert_eq!(lossless(&blame, Kind::Search), expected);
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
    let context = Context { block: &block, may_cut: true, principal: "local" };
    let rewrite = Rtk::new(Options::default(), Catalogue::builtin().into()).rewrite(&block.body, &context).unwrap();
    assert_eq!(rewrite, Some(Rewrite::new(block.body.to_string(), Loss::None, "wrapper")));
}

#[test]
fn hits_of_one_file_get_a_tab_and_dated_lines_do_not() {
    assert_eq!(lossless("3:  a\n9:b\n10:c\n", Kind::Search), "3\t  a\n9\tb\n10\tc\n");
    let dated = "2025-03-01 a\n2025-03-02 b\n2025-03-03 c\n";
    assert_eq!(lossless(dated, Kind::Search), dated);
}
