//! `wring wrap`, around stand-ins for the clients. `make e2e` runs the real ones.

mod gemini;
mod holdout;
mod policies;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{Chat, Connection, Home, Provider, Reply, Upstream, eventually, hash_in, rows};
use crate::mcp;

struct Launch {
    child: Child,
    arguments: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl Launch {
    fn start(home: &Home, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        // A link, since a file that this process has just written cannot be run while another thread forks.
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/harness/stand-in.sh");
        for name in ["claude", "codex", "gemini", "opencode", "other"] {
            let _ = std::os::unix::fs::symlink(script, home.path(name));
        }
        let mut command = home.command(&[&["wrap"], arguments].concat());
        command.env("PATH", format!("{}:/usr/bin:/bin", home.path("").display())).envs(variables.iter().copied());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let pairs = lines.take_while(|line| line != "ready");
        let pairs = pairs.filter_map(|line| line.split_once('=').map(|(a, b)| (a.to_owned(), b.to_owned())));
        let (arguments, variables): (Vec<_>, _) = pairs.partition(|(name, _)| name == "argument");
        Self {
            child,
            arguments: arguments.into_iter().map(|it| it.1).collect(),
            variables: variables.into_iter().collect(),
        }
    }

    /// What follows `start` in the last argument that has it.
    fn argument(&self, start: &str) -> Option<&str> {
        self.arguments.iter().rev().find_map(|argument| argument.strip_prefix(start))
    }

    fn finish(self) -> Output {
        self.child.wait_with_output().unwrap()
    }
}

fn post(base: &str, route: &str, headers: &[(&str, &str)], body: &Value) -> Reply {
    let (address, path) = base.trim_matches('"').strip_prefix("http://").unwrap().split_once('/').unwrap();
    let route = format!("/{path}{route}");
    Connection::tcp(address).unwrap().request("POST", &route, headers, body.to_string().as_bytes()).unwrap()
}

fn query() -> Chat {
    Chat::new().shell("./users", &rows(1000))
}

fn write_json(home: &Home, name: &str, content: Value) {
    fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
    home.write(name, content.to_string());
}

#[test]
fn the_users_url_is_the_upstream_and_the_saving_is_printed() {
    let (home, upstream) = (Home::new(), Upstream::start());
    let launch = Launch::start(&home, &["--", "other"], &[("OPENAI_BASE_URL", &format!("{}/api/v4", upstream.url))]);
    post(&launch.variables["OPENAI_BASE_URL"], "/chat/completions", &[], &query().offering_retrieval());
    let seen = upstream.last();
    assert_eq!(seen.line, "POST /api/v4/chat/completions");
    assert_eq!(home.stdout(&["retrieve", &hash_in(seen.message.text())], ""), rows(1000));
    let said = String::from_utf8(launch.finish().stderr).unwrap();
    assert!(said.starts_with("wring: saved ") && said.ends_with(" in 1 request\n"), "{said}");
}

#[test]
fn a_launchs_usage_is_in_the_stats_when_it_ends() {
    let (home, upstream) = (Home::new(), Upstream::replying("200 OK", "", br#"{"usage":{"input_tokens":987}}"#));
    let launch = Launch::start(&home, &["--upstream", &upstream.url, "other"], &[]);
    post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[], &query().body());
    launch.finish();
    let stats = home.stdout(&["stats"], "");
    assert!(stats.lines().any(|line| line.contains("anthropic") && line.contains("987")), "{stats}");
}

#[test]
fn a_launch_adds_breakpoints_and_keeps_its_cache_warm() {
    let (home, provider) = (Home::new(), Provider::start());
    let flags = ["--upstream", &provider.upstream.url, "--add-cache-control", "--keep-warm", "1.5s", "other"];
    let launch = Launch::start(&home, &flags, &[]);
    let mut body = json!({ "model": "claude-sonnet-4-6", "messages": [{ "role": "user", "content": rows(1000) }] });
    post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[], &body);
    body["cache_control"] = json!({ "type": "ephemeral", "ttl": "1s" });
    post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[("x-api-key", "sk-ant-api03-dummy")], &body);
    eventually("a renewal is charged", || {
        home.json(&["stats", "--json"])["bill"]["keepWarm"].as_f64().filter(|it| *it > 0.0)
    });
    launch.finish();
    let billed = provider.billed();
    assert_eq!(
        [billed[1].cache_read, billed[2].cache_read, billed[2].output],
        [billed[0].cache_write, billed[0].cache_write, 0]
    );
}

