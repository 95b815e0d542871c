//! The statements that change the tables.

use foldhash::HashSet;
use rusqlite::{Connection, MAIN_DB, params};

use super::transaction::Transaction;
use crate::ccr::store::{Batch, Removal, today};

/// The keys and hashes that a batch has added.
pub(super) type Added<'a> = HashSet<&'a [u8]>;

/// Inserts what is absent. `None` if another writer has decided otherwise.
pub(super) fn insert<'a>(transaction: &Transaction<'_>, batch: &'a Batch) -> rusqlite::Result<Option<Added<'a>>> {
    let (principal, today, mut added) = (&*batch.principal, today(), Added::default());
    for (key, row) in &batch.dangling {
        transaction.execute("DELETE FROM records WHERE key = ? AND row = ?", params![key.0, &row[..]])?;
    }
    for (rows, must_agree) in [(&batch.decisions, true), (&batch.extras, false)] {
        for (key, row) in rows {
            let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?)")?;
            let same = || transaction.prepare_cached("SELECT 1 FROM records WHERE key = ? AND row = ?");
            if insert.execute(params![key.0, principal, today, &row[..]])? > 0 {
                added.insert(&key.0);
            } else if must_agree && !same()?.exists(params![key.0, &row[..]])? {
                return Ok(None);
            }
        }
    }
    for original in &batch.originals {
        // A text that is bound to the statement would be copied twice on its way to the pages.
        let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO originals VALUES (?, ?, ?, zeroblob(?))")?;
        if insert.execute(params![original.hash.0, principal, today, original.text.len() as i64])? > 0 {
            let mut text =
                transaction.blob_open(MAIN_DB, "originals", "text", transaction.last_insert_rowid(), false)?;
            text.write_at(original.text.as_bytes(), 0)?;
            text.close()?;
            added.insert(&original.hash.0);
        }
    }
    Ok(Some(added))
}

/// Dates today all that the batch shows and that was there already.
pub(super) fn refresh(transaction: &Transaction<'_>, batch: &Batch, added: &Added<'_>) -> rusqlite::Result<()> {
    let today = today();
    for key in batch.renewed_keys().filter(|key| !added.contains(&key.0[..])) {
        let update = "UPDATE records SET shown_on = ?1 WHERE key = ?2 AND shown_on < ?1";
        transaction.prepare_cached(update)?.execute(params![today, key.0])?;
    }
    for hash in batch.renewed_hashes().filter(|hash| !added.contains(&hash.0[..])) {
        let update = "UPDATE originals SET shown_on = ?1 WHERE hash = ?2 AND principal = ?3 AND shown_on < ?1";
        transaction.prepare_cached(update)?.execute(params![today, hash.0, &*batch.principal])?;
    }
    Ok(())
}

pub(super) fn delete(connection: &Connection, removal: &Removal) -> rusqlite::Result<()> {
    let transaction = Transaction::writing(connection)?;
    for key in &removal.rows {
        transaction.prepare_cached("DELETE FROM records WHERE key = ?")?.execute([key.0])?;
    }
    for (key, row) in &removal.rewrites {
        transaction.prepare_cached("UPDATE records SET row = ? WHERE key = ?")?.execute(params![&row[..], key.0])?;
    }
    for hash in &removal.originals {
        transaction.prepare_cached("DELETE FROM originals WHERE hash = ?")?.execute([hash.0])?;
    }
    transaction.execute("UPDATE store SET deletions = deletions + 1", [])?;
    transaction.commit()
}
