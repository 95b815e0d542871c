//! Providers' prompt caches: Anthropic's breakpoints, and the request that renews an entry without an answer.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use jiff::SignedDuration;

use super::fields::{field, has, list};
use super::splice;
use crate::json::{Type, Value};

const BREAKPOINT: &str = r#"{"type":"ephemeral"}"#;
/// The blocks of a message that take a breakpoint. Thinking does not.
const CACHEABLE: [&str; 6] = ["text", "tool_result", "tool_use", "image", "document", "search_result"];
const ANTHROPIC_LIFETIME: Duration = Duration::from_secs(5 * 60);
const OPENAI_LIFETIME: Duration = Duration::from_secs(30 * 60);
const HOUR: Duration = Duration::from_secs(60 * 60);
/// Before GPT-5.6, OpenAI drops a prompt after five to ten idle minutes, or at quiet times within an hour. Providers that
/// promise nothing are taken to do the same.
pub(super) const USUAL_LIFETIME: RangeInclusive<Duration> = Duration::from_secs(10 * 60)..=HOUR;

/// The least and the most time for which the provider keeps this request's prompt if it is not used.
pub(super) fn lifetime(body: Value<'_>) -> RangeInclusive<Duration> {
    let asked = || breakpoints(body).map(|control| ttl(control).unwrap_or(ANTHROPIC_LIFETIME));
    if let Some((least, most)) = asked().min().zip(asked().max()) {
        return least..=most;
    }
    let model = field(body, "model");
    match body.get("prompt_cache_options").and_then(ttl).or(is_newer_gpt(&model).then_some(OPENAI_LIFETIME)) {
        // OpenAI promises only the least.
        Some(least) => least..=least * 2,
        None if model.contains("claude") => ANTHROPIC_LIFETIME..=ANTHROPIC_LIFETIME,
        None if field(body, "prompt_cache_retention") == "24h" => HOUR..=HOUR * 24,
        None => USUAL_LIFETIME,
    }
}

/// Whether a request is for Anthropic's Messages API. Bedrock and Vertex AI have their own paths, and say so in the body.
pub fn is_anthropic(path: &str, body: Value<'_>) -> bool {
    body.get("messages").is_some() && (path.ends_with("/messages") || has(body, "anthropic_version"))
}

/// The `cache_control` objects of a request to Anthropic.
pub fn breakpoints(body: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let blocks = list(body, "messages").flat_map(|message| list(message, "content"));
    let blocks = blocks.flat_map(|block| list(block, "content").chain([block]));
    let holders = [body].into_iter().chain(list(body, "tools")).chain(list(body, "system")).chain(blocks);
    holders.filter_map(|holder| holder.get("cache_control")).filter(|control| control.kind() == Type::Object)
}

/// A request that has no breakpoints, with up to three:
///
/// - after the tools and the system prompt, which other conversations share;
/// - where the last request ended, since a read looks back only 20 blocks from a breakpoint;
/// - at the end, for the next request.
pub fn add_breakpoints(body: Value<'_>) -> String {
    let mut edits = Vec::new();
    if has(body, "thread") {
        // Breakpoints in the blocks would stay in the thread, and add up. The provider moves this one along.
        edits.push(mark_object(body));
    } else {
        let last_tool = || list(body, "tools").filter(|tool| is_object(*tool) && !has(*tool, "defer_loading")).last();
        edits.extend(body.get("system").and_then(mark_content).or_else(|| last_tool().map(mark_object)));
        let messages: Vec<_> = list(body, "messages").collect();
        let last_answer = messages.iter().rposition(|message| field(*message, "role") == "assistant").unwrap_or(0);
        for messages in [&messages[..last_answer], &messages[last_answer..]] {
            edits.extend(messages.iter().rev().find_map(|message| mark_content(message.get("content")?)));
        }
    }
    splice(String::new(), body, edits.iter().map(|(span, text)| (span.clone(), text.as_str())).collect())
}

fn is_object(value: Value<'_>) -> bool {
    value.members().next().is_some()
}

