//! Exact o200k_base token counts.
//!
//! A text is split into pieces (`pieces`, or `ascii` where it can be), and each piece is merged (`merge`) into tokens
//! of the `vocabulary`, unless the `counter` remembers its count.

mod ascii;
mod counter;
mod layout;
mod merge;
mod pieces;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::{Mutex, PoisonError};

use counter::Counter;

/// Counters belong to no thread: there are only as many as have been busy at once, and what one stage's thread has
/// learnt serves the next.
static IDLE: Mutex<Vec<Counter>> = Mutex::new(Vec::new());

/// Does now what the first counts would otherwise wait for.
pub(crate) fn prepare() {
    vocabulary::prepare();
    counter::prepare();
}

/// How many tokens `text` is. Special tokens count as ordinary text.
pub fn count(text: &str) -> usize {
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let counter = idle().pop();
    let mut counter = counter.unwrap_or_default();
    let count = counter.count(text);
    idle().push(counter);
    count
}

/// How many tokens `new` is, given that `old` is `old_count`. Quicker than [`count`] when the two differ only in a
/// small part.
pub fn recount(old: &str, old_count: usize, new: &str) -> usize {
    let prefix = &new[..new.floor_char_boundary(common_prefix(old.as_bytes(), new.as_bytes()))];
    let head = last_split(prefix);
    let (old_rest, new_rest) = (&old[head..], &new[head..]);
    let suffix_start = new_rest.len() - common_suffix(old_rest.as_bytes(), new_rest.as_bytes());
    let suffix = &new_rest[new_rest.ceil_char_boundary(suffix_start)..];
    let tail = suffix.len() - first_split(suffix);
    let (removed, added) = (&old_rest[..old_rest.len() - tail], &new_rest[..new_rest.len() - tail]);
    if removed.len() + added.len() < new.len() { old_count + count(added) - count(removed) } else { count(new) }
}

/// Bytes compared at once, in looking for the first difference.
const STRIDE: usize = 64;

fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    let same = STRIDE * equal_items(old.as_chunks::<STRIDE>().0.iter(), new.as_chunks().0.iter());
    same + equal_items(old[same..].iter(), new[same..].iter())
}

fn common_suffix(old: &[u8], new: &[u8]) -> usize {
    let same = STRIDE * equal_items(old.as_rchunks::<STRIDE>().1.iter().rev(), new.as_rchunks().1.iter().rev());
    same + equal_items(old.iter().rev().skip(same), new.iter().rev().skip(same))
}

fn equal_items<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

/// The last place where `text` splits whatever follows it, or its start.
fn last_split(text: &str) -> usize {
    let mut neighbours = text.chars().rev().skip(1).zip(text.char_indices().rev());
    neighbours.find_map(split_between).unwrap_or(0)
}

/// The first place where `text` splits whatever precedes it, or its end.
fn first_split(text: &str) -> usize {
    let mut neighbours = text.chars().zip(text.char_indices().skip(1));
    neighbours.find_map(split_between).unwrap_or(text.len())
}

fn split_between((before, (at, after)): (char, (usize, char))) -> Option<usize> {
    pieces::always_split(before, after).then_some(at)
}
