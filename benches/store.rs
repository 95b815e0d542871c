//! What the store costs a turn and a short command: `cargo bench --bench store [-- redis://…]`.
//!
//! It writes to a temporary directory, or as the principal `bench` to the server, and purges that principal afterwards.

use std::time::{Duration, Instant};

use tokenwring::ccr::store::{Batch, Redis, Sqlite, purge};
use tokenwring::ccr::{Key, Original, Principal, Store};

/// What a turn with one new result writes: a record and its aliases, and an original if something was cut.
fn turn(principal: &Principal, number: usize, original_bytes: usize) -> Batch {
    let key = |kind: &[u8]| Key::of([kind, &number.to_le_bytes(), &original_bytes.to_le_bytes()]);
    let text = format!("{number:>original_bytes$}");
    Batch {
        principal: principal.clone(),
        originals: Vec::from_iter((original_bytes > 0).then(|| Original::new(principal, text.into()))),
        decisions: vec![(key(b"chain"), vec![b'x'; 300 + original_bytes / 5].into())],
        extras: vec![(key(b"content"), vec![b'x'; 25].into()), (key(b"identity"), vec![b'x'; 25].into())],
        ..Batch::default()
    }
}

fn measure<T>(name: &str, inputs: impl Iterator<Item = T>, mut work: impl FnMut(T)) {
    let mut time = |input| {
        let started = Instant::now();
        work(input);
        started.elapsed()
    };
    let mut times: Vec<Duration> = inputs.map(&mut time).collect();
    times.sort();
    let [median, high] = [50, 90].map(|percent| times[times.len() * percent / 100].as_secs_f64() * 1e3);
    println!("{name:<36} median {median:.3} ms, 90th percentile {high:.3} ms");
}

fn main() -> anyhow::Result<()> {
    let (directory, principal): (_, Principal) = (tempfile::tempdir()?, "bench".parse()?);
    let url = std::env::args().find(|argument| argument.starts_with("redis"));
    let open = || -> Box<dyn Store> {
        match &url {
            Some(url) => Box::new(Redis::open(&url.parse().unwrap()).unwrap()),
            None => Box::new(Sqlite::open(directory.path()).unwrap()),
        }
    };
    let turns = |count, bytes| Vec::from_iter((0..count).map(|number| turn(&principal, number, bytes))).into_iter();

    let mut store = open();
    measure("commit a small turn", turns(500, 0), |batch| _ = store.commit(&batch).unwrap());
    measure("commit a turn that cuts 30 KB", turns(90, 30_000), |batch| _ = store.commit(&batch).unwrap());
    measure("look up a record", turns(500, 0), |batch| _ = store.rows(&[batch.decisions[0].0]).unwrap());
    drop(store);
    measure("open, commit 10 KB and close", turns(200, 10_000), |batch| _ = open().commit(&batch).unwrap());
    measure("open, read 10 KB and close", turns(200, 10_000), |batch| {
        open().original(&principal, batch.originals[0].hash).unwrap().unwrap();
    });
    purge(open().as_mut(), Some(&principal))?;
    Ok(())
}
