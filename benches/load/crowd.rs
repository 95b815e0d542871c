//! Many requests at once.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use tokenwring::json::Tree;

use crate::harness::Sidecar;
use crate::inputs::{Format, Output};
use crate::measure::{compress, envelope, median, memory, percentile, post, sidecar, time};
use crate::sizes::one_result;

pub fn beside_a_huge_request() {
    let sidecar = sidecar(&[]);
    let (mut connection, mut seeds) = (sidecar.connect(), 0..);
    let mut small = || {
        let seed = seeds.next().unwrap();
        compress(&mut connection, &one_result(seed, &Output::Tests.command(seed), &Output::Tests.text(seed, 2_000)))
    };
    let idle: Vec<_> = (0..5_000).map(|_| small()).collect();
    let mut busy = Vec::new();
    for (seed, output) in (1 << 30..).zip([Output::Log, Output::Json, Output::Source]) {
        let huge = one_result(seed, &output.command(seed), &output.text(seed, 30_000_000));
        std::thread::scope(|scope| {
            let huge = scope.spawn(|| compress(&mut sidecar.connect(), &huge));
            busy.extend(std::iter::from_fn(|| (!huge.is_finished()).then(&mut small)));
        });
    }
    for (name, times) in [("idle", idle), ("beside 30 MB", busy)] {
        let [p50, p99, worst] = [50, 99, 100].map(|percent| percentile(times.clone(), percent));
        println!(
            "2 KB requests, {name:12}: p50 {p50:.2} ms, p99 {p99:.2} ms, worst {worst:.1} ms ({} of them)",
            times.len()
        );
    }
}

/// The generator runs on the same cores as the sidecar, and its requests are made beforehand.
pub fn cores() {
    let requests = |seed| {
        let turns = Format::Chat.conversation(seed, 60);
        (1..=turns.len()).map(|end| envelope(&Format::Chat.body(&turns[..end]))).collect::<Vec<_>>()
    };
    let pin = |cores: &str| {
        let pinned = Command::new("taskset")
            .args(["-acp", cores, &std::process::id().to_string()])
            .stdout(Stdio::null())
            .status();
        assert!(pinned.unwrap().success());
    };
    let mut rounds = 0..;
    let [one, two] = ["0", "0,1"].map(|cores| {
        pin(cores);
        median(rounds.by_ref().take(5).map(|round| {
            let (sidecar, conversations) =
                (sidecar(&[]), (round * 32..round * 32 + 32).map(requests).collect::<Vec<_>>());
            let converse = |requests: &[String]| {
                let mut connection = sidecar.connect();
                requests.iter().for_each(|request| _ = compress(&mut connection, request));
            };
            let time = time(|| {
                std::thread::scope(|scope| conversations.iter().for_each(|it| _ = scope.spawn(|| converse(it))))
            });
            32.0 * 60.0 / time * 1_000.0
        }))
    });
    pin(&format!("0-{}", usize::from(u8::MAX)));
    println!("32 conversations: {one:.0} turns/s on one core, {two:.0} on two ({:.2} times)", two / one);
}

/// More huge requests at once than fit, with the sidecar's memory capped.
pub fn flood() {
    const CAP_GIB: u64 = 4;
    let sidecar = sidecar(&[]);
    let cap = Rlimit { current: Some(CAP_GIB << 30), maximum: Some(CAP_GIB << 30) };
    prlimit(Some(Pid::from_child(&sidecar.child)), Resource::Data, cap).unwrap();
    let log = Output::Log.text(1, 60_000_000);
    let request = one_result(0, "./run", &log);
    let send = |client: usize| {
        let (mut connection, request) = (sidecar.connect(), request.replacen("./run", &format!("./run {client}"), 1));
        let headers = [("Content-Length", &*request.len().to_string()), ("Expect", "100-continue")];
        connection.send_head("POST", "/v1/compress", &headers).unwrap();
        let invited = connection.read_reply().unwrap().status;
        if invited != 100 {
            return invited;
        }
        connection.writer.write_all(request.as_bytes()).unwrap();
        connection.read_reply().unwrap().status
    };
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..40).map(|client| scope.spawn(move || send(client))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    let [served, refused] = [200, 503].map(|status| statuses.iter().filter(|&&it| it == status).count());
    assert_eq!((served + refused, sidecar.get("/healthz").status), (40, 200));
    println!(
        "40 requests of 60 MB under a {CAP_GIB} GiB cap: {served} served, {refused} refused, peak {} MiB",
        memory(&sidecar, "VmHWM")
    );
}

/// 200 conversations at a time for ten minutes, each with a turn every half second, or every `PAUSE_MS`.
pub fn endure() {
    const MINUTES: u64 = 10;
    let (sidecar, answered) = (sidecar(&[]), AtomicUsize::new(0));
    let end = Instant::now() + Duration::from_secs(MINUTES * 60);
    std::thread::scope(|scope| {
        for agent in 0..200 {
            let (sidecar, answered) = (&sidecar, &answered);
            scope.spawn(move || (agent..).step_by(200).all(|seed| converse(sidecar, seed, end, answered)));
        }
        for minute in 1..=MINUTES {
            std::thread::sleep(Duration::from_secs(60));
            println!(
                "minute {minute:2}: {:6} turns, {} MiB",
                answered.load(Ordering::Relaxed),
                memory(&sidecar, "VmRSS")
            );
        }
    });
    assert_eq!(sidecar.metric("wring_store_errors_total") + sidecar.metric("wring_engine_failures_total"), 0.0);
    println!("no error, and every reply was its own conversation's, with the history unchanged");
}

/// Says whether there is time for another.
fn converse(sidecar: &Sidecar, seed: u64, end: Instant, answered: &AtomicUsize) -> bool {
    let (mut connection, turns) = (sidecar.connect(), Format::Chat.conversation(seed, 20 + seed % 60));
    let mut history = String::new();
    let pause = std::env::var("PAUSE_MS").map_or(500, |pause| pause.parse().unwrap());
    (1..=turns.len()).all(|turn| {
        let reply = post(&mut connection, "/v1/compress", &envelope(&Format::Chat.body(&turns[..turn])));
        let tree = Tree::parse(reply.text()).unwrap();
        let messages = tree.root().get("body").and_then(|body| body.get("messages")).unwrap();
        let newest = messages.elements().last().and_then(|result| result.get("tool_call_id")).unwrap();
        assert!(messages.raw().starts_with(&history) && turns[turn - 1].contains(newest.raw()));
        messages.raw().trim_end_matches(']').clone_into(&mut history);
        answered.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(pause));
        Instant::now() < end
    })
}
