//! A late turn of a long conversation: all of it has been seen but for the newest result.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::harness::Connection;
use crate::inputs::Format;
use crate::measure::{compress, envelope, median, post, sidecar, time};

const TURNS: usize = 110;
/// How many of the last turns count.
const LATE: usize = 20;

/// The median of `ask` over the late turns of five conversations, and the size of the last request.
fn late(format: Format, seed: u64, mut ask: impl FnMut(&str) -> f64) -> (f64, usize) {
    let (mut samples, mut bytes) = (Vec::new(), 0);
    for seed in seed * 5..seed * 5 + 5 {
        let turns = format.conversation(seed, TURNS as u64);
        let times: Vec<_> = (1..=TURNS).map(|end| ask(&format.body(&turns[..end]))).collect();
        samples.extend(&times[TURNS - LATE..]);
        bytes = format.body(&turns).len();
    }
    (median(samples), bytes)
}

pub fn late_turn() {
    let choices = Format::ALL.map(|format| (format, "default")).into_iter().chain([(Format::Chat, "long-haul")]);
    for (seed, (format, pipeline)) in (1..).zip(choices) {
        let sidecar = sidecar(&["--pipeline", pipeline]);
        let mut connection = sidecar.connect();
        let (time, bytes) = late(format, seed, |body| compress(&mut connection, &envelope(body)));
        println!("{:10}{pipeline:10}{:4} KB {time:6.2} ms", format!("{format:?}"), bytes / 1_000);
    }
}

pub fn proxy() {
    let upstream = upstream();
    let flags = ["--upstream", &format!("http://{upstream}")];
    let [api, proxy] = [(); 2].map(|()| sidecar(&flags));
    let (mut api, mut proxy, mut direct) = (api.connect(), proxy.connect(), Connection::tcp(&upstream).unwrap());
    let format = Format::Anthropic;
    println!("/v1/compress            {:.2} ms", late(format, 7, |body| compress(&mut api, &envelope(body))).0);
    println!(
        "proxy and its upstream  {:.2} ms",
        late(format, 7, |body| time(|| post(&mut proxy, "/v1/messages", body))).0
    );
    for (name, connection) in [("direct", &mut direct), ("by proxy", &mut proxy)] {
        println!("a streamed event reaches the client {name} in {:.3} ms", event_delay(connection));
    }
}

const EVENTS: usize = 200;

/// The median time from the upstream's writing an event to its arrival.
fn event_delay(connection: &mut Connection) -> f64 {
    connection.send_head("GET", "/anthropic/v1/events", &[]).unwrap();
    connection.read_head().unwrap();
    let events = std::iter::from_fn(|| connection.read_chunk().unwrap());
    median(
        events
            .map(|event| clock() - String::from_utf8(event).unwrap()["data: ".len()..].trim().parse::<f64>().unwrap()),
    )
}

fn clock() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64() * 1_000.0
}

/// A provider on loopback that answers a POST at once, and a GET with events that hold the time.
fn upstream() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = std::thread::spawn(move || answer(&stream)))
    });
    address
}

fn answer(mut stream: &TcpStream) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::with_capacity(1 << 18, stream);
    loop {
        let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        if head.is_empty() {
            return Ok(());
        }
        if let Some(length) =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
        {
            std::io::copy(&mut (&mut reader).take(length), &mut std::io::sink())?;
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")?;
            continue;
        }
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")?;
        for _ in 0..EVENTS {
            std::thread::sleep(std::time::Duration::from_millis(3));
            let event = format!("data: {}\n\n", clock());
            stream.write_all(format!("{:x}\r\n{event}\r\n", event.len()).as_bytes())?;
        }
        stream.write_all(b"0\r\n\r\n")?;
    }
}
