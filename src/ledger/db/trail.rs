//! The table `requests`: the trail. It names the store's texts by their hashes and keys, and holds none.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, params};

use super::file::{Database, tag};
use crate::ccr::Hash;
use crate::ledger::{ConversationId, Logged, RequestId, Selection};

/// As long as the store keeps the texts of a conversation that has ended.
pub const TRAIL_DAYS: u32 = 30;
/// Once a day the trail is cut back to this many requests.
const MAX_REQUESTS: u32 = 1_000_000;
/// Only a whole transcript brings more new results than this. The last are kept.
const MAX_RESULTS: usize = 1_000;
const PAGE_ROWS: u32 = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Oldest,
    Latest,
}

pub(super) fn insert(connection: &Connection, logged: &Logged) -> anyhow::Result<()> {
    let entry = match logged.results.len().checked_sub(MAX_RESULTS) {
        Some(extra) => serde_json::to_string(&Logged { results: logged.results[extra..].into(), ..logged.clone() })?,
        None => serde_json::to_string(logged)?,
    };
    let row = params![logged.id.0, logged.principal, entry];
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
    /// The last `most` requests, oldest first.
    pub fn requests(&self, selection: &Selection<'_>, most: usize) -> anyhow::Result<Vec<Logged>> {
        let (mut found, mut ids) = (Vec::new(), self.ids_of(selection)?);
        while found.len() < most {
            let wanted = most - found.len();
            let Some(page) = self.page(selection, &mut ids, End::Latest)? else { break };
            for entry in page.iter().take(wanted) {
                found.push(serde_json::from_str(entry)?);
            }
        }
        found.reverse();
        Ok(found)
    }

    /// All of them, oldest first.
    pub fn each_request(
        &self,
        selection: &Selection<'_>,
        mut take: impl FnMut(Logged) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut ids = self.ids_of(selection)?;
        while let Some(page) = self.page(selection, &mut ids, End::Oldest)? {
            page.iter().try_for_each(|entry| take(serde_json::from_str(entry)?))?;
        }
        Ok(())
    }

    pub fn request(&self, id: RequestId) -> anyhow::Result<Option<Logged>> {
        let ids = id..RequestId(id.0.saturating_add(1));
        Ok(self.requests(&Selection { principal: None, conversation: None, ids }, 1)?.pop())
    }

    /// The narrowest range that holds the selection.
    fn ids_of(&self, selection: &Selection<'_>) -> anyhow::Result<Range<RequestId>> {
        let ids = selection.ids.start.max(oldest())..selection.ids.end;
        let Some(conversation) = selection.conversation else { return Ok(ids) };
        let own = self.ids_in(conversation)?.unwrap_or(ids.start..ids.start);
        Ok(ids.start.max(own.start)..ids.end.min(own.end))
    }

    /// Takes some rows off one end of `ids`, and gives the entries among them that are selected. `None` once there are
    /// no more. A writer cannot empty the write-ahead log during a read, so no read is long.
    pub(super) fn page(
        &self,
        selection: &Selection<'_>,
        ids: &mut Range<RequestId>,
        end: End,
    ) -> anyhow::Result<Option<Vec<String>>> {
        let order = if end == End::Latest { "DESC" } else { "ASC" };
        let sql = format!(
            "SELECT id, CASE WHEN principal = coalesce(?3, principal) AND (?4 IS NULL OR entry ->> 'conversation' = ?4)
                        THEN entry END
             FROM requests WHERE id >= ?1 AND id < ?2 ORDER BY id {order} LIMIT {PAGE_ROWS}"
        );
        let conversation = selection.conversation.map(ConversationId::as_str);
        let mut statement = self.connection.prepare_cached(&sql)?;
        let bounds = params![ids.start.0, ids.end.0, selection.principal, conversation];
        let rows = statement.query_map(bounds, |row| <(i64, Option<String>)>::try_from(row))?;
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let Some(&(last, _)) = rows.last() else { return Ok(None) };
        match end {
            End::Latest => ids.end = RequestId(last),
            End::Oldest => ids.start = RequestId(last + 1),
        }
        Ok(Some(rows.into_iter().filter_map(|(_, entry)| entry).collect()))
    }

    /// The latest request that added a result with this marker.
    pub fn request_that_cut(&self, hash: Hash) -> anyhow::Result<Option<Logged>> {
        let sql = "SELECT request FROM cuts WHERE tag = ? AND request NOT NULL";
        let id = self.connection.query_row(sql, [tag(hash)], |row| row.get(0)).optional()?;
        let request = id.map(|id| self.request(RequestId(id))).transpose()?.flatten();
        Ok(request.filter(|request| request.results.iter().any(|result| result.originals.contains(&hash))))
    }
}
