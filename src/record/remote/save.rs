//! Adding an exchange to a remote history.

use bytes::Bytes;

use super::RemoteHistory;
use crate::ccr::store::{Batch, Race};
use crate::ccr::{Hash, Key, Principal};
use crate::record::keys::RemoteKey;
use crate::record::row::{Conversation, Link, Segment};
use crate::record::{Recorder, Row};
use crate::request::{Links, ReplyCalls, Request};

/// How many earlier replies a link names at each level. See [`shortcuts`].
const FAN_OUT: usize = 16;

/// Stores a reply's calls, and the request that it answers.
pub(crate) struct Learner {
    recorder: Recorder,
    principal: Principal,
    /// `None` for a reply that is fetched by itself.
    request: Option<(Segment, Link)>,
    place_in_conversation: Option<(String, usize)>,
    pub calls: ReplyCalls,
}

impl Learner {
    /// For a reply that is fetched by itself.
    pub fn new(recorder: Recorder, principal: Principal) -> Self {
        Self { recorder, principal, request: None, place_in_conversation: None, calls: ReplyCalls::default() }
    }

    /// For the reply to `request`, which follows `history` and goes upstream as `sent`.
    pub fn answering(
        self,
        request: &Request<'_>,
        links: &Links,
        history: &RemoteHistory,
        sent: &str,
        conversation: Option<Conversation>,
    ) -> Self {
        // A request that brought its whole history has markers too, and a later one may continue from it.
        let retrieved = request.retrieved_hashes().filter_map(|hash| hash.parse().ok());
        let mut originals: Vec<_> = Hash::found_in(sent).chain(retrieved).collect();
        originals.extend(&history.inherited_originals);
        originals.sort_unstable();
        originals.dedup();
        let entries = request.entries(links.is_threaded, history.is_complete);
        let segment = Segment { previous: history.reply_ids.last().cloned(), originals, entries };
        let link = Link { conversation, shortcuts: shortcuts(&history.reply_ids) };
        Self { request: Some((segment, link)), place_in_conversation: history.place_in_conversation.clone(), ..self }
    }

    /// Whether there is something to store before the reply ends. A reply that runs in the background ends unfinished.
    pub fn is_due(&self, is_last: bool) -> bool {
        !self.calls.id.is_empty() && (self.calls.is_finished || is_last)
    }

    /// If the store takes nothing, which it logs, the calls stay unknown and their results pass unchanged.
    pub async fn save(self) {
        let Self { recorder, principal, request, place_in_conversation, calls } = self;
        let (request, link) = request.unzip();
        let holding = |entries| Segment { entries, ..Segment::default() };
        let mut segments = Vec::from_iter(request.map(|request| (RemoteKey::Request, calls.id.as_str(), request)));
        if calls.is_finished {
            segments.push((RemoteKey::Reply, &calls.id, holding(calls.entries())));
            segments.extend(calls.items().map(|(id, entries)| (RemoteKey::Item, id, holding(entries))));
        }
        let ids: Vec<_> = segments.iter().map(|&(_, id, _)| id).collect();
        let row = |(kind, id, segment): (RemoteKey, &str, _)| (kind.of(&principal, id), Row::Remote(segment));
        let mut rows: Vec<_> = segments.into_iter().map(row).collect();
        let link = link.map(|link| (RemoteKey::Link.of(&principal, &calls.id), Row::Link(link)));
        let naming = || Segment { previous: Some(calls.id.clone()), ..Segment::default() };
        let nth = place_in_conversation.map(|(id, n)| row((RemoteKey::Nth(n), &id, naming())));

        let epoch = recorder.ccr.epoch();
        let (decisions, extras) = (encoded(&rows), encoded(link.iter().chain(&nth)));
        let mut later = Vec::from_iter(nth);
        match recorder.ccr.commit(Batch { principal: principal.clone(), decisions, extras, ..Batch::default() }).await {
            Ok(Race::Won) => return recorder.cache_stored(&principal, rows.into_iter().chain(link), epoch),
            Ok(Race::Lost) => later.extend(ids.iter().map(|id| row((RemoteKey::Reused, id, Segment::default())))),
            // A gap in the history would stop the renewal of every marker before it, so its place is kept, without text.
            Err(_) => {
                // The request's segment is the first row, and has a link. A reply that was fetched has neither.
                rows.truncate(link.iter().len());
                let textless = |(key, row): (_, Row)| Some((key, Row::Remote(row.segment()?.without_text())));
                let place: Vec<_> = rows.into_iter().filter_map(textless).chain(link).collect();
                recorder.cache_stored(&principal, place.clone(), epoch);
                later.extend(place);
            }
        }
        let _ = recorder.ccr.commit_eventually(Batch { principal, extras: encoded(&later), ..Batch::default() }).await;
    }
}

fn encoded<'a>(rows: impl IntoIterator<Item = &'a (Key, Row)>) -> Vec<(Key, Bytes)> {
    rows.into_iter().map(|(key, row)| (*key, row.encode())).collect()
}

/// Which of the earlier replies a link names, as in a skip list: each of the current block of 16, each 16th of the
/// current block of 256, and so on. After 500 replies, those are numbers 496 to 499, 256, 272 … 480, and 0.
fn shortcuts(reply_ids: &[String]) -> Vec<String> {
    let Some(last) = reply_ids.len().checked_sub(1) else { return Vec::new() };
    let (mut chosen, mut stride, mut end) = (Vec::new(), 1, last + 1);
    while end > 0 {
        let block = stride * FAN_OUT;
        let start = last / block * block;
        chosen.extend(reply_ids[start..end].iter().step_by(stride).cloned());
        (stride, end) = (block, start);
    }
    chosen
}
