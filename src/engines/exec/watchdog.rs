//! Killing a program when this process ends, however it ends.
//!
//! No destructor runs after Ctrl-C or `kill -9`, and Linux's parent-death signal neither exists on macOS nor reaches what
//! the program has started. But every system closes a dead process's pipes, so a small shell waits for that.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Reads a process group's id, waits for the end of its input, and kills that group.
const SCRIPT: &str = r#"read -r group || exit; read -r _; kill -s KILL -- "-$group""#;

/// Dropping it ends the watch, and kills nothing else.
pub(super) struct Watchdog(Child);

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // In our own group, it would get the terminal's Ctrl-C with us.
        shell.process_group(0).spawn().map(Self)
    }

    /// `leader` leads a process group of its own.
    pub fn watch(&mut self, leader: &Child) -> io::Result<()> {
        self.0.stdin.as_mut().expect("it is piped").write_all(format!("{}\n", leader.id()).as_bytes())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
