//! The `long-haul` pipeline: old results become stubs.

use serde_json::{Value, json};

use crate::harness::{Chat, Home, Provider, Sidecar, Upstream, failing_pytest, hash_in, source_file};

/// About 900 tokens that no other engine shortens, and that are like no other step's.
fn report(step: usize) -> String {
    let mut state = step * 7_919 + 1;
    let mut word = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (0..5).map(|at| char::from(b'a' + (state >> (20 + 8 * at)) as u8 % 26)).collect::<String>()
    };
    let lines: String =
        (0..40).map(|line| (0..5 + line % 7).map(|_| word()).collect::<Vec<_>>().join(" ") + "\n").collect();
    format!("{lines}step {step} finished\n")
}

fn work(chat: Chat, steps: std::ops::Range<usize>) -> Chat {
    steps.fold(chat, |chat, step| chat.shell(&format!("./step {step}"), &report(step)))
}

fn long_haul() -> Sidecar {
    Home::new().serve(&["--pipeline", "long-haul"])
}

fn is_stub(result: &str) -> bool {
    result.contains("[old result removed: ")
}

/// The results on each turn, as an agent would send them.
fn turns(sidecar: &Sidecar, chat: &Chat) -> Vec<Vec<String>> {
    (3..=chat.messages.len())
        .step_by(2)
        .map(|end| sidecar.results(&Chat { messages: chat.messages[..end].into() }))
        .collect()
}

fn with_age(sidecar: &Sidecar, chat: &Chat, options: Value) -> Value {
    sidecar.compress(json!({ "body": chat.body(), "config": { "age": options } }))
}

#[test]
fn old_results_go_in_rare_batches_and_never_come_back() {
    let sidecar = long_haul();
    let turns = turns(&sidecar, &work(Chat::new(), 0..50));
    let batches = turns.windows(2).filter(|pair| pair[0] != pair[1][..pair[0].len()]).count();
    assert!((1..=8).contains(&batches), "{batches} batches");
    assert!(turns.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(then, now)| then == now || !is_stub(then))));

    let last = &turns[49];
    assert!(last[..35].iter().all(|result| is_stub(result)) && !last[46..].iter().any(|result| is_stub(result)));
    assert!(last[7].contains("`./step 7`") && last[7].contains("step 7 finished") && last[7].lines().count() == 1);
    assert_eq!(sidecar.original(&last[7]), report(7));
}

/// The results of a request that comes after this many idle seconds.
fn after(sidecar: &Sidecar, chat: &Chat, seconds: u64) -> Vec<String> {
    Chat::results(&sidecar.compress(json!({ "body": chat.body(), "idleSeconds": seconds }))["body"])
}

/// An early read of a file that has not been edited, and then a few turns of work on another.
fn early_read() -> Chat {
    let edit = json!({ "file_path": "cart.py", "old_string": "a", "new_string": "b" });
    work(Chat::new().shell("cat zones.py", &source_file(60)).call("Edit", edit, "Done."), 0..12)
}

#[test]
fn a_view_of_a_file_stays_while_the_cache_is_warm_and_goes_in_a_pause() {
    let (sidecar, chat) = (long_haul(), work(early_read(), 12..80));
    let warm = after(&sidecar, &chat, 30);
    assert!(warm[0] == source_file(60) && is_stub(&warm[2]));
    let cold = after(&sidecar, &chat.shell("date", "Monday"), 7_200);
    assert_eq!(sidecar.original(&cold[0]), source_file(60));
}

#[test]
fn a_read_tools_view_stays_through_a_pause_unless_an_option_lets_it_go() {
    let (sidecar, chat) = (long_haul(), work(Chat::new().read("zones.py", &source_file(60)), 0..50));
    assert_eq!(after(&sidecar, &chat, 7_200)[0], source_file(60));
    assert!(is_stub(&Chat::results(&with_age(&sidecar, &chat, json!({ "workingFileTurns": 20 }))["body"])[0]));
}

#[test]
fn a_file_that_the_agent_has_just_named_stays_through_a_pause() {
    let chat = early_read().shell("grep -c def zones.py", "60\n");
    assert_eq!(after(&long_haul(), &chat, 7_200)[0], source_file(60));
}

