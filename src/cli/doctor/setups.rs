//! Checks each client that is permanently pointed at a sidecar, by doing what the client would do.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use hyper::Method;
use serde_json::{Value, json};

use super::{Finding, on_path};
use crate::ccr::Hash;
use crate::cli::block_on;
use crate::cli::clients::claude::Variables;
use crate::cli::clients::claude::policy::{self, Policy, Risk};
use crate::cli::clients::codex::{ModelProvider, Route};
use crate::cli::clients::{Client, ask, claude, codex, config, gemini, opencode};
use crate::cli::hook::WRAPPED;
use crate::cli::keyed_url::KeyedUrl;
use crate::server::mcp::{PROBE_ROUTE, TOOL};

const TIME_LIMIT: Duration = Duration::from_secs(20);

/// What a client's own settings say of us.
#[derive(Default)]
struct Setup {
    base_urls: Vec<String>,
    /// Its entry for our MCP server.
    server: Option<Value>,
    /// What is wrong with its settings, once it is known to use a sidecar.
    fault: Option<String>,
    warning: Option<String>,
    hook: Option<Vec<String>>,
}

/// `None` for a client that has no permanent set-up.
pub fn check(client: Client) -> Option<anyhow::Result<Finding>> {
    let setup = match client {
        Client::Claude => read_claude(),
        Client::Codex => read_codex(),
        Client::Gemini => read_gemini(),
        Client::Opencode => read_opencode(),
    };
    let setup = setup.ok()?;
    let sidecars: Vec<_> = setup.base_urls.iter().filter_map(|url| KeyedUrl::parse(url)).collect();
    let finding = match sidecars.first() {
        Some(first) => check_sidecars(&setup, first, &sidecars),
        None => check_hook(setup.hook.as_ref()?),
    };
    let name = client.name();
    Some(
        finding.map_err(|error| {
            anyhow::anyhow!("{error:#}\nRun `wring install {name}` again, or `wring uninstall {name}`")
        }),
    )
}

fn check_hook(words: &[String]) -> anyhow::Result<Finding> {
    let program = words.iter().take_while(|word| *word != "hook").last().context("its hook names no program")?;
    let path = on_path(program).with_context(|| format!("its hook runs {program}, which is not there"))?;
    Ok(Finding::Fine(format!("its hook runs {}", path.display())))
}

fn check_sidecars(setup: &Setup, first: &KeyedUrl, all: &[KeyedUrl]) -> anyhow::Result<Finding> {
    for sidecar in all {
        request(sidecar, Method::GET, "/healthz").context("it points at a sidecar that it cannot use")?;
    }
    let server =
        setup.server.as_ref().with_context(|| format!("it has no MCP server with {TOOL}, so nothing can be cut"))?;
    if let Some(fault) = &setup.fault {
        bail!("{fault}");
    }
    let hash = request(first, Method::POST, PROBE_ROUTE)
        .context("its sidecar cannot store, or is an older version")?
        .parse()?;
    retrieve(server, hash).context("it cannot retrieve what its sidecar stores")?;
    let fine = || Finding::Fine(format!("uses the sidecar at {}, and can retrieve from it", first.address));
    Ok(setup.warning.clone().map_or_else(fine, Finding::Warning))
}

fn request(sidecar: &KeyedUrl, method: Method, route: &str) -> anyhow::Result<String> {
    let answer = async { tokio::time::timeout(TIME_LIMIT, sidecar.request(method, route)).await };
    block_on(async { answer.await.with_context(|| format!("{} does not answer", sidecar.address))? })
}

