//! Conversations, and what the model sees of their last results.

use std::ops::RangeInclusive;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::block::{Block, Origin, Outcome};
use crate::engines::Shown;

#[derive(Default)]
struct Chat {
    entries: Vec<Entry>,
}

impl Chat {
    /// Adds a call and its new result.
    fn call(mut self, tool: &str, arguments: Value, output: &str) -> Self {
        let block = Block::new(Arc::new(Origin::call(tool, &arguments.to_string())), Outcome::default(), output);
        let turn = self.entries.len() / 2;
        for shown in [Shown::call(block.origin.clone(), 0), Shown::result(&block, block.body.clone(), 0)] {
            let open = shown.kind.is_some();
            let call = open.then_some(turn * 2);
            self.entries.push(Entry {
                shown: Arc::new(shown),
                printed: None,
                call,
                open,
                stable: true,
                is_target: false,
            });
        }
        self
    }

    fn read(self, path: &str, output: &str) -> Self {
        self.call("Read", json!({"file_path": path}), output)
    }

    fn run(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({"command": command}), output)
    }

    fn rewrites(&self) -> Vec<(usize, Rewrite)> {
        Dedup::default().rewrite(&Conversation { entries: &self.entries, may_cut: true }).unwrap()
    }

    fn last(&self) -> String {
        let rewritten = self.rewrites().pop_if(|(at, _)| *at + 1 == self.entries.len());
        rewritten.map_or_else(|| self.entries.last().unwrap().shown.text.to_string(), |(_, rewrite)| rewrite.text)
    }
}

fn code(steps: RangeInclusive<usize>) -> String {
    steps.map(|n| format!("let total_{n} = add(total, {n});\n")).collect()
}