#[test]
fn launches_share_a_record_but_not_a_key() {
    let (home, upstream) = (Home::new(), Upstream::start());
    let launches = [(); 2].map(|()| Launch::start(&home, &["--upstream", &upstream.url, "other"], &[]));
    let [first, second] = launches.each_ref().map(|launch| launch.variables["OPENAI_BASE_URL"].as_str());
    post(first, "/chat/completions", &[], &query().offering_retrieval());
    let sent = Chat::results(&upstream.last().message.json());
    post(second, "/chat/completions", &[], &query().shell("true", "").offering_retrieval());
    assert_eq!(Chat::results(&upstream.last().message.json())[0], sent[0]);
    let crossed = [first.split_once("/wring/").unwrap().0, second.split_once("/wring/").unwrap().1].join("/wring/");
    assert_eq!(post(&crossed, "/chat/completions", &[], &json!({})).status, 401);
}

#[test]
fn a_nested_launch_compresses_once() {
    let (home, upstream) = (Home::new(), Upstream::start());
    let arguments = [env!("CARGO_BIN_EXE_wring"), "wrap", "other"];
    let launch = Launch::start(&home, &arguments, &[("OPENAI_BASE_URL", &upstream.url)]);
    post(&launch.variables["OPENAI_BASE_URL"], "/chat/completions", &[], &query().offering_retrieval());
    assert!(!format!("{:?}", upstream.last().message.headers).contains("wring"));
    let said = String::from_utf8(launch.finish().stderr).unwrap();
    assert!(said.ends_with(" in 1 request\nwring: no request was compressed\n"), "{said}");
}

#[test]
fn arguments_and_the_exit_pass_through() {
    let home = Home::new();
    let arguments = ["--help", "--log", "a b", "--", "--pipeline"];
    assert_eq!(Launch::start(&home, &[&["other"], &arguments[..]].concat(), &[]).arguments, arguments);
    assert_eq!(home.run(&["wrap", "--", "/bin/sh", "-c", "exit 7"], "").status.code(), Some(7));
    let missing = home.run(&["wrap", "./missing"], "");
    assert_eq!(missing.status.code(), Some(127));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("cannot run ./missing"));
}

#[test]
fn a_signal_reaches_the_program_and_the_launch_tidies_up() {
    let mut launch = Launch::start(&Home::new(), &["claude"], &[]);
    let servers: Value = serde_json::from_str(launch.argument("--mcp-config=").unwrap()).unwrap();
    let socket = servers["mcpServers"]["wring"]["args"][1].as_str().unwrap().trim_start_matches("--socket=");
    let folder = std::path::Path::new(socket).parent().unwrap();
    assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);
    let _open = launch.child.stdin.take();
    kill_process(Pid::from_child(&launch.child), Signal::TERM).unwrap();
    assert_eq!(launch.child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert!(!folder.exists());
}

#[test]
fn a_fault_goes_to_the_log_and_not_to_the_terminal() {
    let (home, upstream) = (Home::new(), Upstream::scripted(|_| {}));
    let launch = Launch::start(&home, &["--upstream", &upstream.url, "other"], &[]);
    assert_eq!(post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[], &json!({})).status, 502);
    assert_eq!(launch.finish().stderr, b"wring: no request was compressed\n");
    assert!(fs::read_to_string(home.state_dir().join("wrap.log")).unwrap().contains("cannot reach"));
}

#[test]
fn loopback_is_kept_from_the_users_http_proxy() {
    let variables = [("HTTPS_PROXY", "http://proxy.invalid"), ("NO_PROXY", "example.com")];
    let launch = Launch::start(&Home::new(), &["other"], &variables);
    assert_eq!([&launch.variables["NO_PROXY"], &launch.variables["no_proxy"]], ["example.com,127.0.0.1"; 2]);
}

#[test]
fn claudes_own_settings_are_kept_in_a_private_file() {
    let (home, upstream) = (Home::new(), Upstream::start());
    let rules = json!({ "deny": ["Read(/secrets/**)", "Read(//etc/**)"] });
    write_json(
        &home,
        "team/claude.json",
        json!({ "env": { "ANTHROPIC_BASE_URL": upstream.url }, "permissions": rules }),
    );
    let launch = Launch::start(&home, &["claude", "--settings", "team/claude.json", "hi"], &[]);
    assert!(!launch.arguments.concat().contains("/wring/") && launch.argument("team/").is_none());
    let settings: Value = serde_json::from_slice(&fs::read(launch.argument("--settings=").unwrap()).unwrap()).unwrap();
    let anchored = format!("Read(/{}/secrets/**)", home.path("team").canonicalize().unwrap().display());
    assert_eq!(settings["permissions"]["deny"], json!([anchored, "Read(//etc/**)"]));
    post(settings["env"]["ANTHROPIC_BASE_URL"].as_str().unwrap(), "/v1/messages", &[], &json!({}));
    assert_eq!(upstream.last().line, "POST /v1/messages");
}