/// Calls the tool on the server that a client's entry names.
fn retrieve(server: &Value, hash: Hash) -> anyhow::Result<()> {
    if let Some(url) = url_of(server) {
        return request(&url, Method::GET, &format!("/v1/ccr/{hash}")).map(drop);
    }
    let words = command_of(server);
    let (program, arguments) = words.split_first().context("its MCP server names no program")?;
    let mut command = Command::new(on_path(program).with_context(|| format!("{program} is not there"))?);
    // Some clients give a server next to none of their own variables.
    let kept = ["HOME", "PATH"].into_iter().filter_map(|name| Some((name.to_owned(), config::variable(name)?)));
    let own = ["env", "environment"].into_iter().flat_map(|key| config::strings(&server[key]));
    command.args(arguments).env_clear().envs(kept.chain(own));
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": ask::client_info() });
    let call = json!({ "name": TOOL, "arguments": { "hash": hash.to_string() } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ];
    let result = ask::call(&mut command, &messages).context("its MCP server does not answer")?;
    ensure!(result["isError"] != true, "{}", result["content"][0]["text"].as_str().unwrap_or_default());
    Ok(())
}

fn url_of(server: &Value) -> Option<KeyedUrl> {
    ["url", "httpUrl"].into_iter().find_map(|key| KeyedUrl::parse(server[key].as_str()?))
}

/// opencode's `command` is a list. The other clients have a `command` and `args`.
fn command_of(server: &Value) -> Vec<&str> {
    let words = [&server["command"]].into_iter().chain(config::items(&server["command"]));
    words.chain(config::items(&server["args"])).filter_map(Value::as_str).collect()
}

/// Our server among a client's, with the name that the user gave it.
fn find_server(servers: &Value) -> (&str, Option<Value>) {
    let is_ours = |server: &Value| {
        let words = command_of(server);
        url_of(server).is_some() || (words.iter().any(|word| word.ends_with("wring")) && words.contains(&"mcp"))
    };
    let found = config::members(servers).find(|(_, server)| server["enabled"] != false && is_ours(server));
    (found.map_or("", |(name, _)| name), found.map(|(_, server)| server.clone()))
}

/// A variable of the shell's counts only for a client that is there, and not inside a launch, which sets its own.
fn from_shell(client: Client, name: &str) -> Option<String> {
    config::variable(name).filter(|_| on_path(client.name()).is_some() && config::variable(WRAPPED).is_none())
}

fn read_claude() -> anyhow::Result<Setup> {
    let (settings, state) = (config::json(&claude::settings_file()?), config::json(&claude::state_file()?));
    let url =
        Variables(&settings).in_settings(claude::BASE_URL).or_else(|| from_shell(Client::Claude, claude::BASE_URL));
    let (name, server) = find_server(&state["mcpServers"]);
    let rules = ["", "__*", &format!("__{TOOL}")].map(|ending| format!("mcp__{name}{ending}"));
    let is_allowed = config::items(&settings["permissions"]["allow"]).any(|rule| rules.iter().any(|ours| rule == ours));
    let fault = if !Policy::read()?.allows_tool() {
        Some(format!("managed settings do not allow {TOOL}"))
    } else {
        (!is_allowed).then(|| format!("it may not retrieve, since `permissions.allow` lacks {}", rules[2]))
    };
    // The user may have logged in to an organisation since the set-up was made.
    let is_proxied = url.as_deref().and_then(KeyedUrl::parse).is_some();
    let warning = match is_proxied.then(|| policy::risk("claude".as_ref(), &Variables(&Value::Null), true)) {
        Some(Ok(Risk::Now(reason))) => Some(format!("{reason}: run `wring install claude` again")),
        _ => None,
    };
    Ok(Setup { base_urls: Vec::from_iter(url), server, fault, warning, hook: claude::hook_in(&settings) })
}

fn read_codex() -> anyhow::Result<Setup> {
    let settings = config::toml(&codex::settings_file()?);
    let provider = ModelProvider::of(&settings);
    let Some(url) = provider.base_url().filter(|url| KeyedUrl::parse(url).is_some()) else {
        return Ok(Setup::default());
    };
    let (name, server) = find_server(&settings["mcp_servers"]);
    let limit = settings["mcp_servers"][name]["tools"][TOOL]["output_token_limit"].as_u64();
    let route = if provider.is_built_in() { provider.workspace_route("codex".as_ref())? } else { Route::BaseUrl };
    let fault = match route {
        Route::Fixed(reason) => Some(reason.into()),
        _ => (limit < Some(codex::PAGE_TOKENS)).then(|| {
            format!(
                "it cuts long retrievals, unless `mcp_servers.{name}.tools.{TOOL}.output_token_limit` is {}",
                codex::PAGE_TOKENS
            )
        }),
    };
    Ok(Setup { base_urls: vec![url.into()], server, fault, ..Setup::default() })
}

fn read_gemini() -> anyhow::Result<Setup> {
    let (home, settings) = (gemini::home()?, config::json(&gemini::settings_file()?));
    let in_file =
        gemini::env_file(&home, &home, false).map(|file| config::dotenv(&config::text(&file))).unwrap_or_default();
    let lookup = |name| from_shell(Client::Gemini, name).or_else(|| in_file[name].as_str().map(String::from));
    let (name, server) = find_server(&settings["mcpServers"]);
    let is_trusted = settings["mcpServers"][name]["trust"] == true;
    let fault = (!is_trusted).then(|| format!("it may not retrieve, since `mcpServers.{name}.trust` is not true"));
    Ok(Setup {
        base_urls: [gemini::BASE_URL, gemini::CODE_ASSIST].into_iter().filter_map(lookup).collect(),
        server,
        fault,
        ..Setup::default()
    })
}

fn read_opencode() -> anyhow::Result<Setup> {
    let settings = config::layered(opencode::global_files()?.map(|file| config::json(&file)));
    let (name, server) = find_server(&settings["mcp"]);
    let (permission, tool) = (&settings["permission"], format!("{name}_{TOOL}"));
    let rule = [&permission[&tool], &permission["*"], permission].into_iter().find_map(Value::as_str);
    let fault = rule
        .filter(|rule| *rule != "allow")
        .map(|_| format!("it may not retrieve, since `permission.{tool}` is not \"allow\""));
    Ok(Setup {
        base_urls: opencode::providers_with_urls(&settings).map(|(.., url)| url).collect(),
        server,
        fault,
        ..Setup::default()
    })
}
