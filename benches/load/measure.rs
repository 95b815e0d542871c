//! Clocks and gauges.

use std::time::Instant;

use crate::harness::{Connection, Home, Reply, Sidecar};

/// A fresh sidecar. With `WRING_STORE` set, it uses that store.
pub fn sidecar(flags: &[&str]) -> Sidecar {
    let store = std::env::var("WRING_STORE").ok();
    let store: Vec<&str> = store.iter().flat_map(|url| ["--store", url]).collect();
    Home::new().serve(&[flags, &store].concat())
}

/// How long some work takes, in milliseconds.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64() * 1_000.0
}

pub fn percentile(samples: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) * percent / 100]
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    percentile(samples, 50)
}

pub fn envelope(body: &str) -> String {
    format!(r#"{{"body":{body}}}"#)
}

pub fn post(connection: &mut Connection, route: &str, body: &str) -> Reply {
    let reply = connection.request("POST", route, &[], body.as_bytes()).unwrap();
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply
}

/// The round trip of `/v1/compress`, in milliseconds.
pub fn compress(connection: &mut Connection, envelope: &str) -> f64 {
    time(|| post(connection, "/v1/compress", envelope))
}

/// In MiB: `VmRSS` is the memory now, and `VmHWM` its peak.
pub fn memory(sidecar: &Sidecar, field: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", sidecar.child.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
}