#[test]
fn restarts_replicas_and_retries_repeat_a_pauses_stubs_and_an_earlier_turn_has_none() {
    let (home, before) = (Home::new(), early_read());
    let [first, replica] = ["a", "b"].map(|socket| home.serve(&["--pipeline", "long-haul", "--socket", socket]));
    let warm = after(&first, &before, 0);
    assert_eq!(after(&replica, &before, 7_200), warm);

    // The user comes back and only talks, so the calls and results are the same.
    let mut chat = before.clone();
    chat.messages
        .extend([json!({ "role": "assistant", "content": "Done." }), json!({ "role": "user", "content": "Go on." })]);
    let cold = after(&first, &chat, 7_200);
    assert!(is_stub(&cold[0]) && !is_stub(&warm[0]));
    let later = chat.clone().shell("date", "Monday");
    for sidecar in [&replica, &first, &home.serve(&["--pipeline", "long-haul"])] {
        assert_eq!(after(sidecar, &later, 0)[..cold.len()], cold);
        assert_eq!(after(sidecar, &chat, 0), cold);
        assert_eq!(after(sidecar, &before, 0), warm);
    }
}

#[test]
fn stubs_outlast_a_clients_edits_and_a_turn_without_retrieval() {
    let upstream = Upstream::start();
    let sidecar = Home::new().serve(&["--pipeline", "long-haul", "--upstream", &upstream.url]);
    let send = |body: Value| {
        sidecar.post("/v1/chat/completions", body);
        Chat::results(&upstream.last().message.json())
    };
    let chat = work(Chat::new(), 0..30);
    let aged = send(chat.offering_retrieval());
    assert!(is_stub(&aged[5]));
    let mut chat = chat.shell("date", "Monday");
    chat.messages[2]["content"] = json!("[cleared]");
    assert_eq!(send(chat.body())[1..30], aged[1..]);
}

#[test]
fn deleting_an_original_takes_its_stubs_away() {
    let (home, chat) = (Home::new(), work(Chat::new(), 0..30));
    let sidecar = home.serve(&["--pipeline", "long-haul"]);
    home.stdout(&["ccr", "delete", &hash_in(&sidecar.results(&chat)[0])], "");
    assert_eq!(sidecar.results(&chat)[0], report(0));
}

#[test]
fn the_sidecar_measures_a_pause_and_the_rewrite_costs_nothing_where_the_cache_has_expired() {
    let bills = ["default", "long-haul"].map(|pipeline| {
        let provider = Provider::start();
        let sidecar = Home::new().serve(&["--pipeline", pipeline, "--upstream", &provider.upstream.url]);
        for steps in 1..=9 {
            let mut body = work(Chat::new(), 0..steps).offering_retrieval();
            if steps == 7 {
                // A request that asks for a cache of one second stands in for a long pause.
                body["cache_control"] = json!({ "type": "ephemeral", "ttl": "1s" });
                std::thread::sleep(std::time::Duration::from_secs(2));
                provider.wait(7_200);
            }
            assert_eq!(sidecar.post("/v1/chat/completions", body).status, 200);
        }
        provider.billed()
    });
    let [plain, aged] = bills;
    assert_eq!(aged[..6], plain[..6]);
    assert!(aged[6].cache_write + 2_000 < plain[6].cache_write);
    assert_eq!(aged[7].cache_read, aged[6].cache_write);
    assert_eq!(aged[8].cache_write, plain[8].cache_write);
}

#[test]
fn an_idle_time_is_a_number_of_seconds() {
    let sidecar = Sidecar::start();
    for idle in [json!(-1), json!("5m")] {
        let reply = sidecar.post("/v1/compress", json!({ "body": Chat::new().body(), "idleSeconds": idle }));
        assert!(reply.refusal(400).contains("idleSeconds"));
    }
}

#[test]
fn nothing_ages_where_the_arithmetic_says_that_it_would_not_pay() {
    let (sidecar, chat) = (long_haul(), work(Chat::new(), 0..30));
    assert!(!sidecar.results(&work(Chat::new(), 0..7)).iter().any(|result| is_stub(result)));
    assert!(!is_stub(&with_age(&sidecar, &chat, json!({ "cacheRead": 0.01, "cacheWrite": 2 })).to_string()));
    assert!(!is_stub(&Sidecar::start().results(&chat)[0]));
}

