//! Every Prometheus metric, with its labels and its meaning, but for the [ledger's](crate::ledger::Ledger::prometheus).
//!
//! A label's value is one of our own words or a checked name from the pipeline, and never text from a request.

use std::sync::OnceLock;
use std::time::Duration;

use metrics::{
    Counter, Gauge, Histogram, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram,
};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use crate::bill;

const SECONDS: [f64; 14] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];

/// Starts recording, once a process. What was made before the first call is not measured.
pub fn install() -> &'static PrometheusHandle {
    static HANDLE: OnceLock<PrometheusHandle> = OnceLock::new();
    HANDLE.get_or_init(|| {
        let recorder = PrometheusBuilder::new().set_buckets(&SECONDS).expect("there are buckets").build_recorder();
        let handle = recorder.handle();
        if metrics::set_global_recorder(recorder).is_err() {
            tracing::warn!("this program has a metrics recorder of its own, so /metrics will be empty");
        }
        describe();
        handle
    })
}

fn describe() {
    describe_counter!("wring_requests_total", "Requests answered, by route and status.");
    describe_histogram!("wring_request_duration_seconds", "Time until a reply starts, by route.");
    describe_histogram!("wring_compress_duration_seconds", "Time to compress one request.");
    describe_counter!("wring_tokens_in_total", "Tokens of the requests as they came, history included.");
    describe_counter!("wring_tokens_out_total", "Tokens of the requests as they left, history included.");
    describe_counter!("wring_tokens_retrieved_total", "Tokens that retrievals gave back.");
    describe_counter!("wring_retrievals_failed_total", "Retrievals that gave an error, whatever the cause.");
    describe_counter!("wring_provider_tokens_total", "Tokens that providers reported in their replies, by kind.");
    describe_counter!(
        "wring_unread_requests_total",
        "Requests that the proxy could not read, and sent on unshortened."
    );
    describe_counter!(
        "wring_fail_open_requests_total",
        "Requests sent on as they came because the store could not be read."
    );
    describe_counter!("wring_blocks_total", "Texts met, by whether they were new or recorded.");
    describe_counter!("wring_stage_tokens_in_total", "Tokens of the new blocks that entered a stage.");
    describe_counter!("wring_stage_tokens_out_total", "Tokens of the new blocks that left a stage.");
    describe_histogram!("wring_stage_duration_seconds", "Time that a stage worked on a block, or on a whole request.");
    describe_gauge!("wring_channel_depth", "Blocks waiting in a stage's channels.");
    describe_histogram!("wring_channel_wait_seconds", "Time that a sender waited because a stage's channel was full.");
    describe_counter!("wring_engine_failures_total", "Errors and panics in an engine. The text passed unchanged.");
    describe_counter!("wring_pipeline_reloads_total", "Reloads of the pipeline, by result.");
    describe_gauge!("wring_store_originals", "Originals in the store.");
    describe_gauge!("wring_store_bytes", "The size of the store.");
    describe_gauge!("wring_store_fault", "1 while the store is full, unwritable, unreachable or damaged.");
    describe_counter!("wring_store_hits_total", "Retrievals that found their original, by where it was.");
    describe_counter!("wring_store_misses_total", "Retrievals of an unknown hash.");
    describe_counter!("wring_store_errors_total", "Failed reads and writes of the store.");
    describe_gauge!("wring_store_memory_entries", "Entries held in memory, by cache.");
    describe_gauge!("wring_store_memory_bytes", "Bytes held in memory, by cache.");
    describe_counter!(
        "wring_store_evictions_total",
        "Entries dropped from memory, by cache. The store still has them."
    );

    // A series that starts at zero lets `increase()` see its first event.
    counter!("wring_store_misses_total").increment(0);
    counter!("wring_unread_requests_total").increment(0);
    counter!("wring_retrievals_failed_total").increment(0);
    counter!("wring_fail_open_requests_total").increment(0);
    retrieved(0);
    ["memory", "store"].into_iter().for_each(|tier| counter!("wring_store_hits_total", "tier" => tier).increment(0));
    ["read", "write"].into_iter().for_each(|it| counter!("wring_store_errors_total", "operation" => it).increment(0));
    ["ok", "error"].into_iter().for_each(|it| counter!("wring_pipeline_reloads_total", "result" => it).increment(0));
}

