//! The CCR actor. It alone talks to the store, and keeps the newest originals in memory.

use std::sync::Arc;

use actix::{Actor, Context, StreamHandler};
use tokio::sync::{mpsc, oneshot};

use super::store::{Batch, Race, Usage};
use super::{Fifo, Hash, Key, Principal, Row, Store, StoreError};
use crate::{actor, telemetry};

const MEMORY_ENTRIES: usize = 5_000;
const MEMORY_BYTES: usize = 64 << 20;
/// How many calls may wait for the store before their callers must.
const CAPACITY: usize = 256;

type Memory = Fifo<(Principal, Hash), Arc<str>>;
type Call = Box<dyn FnOnce(&mut Keeper) + Send>;

struct Keeper {
    store: Box<dyn Store>,
    memory: Arc<Memory>,
}

impl Actor for Keeper {
    type Context = Context<Self>;
}

impl StreamHandler<Call> for Keeper {
    fn handle(&mut self, call: Call, _: &mut Context<Self>) {
        call(self);
    }
}

/// A handle on the actor.
#[derive(Clone)]
pub struct Ccr {
    calls: mpsc::Sender<Call>,
    memory: Arc<Memory>,
}

impl Ccr {
    pub fn start(store: Box<dyn Store>) -> Self {
        let memory = Arc::new(Fifo::new("originals", MEMORY_ENTRIES, MEMORY_BYTES));
        Self { calls: actor::spawn("store", CAPACITY, Keeper { store, memory: memory.clone() }), memory }
    }

    /// An original, byte for byte. `None` when this principal has none with that hash.
    pub async fn original(&self, principal: &Principal, hash: Hash) -> Result<Option<Arc<str>>, StoreError> {
        let key = (principal.clone(), hash);
        if let Some(text) = self.memory.get(&key) {
            telemetry::store_lookup(Some("memory"));
            return Ok(Some(text));
        }
        self.call("read", move |keeper| {
            let found = keeper.store.original(&key.0, hash)?;
            telemetry::store_lookup(found.as_ref().map(|_| "store"));
            Ok(found.inspect(|text| keeper.memory.insert(key, text.clone(), text.len())))
        })
        .await
    }

    /// The row under each key, and where that is an alias, the row that it names.
    pub async fn rows(&self, keys: Vec<Key>) -> Result<foldhash::HashMap<Key, Row>, StoreError> {
        self.call("read", move |keeper| {
            let mut rows = foldhash::HashMap::default();
            let mut wanted = keys;
            while !wanted.is_empty() {
                let mut named = Vec::new();
                for (key, bytes) in wanted.iter().zip(keeper.store.rows(&wanted)?) {
                    let Some(row) = bytes.as_deref().map(Row::decode).transpose()? else { continue };
                    if let Row::Alias(other) = row {
                        named.push(other);
                    }
                    rows.insert(*key, row);
                }
                named.retain(|key| !rows.contains_key(key));
                wanted = named;
            }
            Ok(rows)
        })
        .await
    }

    /// Once this has given [`Race::Won`], the batch outlives the process.
    pub async fn commit(&self, batch: Batch) -> Result<Race, StoreError> {
        self.call("write", move |keeper| {
            let race = keeper.store.commit(&batch)?;
            for original in batch.originals.into_iter().filter(|_| race == Race::Won) {
                let bytes = original.text.len();
                keeper.memory.insert((batch.principal.clone(), original.hash), original.text, bytes);
            }
            Ok(race)
        })
        .await
    }

    pub async fn usage(&self) -> Result<Usage, StoreError> {
        self.call("read", |keeper| keeper.store.usage()).await
    }

    async fn call<T: Send + 'static>(
        &self,
        operation: &'static str,
        work: impl FnOnce(&mut Keeper) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        // If the actor has stopped, the reply is dropped with the call, and that is reported below.
        let _ = self.calls.send(Box::new(|keeper| _ = reply.send(work(keeper)))).await;
        let answer = answer.await.unwrap_or_else(|_| Err(StoreError("the store's thread is not running".into())));
        answer.inspect_err(|_| telemetry::store_error(operation))
    }
}
