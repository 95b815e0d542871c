//! A past request: its entry in the trail, with the texts that the store still has.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::wording::{change, fact};
use crate::ccr::{Hash, Store};
use crate::cli::log::local_time;
use crate::ledger::{Database, Logged, RequestId, TRAIL_DAYS, ToolResult};
use crate::record::Row;
use crate::settings::Settings;
use crate::view::diff::Diff;
use crate::view::{BOLD, DIM, Table, counted, dollars, number, printable};

/// A running sidecar writes its trail well within this time.
const WRITE_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub enum Wanted {
    Request(RequestId),
    Marker(Hash),
}

impl Wanted {
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().map(Self::Request).ok().or_else(|| text.parse().map(Self::Marker).ok())
    }

    /// A request that has only just ended may not have been written yet, so this looks twice.
    pub fn find(self, settings: &Settings) -> anyhow::Result<Logged> {
        let look = || -> anyhow::Result<_> {
            let find = |ledger: Database| match self {
                Self::Request(id) => ledger.request(id),
                Self::Marker(hash) => ledger.request_that_cut(hash),
            };
            Ok(settings.ledger()?.map(find).transpose()?.flatten())
        };
        let request = match look()? {
            None if !matches!(self, Self::Request(id) if id.time() > Timestamp::now()) => {
                std::thread::sleep(WRITE_DELAY);
                look()?
            }
            found => found,
        };
        let kept = format!("the trail of this state directory keeps {TRAIL_DAYS} days");
        let request = request.with_context(|| match self {
            Self::Request(id) => format!("no request has id {id}: see `wring log`; {kept}"),
            Self::Marker(hash) => format!("no request added a result with hash {hash}: try `wring retrieve`; {kept}"),
        })?;
        ensure!(
            request.principal == *settings.principal,
            "that request is not principal {}'s: give --principal with the name that `wring log` shows",
            &*settings.principal
        );
        Ok(request)
    }
}

pub fn list(request: &Logged) -> Table {
    let mut table = Table::new(&["result", "tokens", "sent", "<tool"]);
    for (at, result) in request.results.iter().enumerate() {
        let sent = result.tokens - result.tokens_saved();
        table.row([number(at + 1), number(result.tokens), number(sent), result.tool.clone()]);
    }
    table
}

/// `chosen` counts from 1. Without it, a marker chooses its result, and a request shows all.
pub fn explain(
    request: &Logged,
    wanted: Wanted,
    chosen: Option<usize>,
    is_full: bool,
    settings: &Settings,
) -> anyhow::Result<String> {
    let count = request.results.len();
    if chosen.is_some_and(|chosen| chosen > count) {
        bail!("the request added only {}: see --list", counted(count, "tool result"));
    }
    let (mut text, mut store) = (facts(request), settings.store()?);
    for (at, result) in request.results.iter().enumerate().filter(|(at, result)| match (chosen, wanted) {
        (Some(chosen), _) => at + 1 == chosen,
        (None, Wanted::Marker(hash)) => result.originals.contains(&hash),
        (None, Wanted::Request(_)) => true,
    }) {
        let sizes = change(result.tokens, result.tokens - result.tokens_saved());
        writeln!(text, "\n{BOLD}result {} of {count}{BOLD:#}: {}, {sizes}", at + 1, result.tool)?;
        for saving in &result.savings {
            let (engine, techniques) = (printable(&saving.engine), saving.techniques.join(", "));
            writeln!(
                text,
                "{BOLD}stage {engine}{BOLD:#}: {} saved, by {}",
                number(saving.tokens),
                printable(&techniques)
            )?;
        }
        let (before, after) = texts(result, store.as_mut(), settings).context("cannot read the store")?;
        let note = match (&before, &after) {
            (Some(_), Some(_)) => "",
            _ if result.savings.is_empty() => "It was sent as it came, so its text was not stored.",
            (None, Some(_)) => "It was sent as below. The store keeps an original only for a marker or a reference.",
            (Some(_), None) => "It came as below. What was sent is stored only for a result in a request.",
            (None, None) => "The store does not have its text: it was deleted, has expired, or was never cut.",
        };
        if !note.is_empty() {
            writeln!(text, "{DIM}{note}{DIM:#}")?;
        }
        if let (Some(before), Some(after)) = (before.as_ref().or(after.as_ref()), after.as_ref().or(before.as_ref())) {
            write!(text, "{}", Diff { before, after, is_full })?;
        }
    }
    Ok(text)
}

fn facts(request: &Logged) -> String {
    let usage = request.usage.map(|usage| {
        let [input, read, written, output] =
            [usage.prompt(), usage.cache_read, usage.cache_write, usage.output].map(number);
        format!("{input} input tokens ({read} read from the cache, {written} written), {output} output")
    });
    let cost = request.paid.zip(request.saved).map(|(paid, saved)| {
        let basis = if request.is_estimate { ", estimated" } else { "" };
        format!("{} paid, {} saved{basis}", dollars(paid), dollars(saved))
    });
    let sizes = change(request.original_tokens, request.original_tokens - request.saved_tokens);
    let facts = [
        ("request", Some(format!("{} of {}, at {}", request.id, request.principal, local_time(request.id)))),
        ("model", request.model.clone()),
        ("status", request.status.map(number)),
        ("pipeline", Some(request.pipeline.clone()).filter(|name| !name.is_empty())),
        ("usage", usage),
        ("cost", cost),
        ("total", Some(format!("{sizes}, with {}", counted(request.results.len(), "new result")))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some(fact(name, &value?))).collect()
}

/// A result as it came and as it was sent, as far as the store has them.
fn texts(
    result: &ToolResult,
    store: &mut dyn Store,
    settings: &Settings,
) -> anyhow::Result<(Option<String>, Option<String>)> {
    // The marker that closes a result names the whole of it.
    let original = result.originals.last().map(|&hash| store.original(&settings.principal, hash)).transpose()?;
    let (mut before, mut after) = (original.flatten().map(String::from_utf8).transpose()?, None);
    for row in store.rows(&result.keys())?.into_iter().flatten() {
        match Row::decode(&row)? {
            Row::Sent(record) => after = record.literal.map(|json| serde_json::from_str(&json)).transpose()?,
            Row::Unshortened { text, .. } => before = Some(text),
            _ => {}
        }
    }
    Ok((before, after))
}
