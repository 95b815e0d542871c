//! Keeping the calls and results of conversations whose history the provider holds.
//!
//! Each exchange is two [`Segment`]s under the reply's id: the request's and the reply's. The request's names the reply
//! before it, so a later request's history is found by following those names back.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::ccr::store::{Batch, Race, today};
use crate::ccr::{Ccr, Fifo, Hash, Key, Principal, StoreError};
use crate::json::Document;
use crate::record::{Row, Segment, read_rows};
use crate::request::{Links, Previous, Remote, ReplyCalls, Request};

/// A longer history, which is more than any model's context, is started afresh.
const LONGEST_HISTORY: usize = 8 << 20;
/// What a segment counts for besides its entries.
const SEGMENT_BYTES: usize = 200;
const MEMORY_ENTRIES: usize = 200_000;
const MEMORY_BYTES: usize = 64 << 20;
/// How many of a conversation's replies are asked for at once.
const PAGE: usize = 64;

/// What a row is to the id that it is stored under.
#[derive(Clone, Copy)]
enum Slot {
    Request,
    Reply,
    /// A call, under its item's id.
    Item,
    /// The provider has given this id to different replies, as some local servers do, so it names none of them.
    Reused,
    /// Names the nth reply in the conversation with this id. The store only inserts, so there is no row for "the last".
    Nth(usize),
}

impl Slot {
    fn key(self, principal: &Principal, id: &str) -> Key {
        let name = match self {
            Self::Request => "request",
            Self::Reply => "reply",
            Self::Item => "item",
            Self::Reused => "reused",
            Self::Nth(n) => &n.to_string(),
        };
        Key::of(["remote", principal, name, id].map(str::as_bytes))
    }
}

/// The segments in the store, behind a cache.
pub(super) struct Histories {
    ccr: Ccr,
    /// By the store's epoch and the day too. So nothing is served after a deletion, and what is in use is read from the
    /// store, and renewed there, once a day.
    memory: Fifo<(u64, u32, Key), Arc<Segment>>,
    epoch: AtomicU64,
}

/// What the store has of one request's remote history.
#[derive(Default)]
pub(super) struct Found {
    /// Newest first.
    history: Vec<Arc<Segment>>,
    items: Vec<(String, Arc<Segment>)>,
    is_complete: bool,
    /// The reply that the request follows, if its history is known and may grow.
    previous: Option<String>,
    /// The request's conversation, and how many replies it has had.
    conversation: Option<(String, usize)>,
}

/// One request's reads.
struct Lookup<'a> {
    histories: &'a Histories,
    epoch: u64,
    /// Lists the rows that were read from the store.
    renewal: Batch,
}

/// Stores a reply's calls, and the request that it answers.
pub(super) struct Learner {
    histories: Arc<Histories>,
    principal: Principal,
    /// `None` for a reply that is fetched by itself.
    request: Option<Segment>,
    conversation: Option<(String, usize)>,
    pub calls: ReplyCalls,
}

impl Histories {
    pub fn new(ccr: Ccr) -> Self {
        Self { ccr, memory: Fifo::new("remote", MEMORY_ENTRIES, MEMORY_BYTES), epoch: AtomicU64::new(0) }
    }

    pub async fn find(&self, principal: &Principal, links: &Links) -> Result<Found, StoreError> {
        let mut found = Found { is_complete: true, ..Found::default() };
        if links.previous.is_none() && links.items.is_empty() {
            return Ok(found);
        }
        let epoch = self.ccr.catch_up().await;
        if self.epoch.swap(epoch, Ordering::Relaxed) != epoch {
            self.memory.clear();
        }
        let renewal = Batch { principal: principal.clone(), ..Batch::default() };
        let mut lookup = Lookup { histories: self, epoch, renewal };
        match &links.previous {
            Some(Previous::Reply(id)) => lookup.history(id, &mut found).await?,
            Some(Previous::Conversation(id)) => {
                let replies = lookup.replies_in(id).await?;
                if let Some(last) = replies.last() {
                    lookup.history(last, &mut found).await?;
                }
                // Other routes add items to a conversation and delete them.
                (found.is_complete, found.conversation) = (false, Some((id.clone(), replies.len())));
            }
            None => {}
        }
        found.items = lookup.items(&links.items).await?;
        if !lookup.renewal.is_empty() {
            // A failure has been logged, and the next day brings another try.
            let _ = self.ccr.commit(lookup.renewal).await;
        }
        Ok(found)
    }

