//! A request's items, each with what the record knows of it.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::cache::{Address, Cache};
use super::keys::{self, Prefix};
use super::text::asked;
use super::turn_stubs::Stubs;
use super::{Record, Recorded, Row, Scope, Text};
use crate::block::{Origin, Outcome, Role};
use crate::ccr::store::Batch;
use crate::ccr::{Key, StoreError};
use crate::engines::Shown;
use crate::json::Value;
use crate::request::{Item, Part, Request};
use crate::text::fingerprint;
use crate::tokens;

/// A client names a running command's session within this many bytes of a result's start.
const WRAPPER_BYTES: usize = 4_096;
/// How many items back that result is looked for.
const POLLED_ITEMS: usize = 500;

pub struct History<'a> {
    pub request: &'a Request<'a>,
    /// One for each of the request's items.
    pub slots: Vec<Slot>,
    pub(super) scope: Scope,
    /// What must be stored before the request leaves.
    pub(super) batch: Batch,
    pub(super) corrections: Corrections,
    pub(super) stubs: Stubs,
    /// The [epoch](crate::ccr::Ccr::epoch) in which the cache was read.
    pub(super) epoch: u64,
    /// Why the store could not be read. Every result was in the cache, so only what someone said is undecided.
    pub outage: Option<StoreError>,
}

#[derive(Default)]
pub struct Slot {
    /// `None` for a text until it is recalled or decided.
    pub recorded: Option<Arc<Recorded>>,
    /// A text that was not in the cache.
    pub text: Option<Box<Text>>,
    /// It had no record before this request.
    pub is_new: bool,
    /// It was sent with references that no longer hold, since the client has edited its history.
    pub lost_a_target: bool,
    /// What is sent in its place, once it has aged out.
    pub stub: Option<Arc<Record>>,
    /// Where it is to be cached. `None` when it was found there.
    pub(super) address: Option<Address>,
}

/// What one reading of a request has found out from the store, for the next reading of the same request.
#[derive(Default)]
pub(super) struct Corrections {
    /// The first identities of calls whose arguments have changed order, by their unordered keys.
    pub identities: HashMap<Key, Key>,
    /// A compaction has come between a reference and its target, though the calls and results are the same.
    pub forks_at_compaction: bool,
    /// The results that must be sent as they came. See [`History::must_stay_whole`].
    pub whole: HashSet<usize>,
}

impl<'a> History<'a> {
    /// Finds each item in the cache, or else works out its keys.
    pub(super) fn read(request: &'a Request<'a>, scope: Scope, cache: &Cache, corrections: Corrections) -> Self {
        let batch = Batch { principal: scope.principal.clone(), ..Batch::default() };
        let slots = Vec::with_capacity(request.items.len());
        let mut prefix = Prefix::new(&scope);
        // The prefix's chain, as an address.
        let mut after = cache.address(Address::default(), &[&scope.key.0]);
        let mut history =
            Self { request, slots, scope, batch, corrections, stubs: Stubs::default(), epoch: 0, outage: None };
        for (index, item) in request.items.iter().enumerate() {
            if index == request.first_stable && history.corrections.forks_at_compaction {
                prefix.fork();
                after = cache.address(after, &[b"fork"]);
            }
            let address = address_of(&item.part, after, &prefix, cache);
            let slot = match cache.get(address) {
                Some(recorded) => Slot { recorded: Some(recorded), ..Slot::default() },
                None => Slot { address: Some(address), ..history.read_item(&item.part, &prefix) },
            };
            let key = slot.recorded.as_ref().map(|it| it.chain).or(slot.text.as_ref().map(|it| it.keys.chain));
            match (&item.part, key) {
                (Part::Text { role: Role::User, .. }, Some(key)) if item.turn == 0 => prefix.open_with(key),
                (Part::Text { .. }, _) | (_, None) => {}
                (part, _) if part.is_structured() => {}
                (_, Some(key)) => (prefix.chain, after) = (key, address),
            }
            prefix.last_call = slot.recorded.as_ref().and_then(|it| it.any_order).unwrap_or(prefix.last_call);
            history.slots.push(slot);
        }
        history
    }

    fn read_item(&self, part: &Part<'_>, prefix: &Prefix) -> Slot {
        let text = match *part {
            Part::Call { ref id, ref tool, arguments } => {
                return Slot { recorded: Some(Arc::new(self.call(prefix, id, tool, arguments))), ..Slot::default() };
            }
            Part::Result { ref to, outcome, text } => {
                let call = to.call.and_then(|call| self.slots[call].recorded.as_deref());
                let origin = call.and_then(|call| Some(call.shown.as_ref()?.origin.clone()));
                let origin = origin.unwrap_or_else(|| Arc::new(Origin::call(&to.tool, "")));
                let origin = self.with_polled_command(origin);
                Text::new(text, origin, outcome, |text| prefix.result(to, call.map(|call| call.identity), text))
            }
            Part::Text { role, text } => {
                Text::new(text, Arc::new(Origin::speaker(role)), Outcome::default(), |text| prefix.speech(role, text))
            }
        };
        Slot { text: Some(Box::new(text)), ..Slot::default() }
    }

