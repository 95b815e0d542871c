//! `wring trial`: what the conversations that we treated were billed, against those that were held out.
//!
//! Nothing here rests on our own idea of what a request would have cost. Each conversation is one observation of each
//! `measure`, `interval` compares the arms, `verdict` judges their bills, and `words` and `page` show it all.

mod doubts;
mod exports;
mod interval;
mod measure;
mod outcomes;
mod page;
#[cfg(test)]
mod tests;
mod verdict;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::doubts::{Doubt, on_outcomes};
pub use self::exports::Exports;
use self::interval::Sample;
use self::measure::{Arms, Measure, Name};
pub use self::outcomes::Outcomes;
use self::verdict::{Saved, Verdict, judge, sentence};
use crate::ledger::Tally;

/// Its JSON is that of `wring trial --json`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    sentence: String,
    verdict: Verdict,
    saved: Saved,
    /// Until there is likely to be a first interval, or else a verdict.
    more_conversations: Option<usize>,
    conversations: Arms<usize>,
    measures: Vec<Measure>,
    /// What both arms get, and so is not measured.
    shared: BTreeSet<String>,
    notes: Vec<String>,
}

impl Trial {
    /// `notes` are the caller's own, on where the conversations come from.
    pub fn of(conversations: &[Tally], outcomes: Option<&Outcomes>, mut notes: Vec<String>) -> Self {
        let (mut compared, mut doubts) = (Vec::new(), BTreeMap::<_, usize>::new());
        for (tally, trial) in conversations.iter().filter_map(|tally| Some((tally, tally.trial.as_ref()?))) {
            let found = Doubt::about(tally, trial);
            found.iter().for_each(|doubt| *doubts.entry(*doubt).or_default() += 1);
            if !found.iter().any(|doubt| doubt.excludes()) {
                compared.push((tally, trial));
            }
        }
        notes.extend(doubts.into_iter().map(|(doubt, count)| doubt.note(count)));

        compared.sort_by_key(|(_, trial)| (trial.launch, trial.arm));
        let samples = |name: Name| {
            let mut arms = Arms::<Sample>::default();
            for draw in compared.chunk_by(|(_, a), (_, b)| a.launch.is_some() && (a.launch, a.arm) == (b.launch, b.arm))
            {
                let values: Vec<_> = draw.iter().filter_map(|(tally, _)| name.value(tally, outcomes)).collect();
                arms.add(&values, draw[0].1);
            }
            arms
        };
        if let Some(outcomes) = outcomes {
            let Arms { control, treated } = samples(Name::Success);
            notes.extend(on_outcomes(
                control.conversations() + treated.conversations(),
                compared.len(),
                outcomes.len(),
            ));
        }
        let names = Name::ALL.into_iter().filter(|name| *name != Name::Success || outcomes.is_some());
        let measures: Vec<_> = names.map(|name| Measure::of(name, &samples(name))).collect();

        let bills = samples(Name::Dollars);
        let latest = compared.iter().max_by_key(|(tally, _)| tally.first);
        let (verdict, more_conversations) = judge(&bills, latest.map(|(_, trial)| trial.holdout));
        let [percent, low, high] =
            [measures[0].change, measures[0].high, measures[0].low].map(|it| it.map(|it| 0.0 - it));
        let saved = Saved { percent, low, high };
        Self {
            sentence: sentence(verdict, saved, more_conversations),
            verdict,
            saved,
            more_conversations,
            conversations: Arms { control: bills.control.conversations(), treated: bills.treated.conversations() },
            measures,
            shared: compared.iter().flat_map(|(_, trial)| trial.shared.iter().cloned()).collect(),
            notes,
        }
    }

    /// Whether any conversation was compared.
    pub fn has_begun(&self) -> bool {
        self.verdict != Verdict::NoTrial
    }

    pub fn sentence(&self) -> &str {
        &self.sentence
    }
}
