//! Files stay exact, whichever tool printed them and whatever they look like.

use serde_json::json;

use crate::harness::{Chat, Sidecar, failing_pytest, rows, source_file, source_version};

#[test]
fn a_file_that_looks_like_a_wrapper_or_a_gutter_is_not_peeled() {
    let sidecar = Sidecar::start();
    for (command, text) in [
        ("cat expected.txt", "Wall time: 3.2 seconds (baseline 1.1)\nOutput:\nhello there\n"),
        ("./bench.sh", "Wall time: 3.2 seconds (baseline 1.1)\nOutput:\nhello there\n"),
        ("cat fixture.json", r#"{"output": "hello\n", "metadata": {"exit_code": 1, "duration_seconds": 0.5}}"#),
        ("cat list.txt", "     1\tapples\n     2\tpears\n     3\tplums\n"),
    ] {
        assert_eq!(sidecar.results(&Chat::new().shell(command, text)), [text]);
    }
}

#[test]
fn a_file_that_looks_like_output_is_not_filtered() {
    let (sidecar, text) = (Sidecar::start(), failing_pytest(100));
    for command in [
        r#"tr -d "\r" < example.md"#,
        "iconv -f latin1 example.md",
        r#"echo "$(<example.md)""#,
        "tar -xOf docs.tar example.md",
        "dd if=example.md",
        r#"while IFS= read -r line; do echo "$line"; done < example.md"#,
        r#"python -c "print(open('example.md').read())""#,
        "curl -s https://example.com/docs/example.md",
    ] {
        assert_eq!(sidecar.results(&Chat::new().shell(command, &text)), [text.as_str()], "{command}");
    }
}

#[test]
fn a_reference_counts_runs_and_not_the_parts_of_their_results() {
    let run = |mut chat: Chat, name: &&str| {
        chat = chat.shell("cat b.py", "");
        let parts =
            [json!({ "type": "text", "text": "Running." }), json!({ "type": "text", "text": source_version(name) })];
        chat.messages.last_mut().unwrap()["content"] = json!(parts);
        chat
    };
    let body = ["first", "second", "third", "first"].iter().fold(Chat::new(), run).body();
    let reply = Sidecar::start().compress(json!({ "body": body }));
    assert!(reply["body"]["messages"][8]["content"][1]["text"].as_str().unwrap().contains("1st run of this command"));
}

#[test]
fn without_a_hash_only_lines_that_are_visible_as_printed_become_a_reference() {
    let (file, table) = (source_file(20), rows(50));
    let chat = Chat::new().read("a.py", &file).call("list", json!({}), &table).shell("date", "Monday");
    let chat = chat.read("a.py", &file).call("list", json!({}), &table);
    let reply = Sidecar::start().compress(json!({ "body": chat.body(), "pipeline": "lossless" }));
    let results = Chat::results(&reply["body"]);
    assert!(results[3].contains("same as") && results[3].len() < file.len() / 4);
    assert_eq!(results[4], results[1]);
}
