//! A request's items, each with the keys by which the record knows it.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::memo::{Memo, Settled};
use super::retire::Stub;
use super::unknown::{Place, Unknown};
use crate::block::{Census, Origin, Outcome, Role};
use crate::ccr::store::{Batch, today};
use crate::ccr::{Key, Principal, Record, Row};
use crate::engines::Shown;
use crate::json::{Type, Value};
use crate::request::{Answered, Part, Request};
use crate::{telemetry, tokens};

pub(super) struct History<'a> {
    pub request: &'a Request<'a>,
    /// One for each of the request's items.
    pub slots: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Slot {
    /// Where it is to be remembered. `None` when it was found there.
    address: Option<u128>,
    /// `None` until it is recalled or decided.
    pub settled: Option<Arc<Settled>>,
    /// A text that was not in memory.
    pub unknown: Option<Box<Unknown>>,
    /// It had no record before this request.
    pub is_new: bool,
    /// It was sent with references to text that the client has since removed.
    pub was_shortened: bool,
    /// What is sent in its place, once it has aged out.
    pub stub: Option<Arc<Stub>>,
}

impl<'a> History<'a> {
    pub fn walk(request: &'a Request<'a>, scope: Key, memo: &Memo) -> Self {
        let mut history = Self { request, slots: Vec::with_capacity(request.items.len()) };
        let start = memo.address(0, [&scope.0, &[], &[], &[]]);
        // Each as a key for the store and as an address in memory: the calls and results so far, and what the user
        // opened with.
        let (mut chain, mut opening) = ((scope, start), (scope, start));
        for item in &request.items {
            let opener = matches!(&item.part, Part::Result { to, .. } if !is_unique(&to.id)).then_some(opening);
            let after = chain.1 ^ opener.map_or(0, |(_, address)| address.rotate_left(1));
            let address = memo.address(after, fields(&item.part));
            let mut slot = Slot { settled: memo.get(address), ..Slot::default() };
            if slot.settled.is_none() {
                slot.address = Some(address);
                let unknown = |source, origin, outcome, text| {
                    Some(Unknown::new(
                        Place { chain: chain.0, source, opening: opener.map(|it| it.0) },
                        origin,
                        outcome,
                        text,
                    ))
                };
                match &item.part {
                    Part::Call { id, tool, arguments } => {
                        slot.settled = Some(Arc::new(call(chain.0, id, tool, *arguments)))
                    }
                    Part::Result { to, outcome, text } => {
                        let (origin, call) = history.origin(to);
                        let source = Key::of([&scope.0, &call.0, to.id.as_bytes(), to.tool.as_bytes()]);
                        slot.unknown = unknown(source, origin, *outcome, *text);
                    }
                    Part::Text { role, text } => {
                        let (source, origin) = (Key::of([&scope.0, name(*role)]), Arc::new(Origin::speaker(*role)));
                        slot.unknown = unknown(source, origin, Outcome::default(), *text);
                    }
                }
            }
            let key = slot.settled.as_ref().map(|it| it.chain).or(slot.unknown.as_ref().map(|it| it.key));
            match (&item.part, key) {
                (Part::Text { role: Role::User, .. }, Some(key)) if item.turn == 0 => {
                    opening = (Key::of([&opening.0.0[..], &key.0]), memo.address(opening.1, [&key.0, &[], &[], &[]]));
                }
                // What people say is not part of the chain: clients change prompts and reminders from turn to turn.
                (Part::Text { .. }, _) | (_, None) => {}
                (_, Some(key)) => chain = (key, address),
            }
            history.slots.push(slot);
        }
        history
    }

    /// The origin of a result, and its call's identity.
    fn origin(&self, to: &Answered<'_>) -> (Arc<Origin>, Key) {
        let call = to.call.and_then(|call| self.slots[call].settled.as_ref());
        call.and_then(|call| Some((call.shown.as_ref()?.origin.clone(), call.identity)))
            .unwrap_or_else(|| (Arc::new(Origin::call(&to.tool, "")), Key([0; 24])))
    }

    /// For each call and result, the [rank](crate::ccr::Target::rank) of its call. 0 where that is not here.
    pub fn ranks(&self) -> Vec<usize> {
        let mut census = Census::default();
        let mut ranks: Vec<usize> = Vec::with_capacity(self.slots.len());
        for (item, slot) in self.request.items.iter().zip(&self.slots) {
            ranks.push(match (&item.part, slot.settled.as_ref().and_then(|settled| settled.shown.as_ref())) {
                (Part::Call { .. }, Some(call)) => census.add(call.origin.label()).iter().sum(),
                (Part::Result { to: Answered { call: Some(call), .. }, .. }, _) => ranks[*call],
                _ => 0,
            });
        }
        ranks
    }

    /// Whether the model has already answered an item.
    pub fn is_answered(&self, index: usize) -> bool {
        self.request.items[index].turn < self.request.turns
    }

    fn settled(&self) -> impl Iterator<Item = &Settled> {
        self.slots.iter().filter_map(|slot| slot.settled.as_deref())
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.slots.iter().filter_map(Slot::record)
    }

