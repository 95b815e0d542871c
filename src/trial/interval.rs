//! Intervals for the difference between two arms, which stay valid however often one looks.
//!
//! They are the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas ("Time-uniform central
//! limit theory and asymptotic confidence sequences"): the usual estimate, plus or minus a multiple of its standard
//! error. The multiple is 3 or more, where an interval for a single look has 1.96.
//!
//! That rests on a fair estimate of the variance, and a small arm of long-tailed costs often has too low a one, having
//! seen nothing of the tail. So an arm is never taken to vary less than both do together.

/// The chance that an interval ever misses the truth, in all the looks together. We promise 5%, and keep the rest in
/// hand because the variance is only estimated.
const ALPHA: f64 = 0.04;
/// The multiple is least at this [`information`]: 1,000 conversations, with half of them held out.
const TUNED_FOR: f64 = 250.0;
/// Added to the squared deviations, as if one more conversation had been off by one unit, or by the whole mean. A few
/// that are all alike then do not pass for certainty.
const PRIOR_SQUARES: f64 = 1.0;
/// An arm with fewer draws gives no interval.
pub const LEAST_DRAWS: usize = 10;

/// One measure in one arm.
///
/// It grows by draws, which are independent. A draw is one conversation, or all those of a launch that had to have one
/// arm. Its weight is one over the chance that it had of being in this arm.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    draws: usize,
    conversations: usize,
    weights: f64,
    total: f64,
    /// The sums of w²n², w²nx and w²x², where x is the total of a draw's n conversations.
    squares: [f64; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// The logarithm of the treated arm's mean over the control's.
    Ratio,
    /// The treated arm's mean less the control's.
    Difference,
}

/// How the treated arm differs from the control, on a [`Scale`].
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    standard_error: f64,
    information: f64,
}

impl Sample {
    pub fn add(&mut self, total: f64, conversations: usize, weight: f64) {
        let count = conversations as f64;
        self.draws += 1;
        self.conversations += conversations;
        self.weights += weight * count;
        self.total += weight * total;
        for (sum, product) in self.squares.iter_mut().zip([count * count, count * total, total * total]) {
            *sum += weight * weight * product;
        }
    }

    pub fn draws(&self) -> usize {
        self.draws
    }

    pub fn conversations(&self) -> usize {
        self.conversations
    }

    pub fn mean(&self) -> Option<f64> {
        (self.draws > 0).then(|| self.total / self.weights)
    }

    /// The number of equally weighted draws that would tell as much.
    fn size(&self) -> f64 {
        self.weights * self.weights / self.squares[0]
    }

    fn variance(&self, mean: f64) -> f64 {
        let [weights, values, squares] = self.squares;
        ((squares - 2.0 * mean * values) / weights + mean * mean).max(0.0)
    }
}

impl Scale {
    pub fn change(self, control: &Sample, treated: &Sample) -> Option<f64> {
        let (control, treated) = (control.mean()?, treated.mean()?);
        Some(if self == Self::Ratio { (treated / control).ln() } else { treated - control }).filter(|it| it.is_finite())
    }
}

impl Estimate {
    /// `None` if an arm is too small, or if a ratio has a mean of zero.
    pub fn of(control: &Sample, treated: &Sample, scale: Scale) -> Option<Self> {
        let (arms, means) = ([control, treated], [control.mean()?, treated.mean()?]);
        let value = scale.change(control, treated).filter(|_| control.draws.min(treated.draws) >= LEAST_DRAWS)?;
        let units = if scale == Scale::Ratio { means } else { [1.0; 2] };
        let sizes = arms.map(Sample::size);
        let variances = [0, 1].map(|arm| arms[arm].variance(means[arm]) / units[arm].powi(2));
        let squares = PRIOR_SQUARES + sizes[0] * variances[0] + sizes[1] * variances[1];
        let pooled = squares / (sizes[0] + sizes[1] - 2.0).max(1.0);
        let variance: f64 = [0, 1].map(|arm| variances[arm].max(pooled) / sizes[arm]).iter().sum();
        Some(Self { value, standard_error: variance.sqrt(), information: information(sizes) })
    }

    pub fn interval(&self) -> [f64; 2] {
        let margin = self.margin_after(1.0);
        [self.value - margin, self.value + margin]
    }

    /// How many times today's conversations would bring the interval within `margin` of the estimate.
    pub fn growth_for(&self, margin: f64) -> f64 {
        let mut growths = std::iter::successors(Some(1.0), |growth| Some(growth * 1.02_f64)).take(2_000);
        growths.find(|&growth| self.margin_after(growth) <= margin).unwrap_or(f64::MAX)
    }

    fn margin_after(&self, growth: f64) -> f64 {
        let surprise = -2.0 * ALPHA.ln();
        let time = self.information * growth * (surprise + (surprise + 1.0).ln()) / TUNED_FOR;
        let multiple = (2.0 * (time + 1.0) / time * ((time + 1.0).sqrt() / ALPHA).ln()).sqrt();
        multiple * self.standard_error / growth.sqrt()
    }
}

/// The size of one sample whose mean would be as precise as the difference between these two.
fn information([control, treated]: [f64; 2]) -> f64 {
    control * treated / (control + treated)
}
