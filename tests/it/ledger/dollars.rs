//! Every field of usage that costs money is priced, or named as left out.

use serde_json::{Value, json};

use super::after;
use crate::harness::{Home, Upstream};

/// A home in which `model` has given this reply.
fn answered(model: &str, reply: &str) -> Home {
    let (home, upstream) = (Home::new(), Upstream::replying("200 OK", "", reply.as_bytes()));
    let sidecar = home.serve(&["--upstream", &upstream.url]);
    let route = if model.starts_with("claude") { "/v1/messages" } else { "/v1/chat/completions" };
    sidecar.post(route, json!({ "model": model, "messages": [{ "role": "user", "content": "Hello" }] }));
    after(&home, 1);
    home
}

/// The dollars for a reply, on which `wring stats` and `wring log` agree.
fn paid(model: &str, reply: Value) -> f64 {
    let home = answered(model, &reply.to_string());
    let paid = after(&home, 1)["bill"]["paid"].clone();
    assert_eq!(home.json(&["log", "--json"])[0]["paid"], paid);
    paid.as_f64().unwrap()
}

/// Anthropic's usage for 10,000 tokens of input, 100,000 from the cache and 1,000 of output, with `more`.
fn claudes(more: Value) -> Value {
    let mut usage = json!({ "input_tokens": 10_000, "cache_read_input_tokens": 100_000, "output_tokens": 1_000 });
    usage.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({ "usage": usage })
}

#[test]
fn claude_codes_default_models_have_their_own_prices() {
    assert_eq!(["claude-opus-5-6", "claude-sonnet-5-6"].map(|model| paid(model, claudes(json!({})))), [0.08, 0.04]);
}

#[test]
fn an_advisor_is_paid_at_its_own_price_and_under_its_own_name() {
    let advice = json!({ "type": "advisor_message", "model": "claude-fable-5", "input_tokens": 100_000, "output_tokens": 4_000 });
    let reply = claudes(json!({ "iterations": [{ "type": "message", "input_tokens": 10_000 }, advice] }));
    assert_eq!(paid("claude-sonnet-5-6", reply.clone()), 1.24);
    let advisor = &after(&answered("claude-sonnet-5-6", &reply.to_string()), 1)["models"][0];
    assert_eq!([&advisor["name"], &advisor["paid"]], [&json!("claude-fable-5"), &json!(1.2)]);
}

#[test]
fn fast_mode_a_region_and_searches_are_priced() {
    let more = [
        json!({ "speed": "fast", "service_tier": "standard" }),
        json!({ "inference_geo": "us" }),
        json!({ "server_tool_use": { "web_search_requests": 3, "web_fetch_requests": 2 } }),
    ];
    assert_eq!(more.map(|more| paid("claude-opus-5-6", claudes(more))), [0.16, 0.088, 0.11]);
}

#[test]
fn openais_tiers_and_its_twelve_hour_cache_are_priced() {
    let reply = |tier: &str, for_12_hours: u32| {
        let writes = json!({ "ttl_12h_tokens": for_12_hours, "ttl_30m_tokens": 100_000 - for_12_hours });
        let details = json!({ "cache_write_tokens": 100_000, "cache_write_tokens_details": writes });
        json!({ "service_tier": tier, "usage": { "input_tokens": 100_000, "input_tokens_details": details } })
    };
    let replies = [reply("default", 0), reply("default", 40_000), reply("priority", 0), reply("ultrafast", 0)];
    assert_eq!(replies.map(|reply| paid("gpt-6.2-astra", reply)), [1.0, 1.4, 2.0, 3.0]);
}

#[test]
fn what_has_no_known_price_is_named() {
    let audio = json!({ "usage": { "prompt_tokens": 100, "prompt_tokens_details": { "audio_tokens": 60 } } });
    for (model, reply, name, words) in [
        ("claude-opus-5-6", claudes(json!({ "service_tier": "priority" })), "tier", "tier or region with no known"),
        ("claude-haiku-4-5", claudes(json!({ "speed": "fast" })), "tier", "the standard price stands in"),
        ("claude-opus-5-6", claudes(json!({ "server_tool_use": { "runs": 1 } })), "serverTools", "their fees"),
        (
            "claude-opus-5-6",
            claudes(json!({ "iterations": [{ "type": "fallback_message" }] })),
            "fallback",
            "fell back",
        ),
        ("gpt-4o", audio, "audio", "1 request had audio"),
    ] {
        let home = answered(model, &reply.to_string());
        assert_eq!(after(&home, 1)["bill"]["leftOut"], json!({ name: 1 }));
        assert!(home.stdout(&["stats"], "").contains(words), "{words}");
    }
}

#[test]
fn a_delta_with_zeros_keeps_the_input_and_the_speed_of_its_start() {
    let start = json!({ "type": "message_start", "message": claudes(json!({ "speed": "fast" })) });
    let delta = json!({ "type": "message_delta", "usage": { "input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 2_000 } });
    let home = answered("claude-opus-5-6", &format!("data: {start}\n\ndata: {delta}\n\n"));
    assert_eq!(after(&home, 1)["bill"]["paid"], 0.2);
}

#[test]
fn a_file_prices_a_tier_afresh() {
    let home = answered("my-model", r#"{"service_tier":"priority","usage":{"prompt_tokens":1000000}}"#);
    home.write("prices.json", r#"{"my-model":{"input_cost_per_token":1e-6,"input_cost_per_token_priority":3e-6}}"#);
    let bill = &home.json(&["stats", "--json", "--prices", "prices.json"])["bill"];
    assert_eq!([&bill["paid"], &bill["leftOut"]], [&json!(3.0), &json!({})]);
}

#[test]
fn a_mistake_in_a_prices_file_is_an_error_that_names_its_place() {
    let home = Home::new();
    let file = |entry: &str| format!("{{\n\"good\": {{\"input_cost_per_token\": 1e-6}},\n\"m\": {entry}\n}}");
    for (entry, cause) in [
        (r#"{"input_cost_per_token": 1e-6, "ouput_cost_per_token": 2e-6}"#, "did you mean `output_cost_per_token`?"),
        (r#"{"litellm_provider": "x", "input_cost_per_tokens": 1e-6}"#, "did you mean `input_cost_per_token`?"),
        (r#"{"litellm_provider": "x", "cache_read_cost_per_token": 1e-6}"#, "is not a key that wring reads"),
        (r#"{"input_cost_per_token": 1e-6, "cached": 1e-7}"#, "`cached` is not a key that wring reads"),
        (r#"{"output_cost_per_token": 2e-6}"#, "it has no `input_cost_per_token`"),
        (r#"{"litellm_provider": "x", "mode": "chat", "output_cost_per_token": 2e-6}"#, "it has no `input_cost"),
        (r#"{"input_cost_per_token": "1e-6"}"#, "must be dollars for one token"),
        (r#"{"input_cost_per_token": 1e-6}, "m": {"input_cost_per_token": 2e-6}"#, "listed twice"),
        ("3e-6", "expected prices"),
    ] {
        let error = home.write("prices.json", file(entry)).failure(&["stats", "--prices", "prices.json"]);
        assert!(error.contains("prices.json: line 3, model `m`: ") && error.contains(cause), "{error}");
    }
    assert!(home.write("prices.json", file("{},")).failure(&["stats", "--prices", "prices.json"]).contains("line 4"));

    let draws = r#"{"litellm_provider": "x", "mode": "image_generation", "output_cost_per_image": 0.04, "rpm": 5}"#;
    home.write("prices.json", file(draws)).stdout(&["stats", "--prices", "prices.json"], "");
}
