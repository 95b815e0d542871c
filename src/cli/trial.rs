//! `wring trial`

use std::path::PathBuf;

use anyhow::Context;

use super::output::{emit_json, show};
use super::period::Period;
use crate::ledger::{Database, Scope, Tallies};
use crate::settings::Settings;
use crate::trial::{self, Exports, Outcomes};
use crate::view::page;

const ONE_REPLICA: &str = "This is one replica's ledger, with only its part of each conversation: \
                           give `wring trial` the `wring log --export` of every replica.";

#[derive(clap::Args)]
pub struct Trial {
    /// Files from `wring log --export`, such as one for each replica [default: this state directory's ledger]
    #[arg(value_name = "TRAIL")]
    trails: Vec<PathBuf>,
    /// A CSV with the columns `conversation` and `success`, which adds the success rate
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    period: Period,
    /// Also write a page with the intervals drawn
    #[arg(long, value_name = "FILE", value_parser = page::path)]
    html: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

impl Trial {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let outcomes = self.outcomes.as_deref().map(Outcomes::read).transpose()?;
        let (days, prices) = (self.period.days(u32::MAX)?, settings.prices()?);
        let scope = Scope { days, principal: settings.named_principal(), conversation: None, prices: &prices };
        let trial = if self.trails.is_empty() {
            of_ledger(settings.ledger()?.as_ref(), &scope, outcomes.as_ref())?
        } else {
            let mut exports = Exports::new(&scope);
            self.trails.iter().try_for_each(|path| exports.read(path))?;
            let (conversations, notes) = exports.finish();
            trial::Trial::of(&conversations, outcomes.as_ref(), notes)
        };
        self.html.iter().try_for_each(|path| page::save(path, &trial.page()))?;
        if self.json { emit_json(&trial) } else { show(trial) }
    }
}

pub(super) fn of_ledger(
    ledger: Option<&Database>,
    scope: &Scope<'_>,
    outcomes: Option<&Outcomes>,
) -> anyhow::Result<trial::Trial> {
    let tallies = Tallies::read(ledger, scope, |trial| trial.is_some()).context("cannot read the ledger")?;
    let notes = tallies.is_one_replica().then(|| ONE_REPLICA.to_owned());
    Ok(trial::Trial::of(&tallies.into_vec(), outcomes, notes.into_iter().collect()))
}
