//! The speed of each part by itself: `cargo bench --bench parts`.

mod inputs;

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use inputs::{Format, Output};
use tokenwring::block::Block;
use tokenwring::document::Document;
use tokenwring::engines::{Context, Conversation, Engine, Entry, Registry, Shown};
use tokenwring::json;
use tokenwring::request::Request;
use tokenwring::tokens;

const SIZES: [usize; 3] = [1_000, 100_000, 3_000_000];

fn measure<T>(
    criterion: &mut Criterion,
    part: &str,
    input: impl std::fmt::Debug,
    bytes: usize,
    mut work: impl FnMut() -> T,
) {
    let mut group = criterion.benchmark_group(part);
    group.throughput(Throughput::BytesDecimal(bytes as u64));
    group.bench_function(BenchmarkId::new(format!("{input:?}"), bytes), |bencher| bencher.iter(&mut work));
}

fn texts() -> impl Iterator<Item = (Output, Block)> {
    let sized =
        |output: Output| SIZES.map(|bytes| (output, Block::from_shell(&output.command(1), &output.text(1, bytes))));
    Output::all().flat_map(sized)
}

fn counting(criterion: &mut Criterion) {
    for (output, block) in texts() {
        measure(criterion, "count", output, block.body.len(), || tokens::count(black_box(&block.body)));
    }
}

fn engines(criterion: &mut Criterion) {
    for definition in Registry::default().iter().filter(|definition| !definition.runs_program) {
        let engine = definition.build(serde_json::json!({})).unwrap();
        for (output, block) in texts().filter(|(_, block)| engine.wants(block)) {
            let (may_cut, principal, bytes) = (true, "local", block.body.len());
            let block = Arc::new(block);
            let entry = |open: bool| {
                let shown = Shown::result(&block, block.body.clone(), bytes / 4).into();
                let document = open.then(|| Document::new(block.clone()));
                Entry { shown, document, call: None, open, stable: true, is_target: false }
            };
            measure(criterion, definition.name, output, bytes, || match &engine {
                Engine::Part(engine) => engine
                    .edit_parts(&mut Document::new(block.clone()), &Context { block: &block, may_cut, principal })
                    .is_ok(),
                // The text comes a second time, and neither copy has been indexed.
                Engine::Conversation(engine) => {
                    engine.edit(&Conversation { entries: &[entry(false), entry(true)], may_cut }).is_ok()
                }
                Engine::Block(_) | Engine::History(_) | Engine::External(_) => unreachable!("it is not measured"),
            });
        }
    }
}

fn formats(criterion: &mut Criterion) {
    for format in Format::ALL {
        for turns in [1, 100, 10_000] {
            let body = format.body(&format.conversation(1, turns));
            let read = || Request::read(json::Tree::parse(black_box(&body)).unwrap().root()).unwrap().items.len();
            measure(criterion, "read", format, body.len(), read);
        }
    }
}

criterion_group! {
    name = parts;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(400));
    targets = counting, engines, formats
}
criterion_main!(parts);
