//! Reading a remote history from the cache or the store, and renewing what it needs.

use std::sync::Arc;

use foldhash::HashSet;

use super::RemoteHistory;
use crate::ccr::{Key, Principal, StoreError};
use crate::record::cache::CacheEntry;
use crate::record::keys::RemoteKey;
use crate::record::{Recorder, Row};
use crate::request::{Links, Previous};

/// A longer history, which is more than any model's context, is started afresh.
const LONGEST_HISTORY: usize = 8 << 20;
/// What a segment counts for besides its entries.
const SEGMENT_BYTES: usize = 200;
/// How many of a conversation's replies are asked for at first, and by what factor each further page is larger.
const FIRST_PAGE: usize = 16;
const PAGE_GROWTH: usize = 8;

/// One request's reads.
struct Lookup<'a> {
    recorder: &'a Recorder,
    principal: &'a Principal,
    history: RemoteHistory,
    /// The rows that it used and that have not been renewed today.
    due: Vec<(Key, Arc<CacheEntry>)>,
    /// The keys of those exchanges' links, which are renewed without being read.
    due_links: Vec<Key>,
}

impl Recorder {
    /// What is known of the history that the provider holds for a request. One without links needs no store.
    pub(crate) async fn remote_history(
        &self,
        principal: &Principal,
        links: &Links,
    ) -> Result<RemoteHistory, StoreError> {
        let history = RemoteHistory { is_complete: true, ..RemoteHistory::default() };
        if links.previous.is_none() && links.items.is_empty() {
            return Ok(history);
        }
        self.ccr.catch_up().await;
        let mut lookup = Lookup { recorder: self, principal, history, due: Vec::new(), due_links: Vec::new() };
        match &links.previous {
            Some(Previous::Reply(id)) => lookup.follow(id).await?,
            Some(Previous::Conversation(id)) => {
                let replies = lookup.replies_in(id).await?;
                if let Some(last) = replies.last() {
                    lookup.follow(last).await?;
                }
                // Other routes add items to a conversation and delete them.
                lookup.history.is_complete = false;
                lookup.history.place_in_conversation = Some((id.clone(), replies.len()));
            }
            None => {}
        }
        lookup.history.items = lookup.items(&links.items).await?;
        self.renew(principal, &lookup.due, lookup.due_links).await;
        Ok(lookup.history)
    }
}

impl Lookup<'_> {
    /// Reads rows that the history uses, and notes which are due for renewal.
    async fn read(&mut self, wanted: &[(RemoteKey, &str)]) -> Result<Vec<Option<Arc<CacheEntry>>>, StoreError> {
        let keys: Vec<_> = wanted.iter().map(|(kind, id)| kind.of(self.principal, id)).collect();
        let found = self.recorder.cached_rows(self.principal, &keys).await?;
        for ((&(kind, id), key), entry) in wanted.iter().zip(keys).zip(&found) {
            if let Some(entry) = entry.as_ref().filter(|entry| entry.is_due()) {
                self.due.push((key, entry.clone()));
                self.due_links.extend((kind == RemoteKey::Request).then(|| RemoteKey::Link.of(self.principal, id)));
            }
        }
        Ok(found)
    }

    fn cached(&self, kind: RemoteKey, id: &str) -> Option<Arc<CacheEntry>> {
        self.recorder.cache.row(kind.of(self.principal, id))
    }

    /// Follows the history back from a reply, as far as it is known.
    async fn follow(&mut self, last: &str) -> Result<(), StoreError> {
        let head = self.read(&[(RemoteKey::Reused, last), (RemoteKey::Link, last)]).await?;
        if head[0].is_some() {
            self.history.is_complete = false;
            return Ok(());
        }
        let link = head[1].as_ref().and_then(|entry| entry.row.link());
        self.history.conversation = link.and_then(|link| link.conversation.clone());

        let (mut next, mut bytes) = (Some(last.to_owned()), 0);
        // Only ids that lead in a circle could reach twice the limit.
        while let Some(id) = next.take().filter(|_| bytes < 2 * LONGEST_HISTORY) {
            if self.cached(RemoteKey::Request, &id).is_none() {
                self.prefetch(&id).await?;
            }
            let found = self.read(&[(RemoteKey::Reply, &id), (RemoteKey::Request, &id)]).await?;
            self.history.is_complete &= found.iter().all(Option::is_some);
            next = found[1].as_ref().and_then(|request| request.row.segment()?.previous.clone());
            let segments = found.iter().flatten().filter_map(|entry| entry.row.segment());
            bytes += segments.map(|segment| SEGMENT_BYTES + segment.entries.len()).sum::<usize>();
            self.history.segments.extend(found.into_iter().flatten());
            self.history.reply_ids.push(id);
        }
        self.history.reply_ids.reverse();
        if bytes >= LONGEST_HISTORY {
            let originals: HashSet<_> = self.history.segments().flat_map(|it| &it.originals).copied().collect();
            self.history.inherited_originals.extend(originals);
            self.history.reply_ids.clear();
            self.history.is_complete = false;
        }
        Ok(())
    }

    /// Brings an exchange and all before it into the cache. Each round reads the exchanges that the last round's links
    /// name, so 500 of them take four round trips.
    async fn prefetch(&self, id: &str) -> Result<(), StoreError> {
        let (mut round, mut seen) = (vec![id.to_owned()], HashSet::from_iter([id.to_owned()]));
        while !round.is_empty() {
            let kinds = [RemoteKey::Reply, RemoteKey::Request, RemoteKey::Link];
            let keys: Vec<_> = round.drain(..).flat_map(|id| kinds.map(|kind| kind.of(self.principal, &id))).collect();
            for entry in self.recorder.cached_rows(self.principal, &keys).await?.into_iter().flatten() {
                let earlier = match &entry.row {
                    Row::Link(link) => link.shortcuts.as_slice(),
                    Row::Remote(segment) => segment.previous.as_slice(),
                    _ => &[],
                };
                let missing = earlier.iter().filter(|id| self.cached(RemoteKey::Request, id).is_none());
                round.extend(missing.filter(|&id| seen.insert(id.clone())).cloned());
            }
        }
        Ok(())
    }

    /// The ids of the replies in a provider's `conversation`, oldest first.
    async fn replies_in(&mut self, conversation: &str) -> Result<Vec<String>, StoreError> {
        let cached = (0..).take_while(|&n| self.cached(RemoteKey::Nth(n), conversation).is_some()).count();
        let (mut replies, mut end) = (Vec::new(), cached + FIRST_PAGE);
        loop {
            let page: Vec<_> = (replies.len()..end).map(|n| (RemoteKey::Nth(n), conversation)).collect();
            replies.extend(self.read(&page).await?.into_iter().map_while(|it| it?.row.segment()?.previous.clone()));
            if replies.len() < end {
                return Ok(replies);
            }
            end *= PAGE_GROWTH;
        }
    }

    async fn items(&mut self, ids: &[String]) -> Result<Vec<(String, Arc<CacheEntry>)>, StoreError> {
        let wanted: Vec<_> = ids.iter().flat_map(|id| [(RemoteKey::Item, &**id), (RemoteKey::Reused, id)]).collect();
        let found = self.read(&wanted).await?;
        let known = ids.iter().zip(found.chunks(2)).filter(|(_, rows)| rows[1].is_none());
        Ok(known.filter_map(|(id, rows)| Some((id.clone(), rows[0].clone()?))).collect())
    }
}
