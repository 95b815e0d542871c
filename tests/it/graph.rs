//! How blocks move through a graph, shown with engines that a test controls.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Condvar, Mutex};

use serde_json::{Map, Value, json};
use tokenwring::block::{Block, Role};
use tokenwring::ccr::store::Sqlite;
use tokenwring::engines::{BlockEngine, Context, Definition, Engine, Loss, Registry, Rewrite};
use tokenwring::graph::{BULK_BYTES, Pipelines, Source};
use tokenwring::server::{self, Listeners};
use tokenwring::{Compressor, telemetry};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::harness::{Chat, Connection, Home, eventually, failing_pytest, rows};

type Work = Arc<dyn Fn(&str) -> anyhow::Result<Option<Rewrite>> + Send + Sync>;

struct Scripted(Work);

impl BlockEngine for Scripted {
    fn wants(&self, block: &Block) -> bool {
        block.origin.role == Role::Tool
    }

    fn rewrite(&self, text: &str, _: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        (self.0)(text)
    }
}

/// An engine that only looks at each text.
fn watcher(watch: impl Fn(&str) + Send + Sync + 'static) -> Work {
    Arc::new(move |text| {
        watch(text);
        Ok(None)
    })
}

fn remover(word: &'static str, loss: Loss) -> Work {
    Arc::new(move |text| Ok(Some(Rewrite::new(text.replace(word, ""), loss.clone(), "remove"))))
}

/// The library's server on a real socket, with extra engines.
struct Embedded {
    home: Home,
    _stop: DropGuard,
}

impl Embedded {
    fn start(yaml: &str, engines: Vec<(&'static str, Work)>) -> Self {
        telemetry::install();
        let home = Home::new();
        home.write("graph.yaml", yaml);
        let registry = engines.into_iter().fold(Registry::default(), |registry, (name, work)| {
            registry
                .with(Definition::new(name, 50, "", move |_: Map<String, Value>| Engine::block(Scripted(work.clone()))))
        });
        let pipelines = Pipelines::new(Source::File(home.path("graph.yaml")), registry).unwrap();
        let compressor = Arc::new(Compressor::new(pipelines, Box::new(Sqlite::in_memory().unwrap())));
        let stop = CancellationToken::new();
        let serving = server::serve(compressor, Listeners::socket(home.path("sock")), stop.clone());
        std::thread::spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(serving).unwrap());
        eventually("it listens", || Connection::unix(&home.path("sock")).ok());
        Self { home, _stop: stop.drop_guard() }
    }

    fn ask(&self, method: &str, route: &str, body: &str) -> crate::harness::Reply {
        Connection::unix(&self.home.path("sock")).unwrap().request(method, route, &[], body.as_bytes()).unwrap()
    }

    fn results(&self, texts: &[impl AsRef<str>]) -> Vec<String> {
        let chat = texts.iter().fold(Chat::new(), |chat, text| chat.shell("./run", text.as_ref()));
        Chat::results(&self.ask("POST", "/v1/compress", &json!({ "body": chat.body() }).to_string()).json()["body"])
    }

    fn metric(&self, series: &str) -> f64 {
        self.ask("GET", "/metrics", "").metric(series)
    }
}

#[derive(Default)]
struct Gate(Mutex<bool>, Condvar);

impl Gate {
    fn pass(&self) {
        drop(self.1.wait_while(self.0.lock().unwrap(), |is_open| !*is_open).unwrap());
    }

    fn open(&self) {
        *self.0.lock().unwrap() = true;
        self.1.notify_all();
    }
}

#[test]
fn stages_work_on_different_blocks_at_the_same_time() {
    // Neither stage can finish its block until the other is inside its own.
    let both = Arc::new(Barrier::new(2));
    let meet_at = |block: &'static str| {
        let both = both.clone();
        watcher(move |text| _ = (text == block).then(|| both.wait()))
    };
    let yaml = "stages: { a: { engine: a, inputs: [input] }, b: { engine: b, inputs: [a] } }\noutput: [b]";
    let sidecar = Embedded::start(yaml, vec![("a", meet_at("second")), ("b", meet_at("first"))]);
    assert_eq!(sidecar.results(&["first", "second"]), ["first", "second"]);
}

#[test]
fn stages_work_on_different_requests_of_one_block_at_the_same_time() {
    let (both, first_has_reached_b) = (Arc::new(Barrier::new(2)), Arc::new(Gate::default()));
    let (in_a, reached) = (both.clone(), first_has_reached_b.clone());
    let a = watcher(move |text| _ = (text == "second").then(|| in_a.wait()));
    let b = watcher(move |text| {
        if text == "first" {
            reached.open();
            both.wait();
        }
    });
    let yaml = "stages: { a: { engine: a, inputs: [input] }, b: { engine: b, inputs: [a] } }\noutput: [b]";
    let sidecar = Embedded::start(yaml, vec![("a", a), ("b", b)]);
    std::thread::scope(|scope| {
        let first = scope.spawn(|| sidecar.results(&["first"]));
        first_has_reached_b.pass();
        assert_eq!(sidecar.results(&["second"]), ["second"]);
        assert_eq!(first.join().unwrap(), ["first"]);
    });
}

