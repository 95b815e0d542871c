//! Removing things from the trail. It may hold a million requests, and sidecars go on writing meanwhile, so the write
//! lock is only ever taken for a moment.

use std::time::Instant;

use foldhash::HashSet;
use memchr::memmem::Finder;
use rusqlite::{OptionalExtension, Transaction, TransactionBehavior, params};

use super::file::{Database, tag};
use super::trail::{self, End};
use crate::ccr::Hash;
use crate::ledger::{Logged, RequestId, Selection, ToolResult};

/// The most rows that one transaction changes.
const BATCH: usize = 2_000;
/// What precedes a result's hashes in an entry's JSON.
const ORIGINALS: &str = r#""originals":["#;

impl Database {
    /// Removes every trace of these originals. Their requests stay, with their figures.
    pub fn forget_originals(&mut self, principal: Option<&str>, hashes: &[Hash]) -> anyhow::Result<()> {
        let wanted: HashSet<_> = hashes.iter().collect();
        for ids in self.requests_with(principal, hashes)?.chunks(BATCH) {
            self.briefly(|transaction| {
                for id in ids {
                    let mut select = transaction.prepare_cached("SELECT entry FROM requests WHERE id = ?")?;
                    let Some(entry) = select.query_row([id.0], |row| row.get::<_, String>(0)).optional()? else {
                        continue;
                    };
                    let mut logged: Logged = serde_json::from_str(&entry)?;
                    let shows_one = |result: &&mut ToolResult| result.originals.iter().any(|it| wanted.contains(it));
                    logged.results.iter_mut().filter(shows_one).for_each(ToolResult::forget);
                    trail::insert(transaction, &logged)?;
                }
                Ok(())
            })?;
        }
        for hashes in hashes.chunks(BATCH) {
            self.briefly(|transaction| {
                let sql = "DELETE FROM cuts WHERE tag = ?1 AND principal = coalesce(?2, principal)";
                let mut delete = transaction.prepare_cached(sql)?;
                Ok(hashes.iter().try_for_each(|hash| delete.execute(params![tag(*hash), principal]).map(drop))?)
            })?;
        }
        Ok(self.empty_log()?)
    }

    /// Removes a principal's trail and conversations, or everyone's, and then the file shrinks. The daily sums stay.
    pub fn forget_requests(&mut self, principal: Option<&str>) -> anyhow::Result<()> {
        for (table, key) in [("requests", "id"), ("cuts", "tag"), ("conversations", "rowid")] {
            // The keys are read first, so that what is added meanwhile cannot keep this going.
            let sql = format!("SELECT {key} FROM {table} WHERE principal = coalesce(?, principal)");
            let keys: Vec<rusqlite::types::Value> =
                self.connection.prepare(&sql)?.query_map([principal], |row| row.get(0))?.collect::<Result<_, _>>()?;
            for keys in keys.chunks(BATCH) {
                self.briefly(|transaction| {
                    let mut delete = transaction.prepare_cached(&format!("DELETE FROM {table} WHERE {key} = ?"))?;
                    Ok(keys.iter().try_for_each(|key| delete.execute([key]).map(drop))?)
                })?;
            }
        }
        if principal.is_none() {
            // This copies what is left under the lock, and only now is that sure to be little.
            self.connection.execute_batch("VACUUM")?;
        }
        Ok(self.empty_log()?)
    }

    /// Reads the trail once, with no lock, and parses only the entries that have one of the hashes.
    fn requests_with(&self, principal: Option<&str>, hashes: &[Hash]) -> anyhow::Result<Vec<RequestId>> {
        let (digits, finder): (HashSet<_>, _) = (hashes.iter().map(Hash::to_string).collect(), Finder::new(ORIGINALS));
        let has_one = |entry: &&String| {
            let lists =
                finder.find_iter(entry.as_bytes()).filter_map(|at| entry[at + ORIGINALS.len()..].split(']').next());
            lists.flat_map(|list| list.split('"')).any(|hash| digits.contains(hash))
        };
        let selection = Selection { principal, conversation: None, ids: RequestId::ALL };
        let (mut found, mut ids) = (Vec::new(), RequestId::ALL);
        while let Some(page) = self.page(&selection, &mut ids, End::Oldest)? {
            for entry in page.iter().filter(has_one) {
                found.push(serde_json::from_str::<Logged>(entry)?.id);
            }
        }
        Ok(found)
    }

    /// Runs one transaction, and then leaves the lock free for as long again. SQLite keeps no queue for it: those who
    /// wait only try now and then, and would never find it free between transactions that follow at once.
    fn briefly(&mut self, work: impl FnOnce(&Transaction<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let started = Instant::now();
        work(&transaction)?;
        transaction.commit()?;
        self.keep_log_short();
        std::thread::sleep(started.elapsed());
        Ok(())
    }
}
