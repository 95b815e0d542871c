//! Telling which conversation a request belongs to.

use axum::http::{HeaderMap, header};
use twox_hash::XxHash3_64;

use crate::block::Role;
use crate::json::Value;
use crate::ledger::ConversationId;
use crate::record::{Conversation, RemoteHistory};
use crate::request::{Links, Part, Previous, Request, has, text_of};

pub const CONVERSATION_HEADER: &str = "x-wring-conversation";
/// Where clients send their session's id, which their sub-agents and compactions send too. The first one present counts.
const SESSION_HEADERS: [&str; 5] = [
    "x-claude-code-session-id",
    // Codex, and its older spelling.
    "session-id",
    "session_id",
    // opencode gives a sub-agent a session of its own, and names the parent's.
    "x-parent-session-id",
    "x-session-id",
];

/// The id that the caller gives, or else its client's.
pub(super) fn named_in(headers: &HeaderMap) -> Option<ConversationId> {
    let names = [CONVERSATION_HEADER].into_iter().chain(SESSION_HEADERS).filter_map(|name| headers.get(name));
    let mut names = names.map(|value| String::from_utf8_lossy(value.as_bytes()));
    names.find(|name| !name.trim().is_empty()).map(|name| ConversationId::new(&name))
}

/// The conversation of a request whose headers name none.
pub(super) fn in_history(request: &Request<'_>, links: &Links, remote: &RemoteHistory) -> Option<Conversation> {
    let inferred = |id: String| Conversation { id, is_inferred: true };
    remote.conversation().cloned().or_else(|| match &links.previous {
        Some(Previous::Conversation(id)) => {
            Some(Conversation { id: ConversationId::new(id).to_string(), is_inferred: false })
        }
        // Its start was not seen. Later requests get this id through their links.
        Some(Previous::Reply(id)) => Some(inferred(ConversationId::new(id).to_string())),
        None => opening_digest(request).map(|digest| inferred(format!("{digest:016x}"))),
    })
}

/// A digest of what the user said before the model first spoke. System prompts change from turn to turn.
fn opening_digest(request: &Request<'_>) -> Option<u64> {
    let opening = request.items.iter().take_while(|item| item.turn == 0).filter_map(|item| match item.part {
        Part::Text { role: Role::User, text } => text_of(text),
        _ => None,
    });
    opening.fold(None, |digest, text| Some(XxHash3_64::oneshot_with_seed(digest.unwrap_or(0), text.as_bytes())))
}

/// Whether nothing shows that the conversation was under way before this request.
pub(super) fn is_first_request(headers: &HeaderMap, request: &Request<'_>, links: &Links) -> bool {
    let has_history = request.turns > 0
        || request.items.iter().any(|item| item.part.is_result())
        || matches!(links.previous, Some(Previous::Reply(_)));
    let is_sub_agent = ["x-claude-code-agent-id", "x-openai-subagent", "x-parent-session-id"]
        .into_iter()
        .any(|name| headers.contains_key(name));
    // Codex counts its compactions after a colon.
    let was_compacted = headers.get("x-codex-window-id").is_some_and(|window| !window.as_bytes().ends_with(b":0"));
    !has_history && !is_sub_agent && !was_compacted
}

/// Whether an agent asks for a title or checks its quota. It does so with no history, in a resumed session too, so
/// such a request says nothing of when the conversation began.
pub(super) fn is_housekeeping(headers: &HeaderMap, body: Value<'_>) -> bool {
    let agent = headers.get(header::USER_AGENT).map_or(&[][..], |agent| agent.as_bytes());
    (agent.starts_with(b"claude-cli/") || agent.starts_with(b"opencode/")) && !has(body, "tools")
}