    fn remember(&self, epoch: u64, key: Key, segment: Arc<Segment>) {
        let bytes = SEGMENT_BYTES + segment.entries.len();
        self.memory.insert((epoch, today(), key), segment, bytes);
    }
}

impl Lookup<'_> {
    async fn segments(&mut self, wanted: &[(Slot, &str)]) -> Result<Vec<Option<Arc<Segment>>>, StoreError> {
        let Self { histories, epoch, renewal } = self;
        let keys: Vec<_> = wanted.iter().map(|(slot, id)| slot.key(&renewal.principal, id)).collect();
        let mut found: Vec<_> = keys.iter().map(|key| histories.memory.get(&(*epoch, today(), *key))).collect();
        let missing: Vec<_> = keys.iter().zip(&found).filter(|(_, it)| it.is_none()).map(|(key, _)| *key).collect();
        let rows = read_rows(&histories.ccr, missing).await?;
        for (key, found) in keys.into_iter().zip(&mut found) {
            if let Some(Row::Remote(segment)) = rows.get(&key) {
                histories.remember(*epoch, key, found.insert(Arc::new(segment.clone())).clone());
                renewal.shown_rows.push(key);
            }
        }
        Ok(found)
    }

    /// Follows the history back from a reply, as far as it is known.
    async fn history(&mut self, last: &str, found: &mut Found) -> Result<(), StoreError> {
        let is_reused = self.segments(&[(Slot::Reused, last)]).await?[0].is_some();
        found.is_complete = !is_reused;
        let (mut next, mut bytes) = ((!is_reused).then(|| last.to_owned()), 0);
        // Only ids that lead in a circle could reach twice the limit.
        while let Some(id) = next.take().filter(|_| bytes < 2 * LONGEST_HISTORY) {
            let segments = self.segments(&[(Slot::Reply, &id), (Slot::Request, &id)]).await?;
            found.is_complete &= segments.iter().all(Option::is_some);
            next = segments[1].as_ref().and_then(|request| request.previous.clone());
            bytes += segments.iter().flatten().map(|it| SEGMENT_BYTES + it.entries.len()).sum::<usize>();
            found.history.extend(segments.into_iter().flatten());
        }
        found.previous = (1..LONGEST_HISTORY).contains(&bytes).then(|| last.to_owned());
        found.is_complete &= found.previous.is_some();
        Ok(())
    }

    /// The ids of a conversation's replies, oldest first.
    async fn replies_in(&mut self, conversation: &str) -> Result<Vec<String>, StoreError> {
        let mut replies = Vec::new();
        loop {
            let page = replies.len()..replies.len() + PAGE;
            let slots: Vec<_> = page.clone().map(|n| (Slot::Nth(n), conversation)).collect();
            replies.extend(self.segments(&slots).await?.into_iter().map_while(|it| it?.previous.clone()));
            if replies.len() < page.end {
                return Ok(replies);
            }
        }
    }

    async fn items(&mut self, ids: &[String]) -> Result<Vec<(String, Arc<Segment>)>, StoreError> {
        let slots: Vec<_> = ids.iter().flat_map(|id| [(Slot::Item, id.as_str()), (Slot::Reused, id)]).collect();
        let segments = self.segments(&slots).await?;
        let known = ids.iter().zip(segments.chunks(2)).filter(|(_, slots)| slots[1].is_none());
        Ok(known.filter_map(|(id, slots)| Some((id.clone(), slots[0].clone()?))).collect())
    }
}

