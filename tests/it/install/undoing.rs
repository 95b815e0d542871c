//! `wring uninstall` after things have gone wrong, or the user has made changes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;

use super::{SETTINGS, files, install, read, read_json, run, succeed};
use crate::harness::Home;

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";

fn edit(home: &Home, name: &str, from: &str, to: &str) {
    assert!(read(home, name).contains(from), "{}", read(home, name));
    home.write(name, read(home, name).replace(from, to));
}

/// Runs a command that the system kills in the middle of writing its first large file.
fn kill_midway(home: &Home, arguments: &[&str]) {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"ulimit -c 0; ulimit -f 64; exec "$0" "$@""#, env!("CARGO_BIN_EXE_wring")]).args(arguments);
    assert_eq!(
        shell.env_clear().env("HOME", home.path("")).env("PATH", home.path("bin")).output().unwrap().status.code(),
        None
    );
}

#[test]
fn a_kill_while_either_file_is_written_is_undone_whole() {
    let [first, second] = ["0", "9"].map(|port| ["install", "claude", "--no-service", "--principal", port]);
    let commands: [&[&[&str]]; 4] = [
        &[&first],
        &[&first, &["install", "claude", "--hook"]],
        &[&first, &second[..]],
        &[&first, &["uninstall", "claude"]],
    ];
    for large in [CLAUDE, ".claude.json"] {
        for (killed, earlier) in commands.iter().filter_map(|commands| commands.split_last()) {
            let home = Home::new();
            home.write(CLAUDE, SETTINGS[0].2).write(".claude.json", "{}");
            home.write(large, format!("// {}\n{}", "x".repeat(100_000), read(&home, large)));
            let before = files(&home);
            earlier.iter().for_each(|command| drop(succeed(&home, command)));
            // With no key, the second install has a new URL for the settings.
            let _ = fs::remove_file(home.path(".config/tokenwring/claude.keys"));
            kill_midway(&home, killed);
            succeed(&home, &["uninstall", "claude"]);
            fs::remove_file(home.path(".config/tokenwring/config.toml")).unwrap();
            assert!(files(&home) == before, "{large}, {killed:?}: {:?}", files(&home).keys());
        }
    }
}

#[test]
fn a_hook_that_the_user_has_changed_goes_and_their_own_hooks_stay() {
    let own = json!({ "type": "command", "command": "other hook claude" });
    for others in [vec![], vec![own]] {
        let home = Home::new();
        succeed(home.write(CLAUDE, "{}"), &["install", "claude", "--hook"]);
        let mut settings = read_json(&home, CLAUDE);
        let hooks = settings["hooks"]["PostToolUse"][0]["hooks"].as_array_mut().unwrap();
        hooks[0]["timeout"] = 30.into();
        hooks.extend(others.clone());
        succeed(home.write(CLAUDE, settings.to_string()), &["uninstall", "claude"]);
        let left = json!({ "hooks": { "PostToolUse": [{ "matcher": "Bash|mcp__.*", "hooks": others }] } });
        assert_eq!(read_json(&home, CLAUDE), if others.is_empty() { json!({}) } else { left });
    }
}

#[test]
fn the_users_url_comes_back_after_ours_was_respelt_or_our_folder_was_deleted() {
    for (client, name, text) in SETTINGS {
        let home = Home::new();
        let before = files(home.write(name, text));
        install(&home, client);
        fs::remove_dir_all(home.path(".config/tokenwring")).unwrap();
        succeed(&home, &["uninstall", client]);
        assert_eq!(files(&home), before);

        install(&home, client);
        edit(&home, name, "127.0.0.1", "localhost");
        succeed(&home, &["uninstall", client]);
        assert_eq!(files(&home), before);
    }
}

#[test]
fn with_no_receipt_at_all_our_entries_are_found_by_what_they_are() {
    for (client, name, text) in SETTINGS {
        let home = Home::new();
        install(home.write(name, text), client);
        let is_ours = |path: &&std::path::PathBuf| path.to_string_lossy().contains("tokenwring");
        files(&home).keys().filter(is_ours).for_each(|path| fs::remove_file(path).unwrap());
        assert!(succeed(&home, &["uninstall", client]).contains("If it replaced a base URL of yours"));
        let left: String = files(&home).into_values().collect();
        assert!(left.contains("Mine") && !left.contains("wring") && !left.contains("ENABLE_"), "{left}");
    }
}