    /// The results that had no record before this request, each with its tool.
    pub fn new_results(&self) -> impl Iterator<Item = (&str, &Record)> {
        let new = self.slots.iter().filter(|slot| slot.is_new).filter_map(|slot| slot.settled.as_deref());
        new.filter_map(|settled| Some((settled.shown.as_ref()?.origin.tool.as_str(), &settled.record)))
    }

    /// The strings to change, and the literals that take their places.
    pub fn replacements(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let own = self.request.items.iter().zip(&self.slots).filter(|(item, _)| !item.is_remote);
        own.filter_map(|(item, slot)| match item.part {
            Part::Text { text, .. } | Part::Result { text, .. } => {
                Some((text.span(), slot.record()?.literal.as_deref()?))
            }
            Part::Call { .. } => None,
        })
    }

    /// Adds to a batch what keeps this history in the store. Once a day is enough for each item.
    pub fn keep_alive(&self, batch: &mut Batch) {
        let today = today();
        for settled in self.settled().filter(|settled| settled.kept_on.load(Ordering::Relaxed) < today) {
            batch.shown_rows.extend(&settled.rows);
            batch.shown_originals.extend(&settled.record.originals);
            batch.extras.extend_from_slice(&settled.unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub fn committed(&self) {
        let today = today();
        for settled in self.settled().filter(|settled| settled.kept_on.load(Ordering::Relaxed) < today) {
            settled.kept_on.store(today, Ordering::Relaxed);
            settled.unsaved.lock().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }

    /// The store took nothing, so the new blocks go as they came. That is recorded as soon as it can be.
    pub fn withdraw(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.is_new) {
            let (Some(unknown), Some(decided)) = (&slot.unknown, &slot.settled) else { continue };
            let settled = unknown.settle(unknown.unchanged(decided.record.tokens), None, Vec::new());
            let mut unsaved = vec![(unknown.key, Row::Sent(settled.record.clone()).encode())];
            unsaved.extend(unknown.aliases(&settled));
            slot.settled = Some(Arc::new(Settled { unsaved: Mutex::new(unsaved), ..settled }));
        }
    }

    pub fn remember(&self, memo: &Memo, principal: &Principal) {
        for slot in &self.slots {
            if let (Some(address), Some(settled)) = (slot.address, &slot.settled) {
                memo.insert(address, principal, settled.clone());
            }
        }
        let texts = self.request.items.iter().filter(|item| !matches!(item.part, Part::Call { .. })).count();
        let new = self.slots.iter().filter(|slot| slot.is_new).count();
        telemetry::blocks(new, texts - new);
    }
}

impl Slot {
    /// How it is sent now.
    pub fn record(&self) -> Option<&Record> {
        self.stub.as_ref().map(|stub| &stub.record).or(self.settled.as_ref().map(|settled| &settled.record))
    }
}

fn call(chain: Key, id: &str, tool: &str, arguments: Option<Value<'_>>) -> Settled {
    let text = arguments.map(|arguments| arguments.as_str().unwrap_or(arguments.raw().into())).unwrap_or_default();
    // A client may space or escape the same object differently after a resume.
    let scalars = arguments.into_iter().flat_map(Value::descendants);
    let scalars = scalars.filter(|value| !matches!(value.kind(), Type::Array | Type::Object));
    let scalars: Vec<_> = scalars.map(|value| value.as_str().unwrap_or(value.raw().into())).collect();
    let identity = Key::of([id, tool].into_iter().chain(scalars.iter().map(AsRef::as_ref)).map(str::as_bytes));
    let tokens = tokens::count(&text);
    let shown = Shown::call(Arc::new(Origin::call(tool, &text)), tokens);
    Settled {
        chain: Key::of([&chain.0[..], &identity.0]),
        identity,
        record: Record { tokens, ..Record::default() },
        shown: Some(Arc::new(shown)),
        output: 0,
        rows: Vec::new(),
        kept_on: AtomicU32::new(u32::MAX),
        unsaved: Mutex::default(),
        stub: Mutex::default(),
    }
}

/// Whether a call's id tells its conversation from all others. Some clients give none, and some count from 0.
fn is_unique(id: &str) -> bool {
    let counter = id.rsplit(['_', '-', ':']).next().unwrap_or(id);
    id.len() >= 16 && !(counter.len() <= 4 && counter.bytes().all(|byte| byte.is_ascii_digit()))
}

/// An item's raw bytes.
fn fields<'a>(part: &'a Part<'_>) -> [&'a [u8]; 4] {
    match part {
        Part::Text { role, text } => [name(*role), &[], &[], text.raw().as_bytes()],
        Part::Call { id, tool, arguments } => {
            [b"call", id.as_bytes(), tool.as_bytes(), arguments.map_or("", Value::raw).as_bytes()]
        }
        Part::Result { to, text, .. } => {
            [name(Role::Tool), to.id.as_bytes(), to.tool.as_bytes(), text.raw().as_bytes()]
        }
    }
}

fn name(role: Role) -> &'static [u8] {
    match role {
        Role::System => b"system",
        Role::User => b"user",
        Role::Assistant => b"assistant",
        Role::Tool => b"tool",
    }
}
