//! Either store, with the things that can happen to one.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokenwring::ccr::Store;
use tokenwring::ccr::store::{Redis, Sqlite};

use super::RedisServer;
use crate::harness::{Home, Sidecar};

pub struct Backend {
    pub home: Home,
    /// `None` for the file.
    pub server: Option<RedisServer>,
    flags: Vec<String>,
}

impl Backend {
    pub fn file() -> Self {
        Self { home: Home::new(), server: None, flags: Vec::new() }
    }

    pub fn redis(server_flags: &[&str]) -> Self {
        let server = RedisServer::start(server_flags);
        Self { home: Home::new(), flags: vec!["--store".into(), server.url()], server: Some(server) }
    }

    /// A command's arguments, with those that choose this store.
    pub fn with<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        arguments.iter().copied().chain(self.flags.iter().map(String::as_str)).collect()
    }

    /// Starts one more sidecar, on a socket that no command knows of.
    pub fn serve(&self, flags: &[&str]) -> Sidecar {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let socket = format!("{}.sock", STARTED.fetch_add(1, Ordering::Relaxed));
        self.home.serve(&self.with(&[&["--socket", &socket], flags].concat()))
    }

    #[track_caller]
    pub fn stdout(&self, arguments: &[&str], input: &str) -> String {
        self.home.stdout(&self.with(arguments), input)
    }

    pub fn open(&self) -> Box<dyn Store> {
        match &self.server {
            Some(server) => Box::new(Redis::open(&server.url().parse().unwrap()).unwrap()),
            None => Box::new(Sqlite::open(&self.home.state_dir()).unwrap()),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.home.state_dir().join("store.db")
    }

    pub fn sql(&self, statements: &str) {
        rusqlite::Connection::open(self.path()).unwrap().execute_batch(statements).unwrap();
    }

    /// Makes all that it holds this many days older.
    pub fn age(&self, days: u32) {
        let Some(server) = &self.server else {
            return self.sql(&format!(
                "BEGIN IMMEDIATE; UPDATE records SET shown_on = shown_on - {days};
                 UPDATE originals SET shown_on = shown_on - {days}; COMMIT"
            ));
        };
        let script = "for _, key in ipairs(redis.call('KEYS', 'wring:*:*')) do
                          redis.call('EXPIRE', key, redis.call('TTL', key) - ARGV[1] * 86400) end";
        server.ask(&["EVAL", script, "0", &days.to_string()])
    }

    /// Leaves no room for new text, for the sidecars started from now on.
    pub fn fill(&mut self) {
        match &self.server {
            Some(server) => server.ask(&["CONFIG", "SET", "maxmemory", "1"]),
            None => {
                let used = self.open().usage().unwrap().bytes;
                self.flags = vec!["--store-cap".into(), (used + used / 20).to_string()];
            }
        }
    }

    pub fn set_writable(&self, is_writable: bool) {
        match &self.server {
            Some(server) => {
                server.ask(&["CONFIG", "SET", "min-replicas-to-write", if is_writable { "0" } else { "1" }])
            }
            None => {
                let mode = Permissions::from_mode(if is_writable { 0o600 } else { 0o400 });
                self.files().iter().for_each(|path| fs::set_permissions(path, mode.clone()).unwrap());
            }
        }
    }

    pub fn set_format(&self, format: u32) {
        match &self.server {
            Some(server) => server.ask(&["HSET", "wring:store", "format", &format.to_string()]),
            None => self.sql(&format!("PRAGMA user_version = {format}")),
        }
    }

    /// Whether a word is anywhere in the server's values, or in the bytes of the files.
    pub fn holds(&self, word: &str) -> bool {
        let contents: Vec<Vec<u8>> = match &self.server {
            Some(server) => {
                let keys: Vec<String> = server.ask(&["KEYS", "wring:*:*"]);
                keys.iter().map(|key| server.ask(&["GET", key])).collect()
            }
            None => self.files().iter().map(|path| fs::read(path).unwrap()).collect(),
        };
        contents.iter().any(|bytes| memchr::memmem::find(bytes, word.as_bytes()).is_some())
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.state_dir()).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|path| path.is_file()).collect()
    }
}