#[test]
fn a_copy_of_our_url_that_stays_is_an_error_and_keeps_its_sidecar() {
    let home = Home::new();
    install(&home, "codex");
    let line = read(&home, CODEX).lines().next().unwrap().to_owned();
    home.write(CODEX, format!("{}[profiles.mine]\n{line}\n", read(&home, CODEX)));
    let (said, succeeded) = run(&home, &["uninstall", "codex"]);
    assert!(
        !succeeded && said.contains("`profiles.mine.openai_base_url` still uses") && !said.contains("Done"),
        "{said}"
    );
    assert!(home.path(".config/tokenwring/serve-codex.sh").exists());
    edit(&home, CODEX, &line, "");
    succeed(&home, &["uninstall", "codex"]);
    assert!(!home.path(".config/tokenwring/serve-codex.sh").exists());
}

#[test]
fn comments_beside_our_entries_stay() {
    let home = Home::new();
    install(home.write(CODEX, "model = 'a'\n"), "codex");
    edit(&home, CODEX, "openai_base_url", "# One\nopenai_base_url");
    edit(&home, CODEX, "[mcp_servers.wring]", "# Two\n[mcp_servers.wring] # Three");
    succeed(&home, &["uninstall", "codex"]);
    assert_eq!(read(&home, CODEX), "model = 'a'\n# One\n\n# Two\n# Three\n");

    install(&home, "claude");
    edit(&home, CLAUDE, "\"ANTHROPIC_BASE_URL\"", "// One\n\"ANTHROPIC_BASE_URL\"");
    succeed(&home, &["uninstall", "claude"]);
    assert!(read(&home, CLAUDE).contains("// One") && !read(&home, CLAUDE).contains("wring"));
}

#[test]
fn any_layout_and_the_permissions_come_back_and_no_credential_is_copied() {
    for (client, name, text) in [
        (
            "claude",
            CLAUDE,
            r#"{"env":{"ANTHROPIC_AUTH_TOKEN":"s3cret","ANTHROPIC_BASE_URL":"https:\/\/a.example"},"b":[ ]}"#,
        ),
        ("claude", CLAUDE, "{ }"),
        ("claude", CLAUDE, ""),
        ("codex", CODEX, "a.b = 1\r\ntoken = 's3cret'\na.c = 2\nopenai_base_url='https://a.example'"),
        ("gemini", ".gemini/.env", "GEMINI_API_KEY=s3cret\r\nGOOGLE_GEMINI_BASE_URL=\n\n"),
    ] {
        let home = Home::new();
        fs::set_permissions(home.write(name, text).path(name), Permissions::from_mode(0o640)).unwrap();
        install(&home, client);
        succeed(&home, &["config", "set", "compact-at", "167k"]);
        install(&home, client);
        assert!(files(&home).iter().all(|(path, text)| *path == home.path(name) || !text.contains("s3cret")));
        succeed(&home, &["uninstall", client]);
        assert_eq!(read(&home, name), text);
        assert_eq!(home.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_stays_a_link() {
    let home = Home::new();
    home.write("dotfiles/README", "").write(".codex/AGENTS.md", "");
    symlink("../dotfiles/codex.toml", home.path(CODEX)).unwrap();
    install(&home, "codex");
    assert!(read(&home, "dotfiles/codex.toml").contains("openai_base_url"));
    succeed(&home, &["uninstall", "codex"]);
    assert!(home.path(CODEX).is_symlink() && !home.path(CODEX).exists());
}

#[test]
fn a_read_only_file_is_not_overwritten() {
    let home = Home::new();
    fs::set_permissions(home.write(CODEX, "model = 'a'\n").path(CODEX), Permissions::from_mode(0o444)).unwrap();
    let before = files(&home);
    let (said, succeeded) = run(&home, &["install", "codex", "--no-service"]);
    assert!(!succeeded && said.contains("config.toml is read-only"), "{said}");
    assert_eq!(files(&home), before);
}

#[test]
fn a_receipt_of_the_first_format_is_undone() {
    let home = Home::new();
    let url = format!("http://127.0.0.1:8792/wring/{}/openai/v1", "ab".repeat(24));
    let edit = json!({
        "file": home.path(CODEX), "keys": ["openai_base_url"], "value": url, "isItem": false,
        "previous": "https://a.example/v1", "existingKeys": 1, "fileExisted": true,
    });
    home.write(CODEX, format!("openai_base_url = \"{url}\"\n"));
    home.write(".config/tokenwring/codex.json", json!({ "port": 8792, "edits": [edit] }).to_string());
    assert!(succeed(&home, &["config", "set", "keep-warm", "20m"]).contains("Run `wring install codex`"));
    succeed(&home, &["uninstall", "codex"]);
    assert_eq!(read(&home, CODEX), "openai_base_url = \"https://a.example/v1\"\n");
}
