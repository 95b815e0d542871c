//! An installed set-up follows the settings, and `wring doctor` says when it does not.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{install, read, read_json, run, succeed};
use crate::harness::{Connection, Home, Provider, eventually, rows};

const CLAUDE: &str = ".claude/settings.json";
const FILE: &str = ".config/tokenwring/config.toml";

/// A home with a stand-in for systemd, whose services end with it.
struct Managed(Home);

impl Managed {
    fn new() -> Self {
        let home = Home::new();
        fs::create_dir(home.path("bin")).unwrap();
        symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/systemctl.sh"), home.path("bin/systemctl")).unwrap();
        Self(home)
    }

    /// On a port that no other test is about to take.
    fn install(&self, client: &str, flags: &[&str]) -> String {
        succeed(&self.0, &[&["install", client, "--port", "0"], flags].concat())
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        for client in ["claude", "codex"] {
            run(&self.0, &["uninstall", client]);
        }
    }
}

/// What `wring doctor` says from the client's row on.
fn row(home: &Home, client: &str) -> String {
    let (report, _) = run(home, &["doctor"]);
    let lines = report.lines().skip_while(|line| line.split_whitespace().nth(1) != Some(client));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn flags_and_variables_are_remembered_by_a_second_install() {
    let home = Home::new();
    let mut first =
        home.command(&["install", "codex", "--no-service", "--compact-at", "190k", "--pipeline", "lossless"]);
    assert!(first.env("WRING_KEEP_WARM", "2h").output().unwrap().status.success());
    assert!(install(&home, "codex").starts_with("Nothing to change"));
    let settings = &home.json(&["config", "--json"])["settings"];
    assert_eq!([&settings["codex.pipeline"]["value"], &settings["codex.keep-warm"]["value"]], ["lossless", "2h"]);
    assert!(read(&home, ".codex/config.toml").contains("model_auto_compact_token_limit = 190000\n"));
}

#[test]
fn compact_at_follows_the_setting_with_the_hook_too_and_gives_way_to_the_users_own_value() {
    let home = Home::new();
    let own = json!({ "env": { "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500000" } });
    succeed(home.write(CLAUDE, own.to_string()), &["install", "claude", "--hook"]);
    for (value, window) in [("167k", "200000"), ("267k", "300000"), ("off", "500000")] {
        assert!(succeed(&home, &["config", "set", "claude.compact-at", value]).contains("Restart Claude Code"));
        assert_eq!(read_json(&home, CLAUDE)["env"]["CLAUDE_CODE_AUTO_COMPACT_WINDOW"], window);
        assert!(row(&home, "claude").starts_with("ok"));
    }
    succeed(&home, &["uninstall", "claude"]);
    assert_eq!(read(&home, CLAUDE), own.to_string());
}

#[test]
fn a_lever_that_needs_the_proxy_says_so_with_the_hook() {
    let home = Home::new();
    succeed(&home, &["install", "claude", "--hook"]);
    for command in [&["config", "set", "keep-warm", "20m"][..], &["install", "claude", "--hook"], &["doctor"]] {
        assert!(succeed(&home, command).contains("it needs the proxy"), "{command:?}");
    }
}

#[test]
fn a_lever_that_the_client_or_its_login_cannot_use_says_so() {
    let home = Home::new();
    install(&home, "codex");
    assert!(
        succeed(&home, &["config", "set", "codex.add-cache-control", "true"]).contains("it is for Anthropic's API")
    );
    assert!(!succeed(&home, &["config", "set", "codex.keep-warm", "1h"]).contains("needs an API key"));
    home.write(".codex/auth.json", r#"{"tokens": {}}"#);
    assert!(succeed(&home, &["config", "set", "codex.keep-warm", "2h"]).contains("needs an API key"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the stand-in is for systemd")]
fn an_installed_sidecar_keeps_the_cache_warm_once_the_setting_says_so() {
    let (managed, provider) = (Managed::new(), Provider::start());
    managed.install("claude", &["--upstream", &provider.upstream.url]);
    succeed(&managed.0, &["config", "set", "claude.keep-warm", "1.5s"]);
    let url = read_json(&managed.0, CLAUDE)["env"]["ANTHROPIC_BASE_URL"].take();
    let (address, path) = url.as_str().unwrap().strip_prefix("http://").unwrap().split_once('/').unwrap();
    let messages = json!([{ "role": "user", "content": rows(1000) }]);
    let body = json!({ "model": "claude-sonnet-4-6", "messages": messages, "cache_control": { "type": "ephemeral", "ttl": "1s" } });
    let (route, key) = (format!("/{path}/v1/messages"), [("x-api-key", "sk-ant-api03-dummy")]);
    Connection::tcp(address).unwrap().request("POST", &route, &key, body.to_string().as_bytes()).unwrap();
    eventually("the entry is read again", || provider.billed().get(1).filter(|it| it.cache_read > 0).map(drop));
}

#[test]
fn the_hook_refuses_a_holdout() {
    let home = Home::new();
    let (said, succeeded) = run(&home, &["install", "claude", "--hook", "--holdout", "10%"]);
    assert!(!succeeded && said.contains("sees no bill") && !home.path(CLAUDE).exists(), "{said}");
}

#[test]
fn a_hook_that_has_gone_or_never_runs_is_a_fault() {
    let home = Home::new();
    succeed(&home, &["install", "claude", "--hook"]);
    let mut settings = read_json(&home, CLAUDE);
    settings["disableAllHooks"] = true.into();
    for (settings, cause) in [(settings, "disableAllHooks"), (json!({}), "no longer have the hook")] {
        let (said, succeeded) = run(home.write(CLAUDE, settings.to_string()), &["doctor"]);
        assert!(!succeeded && said.contains(cause) && said.contains("`wring install claude --hook`"), "{said}");
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the stand-in is for systemd")]
fn doctor_reports_on_each_clients_own_sidecar_and_its_probes_are_no_retrievals() {
    let managed = Managed::new();
    managed.install("claude", &["--keep-warm", "20m"]);
    managed.install("codex", &["--pipeline", "lossless"]);
    let report = succeed(&managed.0, &["doctor"]);
    assert!(
        report.contains("pipeline default, keep-warm 20m\n") && report.ends_with("pipeline lossless\n"),
        "{report}"
    );
    assert!(!report.contains("wring.sock") && report.matches("pipeline").count() == 2, "{report}");
    // A sidecar writes its counts as it ends.
    succeed(&managed.0, &["uninstall", "codex"]);
    assert_eq!(managed.0.json(&["stats", "--json"])["total"]["retrievals"], 0);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the stand-in is for systemd")]
fn a_changed_setting_restarts_the_service_or_is_reported() {
    let managed = Managed::new();
    let home = &managed.0;
    managed.install("codex", &[]);
    assert!(!succeed(home, &["config", "set", "claude.pipeline", "off"]).contains("codex"));
    assert!(
        succeed(home, &["config", "set", "pipeline", "lossless"]).contains("Restarted the service tokenwring-codex")
    );
    assert!(row(home, "codex").starts_with("ok") && row(home, "codex").ends_with("pipeline lossless"));

    home.write(FILE, "pipeline = 'long-haul'\n");
    assert!(row(home, "codex").contains("settings have changed since it started: run `wring install codex`"));
    assert!(succeed(home, &["install", "codex"]).contains("Restart the service"));
    assert!(row(home, "codex").starts_with("ok") && row(home, "codex").ends_with("pipeline long-haul"));
    assert!(succeed(home, &["config", "set", "principal", "team"]).contains("Run `wring install codex`"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the stand-in is for systemd")]
fn a_new_binary_is_reported_and_the_next_install_runs_it() {
    let managed = Managed::new();
    let (home, program) = (&managed.0, managed.0.path("bin/wring"));
    let succeeds = |program: &std::path::Path, arguments: &[&str]| {
        let mut command = std::process::Command::new(program);
        command.args(arguments).env_clear().env("HOME", home.path("")).env("PATH", home.path("bin"));
        assert!(command.output().unwrap().status.success());
    };
    // As a package manager does it: a link to each version's own file.
    symlink(env!("CARGO_BIN_EXE_wring"), &program).unwrap();
    succeeds(&program, &["install", "codex", "--port", "0"]);
    succeeds("/bin/cp".as_ref(), &[env!("CARGO_BIN_EXE_wring"), home.path("wring").to_str().unwrap()]);
    fs::remove_file(&program).and_then(|()| symlink(home.path("wring"), &program)).unwrap();
    assert!(row(home, "codex").contains("bin/wring has changed since it started"), "{}", row(home, "codex"));
    succeeds(&program, &["install", "codex"]);
    assert!(row(home, "codex").starts_with("ok"));
}

#[test]
fn a_sidecar_of_the_users_own_is_named_for_a_restart() {
    let home = Home::new();
    let _sidecar = home.serve(&[]);
    assert!(succeed(&home, &["config", "set", "keep-warm", "20m"]).contains("Restart the `wring serve` at"));
    assert!(row(&home, "socket").starts_with("warn") && row(&home, "socket").contains("restart the sidecar"));
}
