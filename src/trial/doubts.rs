//! What a trial leaves out, or knows less than exactly.

use crate::bill::Gap;
use crate::ledger::{Assignment, Tally};
use crate::view::counted;

/// What keeps a conversation out of the comparison, or makes its dollars less than exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    InBothArms,
    NotByChance,
    NoUsage,
    SomeWithoutUsage,
    Unpriced,
    Gap(Gap),
}

impl Doubt {
    pub fn about(tally: &Tally, trial: &Assignment) -> Vec<Self> {
        let doubts = [
            (tally.is_in_both_arms, Self::InBothArms),
            (trial.holdout <= 0.0 || trial.holdout >= 1.0, Self::NotByChance),
            (!tally.has_usage, Self::NoUsage),
            (tally.has_usage && tally.estimated_requests > 0, Self::SomeWithoutUsage),
            (tally.unpriced > 0.0, Self::Unpriced),
        ];
        let found = doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt));
        found.chain(tally.gaps.iter().map(Self::Gap)).collect()
    }

    pub fn excludes(self) -> bool {
        matches!(self, Self::InBothArms | Self::NotByChance | Self::NoUsage)
    }

    pub fn note(self, conversations: usize) -> String {
        let what = match self {
            Self::InBothArms => "had requests in both arms, as when replicas do not share a store",
            Self::NotByChance => "began under a holdout of 0% or 100%, so chance did not choose the arm",
            Self::NoUsage => "had no reply with usage",
            Self::SomeWithoutUsage => "had some replies with no usage: the dollars leave those out",
            Self::Unpriced => "named a model with no known price: a typical one stands in, unless you give --prices",
            Self::Gap(gap) => gap.remark(),
        };
        format!("{}{} {what}.", if self.excludes() { "Left out: " } else { "" }, counted(conversations, "conversation"))
    }
}

/// `matched` of the `compared` conversations are among the `given` outcomes.
pub(super) fn on_outcomes(matched: usize, compared: usize, given: usize) -> Vec<String> {
    let without = format!(
        "The success rate leaves out {} with no outcome, and is fair only if that has nothing to do with the arm.",
        counted(compared - matched, "conversation")
    );
    let unused = format!(
        "{} named no conversation of the trial: `wring log --by conversation` has their ids.",
        counted(given.saturating_sub(matched), "outcome")
    );
    [(matched < compared).then_some(without), (matched < given).then_some(unused)].into_iter().flatten().collect()
}
