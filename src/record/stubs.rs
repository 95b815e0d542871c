//! Which old results have given way to stubs, turn by turn.
//!
//! That depends on how long the conversation was idle, which its history does not show. So a pipeline that ages results
//! stores one [`Row::Turn`] for each turn: its time, and the batches of stubs that it was sent with. The next turn starts
//! from that row, and a retry, a fork or a replica repeats it.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use foldhash::HashMap;

use super::cache::CacheEntry;
use super::row::{Stub, TurnRecord};
use super::turn_stubs::Stubs;
use super::{History, Record, Recorder, Row, keys};
use crate::ccr::{Key, Original, Principal, StoreError};
use crate::request::Part;

impl Recorder {
    /// Puts in place the stubs that the newest stored turn of this conversation was sent with.
    pub(super) async fn recall_stubs(&self, history: &mut History<'_>) -> Result<(), StoreError> {
        let mut turns = turn_keys(history).peekable();
        let current = turns.peek().copied().filter(|_| history.request.first_signed_turn.is_none());
        // Usually the last turn is in the cache, and only this one is looked up: a replica may have sent it.
        let mut wanted = Vec::new();
        for key in turns {
            wanted.push(key);
            if self.cache.row(key).is_some() {
                break;
            }
        }
        let newest = self.find(&history.scope.principal, wanted).await?.into_iter().next();
        history.stubs.undecided = current.filter(|&current| newest.as_ref().is_none_or(|(key, _)| *key != current));
        let Some(Row::Turn(last)) = newest.as_ref().map(|(_, found)| &found.row) else { return Ok(()) };
        history.stubs.batches = self.find(&history.scope.principal, last.batches.clone()).await?;
        history.stubs.last = Some(last.clone());
        history.place_stubs();
        Ok(())
    }

    /// Those of the rows that are in the cache or in the store, in the order given.
    async fn find(&self, principal: &Principal, keys: Vec<Key>) -> Result<Vec<(Key, Arc<CacheEntry>)>, StoreError> {
        let found = self.cached_rows(principal, &keys).await?;
        Ok(keys.into_iter().zip(found).filter_map(|(key, entry)| Some((key, entry?))).collect())
    }
}

/// The keys of this turn's row and of the earlier ones, newest first. Each is made from the last call before it, so that
/// it outlasts a client's edits to the results. Turns from the first thinking signature on have none, since they
/// cannot add stubs.
fn turn_keys<'h>(history: &'h History<'_>) -> impl Iterator<Item = Key> + use<'h> {
    let call =
        |index: usize| Some((history.request.items[index].turn, history.slots[index].recorded.as_ref()?.any_order?));
    let mut calls = (0..history.slots.len()).rev().filter_map(call).peekable();
    (0..history.request.first_signed_turn.unwrap_or(history.request.turns + 1)).rev().map_while(move |turn| {
        while calls.next_if(|&(made_in, _)| made_in > turn).is_some() {}
        calls.peek().map(|&(made_in, call)| keys::turn(call, turn - made_in))
    })
}

impl History<'_> {
    /// How long ago the conversation's last stored turn was sent.
    pub fn idle(&self) -> Option<Duration> {
        self.stubs.last.as_ref().map(|last| Duration::from_secs(now().saturating_sub(last.sent_at)))
    }

    /// Whether stubs may be added: this turn has not been sent before.
    pub fn may_add_stubs(&self) -> bool {
        self.stubs.undecided.is_some()
    }

    /// Whether this request is the first to have some of its stubs.
    pub fn has_new_stubs(&self) -> bool {
        !self.stubs.new.is_empty()
    }

    /// Sends `record` in place of an old result from now on. It has the marker of `original`.
    pub fn add_stub(&mut self, index: usize, record: Record, original: Original) {
        let Some((call, result)) = self.stub_key(index) else { return };
        let record = Arc::new(record);
        self.slots[index].stub = Some(record.clone());
        self.stubs.new.push((index, Stub { call, result, record }));
        self.batch.originals.push(original);
    }

    /// Has the commit store this turn, with the stubs that it has now.
    pub fn record_turn(&mut self) {
        let Stubs { undecided: Some(key), batches, new, pending, .. } = &mut self.stubs else { return };
        let mut batches: Vec<_> = batches.iter().map(|(key, _)| *key).collect();
        if !new.is_empty() {
            batches.push(keys::stubs(*key));
            pending.push((keys::stubs(*key), Row::Stubs(new.iter().map(|(_, stub)| stub.clone()).collect())));
        }
        pending.push((*key, Row::Turn(TurnRecord { sent_at: now(), batches })));
    }

    /// For each item, the earlier ones that it refers to unless it is a stub. Of equal texts it gives all.
    pub fn targets(&self) -> Vec<Vec<usize>> {
        let mut with_identity: HashMap<Key, Vec<usize>> = HashMap::default();
        let mut targets = vec![Vec::new(); self.slots.len()];
        for (index, slot) in self.slots.iter().enumerate() {
            let Some(recorded) = &slot.recorded else { continue };
            let found = recorded.record.targets.iter().filter_map(|target| with_identity.get(&target.identity));
            targets[index].extend(found.flatten());
            with_identity.entry(recorded.identity).or_default().push(index);
        }
        targets
    }

    /// Takes away the stubs of results that a text which stays refers to, whatever an engine or an earlier turn decided.
    /// `targets` are those of [`targets`](Self::targets).
    pub fn keep_targets(&mut self, targets: &[Vec<usize>]) {
        for (index, targets) in targets.iter().enumerate().rev() {
            if self.slots[index].stub.is_none() {
                targets.iter().for_each(|&target| self.slots[target].stub = None);
            }
        }
        self.stubs.new.retain(|(index, _)| self.slots[*index].stub.is_some());
    }

    fn place_stubs(&mut self) {
        let batches = self
            .stubs
            .batches
            .iter()
            .filter_map(|(_, it)| if let Row::Stubs(stubs) = &it.row { Some(stubs) } else { None });
        let stubs: HashMap<_, _> = batches.flatten().map(|stub| ((stub.call, stub.result), &stub.record)).collect();
        for index in (0..self.slots.len()).filter(|_| !stubs.is_empty()) {
            self.slots[index].stub = self.stub_key(index).and_then(|key| stubs.get(&key)).map(|&record| record.clone());
        }
    }

    /// The key of a result's call, which no other call of the conversation has, and the result's identity.
    fn stub_key(&self, index: usize) -> Option<(Key, Key)> {
        let Part::Result { to, .. } = &self.request.items[index].part else { return None };
        Some((self.slots[to.call?].recorded.as_ref()?.any_order?, self.slots[index].recorded.as_ref()?.identity))
    }

    /// The store took nothing, so the new stubs' originals are not there.
    pub(super) fn withdraw_stubs(&mut self) {
        self.stubs.new.drain(..).for_each(|(index, _)| self.slots[index].stub = None);
        self.stubs.pending.clear();
    }
}

/// Seconds since 1970.
fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
