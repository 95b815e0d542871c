//! A real Redis or Valkey server on loopback. `WRING_TEST_REDIS` names its program, which is `redis-server` by default.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use redis::FromRedisValue;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::harness::eventually;

/// Dropping it is `kill -9`.
pub struct RedisServer {
    pub port: u16,
    command: Command,
    child: Option<Child>,
    _data: TempDir,
}

impl RedisServer {
    pub fn start(flags: &[&str]) -> Self {
        Self::on("--port", flags)
    }

    /// One that speaks only TLS, with `server.pem` and `server.key` from a directory.
    pub fn with_tls(keys: &Path, flags: &[&str]) -> Self {
        let [certificate, key] = ["server.pem", "server.key"].map(|name| keys.join(name).display().to_string());
        let tls = ["--port", "0", "--tls-auth-clients", "no", "--tls-cert-file", &certificate, "--tls-key-file", &key];
        Self::on("--tls-port", &[&tls, flags].concat())
    }

    fn on(port_flag: &str, flags: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let data = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::var_os("WRING_TEST_REDIS").unwrap_or("redis-server".into()));
        command.args(["--bind", "127.0.0.1", port_flag, &port.to_string(), "--save", ""]).args(flags);
        command.current_dir(data.path()).stdout(Stdio::null());
        let mut server = Self { port, command, child: None, _data: data };
        server.revive();
        server
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    /// Starts it on the same port, with whatever it has saved.
    pub fn revive(&mut self) {
        let child = self.child.insert(self.command.spawn().expect("this test needs redis-server on the PATH"));
        eventually("the server listens", || {
            assert!(child.try_wait().unwrap().is_none(), "the server ended: {:?}", self.command);
            TcpStream::connect(("127.0.0.1", self.port)).ok()
        });
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.child.as_ref().unwrap()), signal).unwrap();
    }

    pub fn ask<T: FromRedisValue>(&self, words: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection).unwrap()
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}