/// The edit that puts a breakpoint on the last block that takes one. A string becomes the text block that it stands for.
fn mark_content(content: Value<'_>) -> Option<(Range<usize>, String)> {
    let is_text = |text: Value<'_>| text.as_str().is_some_and(|text| !text.trim().is_empty());
    if is_text(content) {
        return Some((
            content.span(),
            format!(r#"[{{"type":"text","text":{},"cache_control":{BREAKPOINT}}}]"#, content.raw()),
        ));
    }
    let takes_one =
        |block: &Value<'_>| CACHEABLE.contains(&&*field(*block, "type")) && block.get("text").is_none_or(is_text);
    content.elements().filter(takes_one).last().map(mark_object)
}

/// `object` has members. Some SDKs write `"cache_control": null` for none.
fn mark_object(object: Value<'_>) -> (Range<usize>, String) {
    let end = object.span().end - 1;
    match object.get("cache_control") {
        Some(null) => (null.span(), BREAKPOINT.into()),
        None => (end..end, format!(r#","cache_control":{BREAKPOINT}"#)),
    }
}

/// A request that reads a cached prompt again, which restarts its lifetime, and asks for the least output.
///
/// All that shapes the prompt stays as it was, since thinking settings, the tool choice and the output format are part of
/// what is cached.
#[derive(Debug)]
pub struct Renewal {
    pub body: String,
    /// How long the entry lasts, from the start of the last request that used it.
    pub lifetime: Duration,
}

impl Renewal {
    /// `None` for a request that cannot be repeated cheaply.
    pub fn for_anthropic(body: Value<'_>) -> Option<Self> {
        let kind = |key| body.get(key).map(|it| field(it, "type")).unwrap_or_default();
        let mut edits = body.get("context_management").into_iter().flat_map(|it| list(it, "edits"));
        let may_compact = has(body, "compaction") || edits.any(|edit| field(edit, "type").starts_with("compact"));
        // With a thinking budget, `max_tokens` must be larger than the budget.
        if kind("thinking") == "enabled" || may_compact || has(body, "fallback_credit_token") {
            return None;
        }
        let has_format = has(body, "output_format") || body.get("output_config").is_some_and(|it| has(it, "format"));
        // The API refuses 0 for a request that demands some output.
        let least = if has_format || matches!(&*kind("tool_choice"), "any" | "tool") { "1" } else { "0" };
        let lifetime = breakpoints(body).map(|control| ttl(control).unwrap_or(ANTHROPIC_LIFETIME)).min()?;
        Some(Self { body: with_members(body, &["stream"], "max_tokens", least), lifetime })
    }

    /// The same for OpenAI's Responses API.
    pub fn for_openai(body: Value<'_>) -> Option<Self> {
        let is_compaction = list(body, "input").any(|it| field(it, "type") == "compaction_trigger");
        if !is_newer_gpt(&field(body, "model")) || is_compaction || has(body, "context_management") {
            return None;
        }
        let options = body.get("prompt_cache_options").filter(|options| is_object(*options));
        let prewarm = options.map_or(r#"{"prewarm":true}"#.into(), |it| with_members(it, &[], "prewarm", "true"));
        let body = with_members(body, &["stream", "stream_options"], "prompt_cache_options", &prewarm);
        Some(Self { body, lifetime: options.and_then(ttl).unwrap_or(OPENAI_LIFETIME) })
    }
}

/// From GPT-5.6 on, OpenAI states a lifetime, and has `prewarm`.
fn is_newer_gpt(model: &str) -> bool {
    let mut version =
        model.split("gpt-").nth(1).unwrap_or_default().split(['.', '-']).map_while(|it| it.parse::<u8>().ok());
    (version.next(), version.next()) >= (Some(5), Some(6))
}

/// A `ttl` such as `5m` or `1h`.
fn ttl(holder: Value<'_>) -> Option<Duration> {
    let ttl = field(holder, "ttl").parse::<SignedDuration>().ok()?;
    Duration::try_from(ttl).ok().filter(|ttl| (1..=86_400).contains(&ttl.as_secs()))
}

/// `object` without the members named in `removed`, and with `key` set to the JSON `value`.
fn with_members(object: Value<'_>, removed: &[&str], key: &str, value: &str) -> String {
    let kept = object.members().filter(|(name, _)| !name.is(key) && !removed.iter().any(|it| name.is(it)));
    let kept = kept.flat_map(|(name, value)| [name.raw(), ":", value.raw(), ","]);
    ["{"].into_iter().chain(kept).chain(["\"", key, "\":", value, "}"]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json::Document;

    fn on<T>(body: serde_json::Value, work: impl Fn(Value<'_>) -> T) -> T {
        work(Document::parse(&body.to_string()).unwrap().root())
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
        assert_eq!(on(json!({ "messages": [{ "content": [call] }] }), |body| breakpoints(body).count()), 0);
    }

    #[test]
    fn a_renewal_asks_for_the_least_that_the_api_takes() {
        let renewed = |key: &str, value| {
            let mut body = json!({ "max_tokens": 900, "stream": true, "cache_control": { "ttl": "1h" } });
            body[key] = value;
            let Renewal { body, lifetime } = on(body, Renewal::for_anthropic)?;
            let body: serde_json::Value = serde_json::from_str(&body).unwrap();
            assert!(body.get("stream").is_none() && body.get(key).is_some());
            Some((body["max_tokens"].as_u64()?, lifetime.as_secs()))
        };
        assert_eq!(renewed("thinking", json!({ "type": "adaptive" })), Some((0, 3600)));
        assert_eq!(renewed("system", json!([{ "cache_control": {} }])), Some((0, 300)));
        assert_eq!(renewed("tool_choice", json!({ "type": "any" })), Some((1, 3600)));
        assert_eq!(renewed("thinking", json!({ "type": "enabled", "budget_tokens": 800 })), None);
        assert_eq!(renewed("compaction", json!({})), None);
        assert_eq!(renewed("cache_control", json!(null)), None);
    }

    #[test]
    fn openais_renewal_keeps_the_clients_cache_options() {
        let body = json!({ "stream": true, "model": "gpt-5.6", "prompt_cache_options": { "ttl": "12h" } });
        let Renewal { body, lifetime } = on(body, Renewal::for_openai).unwrap();
        assert_eq!(body, r#"{"model":"gpt-5.6","prompt_cache_options":{"ttl":"12h","prewarm":true}}"#);
        assert_eq!(lifetime.as_secs(), 12 * 3600);
    }
}
