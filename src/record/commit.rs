//! Storing how a request is sent, whoever else writes to the store and whatever is wrong with it.

use std::mem::take;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use bytestring::ByteString;
use foldhash::HashMap;

use super::keys::{self, Prefix};
use super::{History, Record, Recorded, Recorder, Row, Slot, read_rows};
use crate::block::Role;
use crate::ccr::store::{Batch, Fault, Race, today};
use crate::ccr::{Key, Original, StoreError};
use crate::request::{Item, Part};
use crate::{json, telemetry};

impl History<'_> {
    /// Sends a text whole. It has `tokens` tokens.
    pub fn decide_unchanged(&mut self, index: usize, tokens: usize) {
        let Some(text) = self.slots[index].undecided() else { return };
        self.add(index, text.recorded(text.unchanged(tokens), None));
    }

    /// Sends `sent` in place of a text. `record` gets its literal here, and `originals` are those of its markers.
    pub fn decide<'o>(
        &mut self,
        index: usize,
        sent: &ByteString,
        record: Record,
        originals: impl Iterator<Item = &'o Original>,
    ) {
        let Some(text) = self.slots[index].undecided() else { return };
        let recorded = text.recorded(Record { literal: Some(json::quote(sent).into()), ..record }, Some(sent));
        self.batch.originals.extend(originals.cloned());
        self.add(index, recorded);
    }

    fn add(&mut self, index: usize, mut recorded: Recorded) {
        let slot = &mut self.slots[index];
        self.batch.decisions.push((recorded.chain, recorded.record.encode_shared()));
        self.batch.renewed_originals.extend(&recorded.record.originals);
        self.batch.extras.extend(slot.text.iter().flat_map(|text| text.aliases(&recorded)));
        slot.recorded = Some(Arc::new(Recorded { renewed_on: AtomicU32::new(today()), ..recorded }));
        slot.is_new = true;
    }

    /// For each new result with references that the caller may keep: its index, and the row that holds it as it came.
    fn unshortened(&self) -> impl Iterator<Item = (usize, Key, Row)> {
        let new = self.slots.iter().enumerate().filter(|(_, slot)| slot.is_new && self.scope.may_keep_shortened);
        new.filter_map(|(index, slot)| {
            let recorded = slot.recorded.as_ref().filter(|it| !it.record.targets.is_empty())?;
            let (text, originals) = (slot.text.as_ref()?.original.to_string(), recorded.record.originals.clone());
            Some((index, keys::unshortened(recorded.identity), Row::Unshortened { text, originals }))
        })
    }

    /// Notes the results whose [`unshortened`](Self::unshortened) key is taken by another text, in `rows` or earlier in
    /// this request. Says whether there are any.
    fn find_clashes(&mut self, mut rows: HashMap<Key, Row>) -> bool {
        let clashes =
            |(index, key, row): (_, _, Row)| (*rows.entry(key).or_insert_with(|| row.clone()) != row).then_some(index);
        let clashes: Vec<_> = self.unshortened().filter_map(clashes).collect();
        self.corrections.whole.extend(&clashes);
        !clashes.is_empty()
    }

    /// The aliases that find each result's record by its chain, if the caller comes back with this history as it is sent.
    /// A result's content is usually enough for that. It is not once the same content has been sent in two forms.
    fn aliases_as_sent(&self) -> Vec<(Key, Bytes)> {
        let has_reusable_id = |slot: &Slot| slot.text.as_ref().is_some_and(|text| text.keys.local.is_some());
        let refers = |slot: &Slot| slot.record().is_some_and(|record| !record.targets.is_empty());
        let may_have_two_forms =
            |slot: &Slot| slot.lost_a_target || slot.is_new && has_reusable_id(slot) && refers(slot);
        if !self.scope.may_keep_shortened || !self.slots.iter().any(may_have_two_forms) {
            return Vec::new();
        }
        let (mut prefix, mut aliases) = (Prefix::new(&self.scope), Vec::new());
        for (item, slot) in self.items() {
            let Some(recorded) = &slot.recorded else { continue };
            match &item.part {
                Part::Text { role: Role::User, .. } if item.turn == 0 => prefix.open_with(recorded.chain),
                Part::Text { .. } => {}
                part if part.is_structured() => continue,
                Part::Result { to, .. } if !keys::is_unique(&to.id) => {
                    prefix.chain = prefix.with(prefix.local(recorded.identity))
                }
                Part::Result { .. } | Part::Call { .. } => prefix.chain = prefix.with(recorded.identity),
            }
            if item.part.is_result() && slot.address.is_some() && prefix.chain != recorded.chain {
                aliases.push((prefix.chain, Row::Alias(recorded.record_key).encode()));
            }
        }
        aliases
    }

    /// The items that the store has not heard of today.
    fn due_for_renewal(&self) -> impl Iterator<Item = &Recorded> {
        let (today, recorded) = (today(), self.slots.iter().filter_map(|slot| slot.recorded.as_deref()));
        recorded.filter(move |recorded| recorded.renewed_on.load(Ordering::Relaxed) < today)
    }

    /// The pending batch, with what keeps this history in the store.
    fn take_batch(&mut self) -> Batch {
        let mut batch = Batch { principal: self.scope.principal.clone(), ..take(&mut self.batch) };
        for recorded in self.due_for_renewal() {
            batch.renewed_rows.extend(&recorded.rows);
            batch.renewed_originals.extend(&recorded.record.originals);
            batch.extras.extend_from_slice(&recorded.unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        }
        self.stubs.add_to(&mut batch);
        batch
    }

    fn mark_renewed(&self) {
        self.stubs.mark_renewed();
        let today = today();
        for recorded in self.due_for_renewal() {
            recorded.renewed_on.store(today, Ordering::Relaxed);
            recorded.unsaved.lock().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }

    fn new_slots(&self) -> impl Iterator<Item = (&Item<'_>, &Slot)> {
        self.items().filter(|(_, slot)| slot.is_new)
    }

    /// Whether this turn sends anything in a form that it has not had before.
    fn changes_something(&self) -> bool {
        self.has_new_stubs() || self.new_slots().any(|(_, slot)| slot.record().is_some_and(|it| it.literal.is_some()))
    }

    /// Whether all that is new is what someone said, unchanged. Noting that is not worth a wait.
    fn only_adds_speech(&self) -> bool {
        !self.changes_something()
            && self.stubs.pending.is_empty()
            && self.new_slots().all(|(item, _)| !item.part.is_result())
    }

    /// The store took nothing, so the new texts go unchanged. Gives the rows that say so, and that hold no text: they
    /// may be written after a deletion.
    fn fall_back_to_unchanged(&mut self) -> Batch {
        self.withdraw_stubs();
        for slot in self.slots.iter_mut().filter(|slot| slot.is_new) {
            let (Some(text), Some(decided)) = (&slot.text, &slot.recorded) else { continue };
            let recorded = text.recorded(text.unchanged(decided.record.tokens), None);
            let mut unsaved = vec![(recorded.chain, Row::Sent(recorded.record.clone()).encode())];
            unsaved.extend(text.aliases(&recorded));
            slot.recorded = Some(Arc::new(Recorded { unsaved: Mutex::new(unsaved), ..recorded }));
        }
        let mut notes = Batch { principal: self.scope.principal.clone(), ..Batch::default() };
        let uncached = self.slots.iter().filter(|slot| slot.address.is_some()).filter_map(|it| it.recorded.as_ref());
        for recorded in uncached.filter(|recorded| recorded.record.literal.is_none()) {
            notes.extras.extend_from_slice(&recorded.unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        }
        notes
    }
}

impl Recorder {
    /// Stores what was decided. If another writer decided first, `history` is recalled again with the winner's records,
    /// and the caller must decide what is left. If the store takes nothing, the new texts go unchanged.
    pub async fn commit(&self, history: &mut History<'_>) -> Result<Race, StoreError> {
        if history.outage.is_some() {
            // Nothing is cached, since the store may know better when it is back.
            self.fall_back(history).await;
            return Ok(Race::Won);
        }
        let race = if history.scope.is_unrecorded {
            Race::Won
        } else if history.find_clashes(HashMap::default()) {
            Race::Lost
        } else {
            self.write(history).await?
        };
        if race == Race::Won {
            self.fill_cache(history);
        } else {
            history.find_clashes(read_rows(&self.ccr, history.unshortened().map(|(_, key, _)| key).collect()).await?);
            *history = self.recall_with(history.request, history.scope.clone(), take(&mut history.corrections)).await?;
        }
        Ok(race)
    }

    async fn write(&self, history: &mut History<'_>) -> Result<Race, StoreError> {
        let mut batch = history.take_batch();
        batch.decisions.extend(history.unshortened().map(|(_, key, row)| (key, row.encode())));
        batch.extras.extend(history.aliases_as_sent());
        let outcome = match batch.is_empty() {
            true => Ok(Race::Won),
            false if history.only_adds_speech() => self.ccr.commit_quickly(batch).await,
            false => self.ccr.commit(batch).await,
        };
        match outcome {
            Ok(Race::Lost) => return Ok(Race::Lost),
            Ok(Race::Won) => history.mark_renewed(),
            // The write may have arrived, so there is no telling what other replicas will send.
            Err(error) if error.fault == Fault::Unreachable && history.changes_something() => return Err(error),
            Err(_) => self.fall_back(history).await,
        }
        Ok(Race::Won)
    }

    /// What went unchanged must stay so, also after a restart. A full store keeps some room to note that.
    async fn fall_back(&self, history: &mut History<'_>) {
        let notes = history.fall_back_to_unchanged();
        if !notes.is_empty() {
            let _ = self.ccr.commit_eventually(notes).await;
        }
    }

    fn fill_cache(&self, history: &History<'_>) {
        let principal = &history.scope.principal;
        for slot in &history.slots {
            if let (Some(address), Some(recorded)) = (slot.address, &slot.recorded) {
                self.cache.insert(address, principal, recorded.clone());
            }
        }
        self.cache_stored(principal, history.stubs.pending.iter().cloned(), history.epoch);
        let texts = history.slots.iter().filter_map(|slot| slot.recorded.as_ref()).filter(|it| it.any_order.is_none());
        let new = history.new_slots().count();
        telemetry::blocks(new, texts.count() - new);
    }
}
