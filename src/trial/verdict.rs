//! What the arms' bills show so far, and the sentence that says it.

use serde::Serialize;

use super::interval::{Estimate, LEAST_DRAWS, Sample, Scale};
use super::measure::Arms;
use crate::view::counted;

/// A difference in the bill below this share is not worth waiting for.
const SMALL: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Verdict {
    NoTrial,
    TooEarly,
    Saves,
    CostsMore,
    /// Any difference is [small](SMALL).
    NoDifference,
}

/// The share of the control arm's bill.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Saved {
    pub percent: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// The verdict, and how many more conversations it needs. `holdout` is the share at which they are expected to come.
pub(super) fn judge(bills: &Arms<Sample>, holdout: Option<f64>) -> (Verdict, Option<usize>) {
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

pub(super) fn sentence(verdict: Verdict, saved: Saved, more_conversations: Option<usize>) -> String {
    let Saved { percent, low, high } = saved;
    let [percent, low, high] = [percent, low, high].map(Option::unwrap_or_default);
    let found = |way: &str, percent: f64, low: f64, high: f64| {
        format!(
            "Treated conversations cost {percent:.1}% {way} than those held out (95% interval: {low:.1}% to {high:.1}%)."
        )
    };
    match (verdict, more_conversations.map(|more| counted(more, "more conversation"))) {
        (Verdict::NoTrial, _) => "There are no conversations to compare: a trial starts with --holdout 50%.".into(),
        (Verdict::Saves, _) => found("less", percent, low, high),
        (Verdict::CostsMore, _) => found("more", -percent, -high, -low),
        (Verdict::NoDifference, _) => {
            format!(
                "No difference shows: treated conversations cost between {high:.1}% less and {:.1}% more.",
                low.abs()
            )
        }
        (Verdict::TooEarly, Some(more)) if saved.low.is_some() => {
            format!("It is too early to tell: about {more}.")
        }
        (Verdict::TooEarly, Some(more)) => format!("It is too early to tell: about {more} for a first interval."),
        (Verdict::TooEarly, None) => "It is too early to tell: an arm has cost nothing so far.".into(),
    }
}
