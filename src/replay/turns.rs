//! Which prefixes of a thread to send.

use foldhash::{HashMap, HashSet};
use twox_hash::XxHash3_64;

use crate::block::Role;
use crate::request::{Item, Part, Request};

/// Every turn resends its history, so sending them all is quadratic. Past this many items, which few context windows
/// hold, a turn is sent once the history has grown by one part in `GROWTH`, and stands for those since the last.
const EXACT_ITEMS: usize = 2_000;
const GROWTH: usize = 64;

/// A request to send.
pub struct Turn {
    /// How many times the model had spoken.
    pub spoken: usize,
    /// How many of the thread's items it holds.
    pub items: usize,
    /// How many requests it is priced for: itself, and those passed over before it. With none, it was priced in
    /// another thread, and is sent only for what it leaves in the cache.
    pub requests: usize,
}

/// The requests so far, each with the starts of its replies. Branches, forks and resumed sessions repeat those that
/// they share, but an equal request with another reply was really sent again.
#[derive(Default)]
pub struct Seen(HashMap<u64, HashSet<u64>>);

impl Seen {
    /// Says whether it is new. A captured request comes without its reply, which the next one then brings.
    fn add(&mut self, request: u64, reply: Option<u64>) -> bool {
        let is_known = self.0.contains_key(&request);
        let replies = self.0.entry(request).or_default();
        let has_another_reply = reply.is_some_and(|reply| replies.insert(reply)) && replies.len() > 1;
        !is_known || has_another_reply
    }
}

/// Adds the thread's requests to `seen`, and gives those that were not there. In a thread that `has_usage`, a last
/// request with no reply was never billed.
pub fn of(thread: &Request<'_>, carried_turns: usize, has_usage: bool, seen: &mut Seen) -> Vec<Turn> {
    let is_models = |item: &Item<'_>| matches!(item.part, Part::Call { .. } | Part::Text { role: Role::Assistant, .. });
    let awaits_reply = thread.items.last().is_some_and(|item| item.turn == thread.turns && !is_models(item));
    let count = thread.turns + usize::from(awaits_reply && !has_usage);

    let mut turns: Vec<Turn> = Vec::new();
    let (mut items, mut fingerprint, mut requests) = (0, 0, 0);
    for spoken in carried_turns..count {
        for item in thread.items[items..].iter().take_while(|item| item.turn <= spoken) {
            (items, fingerprint) = (items + 1, extend(fingerprint, &item.part));
        }
        let is_new = seen.add(fingerprint, thread.items.get(items).map(|reply| extend(0, &reply.part)));
        let last = turns.last().filter(|last| last.requests > 0);
        if items == 0 {
            continue;
        } else if !is_new && last.is_none() && requests == 0 {
            turns = vec![Turn { spoken, items, requests: 0 }];
            continue;
        }
        requests += 1;
        if items <= EXACT_ITEMS || last.is_none_or(|last| items - last.items >= items / GROWTH) || spoken + 1 == count {
            turns.push(Turn { spoken, items, requests: std::mem::take(&mut requests) });
        }
    }
    if turns.iter().all(|turn| turn.requests == 0) { Vec::new() } else { turns }
}

fn extend(fingerprint: u64, part: &Part<'_>) -> u64 {
    let fields = match part {
        // Clients change it from one request to the next.
        Part::Text { role: Role::System, .. } => return fingerprint,
        Part::Text { text, .. } => ["", text.raw()],
        Part::Call { id, arguments, .. } => [&**id, arguments.map_or("", |arguments| arguments.raw())],
        Part::Result { to, text, .. } => [&*to.id, text.raw()],
    };
    fields.iter().fold(fingerprint, |seed, field| XxHash3_64::oneshot_with_seed(seed, field.as_bytes()))
}
