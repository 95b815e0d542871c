//! `wring explain`

use serde_json::json;

use crate::harness::{Chat, Home, failing_pytest, rows, source_file};

#[track_caller]
fn assert_says(output: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(output.contains(phrase), "{phrase} is not in:\n{output}");
    }
}

#[test]
fn it_shows_the_kind_the_wrapper_the_filter_and_each_stage_and_stores_nothing() {
    let home = Home::new();
    let shown = home.stdout(&["explain", "--command", "pytest -v"], format!("Exit code 1\n{}", failing_pytest(99)));
    assert_says(&shown, &["kind     log", "exit code 1", "wrapper  Exit code 1\\n…", "filter   pytest"]);
    assert_says(&shown, &["- tests/test_cart.py::test_total[0] PASSED", "more lines (see --full)", "+ [shortened"]);
    assert_says(&shown, &["stage headroom: unchanged, as the engine does not take this log text"]);
    assert!(!home.state_dir().exists());

    let full = home.stdout(&["explain", "--full", "--command", "pytest -v"], failing_pytest(99));
    assert_says(&full, &["- tests/test_cart.py::test_total[50] PASSED"]);
}

#[test]
fn each_stage_that_did_nothing_says_why() {
    let pipeline = "
stages:
  asleep: { engine: rtk, inputs: input, config: { enabled: false } }
  picky:  { engine: rtk, inputs: asleep, when: { kind: diff } }
  many:   { engine: headroom, inputs: picky, config: { sampleRows: 200 } }
  few:    { engine: headroom, inputs: picky, config: { sampleRows: 5 } }
  ccr:    { engine: ccr, inputs: [many, few] }
  late:   { engine: dedup, inputs: ccr }
output: late";
    let shown = Home::new().write("p.yaml", pipeline).stdout(&["explain", "--pipeline", "p.yaml"], rows(1000));
    assert_says(&shown, &["stage asleep (rtk): unchanged, as it has `enabled: false`", r#"hold: {"kind":["diff"]}"#]);
    assert_says(&shown, &["stage many (headroom): unchanged, as another branch", "kept 10/1000 rows", "may not cut"]);
}

#[test]
fn a_result_is_explained_with_the_conversation_before_it() {
    let chat = Chat::new().read("a.py", &source_file(40)).call("list", json!({}), &rows(999));
    let (home, body) = (Home::new(), chat.read("a.py", &source_file(40)).body().to_string());
    let last = home.stdout(&["explain"], &body);
    assert_says(&last, &["3 of 3", "Read a.py", "kind     source", "- def price_in_zone_0"]);
    assert!(!last.contains("stage dedup: unchanged"), "{last}");
    assert_says(&home.stdout(&["explain", "--result", "2", "--full"], &body), &["kind     json", "kept 200/999"]);
    assert_eq!(home.stdout(&["explain", "--list"], &body).lines().count(), 4);
    assert_says(&home.write("r.json", body).failure(&["explain", "r.json", "--result", "4"]), &["only 3 tool results"]);
}

#[test]
fn colour_is_ours_alone_and_no_color_removes_it() {
    let home = Home::new();
    home.write("out.txt", format!("\x1b]0;title\x07\x1b[2Jstart\r\n{}", failing_pytest(99)));
    let run = |variables: &[(&str, &str)]| {
        let mut command = home.command(&["explain", "out.txt", "--command", "pytest \x1b[2J"]);
        String::from_utf8(command.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
    };
    let coloured = run(&[("CLICOLOR_FORCE", "1")]);
    assert_says(&coloured, &["\x1b[31m- \\e]0;title\\u{7}\\e[2Jstart\\r\x1b[0m", "\x1b[32m+ "]);
    assert!(!coloured.contains("\x1b[2J") && !coloured.contains(['\x07', '\r']));
    assert!(!run(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!run(&[]).contains('\x1b'));
}
