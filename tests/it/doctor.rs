//! `wring doctor`

use std::os::unix::fs::PermissionsExt;

use crate::harness::Home;

/// The line of one check, and whether the command succeeded.
fn check(home: &Home, name: &str, flags: &[&str]) -> (String, bool) {
    let output = home.run(&[&["doctor"], flags].concat(), "");
    let report = String::from_utf8(output.stdout).unwrap();
    let line = report.lines().find(|line| line.split_whitespace().nth(1) == Some(name)).unwrap();
    (line.to_owned(), output.status.success())
}

#[test]
fn a_fresh_machine_has_no_fault_and_gets_no_file() {
    let home = Home::new();
    let (line, is_well) = check(&home, "socket", &[]);
    assert!(is_well && line.contains("run `wring serve`"), "{line}");
    assert!(!home.state_dir().exists());
}

#[test]
fn a_running_sidecar_is_told_from_a_killed_one() {
    let home = Home::new();
    let sidecar = home.serve(&["--pipeline", "lossless"]);
    let (line, is_well) = check(&home, "socket", &[]);
    assert!(is_well && line.starts_with("ok") && line.contains("lossless"), "{line}");
    drop(sidecar);
    let (line, is_well) = check(&home, "socket", &[]);
    assert!(is_well && line.starts_with("warn") && line.contains("stale"), "{line}");
}

#[test]
fn each_fault_fails_the_command_and_names_its_cause() {
    let home = Home::new();
    home.write("file", "").write("damaged/store.db", "not a database, ".repeat(99)).write("filters.yaml", "filters: 3");
    home.write("p.yaml", "stages: { a: { engine: rkt, inputs: input } }\noutput: a");
    for (name, flags, cause) in [
        ("socket", ["--socket", "file"], "is not a socket"),
        ("socket", ["--socket", &"x".repeat(200)], "too long"),
        ("store", ["--state-dir", "damaged"], "store.db"),
        ("store", ["--state-dir", "file/state"], "is not a directory"),
        ("pipeline", ["--pipeline", "p.yaml"], "did you mean `rtk`?"),
        ("filters", ["--filters", "filters.yaml"], "filters.yaml"),
    ] {
        let (line, is_well) = check(&home, name, &flags);
        assert!(!is_well && line.starts_with("FAULT") && line.contains(cause), "{line}");
    }
}

#[test]
fn clients_on_the_path_are_found_with_their_logs() {
    let home = Home::new();
    home.write("bin/codex", "").write("bin/claude", "").write(".codex/sessions/rollout.jsonl", "");
    std::fs::set_permissions(home.path("bin/codex"), PermissionsExt::from_mode(0o755)).unwrap();
    let output = home.command(&["doctor"]).env("PATH", home.path("bin")).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("`wring wrap codex`") && report.contains(".codex/sessions"), "{report}");
    assert!(!report.contains("claude"), "{report}");
}