    /// A poll's result belongs to the command that it polls, whose session an earlier result named.
    fn with_polled_command(&self, origin: Arc<Origin>) -> Arc<Origin> {
        let Some(words) = origin.polled_session() else { return origin };
        let names_it = |raw: &str| {
            let start = &raw[..raw.floor_char_boundary(WRAPPER_BYTES)];
            start.split_once(&words).is_some_and(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
        };
        let mut earlier = self.request.items.iter().zip(&self.slots).rev().take(POLLED_ITEMS);
        let found = earlier.find(|(item, _)| matches!(item.part, Part::Result { text, .. } if names_it(text.raw())));
        let named_by = found.and_then(|(_, slot)| match &slot.text {
            Some(text) => Some(&text.block.origin),
            None => Some(&slot.recorded.as_ref()?.shown.as_ref()?.origin),
        });
        named_by.map(|named_by| Arc::new(origin.polling(named_by))).unwrap_or(origin)
    }

    /// A call is never changed, so its record holds only its tokens.
    fn call(&self, prefix: &Prefix, id: &str, tool: &str, arguments: Option<Value<'_>>) -> Recorded {
        let keys = prefix.call(id, tool, arguments);
        let identity = self.corrections.identities.get(&keys.any_order).copied().unwrap_or(keys.identity);
        let text = arguments.map(|arguments| arguments.as_str().unwrap_or(arguments.raw().into())).unwrap_or_default();
        let tokens = tokens::count(&text);
        let (chain, origin) = (prefix.with(identity), Arc::new(Origin::call(tool, &text)));
        Recorded {
            chain,
            record_key: chain,
            identity,
            record: Record { tokens, ..Record::default() },
            output: fingerprint(asked(&origin)),
            shown: Some(Arc::new(Shown::call(origin, tokens))),
            any_order: Some(keys.any_order),
            rows: vec![keys.any_order],
            renewed_on: AtomicU32::default(),
            unsaved: Mutex::new(vec![(keys.any_order, Row::Call(identity).encode())]),
        }
    }

    /// Whether the model has already answered an item.
    pub fn is_answered(&self, index: usize) -> bool {
        self.request.items[index].turn < self.request.turns
    }

    /// Whether a result's shortened form was also sent for another output of an equal call. Ids such as `call_0` repeat,
    /// and a caller that keeps that form could then be given back the wrong output.
    pub fn must_stay_whole(&self, index: usize) -> bool {
        self.corrections.whole.contains(&index)
    }

    pub fn items(&self) -> impl Iterator<Item = (&Item<'a>, &Slot)> {
        self.request.items.iter().zip(&self.slots)
    }

    /// How each item is sent.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.slots.iter().filter_map(Slot::record)
    }

    /// The request's strings that change, and the literals that take their places.
    pub fn replacements(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.items().filter(|(item, _)| !item.is_remote).filter_map(|(item, slot)| match item.part {
            Part::Text { text, .. } | Part::Result { text, .. } => {
                Some((text.span(), slot.record()?.literal.as_deref()?))
            }
            Part::Call { .. } => None,
        })
    }
}

impl Slot {
    /// How it is sent now.
    pub fn record(&self) -> Option<&Record> {
        self.stub.as_deref().or(self.recorded.as_ref().map(|recorded| &recorded.record))
    }

    /// Its text, if that has no record yet.
    pub fn undecided(&self) -> Option<&Text> {
        self.text.as_deref().filter(|_| self.recorded.is_none())
    }
}

/// An item's address covers its raw bytes and all else that its keys are made from.
fn address_of(part: &Part<'_>, after: Address, prefix: &Prefix, cache: &Cache) -> Address {
    let opening = |id: &str| if keys::is_unique(id) { &[][..] } else { &prefix.opening.0 };
    match part {
        Part::Text { role, text } => cache.address(after, &[keys::role_name(*role), text.raw().as_bytes()]),
        Part::Call { id, tool, arguments } => {
            let arguments = arguments.map_or("", Value::raw).as_bytes();
            cache.address(after, &[b"call", opening(id), id.as_bytes(), tool.as_bytes(), arguments])
        }
        Part::Result { to, text, .. } => cache
            .address(after, &[b"result", opening(&to.id), to.id.as_bytes(), to.tool.as_bytes(), text.raw().as_bytes()]),
    }
}
