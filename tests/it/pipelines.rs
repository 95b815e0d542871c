//! Pipeline files: checking, drawing and reloading them.

use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Chat, Home, Sidecar, eventually, rows};

fn sampling(rows: usize) -> String {
    format!(
        "stages:\n  table:\n    engine: headroom\n    inputs: [input]\n    config:\n      sampleRows: {rows}\n  \
         ccr:\n    engine: ccr\n    inputs: [table]\noutput: [ccr]\n"
    )
}

fn keeps(sidecar: &Sidecar, kept: usize) -> bool {
    sidecar.compress(json!({ "text": rows(300) }))["text"].as_str().unwrap().contains(&format!("kept {kept}/300"))
}

#[test]
fn a_bad_file_is_refused_with_the_file_the_stage_and_the_cause() {
    let home = Home::new();
    for (stages, cause) in [
        (
            "table: { engine: headroom, inputs: [rkt] }",
            "stage `table` reads from `rkt`, which is not a stage (did you mean `rtk`?)",
        ),
        (
            "table: { engine: Headroom, inputs: [rtk] }",
            "stage `table`: `Headroom` is not an engine (did you mean `headroom`?)",
        ),
        ("table: { engine: headroom, inputs: [rtk], threads: 2 }", "stage `table`: `threads`: unknown field `threads`"),
        (
            "table: { engine: headroom, inputs: [rtk], config: { rows: 2 } }",
            "stage `table`: config: `rows`: unknown field",
        ),
        (
            "table: { engine: headroom, inputs: [rtk], when: { kind: [jsno] } }",
            "stage `table`: `when.kind[0]`: unknown variant",
        ),
        (
            "table: { engine: headroom, inputs: [rtk], capacity: 0 }",
            "stage `table`: `capacity` is 0, and must be from 1",
        ),
        ("table: { engine: headroom, inputs: [rtk], when: { kind: '!jsno' } }", "unknown variant `jsno`"),
        ("table: { engine: headroom, inputs: [rtk], when: { tool: [ !Read , Bash ] } }", "put it in quotes"),
        ("table:\n    engine: headroom\n    inputs: [rtk]\n    when:\n      tool: !Read", "put it in quotes"),
        ("table: { engine: headroom, inputs: [] }", "stage `table` reads from nothing"),
        ("table: { engine: headroom, inputs: [input] }", "stage `rtk` does not reach the output"),
        (
            "table: { engine: headroom, inputs: [rtk, b] }\n  b: { engine: ccr, inputs: [table] }",
            "cycle: table → b → table",
        ),
        ("rtk: { engine: headroom, inputs: [input] }", "duplicate"),
        ("table:\n\tengine: headroom", "tab"),
    ] {
        home.write(
            "logs.yaml",
            format!("stages:\n  rtk: {{ engine: rtk, inputs: [input] }}\n  {stages}\noutput: [table]\n"),
        );
        for command in [["validate", "logs.yaml"].as_slice(), &["serve", "--pipeline", "logs.yaml"]] {
            let error = home.failure(command);
            assert!(error.starts_with("wring: logs.yaml: ") && error.contains(cause), "{error}");
        }
    }
}

#[test]
fn what_can_have_no_effect_gets_a_warning() {
    let home = Home::new();
    let ccr = "ccr: { engine: ccr, inputs: [a] }";
    let none = "ccr: { engine: dedup, inputs: [a] }";
    for (stage, last, warning) in [
        ("engine: rtk, when: { role: [user] }", ccr, "it has no effect, since `rtk` takes none"),
        ("engine: rtk, when: { tool: [Read, '!read'] }", ccr, "it has no effect"),
        ("engine: rtk, when: { tool: '!*' }", ccr, "it has no effect"),
        ("engine: rtk, when: { tool: 'mcp__*__list' }", ccr, "only a final `*`"),
        ("engine: headroom, when: { kind: [json, prose] }", ccr, "`kind: prose` has no effect"),
        ("engine: caveman, when: { role: [tool, user] }", ccr, "`role: user` has no effect"),
        (
            "engine: headroom, config: { sampleRows: 5 }",
            none,
            "`sampleRows` has no effect where nothing may be cut: add a `ccr`",
        ),
        ("engine: age", none, "all that it does is a cut"),
        ("engine: age", "b: { engine: age, inputs: [a] }, ccr: { engine: ccr, inputs: [b] }", "only `a` replaces"),
        ("engine: exec, config: { command: [sh] }", none, "all that it does is a cut"),
        ("engine: exec, config: { command: [./missing] }", ccr, "missing is not an executable file"),
        ("engine: rtk, when: { tool: '!x', kind: '!json' }", ccr, ""),
        ("engine: caveman, when: { role: user }, config: { roles: [user] }", ccr, ""),
        ("engine: ccr, when: { kind: log }, config: { offloadTokens: 1000000 }", ccr, ""),
    ] {
        home.write("graph.yaml", format!("stages: {{ a: {{ inputs: [input], {stage} }}, {last} }}\noutput: [ccr]"));
        let output = home.run(&["validate", "graph.yaml"], "");
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && stderr.contains(warning), "{stage}: {stderr}");
        assert_eq!(stderr.lines().count(), usize::from(!warning.is_empty()), "{stage}: {stderr}");
    }
}

