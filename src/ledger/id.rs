//! A request's id.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Below the time, these tell apart the requests of one millisecond.
const COUNTER_BITS: u32 = 20;

/// 16 hex digits that start with the time, so that ids sort as their requests came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RequestId(pub(super) i64);

#[derive(Debug, thiserror::Error)]
#[error("a request's id is 16 hex digits")]
pub struct NotAnId;

impl RequestId {
    pub const ALL: std::ops::Range<Self> = Self(i64::MIN)..Self(i64::MAX);

    pub(super) fn new() -> Self {
        // Each process starts at random, so that two which share a ledger do not collide.
        static COUNTER: LazyLock<AtomicU32> = LazyLock::new(|| getrandom::u32().unwrap_or(std::process::id()).into());
        let count = COUNTER.fetch_add(1, Ordering::Relaxed) % (1 << COUNTER_BITS);
        Self(Self::first_at(Timestamp::now()).0 + i64::from(count))
    }

    /// No request from then on has a lower id.
    pub fn first_at(time: Timestamp) -> Self {
        Self(time.as_millisecond().saturating_mul(1 << COUNTER_BITS))
    }

    pub fn time(self) -> Timestamp {
        Timestamp::from_millisecond(self.0 >> COUNTER_BITS).unwrap_or_default()
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for RequestId {
    type Err = NotAnId;

    fn from_str(text: &str) -> Result<Self, NotAnId> {
        hex::FromHex::from_hex(text.trim()).map(|bytes| Self(i64::from_be_bytes(bytes))).map_err(|_| NotAnId)
    }
}

impl From<RequestId> for String {
    fn from(id: RequestId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for RequestId {
    type Error = NotAnId;

    fn try_from(text: String) -> Result<Self, NotAnId> {
        text.parse()
    }
}
