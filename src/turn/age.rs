//! Lays stubs over the results that a [`HistoryEngine`](crate::engines::HistoryEngine) retires.
//!
//! The record keeps each result as it was first sent. Stubs are worked out again on every turn, from the history
//! alone, so they need no record of their own.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::options::Turn;
use crate::block::Block;
use crate::ccr::store::{Batch, today};
use crate::ccr::{Ccr, Original};
use crate::engines::{Past, Retirement, Sent};
use crate::graph::{Review, Stopped};
use crate::record::{History, Record, Saving, Stub};
use crate::request::Part;
use crate::{json, tokens};

/// The items that were retired before the first turn with a new block. New text must not refer to them.
pub(super) async fn earlier(history: &History<'_>, run: &Turn<'_>) -> Result<HashSet<usize>, Stopped> {
    if run.settings.history_stage().is_none() {
        return Ok(HashSet::default());
    }
    let items = &history.request.items;
    let unsettled = history.slots.iter().position(|slot| slot.recorded.is_none());
    let end = unsettled.map_or(items.len(), |first| items.partition_point(|item| item.turn < items[first].turn));
    Ok(decide(history, run, end).await?.1.retirement.stubs.into_iter().map(|(index, _)| index).collect())
}

/// Puts the stubs in place, once their originals are stored. Gives the engine's notes.
pub(super) async fn apply(
    history: &mut History<'_>,
    run: &Turn<'_>,
    ccr: &Ccr,
    durations: &mut Vec<Duration>,
) -> Result<Vec<String>, Stopped> {
    let Some(stage) = run.settings.history_stage() else { return Ok(Vec::new()) };
    let (targets, Review { retirement: Retirement { stubs, notes }, time }) =
        decide(history, run, history.slots.len()).await?;
    let mut batch = Batch { principal: run.options.principal.clone(), ..Batch::default() };
    for (index, words) in stubs {
        history.slots[index].stub = stub(history, index, words, run.graph.plan.stages[stage].engine.name, &mut batch);
    }
    durations.resize(run.graph.plan.stages.len(), Duration::ZERO);
    durations[stage] = time;

    let is_stored = batch.is_empty() || ccr.commit(batch).await.is_ok();
    for index in (0..history.slots.len()).rev() {
        let slot = &mut history.slots[index];
        slot.stub.take_if(|stub| !is_stored && stub.stored_on.load(Ordering::Relaxed) == 0);
        match &slot.stub {
            Some(stub) if is_stored => stub.stored_on.store(today(), Ordering::Relaxed),
            Some(_) => {}
            // Whatever the engine decided, text that stays keeps what it refers to.
            None => targets[index].iter().for_each(|&target| history.slots[target].stub = None),
        }
    }
    Ok(notes)
}

/// Asks the stage about the first `end` items. Also gives what each of them refers to.
async fn decide(history: &History<'_>, run: &Turn<'_>, end: usize) -> Result<(Vec<Vec<usize>>, Review), Stopped> {
    let mut places: HashMap<_, Vec<usize>> = HashMap::default();
    let mut sent = Vec::with_capacity(end);
    for (item, settled) in
        history.request.items.iter().zip(history.slots[..end].iter().map_while(|it| it.recorded.as_ref()))
    {
        let shown = settled.shown.clone();
        // Of equal texts, there is no telling which one a reference names.
        let targets = settled
            .record
            .targets
            .iter()
            .filter_map(|target| places.get(&target.identity))
            .flatten()
            .copied()
            .collect();
        places.entry(settled.identity).or_default().push(sent.len());
        sent.push(Sent {
            shown,
            turn: item.turn,
            tokens: settled.record.tokens_sent(),
            open: run.may_change(item),
            targets,
        });
    }
    let targets = sent.iter().map(|sent| sent.targets.clone()).collect();
    if !run.may_cut {
        let notes = vec!["nothing ages out, since the model has no way to retrieve it".into()];
        return Ok((targets, Review { retirement: Retirement { notes, stubs: Vec::new() }, time: Duration::ZERO }));
    }
    let past = Past { sent, first_signed_turn: history.request.first_signed_turn };
    Ok((targets, run.graph.review(&run.settings, past).await?))
}

/// The stub for a result, if it is smaller. Its original is added to `batch` unless it was stored today.
fn stub(history: &History<'_>, index: usize, words: Arc<str>, engine: &str, batch: &mut Batch) -> Option<Arc<Stub>> {
    let settled = history.slots[index].recorded.as_ref()?;
    let mut last = settled.stub.lock().unwrap_or_else(PoisonError::into_inner);
    let last_stored =
        last.as_ref().filter(|stub| stub.words == words).map_or(0, |stub| stub.stored_on.load(Ordering::Relaxed));
    if last_stored == today() {
        return last.clone();
    }
    let Part::Result { outcome, text, .. } = &history.request.items[index].part else { return None };
    let block = Block::new(settled.shown.as_ref()?.origin.clone(), *outcome, &text.as_str()?);
    let original = Original::new(&batch.principal, block.original());
    let text = block.wrapper.wrap(&original.stub(&words));
    let saved = settled.record.tokens_sent().checked_sub(tokens::count(&text)).filter(|&saved| saved > 0)?;

    let mut savings = settled.record.savings.clone();
    savings.push(Saving { engine: engine.to_owned(), tokens: saved, techniques: vec!["stubs".into()] });
    let (literal, originals) = (Some(json::quote(&text)), vec![original.hash]);
    let record = Record { literal, tokens: settled.record.tokens, savings, originals, targets: Vec::new() };
    batch.originals.push(original);
    Some(last.insert(Arc::new(Stub { words, record, stored_on: AtomicU32::new(last_stored) })).clone())
}
