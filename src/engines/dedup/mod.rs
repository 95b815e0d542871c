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
mod options;
mod plan;
mod reference;
mod runs;
mod span;
#[cfg(test)]
mod tests;

use self::confirmation::Confirmations;
use self::earlier::Earlier;
use self::lines::View;
pub use self::options::Dedup;
use self::plan::{Plan, Reference};
use super::{Conversation, ConversationEngine, Entry};
use crate::block::Kind;
use crate::document::{Document, Edit};

impl ConversationEngine for Dedup {
    fn edit(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Document)>> {
        let is_new = |entry: &Entry| entry.open && entry.shown.kind.is_some_and(|kind| kind != Kind::Verbatim);
        let Some(last) = conversation.entries.iter().rposition(is_new) else { return Ok(Vec::new()) };
        let entries = &conversation.entries[..=last];
        let has_targets = entries[..last].iter().any(|entry| entry.stable && View::of(&entry.shown).can_match());
        let may_refer = |entry: &Entry| has_targets && is_new(entry);
        let mut earlier = Earlier::new(entries, entries.iter().filter(|entry| may_refer(entry)));
        let mut confirmations = Confirmations::default();
        let mut edited = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let was_read = confirmations.repeats(&entry.shown);
            let mut document = entry.document.clone().filter(|_| is_new(entry));
            if let Some(document) = &mut document {
                let plan = may_refer(entry).then(|| plan::plan(self, &earlier, entry, conversation.may_cut)).flatten();
                let mut whole = document.whole(conversation.may_cut);
                let shorter = was_read.then(|| confirmation::shorten(&whole.lines(), &entry.shown)).flatten();
                let shorter = shorter.filter(|edit| {
                    plan.iter().flat_map(|it| &it.references).all(|it| it.run.lines.start >= edit.lines().end)
                });
                if let Some(Plan { references, needs_original }) = plan {
                    let edit = |Reference { run, text }| Edit::reference(run.lines, text, run.target);
                    whole.apply("references", references.into_iter().map(edit).collect())?;
                    if needs_original {
                        whole.keep_original()?;
                    }
                }
                whole.apply("confirmations", Vec::from_iter(shorter))?;
            }
            let document = document.filter(Document::has_new_techniques);
            if at < last {
                earlier.advance(document.as_ref().map(Document::text));
            }
            edited.extend(document.map(|document| (at, document)));
        }
        Ok(edited)
    }
}
