mod layout;
mod properties;
mod sampling;
mod tables;

use serde_json::{Value, json};

use super::*;

fn run(engine: &Headroom, kind: Kind, text: &str, may_cut: bool) -> Option<Rewrite> {
    let block = Block { kind, ..Block::from_shell("./report", text) };
    engine.rewrite(text, &Context { block: &block, may_cut, principal: "local" }).unwrap()
}

/// What the model sees where cuts are allowed.
fn shown(kind: Kind, text: &str) -> Rewrite {
    run(&Headroom::default(), kind, text, true).expect("a rewrite")
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap()
}

fn array(count: usize, row: impl FnMut(usize) -> Value) -> Value {
    (0..count).map(row).collect()
}

fn parts(rewrite: &Rewrite) -> Vec<&str> {
    match &rewrite.loss {
        Loss::Parts(parts) => parts.iter().map(|part| &*part.text).collect(),
        _ => Vec::new(),
    }
}

#[track_caller]
fn assert_shows(rewrite: &Rewrite, wanted: &[&str]) {
    for text in wanted {
        assert!(rewrite.text.contains(text), "{text:?} is not in:\n{}", rewrite.text);
    }
}

#[test]
fn an_unknown_option_is_refused() {
    assert_eq!(serde_json::from_value::<Headroom>(json!({"sampleRows": 5})).unwrap().sample_rows, 5);
    assert!(serde_json::from_value::<Headroom>(json!({"sample_rows": 5})).is_err());
}

#[test]
fn json_after_headers_is_found_and_the_rest_stays() {
    let body = pretty(&array(300, |id| json!({"id": id, "state": "up"})));
    let text = format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n{body}\n[done]\n");
    let rewrite = shown(Block::from_shell("curl -i localhost/hosts", &text).kind, &text);
    assert!(rewrite.text.starts_with("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n[JSON"));
    assert!(rewrite.text.ends_with("\n299]\n[done]\n"));
    assert_eq!(parts(&rewrite), [body]);
}

#[test]
fn files_and_logs_are_not_taken() {
    let wants = |command, text: &str| Headroom::default().wants(&Block::from_shell(command, text));
    let built = format!("built in 2s\n{}", pretty(&array(60, |id| json!({"id": id, "state": "up"}))));
    assert!(wants("make hosts", &built));
    assert!(!wants("make && cat package.json", &built));
    assert!(!wants("./server", &format!("{}\n", json!({"level": "info", "msg": "served ".repeat(200)})).repeat(5)));
}

#[test]
fn json_that_was_cut_short_is_left_alone() {
    let whole = pretty(&array(300, |id| json!({"id": id})));
    assert_eq!(run(&Headroom::default(), Kind::Json, &whole[..whole.len() - 9], true), None);
}
