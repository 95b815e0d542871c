//! The table `requests`: the trail. It names the store's texts by their hashes and keys, and holds none.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::{Deserialize, Serialize};

use super::{Database, tag};
use crate::bill::Usage;
use crate::ccr::Hash;
use crate::ledger::{Assignment, Calls, ConversationId, Purpose, RequestId, ToolResult};

/// As long as the store keeps the texts of a conversation that has ended.
pub const TRAIL_DAYS: u32 = 30;
/// Once a day the trail is cut back to this many requests.
const MAX_REQUESTS: u32 = 1_000_000;
/// Only a whole transcript brings more new results than this. The last are kept.
const MAX_RESULTS: usize = 1_000;

/// A past request. Its JSON is that of `wring log --json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    pub id: RequestId,
    pub principal: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
    /// Its `arm`, `holdout` and `shared` stand beside the other keys.
    #[serde(flatten)]
    pub trial: Option<Assignment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider_request_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<String>,
    #[serde(default)]
    pub calls: Calls,
    pub purpose: Purpose,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub pipeline: String,
    pub status: Option<u16>,
    pub usage: Option<Usage>,
    /// Over its whole history, in o200k_base.
    pub original_tokens: usize,
    pub saved_tokens: usize,
    /// The dollars are worked out without the provider's usage.
    pub is_estimate: bool,
    /// Dollars, where the model has a price.
    pub paid: Option<f64>,
    pub saved: Option<f64>,
    /// The markers in the results that it added.
    pub cuts: usize,
    pub results: Vec<ToolResult>,
}

pub(super) fn insert(connection: &Connection, mut logged: Logged) -> anyhow::Result<()> {
    logged.results.drain(..logged.results.len().saturating_sub(MAX_RESULTS));
    let [paid, saved] = [logged.paid, logged.saved].map(|dollars| dollars.map(crate::view::millionths));
    let logged = Logged { paid, saved, ..logged };
    let row = params![logged.id.0, logged.principal, serde_json::to_string(&logged)?];
    connection.prepare_cached("REPLACE INTO requests VALUES (?, ?, ?)")?.execute(row)?;
    Ok(())
}

pub(super) fn expire(connection: &Connection, today: u32) -> rusqlite::Result<()> {
    let sql = "DELETE FROM requests
               WHERE id < ?1 OR id <= (SELECT id FROM requests ORDER BY id DESC LIMIT 1 OFFSET ?2)";
    connection.execute(sql, params![oldest().0, MAX_REQUESTS])?;
    connection.execute("DELETE FROM cuts WHERE day < ?", [today.saturating_sub(TRAIL_DAYS)])?;
    Ok(())
}

/// Older requests are never shown, even if no write has removed them yet.
fn oldest() -> RequestId {
    RequestId::first_at(Timestamp::now() - SignedDuration::from_hours(24 * i64::from(TRAIL_DAYS)))
}

impl Database {
    /// The last `most` requests in a range, oldest first. `None` is every principal.
    pub fn requests(&self, principal: Option<&str>, ids: Range<RequestId>, most: u32) -> anyhow::Result<Vec<Logged>> {
        let sql = "SELECT entry FROM requests WHERE id >= ?1 AND id < ?2 AND principal = coalesce(?3, principal)
                   ORDER BY id DESC LIMIT ?4";
        let mut found = entries(&self.connection, sql, params![ids.start.max(oldest()).0, ids.end.0, principal, most])?;
        found.reverse();
        Ok(found)
    }

    pub fn request(&self, id: RequestId) -> anyhow::Result<Option<Logged>> {
        Ok(self.requests(None, id..RequestId(id.0.saturating_add(1)), 1)?.pop())
    }

    /// The latest request that added a result with this marker.
    pub fn request_that_cut(&self, hash: Hash) -> anyhow::Result<Option<Logged>> {
        let sql = "SELECT request FROM cuts WHERE tag = ? AND request NOT NULL";
        let id = self.connection.query_row(sql, [tag(hash)], |row| row.get(0)).optional()?;
        let request = id.map(|id| self.request(RequestId(id))).transpose()?.flatten();
        Ok(request.filter(|request| request.results.iter().any(|result| result.originals.contains(&hash))))
    }

    /// Removes every trace of these originals. Their requests stay, with their figures.
    pub fn forget_originals(&mut self, principal: Option<&str>, hashes: &[Hash]) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for hash in hashes {
            let sql = "SELECT entry FROM requests WHERE principal = coalesce(?1, principal) AND instr(entry, ?2)";
            for mut logged in entries(&transaction, sql, params![principal, hash.to_string()])? {
                logged.results.iter_mut().filter(|result| result.originals.contains(hash)).for_each(ToolResult::forget);
                insert(&transaction, logged)?;
            }
            let sql = "DELETE FROM cuts WHERE tag = ?1 AND principal = coalesce(?2, principal)";
            transaction.execute(sql, params![tag(*hash), principal])?;
        }
        transaction.commit()?;
        Ok(self.empty_log()?)
    }

    /// Removes a principal's trail, or everyone's. The sums stay.
    pub fn forget_requests(&mut self, principal: Option<&str>) -> anyhow::Result<()> {
        for table in ["requests", "cuts"] {
            self.connection
                .execute(&format!("DELETE FROM {table} WHERE principal = coalesce(?, principal)"), [principal])?;
        }
        Ok(self.empty_log()?)
    }
}

fn entries(connection: &Connection, sql: &str, parameters: impl rusqlite::Params) -> anyhow::Result<Vec<Logged>> {
    let mut statement = connection.prepare_cached(sql)?;
    statement.query_and_then(parameters, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))?.collect()
}
