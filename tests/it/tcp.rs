//! The TCP listener and its keys.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Chat, Connection, Home, Reply, Sidecar, Upstream, hash_in, rows};

const DEV: &str = "dev-0123456789abcdef";
const CI: &str = "ci-0123456789abcdef";

struct Port {
    sidecar: Sidecar,
    upstream: Upstream,
}

impl Port {
    fn open() -> Self {
        let (home, upstream) = (Home::new(), Upstream::start());
        home.write("keys", format!("\u{feff}# Who may call\r\ndev {DEV}\r\n\r\nci\t{CI} # the build\r\n"));
        let flags = ["--listen", "0", "--keys-file", "keys", "--upstream", &upstream.url, "--log", "debug"];
        Self { sidecar: home.serve(&flags), upstream }
    }

    fn request(&self, method: &str, route: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let address = format!("127.0.0.1:{}", self.sidecar.logged("listening on http://127.0.0.1:"));
        Connection::tcp(&address).unwrap().request(method, route, headers, body.as_bytes()).unwrap()
    }

    fn get(&self, route: &str, headers: &[(&str, &str)]) -> Reply {
        self.request("GET", route, headers, "")
    }
}

#[test]
fn nothing_is_served_without_a_key() {
    let port = Port::open();
    for route in ["/v1/stats", "/metrics", "/mcp", "/openai/v1/models", "/wring/", "/wring/wrong/v1/stats"] {
        let headers = [("X-Wring-Principal", "dev"), ("Authorization", "Bearer sk-provider")];
        assert!(port.get(route, &headers).refusal(401).contains("X-Wring-Key"), "{route}");
    }
    assert_eq!(port.upstream.count(), 0);
}

#[test]
fn a_key_is_never_forwarded_or_logged() {
    let port = Port::open();
    let (keyed, bearer) = (format!("/wring/{DEV}"), format!("Bearer {DEV}"));
    for (start, header) in [
        (&*keyed, ("X-Other", "1")),
        (&keyed, ("X-Wring-Key", DEV)),
        ("", ("X-Wring-Key", DEV)),
        ("", ("Authorization", &bearer)),
        ("", ("OpenAI-Project", DEV)),
    ] {
        assert_eq!(port.get(&format!("{start}/openai/v1/models?a=1"), &[header, ("X-Api-Key", "sk")]).status, 200);
        let seen = port.upstream.last();
        assert_eq!((&*seen.line, seen.message.header("x-api-key")), ("GET /v1/models?a=1", Some("sk")));
        assert!(!format!("{:?}", seen.message.headers).contains(DEV));
    }
    assert!(!(port.sidecar.log() + port.sidecar.get("/metrics").text()).contains(DEV));
}

#[test]
fn a_keys_id_is_its_principal_whatever_the_request_says() {
    let port = Port::open();
    let reply =
        port.request("POST", "/v1/compress", &[("X-Wring-Key", DEV)], &json!({ "text": rows(1000) }).to_string());
    let route = format!("/v1/ccr/{}", hash_in(reply.text()));
    assert_eq!(port.get(&format!("/wring/{DEV}{route}"), &[]).text(), rows(1000));
    assert_eq!(port.get(&route, &[("X-Wring-Key", CI), ("X-Wring-Principal", "dev")]).status, 404);
}

#[test]
fn a_foreign_origin_is_refused_even_with_a_key() {
    let port = Port::open();
    let status = |origin| port.get("/healthz", &[("X-Wring-Key", DEV), ("Origin", origin)]).status;
    assert_eq!(["https://example.com", "http://localhost.example.com", "null"].map(status), [403; 3]);
    assert_eq!(["http://localhost:6274", "http://[::1]"].map(status), [200; 2]);
}

#[test]
fn sighup_revokes_a_key_and_a_broken_file_changes_nothing() {
    let port = Port::open();
    for (content, logged) in [(format!("ci {CI}"), "reloaded the keys"), ("broken".into(), "keeping the old keys")] {
        port.sidecar.home.write("keys", content);
        port.sidecar.signal(Signal::HUP);
        port.sidecar.logged(logged);
        assert_eq!([DEV, CI].map(|key| port.get("/healthz", &[("X-Wring-Key", key)]).status), [401, 200]);
    }
}

