//! Histories that the provider holds, and that a request only names.
//!
//! Each exchange is stored under its reply's id, as two [`Segment`]s: the request's and the reply's. The request's names
//! the reply before it, so `load` finds a history by following those names back. `save` adds an exchange to it.

mod load;
mod save;

use std::sync::Arc;

pub(crate) use self::save::Learner;
use super::cache::CacheEntry;
use super::row::{Conversation, Segment};
use crate::ccr::Hash;
use crate::json::Tree;
use crate::request::{Links, Previous, Remote};

/// What the store has of one request's remote history.
#[derive(Default)]
pub(crate) struct RemoteHistory {
    /// Newest first.
    segments: Vec<Arc<CacheEntry>>,
    /// The calls that its `item_reference`s name, by item id.
    items: Vec<(String, Arc<CacheEntry>)>,
    is_complete: bool,
    /// The ids of the replies that the request follows, oldest first. Empty if a new history starts with it.
    reply_ids: Vec<String>,
    /// The markers of a history that has grown too long to be continued. The provider still holds them.
    inherited_originals: Vec<Hash>,
    /// The id of the provider's `conversation` object, and how many replies it has had.
    place_in_conversation: Option<(String, usize)>,
    conversation: Option<Conversation>,
}

/// A [`RemoteHistory`] with its entries parsed, which a request's items then borrow from.
pub(crate) struct Parsed<'a> {
    history: Vec<Tree<'a>>,
    items: Vec<(&'a str, Tree<'a>)>,
    is_complete: bool,
}

impl RemoteHistory {
    /// For a request whose history could not be read. Its exchange will still be linked to the one before.
    pub fn unknown(links: &Links) -> Self {
        let reply_ids = if let Some(Previous::Reply(id)) = &links.previous { vec![id.clone()] } else { Vec::new() };
        Self { reply_ids, ..Self::default() }
    }

    /// The conversation of the exchange that the request follows.
    pub fn conversation(&self) -> Option<&Conversation> {
        self.conversation.as_ref()
    }

    pub fn parse(&self) -> Parsed<'_> {
        fn parse(entry: &Arc<CacheEntry>) -> Option<Tree<'_>> {
            Tree::parse_any_depth(&entry.row.segment()?.entries).ok()
        }
        let history: Vec<_> = self.segments.iter().rev().filter_map(parse).collect();
        let items = self.items.iter().filter_map(|(id, entry)| Some((id.as_str(), parse(entry)?))).collect();
        Parsed { is_complete: self.is_complete && history.len() == self.segments.len(), history, items }
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter_map(|entry| entry.row.segment())
    }
}

impl Parsed<'_> {
    pub fn remote(&self) -> Remote<'_> {
        Remote {
            history: self.history.iter().map(Tree::root).collect(),
            items: self.items.iter().map(|(id, entries)| (*id, entries.root())).collect(),
            is_complete: self.is_complete,
        }
    }
}
