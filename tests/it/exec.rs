//! A stage in another language. The programs here are shell scripts, which need nothing installed.

use serde_json::{Value, json};

use crate::harness::{Chat, Home, Sidecar, eventually, source_file};

/// Answers by the first word of the text, and notes each start and each line that it reads.
const PROGRAM: &str = r#"
echo $$ >>starts
while read -r line; do
    printf '%s\n' "$line" >>lines
    case $line in
    *'"text":"crash'*) echo 'my last words' >&2; exit 1 ;;
    *'"text":"hang'*) sleep 600 ;;
    *'"text":"babble'*) echo 'not JSON' ;;
    *'"text":"twice'*) printf '{}\n{"text":"for another block"}\n' ;;
    *'"text":"number'*) echo '{"text":7}' ;;
    *'"text":"flood'*) yes | tr -d '\n' ;;
    *'"text":"keep'*) echo '{}' ;;
    *) echo '{"text":"short"}' ;;
    esac
done
"#;

fn pipeline(stage: &str) -> String {
    format!(
        "stages:\n  mine: {{ engine: exec, inputs: [input], {stage} }}\n  ccr: {{ engine: ccr, inputs: [mine] }}\noutput: [ccr]"
    )
}

/// The pipeline and the program are not in the sidecar's own directory.
fn serve(stage: &str) -> Sidecar {
    Home::new()
        .write("team/stage.sh", PROGRAM)
        .write("team/graph.yaml", pipeline(stage))
        .serve(&["--pipeline", "team/graph.yaml"])
}

const USUAL: &str = "config: { command: [sh, stage.sh], timeoutMs: 60000 }";

fn output(first_word: &str) -> String {
    format!("{first_word}{}", " and so on".repeat(100))
}

fn send(sidecar: &Sidecar, text: &str) -> String {
    sidecar.results(&Chat::new().shell("./run --all", text)).remove(0)
}

fn noted(sidecar: &Sidecar, file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(sidecar.home.path("team").join(file)).unwrap_or_default();
    text.lines().map(Into::into).collect()
}

#[test]
fn one_process_shortens_block_after_block_and_each_original_can_be_retrieved() {
    let sidecar = serve(USUAL);
    for text in [output("one"), output("twö \"quoted\"\n")] {
        let sent = send(&sidecar, &text);
        assert!(sent.starts_with("short\n[shortened"), "{sent}");
        assert_eq!(sidecar.original(&sent), text);
    }
    assert_eq!(send(&sidecar, &output("keep")), output("keep"));
    assert_eq!(noted(&sidecar, "starts").len(), 1);
    let first: Value = serde_json::from_str(&noted(&sidecar, "lines")[0]).unwrap();
    assert_eq!(first, json!({ "text": output("one"), "kind": "log", "tool": "bash", "command": "./run --all" }));
}

#[test]
fn on_any_failure_the_block_passes_unchanged_and_the_next_one_is_shortened() {
    let sidecar = serve(USUAL);
    for failure in ["crash", "babble", "twice", "number", "flood"] {
        assert_eq!(send(&sidecar, &output(failure)), output(failure));
        assert!(send(&sidecar, &output(&format!("after {failure}"))).starts_with("short\n"), "{failure}");
    }
    assert_eq!(sidecar.metric(r#"wring_engine_failures_total{stage="mine""#), 5.0);
    assert!(sidecar.log().contains("my last words") && !sidecar.log().contains("and so on"), "{}", sidecar.log());
}

#[test]
fn a_program_that_hangs_is_killed_and_then_paused() {
    let sidecar = serve("config: { command: [sh, stage.sh], timeoutMs: 500 }");
    let texts = Vec::from_iter((0..10).map(|n| output(&format!("hang {n}"))));
    assert_eq!(sidecar.results(&texts.iter().fold(Chat::new(), |chat, text| chat.shell("./run", text))), texts);
    assert!(sidecar.log().contains("no answer within 500 ms") && sidecar.log().contains("is paused"));
    for pid in noted(&sidecar, "starts") {
        assert!(
            rustix::process::test_kill_process(rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err()
        );
    }
    let mut attempts = (0..).map(|n| send(&sidecar, &output(&format!("attempt {n}"))));
    eventually("the pause ends", || attempts.next().filter(|sent| sent.starts_with("short\n")));
}

#[test]
fn a_program_may_answer_while_it_still_reads() {
    let sidecar = serve("config: { command: [cat], timeoutMs: 60000 }");
    let text = "word ".repeat(30_000);
    sidecar.compress(json!({ "text": text }));
    assert_eq!(sidecar.metric("wring_engine_failures_total"), 0.0);
}

#[test]
fn files_reach_it_only_if_its_when_names_them() {
    let chat = Chat::new().shell("cat app.py", &source_file(40));
    for (when, is_reached) in [("{}", false), ("{ kind: '!json' }", false), ("{ kind: [log, source] }", true)] {
        let sidecar = serve(&format!("when: {when}, {USUAL}"));
        assert_eq!(sidecar.results(&chat)[0].starts_with("short\n"), is_reached, "{when}");
        assert_eq!(noted(&sidecar, "lines").len(), usize::from(is_reached));
    }
}

#[test]
fn a_request_can_neither_name_a_program_nor_see_one() {
    let sidecar = serve(USUAL);
    let touch = json!({ "command": ["touch", "touched"] });
    for mut envelope in [
        json!({ "pipeline": ["exec", "ccr"], "config": { "exec": touch } }),
        json!({ "pipeline": ["exec", "ccr"] }),
        json!({ "config": { "exec": touch } }),
        json!({ "config": { "mine": touch } }),
        json!({ "config": { "mine": { "enabled": true } } }),
    ] {
        envelope["text"] = output("one").into();
        assert!(sidecar.post("/v1/compress", &envelope).refusal(400).contains("pipeline file"), "{envelope}");
    }
    let off = sidecar.compress(json!({ "text": output("one"), "config": { "mine": { "enabled": false } } }));
    assert_eq!(off["compressed"], false);
    assert!(noted(&sidecar, "starts").is_empty() && !sidecar.home.path("team/touched").exists());
    assert!(!sidecar.get("/v1/pipelines").text().contains("stage.sh"));
}

#[test]
fn a_bad_command_is_explained() {
    let home = Home::new();
    for (config, cause) in [
        ("{}", "missing field `command`"),
        ("{ command: [] }", "a list of a program"),
        ("{ command: python3 stage.py }", "such as [python3, stage.py]"),
        ("{ command: [sh], timeoutMs: 0 }", "from 1 to"),
    ] {
        let error =
            home.write("graph.yaml", pipeline(&format!("config: {config}"))).failure(&["validate", "graph.yaml"]);
        assert!(error.contains("stage `mine`") && error.contains(cause), "{error}");
    }
}
