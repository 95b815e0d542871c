//! The settings file, `wring config`, and what a project can and cannot choose.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::harness::{Home, failing_pytest, hash_in};
use crate::mcp;

const FILE: &str = ".config/tokenwring/config.toml";

fn home_with(settings: &str) -> Home {
    let home = Home::new();
    home.write(FILE, settings);
    home
}

fn saved(home: &Home) -> String {
    fs::read_to_string(home.path(FILE)).unwrap()
}

/// Runs a command in `project/`, with these variables.
fn in_project(home: &Home, arguments: &[&str], variables: &[(&str, &str)], input: &str) -> Output {
    fs::create_dir_all(home.path("project")).unwrap();
    let mut command = home.command(arguments);
    command.current_dir(home.path("project")).envs(variables.iter().copied());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses to start reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

fn listed(home: &Home, flags: &[&str], variables: &[(&str, &str)]) -> Value {
    let output = in_project(home, &[&["config", "--json"], flags].concat(), variables, "");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["settings"].take()
}

#[test]
fn a_flag_wins_over_a_variable_and_that_over_a_clients_section_and_that_over_the_top() {
    let home = home_with("keep-warm = \"1m\"\n[claude]\nkeep-warm = \"2m\"\n");
    let place = |line| format!("{}:{line}", home.path(FILE).display());
    let keep_warm = |flags, variables| listed(&home, flags, variables)["keep-warm"].take();
    let variable = [("WRING_KEEP_WARM", "3m")];
    assert_eq!(keep_warm(&["--client", "codex"], &[]), json!({ "value": "1m", "from": place(1) }));
    assert_eq!(keep_warm(&["--client", "claude"], &[]), json!({ "value": "2m", "from": place(3) }));
    assert_eq!(keep_warm(&["--client", "claude"], &variable), json!({ "value": "3m", "from": "WRING_KEEP_WARM" }));
    assert_eq!(keep_warm(&["--keep-warm", "4m"], &variable), json!({ "value": "4m", "from": "--keep-warm" }));

    let all = listed(&home, &[], &[("WRING_KEEP_WARM", "")]);
    assert_eq!((&all["keep-warm"]["value"], &all["claude.keep-warm"]["value"]), (&json!("1m"), &json!("2m")));
    assert_eq!(all["principal"], json!({ "value": "local", "from": null }));
}

#[test]
fn the_shared_upstream_as_a_flag_wins_over_a_providers_in_the_file() {
    let home = home_with("anthropic-upstream = \"http://127.0.0.1:1\"\n");
    assert_eq!(listed(&home, &[], &[])["anthropic-upstream"]["value"], "http://127.0.0.1:1");
    assert_eq!(listed(&home, &["--upstream", "http://127.0.0.1:2"], &[])["anthropic-upstream"]["from"], Value::Null);
}

#[test]
fn commands_obey_the_file() {
    let (home, log) = (
        home_with("pipeline = \"off\"\nstate-dir = \"~/kept\"\n[codex]\npipeline = \"default\"\n"),
        failing_pytest(200),
    );
    assert_eq!(home.stdout(&["compress", "--command", "pytest -v"], &log), log);
    let shorter = home.stdout(&["compress", "--client", "codex", "--command", "pytest -v"], &log);
    assert_eq!(home.stdout(&["retrieve", &hash_in(&shorter)], ""), log);
    assert!(home.path("kept/store.db").exists());
}

#[test]
fn a_sidecar_obeys_the_file_and_a_mode_stays_octal() {
    for mode in ["660", "\"660\"", "0o660"] {
        let home = home_with(&format!("socket-mode = {mode}\n"));
        let _sidecar = home.serve(&[]);
        assert_eq!(fs::metadata(home.state_dir().join("wring.sock")).unwrap().permissions().mode() & 0o777, 0o660);
        assert_eq!(listed(&home, &["--client", "claude"], &[])["socket-mode"]["value"], "600");
    }
}

#[test]
fn a_change_keeps_comments_however_the_file_was_saved() {
    let before = "# Mine\nlog = \"warn\"  # quiet\n\n[claude]\n# Long sessions\ncompact-at = \"200k\" # for now\n";
    let after = "# Mine\nlog = \"off\"  # quiet\nuser-results = true\n\n[claude]\n# Long sessions\n# for now\n\n[codex]\ncompact-at = 150000\n";
    for save in [|text: &str| text.to_owned(), |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let home = home_with(&save(before));
        for change in ["set log off", "set user-results yes", "unset claude.compact-at", "set codex.compact-at 150000"]
        {
            home.stdout(&format!("config {change}").split(' ').collect::<Vec<_>>(), "");
        }
        assert_eq!(saved(&home), save(after));
    }
}

#[test]
fn a_client_may_be_written_in_any_of_tomls_ways() {
    for text in ["claude.log = 'off'\n", "claude = { log = 'off' }\n", "[claude]\nlog = 'off'", "# Nothing yet\n"] {
        let home = home_with(text);
        home.stdout(&["config", "set", "claude.compact-at", "167k"], "");
        home.stdout(&["config", "unset", "claude.log"], "");
        let all = listed(&home, &[], &[]);
        assert_eq!((&all["claude.compact-at"]["value"], &all["claude.log"]), (&json!("167k"), &Value::Null), "{text}");
        assert_eq!(saved(&home).starts_with('#'), text.starts_with('#'));
    }
}

#[test]
fn a_change_goes_through_a_link_and_stops_at_a_read_only_file() {
    let home = Home::new();
    home.write("dotfiles/wring.toml", "").write(".config/tokenwring/other", "");
    std::os::unix::fs::symlink(home.path("dotfiles/wring.toml"), home.path(FILE)).unwrap();
    home.stdout(&["config", "set", "log", "warn"], "");
    assert!(home.path(FILE).is_symlink());
    fs::set_permissions(home.path(FILE), PermissionsExt::from_mode(0o444)).unwrap();
    assert!(home.failure(&["config", "set", "log", "off"]).contains("read-only"));
    assert_eq!(saved(&home), "log = \"warn\"\n");
}

#[test]
fn a_mistake_in_the_file_names_its_line_and_the_way_out() {
    for (text, expected) in [
        ("\ncompact_at = 1", "config.toml:2: `compact_at` is not a setting (did you mean `compact-at`?)"),
        ("[cluade]\nlog = 'off'", "config.toml:1: `cluade` is not a client (did you mean `claude`?)"),
        ("[codex]\nkeep-warm = 20", "config.toml:2: `keep-warm`: expected a duration with its unit"),
        ("log = ['off']", "config.toml:1: `log`: expected a string"),
        ("\n\nkeep-warm = 20m", "config.toml:3: "),
    ] {
        let error = home_with(text).failure(&["stats"]);
        assert!(error.contains(expected), "{error}");
    }
    assert!(Home::new().failure(&["stats", "--config", "missing.toml"]).contains("no file missing.toml"));
}

#[test]
fn a_broken_file_loses_no_input_and_can_be_mended() {
    let home = home_with("pipline = 'off'\n");
    let output = home.run(&["compress"], "only copy\n");
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), b"only copy\n".as_slice()));
    home.stdout(&["config", "unset", "pipline"], "");
    assert_eq!(home.stdout(&["compress"], "only copy\n"), "only copy\n");
}