#[test]
fn the_pipelines_that_we_ship_get_no_warning() {
    for directory in ["pipelines", "examples/pipelines"] {
        let files = std::fs::read_dir(format!("{}/{directory}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        for file in files.map(|file| file.unwrap().path()).filter(|file| file.extension().unwrap() == "yaml") {
            let output = Home::new().run(&["validate", file.to_str().unwrap()], "");
            assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        }
    }
}

#[test]
fn a_filter_file_is_recognised() {
    let home = Home::new();
    let filter =
        "filters:\n  - { name: mine, description: Mine, commands: mine, rules: [{ drop: noise, as: noise }] }\n";
    home.write("good.yaml", filter).write("bad.yaml", filter.replace("rules", "rule"));
    assert!(home.stdout(&["validate", "good.yaml"], "").contains("a valid filter file"));
    assert!(home.failure(&["validate", "bad.yaml"]).contains("unknown field `rule`"));
    assert!(home.failure(&["serve", "--pipeline", "good.yaml"]).contains("give it to --filters"));
}

#[test]
fn when_excludes_what_has_an_exclamation_mark() {
    let tools = ["mcp__db__query", "mcp__crm__find", "list_users"];
    let chat = tools.iter().fold(Chat::new(), |chat, tool| chat.call(tool, json!({}), &rows(100)));
    for (when, expected) in [
        ("{ tool: '!MCP__*' }", [false, false, true]),
        ("{ tool: ['!mcp__crm__*', 'mcp__*'] }", [true, false, false]),
        ("{ kind: ['!json'] }", [false; 3]),
        ("{ kind: ['!table'] }", [true; 3]),
    ] {
        let home = Home::new();
        home.write("graph.yaml", sampling(5).replace("    config:", &format!("    when: {when}\n    config:")));
        let results = home.serve(&["--pipeline", "graph.yaml"]).results(&chat);
        assert_eq!(Vec::from_iter(results.iter().map(|result| result.contains("kept 10/100"))), expected, "{when}");
    }
}

#[test]
fn a_file_saved_on_windows_is_the_same_pipeline() {
    let home = Home::new();
    home.write("clean.yaml", sampling(7)).write("saved.YML", format!("\u{feff}{}", sampling(7).replace('\n', "\r\n")));
    let compress = |file| home.stdout(&["compress", "--pipeline", file], rows(300));
    assert!(compress("saved.YML").contains("kept 14/300"));
    assert_eq!(compress("saved.YML"), compress("clean.yaml"));
}

#[test]
fn a_file_never_takes_the_name_of_a_built_in_pipeline() {
    for (file, name) in [("lossless.yaml", "lossless.yaml"), ("./lossless", "./lossless"), ("mine.yaml", "mine")] {
        let home = Home::new();
        let sidecar = home.write(file, sampling(5)).serve(&["--pipeline", file]);
        let cuts = |name: &str| {
            sidecar.compress(json!({ "text": rows(300), "pipeline": name }))["text"].to_string().contains("hash=")
        };
        assert_eq!((cuts(name), cuts("lossless")), (true, false), "{file}");
        assert_eq!(sidecar.get("/v1/pipelines").json()["default"], name);
    }
}

#[test]
fn a_pipeline_is_drawn_with_its_branches() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/pipelines/best-of-two.yaml");
    let chart = Home::new().stdout(&["graph", file], "");
    assert!(chart.starts_with("flowchart LR\n") && chart.contains(r#"s1["sample<br>engine: headroom"]"#));
    for edge in ["input --> s0", "input --> s1", "s0 --> s2", "s1 --> s2", "s3 --> output"] {
        assert!(chart.contains(edge), "{chart}");
    }
}

#[test]
fn a_changed_file_is_reloaded_without_dropping_a_request_and_a_bad_one_keeps_the_old_graph() {
    let home = Home::new();
    let sidecar = home.write("live.yaml", sampling(5)).serve(&["--pipeline", "live.yaml"]);
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert_eq!(sidecar.compress(json!({ "text": rows(300) }))["compressed"], true);
            }
        });
        home.write("live.yaml", sampling(6));
        eventually("the new graph runs", || keeps(&sidecar, 12).then_some(()));
        home.write("live.yaml", sampling(7).replace("headroom", "legroom"));
        sidecar.logged("keeping the old pipeline: live.yaml: stage `table`");
        done.store(true, Ordering::Relaxed);
    });
    assert!(keeps(&sidecar, 12));
}

#[test]
fn sighup_reloads() {
    let sidecar = Sidecar::start();
    sidecar.signal(Signal::HUP);
    sidecar.logged("reloaded the pipeline");
    assert_eq!(sidecar.metric(r#"wring_pipeline_reloads_total{result="ok"}"#), 1.0);
}
