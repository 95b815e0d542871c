//! What is compared between the arms, and in which unit.

use serde::Serialize;

use super::Outcomes;
use super::interval::{Estimate, Sample, Scale};
use crate::ledger::{Arm, Assignment, Tally};
use crate::view::millionths;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(super) struct Arms<T> {
    pub control: T,
    pub treated: T,
}

#[derive(Debug, Serialize)]
pub(super) struct Measure {
    pub name: Name,
    /// For a conversation.
    #[serde(flatten)]
    pub means: Arms<Option<f64>>,
    /// Of the treated arm against the control, and its interval.
    pub change: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Name {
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
pub(super) enum Unit {
    Percent,
    /// For counts that are often zero in a whole arm, and so have no ratio.
    PerConversation,
    /// Hundredths of a rate.
    Points,
}

impl Arms<Sample> {
    /// Adds the conversations of one draw. The weights make each arm stand for all conversations, whatever share each
    /// was drawn with.
    pub fn add(&mut self, values: &[f64], trial: &Assignment) {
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
    pub const ALL: [Self; 7] = [
        Self::Dollars,
        Self::Requests,
        Self::OutputTokens,
        Self::Retrievals,
        Self::RepeatedCalls,
        Self::FailedCalls,
        Self::Success,
    ];

    pub fn value(self, tally: &Tally, outcomes: Option<&Outcomes>) -> Option<f64> {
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

    pub fn unit(self) -> Unit {
        match self {
            Self::Dollars | Self::Requests | Self::OutputTokens => Unit::Percent,
            Self::Retrievals | Self::RepeatedCalls | Self::FailedCalls => Unit::PerConversation,
            Self::Success => Unit::Points,
        }
    }
}

impl Measure {
    pub fn of(name: Name, Arms { control, treated }: &Arms<Sample>) -> Self {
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
