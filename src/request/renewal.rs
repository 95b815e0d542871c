//! The request that renews a cache entry without an answer.
//!
//! Sending a request twice can act twice: a provider runs an approved MCP call again, or starts another background job.
//! So the lists here name all that is known to be harmless, and a request with anything else is never repeated.

use std::time::Duration;

use super::cache::{self, ANTHROPIC_LIFETIME, OPENAI_LIFETIME, is_object, ttl};
use super::fields::{field, has, has_program_caller, list};
use super::tools::runs_in_client;
use crate::json::Value;
use crate::text::fingerprint;

const ANTHROPIC_FIELDS: &str = "model messages system tools tool_choice max_tokens stream thinking context_management \
    output_config output_format metadata cache_control stop_sequences temperature top_p top_k service_tier speed \
    inference_geo diagnostics anthropic_version anthropic_beta";
const ANTHROPIC_BLOCKS: &str =
    "text image document search_result thinking redacted_thinking tool_use tool_result tool_removal compaction";
const OPENAI_FIELDS: &str = "model input instructions tools tool_choice parallel_tool_calls reasoning stream \
    stream_options include text prompt_cache_key prompt_cache_options prompt_cache_retention max_output_tokens metadata \
    client_metadata safety_identifier service_tier temperature top_p top_logprobs truncation user";
const OPENAI_ITEMS: &str = "message reasoning compaction additional_tools function_call function_call_output \
    custom_tool_call custom_tool_call_output local_shell_call local_shell_call_output shell_call shell_call_output \
    apply_patch_call apply_patch_call_output computer_call computer_call_output tool_search_call tool_search_output";
/// The least `max_output_tokens` that OpenAI takes. It limits the cost where a gateway drops `prewarm`.
const OPENAI_LEAST_OUTPUT: &str = "16";

/// A request that reads a cached prompt again, which restarts its lifetime, and asks for the least output.
///
/// All that shapes the prompt stays as it was, since thinking settings, the tool choice and the output format are part of
/// what is cached.
#[derive(Debug)]
pub(crate) struct Renewal {
    pub body: String,
    /// How long the entry lasts, from the start of the last request that used it.
    pub lifetime: Duration,
    /// The same for all requests that have the same prompt up to their last breakpoint.
    pub entry: u64,
    /// The output tokens that it asks for.
    pub output: u64,
}

/// Why a request is not repeated, for the log.
pub(crate) type Refusal = &'static str;

const UNKNOWN_MODEL: Refusal = "its model's cache is not known";
const UNKNOWN_FIELD: Refusal = "it has a field that may have effects of its own";
const PROVIDERS_TOOL: Refusal = "it has a tool that the provider runs";
const UNKNOWN_HISTORY: Refusal = "its history has something that the provider may act on";

impl Renewal {
    /// For Anthropic's Messages API.
    pub fn for_anthropic(body: Value<'_>) -> Result<Self, Refusal> {
        let kind = |key| body.get(key).map(|it| field(it, "type")).unwrap_or_default();
        let mut edits = body.get("context_management").into_iter().flat_map(|it| list(it, "edits"));
        let mut blocks = list(body, "messages").flat_map(|message| list(message, "content"));
        let last_speaker = list(body, "messages").map(|it| field(it, "role")).filter(|role| role != "system").last();
        require(field(body, "model").contains("claude"), UNKNOWN_MODEL)?;
        require(has_only(body, ANTHROPIC_FIELDS), UNKNOWN_FIELD)?;
        require(edits.all(|edit| field(edit, "type").starts_with("clear_")), "it may compact")?;
        require(list(body, "tools").all(runs_in_client), PROVIDERS_TOOL)?;
        require(blocks.all(is_inert_block) && last_speaker.as_deref() == Some("user"), UNKNOWN_HISTORY)?;
        require(kind("thinking") != "enabled", "the API takes no `max_tokens` below its thinking budget")?;

        let holders = cache::breakpoint_holders(body);
        let lifetimes = holders.iter().map(|it| it.get("cache_control").and_then(ttl).unwrap_or(ANTHROPIC_LIFETIME));
        let lifetime = lifetimes.min().ok_or("it has no breakpoint")?;
        let has_format = has(body, "output_format") || body.get("output_config").is_some_and(|it| has(it, "format"));
        // The API refuses 0 for a request that demands some output.
        let output = u64::from(has_format || matches!(&*kind("tool_choice"), "any" | "tool"));
        let parts = ["model", "tools", "system", "thinking", "tool_choice", "output_config", "messages"];
        let entry = entry(body, &parts, holders.last().copied());
        Ok(Self {
            body: with_members(body, &["stream"], &[("max_tokens", &output.to_string())]),
            lifetime,
            entry,
            output,
        })
    }

