//! The table `totals`: a row for each day, principal and name, to which every write adds.

use std::collections::BTreeMap;
use std::ops::{AddAssign, RangeInclusive};

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::file::{Database, tag};
use crate::ledger::counts::{Cause, Group, Results};
use crate::ledger::names::OTHER;
use crate::ledger::{Account, RequestId, Spend, ToolResult};

/// The most names of one sort that a principal's day tells apart. Later ones are counted under [`OTHER`].
const MAX_NAMES: u32 = 200;
/// The sort of the rows that hold a [`Spend`], whose name is their [`Account`]. The other sorts are [`Group`]s.
const SPEND: &str = "spend";

/// What one transaction adds, summed first so that each row is written once.
pub(super) struct Sums<'a> {
    connection: &'a Connection,
    day: u32,
    spend: BTreeMap<(String, Account), Spend>,
    results: BTreeMap<(String, Group, String), Results>,
}

pub(crate) struct Total<Name, Counts> {
    pub day: u32,
    pub principal: String,
    pub name: Name,
    pub counts: Counts,
}

impl<'a> Sums<'a> {
    pub fn new(connection: &'a Connection, day: u32) -> Self {
        Self { connection, day, spend: BTreeMap::new(), results: BTreeMap::new() }
    }

    pub fn add_spend(&mut self, principal: &str, account: Account, spend: Spend) {
        *self.spend.entry((principal.to_owned(), account)).or_default() += spend;
    }

    pub fn add_counts(&mut self, principal: &str, group: Group, name: &str, counts: Results) {
        *self.results.entry((principal.to_owned(), group, name.to_owned())).or_default() += counts;
    }

    pub fn add_results(
        &mut self,
        principal: &str,
        results: &[ToolResult],
        id: Option<RequestId>,
    ) -> anyhow::Result<()> {
        for result in results {
            if result.is_first_seen {
                result
                    .counts()
                    .into_iter()
                    .for_each(|(group, name, counts)| self.add_counts(principal, group, name, counts));
            }
            if let Some(cause) = result.cause() {
                result.originals.iter().try_for_each(|&hash| self.add_cut(principal, &tag(hash), id, &cause))?;
            }
        }
        Ok(())
    }

    /// The same output may be cut again, and then leads to the latest request.
    pub fn add_cut(&self, principal: &str, tag: &str, id: Option<RequestId>, cause: &Cause) -> anyhow::Result<()> {
        let sql = "INSERT INTO cuts (tag, day, principal, request, cause) VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET day = ?2, principal = ?3, request = coalesce(?4, request), cause = ?5";
        let row = params![tag, self.day, principal, id.map(|id| id.0), serde_json::to_string(cause)?];
        self.connection.prepare_cached(sql)?.execute(row)?;
        Ok(())
    }

    /// Charges them to what made the cut.
    pub fn add_retrievals(&mut self, principal: &str, tag: &str, count: usize, tokens: usize) -> anyhow::Result<()> {
        let sql = "UPDATE cuts SET retrievals = retrievals + 1 WHERE tag = ? RETURNING cause, retrievals = 1";
        let found = self.connection.prepare_cached(sql)?.query_row([tag], |row| <(String, bool)>::try_from(row));
        let (cause, is_first) = match found.optional()? {
            Some((cause, is_first)) => (serde_json::from_str(&cause)?, is_first),
            None => (Cause::unknown(), true),
        };
        let counts = Results {
            retrievals: count,
            retrieved_tokens: tokens,
            cuts_retrieved: is_first.into(),
            ..Results::default()
        };
        cause.names().for_each(|(group, name)| self.add_counts(principal, group, name, counts));
        Ok(())
    }

    pub fn save(self) -> anyhow::Result<()> {
        for ((principal, account), spend) in &self.spend {
            let [name, other] = [account, &account.without_model()].map(serde_json::to_string);
            self.add_to_row(principal, SPEND, &name?, &other?, *spend)?;
        }
        for ((principal, group, name), counts) in &self.results {
            self.add_to_row(principal, group.name(), name, OTHER, *counts)?;
        }
        Ok(())
    }

    /// `other` is the name to use where there is no room for a new one.
    fn add_to_row<T>(&self, principal: &str, sort: &str, name: &str, other: &str, mut counts: T) -> anyhow::Result<()>
    where
        T: AddAssign + Serialize + DeserializeOwned,
    {
        let key = params![self.day, principal, sort, name];
        let sql = "SELECT counts FROM totals WHERE (day, principal, sort, name) = (?, ?, ?, ?)";
        if let Some(old) =
            self.connection.prepare_cached(sql)?.query_row(key, |row| row.get::<_, String>(0)).optional()?
        {
            counts += serde_json::from_str(&old)?;
        } else if name != other {
            let sql = "SELECT count(*) FROM totals WHERE (day, principal, sort) = (?, ?, ?)";
            if self.connection.prepare_cached(sql)?.query_row(&key[..3], |row| row.get::<_, u32>(0))? >= MAX_NAMES {
                return self.add_to_row(principal, sort, other, other, counts);
            }
        }
        let row = params![self.day, principal, sort, name, serde_json::to_string(&counts)?];
        self.connection.prepare_cached("REPLACE INTO totals VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
        Ok(())
    }
}

impl Database {
    pub(crate) fn spend(
        &self,
        days: &RangeInclusive<u32>,
        principal: Option<&str>,
    ) -> anyhow::Result<Vec<Total<Account, Spend>>> {
        let parsed = |Total { day, principal, name, counts }: Total<String, Spend>| {
            Ok(Total { day, principal, name: serde_json::from_str(&name)?, counts })
        };
        self.totals(SPEND, days, principal)?.into_iter().map(parsed).collect()
    }

    pub(crate) fn totals<T: DeserializeOwned>(
        &self,
        sort: &str,
        days: &RangeInclusive<u32>,
        principal: Option<&str>,
    ) -> anyhow::Result<Vec<Total<String, T>>> {
        let sql = "SELECT day, principal, name, counts FROM totals
                   WHERE day BETWEEN ?1 AND ?2 AND sort = ?3 AND principal = coalesce(?4, principal)";
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows = statement.query_and_then(params![days.start(), days.end(), sort, principal], |row| {
            let (day, principal, name, counts) = <(u32, String, String, String)>::try_from(row)?;
            Ok(Total { day, principal, name, counts: serde_json::from_str(&counts)? })
        });
        rows?.collect()
    }
}
