//! Sends the texts that have no record through the graph, and decides how each is sent.

use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::options::Turn;
use crate::ccr::Hash;
use crate::graph::{Content, Draft, JobEntry, Plan, Step, Stopped};
use crate::record::{History, Positions, Record, Saving};
use crate::request::{Access, Part};
use crate::tokens;

/// What the graph did for one request.
#[derive(Default)]
pub(super) struct Work {
    /// The time that each stage worked.
    pub durations: Vec<Duration>,
    /// What became of each text that went through it, by its index among the request's items. Empty unless the turn
    /// [keeps them](Turn::keeps_drafts).
    pub drafts: HashMap<usize, Draft>,
    /// Why an engine did less than it was asked to.
    pub notes: Vec<String>,
    /// When `age` was asked, the provider may still have had the conversation in its cache.
    pub cache_may_be_warm: bool,
}

/// Decides every text of `history` that is undecided.
pub(super) async fn run(history: &mut History<'_>, turn: &Turn<'_>) -> Result<Work, Stopped> {
    let (mut indices, mut blocks, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..history.slots.len() {
        let Some(text) = history.slots[index].undecided() else { continue };
        if may_shorten(history, index, turn) && turn.graph.picks(&turn.settings, &text.block) {
            indices.push(index);
            blocks.push(text.block.clone());
            drafts.push(Draft::new(&text.block, text.original.clone()));
        } else {
            history.decide_unchanged(index, tokens::count(&text.original));
        }
    }
    if indices.is_empty() {
        return Ok(Work::default());
    }

    let repeats = repeats(history);
    // A repeat may yet be sent whole, whatever the graph makes of it, so nothing may refer to it.
    let (items, entries) = entries(history, &indices, &repeats.keys().copied().collect());
    let (drafts, durations) = turn.graph.run(turn.job(blocks, entries), drafts).await?;

    let mut positions = Positions::default();
    let mut work = Work { durations, ..Work::default() };
    for (index, draft) in indices.into_iter().zip(drafts) {
        // An agent that asks again straight after a shortened result did not get what it needed.
        let first = repeats.get(&index).and_then(|&first| history.slots[first].recorded.as_ref());
        if draft.steps.is_empty() || first.is_some_and(|first| is_shortened(&first.record)) {
            history.decide_unchanged(index, draft.first_tokens());
        } else {
            let targets = draft.targets().iter().filter_map(|&entry| positions.target(history, index, items[entry]));
            let record = Record { targets: targets.collect(), ..record(&draft, &turn.graph.plan) };
            history.decide(index, &draft.text, record, draft.originals());
        }
        work.drafts.extend(turn.keeps_drafts.then_some((index, draft)));
    }
    Ok(work)
}

fn may_shorten(history: &History<'_>, index: usize, turn: &Turn<'_>) -> bool {
    let went_raw = !turn.is_api() && history.is_answered(index) && !history.slots[index].lost_a_target;
    !went_raw && turn.may_change(&history.request.items[index]) && !history.must_stay_whole(index)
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

/// The calls and results that the model reads, for whole-request stages, and the item of each. `new` is the item of each
/// of the job's blocks.
fn entries(history: &History<'_>, new: &[usize], unstable: &HashSet<usize>) -> (Vec<usize>, Vec<JobEntry>) {
    let (mut items, mut entries) = (Vec::new(), Vec::new());
    for (index, (item, slot)) in history.items().enumerate().filter(|(_, (item, _))| item.access != Access::Hidden) {
        let call = match &item.part {
            Part::Text { .. } => continue,
            Part::Call { .. } => None,
            Part::Result { to, .. } => to.call.and_then(|call| items.binary_search(&call).ok()),
        };
        let content = match &slot.recorded {
            Some(recorded) => recorded.shown.clone().map(Content::Sent),
            None => new.binary_search(&index).ok().map(Content::New),
        };
        let Some(content) = content else { continue };
        let stable = index >= history.request.first_stable
            && item.access != Access::Exact
            && !item.part.is_structured()
            && slot.stub.is_none()
            && !unstable.contains(&index);
        items.push(index);
        entries.push(JobEntry { content, call, stable });
    }
    (items, entries)
}

/// For each new result that repeats the call and the output of one in the turn before: that one.
fn repeats(history: &History<'_>) -> HashMap<usize, usize> {
    let first_turn = history.items().find(|(_, slot)| slot.recorded.is_none()).map_or(0, |(item, _)| item.turn);
    let start = history.request.items.partition_point(|item| item.turn + 1 < first_turn);
    let mut outputs = HashMap::default();
    let mut repeats = HashMap::default();
    for (index, (item, slot)) in history.items().enumerate().skip(start).filter(|(_, (item, _))| item.part.is_result())
    {
        let output = slot.recorded.as_ref().map(|it| it.output).or_else(|| Some(slot.text.as_ref()?.output()));
        let first = outputs.get(&(item.turn, output)).filter(|_| slot.recorded.is_none());
        repeats.extend(first.map(|&first| (index, first)));
        outputs.insert((item.turn + 1, output), index);
    }
    repeats
}

/// Whether more than padding went.
fn is_shortened(record: &Record) -> bool {
    record.literal.is_some()
        && (!record.originals.is_empty() || !record.targets.is_empty() || record.tokens_saved() * 4 > record.tokens)
}
