//! A stage in another language. The programs here are shell scripts, which need nothing installed.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Chat, Home, Sidecar, eventually, source_file};

/// Answers by the first word of the text, and notes each start and each line that it reads.
const PROGRAM: &str = r#"
echo $$ >>starts
while read -r line; do
    printf '%s\n' "$line" >>lines
    id=${line%%,*}
    case $line in
    *'"text":"crash'*) echo 'my last words' >&2; exit 1 ;;
    *'"text":"hang'*) sleep 600 & echo $! >>helpers; wait ;;
    *'"text":"nameless'*) echo '{"text":"short"}' ;;
    *'"text":"stale'*) echo '{"id":"1","text":"short"}' ;;
    *'"text":"late'*) echo "$id}"; until [ -e go ]; do sleep 0.01; done; echo "$line"; echo >>written ;;
    *'"text":"babble'*) echo 'not JSON' ;;
    *'"text":"twice'*) printf '%s}\n{"text":"for another block"}\n' "$id" ;;
    *'"text":"number'*) echo "$id"',"text":7}' ;;
    *'"text":"flood'*) yes | tr -d '\n' ;;
    *'"text":"keep'*) echo "$id}" ;;
    *) echo "$id"',"text":"short"}' ;;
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

/// A killed process is listed until its parent reaps it, which a container's first process may never do.
fn is_running(pid: &str) -> bool {
    let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
    listed.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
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
    assert!(first["id"].is_string());
    assert_eq!(
        first,
        json!({ "id": first["id"], "text": output("one"), "kind": "log", "tool": "bash", "command": "./run --all" })
    );
}

#[test]
fn on_any_failure_the_block_passes_unchanged_and_the_next_one_is_shortened() {
    let sidecar = serve(USUAL);
    for failure in ["crash", "babble", "twice", "number", "flood", "nameless", "stale"] {
        assert_eq!(send(&sidecar, &output(failure)), output(failure));
        assert!(send(&sidecar, &output(&format!("after {failure}"))).starts_with("short\n"), "{failure}");
    }
    assert_eq!(sidecar.metric(r#"wring_engine_failures_total{stage="mine""#), 7.0);
    assert!(sidecar.log().contains("copy `id` from each line into its answer"));
    assert!(sidecar.log().contains("my last words") && !sidecar.log().contains("and so on"), "{}", sidecar.log());
}

#[test]
fn a_program_that_hangs_is_killed_and_then_paused() {
    let sidecar = serve("config: { command: [sh, stage.sh], timeoutMs: 500 }");
    let texts = Vec::from_iter((0..10).map(|n| output(&format!("hang {n}"))));
    assert_eq!(sidecar.results(&texts.iter().fold(Chat::new(), |chat, text| chat.shell("./run", text))), texts);
    assert!(sidecar.log().contains("no answer within 500 ms") && sidecar.log().contains("is paused"));
    assert!(!noted(&sidecar, "starts").iter().any(|pid| is_running(pid)));
    let mut attempts = (0..).map(|n| send(&sidecar, &output(&format!("attempt {n}"))));
    eventually("the pause ends", || attempts.next().filter(|sent| sent.starts_with("short\n")));
}

#[test]
fn a_program_that_hangs_on_two_blocks_in_three_is_paused() {
    let sidecar = serve("config: { command: [sh, stage.sh], timeoutMs: 500 }");
    let texts = (0..9).map(|n| output(&format!("{} {n}", if n % 3 == 2 { "fine" } else { "hang" })));
    sidecar.results(&texts.fold(Chat::new(), |chat, text| chat.shell("./run", &text)));
    assert!(sidecar.log().contains("is paused"), "{}", sidecar.log());
}

#[test]
fn a_log_line_at_the_start_never_shifts_answers_to_the_next_block() {
    // Each line comes only once a block has been read, so nothing but the `id` shows that it is one block late.
    let program =
        r#"held='{"level":"info"}'; while read -r line; do printf '%s\n' "$held"; held=${line%% and *}'"}'; done"#;
    let stage = pipeline("config: { command: [sh, late.sh] }");
    let sidecar = Home::new().write("late.sh", program).write("graph.yaml", stage).serve(&["--pipeline", "graph.yaml"]);
    for text in ["first", "second", "third"].map(output) {
        assert_eq!(send(&sidecar, &text), text);
    }
    assert_eq!(sidecar.metric("wring_engine_failures_total"), 3.0);
}

#[test]
fn a_line_between_two_blocks_is_a_counted_failure() {
    let sidecar = serve(USUAL);
    send(&sidecar, &output("late"));
    sidecar.home.write("team/go", "");
    eventually("the line is written", || noted(&sidecar, "written").pop());
    assert_eq!(send(&sidecar, &output("next")), output("next"));
    assert_eq!(sidecar.metric("wring_engine_failures_total"), 1.0);
}

#[test]
fn neither_a_program_nor_its_children_outlive_wring() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let home = Home::new();
        home.write("stage.sh", PROGRAM).write("graph.yaml", pipeline(USUAL)).write("output.txt", output("hang"));
        let mut wring = home.command(&["compress", "--pipeline", "graph.yaml", "output.txt"]).spawn().unwrap();
        let pid = |file| Some(std::fs::read_to_string(home.path(file)).ok()?.strip_suffix('\n')?.to_owned());
        let pids = ["starts", "helpers"].map(|file| eventually("the program hangs", || pid(file)));
        rustix::process::kill_process(rustix::process::Pid::from_child(&wring), signal).unwrap();
        wring.wait().unwrap();
        eventually("they are killed", || (!pids.iter().any(|pid| is_running(pid))).then_some(()));
    }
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
