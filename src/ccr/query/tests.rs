use serde_json::json;

use super::*;

const LOG: &str = "one\r\ntwo\nthree main(argv)\nfour\nfive\nsix [\n終わり";
const ROWS: &str =
    r#"[{"id":9007199254740993,"user":{"name":"東京"}},{"id":2.50,"tags":["a","b"]},{"id":3,"a.b":null}]"#;

fn ask(original: &str, query: serde_json::Value) -> String {
    let query: Query = serde_json::from_value(query).unwrap();
    query.apply(original).map_or_else(|error| error.to_string(), Cow::into_owned)
}

#[test]
fn no_query_gives_the_original() {
    assert_eq!(ask(LOG, json!({})), LOG);
    assert_eq!(ask(ROWS, json!({"grep": "", "rows": "", "head": null, "context": 0})), ROWS);
}

#[test]
fn head_tail_and_lines_are_exact() {
    assert_eq!(ask(LOG, json!({"head": 2})), "one\r\ntwo\n");
    assert_eq!(ask(LOG, json!({"tail": "2"})), "six [\n終わり");
    assert_eq!(ask(LOG, json!({"lines": "4-5"})), "four\nfive\n");
    assert_eq!(ask(LOG, json!({"lines": 2})), "two\n");
    assert_eq!(ask(LOG, json!({"lines": "7-99"})), "終わり");
}

#[test]
fn grep_numbers_matches_and_their_context() {
    assert_eq!(ask(LOG, json!({"grep": "^(one|five)$", "context": 1})), "1:one\n2-two\n--\n4-four\n5:five\n6-six [\n");
    assert_eq!(ask(LOG, json!({"grep": "^f", "tail": 1})), "5:five\n");
    assert_eq!(ask(LOG, json!({"grep": "seven"})), "[no match]\n");
}

#[test]
fn grep_falls_back_to_literal_text() {
    assert_eq!(ask(LOG, json!({"grep": "x ["})), "6:six [\n");
    assert_eq!(ask(LOG, json!({"grep": "main(argv)"})), "3:three main(argv)\n");
}

#[test]
fn a_pattern_that_was_not_run_is_never_said_not_to_match() {
    for (pattern, cause) in [
        ("^(?!.*one)", "set `invert`"),
        (r"(\w)\1", "backreferences are not supported"),
        ("seven(", "unclosed group"),
        (r"one\|two", "write `a|b`"),
        (r"two\nthree", "one line at a time"),
    ] {
        for (original, invert) in [(LOG, false), (LOG, true), (ROWS, false)] {
            let answer = ask(original, json!({"grep": pattern, "invert": invert}));
            assert!(answer.contains(cause), "{pattern}: {answer}");
        }
    }
}

#[test]
fn invert_gives_the_lines_that_do_not_match() {
    assert_eq!(ask(LOG, json!({"grep": "[eo]", "invert": true})), "6:six [\n7:終わり\n");
    assert_eq!(ask(LOG, json!({"grep": ".", "invert": "true"})), "[no match]\n");
    assert_eq!(ask(ROWS, json!({"grep": "user|tags", "invert": true})), "3:{\"id\":3,\"a.b\":null}\n");
}

