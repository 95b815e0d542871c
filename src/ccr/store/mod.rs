//! Where originals and the record last.

mod clear;
mod error;
mod key;
mod redis;
mod removal;
mod sqlite;

use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;

pub use self::clear::purge;
pub use self::error::{Fault, StoreError};
pub use self::key::Key;
pub use self::redis::{Redis, RedisUrl};
pub use self::removal::Removal;
pub use self::sqlite::Sqlite;
use super::{Hash, Original, Principal};

/// The version of what both stores hold.
const FORMAT: u32 = 1;
/// How long a record lasts after the day on which the store last heard of it. Users are promised 30 days from the last
/// request, and the store hears of each record only once a day.
pub const RECORD_DAYS: u32 = 31;
/// An original outlasts the records that show its marker.
const ORIGINAL_DAYS: u32 = RECORD_DAYS + 1;
/// How much of an original an [`Entry`] holds.
const START_BYTES: u32 = 400;
const DAY_SECONDS: u32 = 86_400;

/// Lasting storage, which several processes may share. Its calls block, so requests reach it through the CCR actor.
///
/// Where a call takes an `owner`, `None` is every principal.
pub trait Store: Send {
    /// Where it is, with no credentials.
    fn name(&self) -> String;

    /// The encoded [`Row`](crate::record::Row) under each key.
    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError>;

    /// Each original, if the principal beside its hash owns it.
    fn originals(&mut self, keys: &[(Principal, Hash)]) -> Result<Vec<Option<Vec<u8>>>, StoreError>;

    fn original(&mut self, principal: &Principal, hash: Hash) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.originals(&[(principal.clone(), hash)])?.remove(0))
    }

    /// Commits batches in order, with one write or round trip if it can, and gives the outcome of each.
    ///
    /// A batch inserts what is absent: all of it, or none. One that adds nothing succeeds in a full store. This does not
    /// wait for another process's lock, but fails with [`StoreError::is_locked`].
    fn commit_all(&mut self, batches: &[&Batch]) -> Vec<Result<Race, StoreError>>;

    fn commit(&mut self, batch: &Batch) -> Result<Race, StoreError> {
        self.commit_all(&[batch]).remove(0)
    }

    fn generation(&mut self) -> Result<Generation, StoreError>;

    /// Whether it would take new text. A process that stays calls this every few seconds.
    fn probe(&mut self) -> Result<(), StoreError>;

    fn usage(&mut self) -> Result<Usage, StoreError>;

    /// The originals, in no order.
    fn list(&mut self, owner: Option<&Principal>) -> Result<Vec<Entry>, StoreError>;

    fn each_row(&mut self, owner: Option<&Principal>, visit: &mut dyn FnMut(Key, &[u8])) -> Result<(), StoreError>;

    /// Removes these, counts a deletion in the [`Generation`], and wipes what traces of them it can.
    fn remove(&mut self, removal: &Removal) -> Result<(), StoreError>;
}

/// What one request adds to the store.
#[derive(Debug, Default)]
pub struct Batch {
    pub principal: Principal,
    pub originals: Vec<Original>,
    /// Rows that say what is about to be sent. If one is there already with other bytes, the race is lost.
    pub decisions: Vec<(Key, Bytes)>,
    /// Rows that are inserted if absent. One that is there already stays, and is no conflict.
    pub extras: Vec<(Key, Bytes)>,
    /// What the request uses again, and whose retention starts anew.
    pub renewed_rows: Vec<Key>,
    pub renewed_originals: Vec<Hash>,
    /// Aliases whose records no longer exist. A decision may replace each, if it still has these bytes.
    pub dangling: Vec<(Key, Bytes)>,
}

impl Batch {
    /// Whether it may hold a request's text, and not just notes on what was sent.
    pub fn has_text(&self) -> bool {
        !self.originals.is_empty() || !self.decisions.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_text() && self.extras.is_empty() && self.renewed_rows.is_empty() && self.renewed_originals.is_empty()
    }

    /// Every row that it keeps alive. One that it writes may be there already, from an earlier day.
    pub fn renewed_keys(&self) -> impl Iterator<Item = Key> {
        let written = self.decisions.iter().chain(&self.extras).map(|(key, _)| *key);
        written.chain(self.renewed_rows.iter().copied())
    }

    pub fn renewed_hashes(&self) -> impl Iterator<Item = Hash> {
        self.originals.iter().map(|original| original.hash).chain(self.renewed_originals.iter().copied())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Race {
    Won,
    /// Another writer decided otherwise first. Nothing was written, and its rows are the ones to send.
    Lost,
}

/// It changes whenever the store may have lost something that a process holds in memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Generation {
    /// It changes when the latest writes may be gone: a server has restarted, or the files were swapped for older ones.
    pub run: String,
    /// Drawn at random when the store was made.
    pub id: u32,
    pub deletions: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// `None` where counting them would take a scan.
    pub originals: Option<u64>,
    pub bytes: u64,
}

/// An original, as `wring ccr list` shows it.
#[derive(Debug, Clone)]
pub struct Entry {
    pub principal: String,
    pub hash: Hash,
    pub bytes: u64,
    /// The day on which a request last showed it, as [`today`] counts.
    pub shown_on: u32,
    pub start: Vec<u8>,
}

/// Days since 1970. Only retention depends on it, and never output.
pub fn today() -> u32 {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / u64::from(DAY_SECONDS)) as u32
}

/// The date, in UTC, of a day as [`today`] counts.
pub fn date_of(day: u32) -> jiff::civil::Date {
    jiff::civil::date(1970, 1, 1).saturating_add(jiff::SignedDuration::from_hours(24 * i64::from(day)))
}

fn check_format(format: u32) -> Result<(), StoreError> {
    match format {
        FORMAT => Ok(()),
        other => {
            let cause = format!("it has format {other}, and this wring reads format {FORMAT}: upgrade wring");
            Err(Fault::Unreachable.because(cause))
        }
    }
}

fn new_id() -> u32 {
    getrandom::u32().expect("the system has random numbers")
}
