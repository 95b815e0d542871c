//! The actor that is one worker of a stage.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use actix::{Actor, AsyncContext, Context, StreamHandler, WrapFuture};

use super::channel::Outlets;
use super::job::{Content, JobEntry, Run};
use super::join::Pending;
use super::message::{BlockMessage, HistoryMessage, Message, Review};
use crate::engines::{Ageing, Conversation, ConversationEngine, Engine, Entry, Runner, Shown};
use crate::graph::spec::Plan;
use crate::telemetry::StageMetrics;

pub(super) struct StageActor {
    plan: Arc<Plan>,
    /// Its index in the plan.
    stage: usize,
    next: Outlets,
    metrics: StageMetrics,
    pending: Pending,
    /// What an external engine keeps from block to block. No request can change its options.
    runner: Option<Box<dyn Runner>>,
}

impl Actor for StageActor {
    type Context = Context<Self>;
}

impl StreamHandler<Box<Message>> for StageActor {
    fn handle(&mut self, message: Box<Message>, context: &mut Context<Self>) {
        self.metrics.channel_depth.decrement(1);
        match *message {
            Message::Block(block) => {
                let (blocks, next) = (self.process(block), self.next.clone());
                let forward = async move {
                    for block in blocks {
                        if let Err(error) = next.send(block).await {
                            tracing::error!("{error}");
                        }
                    }
                };
                // The actor takes nothing more until these are sent, so a full channel further on fills this one too.
                context.wait(forward.into_actor(self));
            }
            Message::History(history) => self.review(history),
        }
    }
}

impl StageActor {
    pub fn new(plan: &Arc<Plan>, stage: usize, next: Outlets, metrics: StageMetrics) -> Self {
        Self { plan: plan.clone(), stage, next, metrics, pending: Pending::default(), runner: None }
    }

    /// Applies the engine to the blocks that are ready now that this one has arrived, and gives them.
    fn process(&mut self, block: BlockMessage) -> Vec<BlockMessage> {
        let run = block.run.clone();
        let setting = run.job.settings.of(self.stage);
        let needed = if setting.needs_whole_request() { run.job.blocks.len() } else { 1 };
        let mut blocks = self.pending.add(block, self.plan.stages[self.stage].inputs.len(), needed);
        if blocks.is_empty() {
            return blocks;
        }
        let saved = |blocks: &[BlockMessage]| blocks.iter().map(|block| block.draft.saved()).sum();
        let before = saved(&blocks);
        // A draft changes only once its rewrite is accepted, so a failure leaves it as it was.
        let ((), time) = self.guarded(|actor| match (&setting.engine, &mut blocks[..]) {
            (Some(Engine::Conversation(engine)), blocks) => actor.rewrite_request(&**engine, &run, blocks),
            (Some(engine), [block]) if run.picks(&actor.plan, actor.stage, block.slot) => {
                actor.rewrite_block(engine, block)
            }
            _ => Ok(()),
        });
        run.count_time(self.stage, time);
        run.count_saved(self.stage, before, saved(&blocks));
        blocks
    }

    fn rewrite_block(
        &mut self,
        engine: &Engine,
        BlockMessage { run, slot, draft, .. }: &mut BlockMessage,
    ) -> anyhow::Result<()> {
        let context = run.context(self.stage, *slot);
        let document = draft.document();
        let edited = match engine {
            Engine::Part(engine) => {
                let mut edited = document.clone();
                engine.edit_parts(&mut edited, &context)?;
                edited.has_new_techniques().then_some(edited)
            }
            Engine::Block(engine) => engine.rewrite(document.text(), &context)?.map(|it| it.replace(document)),
            Engine::External(engine) => {
                let runner = self.runner.get_or_insert_with(|| engine.runner(&self.plan.directory));
                runner.rewrite(document.text(), &context)?.map(|it| it.replace(document))
            }
            Engine::Conversation(_) | Engine::History(_) => None,
        };
        edited.map_or(Ok(()), |edited| draft.revise(self.stage, edited, &context))
    }

    fn rewrite_request(
        &self,
        engine: &dyn ConversationEngine,
        run: &Run,
        blocks: &mut [BlockMessage],
    ) -> anyhow::Result<()> {
        let entries = self.entries(run, blocks);
        let conversation = Conversation { entries: &entries, may_cut: run.may_cut(self.stage) };
        for (index, document) in engine.edit(&conversation)? {
            let (Content::New(slot), true) = (&run.job.entries[index].content, entries[index].open) else {
                anyhow::bail!("it rewrote a text that was not open to it");
            };
            let is_sound = document.targets().iter().all(|&target| {
                target <= index && (entries[target].stable || entries[target].is_target || target == index)
            });
            anyhow::ensure!(is_sound, "it referred to a text that the model may not see");
            blocks[*slot].draft.revise(self.stage, document, &run.context(self.stage, *slot))?;
        }
        Ok(())
    }

    /// The request as the model would see it, with the new blocks as they have reached this stage.
    fn entries(&self, run: &Run, blocks: &mut [BlockMessage]) -> Vec<Entry> {
        let is_final = run.job.settings.of(self.stage).is_final;
        let entry = |&JobEntry { ref content, call, stable }: &JobEntry| match *content {
            Content::Sent(ref shown) => {
                Entry { shown: shown.clone(), document: None, call, open: false, stable, is_target: false }
            }
            Content::New(slot) => {
                let (block, draft) = (&run.job.blocks[slot], &mut blocks[slot].draft);
                let document = draft.document().clone();
                let mut shown = Shown::result(block, document.text().clone(), draft.tokens());
                shown.is_sampled = !document.samples().is_empty();
                let (open, stable) = (run.picks(&self.plan, self.stage, slot), stable && is_final);
                Entry { shown: Arc::new(shown), document: Some(document), call, open, stable, is_target: false }
            }
        };
        let mut entries: Vec<Entry> = run.job.entries.iter().map(entry).collect();
        for &target in blocks.iter().flat_map(|block| block.draft.targets()) {
            entries[target].is_target = true;
        }
        entries
    }

    fn review(&mut self, HistoryMessage { settings, mut past, reply }: HistoryMessage) {
        let when = &self.plan.stages[self.stage].spec.when;
        let picks = |shown: &Shown| shown.kind.is_some_and(|kind| when.picks(&shown.origin, kind, shown.text.len()));
        for sent in &mut past.sent {
            sent.open &= sent.shown.as_deref().is_some_and(picks);
        }
        let (ageing, time) = self.guarded(|actor| match &settings.of(actor.stage).engine {
            Some(Engine::History(engine)) => Ok(engine.age(&past)),
            _ => Ok(Ageing::default()),
        });
        let _ = reply.send(Review { ageing, time });
    }

    /// Times an engine's work. An error or a panic in it is logged, and counts as having done nothing.
    fn guarded<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> anyhow::Result<T>) -> (T, Duration) {
        let started = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let time = started.elapsed();
        self.metrics.duration.record(time);
        let value = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked"))).unwrap_or_else(|error| {
            self.metrics.failures.increment(1);
            let name = &self.plan.stages[self.stage].name;
            tracing::warn!("stage `{name}` failed, and its text passes unchanged: {error:#}");
            T::default()
        });
        (value, time)
    }
}
