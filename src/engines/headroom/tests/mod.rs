mod decode;
mod layout;
mod orders;
mod properties;
mod sampling;
mod tables;

use serde_json::{Value, json};

use super::*;
use crate::ccr::Original;
use crate::engines::{Loss, Rewrite};
use crate::testing::edit;

fn run(engine: &Headroom, kind: Kind, text: &str, may_cut: bool) -> Option<Rewrite> {
    let block = Block { kind, evidence: Evidence::Form, ..Block::from_shell("gh api report", text) };
    edit(engine, &block, may_cut)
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
    crate::testing::assert_shows(&rewrite.text, wanted);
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

fn hosts(count: usize) -> Value {
    array(count, |id| json!({"id": id, "state": "up", "port": 8000 + id}))
}

fn through(tool: &str, text: &str) -> Rewrite {
    let block = Block::new(crate::block::Origin::call(tool, "{}").into(), Default::default(), text);
    assert_eq!(block.kind, Kind::Json);
    edit(&Headroom::default(), &block, true).expect("a rewrite")
}

#[test]
fn json_that_was_cut_inside_a_key_is_not_read_as_rows() {
    let whole = hosts(300).to_string();
    let (head, tail) = (whole.find("ort\":8100").unwrap(), whole.find("ort\":8200").unwrap());
    for cut in ["…900 tokens truncated…", "[… 3400 characters]"] {
        assert_eq!(run(&Headroom::default(), Kind::Json, &[&whole[..head], cut, &whole[tail..]].concat(), true), None);
    }
}

#[test]
fn pythons_strings_keep_their_quotes_and_escapes() {
    let row = |id: usize| format!("{{'id': {id}, 'boss': {}}}", ["None", "'None'", r"'New\xa0York'"][id % 3]);
    let text = format!("[{}]", (0..30).map(row).collect::<Vec<_>>().join(", "));
    assert_shows(&through("query", &text), &["\n0 null\n1 \"None\"\n2 \"New\\u00a0York\"\n"]);
}

#[test]
fn a_scripts_json_stays_as_it_came_but_for_its_long_arrays_of_records() {
    let after = |value: Value| edit(&Headroom::default(), &Block::from_shell("./report", &pretty(&value)), true);
    assert_eq!(after(json!({"hosts": hosts(200), "ports": array(300, |n| json!(n))})), None);
    let rewrite = after(json!({"name": "app", "hosts": hosts(300), "next": null})).unwrap();
    assert!(rewrite.text.starts_with("{\n  \"name\": \"app\",\n  \"hosts\": \n[JSON array, reformatted]\n[200 of 300"));
    assert!(rewrite.text.ends_with("\n299 8299],\n  \"next\": null\n}"), "{}", rewrite.text);
}

#[test]
fn a_tools_json_is_laid_out_only_if_it_has_records() {
    let settings = pretty(&Value::from_iter((0..40).map(|n| (format!("key{n}"), json!([n, "on"])))));
    let block = Block::new(crate::block::Origin::call("query", "{}").into(), Default::default(), &settings);
    assert_eq!(edit(&Headroom::default(), &block, true), None);
    assert_shows(&through("query", &pretty(&hosts(30))), &["columns: id port"]);
}

#[test]
fn the_lines_of_a_cell_are_not_sampled() {
    let source = pretty(&array(300, |n| json!(format!("step_{n}(df)\n"))));
    assert!(run(&Headroom::default(), Kind::Json, &source, true).is_none_or(|rewrite| rewrite.loss == Loss::None));
}

#[test]
fn json_in_a_string_is_laid_out_and_its_echo_is_stated_once() {
    let rows = hosts(30);
    let result =
        json!({"content": [{"type": "text", "text": rows.to_string()}], "structuredContent": {"result": rows}});
    let rewrite = through("query", &result.to_string());
    assert_shows(&rewrite, &["(JSON in a string)", "\n29 8029]", "(the same as the first text)"]);
    assert_eq!(rewrite.text.matches("8029").count(), 1);
    assert_shows(&through("query", &json!(rows.to_string()).to_string()), &["\n29 8029]"]);
}

#[test]
fn a_file_in_a_string_is_not_laid_out() {
    let file = pretty(&hosts(30));
    let text = pretty(&json!({"path": "hosts.json", "text": file, "hosts": hosts(40)}));
    assert_shows(&through("query", &text), &[&crate::json::quote(&file)]);
}

#[test]
fn the_marker_of_an_escaped_array_retrieves_what_was_sent() {
    let rows = pretty(&hosts(300));
    let repr = format!("content=[TextContent(type='text', text='{}')]", rows.replace('\n', "\\n"));
    for sent in [repr, json!({"result": rows}).to_string()] {
        assert_eq!(parts(&through("query", &sent)), [&sent]);
    }
}

#[test]
fn the_note_says_what_made_a_row_unusual() {
    let mut rows = hosts(600);
    (rows[250]["state"], rows[300]["port"]) = (json!("draining"), json!(900_000));
    assert_shows(&shown(Kind::Json, &pretty(&rows)), &["and 2 unusual between them (rare state, extreme port)"]);
}

#[test]
fn pythons_rows_are_sampled_stored_as_they_came_and_queried() {
    let row = |id: usize| format!("{{'id': {id}, 'note': {}}}", if id == 150 { "\"can't pay\"" } else { "None" });
    let text = format!("[{}]", (0..300).map(row).collect::<Vec<_>>().join(", "));
    let rewrite = shown(Block::from_shell("python report.py", &text).kind, &text);
    assert_shows(&rewrite, &["[Python literal, reformatted", "can't pay"]);
    assert_eq!(parts(&rewrite), [&text]);
    let query = crate::ccr::Query { rows: Some("121".into()), ..Default::default() };
    assert!(query.apply(&text).unwrap().contains(r#"{"id": 120, "note": null}"#));
}

#[test]
fn a_notebook_loses_only_its_images() {
    let cell = |image: &str| json!({"source": ["plot(x,\n", "     y)"], "outputs": [{"data": {"image/png": image}}]});
    let image = "iVBORw0KGgo7".repeat(2_000);
    let text = pretty(&json!({"cells": [cell(&image), cell("AA==")], "nbformat": 4}));
    let rewrite = shown(Block::from_shell("cat plots.ipynb", &text).kind, &text);
    assert_eq!(rewrite.loss, Loss::Cut);
    assert_eq!(rewrite.text, text.replace(&format!("\"{image}\""), "[… 24002 characters of base64]"));
    assert_eq!(run(&Headroom::default(), Kind::Json, &text, false), None);
}

#[test]
fn an_apis_links_and_the_start_of_a_long_hunk_go_only_where_they_can_be_retrieved() {
    let mut user =
        json!({"login": "dev", "url": "https://api.example.com/users/dev", "html_url": "https://example.com/dev"});
    for name in ["followers", "following", "gists", "starred", "repos", "events"] {
        user[format!("{name}_url")] = json!(format!("https://api.example.com/users/dev/{name}"));
    }
    let hunk = format!("@@ -0,0 +1,90 @@\n{}+last()", crate::testing::lines(89, |n| format!("+step({n}, total)")));
    let text = pretty(&json!({"diff_hunk": hunk, "user": user, "original_start_line": 80, "original_line": 90}));
    let rewrite = shown(Kind::Json, &text);
    assert_eq!(rewrite.loss, Loss::Cut);
    assert_shows(
        &rewrite,
        &["+1,90 @@\\n[… 58 lines]\\n+step(58, ", "+last()", "links below this url]", "https://example.com/dev"],
    );
    assert!(!rewrite.text.contains("gists"));
    assert!(run(&Headroom::default(), Kind::Json, &text, false).is_none_or(|rewrite| rewrite.text.contains("gists")));
}
