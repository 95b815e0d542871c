//! What the tests share: a sidecar to talk to, and conversations to send it.

mod chat;
mod http;
mod provider;
mod sidecar;
mod upstream;

use std::time::{Duration, Instant};

pub use chat::{Chat, failing_pytest, rows, source_file, source_version};
pub use http::{Connection, Reply};
pub use provider::Provider;
pub use sidecar::{Home, Sidecar};
pub use upstream::Upstream;

/// The hash in the last marker of a text.
pub fn hash_in(text: &str) -> String {
    tokenwring::ccr::Hash::found_in(text).last().unwrap_or_else(|| panic!("there is no marker in:\n{text}")).to_string()
}

/// Waits for something that must happen. The limit is only there to end a test that has failed.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
