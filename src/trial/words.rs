//! A trial in words, and as a table for a terminal.

use std::fmt;

use super::Trial;
use super::measure::{Arms, Measure, Name, Unit};
use crate::view::{BOLD, DIM, Table, YELLOW, counted, dollars, number, printable};

pub(super) const HEADINGS: [&str; 5] = ["for a conversation", "control", "treated", "change", "95% interval"];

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
