//! Providers' prompt caches: how long they last, and Anthropic's breakpoints.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use foldhash::HashSet;
use jiff::SignedDuration;

use super::fields::{field, has, has_program_caller, list};
use super::splice::splice;
use super::tools::runs_in_client;
use crate::json::{Type, Value};

const BREAKPOINT: &str = r#"{"type":"ephemeral"}"#;
/// The blocks of a message that take a breakpoint. Thinking does not.
const CACHEABLE: [&str; 6] = ["text", "tool_result", "tool_use", "image", "document", "search_result"];
/// The members that hold the user's own JSON, in which `cache_control` is only a name.
const FREE_FORM: [&str; 3] = ["input", "input_schema", "input_examples"];
pub(super) const ANTHROPIC_LIFETIME: Duration = Duration::from_secs(5 * 60);
pub(super) const OPENAI_LIFETIME: Duration = Duration::from_secs(30 * 60);
const HOUR: Duration = Duration::from_secs(60 * 60);
/// Before GPT-5.5, OpenAI drops a prompt after five to ten idle minutes, or at quiet times within an hour. Providers that
/// promise nothing are taken to do the same.
pub(super) const USUAL_LIFETIME: RangeInclusive<Duration> = Duration::from_secs(10 * 60)..=HOUR;

/// The least and the most time for which the provider keeps this request's prompt if it is not used.
pub(super) fn lifetime(body: Value<'_>) -> RangeInclusive<Duration> {
    let holders = breakpoint_holders(body);
    let asked = || holders.iter().map(|it| it.get("cache_control").and_then(ttl).unwrap_or(ANTHROPIC_LIFETIME));
    if let Some((least, most)) = asked().min().zip(asked().max()) {
        return least..=most;
    }
    let model = field(body, "model");
    match body.get("prompt_cache_options").and_then(ttl).or(states_lifetime(&model).then_some(OPENAI_LIFETIME)) {
        // OpenAI promises only the least.
        Some(least) => least..=least * 2,
        None if model.contains("claude") => ANTHROPIC_LIFETIME..=ANTHROPIC_LIFETIME,
        // GPT-5.5 has no other retention.
        None if field(body, "prompt_cache_retention") == "24h" || gpt_version(&model) == Some((5, 5)) => {
            HOUR..=HOUR * 24
        }
        None => USUAL_LIFETIME,
    }
}

/// Whether a request is for Anthropic's Messages API. Bedrock and Vertex AI have their own paths, and say so in the body.
pub(crate) fn is_anthropic(path: &str, body: Value<'_>) -> bool {
    body.get("messages").is_some() && (path.ends_with("/messages") || has(body, "anthropic_version"))
}

/// The objects of a request to Anthropic that have a `cache_control`, in the prompt's order. The request itself is last.
pub(crate) fn breakpoint_holders(body: Value<'_>) -> Vec<Value<'_>> {
    let mut holders = Vec::new();
    ["tools", "system", "messages"]
        .iter()
        .filter_map(|key| body.get(key))
        .for_each(|it| find_holders(it, &mut holders));
    holders.extend(has_breakpoint(body).then_some(body));
    holders
}

fn find_holders<'a>(value: Value<'a>, holders: &mut Vec<Value<'a>>) {
    let members = value.members().filter(|(key, _)| !FREE_FORM.iter().any(|it| key.is(it))).map(|(_, inner)| inner);
    value.elements().chain(members).for_each(|inner| find_holders(inner, holders));
    holders.extend(has_breakpoint(value).then_some(value));
}

fn has_breakpoint(value: Value<'_>) -> bool {
    value.get("cache_control").is_some_and(|control| control.kind() == Type::Object)
}

