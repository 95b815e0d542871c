//! `wring install` and `wring uninstall`, and what `wring doctor` says of a set-up. `make e2e` adds the real clients.
//!
//! `PATH` names only a folder of the test's, so no real service manager or client is ever run.

mod levers;
mod undoing;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::Home;

const KEY: &str = "0123456789abcdef0123456789abcdef";

/// All that the command printed, and whether it succeeded.
fn run(home: &Home, arguments: &[&str]) -> (String, bool) {
    let output = home.command(arguments).env("PATH", home.path("bin")).output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.success())
}

#[track_caller]
fn succeed(home: &Home, arguments: &[&str]) -> String {
    let (said, succeeded) = run(home, arguments);
    assert!(succeeded, "{said}");
    said
}

#[track_caller]
fn install(home: &Home, client: &str) -> String {
    succeed(home, &["install", client, "--no-service"])
}

fn files(home: &Home) -> BTreeMap<PathBuf, String> {
    let entries = walkdir::WalkDir::new(home.path("")).into_iter().flatten().filter(|it| it.file_type().is_file());
    entries.map(|entry| (entry.path().into(), fs::read_to_string(entry.path()).unwrap())).collect()
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap()
}

fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_str(&read(home, name)).unwrap()
}

/// Each client with a file of the user's, which has a comment and a base URL.
const SETTINGS: [(&str, &str, &str); 4] = [
    (
        "claude",
        ".claude/settings.json",
        r#"{
    // Mine
    "env": {
        "ANTHROPIC_BASE_URL": "https://gateway.example/secret"
    },
    "permissions": {
        "allow": [
            "Read"
        ]
    }
}
"#,
    ),
    (
        "codex",
        ".codex/config.toml",
        "model_provider = 'team'\n\n[model_providers.team]\nbase_url = \"https://gateway.example/secret\"  # Mine\n",
    ),
    ("gemini", ".env", "export GOOGLE_GEMINI_BASE_URL=\"https://gateway.example/secret\" # Mine\nGEMINI_API_KEY=1\n"),
    (
        "opencode",
        ".config/opencode/opencode.jsonc",
        r#"{
  "permission": "ask", // Mine
  "provider": { "team": { "options": { "baseURL": "https://gateway.example/secret" } } },
}
"#,
    ),
];

#[test]
fn the_users_url_becomes_the_upstream_and_uninstall_gives_back_every_byte() {
    for (client, name, text) in SETTINGS {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let home = Home::new();
            let before = files(home.write(name, &text));
            let said = install(&home, client);
            let (settings, key) = (read(&home, name), read(&home, &format!(".config/tokenwring/{client}.keys")));
            let key = key.strip_prefix("local ").unwrap().trim();
            assert!(settings.contains("Mine") && settings.contains(key) && !settings.contains("secret"), "{settings}");
            assert!(said.contains(name) && !said.contains(key) && !said.contains("secret"), "{said}");
            assert_eq!(fs::metadata(home.path(name)).unwrap().permissions().mode() & 0o777, 0o600);
            let script = read(&home, &format!(".config/tokenwring/serve-{client}.sh"));
            assert!(script.contains("_UPSTREAM=https://gateway.example/secret\n"), "{script}");

            let installed = files(&home);
            assert!(install(&home, client).starts_with("Nothing to change"));
            assert_eq!(files(&home), installed);
            succeed(&home, &["uninstall", client]);
            assert_eq!(files(&home), before);
            assert_eq!(succeed(&home, &["uninstall", client]), "Nothing to change.\n");
        }
    }
}

#[test]
fn on_a_fresh_machine_nothing_is_left_behind() {
    let home = Home::new();
    for client in ["claude", "codex", "gemini"] {
        install(&home, client);
        install(&home, client);
        succeed(&home, &["uninstall", client]);
    }
    assert_eq!(files(&home), BTreeMap::new());
}

#[test]
fn what_the_user_changed_since_stays_and_a_linked_file_stays_linked() {
    let home = Home::new();
    home.write("dotfiles/claude.json", "{}").write(".claude/CLAUDE.md", "");
    symlink(home.path("dotfiles/claude.json"), home.path(".claude/settings.json")).unwrap();
    install(&home, "claude");
    let mut settings = read_json(&home, "dotfiles/claude.json");
    settings["env"]["ENABLE_TOOL_SEARCH"] = "false".into();
    settings["permissions"]["allow"].as_array_mut().unwrap().push("Read".into());
    home.write("dotfiles/claude.json", settings.to_string());
    succeed(&home, &["uninstall", "claude"]);
    let left = json!({ "env": { "ENABLE_TOOL_SEARCH": "false" }, "permissions": { "allow": ["Read"] } });
    assert_eq!(read_json(&home, "dotfiles/claude.json"), left);
}

