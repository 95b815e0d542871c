//! Adding events to every table, in one transaction.

use rusqlite::TransactionBehavior;

use super::conversations::{self, Activities};
use super::file::{Database, KEPT_DAYS, tag};
use super::totals::Sums;
use super::trail;
use crate::ledger::event::Event;

impl Database {
    pub(crate) fn write(&mut self, day: u32, events: &[Event]) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !transaction.prepare_cached("SELECT 1 FROM totals WHERE day = ?")?.exists([day])? {
            transaction.execute("DELETE FROM totals WHERE day < ?", [day.saturating_sub(KEPT_DAYS)])?;
            trail::expire(&transaction, day)?;
            conversations::expire(&transaction, day)?;
        }
        let (mut sums, mut activities) = (Sums::new(&transaction, day), Activities::default());
        for event in events {
            match event {
                Event::Request(logged, spending) => {
                    for (account, spend) in spending {
                        sums.add_spend(&logged.principal, account.clone(), *spend);
                        activities.add(logged, account, *spend);
                    }
                    sums.add_results(&logged.principal, &logged.results, Some(logged.id))?;
                    trail::insert(&transaction, logged)?;
                }
                Event::Results(principal, results) => sums.add_results(principal, results, None)?,
                Event::Counts(principal, spend) => sums.add_spend(principal, Default::default(), **spend),
                Event::Retrieval(principal, hash, tokens) => sums.add_retrievals(principal, &tag(*hash), 1, *tokens)?,
            }
        }
        sums.save()?;
        activities.save(&transaction, day)?;
        transaction.commit()?;
        self.keep_log_short();
        Ok(())
    }
}
