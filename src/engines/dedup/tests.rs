//! Conversations, and what the model sees of their last results.

use std::ops::RangeInclusive;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::block::{Block, Origin, Outcome};
use crate::engines::headroom::Headroom;
use crate::engines::rtk::{Catalogue, Options, Rtk};
use crate::engines::{Context, Loss, PartEngine, Rewrite, Shown};

#[derive(Default)]
struct Chat {
    entries: Vec<Entry>,
    /// The stages before this one.
    engines: Vec<Box<dyn PartEngine>>,
}

impl Chat {
    fn with_layouts() -> Self {
        let rtk = Rtk::new(Options::default(), Catalogue::empty().into());
        Self { engines: vec![Box::new(rtk), Box::new(Headroom::default())], ..Self::default() }
    }

    /// Adds a call and its new result.
    fn call(mut self, tool: &str, arguments: Value, output: &str) -> Self {
        let block = Block::new(Arc::new(Origin::call(tool, &arguments.to_string())), Outcome::default(), output);
        let mut document = Document::new(block.clone().into());
        let context = Context { block: &block, may_cut: true, principal: "local" };
        for engine in self.engines.iter().filter(|engine| engine.wants(&block)) {
            engine.edit(&mut document.whole(true), &context).unwrap();
        }
        document.take_techniques();
        let turn = self.entries.len() / 2;
        for shown in [Shown::call(block.origin.clone(), 0), Shown::result(&block, document.text().clone(), 0)] {
            let open = shown.kind.is_some();
            let call = open.then_some(turn * 2);
            self.entries.push(Entry {
                shown: Arc::new(shown),
                document: open.then(|| document.clone()),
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
        let edited = Dedup::default().edit(&Conversation { entries: &self.entries, may_cut: true }).unwrap();
        edited.into_iter().filter_map(|(at, document)| Some((at, crate::testing::rewrite_of(document)?))).collect()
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
    [lines 1-19 same as in the previous Read of this file]
        20→let total_20 = add(total, 20);
        21→check();
        22→let total_21 = add(total, 21);
    [lines 23-41 same as lines 22-40 in the previous Read of this file]
    ");
    let [(3, Rewrite { targets, loss: Loss::None, .. })] = &chat.rewrites()[..] else { panic!("one rewrite") };
    assert_eq!(targets, &[1]);
}

#[test]
fn lines_match_across_gutters() {
    let colons: String = code(10..=30).lines().zip(10..).map(|(line, n)| format!("{n}: {line}\n")).collect();
    let chat = || Chat::default().run("cd app && nl -ba a.rs", &numbered(1, &code(1..=40)).replace('→', "\t"));
    assert_eq!(
        chat().call("read", json!({"filePath": "a.rs"}), &colons).last(),
        "[lines 10-30 same as in the previous output of `nl -ba a.rs`]\n"
    );
    assert!(chat().run("awk '{print NR\": \"$0}' a.rs", &colons).last().starts_with("[lines 10-30 same as"));
    let printed = chat().run("sed -n 10,30p a.rs", &code(10..=30));
    assert_eq!(printed.last(), "[21 lines same as lines 10-30 in the previous output of `nl -ba a.rs`]\n");
}

#[test]
fn a_place_without_line_numbers_is_quoted() {
    let chat = Chat::default().run("cat a.rs", &code(1..=40)).run("sed -n 20,30p a.rs", &code(20..=30));
    insta::assert_snapshot!(chat.last(), @r#"[11 lines same as in the previous output of `cat a.rs`, from "let total_20…" to "let total_30…"]"#);
}

#[test]
fn a_line_that_the_target_has_twice_is_not_quoted() {
    let test = |steps| format!("let client = connect();\n{}client.close();\n", code(steps));
    let chat = Chat::default().run("cat t.rs", &format!("// tests\n{}{}// end\n", test(1..=9), test(11..=19)));
    insta::assert_snapshot!(chat.run("cat u.rs", &test(11..=19)).last(), @r#"
    let client = connect();
    [9 lines same as in the previous output of `cat t.rs`, from "let total_11…" to "let total_19…"]
    client.close();
    "#);
}

#[test]
fn numbers_that_the_target_has_twice_do_not_locate() {
    let (a, b) = (numbered(1, &code(1..=20)), numbered(1, &code(21..=40)));
    let shown = Chat::default().run("nl a.rs; nl b.rs", &(a + &b)).run("nl c.rs", &b).last();
    assert!(shown.ends_with("`nl a.rs; nl b.rs`, from \"let total_21…\" to its end]\n"), "{shown}");
}

#[test]
fn calls_are_not_counted_where_readers_could_count_differently() {
    let version = |first: usize| numbered(1, &code(first..=first + 19));
    let last_after = |paths: [&str; 3]| {
        let reads = paths.iter().zip([100, 200, 300]);
        reads
            .fold(Chat::default(), |chat, (path, first)| chat.read(path, &version(first)))
            .read("src/a.rs", &version(200))
            .last()
    };
    assert_eq!(last_after(["src/a.rs"; 3]), "[lines 1-20 same as in the 2nd Read of this file]\n");
    assert!(last_after(["/app/src/a.rs", "src/a.rs", "src/a.rs"]).ends_with("this file before the previous one]\n"));
    assert_eq!(last_after(["/app/src/a.rs", "src/a.rs", "/app/src/a.rs"]), version(200));
}

#[test]
fn a_reference_needs_no_counting_past_three_and_stands_for_four_lines_or_more() {
    let last_like = |run: usize| {
        let output = |run: usize| code(run * 100..=run * 100 + 19);
        (0..9).chain([run]).fold(Chat::default(), |chat, run| chat.run("cat a.rs", &output(run))).last()
    };
    assert_eq!(last_like(2), "[20 lines same as all of the 3rd run of this command]\n");
    assert_eq!(last_like(7), "[20 lines same as all of the run of this command before the previous one]\n");
    assert_eq!(last_like(3), code(300..=319));
    let long = prefixed(&"a long start ".repeat(20), &code(1..=3));
    assert_eq!(Chat::default().read("a.rs", &long).read("a.rs", &long).last(), long);
}

#[test]
fn a_read_of_part_of_a_file_is_named_by_its_offset() {
    let part = |first: usize| numbered(first, &code(first..=first + 19));
    let read = |chat: Chat, first| chat.call("Read", json!({"file_path": "a.rs", "offset": first}), &part(first));
    let shown = [100, 200, 300, 200].into_iter().fold(Chat::default(), read).last();
    assert_eq!(shown, "[lines 200-219 same as in the previous Read of this file with offset 200]\n");
}

#[test]
fn a_file_that_would_be_a_jigsaw_is_sent_whole_and_later_reads_refer_to_that_copy() {
    let version = |changes: usize| {
        let part = |n: usize| code(n * 20..=n * 20 + 19) + if n < changes { "check();\n" } else { "" };
        numbered(1, &(0..20).map(part).collect::<String>())
    };
    let chat = Chat::default().read("a.rs", &version(0)).read("a.rs", &version(19));
    assert_eq!(chat.last(), version(19));
    assert!(chat.read("a.rs", &version(20)).last().starts_with("[lines 1-419 same as in the previous Read"));
}

#[test]
fn a_repeat_note_keeps_the_lines_that_it_counts() {
    let output = |times: usize| {
        crate::testing::lines(20, |n| format!("step {n} of the set-up"))
            + &"still waiting for the lock\n".repeat(times)
            + "end\n"
    };
    let shown = Chat::with_layouts().run("./a", &output(6)).run("./a", &output(10)).last();
    assert!(shown.ends_with("]\nstill waiting for the lock\n[line above: 9 more times]\nend\n"), "{shown}");
}

#[test]
fn the_agents_own_writing_is_a_target() {
    let (text, listing) = (code(1..=20), numbered(1, &code(1..=20)));
    let patch = format!("*** Begin Patch\n*** Add File: src/a.rs\n{}*** End Patch", prefixed("+", &text));
    for (tool, arguments, name) in [
        ("Write", json!({"file_path": "src/a.rs", "content": text}), "all of your previous Write of this file]"),
        ("apply_patch", json!({"input": patch}), "in your previous apply_patch of src/a.rs, from"),
        ("Bash", json!({"command": format!("cat > a.rs <<E\n{text}E")}), "in your previous `cat > a.rs <<E…`, from"),
    ] {
        let shown = Chat::default().call(tool, arguments, "Done.").read("src/a.rs", &listing).last();
        assert!(shown.starts_with(&format!("[lines 1-20 same as {name}")), "{shown}");
    }
    let edit = json!({"file_path": "a.rs", "old_string": "", "new_string": text});
    let shown = Chat::default().call("Edit", edit, &format!("Updated a.rs:\n{listing}")).last();
    assert!(
        shown.starts_with("Updated a.rs:\n") && shown.ends_with("-20 same as all of new_string of this call]\n"),
        "{shown}"
    );
}

#[test]
fn removed_lines_are_never_taken_for_the_files() {
    let patch = format!("diff --git a/a.rs b/a.rs\n@@ -1,20 +0,0 @@\n{}", prefixed("-", &code(1..=20)));
    assert_eq!(Chat::default().run("git diff", &patch).read("b.rs", &code(1..=20)).last(), code(1..=20));
    let shown = Chat::default().read("a.rs", &numbered(1, &code(1..=20))).run("git diff", &patch).last();
    assert!(shown.ends_with("[20 removed lines same as lines 1-20 in the previous Read of a.rs]\n"), "{shown}");
}

#[test]
fn a_failing_run_still_shows_that_it_fails() {
    let steps = |name: &str| (0..20).map(|n| format!("{name} step {n} of the suite\n")).collect::<String>();
    let output = steps("set-up") + "FAILED test_total: 3 != 4\n" + &steps("clean-up") + "20 passed, 1 not\n";
    insta::assert_snapshot!(Chat::default().run("./check", &output).run("./check", &output).last(), @r#"
    set-up step 0 of the suite
    [19 lines same as in the previous run of this command, from "set-up step 1 of…" to "set-up step 19…"]
    FAILED test_total: 3 != 4
    [20 lines same as in the previous run of this command, from "clean-up step 0…" to "clean-up step 19…"]
    20 passed, 1 not
    "#);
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
    assert!(shown.contains("]\nb.rs\n[19 numbered lines") && shown.ends_with("900\tcalm()\n"), "{shown}");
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
    let expected =
        "[lines 1-40 same as in the 1st Read of this file]\n[lines 41-80 same as in the previous Read of this file]\n";
    assert_eq!(chat.last(), expected);

    chat.entries.iter_mut().for_each(|entry| entry.stable = false);
    assert_eq!(chat.rewrites(), []);
}

#[test]
fn runs_are_counted_by_their_whole_command() {
    let script = |name: &str| format!("python - <<E\n{name}()\nE");
    let chat = Chat::default().run(&script("other"), "ok").run(&script("show"), &code(1..=40));
    assert_eq!(
        chat.run(&script("show"), &code(1..=40)).last(),
        "[40 lines same as all of the previous run of this command]\n"
    );
}

#[test]
fn a_heading_stays_above_the_new_rows_under_it() {
    let rows = |count: usize| (0..count).map(|n| format!("package/number/{n} 0.{n}s\n")).collect::<String>();
    let output = |count: usize| format!("packages:\n{}", prefixed("  ", &rows(count)));
    let shown = Chat::default().run("./a", &output(20)).run("./b", &output(22)).last();
    assert!(shown.starts_with("packages:\n[20 lines same as"), "{shown}");
}

#[test]
fn a_new_hit_stays_under_its_own_file() {
    let hit =
        |n: usize| format!("/home/dev/projects/shop/{}.rs:{n}0:call({n}, with, more)", crate::testing::name(n / 10));
    let search = |chat: Chat, count| chat.run("rg -n call /home", &crate::testing::lines(count, hit));
    let shown = search(search(Chat::with_layouts(), 59), 60).last();
    assert!(shown.contains(" same as "), "{shown}");
    assert_eq!(
        shown.lines().rfind(|line| line.ends_with(".rs")),
        Some(&*format!("/home/dev/projects/shop/{}.rs", crate::testing::name(5)))
    );
}

#[test]
fn a_changed_row_stays_under_its_own_header() {
    let stock = |free: usize| {
        let table = |key: &str| {
            Vec::from_iter(
                (0..40).map(|n| json!({"id": format!("{key}-{n}-of-the-stock-in-the-main-hall"), key: if n == 20 && key == "free" { free } else { n }})),
            )
        };
        json!({"old": table("held"), "new": table("free")}).to_string()
    };
    let shown = Chat::with_layouts().run("gh api stock", &stock(1)).run("gh api stock", &stock(999)).last();
    let (above, _) = shown.split_once(" 999\n").unwrap();
    assert!(above.contains("columns: id free\n") && above.contains(" same as "), "{shown}");
}

#[test]
fn a_note_of_a_cut_is_never_inside_a_reference() {
    let log = |middle: usize| {
        let total = |n: usize| if (600..900).contains(&n) { n * middle % 7 } else { n % 7 };
        crate::testing::lines(1_500, |n| format!("order {n} was settled with a total of {}", total(n)))
    };
    let shown = Chat::with_layouts().run("docker logs shop", &log(1)).run("docker logs shop", &log(2)).last();
    assert!(shown.contains(" same as ") && shown.contains(" of the full text]"), "{shown}");
    let cut = format!("{}…900 tokens truncated…\n{}", code(1..=20), code(21..=40));
    assert!(
        Chat::default().run("cat a.rs", &cut).run("cat a.rs", &cut).last().contains("]\n…900 tokens truncated…\n[")
    );
}

#[test]
fn a_files_own_numbers_are_not_line_numbers() {
    let (without, with) = (code(1..=20), numbered(1, &code(1..=20)).replace('→', "\t"));
    assert_eq!(Chat::default().run("cat a.tsv", &with).run("cat b.tsv", &without).last(), without);
    assert_eq!(Chat::default().run("cat b.tsv", &without).run("cat a.tsv", &with).last(), with);
    let times = crate::testing::lines(20, |n| format!("{n}:let total_{n} = add(total, {n});"));
    assert_eq!(Chat::default().run("cat b.txt", &without).run("grep total c.txt", &times).last(), times);
}

#[test]
fn a_read_that_refers_to_a_diff_can_be_retrieved() {
    let patch = format!("diff --git a/a.rs b/a.rs\n@@ -0,0 +1,40 @@\n{}", prefixed("+", &code(1..=40)));
    let rewrites = Chat::default().run("git diff", &patch).read("a.rs", &numbered(1, &code(1..=40))).rewrites();
    assert_eq!(rewrites[0].1.loss, Loss::Cut);
}

#[test]
fn a_patchs_confirmation_lists_its_files_once() {
    let patch = json!({"input": "*** Begin Patch\n*** Update File: src/a.rs\n@@\n-a\n+b\n*** End Patch"});
    let twice = |said: &str| {
        let call = |chat: Chat| chat.call("apply_patch", patch.clone(), said);
        assert_eq!(call(Chat::default()).last(), said);
        call(call(Chat::default())).last()
    };
    assert_eq!(twice("Success. Updated the following files:\nM src/a.rs\n"), "Success.\n");
    let other = "Success. Updated the following files:\nM src/a.rs\nD src/b.rs\n";
    assert_eq!(twice(other), other);
}

#[test]
fn a_short_passage_that_another_file_shares_stays() {
    let chat = || Chat::default().read("a.rs", &code(1..=40));
    assert_eq!(chat().read("b.rs", &code(1..=5)).last(), code(1..=5));
    assert!(chat().read("a.rs", &code(1..=5)).last().starts_with("[5 lines same as in the previous Read of this file"));
    assert_eq!(chat().read("b.rs", &code(1..=40)).last(), "[40 lines same as all of the previous Read of a.rs]\n");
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
    assert_eq!(chat.last(), "[100000 lines same as all of the previous Read of this file]\n");
}

#[test]
fn a_lone_brace_is_no_context() {
    let file = |middle: &str| numbered(1, &(code(1..=20) + "}\n" + middle + "\n\n" + &code(21..=40)));
    let shown = Chat::default().read("a.rs", &file("old();")).read("a.rs", &file("new();")).last();
    assert_eq!(
        shown,
        "[lines 1-21 same as in the previous Read of this file]\n    22→new();\n[lines 23-43 same as in the previous Read of this file]\n"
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
    assert_eq!(twice("Edit").replacen("The file ", "The file /home/dev/shop/a.rs ", 1), said);
    assert_eq!(twice("Read"), said);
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
    fn a_result_does_not_depend_on_later_ones(texts in proptest::collection::vec(file(), 3..6)) {
        let chat = |texts: &[String]| texts.iter().fold(Chat::default(), |chat, text| chat.run("./show", text));
        prop_assert!(chat(&texts).rewrites().starts_with(&chat(&texts[..texts.len() - 1]).rewrites()));
    }
}
