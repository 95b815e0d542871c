//! The call decides what may be done to a text, and its looks do not.

use std::sync::Arc;

use super::*;
use crate::block::{Origin, Outcome};

const CODE: &str = "def total(rows):\n    return sum(rows)\n";

fn pytest() -> String {
    let tests = lines(30, |n| format!("tests/test_till.py::test_{} PASSED [ 50%]", name(n)));
    format!("===== test session starts =====\ncollected 30 items\n\n{tests}===== 30 passed in 0.12s =====\n")
}

fn ticks(what: &str) -> String {
    lines(12, |n| format!("    ✓ {what} {} (4 ms)", name(n)))
}

#[test]
fn an_unknown_programs_output_goes_as_it_came() {
    let outputs = [
        lines(60, |n| format!("{:<12}{:>8}   up", name(n), n * 37)),
        lines(60, |n| format!("step={n} loss=0.{} seen={}", 900 - n, n * 20)),
        lines(60, |n| format!("src/app/{}.py", name(n))),
        lines(60, |n| format!("src/a.py:{n}:1: E501 line too long")),
        lines(60, |n| format!("│   ├── {}", name(n))),
        lines(300, |n| format!("{} INFO served /items/{n}", clock(n))),
        lines(30, |n| format!("    at read (/app/node_modules/qs/parse.js:{n}:3)")),
        lines(30, |n| format!("✔ seeded {} (3ms)", name(n))),
    ];
    for command in
        ["./report", "python show.py", "npm run seed", "show() { pytest; }; show", "for n in 1; do find .; done"]
    {
        outputs.iter().for_each(|output| assert_eq!(&after(command, output), output, "{command}"));
    }
}

#[test]
fn with_no_call_the_form_decides() {
    assert_shows(&after("", &lines(30, |n| format!("test {} ... ok", name(n)))), &["30 passing tests"]);
    assert_shows(&after("", &lines(30, |n| format!("src/app/{}.py", name(n)))), &["src/app/: "]);
    assert_shows(&after("", &lines(300, |n| format!("{} INFO served /items/{n}", clock(n)))), &["of the full text]"]);
}

#[test]
fn a_tools_own_first_and_last_lines_say_which_lines_are_its_own() {
    let other = lines(12, |n| format!("db::{} PASSED", name(n)));
    let shown = after("make test", &[&*other, &pytest(), &other].concat());
    assert!(shown.starts_with(&other) && shown.contains(&format!("===\n{other}")), "{shown}");
    assert_shows(&shown, &["[… 30 passing tests]"]);
    let unclosed = pytest().replace("===== 30 passed in 0.12s =====\n", "");
    assert_eq!(after("make test", &unclosed), unclosed);
}

#[test]
fn a_filter_leaves_the_lines_of_the_next_step() {
    let jest = format!("PASS ./a.test.js\n{}Test Suites: 1 passed, 1 total\n", ticks("adds"));
    let shown = after("npx jest && node certs.js", &(jest + &ticks("expires")));
    assert_shows(&shown, &["[… 12 lines ticked as passing]", &ticks("expires")]);
}

#[test]
fn the_lines_that_grep_picked_are_never_folded() {
    let log = lines(3_000, |n| format!("{} INFO order {n} refunded", clock(n)));
    assert_eq!(after("docker logs shop 2>&1 | grep refunded", &log), log);
    assert_shows(&after("docker logs shop 2>&1 | tail -n 3000", &log), &["of the full text]"]);
}

#[test]
fn what_may_be_a_document_stays_whole_at_any_length() {
    let code = lines(4_000, |n| format!("def {}():\n    go()\n    on()\n", name(n)));
    let settings = lines(9_000, |n| format!("{} = {n}", name(n)));
    let notes = lines(2_000, |n| format!("The {} is kept in the cellar until the next delivery comes.", name(n)));
    [code, settings, notes].iter().for_each(|text| assert_eq!(&after("./show", text), text));
}

