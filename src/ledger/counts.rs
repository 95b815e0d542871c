//! One line of the ledger. Lines add up, in any order, and a sum is bounded like each of its parts.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::ccr::Hash;
use crate::record::Record;

/// The most tools, engines or filters that a day tells apart. Later ones are counted under [`OTHER`].
const MAX_NAMES: usize = 200;
/// The most originals a day whose retrieval can be traced to its cause.
const MAX_ORIGINALS: usize = 2_000;
const MAX_NAME_BYTES: usize = 64;
const MAX_FILTERS: usize = 2;
pub(super) const OTHER: &str = "(other)";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counts {
    pub requests: usize,
    /// Over whole requests, so a result counts each time that it is resent.
    pub request_tokens: usize,
    pub request_tokens_saved: usize,
    /// These three count a result once, when it is new.
    pub tools: BTreeMap<String, Results>,
    pub engines: BTreeMap<String, Results>,
    pub filters: BTreeMap<String, Results>,
    /// These two are by [`tag`], since one process may cut and another retrieve, days later.
    pub cuts: BTreeMap<String, Cause>,
    pub retrievals: BTreeMap<String, Retrievals>,
    pub providers: BTreeMap<String, Usage>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Results {
    pub count: usize,
    /// As they came.
    pub tokens: usize,
    pub saved: usize,
    /// The originals that their markers name.
    pub cuts: usize,
}

/// Who shortened a result: its tool, the engine that took most, and the filters that ran.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Cause(pub String, pub String, pub Vec<String>);

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Retrievals {
    pub count: usize,
    pub tokens: usize,
}

/// A provider's own count of input tokens.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// All of them, cached or not.
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

impl Counts {
    pub fn request(&mut self, tokens: usize, saved: usize) {
        self.requests += 1;
        self.request_tokens += tokens;
        self.request_tokens_saved += saved;
    }

    pub fn result(&mut self, tool: &str, record: &Record) {
        let cutter = record.savings.iter().max_by_key(|saving| saving.tokens);
        let cuts = cutter.map_or(0, |_| record.originals.len());
        let results = |saved, cuts| Results { count: 1, tokens: record.tokens, saved, cuts };
        add(&mut self.tools, name(tool), results(record.tokens_saved(), cuts), MAX_NAMES);
        let Some(cutter) = cutter else { return };

        let mut filters = Vec::new();
        for saving in &record.savings {
            let own_cuts = if std::ptr::eq(saving, cutter) { cuts } else { 0 };
            add(&mut self.engines, name(&saving.engine), results(saving.tokens, own_cuts), MAX_NAMES);
            for filter in saving.techniques.iter().filter_map(|it| it.strip_prefix("filter:")).take(MAX_FILTERS) {
                add(&mut self.filters, name(filter), results(saving.tokens, cuts), MAX_NAMES);
                filters.push(name(filter).to_owned());
            }
        }
        for &hash in &record.originals {
            self.cut(tag(hash), Cause(name(tool).to_owned(), name(&cutter.engine).to_owned(), filters.clone()));
        }
    }

    pub fn retrieval(&mut self, hash: Hash, tokens: usize) {
        add(&mut self.retrievals, &tag(hash), Retrievals { count: 1, tokens }, MAX_ORIGINALS);
    }

    pub fn usage(&mut self, provider: &str, usage: Usage) {
        add(&mut self.providers, name(provider), usage, MAX_NAMES);
    }

    fn cut(&mut self, tag: String, cause: Cause) {
        if self.cuts.len() < MAX_ORIGINALS {
            self.cuts.entry(tag).or_insert(cause);
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.request_tokens += other.request_tokens;
        self.request_tokens_saved += other.request_tokens_saved;
        add_all(&mut self.tools, other.tools, MAX_NAMES);
        add_all(&mut self.engines, other.engines, MAX_NAMES);
        add_all(&mut self.filters, other.filters, MAX_NAMES);
        add_all(&mut self.providers, other.providers, MAX_NAMES);
        add_all(&mut self.retrievals, other.retrievals, MAX_ORIGINALS);
        other.cuts.into_iter().for_each(|(tag, cause)| self.cut(tag, cause));
    }
}

impl AddAssign for Results {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.tokens += other.tokens;
        self.saved += other.saved;
        self.cuts += other.cuts;
    }
}

impl AddAssign for Retrievals {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.tokens += other.tokens;
    }
}

/// These numbers are an upstream's, and may be anything.
impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
    }
}

fn add<V: AddAssign + Default>(map: &mut BTreeMap<String, V>, key: &str, value: V, most: usize) {
    let key = if map.len() < most || map.contains_key(key) { key } else { OTHER };
    *map.entry(key.to_owned()).or_default() += value;
}

fn add_all<V: AddAssign + Default>(map: &mut BTreeMap<String, V>, other: BTreeMap<String, V>, most: usize) {
    other.into_iter().for_each(|(key, value)| add(map, &key, value, most));
}

/// A request may put any text where a tool's name goes, so only what looks like a name is kept.
fn name(text: &str) -> &str {
    let is_name = text.chars().all(|c| c.is_alphanumeric() || "_-.:/".contains(c));
    if is_name && !text.is_empty() { &text[..text.floor_char_boundary(MAX_NAME_BYTES)] } else { OTHER }
}

/// Enough of a hash to tell originals apart, and too little to retrieve one.
fn tag(hash: Hash) -> String {
    hex::encode(&hash.0[..5])
}
