//! Committing every batch that waits with one write, and waiting for another process's lock without blocking.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use actix::{AsyncContext, Context};
use bytes::Bytes;
use tokio::sync::oneshot;

use super::lookup::{Found, FoundRow};
use super::state::CcrActor;
use crate::ccr::message::{Commit, Wait};
use crate::ccr::store::{Batch, Fault, Race};
use crate::ccr::{Key, StoreError};

/// When another process has kept the store locked for this long, all the commits that wait fail together, and later ones
/// fail at once until the lock is released.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
/// The same for [`Wait::Short`].
const SHORT_LOCK_TIMEOUT: Duration = Duration::from_millis(50);
/// How long a commit waits before it is tried again, or for others to join it.
const DELAY: Duration = Duration::from_millis(1);
/// With at least this many turns still in the graph, waiting for them saves more than it costs. PostgreSQL's
/// `commit_siblings` is the same rule.
const SIBLINGS: usize = 8;

impl CcrActor {
    pub(super) fn commit_queued(&mut self, context: &mut Context<Self>) {
        // The timer does not fire while messages keep coming.
        let is_overdue = self.commits.due.is_some_and(|due| Instant::now() >= due);
        let expected = self.status.turns.load(Ordering::Relaxed).saturating_sub(self.commits.queue.len());
        match expected >= SIBLINGS && !is_overdue {
            true => self.commit_later(context),
            false => self.commit_now(context),
        }
    }

    fn commit_now(&mut self, context: &mut Context<Self>) {
        let commits = std::mem::take(&mut self.commits.queue);
        if commits.is_empty() {
            return;
        }
        let outcomes = self.write(&Vec::from_iter(commits.iter().map(|commit| &commit.batch)));
        let is_locked = outcomes.iter().any(|outcome| outcome.as_ref().is_err_and(|error| error.is_locked));
        self.commits.locked_since = is_locked.then(|| self.commits.locked_since.unwrap_or_else(Instant::now));

        let (mut lost, mut full) = (Vec::new(), Vec::new());
        for (commit, outcome) in commits.into_iter().zip(outcomes) {
            match outcome {
                Ok(Race::Won) => {
                    let Batch { principal, originals, .. } = &commit.batch;
                    originals.iter().for_each(|original| self.remember(principal, original.hash, &original.text));
                    let _ = commit.reply.send(Ok(Race::Won));
                }
                Ok(Race::Lost) => lost.push(commit),
                Err(error) if commit.wait == Wait::InBackground => {
                    self.backlog.add(commit.batch);
                    let _ = commit.reply.send(Err(error));
                }
                Err(error) if error.is_locked => self.wait_for_lock(commit, error),
                Err(error) if error.fault == Fault::Full => full.push((commit, error)),
                Err(error) => _ = commit.reply.send(Err(error)),
            }
        }
        self.answer_lost(lost);
        self.answer_full(full);
        self.commit_later(context);
    }

    fn commit_later(&mut self, context: &mut Context<Self>) {
        if !self.commits.queue.is_empty() && self.commits.due.is_none() {
            self.commits.due = Some(Instant::now() + DELAY);
            context.run_later(DELAY, |actor, context| {
                actor.commits.due = None;
                actor.supervised(|actor| actor.commit_now(context));
            });
        }
    }

    /// Finds out whether a lock has been released, though nothing waits for it any more.
    pub(super) fn check_lock(&mut self, context: &mut Context<Self>) {
        if self.commits.locked_since.is_some() && self.commits.queue.is_empty() {
            self.commits.queue.push(unattended(Batch::default(), Wait::Short));
            self.commit_now(context);
        }
    }

    /// Writes the backlog once the store's fault has ended. A lock is still reported for a moment after its release.
    pub(super) fn retry_backlog(&mut self, context: &mut Context<Self>) {
        if self.commits.locked_since.is_none() && self.health.check().err().is_none_or(|error| error.is_locked) {
            let batches = self.backlog.take();
            self.commits.queue.extend(batches.into_iter().map(|batch| unattended(batch, Wait::InBackground)));
            self.commit_now(context);
        }
    }

    /// One outcome for each batch. Every failure but a lock is noted.
    fn write(&mut self, batches: &[&Batch]) -> Vec<Result<Race, StoreError>> {
        match self.call(|store| Ok(store.commit_all(batches))) {
            Ok(outcomes) => {
                let mut noted = |error: StoreError| if error.is_locked { error } else { self.failed(error) };
                outcomes.into_iter().map(|outcome| outcome.map_err(&mut noted)).collect()
            }
            Err(error) => vec![Err(error); batches.len()],
        }
    }

    fn wait_for_lock(&mut self, commit: Commit, error: StoreError) {
        let locked_for = self.commits.locked_since.map_or(Duration::ZERO, |since| since.elapsed());
        if locked_for >= LOCK_TIMEOUT {
            let _ = commit.reply.send(Err(self.failed(error)));
        } else if locked_for >= SHORT_LOCK_TIMEOUT && commit.wait == Wait::Short {
            let _ = commit.reply.send(Err(error));
        } else {
            self.commits.queue.push(commit);
        }
    }

    /// Retries a batch if its conflict was a dangling alias, which it then replaces. Otherwise it would lose every time.
    fn answer_lost(&mut self, lost: Vec<Commit>) {
        let found = self.read_rows(lost.iter().flat_map(|it| &it.batch.decisions).map(|(key, _)| *key).collect());
        for Commit { batch, wait, reply } in lost {
            match found.as_ref().map(|found| dangling(&batch, found)) {
                Ok(dangling) if !dangling.is_empty() && batch.dangling.is_empty() => {
                    self.commits.queue.push(Commit { batch: Batch { dangling, ..batch }, wait, reply });
                }
                Ok(_) => _ = reply.send(Ok(Race::Lost)),
                Err(error) => _ = reply.send(Err(error.clone())),
            }
        }
    }

    /// What is in use must not expire because nothing more fits, so that part of each batch is committed by itself.
    fn answer_full(&mut self, full: Vec<(Commit, StoreError)>) {
        let (mut renewals, mut answers) = (Vec::new(), Vec::new());
        for (Commit { batch: Batch { principal, renewed_rows, renewed_originals, .. }, reply, .. }, error) in full {
            renewals.push(Batch { principal, renewed_rows, renewed_originals, ..Batch::default() });
            answers.push((reply, error));
        }
        if !renewals.is_empty() {
            self.write(&Vec::from_iter(&renewals));
        }
        answers.into_iter().for_each(|(reply, error)| _ = reply.send(Err(error)));
    }
}

/// A commit for which no caller waits.
fn unattended(batch: Batch, wait: Wait) -> Commit {
    Commit { batch, wait, reply: oneshot::channel().0 }
}

/// The aliases that made a batch lose, and whose own records have expired or were deleted.
fn dangling(batch: &Batch, found: &Found) -> Vec<(Key, Bytes)> {
    let alias = |key: &Key| match found.get(key)? {
        Ok(FoundRow { bytes, alias: Some(record) }) if !found.contains_key(record) => {
            Some((*key, bytes.clone().into()))
        }
        _ => None,
    };
    batch.decisions.iter().filter_map(|(key, _)| alias(key)).collect()
}
