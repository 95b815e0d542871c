//! When a batch is made, and how far back it goes.

use std::sync::Arc;

use super::relevance::{Activity, Standing};
use super::{Age, Profile};
use crate::block::Kind;
use crate::engines::Sent;

/// A conversation is taken to go on for four fifths as long as it has lasted, and for no more turns than this.
const HORIZON: usize = 50;
/// A batch waits until carrying its results has cost this share of making it. That keeps batches rare, and spares a
/// conversation that is about to end.
const PATIENCE: f64 = 0.3;
/// A batch that is made for the budget goes down to this share of it, so that the next turn needs none.
const BUDGET_SHARE: (usize, usize) = (3, 4);
/// How many of the newest results that could still go are looked at on each turn. It keeps the replay linear.
const REVIEWED: usize = 512;

/// A conversation, replayed up to some turn.
pub struct Timeline<'a> {
    options: &'a Age,
    sent: &'a [Sent],
    activity: Activity,
    states: Vec<State>,
    /// The tokens before each entry so far, and after the last.
    before: Vec<usize>,
    /// Where the newest turn starts. All that is before it is in the provider's cache.
    cached: usize,
    /// The results that have not gone and could, oldest first.
    candidates: Vec<usize>,
    /// What has been paid since the last batch to carry results that could have gone.
    waste: f64,
}

#[derive(Default)]
struct State {
    is_retired: bool,
    /// The entries that refer to it.
    referrers: Vec<usize>,
}

impl<'a> Timeline<'a> {
    pub fn new(options: &'a Age, sent: &'a [Sent]) -> Self {
        let (activity, states, candidates) = Default::default();
        Self { options, sent, activity, states, before: vec![0], cached: 0, candidates, waste: 0.0 }
    }

    pub fn total(&self) -> usize {
        self.before[self.states.len()]
    }

    pub fn stubs(&self) -> Vec<(usize, Arc<str>)> {
        let retired = (0..self.states.len()).filter(|&index| self.states[index].is_retired);
        retired.filter_map(|index| Some((index, Profile::of(self.sent[index].shown.as_ref()?).words.clone()))).collect()
    }

    /// Takes in the next turn's entries.
    pub fn advance(&mut self, count: usize) {
        self.cached = self.states.len();
        for (index, entry) in self.sent.iter().enumerate().skip(self.cached).take(count) {
            self.before.push(self.total() + entry.tokens);
            self.states.push(State::default());
            entry.targets.iter().for_each(|&target| self.states[target].referrers.push(index));
            let Some(shown) = &entry.shown else { continue };
            self.activity.note(shown, entry.turn);
            // A reference may be smaller than its stub, and must still go with its target.
            if entry.open && shown.kind != Some(Kind::Verbatim) && (self.saving(index) > 0 || !entry.targets.is_empty())
            {
                self.candidates.push(index);
            }
        }
    }

    /// Makes a batch at this turn if the budget needs one, or if one pays.
    pub fn review(&mut self, turn: usize) {
        if let Some(budget) = self.options.budget.filter(|&budget| self.total() > budget) {
            let roomy = budget / BUDGET_SHARE.1 * BUDGET_SHARE.0;
            for (worst, goal) in [(Standing::Done, 0), (Standing::Idle, roomy), (Standing::SetAside, budget)] {
                let batch = self.oldest(&self.free(turn, worst), self.total().saturating_sub(goal));
                self.retire(&batch);
            }
            return;
        }
        let free = self.free(turn, Standing::Done);
        let Some((count, saved, cost)) = self.best_batch(&free, turn) else { return };
        self.waste += self.options.cache_read * saved as f64;
        if self.waste >= PATIENCE * cost {
            self.retire(&free[..count]);
        }
    }

    /// The results that stand no better than `worst` and that nothing staying refers to, newest first.
    fn free(&self, turn: usize, worst: Standing) -> Vec<usize> {
        let mut free: Vec<usize> = Vec::new();
        for &index in self.candidates.iter().rev().take(REVIEWED) {
            let Sent { shown: Some(ref shown), turn: then, .. } = self.sent[index] else { continue };
            let goes =
                |other: &usize| self.states[*other].is_retired || free.binary_search_by(|it| other.cmp(it)).is_ok();
            if self.activity.standing(self.options, shown, then, turn) <= worst
                && self.states[index].referrers.iter().all(goes)
            {
                free.push(index);
            }
        }
        free
    }

    /// How many of `free` to take for the most gain, the tokens that this saves, and its cost. Going further back saves
    /// more on every later turn, but all that stays after the oldest stub is written to the cache again.
    fn best_batch(&self, free: &[usize], turn: usize) -> Option<(usize, usize, f64)> {
        let Age { cache_read, cache_write, .. } = *self.options;
        let turns = (turn * 4 / 5).min(HORIZON) + 1;
        let (mut best, mut best_gain, mut saved) = (None, 0.0, 0);
        for (taken, &index) in free.iter().enumerate() {
            saved += self.saving(index);
            let rewritten = (self.before[self.cached] - self.before[index]).saturating_sub(saved);
            let cost = (cache_write - cache_read) * rewritten as f64;
            let gain = cache_read * (saved * turns) as f64 - cost;
            if gain > best_gain {
                (best, best_gain) = (Some((taken + 1, saved, cost)), gain);
            }
        }
        best
    }

    /// The oldest of `free` that together save `wanted` tokens, with all that refers to them.
    fn oldest(&self, free: &[usize], wanted: usize) -> Vec<usize> {
        let (mut batch, mut saved) = (Vec::new(), 0);
        let mut pulled = foldhash::HashSet::default();
        for &index in free.iter().rev() {
            if saved < wanted || pulled.contains(&index) {
                saved += self.saving(index);
                pulled.extend(self.states[index].referrers.iter().copied());
                batch.push(index);
            }
        }
        batch
    }

    fn retire(&mut self, batch: &[usize]) {
        let Some(&first) = batch.iter().min() else { return };
        batch.iter().for_each(|&index| self.states[index].is_retired = true);
        self.candidates.retain(|&index| !self.states[index].is_retired);
        for index in first..self.states.len() {
            let saved = if self.states[index].is_retired { self.saving(index) } else { 0 };
            self.before[index + 1] = self.before[index] + self.sent[index].tokens - saved;
        }
        self.waste = 0.0;
    }

    fn saving(&self, index: usize) -> usize {
        let entry = &self.sent[index];
        entry.shown.as_ref().map_or(0, |shown| entry.tokens.saturating_sub(Profile::of(shown).stub_tokens))
    }
}
