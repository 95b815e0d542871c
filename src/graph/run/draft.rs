//! A block's text so far. Every engine's proposal is checked here: it must save tokens, and a cut must be retrievable.

use std::sync::{Arc, OnceLock};

use bytestring::ByteString;

use super::rendering::Rendering;
use crate::block::Block;
use crate::ccr::Original;
use crate::document::Document;
use crate::engines::Context;
use crate::tokens;

#[derive(Debug, Clone)]
pub struct Draft {
    block: Arc<Block>,
    /// What engines work on. The first stage that wants the block makes it.
    document: Option<Document>,
    /// What would be sent.
    pub text: Rendering,
    /// The block as it came, and its tokens. Counting takes about as long as an engine, so the request's own thread does
    /// it while the stages work, and only a stage that is done first waits for it.
    first: Arc<(ByteString, OnceLock<usize>)>,
    /// The block's whole body, once it has a cut in it.
    whole: Option<Original>,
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
    pub text: Rendering,
}

impl Draft {
    /// A block as it came.
    pub fn new(block: &Arc<Block>, text: ByteString) -> Self {
        let first = Arc::new((text.clone(), OnceLock::new()));
        let (document, whole, steps, refusals) = Default::default();
        Self { block: block.clone(), document, text: text.into(), first, whole, steps, refusals }
    }

    pub(super) fn document(&mut self) -> &Document {
        self.document.get_or_insert_with(|| Document::new(self.block.clone()))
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
        self.whole.iter().chain(self.document.iter().flat_map(Document::samples))
    }

    /// The places in the request that it refers to.
    pub fn targets(&self) -> &[usize] {
        self.document.as_ref().map_or(&[], Document::targets)
    }

    /// Takes an edited document if it saves tokens, markers included. An engine that cuts where it may not has failed.
    pub(super) fn revise(&mut self, stage: usize, mut document: Document, context: &Context<'_>) -> anyhow::Result<()> {
        let (is_cut, samples) = self.document.as_ref().map_or((false, 0), |old| (old.is_cut(), old.samples().len()));
        let cuts = document.is_cut() && !is_cut || document.samples().len() > samples;
        anyhow::ensure!(context.may_cut || !cuts, "it cut text that could not be retrieved");
        let techniques = document.take_techniques();
        let whole = document.is_cut().then(|| self.whole.clone().unwrap_or_else(|| context.original()));
        let text = Rendering::of(document.clone(), whole.as_ref().map(Original::marker));
        // Providers refuse a blank text.
        if document.lines().all(|line| line.text.trim().is_empty()) && text.trim().is_empty() {
            self.refusals.push((stage, Refusal::Blank));
            return Ok(());
        }
        let tokens = self.count(&document, &text);
        if tokens >= self.tokens() {
            self.refusals.push((stage, Refusal::NotSmaller(tokens)));
            return Ok(());
        }
        self.steps.push(Step { stage, saved: self.tokens() - tokens, techniques, text: text.clone() });
        (self.document, self.text, self.whole) = (Some(document), text, whole);
        Ok(())
    }

    /// The tokens of `text`, which renders `document`. Only what differs from this draft is counted, unless that is most.
    fn count(&self, document: &Document, text: &Rendering) -> usize {
        let Some(old) = &self.document else { return tokens::count(text) };
        // The block as it came has the wrapper's bookkeeping too, which no document holds.
        if self.steps.is_empty() && document.block().wrapper.has_bookkeeping() {
            return tokens::recount(&self.text, self.tokens(), text);
        }
        let Some(difference) = document.difference(old) else { return tokens::count(text) };
        let added = tokens::count(&text.around(document, &difference.added));
        let removed = tokens::count(&self.text.around(old, &difference.removed));
        self.tokens() + added - removed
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