/// A request that has no breakpoints, with up to three:
///
/// - after the tools and the system prompt, which other conversations share;
/// - where the last request ended, since a read looks back only 20 blocks from a breakpoint;
/// - at the end, for the next request.
pub(crate) fn add_breakpoints(body: Value<'_>) -> String {
    let mut edits = Vec::new();
    if has(body, "thread") {
        // Breakpoints in the blocks would stay in the thread, and add up. The provider moves this one along.
        edits.push(mark_object(body));
    } else {
        // The model does not see what code calls, or the results, so the API takes no breakpoint there.
        let blocks = list(body, "messages").flat_map(|message| list(message, "content"));
        let hidden: HashSet<_> = blocks.filter(|it| has_program_caller(*it)).map(|call| field(call, "id")).collect();
        let is_seen = |block: Value<'_>| {
            !has_program_caller(block)
                && !block.get("tool_use_id").and_then(Value::as_str).is_some_and(|id| hidden.contains(&*id))
        };
        let mark = |content| mark_content(content, is_seen);
        let last_tool = || list(body, "tools").filter(|it| runs_in_client(*it) && !has(*it, "defer_loading")).last();
        edits.extend(body.get("system").and_then(mark).or_else(|| last_tool().map(mark_object)));
        let messages: Vec<_> = list(body, "messages").collect();
        let last_answer = messages.iter().rposition(|message| field(*message, "role") == "assistant").unwrap_or(0);
        for messages in [&messages[..last_answer], &messages[last_answer..]] {
            let lasting = messages.iter().filter(|message| matches!(&*field(**message, "clear_at"), "" | "never"));
            edits.extend(lasting.rev().find_map(|message| mark(message.get("content")?)));
        }
    }
    splice(String::new(), body, edits.iter().map(|(span, text)| (span.clone(), text.as_str())).collect())
}

pub(super) fn is_object(value: Value<'_>) -> bool {
    value.members().next().is_some()
}

