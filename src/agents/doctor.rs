//! Checks a client's permanent set-up, by doing what the client would do.

use std::process::Command;

use anyhow::{Context, bail, ensure};
use hyper::Method;
use serde_json::{Value, json};

use super::client::Client;
use super::command::{on_path, words_of};
use super::keyed_url::KeyedUrl;
use super::setup::{Editor, Receipt};
use super::wiring::{Wiring, url_of};
use super::{ask, config, stamp, unused};
use crate::ccr::Hash;
use crate::server::mcp::{PROBE_ROUTE, TOOL};
use crate::settings::{Key, LEVERS, Settings};

/// A set-up that works.
pub struct Report {
    pub summary: String,
    pub warnings: Vec<String>,
}

/// `None` for a client that has no permanent set-up. A fault is the error.
pub fn check(client: Client, settings: &Settings) -> Option<anyhow::Result<Report>> {
    let (name, wiring) = (client.name(), client.agent().wiring().ok()?);
    let sidecars: Vec<_> = wiring.base_urls.iter().filter_map(|url| KeyedUrl::parse(url)).collect();
    let receipt = match client.receipts().and_then(|receipts| receipts.read()) {
        Ok(None) if sidecars.is_empty() && wiring.hook.is_none() => return None,
        Ok(receipt) => receipt,
        Err(error) => return Some(Err(error)),
    };
    let install = receipt.clone().unwrap_or_default().command(name);
    let check = || {
        // A service and an IDE have none of this shell's variables.
        let settings = settings.for_client(name)?.without_overrides()?;
        let checkup = Checkup { client, settings: &settings, wiring: &wiring, receipt: receipt.as_ref() };
        let mut report = checkup.route(&sidecars)?;
        report.warnings.extend(checkup.outdated()?.map(|what| format!("{what}: run `{install}`")));
        anyhow::Ok(report)
    };
    Some(check().map_err(|error| anyhow::anyhow!("{error:#}\nRun `{install}` again, or `wring uninstall {name}`")))
}

struct Checkup<'a> {
    client: Client,
    settings: &'a Settings,
    wiring: &'a Wiring,
    receipt: Option<&'a Receipt>,
}

impl Checkup<'_> {
    fn route(&self, sidecars: &[KeyedUrl]) -> anyhow::Result<Report> {
        let has_port = self.receipt.is_some_and(|receipt| receipt.port.is_some());
        let mut report = match (sidecars.first(), &self.wiring.hook) {
            (Some(first), _) => self.proxy(first, sidecars)?,
            (None, _) if has_port => bail!("its settings no longer point at its sidecar"),
            (None, Some(words)) => self.hook(words)?,
            (None, None) if self.receipt.is_some_and(Receipt::has_hook) => {
                bail!("its settings no longer have the hook")
            }
            (None, None) => Report { summary: "has no proxy".into(), warnings: Vec::new() },
        };
        // A set-up made by hand takes its settings from a place that we do not know.
        if self.receipt.is_some() {
            let unused = unused::notes(Some(self.client.agent()), self.settings, !sidecars.is_empty());
            let levers = Key::all().filter(|key| key.heading() == LEVERS).filter_map(|key| {
                let is_for_client = key.only_for().is_none_or(|clients| clients.contains(&self.client.name()));
                let is_used = is_for_client && !unused.iter().any(|note| note.starts_with(key.name()));
                let given = self.settings.given(key.name()).filter(|given| is_used && !key.is_off(&given.value))?;
                Some(format!(", {} {}", key.name(), key.show(&given.value)))
            });
            report.summary.extend(levers);
            report.warnings.extend(unused);
        }
        Ok(report)
    }

    fn hook(&self, words: &[String]) -> anyhow::Result<Report> {
        let program = words.iter().take_while(|word| *word != "hook").last().context("its hook names no program")?;
        let path = on_path(program).with_context(|| format!("its hook runs {program}, which is not there"))?;
        if let Some(fault) = self.wiring.hook_fault {
            bail!("its hook never runs: {fault}");
        }
        let pipeline = self.settings.source().plan(&self.settings.registry()?)?.name;
        let pipeline = self.receipt.map(|_| format!("; pipeline {pipeline}")).unwrap_or_default();
        Ok(Report { summary: format!("its hook runs {}{pipeline}", path.display()), warnings: Vec::new() })
    }

    fn proxy(&self, first: &KeyedUrl, all: &[KeyedUrl]) -> anyhow::Result<Report> {
        for sidecar in all {
            sidecar.ask(Method::GET, "/healthz").context("it points at a sidecar that it cannot use")?;
        }
        let server = self.wiring.server.as_ref();
        let server = server.with_context(|| format!("it has no MCP server with {TOOL}, so nothing can be cut"))?;
        if let Some(fault) = &self.wiring.fault {
            bail!("{fault}");
        }
        // The user may have logged in to an organisation since the set-up was made, or it may have set a policy.
        let mut own = Editor::undoing(&self.receipt.cloned().unwrap_or_default().changes)?;
        if let Some(reason) = self.client.agent().lost_policy(&mut own)? {
            bail!("{reason}");
        }
        let hash = first.ask(Method::POST, PROBE_ROUTE).context("its sidecar cannot store")?.parse()?;
        retrieve(server, hash).context("it cannot retrieve what its sidecar stores")?;

        let get = |route| anyhow::Ok(serde_json::from_str::<Value>(&first.ask(Method::GET, route)?)?);
        let (health, pipelines, ours) = (get("/healthz")?, get("/v1/pipelines")?, env!("CARGO_PKG_VERSION"));
        let version = health["version"].as_str().unwrap_or_default();
        let pipeline = pipelines["default"].as_str().unwrap_or_default();
        let install =
            self.receipt.map_or("restart it".into(), |it| format!("run `{}`", it.command(self.client.name())));
        Ok(Report {
            summary: format!("uses the sidecar at {}, and can retrieve from it; pipeline {pipeline}", first.address),
            warnings: Vec::from_iter(
                (version != ours).then(|| format!("its sidecar is {version}, and this is {ours}: {install}")),
            ),
        })
    }

    /// How the set-up lags behind the settings or the program.
    fn outdated(&self) -> anyhow::Result<Option<String>> {
        let Some(receipt) = self.receipt else { return Ok(None) };
        if receipt.needs_install(self.settings)? || receipt.compact_at != self.settings.compact_at {
            return Ok(Some("it was set up with other settings, or by another version".into()));
        }
        let mut files = Editor::default();
        for edit in receipt.changes.edits.iter().filter(|edit| edit.is_lever) {
            if !edit.is_in(&files.value(&edit.file)?) {
                return Ok(Some(format!("`{}` no longer has the value for compact-at", edit.keys.join("."))));
            }
        }
        let change = receipt.socket.as_ref().and_then(|socket| stamp::change_since_start(socket, self.settings));
        Ok(change.map(|change| format!("its sidecar needs a restart, as {change}")))
    }
}

/// Calls the tool on the server that a client's entry names.
fn retrieve(server: &Value, hash: Hash) -> anyhow::Result<()> {
    if let Some(url) = url_of(server) {
        return url.ask(Method::GET, &format!("/v1/ccr/{hash}")).map(drop);
    }
    let words = words_of(server);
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
    let [_, result] = ask::call(&mut command, &messages);
    ensure!(result.is_object(), "its MCP server does not answer");
    ensure!(result["isError"] != true, "{}", result["content"][0]["text"].as_str().unwrap_or_default());
    Ok(())
}
