//! Text that the sidecar has not seen, from small to huge.

use crate::inputs::{Format, Output};
use crate::measure::{compress, envelope, median, memory, sidecar};

pub fn one_result(seed: u64, command: &str, output: &str) -> String {
    envelope(&Format::Chat.body(&[Format::Chat.turn(seed, command, output)]))
}

pub fn new_text() {
    println!("{:8}{:>22}{:>22}{:>22}{:>22}", "", "1 KB", "30 KB", "1 MB", "30 MB");
    let sidecar = sidecar(&[]);
    let mut connection = sidecar.connect();
    for output in Output::all() {
        print!("{:8}", format!("{output:?}"));
        for (bytes, runs) in [(1_000, 200), (30_000, 50), (1_000_000, 7), (30_000_000, 1)] {
            let request = |seed| one_result(seed, &output.command(seed), &output.text(seed, bytes));
            let time = median((0..runs).map(|run| compress(&mut connection, &request(bytes as u64 + run))));
            print!("{time:>10.2} ms{:>4.0} MB/s", bytes as f64 / time / 1_000.0);
        }
        println!();
    }
}

/// Each shape at a third of its size and at its size, to show how time and memory grow.
pub fn huge() {
    type Shape = (&'static str, fn(usize) -> String);
    let shapes: [Shape; 5] = [
        ("a 30 MB conversation", |third| {
            envelope(&Format::Chat.body(&Format::Chat.conversation(1, third as u64 * 3_400)))
        }),
        ("a 30 MB log", |third| one_result(1, "./run", &Output::Log.text(1, third * 10_000_000))),
        ("a 30 MB line", |third| {
            one_result(1, "./run", &Output::Manual.text(1, third * 10_000_000).replace('\n', " "))
        }),
        ("a million short lines", |third| {
            one_result(
                1,
                "./run",
                &(0..third * 333_334).map(|n| format!("{:x}\n", n * 7_919 % 1_000_003)).collect::<String>(),
            )
        }),
        ("10,000 messages", |third| {
            let turn = |id| Format::Chat.turn(id, &Output::Tests.command(id), &Output::Tests.text(id, 400));
            envelope(&Format::Chat.body(&(0..third as u64 * 1_667).map(turn).collect::<Vec<_>>()))
        }),
    ];
    for (name, request) in shapes {
        print!("{name:24}");
        for third in [1, 3] {
            let (sidecar, request) = (sidecar(&[]), request(third));
            let [first, again] = [(); 2].map(|()| compress(&mut sidecar.connect(), &request));
            print!(
                "{:6.1} MB: {first:5.0} ms, again {again:3.0} ms, peak {:3} MiB",
                request.len() as f64 / 1e6,
                memory(&sidecar, "VmHWM")
            );
        }
        println!();
    }
}
