//! A block's text so far. Every engine's proposal passes the promises here, once.

use std::sync::Arc;

use crate::block::Block;
use crate::ccr::Original;
use crate::engines::{Context, Loss, Rewrite};
use crate::tokens;

#[derive(Debug, Clone)]
pub struct Draft {
    /// What engines work on: no wrapper, and no closing marker.
    pub body: Arc<str>,
    /// What would be sent.
    pub text: Arc<str>,
    /// The tokens of `text`.
    pub tokens: usize,
    /// The block's whole body, once something has been cut from it.
    whole: Option<Original>,
    parts: Vec<Original>,
    /// The places in the request that it refers to.
    pub targets: Vec<usize>,
    /// The stages that changed it, in order.
    pub steps: Vec<Step>,
    /// The stages whose proposals were not taken.
    pub refusals: Vec<(usize, Refusal)>,
}

#[derive(Debug, Clone, Copy)]
pub enum Refusal {
    Blank,
    /// It had this many tokens.
    NotSmaller(usize),
    /// Where branches met, another was chosen.
    Outdone,
}

/// What one stage did to one block.
#[derive(Debug, Clone)]
pub struct Step {
    /// Its index in the plan.
    pub stage: usize,
    pub saved: usize,
    pub techniques: Vec<String>,
    /// The text after it.
    pub text: Arc<str>,
}

impl Draft {
    /// A block as it came.
    pub fn new(block: &Block, text: Arc<str>) -> Self {
        let (body, tokens) = (block.body.clone(), tokens::count(&text));
        let (parts, targets, steps, refusals) = Default::default();
        Self { body, text, tokens, whole: None, parts, targets, steps, refusals }
    }

    /// What must be stored before this text is sent.
    pub fn originals(&self) -> impl Iterator<Item = &Original> {
        self.whole.iter().chain(&self.parts)
    }

    /// Takes a rewrite if it saves tokens, markers included. An engine that cuts where it may not has failed.
    pub(super) fn revise(&mut self, stage: usize, rewrite: Rewrite, context: &Context<'_>) -> anyhow::Result<()> {
        anyhow::ensure!(context.may_cut || rewrite.loss == Loss::None, "it cut text that could not be retrieved");
        let needs_marker = rewrite.loss == Loss::Cut || (context.may_cut && !rewrite.targets.is_empty());
        let mut whole = self.whole.clone();
        if needs_marker && whole.is_none() {
            whole = Some(Original::new(context.principal, context.block.original()));
        }
        let text = context.block.wrapper.wrap(&closed(&rewrite.text, whole.as_ref()));
        // Providers refuse a blank text.
        if text.trim().is_empty() {
            self.refusals.push((stage, Refusal::Blank));
            return Ok(());
        }
        let tokens = tokens::recount(&self.text, self.tokens, &text);
        if tokens >= self.tokens {
            self.refusals.push((stage, Refusal::NotSmaller(tokens)));
            return Ok(());
        }
        self.text = text.into();
        self.steps.push(Step {
            stage,
            saved: self.tokens - tokens,
            techniques: rewrite.techniques,
            text: self.text.clone(),
        });
        (self.body, self.tokens, self.whole) = (rewrite.text.into(), tokens, whole);
        self.targets.extend(rewrite.targets);
        if let Loss::Parts(parts) = rewrite.loss {
            self.parts.extend(parts);
        }
        Ok(())
    }

    /// Where branches meet. A tie goes to the earlier stages, so that the order of arrival never shows.
    pub(super) fn smaller(self, other: Self) -> Self {
        let stages = |draft: &Self| draft.steps.iter().map(|step| (step.stage, step.saved)).collect::<Vec<_>>();
        let is_smaller = (other.tokens, stages(&other)) < (self.tokens, stages(&self));
        let (mut chosen, outdone) = if is_smaller { (other, self) } else { (self, other) };
        for refusal in outdone.steps.iter().map(|step| (step.stage, Refusal::Outdone)).chain(outdone.refusals) {
            if chosen.refusals.iter().all(|(stage, _)| *stage != refusal.0) {
                chosen.refusals.push(refusal);
            }
        }
        chosen
    }
}

/// A body with its closing marker on a line of its own.
fn closed<'a>(body: &'a str, whole: Option<&Original>) -> std::borrow::Cow<'a, str> {
    match whole.map(Original::marker) {
        None => body.into(),
        Some(marker) if body.ends_with('\n') => format!("{body}{marker}\n").into(),
        Some(marker) => format!("{body}\n{marker}").into(),
    }
}