#[test]
fn each_stage_works_on_its_own_thread_whatever_the_size_of_the_block() {
    let threads = Arc::new(Mutex::new(Vec::new()));
    let seen = threads.clone();
    let work = watcher(move |_| seen.lock().unwrap().push(std::thread::current().name().unwrap().to_owned()));
    let yaml = "stages: { one: { engine: a, inputs: [input] }, two: { engine: a, inputs: [one] } }\noutput: [two]";
    let sidecar = Embedded::start(yaml, vec![("a", work)]);
    for words in [1, 10_000, BULK_BYTES / 4] {
        sidecar.results(&["word ".repeat(words)]);
        assert_eq!(std::mem::take(&mut *threads.lock().unwrap()), ["wring-one", "wring-two"], "{words} words");
    }
}

#[test]
fn workers_run_in_parallel_and_results_come_back_in_order() {
    let all = Barrier::new(3);
    let work: Work = Arc::new(move |text| {
        all.wait();
        Ok(Some(Rewrite::new(text.replace(" and padding", ""), Loss::None, "trim")))
    });
    let sidecar =
        Embedded::start("stages: { a: { engine: a, inputs: input, workers: 3 } }\noutput: a", vec![("a", work)]);
    let texts: Vec<_> = (0..30).map(|n| format!("block {n} and padding")).collect();
    assert_eq!(sidecar.results(&texts), (0..30).map(|n| format!("block {n}")).collect::<Vec<_>>());
}

/// Sends 50 blocks into a graph whose second stage is stuck, `per_request` of them in each request.
fn fill_the_channels(per_request: usize) {
    let (gate, seen) = (Arc::new(Gate::default()), Arc::new(AtomicUsize::new(0)));
    let (waiting, count) = (gate.clone(), seen.clone());
    // The tests of one process share their metrics.
    let [quick, stuck] = ["quick", "stuck"].map(|stage| format!("{stage}{per_request}"));
    let yaml = format!(
        "stages:\n  {quick}: {{ engine: quick, inputs: [input], capacity: 2 }}\n  \
         {stuck}: {{ engine: stuck, inputs: [{quick}], capacity: 3 }}\noutput: [{stuck}]"
    );
    let engines = vec![
        ("quick", watcher(move |_| _ = count.fetch_add(1, Ordering::SeqCst))),
        ("stuck", watcher(move |_| waiting.pass())),
    ];
    let sidecar = Embedded::start(&yaml, engines);
    let texts: Vec<_> = (0..50).map(|n| format!("block {n}")).collect();
    std::thread::scope(|scope| {
        let clients: Vec<_> = texts.chunks(per_request).map(|texts| scope.spawn(|| sidecar.results(texts))).collect();
        let depths =
            || [&quick, &stuck].map(|stage| sidecar.metric(&format!("wring_channel_depth{{stage=\"{stage}\"")));
        // One block is in the stuck engine, three are in its channel, and one waits to join them.
        eventually("both channels are full", || {
            (depths() == [2.0, 3.0] && seen.load(Ordering::SeqCst) == 5).then_some(())
        });
        assert!(clients.iter().all(|client| !client.is_finished()));
        gate.open();
        assert_eq!(clients.into_iter().flat_map(|client| client.join().unwrap()).collect::<Vec<_>>(), texts);
    });
    assert!(sidecar.metric(&format!("wring_channel_wait_seconds_count{{stage=\"{stuck}\"")) >= 1.0);
}

#[test]
fn a_full_channel_stops_the_stages_before_it_and_drops_nothing() {
    fill_the_channels(50);
}

#[test]
fn a_full_channel_also_stops_requests_of_one_block() {
    fill_the_channels(1);
}

#[test]
fn a_huge_block_does_not_hold_up_a_small_request() {
    let (gate, entered) = (Arc::new(Gate::default()), Arc::new(Gate::default()));
    let (slow, has_entered) = (gate.clone(), entered.clone());
    let work = watcher(move |text| {
        if text.len() > BULK_BYTES {
            has_entered.open();
            slow.pass();
        }
    });
    let sidecar = Embedded::start("stages: { a: { engine: a, inputs: [input] } }\noutput: [a]", vec![("a", work)]);
    std::thread::scope(|scope| {
        let huge = scope.spawn(|| sidecar.results(&["word ".repeat(BULK_BYTES / 4)]));
        entered.pass();
        assert_eq!(sidecar.results(&["small"]), ["small"]);
        gate.open();
        assert_eq!(huge.join().unwrap()[0].len(), BULK_BYTES / 4 * 5);
    });
}

