//! The record of what was sent, so that it is sent again, the same.
//!
//! Providers cache by prefix, and thinking signatures bind it. So for each text of a request the store keeps a
//! [`Record`]: the JSON string that was sent in its place. A turn uses the `Recorder` twice:
//!
//! 1. `recall` gives a `History`: each item of the request, with its record if it has one. Most are in the `cache`. The
//!    rest are looked up in the store by their `keys`.
//! 2. The turn decides the other texts, and `commit` stores those decisions before the request leaves.
//!
//! `row` is what the store holds, and `targets` checks that references still hold in a history that was edited.
//! `stubs` records the old results that `long-haul` has replaced, `remote` the histories that a provider holds, and
//! `groups` each conversation's arm in a trial. All of them share the one cache, which any deletion empties.
//!
//! # Keys
//!
//! Each is a SHA-256 digest. The examples are about the output of `Bash {"command": "pytest"}`.
//!
//! | Key | Made from | Its row | What it is for, by example |
//! |---|---|---|---|
//! | scope | The principal, and the request's own `pipeline` and `config` | None | Two principals' equal outputs have two records |
//! | `chain` | The scope, every earlier call and original result, and the item | `Sent`, or an `Alias` | The next turn resends the history, and finds the output |
//! | `content` | The scope, the call or the speaker, and the text | `Alias` | The client has trimmed older turns, and the output is still found |
//! | `local` | `content`, and the user's opening message | `Alias` | The call's id is `call_0`, as in every other conversation |
//! | `identity` of a text | Like `content`, but from the text as it was sent | `Alias` | A later reference names the output; a caller sends it back shortened |
//! | `identity` of a call | Its id, its tool, and its arguments in the order first seen | None | It stands for the call in `chain` |
//! | `any_order` | The same, whatever the order of the arguments | `Call` | A resumed client has sorted the arguments |
//! | `unshortened` | A text's `identity` | `Unshortened` | The output's reference has lost its target, and is written out again |
//! | `turn`, `stubs` | The last call's `any_order`, and the turns since | `Turn`, `Stubs` | A retry has the same stubs as the first try |
//! | `RemoteKey` | The principal, and the provider's id of a reply, item or conversation | `Remote`, `Link` | The output comes with `previous_response_id`, and without its call |
//! | `group` | The principal, and the conversation's id | `Group` | Another replica leaves a control conversation alone too |

mod cache;
mod commit;
mod delete;
mod groups;
mod history;
mod keys;
mod lookup;
mod recall;
mod remote;
mod row;
mod stubs;
mod targets;
mod text;
mod turn_stubs;

use std::sync::Arc;

use self::cache::Cache;
pub(crate) use self::cache::Recorded;
pub(crate) use self::delete::delete;
pub(crate) use self::history::{History, Slot};
pub(crate) use self::keys::Scope;
pub(crate) use self::remote::{Learner, RemoteHistory};
use self::row::read_rows;
pub use self::row::{Conversation, Group, Link, Record, Row, Saving, Segment, Stub, Target, TurnRecord};
pub(crate) use self::targets::Positions;
pub(crate) use self::text::Text;
use crate::ccr::{Ccr, Store};

/// The record in one store, behind this process's cache of it.
#[derive(Clone)]
pub(crate) struct Recorder {
    ccr: Ccr,
    cache: Arc<Cache>,
}

impl Recorder {
    /// Starts the CCR actor on `store`.
    pub fn start(store: Box<dyn Store>) -> Self {
        let cache = Arc::new(Cache::new());
        Self { ccr: Ccr::start(store, cache.clone()), cache }
    }

    pub fn ccr(&self) -> &Ccr {
        &self.ccr
    }
}
