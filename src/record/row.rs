//! The rows that the store holds. They outlive releases: a variant may be added at the end of [`Row`], and any other
//! change is a new store format.

use std::sync::Arc;

use bytes::Bytes;
use bytestring::ByteString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::ccr::store::Fault;
use crate::ccr::{Ccr, Hash, Key, StoreError};
use crate::request::Remote;

/// What is stored under a [`Key`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Row {
    Sent(Record),
    /// It was sent as the record under this key says.
    Alias(Key),
    Remote(Segment),
    /// A call had this identity when it was first seen, whatever order its arguments come in now.
    Call(Key),
    /// A result that was sent with references, as it came. If a caller keeps what was sent and then trims a target away,
    /// the lines are written out again from this.
    Unshortened {
        text: String,
        /// The originals with which it is deleted.
        originals: Vec<Hash>,
    },
    Turn(TurnRecord),
    /// The stubs that one turn added.
    Stubs(Vec<Stub>),
    Link(Link),
    Group(Group),
}

/// Where an exchange stands in a history that the provider holds. It has no text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// A later request brings nothing else to tell its conversation by.
    pub conversation: Option<Conversation>,
    /// The ids of some earlier replies, through which the whole history is read in a few round trips.
    pub shortcuts: Vec<String>,
}

/// Which conversation a request belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    /// No caller gave the id. It was made from the history, and another conversation that opens alike has the same.
    pub is_inferred: bool,
}

/// A conversation's place in a trial. `holdout` is the chance, from 0 to 1, that it had of being a control, and `launch`
/// names a launch that drew one arm for all its conversations.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Group {
    /// It began before the trial.
    Neither,
    Control {
        holdout: f64,
        launch: Option<u32>,
    },
    Treated {
        holdout: f64,
        launch: Option<u32>,
    },
}

/// One turn of a conversation whose old results age.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnRecord {
    /// In seconds since 1970.
    pub sent_at: u64,
    /// The keys of the [`Row::Stubs`] that it was sent with.
    pub batches: Vec<Key>,
}

/// What is sent in place of an old result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stub {
    /// The key of the result's call, in any order of its arguments.
    pub call: Key,
    /// The result's identity.
    pub result: Key,
    pub record: Arc<Record>,
}

/// How one text was sent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The JSON string that took its place, to the byte. `None` when it was sent as it came.
    #[serde(with = "as_string")]
    pub literal: Option<ByteString>,
    /// Its tokens as it came.
    pub tokens: usize,
    pub savings: Vec<Saving>,
    /// The originals whose markers it shows.
    pub originals: Vec<Hash>,
    pub targets: Vec<Target>,
}

/// An earlier call or result that a text refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The key of its call and of what was sent.
    pub identity: Key,
    /// Where it stood among the calls that could be taken for it. See `record/targets.rs`.
    pub position: u64,
}

/// What one stage saved on one text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    pub engine: String,
    pub tokens: usize,
    pub techniques: Vec<String>,
}

/// One request or reply of a conversation whose history the provider holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// The id of the reply that it follows.
    pub previous: Option<String>,
    /// The originals whose markers the provider now holds, or whose text it retrieved.
    pub originals: Vec<Hash>,
    /// Its calls and results, as [`Remote`] reads them.
    pub entries: String,
}

impl Segment {
    /// A request's segment with its place in the history and its originals, but without its calls and results.
    pub(super) fn without_text(&self) -> Self {
        let entries = Remote::without_items(&self.entries);
        Self { previous: self.previous.clone(), originals: self.originals.clone(), entries }
    }
}

impl Record {
    /// Its row. The literal then lies in that row's bytes, so that it is not held twice until the commit.
    pub(super) fn encode_shared(&mut self) -> Bytes {
        let row = Row::Sent(self.clone()).encode();
        // Only its start is searched for, since preparing a search for all of it would cost more than the encoding.
        if let Some(literal) = &mut self.literal
            && let Some(at) = memchr::memmem::find(&row, &literal.as_bytes()[..literal.len().min(16)])
            && row[at..].starts_with(literal.as_bytes())
        {
            *literal = row.slice(at..at + literal.len()).try_into().expect("these are the bytes of a string");
        }
        row
    }

    pub fn tokens_saved(&self) -> usize {
        self.savings.iter().map(|saving| saving.tokens).sum()
    }

    pub fn tokens_sent(&self) -> usize {
        self.tokens - self.tokens_saved()
    }

    /// The text of its literal.
    pub(super) fn sent(&self) -> Result<Option<String>, StoreError> {
        self.literal.as_deref().map(serde_json::from_str).transpose().map_err(damaged)
    }
}

impl Row {
    pub fn encode(&self) -> Bytes {
        // A vector that grows by doubling would hold half as much again, for each row of a large request.
        postcard::to_extend(self, Vec::with_capacity(self.encoded_bytes())).expect("a row always serialises").into()
    }

    pub(super) fn encoded_bytes(&self) -> usize {
        postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default()).expect("a row always serialises")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        postcard::from_bytes(bytes).map_err(damaged)
    }

    pub(super) fn segment(&self) -> Option<&Segment> {
        if let Self::Remote(segment) = self { Some(segment) } else { None }
    }

    pub(super) fn link(&self) -> Option<&Link> {
        if let Self::Link(link) = self { Some(link) } else { None }
    }

    /// The results that it holds, as they came or as they were sent.
    pub(super) fn texts(&self) -> Vec<String> {
        match self {
            Self::Sent(record) => record.sent().ok().flatten().into_iter().collect(),
            Self::Remote(segment) => Remote::results_in(&segment.entries),
            Self::Unshortened { text, .. } => vec![text.clone()],
            Self::Stubs(_) | Self::Alias(_) | Self::Call(_) | Self::Turn(_) | Self::Link(_) | Self::Group(_) => {
                Vec::new()
            }
        }
    }

    /// The originals that it keeps alive, and of which it may hold some text.
    pub(super) fn originals(&self) -> Vec<Hash> {
        match self {
            Self::Sent(Record { literal: Some(_), originals, .. })
            | Self::Remote(Segment { originals, .. })
            | Self::Unshortened { originals, .. } => originals.clone(),
            Self::Stubs(stubs) => stubs.iter().flat_map(|stub| &stub.record.originals).copied().collect(),
            Self::Sent(_) | Self::Alias(_) | Self::Call(_) | Self::Turn(_) | Self::Link(_) | Self::Group(_) => {
                Vec::new()
            }
        }
    }
}

/// The row under each key, and where that is an alias, the row that it names.
pub(super) async fn read_rows(ccr: &Ccr, keys: Vec<Key>) -> Result<HashMap<Key, Row>, StoreError> {
    if keys.is_empty() {
        return Ok(HashMap::default());
    }
    ccr.rows(keys).await?.into_iter().map(|(key, bytes)| Ok((key, Row::decode(&bytes)?))).collect()
}

fn damaged(error: impl std::fmt::Display) -> StoreError {
    Fault::Damaged.because(format!("a record is damaged: {error}"))
}

/// A literal is stored as a plain string.
mod as_string {
    use bytestring::ByteString;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(literal: &Option<ByteString>, serializer: S) -> Result<S::Ok, S::Error> {
        literal.as_deref().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ByteString>, D::Error> {
        Ok(Option::<String>::deserialize(deserializer)?.map(ByteString::from))
    }
}