fn numbered(first: usize, text: &str) -> String {
    text.lines().zip(first..).map(|(line, number)| format!("{number:6}→{line}\n")).collect()
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn a_file_read_again_shows_what_changed_and_where_the_rest_moved() {
    let changed = code(1..=20) + "check();\n" + &code(21..=40);
    let chat = Chat::default().read("a.rs", &numbered(1, &code(1..=40))).read("a.rs", &numbered(1, &changed));
    insta::assert_snapshot!(chat.last(), @r"
    [lines 1-19 same as in earlier Read of this file]
        20→let total_20 = add(total, 20);
        21→check();
        22→let total_21 = add(total, 21);
    [lines 23-41 same as lines 22-40 there]
    ");
    let [(3, Rewrite { targets, loss: Loss::None, .. })] = &chat.rewrites()[..] else { panic!("one rewrite") };
    assert_eq!(targets, &[1]);
}

#[test]
fn lines_match_across_gutters() {
    let colons: String = code(10..=30).lines().zip(10..).map(|(line, n)| format!("{n}: {line}\n")).collect();
    let chat = || Chat::default().run("cd app && nl -ba a.rs", &numbered(1, &code(1..=40)).replace('→', "\t"));
    assert_eq!(chat().read("a.rs", &colons).last(), "[lines 10-30 same as in earlier output of `nl -ba a.rs`]\n");
    assert!(chat().run("awk '{print NR\": \"$0}' a.rs", &colons).last().starts_with("[lines 10-30 same as"));
    let printed = chat().run("sed -n 10,30p a.rs", &code(10..=30));
    assert_eq!(printed.last(), "[21 lines same as lines 10-30 in earlier output of `nl -ba a.rs`]\n");
}

#[test]
fn a_place_without_line_numbers_is_found_by_a_line_that_stays() {
    let chat = Chat::default().run("cat a.rs", &code(1..=40)).run("tail -n 21 a.rs", &code(20..=40));
    assert_eq!(chat.last(), code(20..=20) + "[20 lines same as in earlier output of `cat a.rs`]\n");
}

#[test]
fn the_agents_own_writing_is_a_target() {
    let (text, listing) = (code(1..=20), numbered(1, &code(1..=20)));
    let patch = format!("*** Begin Patch\n*** Add File: src/a.rs\n{}*** End Patch", prefixed("+", &text));
    for (tool, arguments, name) in [
        ("Write", json!({"file_path": "src/a.rs", "content": text}), "your earlier Write of this file"),
        ("apply_patch", json!({"input": patch}), "your earlier apply_patch of src/a.rs"),
        ("Bash", json!({"command": format!("cat > a.rs <<E\n{text}E")}), "your earlier `cat > a.rs <<E…`"),
    ] {
        let shown = Chat::default().call(tool, arguments, "Done.").read("src/a.rs", &listing).last();
        assert!(shown.ends_with(&format!("-20 same as in {name}]\n")), "{shown}");
    }
    let edit = json!({"file_path": "a.rs", "old_string": "", "new_string": text});
    let shown = Chat::default().call("Edit", edit, &format!("Updated a.rs:\n{listing}")).last();
    assert!(shown.starts_with("Updated a.rs:\n") && shown.ends_with("-20 same as in this call]\n"), "{shown}");
}

#[test]
fn removed_lines_are_never_taken_for_the_files() {
    let patch = format!("diff --git a/a.rs b/a.rs\n@@ -1,20 +0,0 @@\n{}", prefixed("-", &code(1..=20)));
    assert_eq!(Chat::default().run("git diff", &patch).read("b.rs", &code(1..=20)).last(), code(1..=20));
    let shown = Chat::default().read("a.rs", &numbered(1, &code(1..=20))).run("git diff", &patch).last();
    assert!(shown.ends_with("[20 removed lines same as lines 1-20 in earlier Read of a.rs]\n"), "{shown}");
}

#[test]
fn a_failing_run_still_shows_that_it_fails() {
    let steps = |name: &str| (0..20).map(|n| format!("{name} step {n} of the suite\n")).collect::<String>();
    let output = steps("set-up") + "FAILED test_total: 3 != 4\n" + &steps("clean-up") + "20 passed, 1 not\n";
    insta::assert_snapshot!(Chat::default().run("./check", &output).run("./check", &output).last(), @r"
    [20 lines same as start of earlier run of this command]
    FAILED test_total: 3 != 4
    [20 lines same as there]
    20 passed, 1 not
    ");
}

#[test]
fn a_repeated_traceback_still_shows_its_error() {
    let frames = |name: &str| (0..20).map(|n| format!("  in {name} step {n} of the suite\n")).collect::<String>();
    let output = format!("Traceback (most recent call last):\n{}KeyError: 'tax'\n{}", frames("a"), frames("b"));
    let shown = Chat::default().run("./check", &output).run("./check", &output).last();
    assert!(shown.contains("]\nKeyError: 'tax'\n["), "{shown}");
}

#[test]
fn new_hits_stay_under_their_own_file() {
    let hits =
        |path: &str| format!("{path}\n{}", (1..20).map(|n| format!("{n}0\tcall({n}, {path})\n")).collect::<String>());
    let before = hits("a.rs") + &hits("b.rs");
    let shown = Chat::default().run("rg -n call", &before).run("rg -n cal", &format!("{before}900\tcalm()\n")).last();
    assert!(shown.contains("]\nb.rs\n[19 lines") && shown.ends_with("900\tcalm()\n"), "{shown}");
}

#[test]
fn a_merged_hit_is_not_taken_for_a_files_name() {
    let rows: String = (1..20).map(|n| format!("{n}0\tcall({n}, with, more, arguments)\n")).collect();
    let before = format!("a.rs\n3,9\tcall(twice)\n{rows}");
    let shown = Chat::default().run("rg -n call", &before).run("rg -n cal", &format!("{before}900\tcalm()\n")).last();
    assert!(shown.starts_with("a.rs\n") && shown.len() < before.len(), "{shown}");
}

#[test]
fn only_lines_that_are_still_visible_are_targets() {
    let (old, new) = (numbered(1, &code(1..=40)), numbered(1, &code(1..=80)));
    let mut chat = Chat::default().read("a.rs", &old).read("a.rs", &new).read("a.rs", &new);
    let expected = "[lines 1-40 same as in 1st Read of this file]\n[lines 41-80 same as in 2nd Read of this file]\n";
    assert_eq!(chat.last(), expected);

    chat.entries.iter_mut().for_each(|entry| entry.stable = false);
    assert_eq!(chat.rewrites(), []);
}

#[test]
fn runs_are_counted_by_their_whole_command() {
    let script = |name: &str| format!("python - <<E\n{name}()\nE");
    let chat = Chat::default().run(&script("other"), "ok").run(&script("show"), &code(1..=40));
    assert_eq!(chat.run(&script("show"), &code(1..=40)).last(), "[40 lines same as in earlier run of this command]\n");
}

#[test]
fn a_legend_stays_above_the_new_rows_that_it_explains() {
    let rows = |count: usize| (0..count).map(|n| format!("package/number/{n} 0.{n}s\n")).collect::<String>();
    let output = |count: usize| format!("[each row: a package and its time]\n{}", rows(count));
    let shown = Chat::default().run("./a", &output(20)).run("./b", &output(22)).last();
    assert!(shown.starts_with("[each row: a package and its time]\n[20 lines same as"), "{shown}");
}

#[test]
fn a_short_passage_that_another_file_shares_stays() {
    let chat = || Chat::default().read("a.rs", &code(1..=40));
    assert_eq!(chat().read("b.rs", &code(1..=5)).last(), code(1..=5));
    assert_eq!(chat().read("a.rs", &code(1..=5)).last(), "[5 lines same as start of earlier Read of this file]\n");
    assert_eq!(chat().read("b.rs", &code(1..=40)).last(), "[40 lines same as in earlier Read of a.rs]\n");
}

#[test]
fn a_retrieved_original_and_a_result_already_sent_stay_whole() {
    let text = code(1..=40);
    assert_eq!(Chat::default().read("a.rs", &text).call("ccrRetrieve", json!({}), &text).last(), text);
    let mut chat = Chat::default().read("a.rs", &text).read("a.rs", &text);
    chat.entries[3].open = false;
    assert_eq!(chat.rewrites(), []);
}

#[test]
fn other_line_ends_or_indentation_are_other_lines() {
    for changed in [code(1..=40).replace('\n', "\r\n"), prefixed("  ", &code(1..=40))] {
        assert_eq!(Chat::default().read("a.rs", &code(1..=40)).read("a.rs", &changed).last(), changed);
    }
}

#[test]
fn one_line_many_times_over_is_one_reference() {
    let text = "the same line again\n".repeat(100_000);
    let chat = Chat::default().read("a.txt", &text).read("a.txt", &text);
    assert_eq!(chat.last(), "[100000 lines same as in earlier Read of this file]\n");
}

#[test]
fn a_lone_brace_is_no_context() {
    let file = |middle: &str| numbered(1, &(code(1..=20) + "}\n" + middle + "\n\n" + &code(21..=40)));
    let shown = Chat::default().read("a.rs", &file("old();")).read("a.rs", &file("new();")).last();
    assert_eq!(
        shown,
        "[lines 1-21 same as in earlier Read of this file]\n    22→new();\n[lines 23-43 same as there]\n"
    );
}

#[test]
fn a_confirmation_spells_out_its_path_once() {
    let said = "The file /home/dev/shop/a.rs has been updated successfully.";
    let twice = |tool: &str| {
        let call = |chat: Chat| chat.call(tool, json!({"file_path": "/home/dev/shop/a.rs"}), said);
        assert_eq!(call(Chat::default()).last(), said);
        call(call(Chat::default())).last()
    };
    assert_eq!(twice("Edit"), "The file has been updated successfully.");
    assert_eq!(twice("Read"), said);
}

/// What a reader gets by following the references of `shown` into `old`.
fn follow(shown: &str, old: &str) -> String {
    let old: Vec<_> = old.split_inclusive('\n').collect();
    let mut whole = String::new();
    for line in shown.split_inclusive('\n') {
        let Some(reference) = line.strip_prefix("[line") else {
            whole.push_str(line);
            continue;
        };
        let numbers: Vec<usize> = reference.split([' ', '-']).filter_map(|word| word.parse().ok()).collect();
        let (first, last, there) = match numbers[..] {
            _ if reference.starts_with(' ') => (numbers[0], numbers[0], numbers[numbers.len() - 1]),
            [first, last] => (first, last, first),
            [first, last, there, _] => (first, last, there),
            _ => panic!("{line}"),
        };
        whole += &numbered(first, &old[there - 1..=there - 1 + last - first].concat());
    }
    whole
}

fn file() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        (0..40usize, 0..25usize).prop_map(|(first, more)| code(first..=first + more)),
        "(\\}\n|\n|漢字\n|12\tx\n){1,4}",
        Just("long 漢 ".repeat(40) + "\n"),
    ];
    proptest::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn following_the_references_gives_the_file_back(old in file(), new in file()) {
        let chat = Chat::default().read("a.rs", &numbered(1, &old)).read("a.rs", &numbered(1, &new));
        prop_assert_eq!(follow(&chat.last(), &old), numbered(1, &new));
    }

    #[test]
    fn a_result_does_not_depend_on_later_ones(texts in proptest::collection::vec(file(), 3..6)) {
        let chat = |texts: &[String]| texts.iter().fold(Chat::default(), |chat, text| chat.run("./show", text));
        prop_assert!(chat(&texts).rewrites().starts_with(&chat(&texts[..texts.len() - 1]).rewrites()));
    }
}