    /// For OpenAI's Responses API.
    pub fn for_openai(body: Value<'_>) -> Result<Self, Refusal> {
        let added_tools = list(body, "input").flat_map(|item| list(item, "tools"));
        require(cache::states_lifetime(&field(body, "model")), UNKNOWN_MODEL)?;
        require(has_only(body, OPENAI_FIELDS), UNKNOWN_FIELD)?;
        require(list(body, "tools").chain(added_tools).all(runs_in_client), PROVIDERS_TOOL)?;
        require(list(body, "input").all(is_inert_item), UNKNOWN_HISTORY)?;

        let options = body.get("prompt_cache_options").filter(|options| is_object(*options));
        // Otherwise the provider puts a breakpoint at the end.
        let last_holder = if options.is_some_and(|it| field(it, "mode") == "explicit") {
            let holders = list(body, "input").flat_map(Value::descendants);
            Some(holders.filter(|it| has(*it, "prompt_cache_breakpoint")).last().ok_or("it has no breakpoint")?)
        } else {
            None
        };
        let parts = ["model", "prompt_cache_key", "reasoning", "text", "tools", "instructions", "input"];
        let prewarm = options.map_or(r#"{"prewarm":true}"#.into(), |it| with_members(it, &[], &[("prewarm", "true")]));
        let set = [("prompt_cache_options", &*prewarm), ("max_output_tokens", OPENAI_LEAST_OUTPUT)];
        Ok(Self {
            body: with_members(body, &["stream", "stream_options"], &set),
            lifetime: options.and_then(ttl).unwrap_or(OPENAI_LIFETIME),
            entry: entry(body, &parts, last_holder),
            output: 0,
        })
    }
}

fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    condition.then_some(()).ok_or(refusal)
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// Whether each other member is null, false or an empty array.
fn has_only(body: Value<'_>, known: &str) -> bool {
    let is_unset = |value: Value<'_>| matches!(value.raw(), "null" | "false" | "[]");
    body.members().all(|(key, value)| is_unset(value) || key.as_str().is_some_and(|key| is_among(&key, known)))
}

/// Whether a block of Anthropic's gives the provider nothing to run or resume.
fn is_inert_block(block: Value<'_>) -> bool {
    match (&*field(block, "type"), block.get("tool")) {
        ("tool_addition", Some(tool)) => {
            field(tool, "type") == "tool_reference" || tool.get("definition").is_some_and(runs_in_client)
        }
        (kind, _) => {
            is_among(kind, ANTHROPIC_BLOCKS)
                && !has_program_caller(block)
                && list(block, "tool_changes").all(is_inert_block)
        }
    }
}

/// The same for an item of OpenAI's, where a message needs no type.
fn is_inert_item(item: Value<'_>) -> bool {
    let kind = field(item, "type");
    (is_among(&kind, OPENAI_ITEMS) || kind.is_empty() && has(item, "role")) && !has_program_caller(item)
}

/// A fingerprint of the members named in `parts`, in that order, as far as the end of `last_holder`.
fn entry(body: Value<'_>, parts: &[&str], last_holder: Option<Value<'_>>) -> u64 {
    let mut prefix = Vec::new();
    for part in parts.iter().filter_map(|key| body.get(key)) {
        match last_holder.filter(|holder| part.span().contains(&holder.span().start)) {
            Some(holder) => {
                prefix.push(&part.raw()[..holder.span().end - part.span().start]);
                break;
            }
            None => prefix.push(part.raw()),
        }
    }
    fingerprint(prefix)
}

/// `object` without the members named in `removed`, and with each key of `set` given its JSON value.
fn with_members(object: Value<'_>, removed: &[&str], set: &[(&str, &str)]) -> String {
    let is_kept = |name: Value<'_>| !removed.iter().chain(set.iter().map(|(key, _)| key)).any(|key| name.is(key));
    let kept =
        object.members().filter(|(name, _)| is_kept(*name)).map(|(name, it)| [name.raw(), ":", it.raw()].concat());
    let members: Vec<_> = kept.chain(set.iter().map(|(key, value)| format!("\"{key}\":{value}"))).collect();
    format!("{{{}}}", members.join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::json::Tree;

    fn with(mut body: Json, key: &str, value: Json) -> String {
        body[key] = value;
        body.to_string()
    }

    fn anthropic(key: &str, value: Json) -> Result<Renewal, Refusal> {
        let body = json!({ "model": "claude-opus-5-6", "max_tokens": 900, "stream": true,
            "cache_control": { "ttl": "1h" }, "messages": [{ "role": "user", "content": "Go." }] });
        Renewal::for_anthropic(Tree::parse(&with(body, key, value)).unwrap().root())
    }

    fn openai(key: &str, value: Json) -> Result<Renewal, Refusal> {
        let body = json!({ "stream": true, "model": "gpt-5.6", "store": false });
        Renewal::for_openai(Tree::parse(&with(body, key, value)).unwrap().root())
    }

    #[test]
    fn a_renewal_asks_for_the_least_that_the_api_takes() {
        let renewed = |key: &str, value| {
            let Renewal { body, lifetime, .. } = anthropic(key, value).ok()?;
            let body: Json = serde_json::from_str(&body).unwrap();
            assert!(body.get("stream").is_none() && body.get(key).is_some());
            Some((body["max_tokens"].as_u64()?, lifetime.as_secs()))
        };
        assert_eq!(renewed("thinking", json!({ "type": "adaptive" })), Some((0, 3600)));
        assert_eq!(renewed("system", json!([{ "cache_control": {} }])), Some((0, 300)));
        assert_eq!(renewed("tool_choice", json!({ "type": "any" })), Some((1, 3600)));
        assert_eq!(renewed("thinking", json!({ "type": "enabled", "budget_tokens": 800 })), None);
        assert_eq!(renewed("cache_control", json!(null)), None);
    }

    #[test]
    fn openais_renewal_keeps_the_clients_cache_options_and_caps_its_output() {
        let Renewal { body, lifetime, .. } = openai("prompt_cache_options", json!({ "ttl": "12h" })).unwrap();
        let options = r#""prompt_cache_options":{"ttl":"12h","prewarm":true}"#;
        assert_eq!(body, format!(r#"{{"model":"gpt-5.6","store":false,{options},"max_output_tokens":16}}"#));
        assert_eq!(lifetime.as_secs(), 12 * 3600);
    }

    #[test]
    fn what_claude_code_and_codex_send_is_repeated() {
        let added = json!({ "type": "tool_addition", "tool": { "type": "tool_reference", "name": "WebFetch" } });
        let messages = json!([{ "role": "user", "content": "Go." }, { "role": "system", "content": [added] }]);
        anthropic("messages", messages).unwrap();
        anthropic("tools", json!([{ "name": "Bash" }, { "type": "text_editor_20250728" }])).unwrap();
        anthropic("context_management", json!({ "edits": [{ "type": "clear_thinking_20251015" }] })).unwrap();
        let tools = json!([{ "type": "namespace", "tools": [{ "type": "custom" }, { "type": "function" }] }]);
        openai("input", json!([{ "type": "additional_tools", "tools": tools }, { "role": "user" }])).unwrap();
        openai("tools", json!([{ "type": "tool_search", "execution": "client" }])).unwrap();
    }

    #[test]
    fn nothing_that_the_provider_could_act_on_is_repeated() {
        let said = |role, block| json!([{ "role": role, "content": [block] }]);
        let defined = json!({ "type": "tool_definition", "definition": { "type": "web_fetch_20260318" } });
        for (key, value) in [
            ("model", json!("kimi-k2")),
            ("compaction", json!({})),
            ("context_management", json!({ "edits": [{ "type": "compact_20260112" }] })),
            ("mcp_servers", json!([{ "name": "shop" }])),
            ("container", json!("container_1")),
            ("a_later_field", json!(1)),
            ("tools", json!([{ "type": "web_search_20260318" }])),
            ("tools", json!([{ "type": "bash_code_execution" }])),
            ("tools", json!([{ "name": "refund", "allowed_callers": ["code_execution_20260120"] }])),
            ("messages", said("assistant", json!({ "type": "text", "text": "So" }))),
            ("messages", said("user", json!({ "type": "server_tool_use" }))),
            ("messages", said("user", json!({ "type": "tool_addition", "tool": defined }))),
        ] {
            assert!(anthropic(key, value.clone()).is_err(), "{key}: {value}");
        }
        for (key, value) in [
            ("model", json!("gpt-35-turbo")),
            ("background", json!(true)),
            ("prompt", json!({ "id": "pmpt_1" })),
            ("tools", json!([{ "type": "mcp" }])),
            ("tools", json!([{ "type": "shell", "environment": { "type": "container_auto" } }])),
            ("input", json!([{ "type": "additional_tools", "tools": [{ "type": "code_interpreter" }] }])),
            ("input", json!([{ "type": "mcp_approval_response", "approve": true }])),
            ("input", json!([{ "type": "compaction_trigger" }])),
            ("input", json!([{ "type": "function_call_output", "caller": { "type": "program" } }])),
        ] {
            assert!(openai(key, value.clone()).is_err(), "{key}: {value}");
        }
    }
}
