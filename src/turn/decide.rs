//! Gives a form to the texts that have no record.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::history::History;
use super::memo::Settled;
use super::{Caller, Run, retire};
use crate::ccr::store::{Batch, today};
use crate::ccr::{Hash, Record, Row, Saving, Target};
use crate::graph::{Draft, Place, Plan, Step, Stopped, Work};
use crate::request::{Access, Part};
use crate::{json, tokens};

/// Settles every item that is left, and adds what must be stored to `batch`. Gives the time that each stage worked.
pub(super) async fn decide(
    history: &mut History<'_>,
    run: &Run<'_>,
    batch: &mut Batch,
) -> Result<Vec<Duration>, Stopped> {
    let (mut indices, mut blocks, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..history.slots.len() {
        let slot = &history.slots[index];
        let (None, Some(unknown)) = (&slot.settled, &slot.unknown) else { continue };
        let went_raw = run.options.caller != Caller::Api && history.is_answered(index) && !slot.was_shortened;
        if went_raw || !run.may_change(&history.request.items[index]) || !run.graph.picks(&run.settings, &unknown.block)
        {
            let record = unknown.unchanged(tokens::count(&unknown.text));
            settle(history, index, record, None, batch);
        } else {
            indices.push(index);
            blocks.push(unknown.block.clone());
            drafts.push(Draft::new(&unknown.block, unknown.text.clone()));
        }
    }
    if indices.is_empty() {
        return Ok(Vec::new());
    }

    let repeats = repeats(history);
    // A repeat may yet be sent whole, whatever the graph makes of it.
    let mut unstable = retire::earlier(history, run).await?;
    unstable.extend(repeats.keys());
    let (items, places) = places(history, &indices, &unstable);
    let (drafts, durations) = run.graph.run(run.job(blocks, places), drafts).await?;
    let ranks = if drafts.iter().all(|draft| draft.targets.is_empty()) { Vec::new() } else { history.ranks() };
    for (index, draft) in indices.into_iter().zip(drafts) {
        let settled = |index: usize| history.slots[index].settled.as_deref();
        let mut record = record(&draft, &run.graph.plan);
        // The way out: an agent that asks again straight away did not get what it needed.
        let asks_again =
            repeats.get(&index).and_then(|&first| settled(first)).is_some_and(|it| is_shortened(&it.record));
        if asks_again || draft.steps.is_empty() {
            let Some(unknown) = &history.slots[index].unknown else { continue };
            let record = unknown.unchanged(record.tokens);
            settle(history, index, record, None, batch);
        } else {
            record.literal = Some(json::quote(&draft.text));
            let target = |index: usize| Some(Target { identity: settled(index)?.identity, rank: ranks[index] });
            record.targets = draft.targets.iter().filter_map(|&place| target(items[place])).collect();
            batch.originals.extend(draft.originals().cloned());
            settle(history, index, record, Some(&draft.text), batch);
        }
        if let Some(unknown) = &mut history.slots[index].unknown {
            unknown.draft = Some(draft);
        }
    }
    Ok(durations)
}

/// A draft's figures and markers.
pub(super) fn record(draft: &Draft, plan: &Plan) -> Record {
    let saving = |step: &Step| Saving {
        engine: plan.stages[step.stage].engine.name.to_owned(),
        tokens: step.saved,
        techniques: step.techniques.clone(),
    };
    let savings: Vec<_> = draft.steps.iter().map(saving).collect();
    let tokens = draft.first_tokens();
    Record { tokens, savings, originals: Hash::found_in(&draft.text).collect(), ..Record::default() }
}

fn settle(history: &mut History<'_>, index: usize, record: Record, sent: Option<&str>, batch: &mut Batch) {
    let slot = &mut history.slots[index];
    let Some(unknown) = &slot.unknown else { return };
    batch.decisions.push((unknown.key, Row::Sent(record.clone()).encode()));
    batch.shown_originals.extend(&record.originals);
    let settled = unknown.settle(record, sent, Vec::new());
    batch.extras.extend(unknown.aliases(&settled));
    slot.settled = Some(Arc::new(Settled { kept_on: AtomicU32::new(today()), ..settled }));
    slot.is_new = true;
}

/// The request as whole-request stages see it, and the item at each place. `new` is the item of each of the job's
/// blocks.
fn places(history: &History<'_>, new: &[usize], unstable: &HashSet<usize>) -> (Vec<usize>, Vec<Place>) {
    let (mut items, mut places) = (Vec::new(), Vec::new());
    for (index, item) in history.request.items.iter().enumerate() {
        let call = match &item.part {
            Part::Text { .. } => continue,
            _ if item.access == Access::Hidden => continue,
            Part::Call { .. } => None,
            Part::Result { to, .. } => to.call.and_then(|call| items.binary_search(&call).ok()),
        };
        let work = match &history.slots[index].settled {
            Some(settled) => settled.shown.clone().map(Work::Settled),
            None => new.binary_search(&index).ok().map(Work::New),
        };
        let Some(work) = work else { continue };
        let stable =
            index >= history.request.first_stable && item.access != Access::Exact && !unstable.contains(&index);
        items.push(index);
        places.push(Place { work, call, stable });
    }
    (items, places)
}

/// For each new result that repeats the call and the output of one in the turn before: that one.
fn repeats(history: &History<'_>) -> HashMap<usize, usize> {
    let items = &history.request.items;
    let first_turn = history.slots.iter().position(|slot| slot.settled.is_none()).map_or(0, |index| items[index].turn);
    let mut outputs = HashMap::default();
    let mut repeats = HashMap::default();
    for (index, item) in items.iter().enumerate().skip(items.partition_point(|item| item.turn + 1 < first_turn)) {
        let (slot, turn) = (&history.slots[index], item.turn);
        let output = slot.settled.as_ref().map(|it| it.output).or(slot.unknown.as_ref().map(|it| it.output));
        let (Part::Result { .. }, Some(output)) = (&item.part, output) else { continue };
        repeats.extend(outputs.get(&(turn, output)).map(|&first| (index, first)));
        outputs.insert((turn + 1, output), index);
    }
    repeats
}

/// Whether more than padding went.
fn is_shortened(record: &Record) -> bool {
    record.literal.is_some()
        && (!record.originals.is_empty() || !record.targets.is_empty() || record.tokens_saved() * 4 > record.tokens)
}
