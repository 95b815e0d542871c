//! What was sent is sent again, the same.

use serde_json::{Value, json};

use crate::harness::{Chat, Home, Sidecar, Upstream, failing_pytest, hash_in, rows, source_file, source_version};

/// A test run, a file, and the file again after something else.
fn session() -> Chat {
    Chat::new()
        .shell("pytest -v", &failing_pytest(200))
        .read("zones.py", &source_file(40))
        .shell("date", "Monday")
        .read("zones.py", &source_file(41))
}

#[test]
fn a_history_outlives_a_restart_with_another_pipeline_and_only_new_blocks_see_the_change() {
    let home = Home::new();
    let before = home.serve(&[]).results(&session());
    assert!(before[0].contains("hash=") && before[3].len() < source_file(41).len() / 4);
    for (pipeline, count) in [("lossless", 500), ("off", 600)] {
        let after =
            home.serve(&["--pipeline", pipeline]).results(&session().call("list_users", json!({}), &rows(count)));
        assert_eq!(after[..4], before);
        assert_eq!((after[4].contains("hash="), after[4] == rows(count)), (false, pipeline == "off"));
    }
}

#[test]
fn what_went_raw_stays_raw_when_compression_is_switched_on() {
    let home = Home::new();
    let raw = home.serve(&["--pipeline", "off"]).results(&session());
    assert_eq!(raw[0], failing_pytest(200));
    assert_eq!(home.serve(&[]).results(&session()), raw);
}

#[test]
fn a_requests_own_pipeline_and_config_identify_it_but_off_repeats_the_record() {
    let (sidecar, body) = (Sidecar::start(), Chat::new().call("list_users", json!({}), &rows(500)).body());
    let sent = |mut envelope: Value| {
        envelope["body"] = body.clone();
        Chat::results(&sidecar.compress(envelope)["body"]).remove(0)
    };
    assert!(sent(json!({})).contains("kept 200/500"));
    assert!(sent(json!({ "config": { "headroom": { "sampleRows": 5 } } })).contains("kept 10/500"));
    assert_eq!(sent(json!({ "pipeline": ["rtk"] })), rows(500));
    assert_eq!(sent(json!({ "pipeline": "off" })), sent(json!({})));
}