#[test]
fn the_hook_takes_the_place_of_the_proxy_when_it_is_asked_for_or_a_policy_needs_it() {
    for flag in ["--hook", "--no-service"] {
        let home = Home::new();
        install(&home, "claude");
        if flag != "--hook" {
            home.write(".claude/remote-settings.json", r#"{"model":"opus"}"#);
        }
        succeed(&home, &["install", "claude", flag]);
        let settings = read_json(&home, ".claude/settings.json");
        assert!(settings.get("env").is_none() && settings["hooks"].to_string().contains("hook claude"), "{settings}");
        assert!(!home.path(".config/tokenwring/claude.keys").exists());
        assert!(succeed(&home, &["doctor"]).contains("its hook runs"));
    }
}

#[test]
fn a_dry_run_or_a_refusal_changes_nothing() {
    let home = Home::new();
    home.write(".codex/config.toml", "key = 'secret' oops").write(".gemini/settings.json", r#"{"mcpServers":[]}"#);
    let before = files(&home);
    assert!(succeed(&home, &["install", "claude", "--dry-run"]).contains("Start the service tokenwring-claude"));
    for (arguments, cause) in [
        (&["claude"][..], "--no-service"),
        (&["claude", "--pipeline", "defualt"], "defualt"),
        (&["codex"], "on line 1"),
        (&["codex", "--hook"], "only Claude Code"),
        (&["gemini"], "`mcpServers` does not have the usual form"),
        (&["opencode"], "no provider"),
    ] {
        let (said, succeeded) = run(&home, &[&["install"], arguments].concat());
        assert!(!succeeded && said.contains(cause) && !said.contains("secret"), "{said}");
    }
    assert_eq!(files(&home), before);
}

#[test]
fn doctor_fails_until_a_set_up_made_by_hand_can_retrieve() {
    let home = Home::new();
    let sidecar = home.write("keys", format!("team {KEY}")).serve(&["--listen", "0", "--keys-file", "keys"]);
    let url = format!("http://{}/wring/{KEY}/anthropic", sidecar.logged("listening on http://"));
    let set_up = |allowed: &[&str], arguments: &[&str]| {
        let settings = json!({ "env": { "ANTHROPIC_BASE_URL": url }, "permissions": { "allow": allowed } });
        let server = json!({ "command": env!("CARGO_BIN_EXE_wring"), "args": arguments });
        home.write(".claude/settings.json", settings.to_string());
        home.write(".claude.json", json!({ "mcpServers": { "mine": server } }).to_string());
    };
    let fault = || {
        let (said, succeeded) = run(&home, &["doctor"]);
        assert!(!succeeded && !said.contains(KEY), "{said}");
        said
    };
    set_up(&[], &[]);
    assert!(fault().contains("no MCP server"));
    set_up(&[], &["mcp"]);
    assert!(fault().contains("`permissions.allow` lacks mcp__mine__ccrRetrieve"));
    set_up(&["mcp__mine"], &["mcp", "--principal", "other"]);
    assert!(fault().contains("cannot retrieve"));
    set_up(&["mcp__mine"], &["mcp", "--principal", "team"]);
    assert!(succeed(&home, &["doctor"]).contains("can retrieve"));
    assert_eq!(home.json(&["stats", "--json"])["bill"]["savedTokens"], 0);
    assert!(run(&home, &["install", "claude"]).0.contains("remove that setting first"));
    drop(sidecar);
    assert!(fault().contains("it points at a sidecar that it cannot use"));
}

#[test]
fn an_upstream_is_not_dropped_by_installing_again_without_it() {
    let home = Home::new();
    succeed(&home, &["install", "codex", "--no-service", "--upstream", "https://eu.example"]);
    assert!(install(&home, "codex").starts_with("Nothing to change"));
    assert!(read(&home, ".config/tokenwring/config.toml").contains("https://eu.example"));

    let mut from_shell = home.command(&["install", "claude", "--no-service"]);
    assert!(from_shell.env("ANTHROPIC_BASE_URL", "https://eu.example").output().unwrap().status.success());
    let before = files(&home);
    let (said, succeeded) = run(&home, &["install", "claude", "--no-service"]);
    assert!(!succeeded && said.contains("give --upstream"), "{said}");
    assert_eq!(files(&home), before);
}
