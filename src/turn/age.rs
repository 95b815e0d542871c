//! Asks the pipeline's `age` stage which old results become stubs on this turn, and writes those stubs.

use std::time::Duration;

use super::options::Turn;
use super::run::Work;
use crate::block::Block;
use crate::ccr::Original;
use crate::engines::{Ageing, Past, Sent};
use crate::graph::{Review, Stopped};
use crate::record::{History, Record, Saving};
use crate::request::{Part, text_of};
use crate::{json, tokens};

/// Every text of `history` is decided. The stubs of earlier turns are in place, and stay whatever happens here.
pub(super) async fn age(history: &mut History<'_>, turn: &Turn<'_>, work: &mut Work) -> Result<(), Stopped> {
    let Some(stage) = turn.settings.history_stage() else { return Ok(()) };
    let targets = history.targets();
    history.keep_targets(&targets);
    // A count is followed by the request itself, perhaps much later, and that one decides.
    if turn.options.is_count || !turn.shortens() {
        return Ok(());
    }
    if turn.may_cut {
        let past = past(history, turn, &targets);
        let may_be_warm = past.warm_chance > 0.0;
        let Review { ageing: Ageing { stubs, notes }, time } = turn.graph.review(&turn.settings, past).await?;
        for (index, words) in stubs.into_iter().filter(|_| history.may_add_stubs()).collect::<Vec<_>>() {
            if let Some((record, original)) = stub(history, index, &words, turn, stage) {
                history.add_stub(index, record, original);
            }
        }
        history.keep_targets(&targets);
        work.durations.resize(turn.graph.plan.stages.len(), Duration::ZERO);
        (work.durations[stage], work.notes, work.cache_may_be_warm) = (time, notes, may_be_warm);
    } else {
        work.notes.push("nothing ages out, since the model has no way to retrieve it".into());
    }
    history.record_turn();
    Ok(())
}

fn past(history: &History<'_>, turn: &Turn<'_>, targets: &[Vec<usize>]) -> Past {
    let sent = history.items().zip(targets).map(|((item, slot), targets)| {
        let record = slot.record();
        // A caller that kept a result as we shortened it has not given us the text that its stub would retrieve.
        let lacks_lines = record.is_some_and(|record| record.literal.is_none() && !record.targets.is_empty());
        Sent {
            shown: slot.recorded.as_ref().and_then(|recorded| recorded.shown.clone()),
            turn: item.turn,
            tokens: record.map_or(0, Record::tokens_sent),
            open: turn.may_change(item) && slot.stub.is_none() && !lacks_lines,
            targets: if slot.stub.is_none() { targets.clone() } else { Vec::new() },
        }
    });
    let idle = turn.options.idle.or(history.idle()).unwrap_or_default();
    let since_last_read = idle.saturating_sub(turn.options.kept_warm);
    let warm_chance = match history.request.cache_lifetime() {
        lifetime if since_last_read <= *lifetime.start() => 1.0,
        lifetime if since_last_read <= *lifetime.end() => 0.5,
        _ => 0.0,
    };
    let is_signed = history.request.first_signed_turn.is_some();
    Past { sent: sent.collect(), turn: history.request.turns, is_signed, idle, warm_chance }
}

/// The record of a result's stub, if that is smaller, and the original that its marker retrieves.
fn stub(history: &History<'_>, index: usize, words: &str, turn: &Turn<'_>, stage: usize) -> Option<(Record, Original)> {
    let recorded = history.slots.get(index)?.recorded.as_ref()?;
    let Part::Result { outcome, text, .. } = history.request.items[index].part else { return None };
    let block = Block::new(recorded.shown.as_ref()?.origin.clone(), outcome, &text_of(text)?);
    let original = Original::new(&turn.options.principal, block.original());
    let text = block.wrapper.wrap(&original.stub(words));
    // A result that is all references is smaller than its stub, but must go with its targets. Neither may be larger
    // than the result as it came.
    let (tokens, Record { savings, targets, .. }) = (tokens::count(&text), &recorded.record);
    let (before, mut savings) = match recorded.record.tokens_sent() {
        sent if tokens >= sent && !targets.is_empty() => (recorded.record.tokens, Vec::new()),
        sent => (sent, savings.clone()),
    };
    let saved = before.checked_sub(tokens).filter(|&saved| saved > 0)?;
    let engine = turn.graph.plan.stages[stage].engine.name.to_owned();
    savings.push(Saving { engine, tokens: saved, techniques: vec!["stubs".into()] });
    let (literal, originals) = (Some(json::quote(&text).into()), vec![original.hash]);
    Some((Record { literal, tokens: recorded.record.tokens, savings, originals, targets: Vec::new() }, original))
}
