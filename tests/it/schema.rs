//! What wring writes for editors and shells.

use crate::harness::Home;

#[test]
fn the_committed_schema_is_current() {
    let is_current = Home::new().stdout(&["schema"], "") == include_str!("../../pipelines/schema.json");
    assert!(is_current, "an option has changed: run `cargo run -- schema > pipelines/schema.json`");
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Home::new().stdout(&["completions", shell], "");
        assert!(script.contains("replay") && script.contains("cache-read"), "{shell}");
    }
}
