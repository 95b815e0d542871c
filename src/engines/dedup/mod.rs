//! Lines that the model can already see become a reference.
//!
//! The new results' lines are indexed, and the conversation is scanned once, in order, for places that show them
//! ([`runs`]). [`plan`] chooses the runs that give way, less the lines to [`keep`]. Each becomes one line
//! ([`reference`]) that names a call ([`namer`]) and the lines within it ([`span`]).

mod confirmation;
mod earlier;
mod keep;
mod lines;
mod namer;
mod plan;
mod reference;
mod runs;
mod span;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

use self::confirmation::Confirmations;
use self::earlier::Earlier;
use self::lines::View;
use self::plan::Reference;
use self::runs::Run;
use super::{Conversation, Entry, Loss, RequestEngine, Rewrite};
use crate::block::Kind;

/// Replaces lines that are still visible earlier in the request with a reference to them.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Dedup {
    /// How many repeated lines stay on each side of a change.
    pub context_lines: usize,
    /// The fewest tokens that one reference must save.
    pub min_tokens: usize,
}

impl Default for Dedup {
    fn default() -> Self {
        Self { context_lines: 1, min_tokens: 8 }
    }
}

impl RequestEngine for Dedup {
    fn rewrite(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Rewrite)>> {
        let is_new = |entry: &Entry| entry.open && entry.shown.kind.is_some_and(|kind| kind != Kind::Verbatim);
        let Some(last) = conversation.entries.iter().rposition(is_new) else { return Ok(Vec::new()) };
        let entries = &conversation.entries[..=last];
        let has_targets = entries[..last].iter().any(|entry| entry.stable && View::of(&entry.shown).can_match());
        let may_refer = |entry: &Entry| has_targets && is_new(entry);
        let mut earlier = Earlier::new(entries, entries.iter().filter(|entry| may_refer(entry)));
        let mut confirmations = Confirmations::default();
        let mut rewrites = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let plan = may_refer(entry).then(|| plan::plan(self, &earlier, entry, conversation.may_cut)).flatten();
            let mut rewrite = plan.map(|(references, loss)| replace(View::of(&entry.shown), references, loss));
            let was_read = confirmations.repeats(&entry.shown);
            let text = rewrite.as_ref().map_or(&*entry.shown.text, |rewrite| &rewrite.text);
            if let Some(text) = (was_read && is_new(entry)).then(|| confirmation::shorten(text, &entry.shown)).flatten()
            {
                let rewrite = rewrite.get_or_insert_default();
                rewrite.text = text;
                rewrite.techniques.push("confirmations".to_owned());
            }
            if at < last {
                earlier.advance(rewrite.as_ref().map(|rewrite| rewrite.text.as_str()));
            }
            rewrites.extend(rewrite.map(|rewrite| (at, rewrite)));
        }
        Ok(rewrites)
    }
}

/// `new` with each reference in place of its lines.
fn replace(new: View<'_>, references: Vec<Reference>, loss: Loss) -> Rewrite {
    let mut rewrite = Rewrite::new(String::new(), loss, "references");
    let mut copied = 0;
    for Reference { run: Run { lines, target, .. }, text } in references {
        rewrite.text.extend([new.slice(copied..lines.start), &text]);
        rewrite.text.extend(new.slice(lines.clone()).ends_with('\n').then_some('\n'));
        rewrite.targets.push(target);
        copied = lines.end;
    }
    rewrite.text.push_str(new.slice(copied..new.len()));
    rewrite.targets.sort_unstable();
    rewrite.targets.dedup();
    rewrite
}
