//! Which accounts get the proxy. The answers are worded as the real clients word them.

use serde_json::{Value, json};

use super::{Launch, post, write_json};
use crate::harness::{Home, Upstream};

const ORGANISATION: &str = "Managed settings (remote): none configured for this organization\n\
                            Organization policy: Loaded from api.anthropic.com";
const PERSONAL: &str = "Managed settings (remote): not fetched — requires an Enterprise or Team subscription\n\
                        Organization policy: not applicable to individual subscription plans";

fn limits(name: &str, allowed: bool) -> Value {
    json!({ "restrictions": { name: { "allowed": allowed } }, "compliance_taints": [], "monitoring_notice": null })
}

/// Whether the program is given a base URL, with this file in Claude Code's folder and this answer from its doctor.
fn gets_proxy(program: &str, file: &str, content: Value, answer: &str) -> bool {
    let home = Home::new();
    write_json(&home, &format!(".claude/{file}"), content);
    let launch = Launch::start(&home, &[program], &[("ANTHROPIC_API_KEY", "dummy"), ("ANSWER", answer)]);
    let has_proxy = launch.variables.contains_key("ANTHROPIC_BASE_URL");
    let said = String::from_utf8(launch.finish().stderr).unwrap();
    assert_eq!(said.contains("using the hook") || said.contains("is left as it is"), !has_proxy, "{said}");
    has_proxy
}

#[test]
fn a_limit_that_is_a_rule_keeps_claude_from_the_proxy() {
    for rule in [
        limits("allow_web_fetch", false),
        limits("enforce_web_search_mcp_isolation", true),
        limits("require_trusted_devices", true),
        limits("a_new_kind", true),
        json!({ "compliance_taints": ["hipaa"] }),
        json!({ "monitoring_notice": { "text": "Sessions are recorded" } }),
        json!({ "defaults": { "a_new_one": true } }),
        json!("damaged"),
    ] {
        assert!(!gets_proxy("claude", "policy-limits.json", rule.clone(), ORGANISATION), "{rule}");
    }
    assert!(!gets_proxy("claude", "remote-settings.json", json!({ "model": "opus" }), ORGANISATION));
}

#[test]
fn a_limit_that_is_no_rule_does_not() {
    for harmless in [
        limits("allow_web_fetch", true),
        limits("enforce_web_search_mcp_isolation", false),
        limits("allow_remote_control", false),
        limits("allow_quick_web_setup", false),
        json!({ "defaults": { "remote_control_at_startup": false } }),
    ] {
        for program in ["claude", "other"] {
            assert!(gets_proxy(program, "policy-limits.json", harmless.clone(), ORGANISATION), "{harmless}");
        }
    }
}

#[test]
fn a_policy_left_over_from_another_login_does_not_bind_a_personal_plan() {
    for program in ["claude", "other"] {
        assert!(gets_proxy(program, "policy-limits.json", limits("allow_web_fetch", false), PERSONAL));
        assert!(gets_proxy(program, "remote-settings.json", json!({ "allowedMcpServers": [] }), PERSONAL));
        assert!(!gets_proxy(program, "policy-limits.json", limits("allow_web_fetch", false), ORGANISATION));
    }
}

#[test]
fn a_policy_that_could_not_be_loaded_counts_as_a_rule() {
    let unloaded =
        ORGANISATION.replace("Loaded from api.anthropic.com", "Couldn't load yet, still retrying · HTTP 503");
    for answer in [&unloaded, &ORGANISATION.replace("none configured for this organization", "the request failed"), ""]
    {
        assert!(!gets_proxy("claude", "remote-settings.json", json!({}), answer), "{answer}");
    }
}

/// Starts Codex under a ChatGPT login, whose app server reports this route and this layer of settings.
fn codex(flags: &[&str], routing: (&str, &str), layer: (&str, Value)) -> Launch {
    let home = Home::new();
    write_json(&home, ".codex/auth.json", json!({ "tokens": {} }));
    let routing = json!({ "backendOrigin": routing.0, "accountRoutingOverride": routing.1 });
    let replies = [
        json!({ "id": 2, "result": { "account": { "type": "chatgpt" }, "workspaceRouting": routing } }),
        json!({ "id": 3, "result": { "layers": [{ "name": { "type": layer.0 }, "config": layer.1 }] } }),
    ];
    let answer = replies.map(|reply| reply.to_string()).join("\n");
    Launch::start(&home, &[flags, &["codex", "hi"]].concat(), &[("ANSWER", &answer)])
}

const GLOBAL: (&str, &str) = ("https://chatgpt.com", "NO_CONSTRAINT");

#[test]
fn codex_gets_the_proxy_only_on_chatgpts_global_route() {
    let start = |routing| codex(&[], routing, ("enterpriseManaged", json!({ "model": "gpt-5.5" })));
    assert!(start(GLOBAL).argument("openai_base_url=").unwrap().ends_with("/backend-api/codex\""));
    for routing in [("https://chatgpt.com", "us"), ("https://us.example.com", "NO_CONSTRAINT")] {
        assert_eq!(start(routing).arguments, ["hi"]);
    }
    let home = Home::new();
    write_json(&home, ".codex/auth.json", json!({ "tokens": {} }));
    assert_eq!(Launch::start(&home, &["codex", "hi"], &[("ANSWER", r#"{"id":3,"error":{}}"#)]).arguments, ["hi"]);
}

#[test]
fn a_workspaces_gateway_is_the_upstream_and_is_never_overridden() {
    let gateway = Upstream::start();
    let settings = json!({ "openai_base_url": format!("{}/v1", gateway.url) });
    let launch = codex(&[], GLOBAL, ("enterpriseManaged", settings.clone()));
    let key = [("OpenAI-Project", launch.variables["OPENAI_PROJECT"].as_str())];
    post(launch.argument("openai_base_url=").unwrap(), "/responses", &key, &json!({}));
    assert_eq!(gateway.last().line, "POST /v1/responses");

    assert_eq!(codex(&["--upstream", &gateway.url], GLOBAL, ("enterpriseManaged", settings.clone())).arguments, ["hi"]);
    assert_eq!(codex(&[], GLOBAL, ("legacyManagedConfigTomlFromMdm", settings)).arguments, ["hi"]);
}
