//! What a turn did, as the ledger counts it.

use foldhash::{HashMap, HashSet};

use crate::block::Kind;
use crate::engines::Shown;
use crate::json::Value;
use crate::ledger::{Calls, Changes, ToolResult};
use crate::record::History;
use crate::request::Part;

/// `body` is the request that `history` was read from.
pub(super) fn of(history: &History<'_>, body: Value<'_>) -> Changes {
    let (mut changes, mut retrieved) = (none(body), 0);
    let mut calls = CallCounter::default();
    for (index, (item, slot)) in history.items().enumerate() {
        let (Some(recorded), Some(record)) = (&slot.recorded, slot.record()) else { continue };
        if let Part::Call { .. } = item.part {
            calls.add_call(index, recorded.output);
        }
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
            calls.add_result(&item.part, index, result);
        }
    }
    changes.only_retrieves = retrieved > 0 && retrieved == changes.results.len();
    Changes { calls: calls.total(), ..changes }
}

/// For a request that went as it came, uncounted.
pub(super) fn none(body: Value<'_>) -> Changes {
    Changes { model: body.get("model").and_then(Value::as_str).unwrap_or_default().into_owned(), ..Changes::default() }
}

/// Counts the calls whose results a request adds. A result may come in several texts, and its call counts once.
#[derive(Default)]
struct CallCounter {
    /// The fingerprints of the calls so far.
    seen: HashSet<u64>,
    /// The indexes of the calls that repeat an earlier one.
    repeats: HashSet<usize>,
    /// By the index of the call, or of the result if its call is not known.
    answered: HashMap<usize, Calls>,
}

impl CallCounter {
    fn add_call(&mut self, index: usize, fingerprint: u64) {
        if !self.seen.insert(fingerprint) {
            self.repeats.insert(index);
        }
    }

    fn add_result(&mut self, part: &Part<'_>, index: usize, result: &Shown) {
        let call = if let Part::Result { to, .. } = part { to.call.unwrap_or(index) } else { index };
        let counts = self.answered.entry(call).or_default();
        counts.retrievals |= usize::from(is_retrieval(result));
        counts.repeated |= usize::from(self.repeats.contains(&call));
        counts.failed |= usize::from(result.outcome.failed);
    }

    fn total(self) -> Calls {
        let mut total = Calls::default();
        self.answered.into_values().for_each(|counts| total += counts);
        total
    }
}

/// The kind is checked first because that is quick, and every result of a history is checked on every turn.
fn is_retrieval(result: &Shown) -> bool {
    result.kind == Some(Kind::Verbatim) && result.origin.is_retrieval()
}