/// A [`Found`] with its entries parsed, which a request's items then borrow from.
pub(super) struct Parsed<'a> {
    history: Vec<Document<'a>>,
    items: Vec<(&'a str, Document<'a>)>,
    is_complete: bool,
}

impl Found {
    pub fn parse(&self) -> Parsed<'_> {
        fn parse(segment: &Arc<Segment>) -> Option<Document<'_>> {
            Document::parse_any_depth(&segment.entries).ok()
        }
        let history: Vec<_> = self.history.iter().rev().filter_map(parse).collect();
        let items = self.items.iter().filter_map(|(id, segment)| Some((id.as_str(), parse(segment)?))).collect();
        Parsed { is_complete: self.is_complete && history.len() == self.history.len(), history, items }
    }
}

impl Parsed<'_> {
    pub fn remote(&self) -> Remote<'_> {
        Remote {
            history: self.history.iter().map(Document::root).collect(),
            items: self.items.iter().map(|(id, entries)| (*id, entries.root())).collect(),
            is_complete: self.is_complete,
        }
    }
}

impl Learner {
    /// For a reply that is fetched by itself.
    pub fn new(histories: Arc<Histories>, principal: Principal) -> Self {
        Self { histories, principal, request: None, conversation: None, calls: ReplyCalls::default() }
    }

    /// For the reply to `request`, which goes upstream as `sent`.
    pub fn answering(mut self, request: &Request<'_>, links: &Links, found: &Found, sent: &str) -> Self {
        let retrieved = request.retrieved_hashes().filter_map(|hash| hash.parse().ok());
        let originals = Hash::found_in(sent).chain(retrieved).take_while(|_| links.is_threaded).collect();
        let entries = request.entries(links.is_threaded, found.is_complete);
        self.request = Some(Segment { previous: found.previous.clone(), originals, entries });
        Self { conversation: found.conversation.clone(), ..self }
    }

    /// Whether there is something to store before the reply ends. A reply that runs in the background ends unfinished.
    pub fn is_due(&self, is_last: bool) -> bool {
        !self.calls.id.is_empty() && (self.calls.is_finished || is_last)
    }

    /// If the store takes nothing, which it logs, the calls stay unknown and their results pass unchanged.
    pub async fn save(self) {
        let Self { histories, principal, request, conversation, calls } = self;
        let holding = |entries| Segment { entries, ..Segment::default() };
        let mut rows = Vec::from_iter(request.map(|request| (Slot::Request, calls.id.as_str(), request)));
        if calls.is_finished {
            rows.push((Slot::Reply, &calls.id, holding(calls.entries())));
            rows.extend(calls.items().map(|(id, entries)| (Slot::Item, id, holding(entries))));
        }
        let row = |slot: Slot, id, segment| (slot.key(&principal, id), Row::Remote(segment).encode());
        let batch = |decisions, extras| Batch { principal: principal.clone(), decisions, extras, ..Batch::default() };
        let naming = || Segment { previous: Some(calls.id.clone()), ..Segment::default() };
        let nth = Vec::from_iter(conversation.iter().map(|(id, n)| row(Slot::Nth(*n), id, naming())));

        let epoch = histories.ccr.epoch();
        let decisions = rows.iter().map(|(slot, id, segment)| row(*slot, id, segment.clone())).collect();
        match histories.ccr.commit(batch(decisions, nth.clone())).await {
            Ok(Race::Won) => {
                for (slot, id, segment) in rows {
                    histories.remember(epoch, slot.key(&principal, id), Arc::new(segment));
                }
            }
            Ok(Race::Lost) => {
                let reused = rows.iter().map(|(_, id, _)| row(Slot::Reused, id, Segment::default()));
                let _ = histories.ccr.commit(batch(Vec::new(), reused.chain(nth).collect())).await;
            }
            Err(_) => {}
        }
    }
}
