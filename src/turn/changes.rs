//! Telling the ledger what a turn did.

use super::options::Turn;
use super::{Compressor, Stats};
use crate::block::Kind;
use crate::engines::Shown;
use crate::json::Value;
use crate::ledger::{Changes, Purpose, ToolResult};
use crate::record::History;
use crate::telemetry;

/// `body` is the request that `history` was read from.
pub(super) fn of(history: &History<'_>, body: Value<'_>) -> Changes {
    let model = body.get("model").and_then(Value::as_str).unwrap_or_default().into_owned();
    let (mut changes, mut retrieved) = (Changes { model, ..Changes::default() }, 0);
    for (index, (item, slot)) in history.items().enumerate() {
        let (Some(recorded), Some(record)) = (&slot.recorded, slot.record()) else { continue };
        let result = recorded.shown.as_deref().filter(|_| item.part.is_result());
        let is_retrieved = result.is_some_and(is_retrieval);
        // A caller of the API may bring a whole transcript, in which answered results are new too.
        if history.is_answered(index) && !(slot.is_new && result.is_some()) {
            changes.old.add(record, is_retrieved);
            continue;
        }
        changes.new.add(record, is_retrieved);
        if let Some(result) = result {
            let keys = recorded.text_keys();
            changes.results.push(ToolResult::new(&result.origin.tool, &recorded.record, keys, slot.is_new));
            retrieved += usize::from(is_retrieved);
        }
    }
    changes.only_retrieves = retrieved > 0 && retrieved == changes.results.len();
    changes
}

/// The kind is checked first because that is quick, and every result of a history is checked on every turn.
fn is_retrieval(result: &Shown) -> bool {
    result.kind == Some(Kind::Verbatim) && result.origin.is_retrieval()
}

impl Compressor {
    /// Counts a turn. For the proxy it gives the changes back instead, to be entered with the provider's usage.
    pub(super) fn finish(&self, turn: &Turn<'_>, purpose: Purpose, stats: &mut Stats, mut changes: Changes) -> Changes {
        let time = turn.started.elapsed();
        stats.total.took(time);
        changes.pipeline.clone_from(&turn.graph.plan.name);
        let purpose = if turn.options.is_count { Purpose::Count } else { purpose };
        if purpose != Purpose::Count {
            telemetry::compressed(stats.total.original_tokens, stats.total.compressed_tokens, time);
        }
        if purpose == Purpose::Generate && !turn.is_api() {
            return changes;
        }
        let mut entry = self.ledger.begin(&turn.options.principal);
        (entry.purpose, entry.changes) = (purpose, changes);
        Changes::default()
    }
}
