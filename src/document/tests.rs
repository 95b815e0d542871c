use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::block::Block;
use crate::testing::lines;
use crate::tokens::count;

const PATCH: &str = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n import os\n-x = 1\n+x = 2\n";

fn document(command: &str, text: &str) -> Document {
    Document::new(Block::from_shell(command, text).into())
}

fn applied(command: &str, text: &str, edits: Vec<Edit>) -> Result<String, Violation> {
    let mut document = document(command, text);
    document.whole(true).apply("test", edits).map(|()| document.text().to_string())
}

fn plain(text: &str) -> Vec<NewLine> {
    vec![NewLine::new(text, Role::Plain)]
}

#[test]
fn no_edit_changes_or_cuts_a_line_of_a_file_or_a_patch() {
    for (command, text, line) in
        [("cat a.py", "x = 1\nx = 1\n", 0..2), ("git diff", PATCH, 5..7), ("./run", PATCH, 5..7)]
    {
        let restyled = Edit::restyle(line.clone(), "a\nb".into());
        for edit in [
            Edit::layout(line.clone(), plain("x")),
            Edit::omit(line.clone(), "x"),
            Edit::cut(line.clone(), plain("x")),
            restyled,
        ] {
            assert_eq!(applied(command, text, vec![edit]), Err(Violation::ExactLine));
        }
        assert_eq!(applied(command, text, vec![Edit::gap(line)]).as_deref(), Ok(text));
    }
}

#[test]
fn a_hit_may_lose_its_path_and_not_its_text() {
    let layout = |new| applied("grep -rn x .", "a.py:1:x  = 1\n", vec![Edit::layout(0..1, plain(new))]);
    assert_eq!(layout("a.py\n1\tx  = 1").as_deref(), Ok("a.py\n1\tx  = 1\n"));
    assert_eq!(layout("a.py\n1\tx = 1"), Err(Violation::ExactLine));
}

#[test]
fn a_reference_cannot_take_the_heading_of_a_line_that_stays() {
    let refer = |lines| applied("git diff", PATCH, vec![Edit::reference(lines, "[as above]".into(), 0)]);
    assert_eq!(refer(0..5), Err(Violation::Heading));
    assert!(refer(4..6).is_ok() && refer(0..7).is_ok());
}

#[test]
fn a_gap_keeps_headings_and_counts_its_failures() {
    let text = format!(
        "{}=== second ===\n{}end\n",
        lines(20, |n| format!("step {n}")),
        lines(20, |n| format!("step {n}: error"))
    );
    let expected = "step 0\n[… lines 2-20 of the full text]\n=== second ===\n[… lines 22-41 of the full text, 20 with a failure]\nend\n";
    assert_eq!(applied("./run", &text, vec![Edit::gap(1..41)]).as_deref(), Ok(expected));
}

#[test]
fn a_gap_has_the_originals_numbers_after_other_edits_and_none_inside_a_layout() {
    let mut document = document("./run", &lines(40, |n| format!("step {n}")));
    document
        .whole(true)
        .apply("test", vec![Edit::omit(0..10, "10 steps"), Edit::layout(30..40, plain("a\nb\nc"))])
        .unwrap();
    let gap = |lines| {
        let mut document = document.clone();
        document.whole(true).apply("test", vec![Edit::gap(lines)]).unwrap();
        document.text().to_string()
    };
    assert!(gap(2..21).contains("step 10\n[… lines 12-30 of the full text]\na\n"));
    assert!(gap(2..22).contains("step 10\n[… 20 lines]\nb\n"));
}

#[test]
fn a_cut_needs_a_model_that_can_retrieve_and_a_note() {
    assert_eq!(
        document("./run", "a\nb\n").whole(false).apply("test", vec![Edit::omit(0..1, "a")]),
        Err(Violation::CannotRetrieve)
    );
    assert_eq!(applied("./run", "a\nb", vec![Edit::cut(0..1, Vec::new())]), Err(Violation::NoNote));
    let noted = vec![Edit::cut(0..1, Vec::new()), Edit::summary(2, "hints")];
    assert_eq!(applied("./run", "a\nb", noted).as_deref(), Ok("b\n[… left out in places above: hints]"));
}

#[test]
fn a_count_is_made_from_the_lines_that_it_replaces() {
    assert_eq!(
        applied("./run", "a\na\na\n", vec![Edit::repeat(0..3, 1)]).as_deref(),
        Ok("a\n[line above: 2 more times]\n")
    );
    assert_eq!(applied("./run", "a\na\nb\n", vec![Edit::repeat(0..3, 1)]), Err(Violation::NotRepeated));
    assert_eq!(applied("./run", "a\nb\n", vec![Edit::omit(1..2, "b"), Edit::omit(0..1, "a")]), Err(Violation::Range));
}

proptest! {
    #![proptest_config(crate::testing::seeded(500))]

    #[test]
    fn counting_only_the_difference_gives_the_exact_total(
        old in vec("(| |\t|/|\r|\u{a0}|a|B|7|\\.|'s|é| word){0,4}", 1..40),
        ending in "\n?",
        changes in vec((0..12_usize, 0..3_usize, "(| |/|x|\\)|\n){0,3}"), 1..3),
    ) {
        let before = document("./run", &(old.join("\n") + &ending));
        let (mut after, mut at) = (before.clone(), 0);
        let edit = |(skip, length, text): &(usize, usize, String)| {
            let start = before.len().min(at + skip);
            at = before.len().min(start + length);
            Edit::layout(start..at, if text.is_empty() { Vec::new() } else { plain(text) })
        };
        let edits = changes.iter().map(edit).collect();
        if after.whole(true).apply("test", edits).is_ok() && let Some(difference) = after.difference(&before) {
            prop_assert_eq!(count(before.text()) + count(&difference.added), count(after.text()) + count(&difference.removed));
        }
    }
}
