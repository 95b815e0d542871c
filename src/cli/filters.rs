//! `wring filters`

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::ensure;

use super::output::emit;
use crate::engines::rtk::{Catalogue, Trial};
use crate::settings::{Settings, load_filters, read_filter_file};

#[derive(clap::Subcommand)]
pub enum Filters {
    /// List the built-in filters, and those of --filters
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Check filter files and run their examples
    Test {
        /// The filter files [default: those of --filters, or else the built-in ones]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Also print the output of the examples that pass
        #[arg(long)]
        show: bool,
    },
}

impl Filters {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let catalogue = load_filters(&settings.filters)?;
        match self {
            Self::List { json: true } => emit(serde_json::to_string(&catalogue.list())? + "\n"),
            Self::List { json: false } => emit(table(&catalogue)),
            Self::Test { files, show } => {
                test(catalogue, if files.is_empty() { &settings.filters } else { &files }, show)
            }
        }
    }
}

fn table(catalogue: &Catalogue) -> String {
    let filters = catalogue.list();
    let width = filters.iter().map(|filter| filter.name.len()).max().unwrap_or(0);
    let mut table = String::new();
    for filter in filters {
        let origin = filter.file.map(|file| format!(" (from {file})")).unwrap_or_default();
        let _ = writeln!(table, "{:<width$}  {}{origin}", filter.name, filter.description);
    }
    table
}

fn test(mut catalogue: Catalogue, files: &[PathBuf], show: bool) -> anyhow::Result<()> {
    let mut sources = files.iter().map(|file| read_filter_file(file)).collect::<anyhow::Result<Vec<_>>>()?;
    for (name, yaml) in &sources {
        catalogue.add(name, yaml)?;
    }
    if sources.is_empty() {
        sources.extend(Catalogue::builtin_files().iter().map(|&(name, yaml)| (name.into(), yaml.into())));
    }
    let (mut total, mut failed) = (0, 0);
    for (name, yaml) in &sources {
        for trial in catalogue.test(name, yaml)? {
            total += 1;
            failed += usize::from(!trial.faults.is_empty());
            if show || !trial.faults.is_empty() {
                emit(report(name, &trial))?;
            }
        }
    }
    ensure!(total > 0, "the filters are valid, but there is nothing to run: give them `examples`");
    ensure!(failed == 0, "{failed} of {total} examples failed");
    emit(format!("{total} of {total} examples passed\n"))
}

fn report(file: &str, trial: &Trial) -> String {
    let verdict = if trial.faults.is_empty() { "passed" } else { "failed" };
    let origin = if trial.captured { "" } else { " (not captured)" };
    let mut report = format!("{file}: filter `{}`, example {}{origin}: {verdict}\n", trial.filter, trial.number);
    report.extend(trial.faults.iter().flat_map(|fault| ["  ", fault, "\n"]));
    report.extend(trial.output.lines().flat_map(|line| ["  | ", line, "\n"]));
    report
}
