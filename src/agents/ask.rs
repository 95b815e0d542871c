//! Putting a question to a client's own program. It holds the user's login, so we never have to.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Codex gives its own look-up 15 seconds.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How long the program gets to end by itself, so that it can finish saving a renewed login.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);

/// A command that runs outside the project, whose settings the user may not trust yet.
pub fn command(program: &OsStr) -> Command {
    let is_path = Path::new(program).components().count() > 1;
    let absolute = std::path::absolute(program).ok().filter(|_| is_path);
    let mut command = Command::new(absolute.unwrap_or(program.into()));
    command.current_dir("/");
    command
}

/// Sends `input`, and gives the first line of output that `read` accepts. `None` if none comes in time.
pub fn answer<T>(command: &mut Command, input: &str, read: impl FnMut(String) -> Option<T>) -> Option<T> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdin, stdout) = (child.stdin.take()?, child.stdout.take()?);
    // A program that has ended already gives no answer below.
    let _ = stdin.write_all(input.as_bytes());
    // A server stops at the end of its input, so that stays open until it has answered.
    let stdin = (!input.is_empty()).then_some(stdin);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
    let lines_for = |time: Duration| {
        let (deadline, receiver) = (Instant::now() + time, &receiver);
        std::iter::from_fn(move || receiver.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok())
    };
    let answer = lines_for(TIME_LIMIT).find_map(read);
    drop(stdin);
    lines_for(TIME_TO_EXIT).for_each(drop);
    let _ = child.kill();
    let _ = child.wait();
    answer
}

/// How we introduce ourselves to a JSON-RPC server.
pub fn client_info() -> Value {
    json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") })
}

/// Sends JSON-RPC messages, one a line, and gives the result of each that has an id. It is `null` for an error, or where
/// no reply comes in time.
pub fn call<const N: usize>(command: &mut Command, messages: &[Value]) -> [Value; N] {
    let ids: Vec<_> = messages.iter().filter_map(|message| message.get("id")).collect();
    let input: String = messages.iter().map(|message| format!("{message}\n")).collect();
    let mut results = [const { None }; N];
    answer(command, &input, |line| {
        let reply = serde_json::from_str::<Value>(&line).ok().filter(|reply| reply.get("method").is_none())?;
        *results.get_mut(ids.iter().position(|id| **id == reply["id"])?)? = Some(reply["result"].clone());
        results.iter().all(Option::is_some).then_some(())
    });
    results.map(Option::unwrap_or_default)
}

/// A client with no credential offers a login in a terminal, and nobody knows yet which organisation that will be.
pub fn may_log_in() -> bool {
    std::io::stdin().is_terminal()
}
