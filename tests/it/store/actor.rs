//! The CCR actor, over a store whose commits a test controls.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokenwring::Compressor;
use tokenwring::ccr::store::{Batch, Entry, Generation, Race, Removal, Sqlite, Usage};
use tokenwring::ccr::{Ccr, Hash, Key, Original, Principal, Store, StoreError};
use tokenwring::graph::Pipelines;

use crate::harness::eventually;

static SLOW_POLLS: AtomicUsize = AtomicUsize::new(0);

/// Calls `before_commit` with the number of batches in each write, and takes `poll_time` to give its generation.
struct Hooked<F> {
    store: Sqlite,
    before_commit: F,
    poll_time: Duration,
}

impl<F: FnMut(usize) + Send> Store for Hooked<F> {
    fn commit_all(&mut self, batches: &[&Batch]) -> Vec<Result<Race, StoreError>> {
        (self.before_commit)(batches.len());
        self.store.commit_all(batches)
    }

    fn name(&self) -> String {
        self.store.name()
    }

    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        self.store.rows(keys)
    }

    fn originals(&mut self, keys: &[(Principal, Hash)]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        self.store.originals(keys)
    }

    fn generation(&mut self) -> Result<Generation, StoreError> {
        std::thread::sleep(self.poll_time);
        SLOW_POLLS.fetch_add(usize::from(!self.poll_time.is_zero()), Ordering::Relaxed);
        self.store.generation()
    }

    fn probe(&mut self) -> Result<(), StoreError> {
        self.store.probe()
    }

    fn usage(&mut self) -> Result<Usage, StoreError> {
        self.store.usage()
    }

    fn list(&mut self, owner: Option<&Principal>) -> Result<Vec<Entry>, StoreError> {
        self.store.list(owner)
    }

    fn each_row(&mut self, owner: Option<&Principal>, visit: &mut dyn FnMut(Key, &[u8])) -> Result<(), StoreError> {
        self.store.each_row(owner, visit)
    }

    fn remove(&mut self, removal: &Removal) -> Result<(), StoreError> {
        self.store.remove(removal)
    }
}

fn start(poll_time: Duration, before_commit: impl FnMut(usize) + Send + 'static) -> Ccr {
    let pipelines = Pipelines::new(Default::default(), Default::default()).unwrap();
    Compressor::new(pipelines, Box::new(Hooked { store: Sqlite::in_memory().unwrap(), before_commit, poll_time }))
        .ccr()
        .clone()
}

fn batch(text: &str) -> Batch {
    Batch { originals: vec![Original::new("local", text.into())], ..Batch::default() }
}

#[tokio::test]
async fn commits_that_queue_behind_a_slow_one_are_made_with_one_write() {
    let ((size, sizes), gate) = (mpsc::channel(), Arc::new(std::sync::Barrier::new(2)));
    let store_gate = gate.clone();
    let ccr = start(Duration::ZERO, move |batches| {
        size.send(batches).unwrap();
        store_gate.wait();
    });
    let mut first = Box::pin(ccr.commit(batch("first")));
    assert!((&mut first).now_or_never().is_none());
    assert_eq!(sizes.recv().unwrap(), 1);

    let mut rest = join_all((0..10).map(|n| ccr.commit(batch(&n.to_string()))));
    assert!((&mut rest).now_or_never().is_none());
    gate.wait();
    assert_eq!(sizes.recv().unwrap(), 10);
    gate.wait();
    assert!(rest.await.into_iter().chain([first.await]).all(|race| race.unwrap() == Race::Won));
}

#[test]
fn the_actor_is_restarted_after_a_panic() {
    let mut writes = 0;
    let ccr = start(Duration::ZERO, move |_| {
        writes += 1;
        assert_ne!(writes, 2, "on purpose");
    });
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(ccr.commit(batch("before"))).unwrap();
    assert!(runtime.block_on(ccr.commit(batch("during"))).is_err());
    eventually("it has restarted", || runtime.block_on(ccr.trouble()).is_none().then_some(()));
    runtime.block_on(ccr.commit(batch("after"))).unwrap();
    for text in ["before", "after"] {
        assert_eq!(
            runtime.block_on(ccr.original(&Principal::default(), Hash::of("local", text))).unwrap().unwrap(),
            text
        );
    }
}

#[test]
fn a_store_that_is_slower_than_the_polls_still_serves_callers() {
    let ccr = start(Duration::from_millis(300), |_| {});
    eventually("polls follow one another", || (SLOW_POLLS.load(Ordering::Relaxed) >= 3).then_some(()));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let commit = runtime.spawn(async move { ccr.commit(batch("text")).await });
    eventually("it is answered", || commit.is_finished().then_some(()));
    assert_eq!(runtime.block_on(commit).unwrap().unwrap(), Race::Won);
}
