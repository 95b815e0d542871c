//! Where each text lies in the context that a provider bills, and so whether a request read it from the cache.
//!
//! Logs give only each request's size, and how much of it was cached. So the context is laid out in spans, one for what
//! each request added. A cache holds a prefix, so the tokens that were not cached are those of the last spans.

#[derive(Default)]
pub struct Context {
    /// Where each span ends, in the provider's tokens.
    ends: Vec<f64>,
}

/// Where a request's cached prefix ends: after `spans` whole ones, and this `share` of the next.
#[derive(Clone, Copy)]
pub struct Prefix {
    pub spans: usize,
    pub share: f64,
}

impl Context {
    pub fn spans(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, tokens: f64) {
        self.ends.push(self.start(self.spans()) + tokens.max(1.0));
    }

    pub fn start(&self, span: usize) -> f64 {
        span.checked_sub(1).map_or(0.0, |before| self.ends[before])
    }

    /// The cached prefix of the request that added the span `last`.
    pub fn prefix(&self, last: usize, uncached_tokens: f64) -> Prefix {
        let end = (self.ends[last] - uncached_tokens).max(0.0);
        let spans = self.ends[..last].partition_point(|&span_end| span_end <= end);
        Prefix { spans, share: (end - self.start(spans)) / (self.ends[spans] - self.start(spans)) }
    }
}

impl Prefix {
    /// How much of some quantity lies in the prefix. `before` gives the amount before a span.
    pub fn part_of(self, before: impl Fn(usize) -> f64) -> f64 {
        before(self.spans) + self.share * (before(self.spans + 1) - before(self.spans))
    }
}

/// What one token in each span costs, summed over some requests. Adding a request takes constant time, since only the
/// changes from each span to the next are kept.
pub struct Rates(Vec<f64>);

impl Rates {
    pub fn new(context: &Context) -> Self {
        Self(vec![0.0; context.spans() + 1])
    }

    /// A request that ends with the span `last` pays `read` for each token of its prefix, and `uncached` for the rest.
    pub fn add(&mut self, last: usize, prefix: Prefix, read: f64, uncached: f64) {
        self.0[0] += read;
        self.0[prefix.spans] += (uncached - read) * (1.0 - prefix.share);
        self.0[prefix.spans + 1] += (uncached - read) * prefix.share;
        self.0[last + 1] -= uncached;
    }

    pub fn by_span(self) -> Vec<f64> {
        running_sums(self.0)
    }
}

pub fn running_sums(mut values: Vec<f64>) -> Vec<f64> {
    (1..values.len()).for_each(|at| values[at] += values[at - 1]);
    values
}
