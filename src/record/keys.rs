//! Every key of the record, which the table in [the module above](super) lists.
//!
//! Keys outlive releases: a change to how one is made is a new store format.

use std::borrow::Cow;

use crate::block::Role;
use crate::ccr::{Key, Principal};
use crate::json::{Tree, Type, Value};
use crate::request::Answered;

/// Whose record a request reads, and what its caller can do.
#[derive(Debug, Clone)]
pub struct Scope {
    pub(super) principal: Principal,
    /// The start of every chain.
    pub(super) key: Key,
    /// The model can redeem a marker.
    pub may_cut: bool,
    /// The caller sees the shortened results, and may keep them in place of the originals.
    pub may_keep_shortened: bool,
    /// The pipeline replaces old results with stubs.
    pub has_stubs: bool,
    /// Nothing in the request is ever changed, so nothing is looked up or stored. Only the cache is used.
    pub(super) is_unrecorded: bool,
}

impl Scope {
    /// `choices` are the request's own pipeline and options. The sidecar's are left out, so the record outlives them.
    pub fn new(principal: Principal, mut choices: serde_json::Value) -> Self {
        choices.sort_all_objects();
        let key = Key::of([principal.as_bytes(), choices.to_string().as_bytes()]);
        Self { principal, key, may_cut: true, may_keep_shortened: false, has_stubs: false, is_unrecorded: false }
    }

    /// For requests that always go as they came. Their key is no other scope's, so they meet no cached record.
    pub fn unrecorded(principal: Principal) -> Self {
        Self { is_unrecorded: true, ..Self::new(principal, "unrecorded".into()) }
    }
}

/// What comes before an item.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    scope: Key,
    /// The calls and the original results. What people say is left out, since clients change prompts and reminders from
    /// turn to turn.
    pub chain: Key,
    /// What the user said before the model's first turn. It tells apart conversations whose call ids do not.
    pub opening: Key,
    /// The [`CallKeys::any_order`] of the last call.
    pub last_call: Key,
}

#[derive(Clone, Copy)]
pub(super) struct CallKeys {
    /// Its id, its tool and its arguments in the order given. The keys of its results and of all later items are made
    /// from the identity that it had when it was first seen.
    pub identity: Key,
    /// The same in any order and spacing of the arguments. Its row holds that first identity.
    pub any_order: Key,
}

#[derive(Clone, Copy)]
pub(super) struct TextKeys {
    /// After this very history. Its row is the text's record.
    pub chain: Key,
    /// After any history: its call, or its speaker, and its content.
    pub content: Key,
    /// The same within one conversation, where the call's id may be another conversation's too.
    pub local: Option<Key>,
    /// Its call or its speaker.
    source: Key,
}

impl Prefix {
    pub fn new(scope: &Scope) -> Self {
        Self { scope: scope.key, chain: scope.key, opening: scope.key, last_call: scope.key }
    }

    /// Adds a text, by its chain key, to the user's opening.
    pub fn open_with(&mut self, text: Key) {
        self.opening = Key::of([&self.opening.0[..], &text.0]);
    }

    /// Gives all later items keys of their own, as if the history had been edited here.
    pub fn fork(&mut self) {
        self.chain = Key::of([&self.chain.0[..], b"fork"]);
    }

    /// The chain up to and including one more item.
    pub fn with(&self, item: Key) -> Key {
        Key::of([&self.chain.0[..], &item.0])
    }

    pub fn call(&self, id: &str, tool: &str, arguments: Option<Value<'_>>) -> CallKeys {
        // A client may space or escape the same object differently after a resume.
        let values = arguments.into_iter().flat_map(Value::descendants);
        let scalars: Vec<_> =
            values.filter(|it| !matches!(it.kind(), Type::Array | Type::Object)).map(scalar).collect();
        let identity = Key::of([id, tool].into_iter().chain(scalars.iter().map(AsRef::as_ref)).map(str::as_bytes));

        let text = arguments.and_then(Value::as_str);
        let parsed = text.as_deref().and_then(|text| Tree::parse(text).ok());
        let arguments = parsed.as_ref().map(Tree::root).or(arguments).map_or(identity, unordered);
        let place = if is_unique(id) { [self.scope; 2] } else { [self.opening, self.last_call] };
        let fields = [b"call", &place[0].0[..], &place[1].0, id.as_bytes(), tool.as_bytes(), &arguments.0];
        CallKeys { identity, any_order: Key::of(fields) }
    }