pub(crate) fn request(route: &str, status: u16, time: Duration) {
    counter!("wring_requests_total", "route" => route.to_owned(), "status" => status.to_string()).increment(1);
    histogram!("wring_request_duration_seconds", "route" => route.to_owned()).record(time);
}

pub(crate) fn compressed(tokens_in: usize, tokens_out: usize, time: Duration) {
    counter!("wring_tokens_in_total").increment(tokens_in as u64);
    counter!("wring_tokens_out_total").increment(tokens_out as u64);
    histogram!("wring_compress_duration_seconds").record(time);
}

pub(crate) fn retrieved(tokens: usize) {
    counter!("wring_tokens_retrieved_total").increment(tokens as u64);
}

pub(crate) fn failed_retrieval() {
    counter!("wring_retrievals_failed_total").increment(1);
}

pub(crate) fn provider_usage(provider: &'static str, usage: bill::Usage) {
    let bill::Usage { input, cache_read, cache_write, output, .. } = usage;
    let kinds = [("input", input), ("cache_read", cache_read), ("cache_write", cache_write), ("output", output)];
    for (kind, tokens) in kinds {
        counter!("wring_provider_tokens_total", "provider" => provider, "kind" => kind).increment(tokens);
    }
}

pub(crate) fn unread_request() {
    counter!("wring_unread_requests_total").increment(1);
}

pub(crate) fn failed_open() {
    counter!("wring_fail_open_requests_total").increment(1);
}

pub(crate) fn blocks(new: usize, recorded: usize) {
    counter!("wring_blocks_total", "state" => "new").increment(new as u64);
    counter!("wring_blocks_total", "state" => "recorded").increment(recorded as u64);
}

pub(crate) fn reload(succeeded: bool) {
    counter!("wring_pipeline_reloads_total", "result" => if succeeded { "ok" } else { "error" }).increment(1);
}

/// `tier` is where the original was found, if it was.
pub(crate) fn store_lookup(tier: Option<&'static str>) {
    match tier {
        Some(tier) => counter!("wring_store_hits_total", "tier" => tier).increment(1),
        None => counter!("wring_store_misses_total").increment(1),
    }
}

pub(crate) fn store_error(operation: &'static str) {
    counter!("wring_store_errors_total", "operation" => operation).increment(1);
}

pub(crate) fn store_fault(fault: &'static str, is_present: bool) {
    gauge!("wring_store_fault", "fault" => fault).set(u8::from(is_present));
}

pub(crate) fn store_usage(originals: Option<u64>, bytes: u64) {
    if let Some(originals) = originals {
        gauge!("wring_store_originals").set(originals as f64);
    }
    gauge!("wring_store_bytes").set(bytes as f64);
}

#[derive(Clone)]
pub(crate) struct StageMetrics {
    tokens_in: Counter,
    tokens_out: Counter,
    pub duration: Histogram,
    pub channel_depth: Gauge,
    pub channel_wait: Histogram,
    pub failures: Counter,
}

impl StageMetrics {
    pub fn new(stage: &str, engine: &str) -> Self {
        let labels = [("stage", stage.to_owned()), ("engine", engine.to_owned())];
        Self {
            tokens_in: counter!("wring_stage_tokens_in_total", &labels),
            tokens_out: counter!("wring_stage_tokens_out_total", &labels),
            duration: histogram!("wring_stage_duration_seconds", &labels),
            channel_depth: gauge!("wring_channel_depth", &labels),
            channel_wait: histogram!("wring_channel_wait_seconds", &labels),
            failures: counter!("wring_engine_failures_total", &labels),
        }
    }

    pub fn passed(&self, tokens_in: usize, tokens_out: usize) {
        self.tokens_in.increment(tokens_in as u64);
        self.tokens_out.increment(tokens_out as u64);
    }
}

pub(crate) struct CacheMetrics {
    entries: Gauge,
    bytes: Gauge,
    pub evictions: Counter,
}

impl CacheMetrics {
    pub fn new(cache: &'static str) -> Self {
        Self {
            entries: gauge!("wring_store_memory_entries", "cache" => cache),
            bytes: gauge!("wring_store_memory_bytes", "cache" => cache),
            evictions: counter!("wring_store_evictions_total", "cache" => cache),
        }
    }

    pub fn holds(&self, entries: usize, bytes: usize) {
        self.entries.set(entries as f64);
        self.bytes.set(bytes as f64);
    }
}
