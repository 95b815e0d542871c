//! The levers that work on the provider's cache. Each gives the dollars that it saves in one session.

use crate::bill::Tokens;
use crate::replay::session::Step;

/// How long before a cache would expire the proxy reads it again.
const MARGIN_SECONDS: f64 = 30.0;

/// Each request writes what it adds, and reads what the one before it wrote unless that has expired.
pub fn add_breakpoints(steps: &[Step]) -> f64 {
    let saved = |step: &Step| {
        let sent = step.shortened;
        let read = if step.follows_expiry() { 0.0 } else { sent.rewritten() };
        let cached = Tokens::CACHE_READ * read + Tokens::CACHE_WRITE * (sent.tokens.context() - read);
        step.price().of(Tokens { output: 0.0, ..sent.tokens } - cached)
    };
    steps.iter().map(saved).sum()
}

/// A log does not say when the client was closed, so the reads after a session's last request are all charged.
pub fn keep_warm(steps: &[Step], longest_seconds: f64) -> f64 {
    let saved = |(at, step): (usize, &Step)| {
        let (price, next) = (step.price(), steps.get(at + 1));
        let (lifetime, idle) = (step.cache_seconds(), next.map_or(f64::INFINITY, |next| next.idle_seconds));
        let interval = lifetime - MARGIN_SECONDS;
        let allowed = ((longest_seconds - lifetime) / interval).ceil().max(0.0);
        let reads = (idle / interval).floor().min(allowed).min(price.keep_warm_reads(step.has_hour_cache).into());
        let cost = reads * price.cache_read * step.shortened.tokens.context();
        let kept = next.filter(|_| idle > lifetime && idle <= reads * interval + lifetime).map_or(0.0, |next| {
            next.shortened.rewritten() * next.price().of(next.logged.tokens.one_uncached() - Tokens::CACHE_READ)
        });
        kept - cost
    };
    steps.iter().enumerate().map(saved).sum()
}
