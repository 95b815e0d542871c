//! The real binary, in a home directory of its own.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Chat, Connection, Reply, eventually};

/// A user's home. Commands run in it see none of the test's own environment, and share one store.
#[derive(Clone)]
pub struct Home(Arc<TempDir>);

impl Home {
    pub fn new() -> Self {
        Self(Arc::new(tempfile::tempdir().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn state_dir(&self) -> PathBuf {
        self.path(".local/state/tokenwring")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wring"));
        command.args(arguments).current_dir(self.0.path()).env_clear().env("HOME", self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// The standard output of a command that succeeds.
    #[track_caller]
    pub fn stdout(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> String {
        let output = self.run(arguments, input);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The JSON that a command prints.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.stdout(arguments, "")).unwrap()
    }

    /// The standard error of a command that fails.
    #[track_caller]
    pub fn failure(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "");
        assert!(!output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        String::from_utf8(output.stderr).unwrap()
    }

    /// Starts `wring serve` with these flags, and waits for its socket.
    pub fn serve(&self, flags: &[&str]) -> Sidecar {
        self.serve_with(flags, &[])
    }

    pub fn serve_with(&self, flags: &[&str], variables: &[(&str, &str)]) -> Sidecar {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = self.path(&format!("serve-{}.log", STARTED.fetch_add(1, Ordering::Relaxed)));
        let mut command = self.command(&[&["serve"], flags].concat());
        let child = command.envs(variables.iter().copied()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let named = flags.iter().skip_while(|flag| **flag != "--socket").nth(1);
        let socket = named.map_or_else(|| self.state_dir().join("wring.sock"), |name| self.path(name));
        let mut sidecar = Sidecar { home: self.clone(), socket, child, log };
        eventually("the sidecar listens", || {
            assert!(sidecar.child.try_wait().unwrap().is_none(), "the sidecar ended: {}", sidecar.log());
            Connection::unix(&sidecar.socket).ok()
        });
        sidecar
    }
}

/// A running `wring serve`. Dropping it is `kill -9`.
pub struct Sidecar {
    pub home: Home,
    pub socket: PathBuf,
    pub child: Child,
    log: PathBuf,
}

impl Sidecar {
    pub fn start() -> Self {
        Home::new().serve(&[])
    }

    pub fn connect(&self) -> Connection {
        Connection::unix(&self.socket).unwrap()
    }

    pub fn get(&self, route: &str) -> Reply {
        self.connect().request("GET", route, &[], b"").unwrap()
    }

    pub fn post(&self, route: &str, body: impl ToString) -> Reply {
        self.connect().request("POST", route, &[], body.to_string().as_bytes()).unwrap()
    }

    /// The answer to an envelope that `/v1/compress` accepts.
    #[track_caller]
    pub fn compress(&self, envelope: Value) -> Value {
        let reply = self.post("/v1/compress", envelope);
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.json()
    }

    /// A conversation's tool results, as they would be sent.
    #[track_caller]
    pub fn results(&self, chat: &Chat) -> Vec<String> {
        Chat::results(&self.compress(json!({ "body": chat.body() }))["body"])
    }

    /// The original behind the last marker in a text.
    #[track_caller]
    pub fn original(&self, text: &str) -> String {
        let reply = self.get(&format!("/v1/ccr/{}", super::hash_in(text)));
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.text().to_owned()
    }

    /// The sum of the series that start like this.
    pub fn metric(&self, series: &str) -> f64 {
        self.get("/metrics").metric(series)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The rest of the first line of the log that holds `start`, once there is one.
    pub fn logged(&self, start: &str) -> String {
        eventually(start, || Some(self.log().split_once(start)?.1.split_once('\n')?.0.to_owned()))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn wait(mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
