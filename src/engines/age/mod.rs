//! Old results become one-line stubs, in rare batches.
//!
//! On each turn [`relevance`] says which results the agent is done with, and [`batches`] says whether removing them pays
//! for the cache write, which is free where the cache has expired. [`profile`] is what is known of each entry, and the
//! words of its stub. The [record](crate::record) keeps the stubs of earlier turns.

mod batches;
mod options;
mod profile;
mod relevance;

use self::batches::Batch;
pub use self::options::Age;
use self::profile::Profile;
use super::{Ageing, HistoryEngine, Past};

impl HistoryEngine for Age {
    fn age(&self, past: &Past) -> Ageing {
        let mut notes = Vec::new();
        let mut batch = Batch::new(self, past);
        if past.is_signed {
            notes.push("age: thinking signatures bind this history, so it is not rewritten".to_owned());
        } else {
            batch.fill();
        }
        if let Some(budget) = self.budget.filter(|&budget| batch.tokens > budget) {
            notes.push(format!("age: about {} tokens must stay, which is over the budget of {budget}", batch.tokens));
        }
        let stub = |index: usize| Some((index, Profile::of(past.sent[index].shown.as_ref()?).words.clone()));
        Ageing { stubs: batch.results().filter_map(stub).collect(), notes }
    }
}
