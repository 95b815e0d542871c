//! A child process that answers each line with a line, within a time limit.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};

use super::watchdog::Watchdog;

/// An answer must be shorter than its request to be of use, but may spell a byte as a six-byte escape.
const ANSWER_FACTOR: usize = 6;
const ANSWER_ALLOWANCE: usize = 64 << 10;
/// How much of its standard error is logged for each block.
const LOGGED_BYTES: usize = 8 << 10;

/// Dropping it kills the program, and whatever that has started. So does the end of this process.
pub(super) struct Process {
    name: String,
    child: Child,
    stdin: ChildStdin,
    stdout: ChildStdout,
    /// `None` once the program has closed it.
    stderr: Option<ChildStderr>,
    watchdog: Watchdog,
}

/// The file that a program's name stands for: with a slash in it from `directory`, and otherwise on the `PATH`.
pub(super) fn find(program: &str, directory: &Path) -> anyhow::Result<PathBuf> {
    let is_program = |path: &PathBuf| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    if program.contains('/') {
        let path = directory.join(program);
        ensure!(is_program(&path), "{} is not an executable file", path.display());
        return Ok(path);
    }
    // This default is the C library's.
    let search = std::env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    let found = std::env::split_paths(&search).map(|entry| directory.join(entry).join(program)).find(is_program);
    found.with_context(|| format!("`{program}` is not on the PATH (a file beside the pipeline is `./{program}`)"))
}

impl Process {
    pub fn start(command: &[String], directory: &Path) -> anyhow::Result<Self> {
        let watchdog = Watchdog::start().context("/bin/sh, which watches it, cannot be started")?;
        let mut child = Command::new(find(&command[0], directory)?)
            .args(&command[1..])
            .current_dir(directory)
            // It may hold the store's password.
            .env_remove("WRING_STORE")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("it cannot be started")?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let mut process =
            Self { name: command[0].clone(), stdin, stdout, stderr: child.stderr.take(), child, watchdog };
        process.watchdog.watch(&process.child)?;
        let pipes = [process.stdin.as_fd(), process.stdout.as_fd()];
        pipes.into_iter().chain(process.stderr.as_ref().map(AsFd::as_fd)).try_for_each(|it| ioctl_fionbio(it, true))?;
        Ok(process)
    }

    /// Whether it has ended since its last answer, and written nothing more.
    pub fn has_ended(&self) -> bool {
        let is_ready = poll(&mut [PollFd::new(&self.stdout, PollFlags::IN)], Some(&Timespec::default())) == Ok(1);
        is_ready && ioctl_fionread(&self.stdout) == Ok(0)
    }

    /// Sends a line and gives the line that answers it. What the program writes to standard error meanwhile is logged.
    pub fn exchange(&mut self, request: &[u8], timeout: Duration) -> anyhow::Result<Vec<u8>> {
        let mut errors = Vec::new();
        let answer = self.transfer(request, timeout, &mut errors);
        String::from_utf8_lossy(&errors).lines().for_each(|line| tracing::info!("{}: {line}", self.name));
        answer
    }

    /// Writes and reads by turns, since a program may start its answer before it has read all of a long line.
    fn transfer(&mut self, mut request: &[u8], timeout: Duration, errors: &mut Vec<u8>) -> anyhow::Result<Vec<u8>> {
        let (deadline, limit) = (Instant::now() + timeout, request.len() * ANSWER_FACTOR + ANSWER_ALLOWANCE);
        let mut answer = Vec::new();
        loop {
            match self.stdin.write(request) {
                Ok(written) => request = &request[written..],
                // A program that has ended shows as the end of its output, after its last words on standard error.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => request = &[],
                Err(error) => ensure!(error.kind() == ErrorKind::WouldBlock, error),
            }
            let searched = answer.len();
            let has_ended = read_ready(&mut self.stdout, &mut answer, limit)?;
            if let Some(stderr) = &mut self.stderr
                && read_ready(stderr, errors, LOGGED_BYTES + ANSWER_ALLOWANCE)?
            {
                self.stderr = None;
            }
            errors.truncate(LOGGED_BYTES);

            if let Some(end) = memchr::memchr(b'\n', &answer[searched..]) {
                ensure!(
                    request.is_empty(),
                    "it wrote a line before it had read ours: print the rest to standard error"
                );
                ensure!(
                    searched + end + 1 == answer.len(),
                    "it wrote more than one line: print the rest to standard error"
                );
                return Ok(answer);
            }
            ensure!(!has_ended, "it ended without an answer");
            ensure!(answer.len() < limit, "its answer is far longer than the text");
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                bail!("it gave no answer within {} ms: flush each line, or raise `timeoutMs`", timeout.as_millis());
            };
            self.wait(!request.is_empty(), left)?;
        }
    }

    /// Waits until a pipe is ready, or the time is up.
    fn wait(&self, is_writing: bool, time: Duration) -> anyhow::Result<()> {
        let mut pipes = vec![PollFd::new(&self.stdout, PollFlags::IN)];
        pipes.extend(self.stderr.as_ref().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        pipes.extend(is_writing.then(|| PollFd::new(&self.stdin, PollFlags::OUT)));
        match poll(&mut pipes, Some(&time.try_into()?)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        // It may have left its group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Adds what a pipe holds to `buffer`, until that has `limit` bytes. Gives whether the pipe was closed.
fn read_ready(pipe: impl Read, buffer: &mut Vec<u8>, limit: usize) -> io::Result<bool> {
    match pipe.take((limit - buffer.len()) as u64).read_to_end(buffer) {
        Ok(_) => Ok(buffer.len() < limit),
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        Err(error) => Err(error),
    }
}
