//! A session as it would have gone, had Codex's repeated polls waited longer.

use crate::bill::Tokens;
use crate::replay::session::Step;
use crate::request::polls::Waits;

#[derive(Default)]
pub struct Outcome {
    pub saved: f64,
    /// The requests whose reply was a poll and nothing else, and those of them that would not have been made.
    pub polls: usize,
    pub spared: usize,
}

impl Outcome {
    pub fn add(&mut self, steps: &[Step]) {
        self.polls += steps.iter().filter(|step| step.poll.is_some()).count();
        // A poll lasts until the next request, so the last step has no duration.
        let timed: Vec<_> = steps.windows(2).map(|pair| (&pair[0], pair[1].idle_seconds)).collect();
        let target = |step: &Step| step.poll.as_ref().map(|poll| poll.target.clone());
        timed.chunk_by(|a, b| target(a.0) == target(b.0)).for_each(|run| self.add_run(run));
    }

    /// `run` is polls in a row of one command, each with its seconds. Once the longer waits have covered the time that
    /// the whole run took, the rest of it is spared.
    fn add_run(&mut self, run: &[(&Step, f64)]) {
        let (mut waits, mut left) = (Waits::default(), run.iter().map(|(_, seconds)| seconds).sum::<f64>());
        if left <= 0.0 {
            // The log has no times.
            return;
        }
        for (step, seconds) in run {
            let Some(poll) = &step.poll else { return };
            if left <= 0.0 {
                // What the request added to the context would have come with a later one.
                let Tokens { cache_read, output, .. } = step.shortened.tokens;
                self.saved += step.price().of(Tokens::CACHE_READ * cache_read + Tokens::OUTPUT * output);
                self.spared += 1;
            }
            left -= seconds + (waits.add(poll) - poll.wait) as f64 / 1000.0;
        }
    }
}
