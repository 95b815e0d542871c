//! What is particular to sidecars that share a Redis server. `store::both` has the rest.

use crate::harness::Home;

#[test]
fn a_bad_url_is_refused_and_neither_the_error_nor_the_help_shows_its_password() {
    let home = Home::new();
    for url in ["redis://:hunter2@", "redis://127.0.0.1:1#hunter2@127.0.0.1", "hunter2@127.0.0.1", "/var/lib/hunter2"] {
        let error = home.failure(&["serve", "--store", url]);
        assert!(error.contains("--store takes redis://") && !error.contains("hunter2"), "{error}");
    }
    let help = home.command(&["serve", "--help"]).env("WRING_STORE", "redis://:hunter2@127.0.0.1").output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    assert!(help.contains("WRING_STORE") && !help.contains("hunter2"), "{help}");
}

mod redis {
    use std::process::Command;

    use rustix::process::Signal;
    use serde_json::json;

    use crate::crash::{assert_nothing_lost, load_until_crash};
    use crate::harness::{Home, eventually, hash_in};
    use crate::store::{Backend, RedisServer, array, chat, readiness, retrieve};

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn killing_the_server_under_two_sidecars_loses_nothing() {
        let mut store = Backend::redis(&["--appendonly", "yes", "--appendfsync", "no"]);
        let (sidecars, mut answered) = ([store.serve(&[]), store.serve(&[])], Vec::new());
        for round in 0..3 {
            let server = store.server.as_mut().unwrap();
            let sockets = sidecars.each_ref().map(|sidecar| sidecar.socket.as_path());
            answered.extend(load_until_crash(&sockets, round, 8, || server.kill()));
            server.revive();
            sidecars.iter().for_each(|sidecar| _ = readiness(sidecar, "ok"));
        }
        assert_nothing_lost(&store.serve(&["--pipeline", "lossless"]), &answered);
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn without_the_server_what_is_in_memory_is_served_and_the_rest_is_a_503() {
        for signal in [Signal::KILL, Signal::STOP] {
            let store = Backend::redis(&[]);
            let sidecar = store.serve(&[]);
            let sent = sidecar.results(&chat("ant"));
            store.server.as_ref().unwrap().signal(signal);
            assert_eq!(readiness(&sidecar, "unreachable").0, 503);
            assert_eq!(sidecar.results(&chat("ant")), sent);
            assert_eq!(sidecar.original(&sent[0]), array("ant"));
            for _ in 0..5 {
                let reply = sidecar.post("/v1/compress", json!({ "body": chat("bee").body() }));
                assert!(reply.refusal(503).contains("try again") && reply.header("retry-after").is_some());
            }
            assert_eq!(sidecar.get("/healthz").status, 200);
            assert_eq!(sidecar.metric(r#"wring_store_fault{fault="unreachable"}"#), 1.0);
            assert_eq!(sidecar.log().matches("cannot be read").count(), 1, "{}", sidecar.log());
        }
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn a_sidecar_may_start_before_its_server() {
        let mut store = Backend::redis(&[]);
        store.server.as_mut().unwrap().kill();
        let sidecar = store.serve(&[]);
        assert_eq!(readiness(&sidecar, "unreachable").0, 503);
        assert_eq!(store.stdout(&["compress"], &array("ant")), array("ant"));
        store.server.as_mut().unwrap().revive();
        readiness(&sidecar, "ok");
        assert_eq!(sidecar.original(&sidecar.results(&chat("ant"))[0]), array("ant"));
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn a_server_that_comes_back_empty_is_given_what_is_still_in_memory() {
        let mut store = Backend::redis(&[]);
        let sidecar = store.serve(&[]);
        let sent = sidecar.results(&chat("ant"));
        let server = store.server.as_mut().unwrap();
        server.kill();
        server.revive();
        sidecar.logged("came back empty");
        readiness(&sidecar, "ok");
        let other = store.serve(&["--pipeline", "lossless"]);
        assert_eq!(other.original(&sent[0]), array("ant"));
        assert_eq!(other.results(&chat("ant")), sent);
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn a_flush_is_taken_for_a_purge() {
        let store = Backend::redis(&[]);
        let sidecar = store.serve(&[]);
        let sent = sidecar.results(&chat("ant"));
        store.server.as_ref().unwrap().ask::<()>(&["FLUSHALL"]);
        eventually("it forgets", || (retrieve(&sidecar, &sent[0]).status == 404).then_some(()));
        let sent = sidecar.results(&chat("ant"));
        assert_eq!(store.stdout(&["retrieve", &hash_in(&sent[0])], ""), array("ant"));
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn a_server_that_evicts_is_refused_even_with_config_turned_off() {
        for policy in ["allkeys-lru", "volatile-ttl"] {
            let store = Backend::redis(&["--maxmemory-policy", policy, "--rename-command", "CONFIG", ""]);
            let error = store.home.failure(&store.with(&["serve"]));
            assert!(error.contains(policy) && error.contains("set it to noeviction"), "{error}");
        }
        let store = Backend::redis(&[]);
        let sidecar = store.serve(&[]);
        store.server.as_ref().unwrap().ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "volatile-lru"]);
        assert!(readiness(&sidecar, "unreachable").1["message"].as_str().unwrap().contains("volatile-lru"));
    }

    #[test]
    #[ignore = "needs redis-server and openssl: make test-redis"]
    fn tls_needs_a_trusted_certificate_and_a_password_is_never_shown() {
        let home = Home::new();
        for certificate in [
            "-subj /CN=ca -keyout ca.key -out ca.pem",
            "-subj /CN=other -keyout other.key -out other.pem",
            "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ] {
            let arguments = format!("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 {certificate}");
            let made = Command::new("openssl").args(arguments.split(' ')).current_dir(home.path("")).output().unwrap();
            assert!(made.status.success(), "{made:?}");
        }
        let rules =
            "--requirepass other --user wring on >hunter2/# ~wring:* +@connection +@read +@write +@scripting +info";
        let server = RedisServer::with_tls(&home.path(""), &Vec::from_iter(rules.split(' ')));
        home.write("users.json", array("ant"));
        let compress = |credentials: &str, authority: &str| {
            let url = format!("rediss://{credentials}127.0.0.1:{}/3", server.port);
            let mut command = home.command(&["compress", "users.json", "--log", "debug"]);
            let output = command.env("WRING_STORE", url).env("SSL_CERT_FILE", authority).output().unwrap();
            let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
            assert!(!stderr.contains("hunter2"), "{stderr}");
            stdout + &stderr
        };
        assert!(compress("wring:hunter2%2F%23@", "ca.pem").contains("hash="));
        assert!(compress("wring:hunter2%2F%23@", "other.pem").contains("certificate"));
        assert!(compress("wring:hunter2@", "ca.pem").contains("authentication failed"));
        assert!(compress("", "ca.pem").contains("authentication failed"));
    }
}