#[test]
fn a_projects_url_is_the_upstream_only_once_the_project_is_trusted() {
    let (home, users, projects) = (Home::new(), Upstream::start(), Upstream::start());
    write_json(&home, ".claude/settings.local.json", json!({ "env": { "ANTHROPIC_BASE_URL": projects.url } }));
    for (is_trusted, counts) in [(false, (1, 0)), (true, (1, 1))] {
        let here = home.path("").canonicalize().unwrap().display().to_string();
        write_json(&home, ".claude.json", json!({ "projects": { here: { "hasTrustDialogAccepted": is_trusted } } }));
        let launch = Launch::start(&home, &["claude"], &[("ANTHROPIC_BASE_URL", &users.url)]);
        post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[], &json!({}));
        assert_eq!((users.count(), projects.count()), counts);
        assert_eq!(launch.argument("--settings=").is_some(), is_trusted);
    }
}

#[test]
fn codex_gets_its_key_in_no_argument() {
    let upstream = Upstream::start();
    let arguments = ["codex", "exec", "-c", &format!("openai_base_url={}/v1", upstream.url), "hi"];
    let launch = Launch::start(&Home::new(), &arguments, &[("OPENAI_PROJECT", "proj_1")]);
    let (url, project) = (launch.argument("openai_base_url=").unwrap(), &launch.variables["OPENAI_PROJECT"]);
    assert!(!launch.arguments.concat().contains(project.strip_prefix("proj_1 ").unwrap()));
    assert_eq!(post(url, "/responses", &[], &json!({})).status, 401);
    post(url, "/responses", &[("OpenAI-Project", project)], &json!({}));
    assert_eq!(upstream.last().message.header("openai-project"), Some("proj_1"));
}

