//! What is kept, for how long, and what happens when it cannot be.

mod actor;
mod backend;
mod both;
mod file;
mod redis_server;

pub use backend::Backend;
pub use redis_server::RedisServer;
use serde_json::{Value, json};

use crate::harness::{Chat, Reply, Sidecar, eventually, rows};

/// An array that gets sampled, with a word of its own in its first row and in the rows that are cut.
pub fn array(word: &str) -> String {
    rows(600).replace("user-", &format!("{word}-"))
}

/// A conversation whose one result is [`array`].
pub fn chat(word: &str) -> Chat {
    Chat::new().call("list_users", json!({}), &array(word))
}

pub fn retrieve(sidecar: &Sidecar, sent: &str) -> Reply {
    sidecar.get(&format!("/v1/ccr/{}", crate::harness::hash_in(sent)))
}

/// Waits until `/readyz` says this of the store, and gives its status and body.
pub fn readiness(sidecar: &Sidecar, store: &str) -> (u16, Value) {
    eventually(&format!("the store is {store}"), || {
        let reply = sidecar.get("/readyz");
        (reply.json()["store"] == store).then(|| (reply.status, reply.json()))
    })
}
