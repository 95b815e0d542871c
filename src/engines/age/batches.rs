//! Whether this turn makes a batch of stubs, and how far back it goes.

use super::relevance::{Activity, Standing};
use super::{Age, Profile};
use crate::block::Kind;
use crate::engines::Past;

/// A conversation is taken to go on for four fifths as long as it has lasted, and for no more turns than this.
const HORIZON: usize = 30;
/// While the cache is warm, a batch waits until carrying its results has cost this share of making it. That keeps
/// batches rare, and spares a conversation that is about to end.
const PATIENCE: f64 = 0.4;
/// A batch that is made for the budget goes down to this share of it, so that the next turn needs none.
const BUDGET_SHARE: (usize, usize) = (3, 4);

/// The results that go on this turn.
pub struct Batch<'a> {
    options: &'a Age,
    past: &'a Past,
    /// For each entry. `None` for one that cannot go.
    standings: Vec<Option<Standing>>,
    /// For each entry, those that refer to it.
    referrers: Vec<Vec<usize>>,
    goes: Vec<bool>,
    /// The tokens of the request, without what goes.
    pub tokens: usize,
}

impl<'a> Batch<'a> {
    /// An empty batch.
    pub fn new(options: &'a Age, past: &'a Past) -> Self {
        let activity = Activity::of(past);
        let mut referrers = vec![Vec::new(); past.sent.len()];
        let mut standings = Vec::with_capacity(past.sent.len());
        for (index, entry) in past.sent.iter().enumerate() {
            entry.targets.iter().for_each(|&target| referrers[target].push(index));
            let result =
                entry.shown.as_deref().filter(|it| entry.open && it.kind.is_some_and(|kind| kind != Kind::Verbatim));
            // A reference may be smaller than its stub, and must still go with its target.
            let candidate =
                result.filter(|shown| entry.tokens > Profile::of(shown).stub_tokens || !entry.targets.is_empty());
            standings.push(candidate.map(|shown| activity.standing(options, shown, entry.turn)));
        }
        let tokens = past.sent.iter().map(|entry| entry.tokens).sum();
        Self { options, past, standings, referrers, goes: vec![false; past.sent.len()], tokens }
    }

    pub fn results(&self) -> impl Iterator<Item = usize> {
        (0..self.goes.len()).filter(|&index| self.goes[index])
    }

    /// Takes what the budget needs, or else what pays.
    pub fn fill(&mut self) {
        match self.options.budget.filter(|&budget| self.tokens > budget) {
            Some(budget) => {
                let roomy = budget / BUDGET_SHARE.1 * BUDGET_SHARE.0;
                for (worst, goal) in [(Standing::DONE, 0), (Standing::Idle, roomy), (Standing::SetAside, budget)] {
                    self.take(&self.oldest(&self.free(worst), self.tokens.saturating_sub(goal)));
                }
            }
            None => {
                let free = self.free(Standing::DONE);
                self.take(&free[..self.most_gainful(&free)]);
            }
        }
    }

    /// The results that stand no better than `worst` and that nothing staying refers to, newest first.
    fn free(&self, worst: Standing) -> Vec<usize> {
        let mut may_go = self.goes.clone();
        let mut is_free = |&index: &usize| {
            let is_spare = !self.goes[index] && self.standings[index].is_some_and(|standing| standing <= worst);
            let is_free = is_spare && self.referrers[index].iter().all(|&referrer| may_go[referrer]);
            may_go[index] |= is_free;
            is_free
        };
        (0..self.goes.len()).rev().filter(&mut is_free).collect()
    }

    /// How many of `free` to take. Going further back saves more on every later turn, but all that stays after the oldest
    /// stub is written to the cache again, unless the cache has expired anyway.
    fn most_gainful(&self, free: &[usize]) -> usize {
        let (Age { cache_read, cache_write, .. }, Past { sent, turn, warm_chance, .. }) = (self.options, self.past);
        let turns_left = (turn * 4 / 5).min(HORIZON) + 1;
        // The newest turn is not in the cache yet.
        let mut cached = sent.partition_point(|entry| entry.turn < *turn);
        let (mut saved, mut carried, mut after) = (0, 0, 0);
        let (mut best, mut best_gain, mut has_waited) = (0, 0.0, false);
        for (taken, &index) in free.iter().enumerate() {
            saved += self.saving(index);
            if let Some(Standing::Done { since }) = self.standings[index] {
                carried += self.saving(index) * (turn + 1).saturating_sub(since);
            }
            after += sent[index.min(cached)..cached].iter().map(|entry| entry.tokens).sum::<usize>();
            cached = cached.min(index);
            let cost = warm_chance * (cache_write - cache_read) * after.saturating_sub(saved) as f64;
            let gain =
                cache_read * (saved * turns_left) as f64 + (1.0 - warm_chance) * cache_write * saved as f64 - cost;
            if gain > best_gain {
                (best, best_gain, has_waited) = (taken + 1, gain, cache_read * carried as f64 >= PATIENCE * cost);
            }
        }
        if has_waited || *warm_chance < 1.0 { best } else { 0 }
    }

    /// The oldest of `free` that together save `wanted` tokens, with all that refers to them.
    fn oldest(&self, free: &[usize], wanted: usize) -> Vec<usize> {
        let (mut batch, mut saved) = (Vec::new(), 0);
        let mut pulled = foldhash::HashSet::default();
        for &index in free.iter().rev() {
            if saved < wanted || pulled.contains(&index) {
                saved += self.saving(index);
                pulled.extend(self.referrers[index].iter().copied());
                batch.push(index);
            }
        }
        batch
    }

    fn take(&mut self, results: &[usize]) {
        for &index in results {
            self.goes[index] = true;
            self.tokens = self.tokens - self.past.sent[index].tokens + self.stub_tokens(index);
        }
    }

    fn saving(&self, index: usize) -> usize {
        self.past.sent[index].tokens.saturating_sub(self.stub_tokens(index))
    }

    fn stub_tokens(&self, index: usize) -> usize {
        self.past.sent[index].shown.as_ref().map_or(0, |shown| Profile::of(shown).stub_tokens)
    }
}