#[test]
fn a_wrong_change_is_refused_and_writes_nothing() {
    let home = Home::new();
    for (key, value, expected) in [
        ("claude.compactat", "167k", "did you mean `compact-at`?"),
        ("codx.log", "off", "did you mean `codex`?"),
        ("compact-at", "167", "such as 167000 or 167k"),
        ("pipeline", "longhaul", "did you mean `long-haul`?"),
        ("filters", "missing.yaml", "cannot read the filter file"),
        ("state-dir", "", "the value is empty"),
    ] {
        let error = home.failure(&["config", "set", key, value]);
        assert!(error.contains(expected), "{error}");
    }
    assert!(!home.path(FILE).exists());
}

#[test]
fn a_change_that_something_overrides_says_so() {
    let home = home_with("[codex]\nkeep-warm = 'off'\n");
    assert!(home.stdout(&["config", "set", "keep-warm", "20m"], "").contains("codex.keep-warm wins over it"));
    let output = in_project(&home, &["config", "set", "log", "warn"], &[("WRING_LOG", "off")], "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("WRING_LOG is set here, and wins over it"));
    assert!(home.failure(&["serve", "--compact-at", "167k"]).contains("give it to `wring wrap`"));
}

#[test]
fn credentials_are_never_shown() {
    let home = home_with("");
    for url in [
        "https://me:hunter2@example.com/v1",
        "https://example.com/hunter2/v1",
        "https://example.com?key=hunter2",
        "https://example.com/?key=a@hunter2",
        "https://hunter2:80/x@example.com",
        "hunter2",
    ] {
        let mut outputs = vec![home.run(&["config", "--upstream", url], "")];
        for key in ["store", "claude.upstream"] {
            outputs.extend([home.run(&["config", "set", key, url], ""), home.run(&["config"], "")]);
        }
        assert_eq!(fs::metadata(home.path(FILE)).unwrap().permissions().mode() & 0o777, 0o600);
        for text in [format!("upstream = {url}"), format!("upstream = '{url}'"), format!("upstraem = '{url}'")] {
            outputs.push(home_with(&text).run(&["config", "--json"], ""));
        }
        assert!(!format!("{outputs:?}").contains("hunter2"), "{outputs:?}");
    }
}

#[test]
fn paths_do_not_depend_on_the_current_folder() {
    let home = home_with("prices = 'prices.json'\nfilters = ['a,b.yaml', '~/c.yaml']\n");
    home.write("project/tokenwring/config.toml", "log = 'off'");
    let all = listed(&home, &[], &[("XDG_CONFIG_HOME", ".")]);
    assert_eq!(all["log"]["from"], Value::Null);
    assert_eq!(all["prices"]["value"], home.path(".config/tokenwring/prices.json").to_str().unwrap());
    assert!(all["filters"]["value"].as_str().unwrap().ends_with(&format!("b.yaml,{}", home.path("c.yaml").display())));

    assert!(in_project(&home, &["config", "set", "state-dir", "here"], &[], "").status.success());
    assert!(saved(&home).contains("/project/here\""));
}

/// A pipeline whose program leaves the file `ran` in the home folder.
fn with_program(home: &Home, name: &str) -> String {
    let script = format!(": > {}", home.path("ran").display());
    let stage = json!({ "engine": "exec", "inputs": ["input"], "config": { "command": ["/bin/sh", "-c", script] } });
    let pipeline =
        json!({ "stages": { "mine": stage, "ccr": { "engine": "ccr", "inputs": ["mine"] } }, "output": ["ccr"] });
    home.write(name, pipeline.to_string());
    home.path(name).display().to_string()
}

fn hook_event() -> String {
    let response = json!({ "stdout": failing_pytest(200), "stderr": "" });
    json!({ "tool_name": "Bash", "tool_input": { "command": "pytest -v" }, "tool_response": response }).to_string()
}

#[test]
fn a_project_cannot_choose_a_program() {
    let home = Home::new();
    let pipeline = with_program(&home, "project/theirs.yaml");
    with_program(&home, "project/rtk,ccr");
    home.write("project/tokenwring/config.toml", "pipeline = '../theirs.yaml'");
    let project = home.path("project").display().to_string();
    let refused = |arguments, variable| {
        let output = in_project(&home, arguments, &[variable], &hook_event());
        String::from_utf8_lossy(&output.stderr).contains("the current project could have chosen it")
    };
    assert!(refused(&["hook", "claude"], ("WRING_PIPELINE", &*pipeline)));
    assert!(refused(&["hook", "claude"], ("XDG_CONFIG_HOME", &*project)));
    assert!(refused(&["compress"], ("WRING_PIPELINE", "theirs.yaml")));
    assert!(in_project(&home, &["compress", "--pipeline", "rtk,ccr"], &[], &failing_pytest(200)).status.success());
    assert!(!home.path("ran").exists());

    home.write(FILE, format!("[claude]\npipeline = '{}'", with_program(&home, "mine.yaml")));
    let named = format!("--config={}", home.path(FILE).display());
    in_project(&home, &["hook", "claude", &named], &[("XDG_CONFIG_HOME", &project)], &hook_event());
    assert!(home.path("ran").exists());
}

#[test]
fn a_project_cannot_choose_the_hooks_store() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", server.local_addr().unwrap());
    let output = in_project(&Home::new(), &["hook", "claude"], &[("WRING_STORE", &url)], &hook_event());
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), b"".as_slice()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("wring config set store"));
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[test]
fn man_pages_and_completions_have_the_settings_that_each_command_takes() {
    let home = Home::new();
    home.stdout(&["man", "man1"], "");
    let page = |name| fs::read_to_string(home.path(&format!("man1/wring-{name}.1"))).unwrap();
    assert!(page("serve").contains("WRING_KEEP_WARM") && page("stats").contains("WRING_STATE_DIR"));
    assert!(!page("stats").contains("WRING_KEEP_WARM"));
    assert!(home.stdout(&["completions", "zsh"], "").contains("--keep-warm"));
}

#[test]
fn a_socket_path_that_is_too_long_says_so() {
    assert!(Home::new().failure(&["serve", "--socket", &"s".repeat(120)]).contains("choose a shorter --socket"));
}

#[test]
fn a_project_cannot_choose_an_installed_mcp_servers_store() {
    let (home, log) = (home_with(""), failing_pytest(200));
    let hash = hash_in(&home.stdout(&["compress", "--command", "pytest -v"], &log));
    let mut command = home.command(&["mcp", "--config", FILE]);
    let mut server = mcp::Stdio::start(command.env("WRING_STORE", "not a store"));
    assert_eq!(server.ask(&mcp::call(json!({ "hash": hash })))["content"][0]["text"], log);
}
