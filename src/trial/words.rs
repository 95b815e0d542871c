//! A trial in words, and as a table for a terminal.

use std::fmt;

use super::{Arms, Measure, Name, Saved, Trial, Unit, Verdict};
use crate::bill::Gap;
use crate::ledger::{Assignment, Tally};
use crate::view::{BOLD, DIM, Table, YELLOW, counted, dollars, number, printable};

pub(super) const HEADINGS: [&str; 5] = ["for a conversation", "control", "treated", "change", "95% interval"];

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

pub(super) fn sentence(trial: &Trial) -> String {
    let Saved { percent, low, high } = trial.saved;
    let [percent, low, high] = [percent, low, high].map(Option::unwrap_or_default);
    let found = |way: &str, percent: f64, low: f64, high: f64| {
        format!(
            "Treated conversations cost {percent:.1}% {way} than those held out (95% interval: {low:.1}% to {high:.1}%)."
        )
    };
    match (trial.verdict, trial.more_conversations.map(|more| counted(more, "more conversation"))) {
        (Verdict::NoTrial, _) => "There are no conversations to compare: a trial starts with --holdout 50%.".into(),
        (Verdict::Saves, _) => found("less", percent, low, high),
        (Verdict::CostsMore, _) => found("more", -percent, -high, -low),
        (Verdict::NoDifference, _) => {
            format!(
                "No difference shows: treated conversations cost between {high:.1}% less and {:.1}% more.",
                low.abs()
            )
        }
        (Verdict::TooEarly, Some(more)) if trial.saved.low.is_some() => {
            format!("It is too early to tell: about {more}.")
        }
        (Verdict::TooEarly, Some(more)) => format!("It is too early to tell: about {more} for a first interval."),
        (Verdict::TooEarly, None) => "It is too early to tell: an arm has cost nothing so far.".into(),
    }
}

impl Trial {
    /// What was compared with what.
    pub(super) fn scope(&self) -> Vec<String> {
        let Arms { control, treated } = self.conversations;
        let arms = format!("{} held out and {} treated.", counted(control, "conversation"), number(treated));
        let shared = self.shared.iter().map(|it| printable(it)).collect::<Vec<_>>().join(", ");
        let shared = format!("Both arms share the following, whose effect does not show here: {shared}.");
        [arms].into_iter().chain((!self.shared.is_empty()).then_some(shared)).collect()
    }
}

impl Measure {
    /// One for each of [`HEADINGS`].
    pub(super) fn cells(&self) -> [String; 5] {
        let (label, mean): (_, fn(f64) -> String) = match self.name {
            Name::Dollars => ("dollars", dollars),
            Name::Requests => ("requests", |mean| format!("{mean:.1}")),
            Name::OutputTokens => ("output tokens", |mean| number(mean.round())),
            Name::Retrievals => ("retrievals", |mean| format!("{mean:.2}")),
            Name::RepeatedCalls => ("repeated calls", |mean| format!("{mean:.2}")),
            Name::FailedCalls => ("failed calls", |mean| format!("{mean:.2}")),
            Name::Success => ("success", |rate| format!("{:.1}%", 100.0 * rate)),
        };
        let change = |change: f64| match self.unit {
            Unit::Percent => format!("{change:+.1}%"),
            Unit::PerConversation => format!("{change:+.2}"),
            Unit::Points => format!("{change:+.1} pt"),
        };
        let interval = self.low.zip(self.high).map(|(low, high)| format!("{} to {}", change(low), change(high)));
        let Arms { control, treated } = self.means;
        [Some(label.into()), control.map(mean), treated.map(mean), self.change.map(change), interval]
            .map(|cell| cell.unwrap_or_else(|| "-".into()))
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{BOLD}{}{BOLD:#}", self.sentence)?;
        if self.has_begun() {
            self.scope().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{YELLOW}{}{YELLOW:#}", printable(note)))?;
        if self.has_begun() {
            let mut table = Table::new(&HEADINGS);
            self.measures.iter().for_each(|measure| table.row(measure.cells()));
            writeln!(f, "{table}{DIM}The intervals hold however often you look, and whenever you stop.{DIM:#}")?;
        }
        Ok(())
    }
}
