//! `wring trial`: what the conversations that we treated were billed, against those that were held out.
//!
//! Nothing here rests on our own idea of what a request would have cost. Each conversation is one observation of each
//! measure, `interval` compares the arms, and `words` and `page` say what came of it.

mod exports;
mod interval;
mod outcomes;
mod page;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::exports::Exports;
use self::interval::{Estimate, LEAST_DRAWS, Sample, Scale};
pub use self::outcomes::Outcomes;
use self::words::Doubt;
use crate::ledger::{Arm, Assignment, Tally};
use crate::view::millionths;

/// A difference in the bill below this share is not worth waiting for.
const SMALL: f64 = 0.1;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    NoTrial,
    TooEarly,
    Saves,
    CostsMore,
    /// Any difference is [small](SMALL).
    NoDifference,
}

/// The share of the control arm's bill.
#[derive(Debug, Clone, Copy, Serialize)]
struct Saved {
    percent: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
struct Arms<T> {
    control: T,
    treated: T,
}

#[derive(Debug, Serialize)]
struct Measure {
    name: Name,
    /// For a conversation.
    #[serde(flatten)]
    means: Arms<Option<f64>>,
    /// Of the treated arm against the control, and its interval.
    change: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Name {
    Dollars,
    Requests,
    OutputTokens,
    Retrievals,
    RepeatedCalls,
    FailedCalls,
    Success,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Unit {
    Percent,
    /// For counts that are often zero in a whole arm, and so have no ratio.
    PerConversation,
    /// Hundredths of a rate.
    Points,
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
            notes.extend(words::on_outcomes(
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
        let trial = Self {
            sentence: String::new(),
            verdict,
            saved: Saved { percent, low, high },
            more_conversations,
            conversations: Arms { control: bills.control.conversations(), treated: bills.treated.conversations() },
            measures,
            shared: compared.iter().flat_map(|(_, trial)| trial.shared.iter().cloned()).collect(),
            notes,
        };
        Self { sentence: words::sentence(&trial), ..trial }
    }

    /// Whether any conversation was compared.
    pub fn has_begun(&self) -> bool {
        self.verdict != Verdict::NoTrial
    }

    pub fn sentence(&self) -> &str {
        &self.sentence
    }
}

/// The verdict, and how many more conversations it needs. `holdout` is the share at which they are expected to come.
fn judge(bills: &Arms<Sample>, holdout: Option<f64>) -> (Verdict, Option<usize>) {
    let Some(holdout) = holdout else { return (Verdict::NoTrial, None) };
    let Arms { control, treated } = bills;
    let Some(estimate) = Estimate::of(control, treated, Scale::Ratio) else {
        let missing = |arm: &Sample, chance: f64| LEAST_DRAWS.saturating_sub(arm.draws()) as f64 / chance;
        let more = missing(control, holdout).max(missing(treated, 1.0 - holdout));
        return (Verdict::TooEarly, (more > 0.0).then(|| roughly(more)));
    };
    let small = SMALL.ln_1p();
    match estimate.interval() {
        [_, high] if high < 0.0 => (Verdict::Saves, None),
        [low, _] if low > 0.0 => (Verdict::CostsMore, None),
        [low, high] if low.exp_m1() > -SMALL && high < small => (Verdict::NoDifference, None),
        _ => {
            // If the estimate stays where it is, the interval must shrink until it leaves out zero, or all but what is small.
            let distance = estimate.value.abs();
            let growth = estimate.growth_for(distance.max(small - distance));
            (
                Verdict::TooEarly,
                Some(roughly((growth - 1.0) * (control.conversations() + treated.conversations()) as f64)),
            )
        }
    }
}

/// Rounds up to two digits.
fn roughly(count: f64) -> usize {
    let step = 10_f64.powi((count.max(10.0).log10() as i32) - 1);
    ((count / step).ceil() * step).max(1.0) as usize
}

impl Arms<Sample> {
    /// Adds the conversations of one draw. The weights make each arm stand for all conversations, whatever share each
    /// was drawn with.
    fn add(&mut self, values: &[f64], trial: &Assignment) {
        let (arm, chance) = match trial.arm {
            Arm::Control => (&mut self.control, trial.holdout),
            Arm::Treated => (&mut self.treated, 1.0 - trial.holdout),
        };
        if !values.is_empty() {
            arm.add(values.iter().sum(), values.len(), chance.recip());
        }
    }
}

impl Name {
    const ALL: [Self; 7] = [
        Self::Dollars,
        Self::Requests,
        Self::OutputTokens,
        Self::Retrievals,
        Self::RepeatedCalls,
        Self::FailedCalls,
        Self::Success,
    ];

    fn value(self, tally: &Tally, outcomes: Option<&Outcomes>) -> Option<f64> {
        Some(match self {
            Self::Dollars => tally.paid + tally.unpriced,
            Self::Requests => tally.requests as f64,
            Self::OutputTokens => tally.output_tokens as f64,
            Self::Retrievals => tally.calls.retrievals as f64,
            Self::RepeatedCalls => tally.calls.repeated as f64,
            Self::FailedCalls => tally.calls.failed as f64,
            Self::Success => u8::from(outcomes?.succeeded(&tally.conversation)?).into(),
        })
    }

    fn unit(self) -> Unit {
        match self {
            Self::Dollars | Self::Requests | Self::OutputTokens => Unit::Percent,
            Self::Retrievals | Self::RepeatedCalls | Self::FailedCalls => Unit::PerConversation,
            Self::Success => Unit::Points,
        }
    }
}

impl Measure {
    fn of(name: Name, Arms { control, treated }: &Arms<Sample>) -> Self {
        let unit = name.unit();
        let scale = if unit == Unit::Percent { Scale::Ratio } else { Scale::Difference };
        let in_unit = |value: f64| {
            let value = match unit {
                Unit::Percent => 100.0 * value.exp_m1(),
                Unit::PerConversation => value,
                Unit::Points => 100.0 * value.clamp(-1.0, 1.0),
            };
            millionths(value)
        };
        let interval = Estimate::of(control, treated, scale).map(|estimate| estimate.interval().map(in_unit));
        Self {
            name,
            means: Arms { control: control.mean().map(millionths), treated: treated.mean().map(millionths) },
            change: scale.change(control, treated).map(in_unit),
            low: interval.map(|[low, _]| low),
            high: interval.map(|[_, high]| high),
            unit,
        }
    }
}