#[test]
fn an_engine_that_fails_or_panics_passes_its_block_on_and_keeps_serving() {
    let work: Work = Arc::new(|text| match text {
        "panic" => panic!("on purpose"),
        "fail" => anyhow::bail!("on purpose"),
        _ => Ok(Some(Rewrite::new("ok".into(), Loss::None, "test"))),
    });
    let sidecar =
        Embedded::start("stages: { flaky: { engine: a, inputs: [input] } }\noutput: [flaky]", vec![("a", work)]);
    assert_eq!(sidecar.results(&["panic", "fail", "all is well here"]), ["panic", "fail", "ok"]);
    assert_eq!(sidecar.metric(r#"wring_engine_failures_total{stage="flaky""#), 2.0);
}

#[test]
fn where_branches_meet_the_smallest_version_goes_on() {
    let branches = "stages:\n  a: { engine: a, inputs: [input] }\n  b: { engine: b, inputs: [input], workers: 2 }\n";
    for end in [
        "output: [a, b]",
        "  c: { engine: dedup, inputs: [a, b] }\noutput: [c]",
        "  c: { engine: rtk, inputs: [b, a] }\noutput: [c]",
    ] {
        let engines = vec![("a", remover(" red", Loss::None)), ("b", remover(" blue", Loss::None))];
        let results = Embedded::start(&format!("{branches}{end}"), engines).results(&[
            "x red red blue",
            "y red blue blue",
            "z red blue",
        ]);
        assert_eq!(results, ["x blue", "y red", "z blue"]);
    }
}

#[test]
fn a_rewrite_that_grows_or_blanks_a_text_is_dropped() {
    let yaml = "stages: { a: { engine: a, inputs: [input] }, ccr: { engine: ccr, inputs: [a] } }\noutput: [ccr]";
    // The marker would cost more than the cut saves.
    assert_eq!(Embedded::start(yaml, vec![("a", remover(" noise", Loss::Cut))]).results(&["a noise"]), ["a noise"]);
    assert_eq!(Embedded::start(yaml, vec![("a", remover("noise", Loss::None))]).results(&["noise"]), ["noise"]);
}

#[test]
fn a_stage_may_cut_only_where_ccr_follows_it_on_every_path() {
    let text = format!("signal{}", " noise".repeat(100));
    for (rest, is_cut) in [
        ("ccr: { engine: ccr, inputs: [a] } }\noutput: [ccr]", true),
        ("ccr: { engine: ccr, inputs: [a] } }\noutput: [ccr, a]", false),
        ("ccr: { engine: ccr, inputs: [a], when: { kind: json } } }\noutput: [ccr]", false),
    ] {
        let yaml = format!("stages: {{ a: {{ engine: a, inputs: [input] }}, {rest}");
        let result = &Embedded::start(&yaml, vec![("a", remover(" noise", Loss::Cut))]).results(&[&text])[0];
        assert_eq!((result.contains("hash="), *result == text), (is_cut, !is_cut), "{rest}");
    }
}

#[test]
fn the_binary_waits_on_channels_of_one_and_still_answers_in_order() {
    let home = Home::new();
    home.write(
        "narrow.yaml",
        "stages:\n  rtk: { engine: rtk, inputs: [input], capacity: 1 }\n  ccr: { engine: ccr, inputs: [rtk], capacity: 1 }\noutput: [ccr]",
    );
    let sidecar = home.serve(&["--pipeline", "narrow.yaml"]);
    let chat = (100..200).fold(Chat::new(), |chat, passing| chat.shell("pytest -v", &failing_pytest(passing)));
    for (passing, result) in (100..).zip(sidecar.results(&chat)) {
        assert!(result.contains(&format!("1 failed, {passing} passed")) && result.contains("hash="));
    }
    assert!(sidecar.metric(r#"wring_channel_wait_seconds_count{stage="rtk""#) > 0.0);
    assert_eq!(sidecar.metric("wring_channel_depth"), 0.0);
}

#[test]
fn when_picks_a_stages_blocks_and_the_others_pass_through() {
    let home = Home::new();
    home.write("routed.yaml", include_str!("../../examples/pipelines/routed.yaml"));
    let chat = Chat::new().call("mcp__db__query", json!({}), &rows(100)).call("list_users", json!({}), &rows(100));
    let results = home.serve(&["--pipeline", "routed.yaml"]).results(&chat);
    assert!(results[0].contains("kept 20/100 rows"));
    assert_eq!(results[1], rows(100));
}