/// The edit that puts a breakpoint on the last block that takes one. A string becomes the text block that it stands for.
fn mark_content(content: Value<'_>, is_seen: impl Fn(Value<'_>) -> bool) -> Option<(Range<usize>, String)> {
    let is_text = |text: Value<'_>| text.as_str().is_some_and(|text| !text.trim().is_empty());
    if is_text(content) {
        return Some((
            content.span(),
            format!(r#"[{{"type":"text","text":{},"cache_control":{BREAKPOINT}}}]"#, content.raw()),
        ));
    }
    let takes_one =
        |block: &Value<'_>| CACHEABLE.contains(&&*field(*block, "type")) && block.get("text").is_none_or(is_text);
    content.elements().filter(takes_one).filter(|block| is_seen(*block)).last().map(mark_object)
}

/// `object` has members. Some SDKs write `"cache_control": null` for none.
fn mark_object(object: Value<'_>) -> (Range<usize>, String) {
    let end = object.span().end - 1;
    match object.get("cache_control") {
        Some(null) => (null.span(), BREAKPOINT.into()),
        None => (end..end, format!(r#","cache_control":{BREAKPOINT}"#)),
    }
}

/// From GPT-5.6 on, OpenAI states a lifetime, and has `prewarm`.
pub(super) fn states_lifetime(model: &str) -> bool {
    gpt_version(model) >= Some((5, 6))
}

/// `(5, 6)` for `gpt-5.6-sol`. Azure's `gpt-35-turbo` has none.
fn gpt_version(model: &str) -> Option<(u8, u8)> {
    let mut numbers = model.split("gpt-").nth(1)?.split(['.', '-']).map_while(|it| it.parse().ok());
    Some((numbers.next().filter(|major| *major < 10)?, numbers.next().unwrap_or(0)))
}

/// A `ttl` such as `5m` or `1h`.
pub(super) fn ttl(holder: Value<'_>) -> Option<Duration> {
    let ttl = field(holder, "ttl").parse::<SignedDuration>().ok()?;
    Duration::try_from(ttl).ok().filter(|ttl| (1..=86_400).contains(&ttl.as_secs()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json::Tree;

    fn on<T>(body: serde_json::Value, work: impl Fn(Value<'_>) -> T) -> T {
        work(Tree::parse(&body.to_string()).unwrap().root())
    }

    fn marked(body: serde_json::Value) -> serde_json::Value {
        serde_json::from_str(&on(body, add_breakpoints)).unwrap()
    }

    #[test]
    fn a_caches_lifetime_comes_from_the_request_or_its_model() {
        let control = |ttl| json!([{ "cache_control": { "type": "ephemeral", "ttl": ttl } }]);
        for (body, minutes) in [
            (json!({ "model": "claude-sonnet-4-5" }), [5, 5]),
            (json!({ "model": "claude-sonnet-4-5", "system": control("1h") }), [60, 60]),
            (json!({ "system": control("1h"), "messages": [{ "content": control("5m") }] }), [5, 60]),
            (json!({ "model": "gpt-5.4" }), [10, 60]),
            (json!({ "model": "gpt-5.5" }), [60, 1440]),
            (json!({ "model": "gpt-5-2025-08-07", "prompt_cache_retention": "24h" }), [60, 1440]),
            (json!({ "model": "openai/gpt-6-sol" }), [30, 60]),
            (json!({ "model": "gpt-6.3-astra", "prompt_cache_options": { "ttl": "12h" } }), [720, 1440]),
        ] {
            let lifetime = on(body.clone(), lifetime);
            assert_eq!([lifetime.start(), lifetime.end()].map(|time| time.as_secs() / 60), minutes, "{body}");
        }
    }

    #[test]
    fn breakpoints_go_after_the_preamble_the_last_request_and_this_one() {
        let control = json!({ "type": "ephemeral" });
        let text = |text: &str| json!([{ "type": "text", "text": text, "cache_control": control }]);
        let answer = json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": "a" }] });
        let result =
            |control| json!([{ "type": "tool_result", "cache_control": control }, { "type": "text", "text": " " }]);
        let body = |system, first, last| json!({ "system": system, "messages": [{ "role": "user", "content": first }, answer, { "role": "user", "content": last }] });
        assert_eq!(
            marked(body(json!("Be brief."), json!("Go."), result(json!(null)))),
            body(text("Be brief."), text("Go."), result(control.clone()))
        );
    }

    #[test]
    fn no_breakpoint_goes_where_the_api_refuses_one() {
        let thinking = json!({ "role": "assistant", "content": [{ "type": "thinking" }] });
        let tools = json!([{ "name": "a" }, { "name": "b", "defer_loading": true }]);
        let mut body = json!({ "system": "", "tools": tools, "messages": [thinking] });
        let sent = marked(body.clone());
        body["tools"][0]["cache_control"] = json!({ "type": "ephemeral" });
        assert_eq!(sent, body);
    }

    #[test]
    fn a_thread_gets_the_one_breakpoint_that_moves() {
        let sent =
            marked(json!({ "thread": { "type": "create" }, "messages": [{ "role": "user", "content": "Go." }] }));
        assert_eq!(
            (&sent["cache_control"]["type"], &sent["messages"][0]["content"]),
            (&json!("ephemeral"), &json!("Go."))
        );
    }

    #[test]
    fn an_argument_named_cache_control_is_no_breakpoint() {
        let call = json!({ "type": "tool_use", "input": { "cache_control": { "max_age": 1 } } });
        assert_eq!(on(json!({ "messages": [{ "content": [call] }] }), |body| breakpoint_holders(body).len()), 0);
    }

    #[test]
    fn a_breakpoint_is_found_at_any_depth() {
        let text = json!([{ "type": "text", "text": "a", "cache_control": { "type": "ephemeral" } }]);
        let document = json!({ "type": "document", "source": { "type": "content", "content": text } });
        let found = json!({ "type": "tool_result", "content": [{ "type": "search_result", "content": text }] });
        let body = json!({ "messages": [{ "content": [document, found] }] });
        assert_eq!(on(body, |body| breakpoint_holders(body).len()), 2);
    }

    #[test]
    fn no_breakpoint_goes_on_what_code_called_or_on_a_message_that_is_cleared() {
        let call = json!({ "type": "tool_use", "id": "a", "caller": { "type": "code_execution_20260120" } });
        let body = json!({ "tools": [{ "name": "a", "allowed_callers": ["code_execution_20260120"] }], "messages": [
            { "role": "assistant", "content": [call] },
            { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "a", "content": "1" }] },
            { "role": "system", "content": "Be brief.", "clear_at": "next_user_message" }] });
        assert_eq!(marked(body.clone()), body);
    }
}