#[test]
fn rows_act_as_lines_in_a_one_line_array() {
    let wrapped = format!(r#"{{"next":"page2","data":[{{"items":{ROWS}}}]}}"#);
    for original in [ROWS, &wrapped] {
        assert_eq!(ask(original, json!({"tail": 1})), "[{\"id\":3,\"a.b\":null}]\n");
        assert_eq!(ask(original, json!({"lines": "2"})), ask(original, json!({"rows": "2-2"})));
        assert_eq!(ask(original, json!({"grep": "tags"})), "2:{\"id\":2.50,\"tags\":[\"a\",\"b\"]}\n");
    }
    assert!(ask(&wrapped, json!({"grep": "page2"})).contains("page2"));
}

#[test]
fn a_field_match_follows_paths_and_keeps_spelling() {
    let first = "[{\"id\":9007199254740993,\"user\":{\"name\":\"東京\"}}]\n";
    assert_eq!(ask(ROWS, json!({"field": "user.name", "value": "東京"})), first);
    assert_eq!(ask(ROWS, json!({"field": "id", "value": 9007199254740993_u64})), first);
    assert_eq!(ask(ROWS, json!({"field": "id", "value": "9007199254740992"})), "[]\n");
    assert!(ask(ROWS, json!({"field": "tags", "value": "b"})).contains("2.50"));
    assert!(ask(ROWS, json!({"field": "a.b", "value": "null"})).contains(r#""id":3"#));
}

#[test]
fn the_members_of_an_object_are_its_rows() {
    let lock = r#"{"version":3,"packages":{"a:b":{"v":"1.0","os":["linux"]},"c":{"v":"2.0"},"d":{"v":"1.0"}}}"#;
    assert_eq!(ask(lock, json!({"grep": "2.0"})), "2:\"c\":{\"v\":\"2.0\"}\n");
    assert_eq!(ask(lock, json!({"field": "v", "value": "1.0", "tail": 1})), "{\"d\":{\"v\":\"1.0\"}}\n");
}

#[test]
fn json_lines_and_tables_have_rows() {
    assert_eq!(ask("{\"a\":1}\r\n{\"a\":2}\r\n", json!({"field": "a", "value": 2})), "{\"a\":2}\n");
    let csv = "\u{feff}id,note\r\n1,\"two\nlines, \"\"quoted\"\"\"\r\n2,5\" disk\r\n3,last\r\n";
    assert_eq!(ask(csv, json!({"rows": "2"})), "id,note\n2,5\" disk\n");
    assert!(ask(csv, json!({"field": "note", "value": "two\nlines, \"quoted\""})).starts_with("id,note\n1,"));
    let psql = " id | name\n----+------\n  1 | a\n  2 | b\n(2 rows)\n";
    assert_eq!(ask(psql, json!({"field": "name", "value": "b"})), " id | name\n  2 | b\n");
    assert!(ask("id|name\n1|a\n2|b\ncode|status\n3|paid\n", json!({"rows": "4"})).contains("has no rows"));
}

#[test]
fn a_bad_query_says_what_is_wrong() {
    for (original, query, cause) in [
        (LOG, json!({"head": 1, "tail": 1}), "`head` and `tail` cannot be used together"),
        (LOG, json!({"lines": "5-2"}), "not a range"),
        (LOG, json!({"lines": "0-2"}), "count from 1"),
        (LOG, json!({"lines": "8-"}), "only 7 lines"),
        (LOG, json!({"rows": "1"}), "use `lines` or `grep`"),
        (LOG, json!({"context": 2}), "`context` needs `grep`"),
        (LOG, json!({"grep": r"(\w{100}){100}"}), "too large"),
        (ROWS, json!({"field": "id"}), "`field` needs `value`"),
        (ROWS, json!({"field": "name", "value": "x"}), r#"fields are "id", "user""#),
    ] {
        let answer = ask(original, query);
        assert!(answer.contains(cause), "{answer}");
    }
}

#[test]
fn a_url_holds_the_same_queries() {
    let read = |url: &str| axum::extract::Query::<Query>::try_from_uri(&url.parse().unwrap()).map(|query| query.0);
    let expected = Query { grep: Some("a b".into()), context: Some(2), ..Query::default() };
    assert_eq!(read("/?grep=a+b&context=2").unwrap(), expected);
    assert!(read("/?haed=2").unwrap_err().body_text().contains("unknown field `haed`"));
}

#[test]
fn grep_takes_counted_repeats_of_unicode_classes() {
    let text = format!("id {}\ntest_größe failed\nok\n", "a1".repeat(64));
    for (pattern, line) in [(r"\w{32}", "1:id"), (r"\w{128}", "1:id"), (r"test_\w{1,30} f", "2:test_größe")] {
        let answer = ask(&text, json!({ "grep": pattern }));
        assert!(answer.starts_with(line) && answer.lines().count() == 1, "{pattern}: {answer}");
    }
}
