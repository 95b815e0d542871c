//! Where a counter or a clock leaves its usual pace. Both rows of such a step are unusual.

use crate::text::group;

/// Fewer steps than this show no pace.
const FEWEST_STEPS: usize = 20;
/// How many odd steps of one column are given.
const MOST_ODD_STEPS: usize = 6;
/// Clocks that print whole seconds jitter by less than this many.
const SHORTEST_PAUSE: f64 = 2.0;

#[derive(Clone, Copy)]
struct Step {
    size: f64,
    /// Its place among the column's values, counted from 1.
    place: usize,
    rows: [usize; 2],
}

/// The rows around each place where a number that otherwise only rises, or only falls, skips or resets.
pub(super) fn skips(numbers: &[(f64, usize)]) -> Vec<usize> {
    let steps = || steps(numbers).filter(|step| step.size != 0.0);
    // Most columns rise and fall freely, which is quicker to see than their pace.
    let (rises, all) = steps().fold((0, 0), |(rises, all), step| (rises + usize::from(step.size > 0.0), all + 1));
    if rises.min(all - rises) > all / 20 {
        return Vec::new();
    }
    let Some(pace) = Pace::of(steps()).filter(|pace| pace.low * pace.high > 0.0) else { return Vec::new() };
    let is_reset = |step: &Step| step.size * pace.low < 0.0;
    let odd: Vec<_> = steps().filter(|step| pace.excess(step) > 0.0 || is_reset(step)).collect();
    // A step away and straight back is one stray value, and its neighbours are not unusual.
    let (strays, lone): (Vec<_>, Vec<_>) =
        (odd.chunk_by(|a, b| a.place + 1 == b.place && is_reset(a) != is_reset(b))).partition(|steps| steps.len() > 1);
    let strays = strays.iter().flat_map(|steps| &steps[1..]).map(|step| Step { rows: [step.rows[1]; 2], ..*step });
    // A step that keeps coming back, as where a counter wraps around, is part of the pace.
    let is_regular = |same: &Vec<Step>| {
        let period = same.get(1).map(|second| second.place - same[0].place);
        let is_even = same.windows(2).all(|pair| Some(pair[1].place - pair[0].place) == period);
        let most = if is_reset(&same[0]) { MOST_ODD_STEPS } else { 4 * MOST_ODD_STEPS };
        same.len() > most || is_even && (same.len() > 2 || period == Some(same[0].place))
    };
    let sorts =
        group(lone.iter().map(|steps| ((!is_reset(&steps[0])).then_some((steps[0].size as f32).to_bits()), steps[0])));
    pace.largest(sorts.into_iter().filter(|same| !is_regular(same)).flatten().chain(strays))
}

/// The rows around each place where times, in seconds and with their rows, are much further apart than usual.
pub(crate) fn pauses(times: &[(f64, usize)]) -> Vec<usize> {
    let Some(pace) = Pace::of(steps(times)) else { return Vec::new() };
    pace.largest(steps(times).filter(|step| pace.excess(step) > 0.0 && step.size.abs() > SHORTEST_PAUSE))
}

fn steps(values: &[(f64, usize)]) -> impl Iterator<Item = Step> {
    let step = |(place, pair): (usize, &[(f64, usize)])| Step {
        size: pair[1].0 - pair[0].0,
        place,
        rows: [pair[1].1, pair[0].1],
    };
    (1..).zip(values.windows(2)).map(step)
}

/// The range of the middle nine tenths of the steps.
struct Pace {
    low: f64,
    high: f64,
}

impl Pace {
    fn of(steps: impl Iterator<Item = Step>) -> Option<Self> {
        let mut sizes: Vec<_> = steps.map(|step| step.size).collect();
        let (count, tail) = (sizes.len(), sizes.len() / 20);
        let mut nth = |at: usize| *sizes.select_nth_unstable_by(at, f64::total_cmp).1;
        (count >= FEWEST_STEPS).then(|| Self { low: nth(tail), high: nth(count - 1 - tail) })
    }

    /// How far a step is beyond what chance explains. At an even pace, one missed beat is.
    fn excess(&self, step: &Step) -> f64 {
        let reach = (10.0 * (self.high - self.low)).max(self.high.abs() / 2.0);
        (self.low - step.size).max(step.size - self.high) - reach
    }

    fn largest(&self, steps: impl Iterator<Item = Step>) -> Vec<usize> {
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by(|a, b| self.excess(b).total_cmp(&self.excess(a)));
        steps.iter().take(MOST_ODD_STEPS).flat_map(|step| step.rows).collect()
    }
}