    /// `call` is the identity of the call that it answers, if that is known.
    pub fn result(&self, to: &Answered<'_>, call: Option<Key>, text: &str) -> TextKeys {
        let source = Key::of([&self.scope.0, &call.unwrap_or(Key([0; 24])).0, to.id.as_bytes(), to.tool.as_bytes()]);
        self.text(source, text, !is_unique(&to.id))
    }

    pub fn speech(&self, role: Role, text: &str) -> TextKeys {
        self.text(Key::of([&self.scope.0, role_name(role)]), text, false)
    }

    fn text(&self, source: Key, text: &str, needs_opening: bool) -> TextKeys {
        let content = Key::of([&source.0[..], text.as_bytes()]);
        let local = needs_opening.then(|| self.local(content));
        TextKeys { chain: self.with(local.unwrap_or(content)), content, local, source }
    }

    /// A content key, within this conversation.
    pub fn local(&self, content: Key) -> Key {
        Key::of([&b"opening"[..], &self.opening.0, &content.0])
    }
}

impl TextKeys {
    /// Names the text as the model sees it: `sent`, or else as it came. In a history that holds what was sent, this is
    /// the text's `content` key.
    pub fn identity(&self, sent: Option<&str>) -> Key {
        sent.map_or(self.content, |sent| Key::of([&self.source.0, sent.as_bytes()]))
    }
}

/// The key of a result as it came, from its identity as it was sent.
pub(super) fn unshortened(identity: Key) -> Key {
    Key::of([&b"unshortened"[..], &identity.0])
}

/// The key of the turn that is `turns_after` turns after the call with this [`CallKeys::any_order`].
pub(super) fn turn(last_call: Key, turns_after: usize) -> Key {
    Key::of([&b"turn"[..], &last_call.0, &(turns_after as u64).to_le_bytes()])
}

/// The key of the batch of stubs that a turn made.
pub(super) fn stubs(turn: Key) -> Key {
    Key::of([&b"stubs"[..], &turn.0])
}

/// What a row of a remote history is to the provider's id that it is stored under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RemoteKey {
    Request,
    Reply,
    /// The exchange's [`Link`](super::Link).
    Link,
    /// A call, under its item's id.
    Item,
    /// The provider has given this id to different replies, as some local servers do, so it names none of them.
    Reused,
    /// Names the nth reply in the conversation with this id. The store only inserts, so there is no row for "the last".
    Nth(usize),
}

impl RemoteKey {
    pub fn of(self, principal: &Principal, id: &str) -> Key {
        let name = match self {
            Self::Request => "request",
            Self::Reply => "reply",
            Self::Link => "link",
            Self::Item => "item",
            Self::Reused => "reused",
            Self::Nth(n) => &n.to_string(),
        };
        Key::of(["remote", principal, name, id].map(str::as_bytes))
    }
}

/// The key of a conversation's [`Group`](super::Group).
pub(super) fn group(principal: &Principal, conversation: &str) -> Key {
    Key::of(["group", principal, conversation].map(str::as_bytes))
}

/// Whether a call's id tells its conversation from all others. Some clients give none, and some count from 0.
pub(super) fn is_unique(id: &str) -> bool {
    let counter = id.rsplit(['_', '-', ':']).next().unwrap_or(id);
    id.len() >= 16 && !(counter.len() <= 4 && counter.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn role_name(role: Role) -> &'static [u8] {
    match role {
        Role::System => b"system",
        Role::User => b"user",
        Role::Assistant => b"assistant",
        Role::Tool => b"tool",
    }
}

fn scalar(value: Value<'_>) -> Cow<'_, str> {
    value.as_str().unwrap_or(value.raw().into())
}

/// A digest of a JSON value that does not depend on the order of any object's members.
fn unordered(value: Value<'_>) -> Key {
    let (kind, inner): (&[u8], Vec<_>) = match value.kind() {
        Type::Array => (b"array", value.elements().map(|element| unordered(element).0).collect()),
        Type::Object => {
            let member = |(key, value)| Key::of([scalar(key).as_bytes(), &unordered(value).0]).0;
            let mut members: Vec<_> = value.members().map(member).collect();
            members.sort_unstable();
            (b"object", members)
        }
        kind => return Key::of([&[u8::from(kind == Type::String)][..], scalar(value).as_bytes()]),
    };
    Key::of([kind, inner.as_flattened()])
}
