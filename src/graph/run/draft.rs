//! A block's text so far. Every engine's proposal is checked here: it must save tokens, and a cut must be retrievable.

use std::sync::{Arc, OnceLock};

use bytestring::ByteString;

use crate::block::Block;
use crate::ccr::Original;
use crate::engines::{Context, Loss, Rewrite};
use crate::text::shared;
use crate::tokens;

#[derive(Debug, Clone)]
pub struct Draft {
    /// What engines work on: no wrapper, and no closing marker.
    pub body: ByteString,
    /// What would be sent.
    pub text: ByteString,
    /// The block as it came, and its tokens. Counting takes about as long as an engine, so the request's own thread does
    /// it while the stages work, and only a stage that is done first waits for it.
    first: Arc<(ByteString, OnceLock<usize>)>,
    /// The block's whole body, once it has a cut in it.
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
    pub text: ByteString,
}

impl Draft {
    /// A block as it came.
    pub fn new(block: &Block, text: ByteString) -> Self {
        let (body, first) = (block.body.clone(), Arc::new((text.clone(), OnceLock::new())));
        let (parts, targets, steps, refusals) = Default::default();
        Self { body, text, first, whole: None, parts, targets, steps, refusals }
    }

    /// The tokens of the block as it came.
    pub fn first_tokens(&self) -> usize {
        let (text, count) = &*self.first;
        *count.get_or_init(|| tokens::count(text))
    }

    pub fn saved(&self) -> usize {
        self.steps.iter().map(|step| step.saved).sum()
    }

    /// The tokens of `text`.
    pub fn tokens(&self) -> usize {
        self.first_tokens() - self.saved()
    }

    /// What must be stored before this text is sent.
    pub fn originals(&self) -> impl Iterator<Item = &Original> {
        self.whole.iter().chain(&self.parts)
    }

    /// Whether parts of it have given way to a sample, with a marker of their own.
    pub(super) fn is_sampled(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Takes a rewrite if it saves tokens, markers included. An engine that cuts where it may not has failed.
    pub(super) fn revise(&mut self, stage: usize, rewrite: Rewrite, context: &Context<'_>) -> anyhow::Result<()> {
        anyhow::ensure!(context.may_cut || rewrite.loss == Loss::None, "it cut text that could not be retrieved");
        let mut whole = self.whole.clone();
        if rewrite.loss == Loss::Cut && whole.is_none() {
            whole = Some(context.original());
        }
        let marker = whole.as_ref().map(Original::marker);
        let text = context.block.wrapper.wrap(&closed(&rewrite.text, marker));
        // Providers refuse a blank text.
        if text.trim().is_empty() {
            self.refusals.push((stage, Refusal::Blank));
            return Ok(());
        }
        // Recounting needs the old count, which another thread may still be making.
        let tokens = if text.len() < self.text.len() / 2 {
            tokens::count(&text)
        } else {
            tokens::recount(&self.text, self.tokens(), &text)
        };
        if tokens >= self.tokens() {
            self.refusals.push((stage, Refusal::NotSmaller(tokens)));
            return Ok(());
        }
        self.text = shared(text.into());
        self.steps.push(Step {
            stage,
            saved: self.tokens() - tokens,
            techniques: rewrite.techniques,
            text: self.text.clone(),
        });
        (self.body, self.whole) = (rewrite.text.into(), whole);
        self.targets.extend(rewrite.targets);
        if let Loss::Parts(parts) = rewrite.loss {
            self.parts.extend(parts);
        }
        Ok(())
    }

    /// Where branches meet. A tie goes to the earlier stages, so that the order of arrival never shows.
    pub(super) fn smaller(self, other: Self) -> Self {
        let stages = |draft: &Self| draft.steps.iter().map(|step| (step.stage, step.saved)).collect::<Vec<_>>();
        let is_smaller = (self.saved(), stages(&other)) < (other.saved(), stages(&self));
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
fn closed(body: &str, marker: Option<String>) -> std::borrow::Cow<'_, str> {
    match marker {
        None => body.into(),
        Some(marker) if body.ends_with('\n') => format!("{body}{marker}\n").into(),
        Some(marker) => format!("{body}\n{marker}").into(),
    }
}