#[test]
fn what_is_superseded_goes_and_what_is_still_needed_stays() {
    let (old_view, new_view) = (source_file(30), source_file(30).replace("order", "parcel").replace("base", "cost"));
    let chat = Chat::new()
        .shell("pytest -v", &format!("{}{}", report(100), failing_pytest(3)))
        .shell("make docs", &format!("{}error: no rule for `api.md`\n", report(101)))
        .read("zones.py", &old_view)
        .call("Task", json!({ "prompt": "Review it." }), &report(102))
        .call("Edit", json!({ "file_path": "zones.py", "old_string": "a", "new_string": "b" }), "Done.")
        .read("zones.py", &new_view)
        .shell("pytest -v", "4 passed\n");
    // With rewrites free, only relevance decides.
    let results = Chat::results(&with_age(&long_haul(), &work(chat, 0..60), json!({ "cacheWrite": 0.1 }))["body"]);
    assert_eq!(
        results[..6].iter().map(|result| is_stub(result)).collect::<Vec<_>>(),
        [true, false, true, false, false, false]
    );
    assert!(results[0].contains("1 failed, 3 passed") && results[2].contains("zones.py"));
    assert_eq!(results[5], new_view);
}

#[test]
fn no_reference_points_at_text_that_has_aged_out() {
    // The second view refers to the first, and is of a file that is being worked on.
    let file = source_file(30);
    let chat = Chat::new().shell("git show HEAD:old.py", &file).shell("date", "Monday").read("zones.py", &file);
    let chat = chat.call("Edit", json!({ "file_path": "zones.py", "old_string": "a", "new_string": "b" }), "Done.");
    // The last result repeats one that is long gone.
    let chat = work(chat, 0..50).shell("./again", &report(2));
    let sidecar = long_haul();
    for last in [turns(&sidecar, &chat).pop().unwrap(), long_haul().results(&chat)] {
        assert!(last[0] == file && last[2].len() < file.len() / 4 && is_stub(&last[7]));
        assert!(last[54] == report(2) || last[6] == report(2));
    }
}

#[test]
fn a_history_that_signatures_bind_is_never_rewritten() {
    let body = |signed_from: usize, steps: usize| {
        let turn = |step: usize| {
            let mut said = vec![
                json!({ "type": "tool_use", "id": step.to_string(), "name": "Bash", "input": { "command": format!("./step {step}") } }),
            ];
            if step >= signed_from {
                said.insert(0, json!({ "type": "thinking", "thinking": "", "signature": "c2ln" }));
            }
            let result = json!({ "type": "tool_result", "tool_use_id": step.to_string(), "content": report(step) });
            [json!({ "role": "assistant", "content": said }), json!({ "role": "user", "content": [result] })]
        };
        json!({ "body": { "messages": Value::from_iter((0..steps).flat_map(turn)) } })
    };
    let sidecar = long_haul();
    let reply = sidecar.compress(body(0, 60));
    assert!(
        !is_stub(&reply.to_string()) && reply["stats"]["notes"][0].as_str().unwrap().contains("thinking signatures")
    );

    let messages = |steps| sidecar.compress(body(30, steps))["body"]["messages"].as_array().unwrap()[..60].to_vec();
    assert!(is_stub(&messages(30)[1].to_string()));
    assert_eq!(messages(60), messages(30));
}

#[test]
fn a_budget_is_kept_where_it_can_be() {
    let sidecar = long_haul();
    for steps in 1..25 {
        let reply = with_age(&sidecar, &work(Chat::new(), 0..steps), json!({ "budget": 8_000, "cacheRead": 0 }));
        assert!(reply["stats"]["compressedTokens"].as_u64().unwrap() <= 8_000, "{steps}: {}", reply["stats"]);
    }
    let reply = with_age(&sidecar, &work(Chat::new(), 0..10), json!({ "budget": 500 }));
    assert!(reply["stats"]["notes"][0].as_str().unwrap().contains("over the budget of 500"));
    assert_eq!(Chat::results(&reply["body"])[9], report(9));
}

#[test]
fn a_stub_keeps_its_wrapper_and_needs_ccr() {
    let wrapped = format!("<untrusted_context>\nOutput: {}\nProcess Group PGID: 7\n</untrusted_context>", report(99));
    let (sidecar, chat) = (long_haul(), work(Chat::new().shell("./first", &wrapped), 0..30));
    let stub = &sidecar.results(&chat)[0];
    assert!(is_stub(stub) && stub.starts_with("<untrusted_context>") && stub.ends_with("</untrusted_context>"));
    assert!(!is_stub(&sidecar.compress(json!({ "body": chat.body(), "pipeline": ["age"] })).to_string()));
}