#[test]
fn a_block_seen_before_is_not_compressed_again_even_after_a_restart() {
    let home = Home::new();
    let first = home.serve(&[]).compress(json!({ "body": session().body() }));
    let sidecar = home.serve(&[]);
    for _ in 0..2 {
        let again = sidecar.compress(json!({ "body": session().body() }));
        assert_eq!(again["stats"]["compressedTokens"], first["stats"]["compressedTokens"]);
    }
    assert_eq!(
        [sidecar.metric(r#"wring_blocks_total{state="new"}"#), sidecar.metric("wring_stage_tokens_in_total")],
        [0.0, 0.0]
    );
}

#[test]
fn a_client_may_change_its_prompt_its_escapes_and_its_cache_marks() {
    let home = Home::new();
    let before = home.serve(&[]).results(&session());
    let mut chat = session();
    chat.messages.insert(0, json!({ "role": "system", "content": "It is Tuesday." }));
    chat.messages[3]["cache_control"] = json!({ "type": "ephemeral" });
    let respelled = format!("{:#}", json!({ "body": chat.body() })).replace('/', "\\/");
    assert_eq!(
        Chat::results(&home.serve(&["--pipeline", "off"]).post("/v1/compress", respelled).json()["body"]),
        before
    );
}

#[test]
fn in_an_edited_history_blocks_keep_their_form_unless_their_targets_are_gone() {
    let home = Home::new();
    let chat = session().shell("date", "Tuesday");
    let before = home.serve(&[]).results(&chat);
    // With `off`, only the record can shorten anything.
    let sidecar = home.serve(&["--pipeline", "off"]);

    let mut compacted = chat.clone();
    compacted.messages.drain(1..3);
    assert_eq!(sidecar.results(&compacted), before[1..]);

    let mut masked = chat;
    masked.messages[4]["content"] = json!("[old result cleared]");
    let after = sidecar.results(&masked);
    assert_eq!([&after[0], &after[3]], [&before[0], &source_file(41)]);
}

#[test]
fn a_caller_that_keeps_the_shortened_history_gets_it_back_unchanged() {
    let sidecar = Sidecar::start();
    let shortened = sidecar.compress(json!({ "body": session().body() }))["body"].take();
    assert_eq!(sidecar.compress(json!({ "body": shortened }))["compressed"], false);
    let chat = Chat { messages: shortened["messages"].as_array().unwrap().clone() };
    assert_eq!(sidecar.results(&chat.shell("date", "Tuesday"))[..4], Chat::results(&shortened));
}

#[test]
fn forks_that_race_on_two_sidecars_send_the_same_bytes_for_their_prefix() {
    let home = Home::new();
    let sidecars = [home.serve(&["--socket", "a"]), home.serve(&["--socket", "b", "--pipeline", "lossless"])];
    for round in 0..5 {
        let prefix =
            Chat::new().shell("pytest -v", &failing_pytest(100 + round)).call("list_users", json!({}), &rows(300));
        let sent: Vec<_> = std::thread::scope(|scope| {
            let fork = |n: usize| {
                let (sidecar, chat) = (&sidecars[n % 2], prefix.clone().shell("echo", &format!("fork {n}")));
                scope.spawn(move || sidecar.results(&chat))
            };
            (0..8).map(fork).collect::<Vec<_>>().into_iter().map(|fork| fork.join().unwrap()).collect()
        });
        assert!(
            sent.iter()
                .enumerate()
                .all(|(n, results)| results[..2] == sent[0][..2] && results[2] == format!("fork {n}"))
        );
    }
}

#[test]
fn a_call_repeated_straight_after_a_shortened_result_gets_it_whole() {
    let output = failing_pytest(200);
    let once = Chat::new().shell("pytest -v", &output);
    let twice = once.clone().shell("pytest -v", &output);
    let turn_by_turn = Sidecar::start();
    assert!(turn_by_turn.results(&once)[0].contains("hash="));
    for sidecar in [turn_by_turn, Sidecar::start()] {
        assert_eq!(sidecar.results(&twice)[1], output);
        assert!(
            sidecar.results(&once.clone().shell("date", "Monday").shell("pytest -v", &output))[2].contains("hash=")
        );
    }
}

#[test]
fn a_retrieved_original_is_never_compressed_again() {
    let (sidecar, output) = (Sidecar::start(), failing_pytest(200));
    let chat = Chat::new().shell("pytest -v", &output);
    let hash = hash_in(&sidecar.results(&chat)[0]);
    let tools =
        ["ccrRetrieve", "mcp__wring__ccrRetrieve", "mcp_wring_ccrRetrieve", "wring_ccrRetrieve", "ccr_retrieve"];
    let mut calls: Vec<_> = tools.map(|tool| (tool, json!({ "hash": hash }))).into();
    calls.push(("bash", json!({ "command": format!("cd app && wring retrieve {hash} | head -500") })));
    calls.push((
        "bash",
        json!({ "command": format!("curl -s --unix-socket wring.sock http://localhost/v1/ccr/{hash}") }),
    ));
    calls.push(("exec", json!(format!("text(await tools.mcp__wring__ccrRetrieve({{hash: '{hash}'}}))"))));
    for (tool, arguments) in calls {
        assert_eq!(sidecar.results(&chat.clone().call(tool, arguments, &output))[1], output, "{tool}");
    }
}

#[test]
fn a_users_words_change_only_when_asked_and_then_stay_changed() {
    let prose = "Basically, in order to deploy, it is important to note that you really just need to run the script. "
        .repeat(30);
    let body = json!({ "messages": [{ "role": "user", "content": prose }] });
    assert_eq!(Sidecar::start().compress(json!({ "body": body }))["body"], body);

    let home = Home::new();
    home.write(
        "chatty.yaml",
        "stages:\n  a: { engine: caveman, inputs: input, config: { roles: [user] } }\n  b: { engine: ccr, inputs: a }\noutput: b",
    );
    let shortened = home.serve(&["--pipeline", "chatty.yaml"]).compress(json!({ "body": body }))["body"].take();
    assert_ne!(shortened, body);
    assert_eq!(home.serve(&[]).compress(json!({ "body": body }))["body"], shortened);
}

#[test]
fn a_reference_by_number_is_put_right_when_earlier_runs_are_trimmed() {
    let chat = ["first", "second", "third", "second"]
        .iter()
        .fold(Chat::new(), |chat, it| chat.shell("cat b.py", &source_version(it)));
    let (sidecar, mut chat) = (Sidecar::start(), chat.shell("date", "Monday"));
    assert!(sidecar.results(&chat)[3].contains("2nd run"));
    chat.messages.drain(1..3);
    assert!(sidecar.results(&chat)[2].contains("1st run"));
}

#[test]
fn a_reference_to_one_of_several_scripts_that_start_alike_is_put_right_too() {
    let script = |chat: Chat, name: &&str| chat.shell(&format!("python - <<E\nshow({name})\nE"), &source_version(name));
    let chat =
        ["first", "second", "third"].iter().fold(Chat::new(), script).shell("cat b.py", &source_version("second"));
    let (sidecar, mut chat) = (Sidecar::start(), chat.shell("date", "Monday"));
    assert!(sidecar.results(&chat)[3].contains("2nd output of `python"));
    chat.messages.drain(1..3);
    assert!(sidecar.results(&chat)[2].contains("1st output of `python"));
}

#[test]
fn conversations_whose_call_ids_collide_do_not_share_markers() {
    let upstream = Upstream::start();
    let sidecar = Home::new().serve(&["--upstream", &upstream.url]);
    let send = |chat: &Chat, opening: &str, tool: &str| {
        let mut body = chat.body();
        body["messages"][0]["content"] = opening.into();
        body["tools"] = json!([{ "type": "function", "function": { "name": tool } }]);
        sidecar.post("/v1/chat/completions", body);
        Chat::results(&upstream.last().message.json())
    };
    let output = failing_pytest(200);
    let chat = Chat::new().shell("date", "Monday").shell("pytest -v", &output);
    let mut answered = chat.clone().shell("ls", "a.py");
    assert!(send(&chat, "A", "ccrRetrieve")[1].contains("hash="));

    let lossless = send(&chat, "B", "bash").remove(1);
    assert!(!lossless.contains("hash="));
    assert_eq!(send(&answered, "met midway", "bash")[1], output);
    answered.messages[2]["content"] = json!("[cleared]");
    assert_eq!(send(&answered, "B", "bash")[1], lossless);
}

#[test]
fn a_result_whose_call_is_missing_from_a_conversation_stays_as_it_is() {
    let mut chat = Chat::new().shell("date", "Monday").call("list_users", json!({}), &rows(500));
    chat.messages.remove(3);
    assert_eq!(Sidecar::start().results(&chat)[1], rows(500));
}

#[test]
fn a_history_holds_when_a_client_stores_arguments_in_another_order() {
    let chat = |arguments: fn(usize) -> Value| {
        let run = |chat: Chat, n| chat.call("bash", arguments(n), &failing_pytest(200 + n));
        (0..3).fold(Chat::new(), run)
    };
    let made =
        chat(|n| json!({ "timeout": 60, "command": format!("pytest -v -k t{n}"), "env": { "B": "1", "A": "2" } }));
    let stored =
        chat(|n| json!({ "command": format!("pytest -v -k t{n}"), "env": { "A": "2", "B": "1" }, "timeout": 60 }));
    let other =
        chat(|n| json!({ "command": format!("pytest -v -k t{n}"), "env": { "A": "1", "B": "2" }, "timeout": 60 }));
    let home = Home::new();
    let before = home.serve(&[]).results(&made);
    // With `off`, only the record can shorten anything.
    let sidecar = home.serve(&["--pipeline", "off"]);
    assert!(before.iter().all(|result| result.contains("hash=")));
    assert_eq!(sidecar.results(&stored.shell("date", "Monday"))[..3], before);
    assert_eq!(sidecar.results(&made), before);
    assert_eq!(sidecar.results(&other)[0], failing_pytest(200));
}

#[test]
fn a_caller_that_trims_the_shortened_history_gets_the_lines_written_out_again() {
    for pipeline in ["default", "lossless"] {
        let home = Home::new();
        let shortened =
            home.serve(&["--pipeline", pipeline]).compress(json!({ "body": session().body() }))["body"].take();
        let mut chat = Chat { messages: shortened["messages"].as_array().unwrap().clone() };
        assert!(Chat::results(&shortened)[3].contains("same as"));
        chat.messages.drain(3..5);
        assert_eq!(home.serve(&["--pipeline", pipeline]).results(&chat)[2], source_file(41));
    }
}

#[test]
fn a_trimmed_history_never_gets_another_conversations_lines() {
    let sidecar = Sidecar::start();
    // The calls, their ids and the reference would all be the same for both files.
    for file in ["first", "second"].map(source_version) {
        let chat = Chat::new().read("a.py", &file).shell("date", "Monday").read("a.py", &file);
        let shortened = sidecar.compress(json!({ "body": chat.body() }))["body"].take();
        let mut chat = Chat { messages: shortened["messages"].as_array().unwrap().clone() };
        chat.messages.drain(1..3);
        assert_eq!(sidecar.results(&chat)[1], file);
    }
}
