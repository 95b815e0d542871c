//! Counting a turn that has ended.

use super::options::Turn;
use super::{Compressor, Stats};
use crate::ledger::{Changes, Purpose};
use crate::telemetry;

impl Compressor {
    /// Counts a turn. For the proxy it gives the changes back instead, to be entered with the provider's usage.
    pub(super) fn finish(&self, turn: &Turn<'_>, purpose: Purpose, stats: &mut Stats, mut changes: Changes) -> Changes {
        let time = turn.started.elapsed();
        stats.total.took(time);
        changes.pipeline = if turn.shortens() { turn.graph.plan.name.clone() } else { "off".into() };
        let purpose = if turn.options.is_count { Purpose::Count } else { purpose };
        if purpose != Purpose::Count {
            telemetry::compressed(stats.total.original_tokens, stats.total.compressed_tokens, time);
        }
        if purpose == Purpose::Generate && !turn.is_api() {
            return changes;
        }
        let mut entry = self.ledger.begin(&turn.options.principal);
        (entry.purpose, entry.changes) = (purpose, changes);
        entry.conversation.clone_from(&turn.options.conversation);
        Changes::default()
    }
}