#[test]
fn emptying_the_file_revokes_the_last_key() {
    let port = Port::open();
    port.sidecar.home.write("keys", "");
    port.sidecar.signal(Signal::HUP);
    port.sidecar.logged("reloaded the keys");
    assert_eq!(port.get("/healthz", &[("X-Wring-Key", DEV)]).status, 401);
}

#[test]
fn each_key_has_its_own_pipeline_and_upstreams_and_a_new_policy_keeps_histories() {
    const CONTROL: &str = "control-0123456789abcdef";
    let (home, shared, own) = (Home::new(), Upstream::start(), Upstream::start());
    let keys = |dev| {
        format!(
            "dev {DEV} {dev}\nci {CI} pipeline=ci.yaml openai-upstream={}/api/v1\ncontrol {CONTROL} pipeline=off\n",
            own.url
        )
    };
    home.write("etc/keys", keys("")).write("etc/ci.yaml", include_str!("../../pipelines/lossless.yaml"));
    let sidecar = home.serve(&["--listen", "0", "--keys-file", "etc/keys", "--upstream", &shared.url]);
    let port = Port { sidecar, upstream: shared };
    let chat = Chat::new().shell("./users --json", &rows(1000));
    let sent = |key, upstream: &Upstream, chat: &Chat| {
        port.request("POST", "/v1/chat/completions", &[("X-Wring-Key", key)], &chat.offering_retrieval().to_string());
        Chat::results(&upstream.last().message.json())
    };
    let (cut, lossless) = (sent(DEV, &port.upstream, &chat).remove(0), sent(CI, &own, &chat).remove(0));
    assert!(cut.contains("hash=") && !lossless.contains("hash=") && lossless.len() < rows(1000).len());
    assert_eq!(sent(CONTROL, &port.upstream, &chat), [rows(1000)]);
    port.request("POST", "/v1/messages", &[("X-Wring-Key", CI)], "{}");
    assert_eq!((port.upstream.count(), own.count()), (1, 0));

    let text = json!({ "text": rows(1000) }).to_string();
    for route in ["/v1/compress", "/v1/stream"] {
        assert_eq!(port.request("POST", route, &[("X-Wring-Key", CONTROL)], &text).json()["compressed"], false);
    }
    assert_eq!(port.get("/v1/pipelines", &[("X-Wring-Key", CI)]).json()["default"], "ci");

    home.write("etc/keys", keys("pipeline=off"));
    port.sidecar.signal(Signal::HUP);
    port.sidecar.logged("reloaded the keys");
    assert_eq!(sent(DEV, &port.upstream, &chat.shell("./guests", &rows(900))), [cut, rows(900)]);
}

#[test]
fn a_port_is_not_opened_without_sound_keys() {
    let home = Home::new();
    assert!(home.failure(&["serve", "--listen", "0"]).contains("--listen needs --keys-file"));
    for (content, cause) in [
        ("# none\n".to_owned(), "keys has no keys"),
        (format!("\n{DEV}"), "keys:2: expected an id, a space and a key"),
        (format!("dev {CI} {DEV}"), "keys:1: after the key, expected settings such as `pipeline=lossless`"),
        (format!("dev {CI} upstream={DEV}"), "keys:1: upstream: expected a URL"),
        (format!("dev {CI} pipeline=off pipeline=off"), "keys:1: `pipeline` is given twice"),
        (format!("dev {CI} pipeline=losless"), "did you mean `lossless`"),
        ("dev short".into(), "keys:1: a key is at least 16"),
        (format!("dev {DEV}\nci {DEV}"), "keys:2: an earlier line has the same key"),
    ] {
        let refusal = home.write("keys", content).failure(&["serve", "--listen", "0", "--keys-file", "keys"]);
        assert!(refusal.contains(cause) && !refusal.contains(DEV), "{refusal}");
    }
}