#[test]
fn a_polls_result_belongs_to_the_command_that_it_polls() {
    let start =
        |command: &str| Arc::new(Origin::call("exec_command", &serde_json::json!({ "cmd": command }).to_string()));
    let poll = Origin::call("write_stdin", r#"{"session_id": 7, "chars": ""}"#);
    let passes = lines(20, |n| format!("(pass) cart > {} [0.10ms]", name(n)));
    let shown = |origin: Origin, body: &str| {
        let raw = format!("Process running with session ID 7\nOutput:\n{body}");
        run(&Block::new(origin.into(), Outcome::default(), &raw), Options::default(), Catalogue::builtin(), true).text
    };
    assert_eq!(shown(poll.polling(&start("bun test")), &passes), "[… 20 passing tests]\n");
    let behind_a_script = shown(poll.polling(&start("bun run check")), &format!("src/cart.test.ts:\n{passes}"));
    assert_eq!(behind_a_script, "src/cart.test.ts:\n[… 20 passing tests]\n");
    assert_eq!(shown(poll.polling(&start("./report")), &passes), passes);
    assert_eq!(shown(poll.clone(), &passes), passes);
    assert_eq!(poll.polled_session().as_deref(), Some("Process running with session ID 7"));
    assert_eq!(Origin::call("write_stdin", r#"{"session_id": 7, "chars": "ls\n"}"#).polled_session(), None);
}

fn kinds(command: &str, output: &str, failed: bool) -> Option<Vec<Kind>> {
    let block = Block::new(Arc::new(Origin::shell(command)), Outcome { failed, exit_code: None }, output);
    block.parts().map(|parts| parts.iter().map(|(_, part)| part.kind).collect())
}

#[test]
fn each_part_between_echoed_headings_has_its_own_kind() {
    let command = "cat a.py; echo '--- hits'; grep -rn sum .; echo -e '\\n== tests'; pytest -v";
    let output = format!("{CODE}--- hits\n./a.py:2:    return sum(rows)\n\n== tests\n{}", pytest());
    assert_eq!(kinds(command, &output, true).unwrap(), [Kind::Source, Kind::Search, Kind::Log]);
}

#[test]
fn a_tools_own_first_or_last_line_parts_it_from_a_file() {
    assert_eq!(kinds("cat a.py && pytest -v", &[CODE, &pytest()].concat(), false).unwrap(), [Kind::Source, Kind::Log]);
    assert_eq!(kinds("pytest -v; cat a.py", &[&pytest(), CODE].concat(), false).unwrap(), [Kind::Log, Kind::Source]);
    assert_eq!(kinds("cat old.txt && pytest -v", &pytest().repeat(2), false), None);
}

#[test]
fn in_doubt_nothing_is_parted() {
    let command = "cat a.yaml && echo --- && make";
    assert_eq!(kinds(command, "a: 1\n---\nb: 2\n---\nbuilt\n", false), None, "the file holds the heading");
    assert_eq!(kinds(command, "a: 1\n---\nb: 2\n", true), None, "the heading may never have been echoed");
    assert_eq!(kinds("for f in *.py; do cat $f; test -x $f && echo runs; make; done", "x\nruns\ny\n", false), None);
    assert_eq!(kinds("cat a; echo one; make; echo two; cat b", "two\nx\none\ny\n", false), None, "out of order");
}

#[test]
fn a_file_beside_a_log_that_is_cut_keeps_every_line() {
    let file = pytest().replace("=====", "#");
    let shown = after("pytest -v; echo '== file'; sed -n 1,40p notes.md", &format!("{}== file\n{file}", pytest()));
    assert_shows(&shown, &["[… 30 passing tests]", &format!("\n== file\n{file}")]);
}

#[test]
fn a_second_searchs_hits_do_not_come_under_the_first_ones_file() {
    let first = lines(4, |n| format!("src/queue.py:{}:retry({n})", n + 10));
    let second = lines(4, |n| format!("{}:retry({n})", n + 40));
    for (echo, between) in [("echo", "\n"), ("echo ---", "---\n"), ("grep o m.txt", "one\ntwo\n")] {
        let shown =
            after(&format!("grep -rn retry src; {echo}; grep -n retry a.py"), &[&*first, between, &second].concat());
        assert!(shown.starts_with(&first), "{shown}");
    }
}
