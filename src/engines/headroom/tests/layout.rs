use super::*;

fn lossless(text: &str) -> Rewrite {
    let rewrite = run(&Headroom::default(), Kind::Json, text, false).expect("a rewrite");
    assert_eq!(rewrite.loss, Loss::None);
    rewrite
}

#[test]
fn like_objects_become_a_table_with_constants_stated_once() {
    let disk = |id, gb| json!({"id": id, "kind": "disk", "size": {"gb": gb}});
    let mut value = json!({"next": null, "items": [disk("a1", 20), disk("a2", 40), disk("3", 80)]});
    value["items"][1]["note"] = json!("almost full");
    let expected = r#"[JSON, reformatted]
{next=null items=[3 rows, each with kind=disk; columns: id size.gb
a1 20
a2 40 note="almost full"
"3" 80]}"#;
    assert_eq!(lossless(&pretty(&value)).text, expected);
}

#[test]
fn types_and_spellings_stay_apart() {
    let values = ["null", r#""null""#, r#""""#, r#""-""#, "1.50", r#""1.50""#, "9007199254740993", "1E400", "[]", "{}"];
    let rows: Vec<_> =
        values.iter().enumerate().map(|(id, value)| format!(r#"{{"v": {value}, "id": {id}}}"#)).collect();
    let rewrite = lossless(&format!(r#"[{}, {{"id": 10}}, null]"#, rows.join(", ")));
    let rows =
        "null 0\n\"null\" 1\n\"\" 2\n\"-\" 3\n1.50 4\n\"1.50\" 5\n9007199254740993 6\n1E400 7\n[] 8\n{} 9\n- 10\n";
    assert_shows(&rewrite, &[rows, "columns (- means absent): v id", "(not an object) null"]);
}

#[test]
fn a_key_that_a_row_has_twice_keeps_both_values() {
    let text = format!(r#"[{}{{"id": 1, "n": 2, "id": 77}}]"#, r#"{"id": 3, "n": 4}, {"id": 5, "n": 6}, "#.repeat(3));
    assert_shows(&lossless(&text), &["\n1 2 id=77]"]);
}

#[test]
fn objects_of_like_objects_are_tables_too() {
    let hosts: serde_json::Map<_, _> =
        (0..9).map(|n| (format!("h{n}"), json!({"cpus": n, "ram": n * 2, "rack": n % 3}))).collect();
    assert_shows(
        &lossless(&pretty(&json!({"hosts": hosts}))),
        &["hosts={9 rows; columns: (key) cpus ram rack\n", "\nh4 4 8 1\n"],
    );
}

#[test]
fn each_nested_table_names_its_own_columns() {
    let order = |id| json!({"id": id, "lines": array(3, |n| json!({"sku": id * 10 + n, "qty": n, "unit": "box"}))});
    assert_shows(
        &lossless(&pretty(&array(8, order))),
        &["\n7 lines=[3 rows, each with unit=box; columns: sku qty\n 70 0\n 71 1\n 72 2]"],
    );
}

#[test]
fn an_escape_keeps_its_spelling() {
    let text = r#"{"city": "\u6771\u4eac", "url": "a\/b", "odd": "a\u200bb", "half": "\ud83d", "ja": "東京 タワー"}"#;
    let rewrite = lossless(&text.replace(", ", ",\n        "));
    assert_shows(&rewrite, &[r#"{city="\u6771\u4eac" url="a\/b" odd="a\u200bb" half="\ud83d" ja="東京 タワー"}"#]);
}

#[test]
fn an_array_of_53_strings_keeps_all_53() {
    let names: Vec<_> = (0..53).map(|n| format!("name{n}")).collect();
    let rewrite = shown(Kind::Json, &pretty(&json!(names)));
    assert_eq!((rewrite.text, rewrite.loss), (format!("[JSON, reformatted]\n[{}]", names.join(" ")), Loss::None));
}

#[test]
fn a_report_loses_its_copy_of_the_source_and_says_so() {
    let source = "let 東 = 1;\n".repeat(900);
    let text = pretty(&json!([{"messages": [{"line": 7}], "source": source, "icon": "iVBORw0K".repeat(300)}]));
    let rewrite = shown(Kind::Json, &text);
    assert_eq!(rewrite.loss, Loss::Cut);
    assert_shows(&rewrite, &["line=7", "\"[… 9860 more chars]", "\"[… 2360 more chars]"]);
    assert!(run(&Headroom::default(), Kind::Json, &text, false).is_none_or(|rewrite| !rewrite.text.contains('…')));
}

#[test]
fn a_file_that_was_asked_for_and_a_long_trace_stay_exact() {
    let file = "fn main() {\n\tprintln!(\"hi\");\n}\n".repeat(200);
    for (key, text) in [("content", &file), ("source", &file), ("stack", &file), ("content", &"QUJD".repeat(900))] {
        let padded = pretty(&json!({key: text, "ids": array(150, |n| json!(n))}));
        let rewrite = shown(Kind::Json, &padded);
        assert_eq!(rewrite.loss, Loss::None);
        assert_shows(&rewrite, &[crate::json::quote(text).trim_matches('"')]);
    }
}

#[test]
fn checksums_are_cut_only_from_a_long_listing() {
    let listing = |count| pretty(&array(count, |n| json!({"name": n, "integrity": format!("sha512-{n:x<86}==")})));
    assert_eq!(shown(Kind::Json, &listing(5)).loss, Loss::None);
    assert_shows(&shown(Kind::Json, &listing(240)), &["\n39 \"sha512-39xxx\"[… 83 more chars]"]);
}

#[test]
fn the_deepest_document_that_can_be_read_is_laid_out() {
    let levels = crate::json::MAX_DEPTH / 2 - 1;
    let text =
        r#"[{"name": 1, "children": "#.repeat(levels) + "777" + &r#"}, {"name": 2, "children": []}]"#.repeat(levels);
    let out = super::super::layout::write(Tree::parse(&text).unwrap().root(), None, "").text;
    assert!(out.contains("children=777"), "{out}");
}

#[test]
fn a_directory_that_a_whole_column_starts_with_is_stated_once() {
    let rows = array(30, |n| json!({"file": format!("/home/dev/projects/shop/src/m{n}.py"), "line": n}));
    assert_shows(
        &lossless(&pretty(&rows)),
        &["; each file below starts with \"/home/dev/projects/shop/src/\"; columns: file line\n", "\nm7.py 7\n"],
    );
}

#[test]
fn fields_that_hold_objects_are_not_taken_for_rows() {
    let row = |n: usize| json!({"id": n, "extra": if n < 6 { json!({"site": {"lang": n, "theme": n * 2}}) } else { json!(null) }});
    let rewrite = lossless(&pretty(&array(30, row)));
    assert!(!rewrite.text.contains("(key)"), "{}", rewrite.text);
}