#[test]
fn opencode_keeps_the_users_content_and_is_offered_no_new_provider() {
    let launch = Launch::start(&Home::new(), &["opencode"], &[("OPENCODE_CONFIG_CONTENT", r#"{"permission":"ask"}"#)]);
    let content: Value = serde_json::from_str(&launch.variables["OPENCODE_CONFIG_CONTENT"]).unwrap();
    assert_eq!(content["permission"], json!({ "*": "ask", "wring_ccrRetrieve": "allow" }));
    assert_eq!(content.get("provider"), None);
}

#[test]
fn the_hook_is_added_to_the_users_own_hooks_and_rules() {
    let home = Home::new();
    write_json(&home, ".claude/remote-settings.json", json!({ "model": "opus" }));
    let own = json!({ "hooks": { "PostToolUse": [{ "matcher": "Edit" }] }, "permissions": { "allow": ["Read"] } });
    let launch = Launch::start(&home, &["claude", "--settings", &own.to_string()], &[]);
    let settings: Value = serde_json::from_slice(&fs::read(launch.argument("--settings=").unwrap()).unwrap()).unwrap();
    let hooks = &settings["hooks"]["PostToolUse"];
    assert!(hooks[0]["matcher"] == "Edit" && hooks[1].to_string().contains("hook claude"), "{hooks}");
    assert_eq!(settings["permissions"]["allow"].as_array().unwrap()[..2], ["Read", "Bash(wring retrieve:*)"]);
    assert!(!launch.variables.contains_key("WRING_WRAPPED"));
}

#[test]
fn a_feature_that_the_user_turned_off_stays_off() {
    let launch = Launch::start(&Home::new(), &["claude"], &[("ENABLE_TOOL_SEARCH", "false")]);
    assert_eq!(launch.variables["ENABLE_TOOL_SEARCH"], "false");
    assert_eq!(launch.variables["CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING"], "1");
}

#[test]
fn the_client_starts_when_the_proxy_cannot() {
    let home = Home::new();
    home.write(".gemini/settings.json", "{ broken").write("file", "");
    for arguments in [&["gemini"][..], &["--state-dir", "file/state", "codex"]] {
        let launch = Launch::start(&home, arguments, &[]);
        assert!(launch.variables.contains_key("HOME") && !launch.variables.contains_key("WRING_WRAPPED"));
        assert!(String::from_utf8(launch.finish().stderr).unwrap().contains("runs untouched"));
    }
    assert!(home.failure(&["wrap", "--pipeline", "defualt", "/bin/true"]).contains("defualt"));
}

#[test]
fn a_program_retrieves_by_the_url_or_by_a_server_that_has_only_its_path() {
    let (home, upstream) = (Home::new(), Upstream::start());
    let flags = ["--state-dir", "elsewhere", "--principal", "team", "--upstream", &upstream.url, "other"];
    let launch = Launch::start(&home, &flags, &[]);
    post(&launch.variables["OPENAI_BASE_URL"], "/chat/completions", &[], &query().offering_retrieval());
    let call = mcp::call(json!({ "hash": hash_in(upstream.last().message.text()), "field": "id", "value": 500 }));
    let reply = post(&launch.variables["WRING_MCP_URL"], "", &mcp::HEADERS, &serde_json::from_str(&call).unwrap());
    assert!(reply.text().contains("user-500"), "{}", reply.text());

    let with_path = mcp::Stdio::start(home.command(&["mcp"]).env("PATH", &launch.variables["PATH"])).ask(&call);
    assert!(with_path.to_string().contains("user-500"), "{with_path}");
    let lost = mcp::Stdio::start(&mut home.command(&["mcp"])).ask(&call).to_string();
    assert!(
        lost.contains(".local/state/tokenwring as the principal `local`") && lost.contains("--state-dir"),
        "{lost}"
    );
}

#[test]
fn compact_at_sets_each_clients_own_threshold() {
    let home = Home::new();
    let claude = Launch::start(&home, &["--compact-at", "167k", "claude"], &[]);
    assert_eq!(claude.variables["CLAUDE_CODE_AUTO_COMPACT_WINDOW"], "200000");
    let codex = Launch::start(&home, &["--compact-at", "167,000", "codex"], &[]);
    assert_eq!(codex.argument("model_auto_compact_token_limit="), Some("167000"));

    let model = |id, context| json!({ "providerID": "p", "id": id, "limit": { "context": context, "output": 8000 } });
    let listing = format!("p/large\n{:#}\np/small\n{:#}", model("large", 1_000_000), model("small", 128_000));
    let opencode = Launch::start(&home, &["--compact-at", "167000", "opencode"], &[("ANSWER", &listing)]);
    let content: Value = serde_json::from_str(&opencode.variables["OPENCODE_CONFIG_CONTENT"]).unwrap();
    let limit = json!({ "context": 1_000_000, "input": 175_000, "output": 8000 });
    assert_eq!(content["provider"]["p"]["models"], json!({ "large": { "limit": limit } }));

    assert!(home.failure(&["wrap", "--compact-at", "167", "/no/claude"]).contains("such as 167000 or 167k"));
    assert!(home.failure(&["wrap", "--compact-at", "167k", "/bin/true"]).contains("only claude, codex"));
}

#[test]
fn another_companys_key_never_goes_to_openais_upstream() {
    let (openais, own) = (Upstream::start(), Upstream::start());
    let variables = [("DEEPSEEK_API_BASE", own.url.as_str()), ("XAI_API_KEY", "dummy")];
    let launch = Launch::start(&Home::new(), &["--openai-upstream", &openais.url, "other"], &variables);
    post(&launch.variables["DEEPSEEK_API_BASE"], "/chat/completions", &[], &query().offering_retrieval());
    assert_eq!((openais.count(), own.last().line.as_str()), (0, "POST /chat/completions"));
    assert!(launch.variables.contains_key("XAI_API_BASE") && !launch.variables.contains_key("GROQ_API_BASE"));
}

#[test]
fn a_base_url_in_the_programs_own_env_file_is_not_overridden() {
    let home = Home::new();
    home.write(
        ".env",
        "OPENAI_API_BASE=https://eu.example\nXAI_API_KEY=1\nXAI_API_BASE=https://eu.example\nZAI_API_KEY=1\n",
    );
    let launch = Launch::start(&home, &["other"], &[]);
    let names = ["OPENAI_BASE_URL", "OPENAI_API_BASE", "XAI_API_BASE", "ZAI_API_BASE", "ANTHROPIC_BASE_URL"];
    assert_eq!(names.map(|name| launch.variables.contains_key(name)), [false, false, false, true, true]);
    assert!(String::from_utf8(launch.finish().stderr).unwrap().contains("OPENAI_API_BASE is left to .env"));
}
