//! A request's items, each with the keys by which the record knows it.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::memo::{Memo, Settled};
use super::retire::Stub;
use crate::block::{Block, Kind, Origin, Outcome, Role, Wrapper};
use crate::ccr::store::{Batch, today};
use crate::ccr::{Hash, Key, Principal, Record, Row};
use crate::engines::Shown;
use crate::graph::Draft;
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

pub(super) struct Unknown {
    /// Its key after this very history.
    pub key: Key,
    /// Its key after any history: its call and its content.
    pub content: Key,
    /// What its content keys start from: the scope and the call.
    source: Key,
    pub block: Arc<Block>,
    pub text: Arc<str>,
    pub output: u64,
    /// What the graph made of it.
    pub draft: Option<Draft>,
}

impl<'a> History<'a> {
    pub fn walk(request: &'a Request<'a>, scope: Key, memo: &Memo) -> Self {
        let mut history = Self { request, slots: Vec::with_capacity(request.items.len()) };
        let mut chain = scope;
        let mut previous = memo.address(0, [&scope.0, &[], &[], &[]]);
        for item in &request.items {
            let address = memo.address(previous, fields(&item.part));
            let mut slot = Slot { settled: memo.get(address), ..Slot::default() };
            if slot.settled.is_none() {
                slot.address = Some(address);
                match &item.part {
                    Part::Call { id, tool, arguments } => {
                        slot.settled = Some(Arc::new(call(chain, id, tool, *arguments)))
                    }
                    Part::Result { to, outcome, text } => {
                        let (origin, call) = history.origin(to);
                        let source = Key::of([&scope.0, &call.0, to.id.as_bytes(), to.tool.as_bytes()]);
                        slot.unknown = Some(Unknown::new(chain, source, origin, *outcome, *text));
                    }
                    Part::Text { role, text } => {
                        let (source, origin) = (Key::of([&scope.0, name(*role)]), Arc::new(Origin::speaker(*role)));
                        slot.unknown = Some(Unknown::new(chain, source, origin, Outcome::default(), *text));
                    }
                }
            }
            // What people say is not part of the chain: clients change system prompts and reminders from turn to turn.
            if !matches!(item.part, Part::Text { .. }) {
                previous = address;
                chain = slot
                    .settled
                    .as_ref()
                    .map(|it| it.chain)
                    .or(slot.unknown.as_ref().map(|it| it.key))
                    .unwrap_or(chain);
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
        self.request.items.iter().zip(&self.slots).filter_map(|(item, slot)| match item.part {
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

impl Unknown {
    fn new(chain: Key, source: Key, origin: Arc<Origin>, outcome: Outcome, literal: Value<'_>) -> Box<Self> {
        let (text, block): (Arc<str>, _) = match literal.as_str() {
            Some(text) => (text.as_ref().into(), Block::new(origin, outcome, &text)),
            // A lone surrogate cannot be decoded and written back, so its text is left alone.
            None => (literal.raw().into(), Block { kind: Kind::Verbatim, ..Block::new(origin, outcome, "") }),
        };
        let content = Key::of([&source.0, text.as_bytes()]);
        let key = Key::of([&chain.0[..], &content.0]);
        let origin = &block.origin;
        let asked = origin.command.as_ref().map_or(&origin.arguments, |command| &command.line);
        let output = [&origin.tool, asked.as_str(), &block.body]
            .iter()
            .fold(0, |seed, field: &&str| twox_hash::XxHash3_64::oneshot_with_seed(seed, field.as_bytes()));
        Box::new(Self { key, content, source, block: Arc::new(block), text, output, draft: None })
    }

    /// The record of this text sent as it came. Markers that are already in it keep their originals alive.
    pub fn unchanged(&self, tokens: usize) -> Record {
        Record { tokens, originals: Hash::found_in(&self.text).collect(), ..Record::default() }
    }

    /// Settles it as `record` says. `sent` is the text of the record's literal, and `rows` are others that it rests on.
    pub fn settle(&self, record: Record, sent: Option<&str>, mut rows: Vec<Key>) -> Settled {
        let identity = sent.map_or(self.content, |sent| Key::of([&self.source.0, sent.as_bytes()]));
        let shown = (self.block.origin.role == Role::Tool).then(|| {
            let text = sent.map_or_else(|| self.block.body.clone(), |sent| Wrapper::peel(sent).1.into());
            Arc::new(Shown::result(&self.block, text, record.tokens_sent()))
        });
        rows.extend([self.key, self.content]);
        rows.extend(sent.map(|_| identity));
        let (kept_on, unsaved, stub) = Default::default();
        Settled { chain: self.key, identity, record, shown, output: self.output, rows, kept_on, unsaved, stub }
    }

    /// The rows by which its record is found in an edited history, and in one that holds the text as it was sent.
    pub fn aliases(&self, settled: &Settled) -> Vec<(Key, Vec<u8>)> {
        let keys = match (&settled.record.literal, &settled.shown) {
            (Some(_), _) => vec![self.content, settled.identity],
            (None, Some(_)) => vec![self.content],
            (None, None) => Vec::new(),
        };
        keys.into_iter().map(|key| (key, Row::Alias(self.key).encode())).collect()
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
