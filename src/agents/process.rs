//! Running the program as if nothing stood between it and the shell.

use std::io::{ErrorKind, IsTerminal};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Origin;
use signal_hook::low_level::{emulate_default_handler, raise};

/// The terminal sends these to the program itself. Passed on as well, one Ctrl-C would count as two.
const KEYBOARD_SIGNALS: [i32; 3] = [SIGINT, SIGQUIT, SIGTSTP];

/// A program that cannot be started ends as it would in a shell, and `say` is told why.
pub fn run(command: &mut Command, say: fn(&str)) -> anyhow::Result<ExitStatus> {
    let mut signals =
        SignalsInfo::<WithOrigin>::new(KEYBOARD_SIGNALS.iter().chain(&[SIGCHLD, SIGTERM, SIGUSR1, SIGUSR2]))?;
    let child = match command.spawn() {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            let is_missing = error.kind() == ErrorKind::NotFound;
            let advice = if is_missing { ": install it, or put it on PATH" } else { "" };
            say(&format!("cannot run {}: {error}{advice}", command.get_program().display()));
            // The codes that a shell gives for a command that is missing, or cannot be run.
            return Ok(ExitStatus::from_raw(if is_missing { 127 } else { 126 } << 8));
        }
    };
    // Handling SIGHUP before the spawn would stop the program from inheriting `nohup`'s order to ignore it.
    signals.add_signal(SIGHUP)?;
    for origin in &mut signals {
        if origin.signal == SIGCHLD {
            match waitpid(Some(child), WaitOptions::NOHANG | WaitOptions::UNTRACED)? {
                Some((_, status)) if status.stopped() => suspend_with(child)?,
                Some((_, status)) => return Ok(ExitStatus::from_raw(status.as_raw())),
                None => {}
            }
        } else if let Some(signal) = Signal::from_named_raw(origin.signal)
            && !is_from_keyboard(&origin)
        {
            // It fails only if the program has just ended.
            let _ = kill_process(child, signal);
        }
    }
    anyhow::bail!("signals stopped coming while the program still ran")
}

/// Linux names no sender for a terminal's signal. macOS may name the terminal's program, so there a process that has a
/// terminal takes each of these signals for the keyboard's.
fn is_from_keyboard(origin: &Origin) -> bool {
    let may_be_terminal = || cfg!(target_os = "macos") && std::fs::File::open("/dev/tty").is_ok();
    KEYBOARD_SIGNALS.contains(&origin.signal) && (origin.process.is_none() || may_be_terminal())
}

/// The shell waits for this process, and takes the terminal back only when it stops too.
fn suspend_with(child: Pid) -> std::io::Result<()> {
    if std::io::stdin().is_terminal() || std::io::stderr().is_terminal() {
        raise(SIGSTOP)?;
        kill_process(child, Signal::CONT)?;
    }
    Ok(())
}

/// Ends as the program did. A shell script stops on Ctrl-C only if its command dies of the signal, so we die of it too.
/// A signal that would dump core becomes the exit code 128 + N instead.
pub fn exit_as(status: ExitStatus) -> ! {
    if let Some(signal @ (SIGHUP | SIGINT | SIGKILL | SIGTERM)) = status.signal() {
        let _ = emulate_default_handler(signal);
    }
    std::process::exit(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}
