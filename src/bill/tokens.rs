//! Amounts of a provider's tokens, by how they are billed.

use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

use super::Usage;
use super::name::{plain_name, version};

/// No token is in two of the counts. They are fractions, since some are estimates, and a difference may be negative.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    pub input: f64,
    pub cache_read: f64,
    /// Written for the provider's shortest lifetime.
    pub cache_write: f64,
    /// Written for its longer one: an hour at Anthropic, and 12 at OpenAI.
    pub cache_write_hour: f64,
    pub output: f64,
}

impl Tokens {
    pub const NONE: Self = Self { input: 0.0, cache_read: 0.0, cache_write: 0.0, cache_write_hour: 0.0, output: 0.0 };
    /// One token of a sort, to be multiplied.
    pub const INPUT: Self = Self { input: 1.0, ..Self::NONE };
    pub const CACHE_READ: Self = Self { cache_read: 1.0, ..Self::NONE };
    pub const CACHE_WRITE: Self = Self { cache_write: 1.0, ..Self::NONE };
    pub const OUTPUT: Self = Self { output: 1.0, ..Self::NONE };

    /// The whole input.
    pub fn context(&self) -> f64 {
        self.cache_read + self.uncached()
    }

    /// The input that did not come from the cache.
    pub fn uncached(&self) -> f64 {
        self.input + self.cache_write + self.cache_write_hour
    }

    /// One more token that does not come from the cache, billed in the same mix as the others that did not.
    pub fn one_uncached(&self) -> Self {
        let uncached = Self { cache_read: 0.0, output: 0.0, ..*self };
        if self.uncached() > 0.0 { uncached * self.uncached().recip() } else { Self::INPUT }
    }
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        let for_an_hour = usage.cache_write_hour.min(usage.cache_write);
        Self {
            input: usage.input as f64,
            cache_read: usage.cache_read as f64,
            cache_write: (usage.cache_write - for_an_hour) as f64,
            cache_write_hour: for_an_hour as f64,
            output: usage.output as f64,
        }
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input + other.input,
            cache_read: self.cache_read + other.cache_read,
            cache_write: self.cache_write + other.cache_write,
            cache_write_hour: self.cache_write_hour + other.cache_write_hour,
            output: self.output + other.output,
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Tokens {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Tokens {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self {
            input: self.input * times,
            cache_read: self.cache_read * times,
            cache_write: self.cache_write * times,
            cache_write_hour: self.cache_write_hour * times,
            output: self.output * times,
        }
    }
}

/// How many of a model's tokens a tool result takes for each of o200k_base, in which we count. Measured on public
/// logs of Claude Code and Codex. Claude's tokenizer changed with Opus 4.7.
pub fn tokenizer_scale(model: &str) -> f64 {
    let name = plain_name(model);
    if !name.starts_with("claude") {
        return if name.starts_with("gpt") { 1.02 } else { 1.0 };
    }
    let mut version = version(&name);
    match version.next() {
        Some(major) if (major, version.next().unwrap_or(0)) < (4, 7) => 1.2,
        _ => 1.6,
    }
}
