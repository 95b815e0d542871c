//! What a stage did with a block, and if nothing, why.

use super::Graph;
use super::draft::{Draft, Refusal, Step};
use crate::block::{Block, Kind};
use crate::engines::Engine;

#[derive(Debug)]
pub enum Verdict<'a> {
    Changed(&'a Step),
    /// The engine proposed a text, which was not taken.
    Refused(Refusal),
    Disabled,
    /// No engine may touch the block.
    Verbatim,
    /// The stage's `when` does not hold.
    NotPicked,
    /// The engine leaves blocks of this kind, origin or size to others.
    NotWanted,
    /// The engine replaces old results, and has left this one.
    NotAged,
    NothingFound {
        may_cut: bool,
    },
}

impl Graph {
    /// What a stage, with the pipeline's own options, did on the way from `block` to `draft`.
    pub fn verdict<'a>(&self, stage: usize, block: &Block, draft: &'a Draft) -> Verdict<'a> {
        if let Some(step) = draft.steps.iter().find(|step| step.stage == stage) {
            return Verdict::Changed(step);
        }
        if let Some(&(_, refusal)) = draft.refusals.iter().find(|(at, _)| *at == stage) {
            return Verdict::Refused(refusal);
        }
        let setting = self.settings.of(stage);
        match &setting.engine {
            None => Verdict::Disabled,
            Some(_) if block.kind == Kind::Verbatim => Verdict::Verbatim,
            Some(_) if !self.plan.stages[stage].picks(block) => Verdict::NotPicked,
            Some(Engine::History(_)) => Verdict::NotAged,
            Some(engine) if !engine.wants(block) => Verdict::NotWanted,
            Some(_) => Verdict::NothingFound { may_cut: setting.may_cut },
        }
    }
}
