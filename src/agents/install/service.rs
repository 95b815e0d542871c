//! The user service that keeps one client's sidecar running: a systemd unit, or on macOS a launchd agent.
//!
//! Either only runs a private shell script, which has the sidecar's settings. So a machine with neither can run it too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::agents::command::utf8;
use crate::agents::config;
use crate::settings::config_folder;

const USES_LAUNCHD: bool = cfg!(target_os = "macos");
/// launchd gives an agent 20 seconds to end, and then kills it.
const TIME_TO_UNLOAD: Duration = Duration::from_secs(25);

pub struct Service {
    pub name: String,
    /// The unit or the agent's property list.
    pub file: PathBuf,
}

impl Service {
    pub fn of(client: &str) -> anyhow::Result<Self> {
        let name = format!("tokenwring-{client}");
        let file = match USES_LAUNCHD {
            true => config::folder("HOME", "")?.join(format!("Library/LaunchAgents/{name}.plist")),
            false => config_folder()?.with_file_name(format!("systemd/user/{name}.service")),
        };
        Ok(Self { name, file })
    }

    pub fn definition(&self, script: &Path) -> anyhow::Result<String> {
        let script = utf8(script)?;
        Ok(if USES_LAUNCHD { launchd_agent(&self.name, &script) } else { systemd_unit(&self.name, &script) })
    }

    /// Starts it now and at each login. One that is running is restarted only if its files have changed.
    pub fn start(&self, has_changed: bool) -> anyhow::Result<()> {
        if USES_LAUNCHD {
            if !has_changed && launchctl(&["kickstart", &self.launchd_target()]).is_ok() {
                return Ok(());
            }
            self.stop()?;
            return launchctl(&["bootstrap", &launchd_domain(), &utf8(&self.file)?]);
        }
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", &self.unit()])?;
        systemctl(&[if has_changed { "restart" } else { "start" }, &self.unit()])
    }

    pub fn stop(&self) -> anyhow::Result<()> {
        match USES_LAUNCHD {
            true => unload(&self.launchd_target(), launchctl),
            false => systemctl(&["disable", "--now", &self.unit()]),
        }
    }

    fn unit(&self) -> String {
        format!("{}.service", self.name)
    }

    fn launchd_target(&self) -> String {
        format!("{}/{}", launchd_domain(), self.name)
    }
}

/// `bootout` returns while the agent is still ending, and until it has gone `bootstrap` fails. `bootout` itself fails for
/// an agent that is not loaded, so only `print` tells how things stand.
fn unload(target: &str, mut launchctl: impl FnMut(&[&str]) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let _ = launchctl(&["bootout", target]);
    let is_gone = wait_until(TIME_TO_UNLOAD, || launchctl(&["print", target]).is_err());
    ensure!(is_gone, "{target} is still loaded: run `launchctl bootout {target}`");
    Ok(())
}

/// Whether the condition came to hold in time.
pub fn wait_until(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    true
}

fn systemd_unit(name: &str, script: &str) -> String {
    // systemd reads a JSON string's escapes, and expands `%` and `$`.
    let script = crate::json::quote(script).replace('%', "%%").replace('$', "$$");
    format!(
        "[Unit]\nDescription={name}, made by `wring install`\n\n\
         [Service]\nExecStart=/bin/sh {script}\nRestart=always\nRestartSec=1\n\
         # Memory holds tools' output, which may be secret.\nLimitCORE=0\n\n\
         [Install]\nWantedBy=default.target\n"
    )
}

fn launchd_agent(name: &str, script: &str) -> String {
    let script = script.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>{script}</string></array>
  <key>KeepAlive</key><true/>
  <key>StandardErrorPath</key><string>{script}.log</string>
</dict>
</plist>
"#
    )
}

fn launchd_domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn launchctl(arguments: &[&str]) -> anyhow::Result<()> {
    run("launchctl", arguments)
}

fn systemctl(arguments: &[&str]) -> anyhow::Result<()> {
    run("systemctl", &[&["--user"], arguments].concat())
}

fn run(program: &str, arguments: &[&str]) -> anyhow::Result<()> {
    let output = Command::new(program).args(arguments).output().with_context(|| format!("cannot run {program}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}` failed: {}", arguments.join(" "), said.trim());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_counts_as_unloaded_only_once_launchd_has_forgotten_it() {
        let mut calls = Vec::new();
        let launchctl = |arguments: &[&str]| {
            calls.push(arguments[0].to_owned());
            ensure!(calls.len() <= 3, "Could not find service");
            Ok(())
        };
        unload("gui/501/n", launchctl).unwrap();
        assert_eq!(calls, ["bootout", "print", "print", "print"]);
    }

    #[test]
    fn a_path_stays_text_in_both_definitions() {
        let script = r#"/home/a "b" 100%/$x & <y>.sh"#;
        assert!(systemd_unit("n", script).contains(r#"ExecStart=/bin/sh "/home/a \"b\" 100%%/$$x & <y>.sh""#));
        assert!(launchd_agent("n", script).contains(r#"<string>/home/a "b" 100%/$x &amp; &lt;y&gt;.sh</string>"#));
    }
}
