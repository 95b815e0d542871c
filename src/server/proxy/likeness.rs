//! Telling whether a request continues an earlier one's conversation.
//!
//! Requests carry no id for it, and clients edit their histories, so a likeness has to do. For `--keep-warm`, taking two
//! conversations for one leaves the first to go cold, and taking one for two pays for a cache that nobody reads.

use foldhash::HashSet;

use crate::block::Role;
use crate::json::Value;
use crate::request::{Part, Request};
use crate::text::fingerprint;

/// Fingerprints of a request's calls and of the user's texts, under its principal.
pub(super) struct Likeness {
    all: HashSet<u64>,
    /// Its first and last calls.
    calls: Option<[u64; 2]>,
    /// All that the user said before the model first spoke.
    opening: u64,
    /// The last text of that opening, and the last of all.
    said: Option<[u64; 2]>,
}

impl Likeness {
    pub fn of(principal: &str, request: &Request<'_>) -> Self {
        let (mut calls, mut said, mut opening) = (Vec::new(), Vec::new(), vec![principal]);
        for item in &request.items {
            match &item.part {
                Part::Call { id, tool, arguments } => {
                    calls.push(fingerprint([principal, id, tool, arguments.map_or("", Value::raw)]));
                }
                Part::Text { role: Role::User, text } => {
                    said.push(fingerprint([principal, text.raw()]));
                    opening.extend((item.turn == 0).then(|| text.raw()));
                }
                _ => {}
            }
        }
        let pair = |first: Option<&u64>, last: Option<&u64>| Some([*first?, *last?]);
        Self {
            calls: pair(calls.first(), calls.last()),
            said: pair(said.get(opening.len().saturating_sub(2)), said.last()),
            opening: fingerprint(opening),
            all: calls.into_iter().chain(said).collect(),
        }
    }

    pub fn continues(&self, earlier: &Self) -> bool {
        if let Some(calls) = earlier.calls {
            return calls.iter().any(|call| self.all.contains(call));
        }
        // A client may have dropped the oldest messages. A shared last text alone shows nothing: many end in "continue".
        let overlap = self.said.zip(earlier.said);
        self.opening == earlier.opening
            || overlap.is_some_and(|([first, _], [_, last])| earlier.all.contains(&first) && self.all.contains(&last))
    }
}
