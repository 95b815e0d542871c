//! The way back from a text that we wrote to the user's own, byte for byte.
//!
//! An editor may change the layout around its edit, as when it spreads JSON that was on one line. A copy of the file
//! would undo that too, but would store the credentials in it. A patch holds only what we replaced.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// The digest of the one text that it applies to.
    digest: String,
    /// In order: a range of that text's words, and what takes its place.
    changes: Vec<(usize, usize, String)>,
}

impl Patch {
    pub fn between(from: &str, to: &str) -> Self {
        let new = words(to);
        let (mut changes, mut at) = (Vec::new(), 0);
        for difference in capture_diff_slices(Algorithm::Myers, &words(from), &new) {
            let end = at + difference.old_range().len();
            if difference.tag() != DiffTag::Equal {
                changes.push((at, end, new[difference.new_range()].concat()));
            }
            at = end;
        }
        Self { digest: digest(from), changes }
    }

    /// `None` for any other text than the one that it was made from.
    pub fn apply(&self, text: &str) -> Option<String> {
        let words = (digest(text) == self.digest).then(|| words(text))?;
        let (mut patched, mut at) = (String::new(), 0);
        for (start, end, new) in &self.changes {
            patched.extend(words.get(at..*start)?.iter().copied().chain([new.as_str()]));
            at = *end;
        }
        Some(patched + &words.get(at..)?.concat())
    }
}

/// Runs of letters and digits, and each other character by itself.
fn words(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(|character: char| !character.is_alphanumeric());
    let apart = pieces.flat_map(|piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(|it: char| !it.is_alphanumeric()).len());
        [word, end]
    });
    apart.filter(|word| !word.is_empty()).collect()
}

fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
