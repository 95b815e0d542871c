//! `--user-results`: tool results that come as user messages.

use serde_json::{Value, json};

use crate::harness::{Home, Upstream, rows, source_file};

/// The user's messages as the upstream gets them, when each follows the model's and the history is sent turn by turn.
fn user_messages(flags: &[&str], turns: &[(&str, Value)]) -> Vec<Value> {
    let upstream = Upstream::start();
    let sidecar = Home::new().serve(&[&["--upstream", &upstream.url], flags].concat());
    let mut messages = vec![json!({ "role": "user", "content": "Fix it." })];
    for (written, content) in turns {
        messages.extend([
            json!({ "role": "assistant", "content": written }),
            json!({ "role": "user", "content": content }),
        ]);
        sidecar.post(super::CHAT, json!({ "messages": messages }));
    }
    let sent = upstream.last().message.json();
    sent["messages"].as_array().unwrap().iter().skip(2).step_by(2).map(|message| message["content"].clone()).collect()
}

#[test]
fn mini_swe_agents_results_are_shortened_when_asked() {
    let wrapped = |output: &str| json!(format!("<returncode>0</returncode>\n<output>\n{output}\n</output>"));
    let turns = [
        ("Look.\n```mswea_bash_command\nsed -n 1,9p rows.json\n```", wrapped(&rows(300))),
        ("<mswea_bash_command>./users --json</mswea_bash_command>", wrapped(&rows(301).replace("user", "guest"))),
        ("```bash\n./users\n```\nor\n```bash\ncat users.json\n```", wrapped(&rows(302))),
        ("```mswea_bash_command\n./users\n```", json!(rows(303))),
    ];
    let originals: Vec<_> = turns.iter().map(|(_, content)| content.clone()).collect();
    assert!(user_messages(&[], &turns) == originals);
    let sent = user_messages(&["--user-results"], &turns);
    assert!(sent[0].as_str().unwrap().contains(&rows(300)));
    let table = sent[1].as_str().unwrap();
    assert!(table.contains("guest-300") && table.len() < rows(301).len() * 2 / 3, "{table}");
    assert!(sent[2..] == originals[2..]);
}

#[test]
fn clines_results_are_shortened_when_asked_but_never_the_users_words() {
    let parts = |texts: &[&str]| Value::from_iter(texts.iter().map(|text| json!({ "type": "text", "text": text })));
    let (file, details) = (source_file(40), "<environment_details>\n# Open tabs\n</environment_details>");
    let (read, heading) = ("<read_file>\n<path>a.py</path>\n</read_file>", "[read_file for 'a.py'] Result:");
    let run = "<execute_command>\n<command>./users --json</command>\n</execute_command>";
    let ask = "<ask_followup_question><question>Which?</question></ask_followup_question>";
    let output = format!("[execute_command for './users --json'] Result:\nCommand executed.\nOutput:\n{}", rows(300));
    let turns = [
        (read, parts(&[heading, &file, details])),
        (run, parts(&[&output, details])),
        (read, parts(&[heading, &file, details])),
        (ask, parts(&["[ask_followup_question for 'Which?'] Result:", &rows(301)])),
        (run, parts(&[&format!("{output}\n<feedback>Use these.</feedback>")])),
    ];
    let sent = user_messages(&["--user-results"], &turns);
    let text = |turn: usize, part: usize| sent[turn][part]["text"].as_str().unwrap();
    assert!(
        text(1, 0).starts_with("[execute_command for './users --json'] Result:\n")
            && text(1, 0).len() < output.len() * 2 / 3
    );
    assert!(text(2, 1).contains("same as") && (text(2, 0), text(2, 2)) == (heading, details), "{}", text(2, 1));
    assert!([0, 3, 4].iter().all(|&turn| sent[turn] == turns[turn].1));
}
