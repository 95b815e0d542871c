//! `wring wrap`

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use crate::agents::{process, wrap};
use crate::ledger::Bill;
use crate::settings::Settings;

/// A longer log is started afresh.
const LONGEST_LOG: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Wrap {
    /// claude, codex, gemini, opencode, or any program that reads the base-URL variables, with its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Wrap {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let (program, arguments) = self.command.split_first().context("name the program to run")?;
        let (status, bill) = wrap::run(settings, program, arguments, say)?;
        bill.iter().for_each(say_saving);
        process::exit_as(status)
    }
}

/// The terminal is the program's, so the log goes to a file, which is made only if there is something to say.
pub fn log(settings: &Settings) -> BoxMakeWriter {
    let path = settings.state_dir().map(|folder| folder.join("wrap.log")).ok();
    BoxMakeWriter::new(move || -> Box<dyn Write> {
        let open = |path: &PathBuf| {
            if fs::metadata(path).is_ok_and(|log| log.len() > LONGEST_LOG) {
                fs::remove_file(path)?;
            }
            File::options().create(true).append(true).open(path)
        };
        match path.as_ref().map(open) {
            Some(Ok(file)) => Box::new(file),
            _ => Box::new(std::io::sink()),
        }
    })
}

fn say_saving(bill: &Bill) {
    say(&if bill.original_tokens == 0 {
        "no request was compressed".into()
    } else {
        format!("saved {}", bill.headline())
    });
    bill.remarks().iter().for_each(|remark| say(remark));
}

/// The terminal may have gone, and `eprintln!` would panic.
fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "wring: {message}");
}
