//! Pipeline files: checking, drawing and reloading them.

use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Home, Sidecar, eventually, rows};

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
