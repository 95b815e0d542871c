//! The table `conversations`: a row for each conversation, day and account. It outlasts the trail, since a trial may
//! need months.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::{AddAssign, Range};

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::file::{Database, KEPT_DAYS};
use crate::ledger::{Account, Assignment, ConversationId, Logged, RequestId, Scope, Spend};

/// Once a day the table is cut back to this many rows.
const MAX_ROWS: u32 = 500_000;
const PAGE_ROWS: u32 = 2_000;

/// One row.
pub(crate) struct Activity {
    pub conversation: ConversationId,
    pub principal: String,
    pub day: u32,
    pub account: Account,
    pub sums: Sums,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sums {
    pub first: RequestId,
    pub last: RequestId,
    /// The arm is part of the account, so the requests of one row agree on it.
    pub trial: Option<Assignment>,
    pub spend: Spend,
}

/// What one transaction adds, summed first so that each row is written once.
#[derive(Default)]
pub(super) struct Activities<'a>(BTreeMap<(&'a ConversationId, &'a str, &'a Account), Sums>);

impl<'a> Activities<'a> {
    pub fn add(&mut self, request: &'a Logged, account: &'a Account, spend: Spend) {
        let Some(conversation) = &request.conversation else { return };
        let sums = Sums { first: request.id, last: request.id, trial: request.trial.clone(), spend };
        match self.0.entry((conversation, &request.principal, account)) {
            Entry::Occupied(mut known) => *known.get_mut() += sums,
            Entry::Vacant(free) => _ = free.insert(sums),
        }
    }

    pub fn save(self, connection: &Connection, day: u32) -> anyhow::Result<()> {
        for ((conversation, principal, account), mut sums) in self.0 {
            let (id, account) = (conversation.as_str(), serde_json::to_string(account)?);
            let sql = "SELECT sums FROM conversations WHERE (id, principal, day, account) = (?, ?, ?, ?)";
            let key = params![id, principal, day, account];
            if let Some(old) =
                connection.prepare_cached(sql)?.query_row(key, |row| row.get::<_, String>(0)).optional()?
            {
                sums += serde_json::from_str(&old)?;
            }
            let sql = "INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET sums = ?5";
            connection.prepare_cached(sql)?.execute(params![
                id,
                principal,
                day,
                account,
                serde_json::to_string(&sums)?
            ])?;
        }
        Ok(())
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        let is_earlier = other.first < self.first;
        self.trial.iter_mut().zip(&other.trial).for_each(|(trial, other)| trial.merge(other, is_earlier));
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.spend += other.spend;
    }
}

pub(super) fn expire(connection: &Connection, today: u32) -> rusqlite::Result<()> {
    let sql = "DELETE FROM conversations WHERE rowid <= (SELECT max(rowid) FROM conversations) - ?";
    connection.execute(sql, [MAX_ROWS])?;
    connection.execute("DELETE FROM conversations WHERE day < ?", [today.saturating_sub(KEPT_DAYS)])?;
    Ok(())
}

impl Database {
    /// Reads a page at a time, as the trail is read.
    pub(crate) fn each_activity(&self, scope: &Scope<'_>, mut take: impl FnMut(Activity)) -> anyhow::Result<()> {
        // The plus keeps SQLite from the index of days, which it would have to sort again for each page.
        let conversation = if scope.conversation.is_some() { "id = ?5" } else { "?5 IS NULL" };
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT rowid, id, principal, day, account, sums FROM conversations
             WHERE rowid > ?1 AND +day BETWEEN ?2 AND ?3 AND principal = coalesce(?4, principal) AND {conversation}
             ORDER BY rowid LIMIT {PAGE_ROWS}"
        ))?;
        let (id, mut after) = (scope.conversation.map(ConversationId::as_str), 0);
        loop {
            let bounds = params![after, scope.days.start(), scope.days.end(), scope.principal, id];
            let rows =
                statement.query_map(bounds, |row| <(i64, String, String, u32, String, String)>::try_from(row))?;
            let rows = rows.collect::<Result<Vec<_>, _>>()?;
            let Some(&(last, ..)) = rows.last() else { return Ok(()) };
            after = last;
            for (_, id, principal, day, account, sums) in rows {
                let (account, sums) = (serde_json::from_str(&account)?, serde_json::from_str(&sums)?);
                take(Activity { conversation: id.into(), principal, day, account, sums });
            }
        }
    }

    /// The conversation that was last at work.
    pub fn latest_conversation(&self, principal: Option<&str>) -> anyhow::Result<Option<ConversationId>> {
        let sql = "SELECT id FROM conversations WHERE principal = coalesce(?1, principal)
                   AND day = (SELECT max(day) FROM conversations WHERE principal = coalesce(?1, principal))
                   ORDER BY sums ->> 'last' DESC LIMIT 1";
        Ok(self.connection.query_row(sql, [principal], |row| row.get::<_, String>(0)).optional()?.map(Into::into))
    }

    /// From a conversation's first request to its last.
    pub(super) fn ids_in(&self, conversation: &ConversationId) -> anyhow::Result<Option<Range<RequestId>>> {
        let sql = "SELECT min(sums ->> 'first'), max(sums ->> 'last') FROM conversations WHERE id = ?";
        let ends = self.connection.query_row(sql, [conversation.as_str()], |row| row.try_into())?;
        let (Some::<String>(first), Some::<String>(last)) = ends else { return Ok(None) };
        Ok(Some(first.parse()?..RequestId(last.parse::<RequestId>()?.0 + 1)))
    }
}
