//! Whether a reference still means what it meant when it was written.
//!
//! "The previous Read of a.py" and "the 2nd run of this command" depend on the calls that could be taken for the
//! target's: its [family](crate::block::Label::family). So a reference holds as long as the model sees the same calls of
//! that family before it, and the target belongs to the same one of them and has the same text.

use foldhash::{HashMap, HashSet};
use twox_hash::XxHash3_64;

use super::{History, Target};
use crate::ccr::Key;
use crate::request::Part;

/// Goes through a history in order, and knows where each call and result so far stands in its family.
#[derive(Default)]
pub struct Positions {
    families: HashMap<u64, Family>,
    /// For each item so far. `None` for what someone said, for what was dropped, and for a result without its call.
    members: Vec<Option<Member>>,
    /// The family of each identity that the model sees, and the calls at which it sees it.
    family_of: HashMap<Key, u64>,
    visible: HashSet<(Key, u64)>,
}

#[derive(Default)]
struct Family {
    calls: u64,
    /// Of the identities of its calls, in order.
    digest: u64,
}

#[derive(Clone, Copy)]
struct Member {
    family: u64,
    /// Which of the family's calls it is, or answers.
    call: u64,
}

impl Positions {
    /// The item at `target`, as the item at `index` refers to it.
    pub fn target(&mut self, history: &History<'_>, index: usize, target: usize) -> Option<Target> {
        self.advance(history, index);
        let (member, recorded) = (self.members.get(target).copied()??, history.slots[target].recorded.as_ref()?);
        Some(Target { identity: recorded.identity, position: self.families.get(&member.family)?.digest ^ member.call })
    }

    /// Whether the item at `index` may be sent with references to `targets`.
    pub(super) fn hold(&mut self, history: &History<'_>, index: usize, targets: &[Target]) -> bool {
        // What the provider has dropped is never read again, so it is left as it was.
        index < first_kept(history)
            || targets.iter().all(|target| {
                self.advance(history, index);
                let family = self.family_of.get(&target.identity).and_then(|family| self.families.get(family));
                family.is_some_and(|family| self.visible.contains(&(target.identity, target.position ^ family.digest)))
            })
    }

    /// Takes in the items before `end`.
    fn advance(&mut self, history: &History<'_>, end: usize) {
        self.members.resize(self.members.len().max(first_kept(history)), None);
        for index in self.members.len()..end {
            let recorded = history.slots[index].recorded.as_deref();
            let member =
                match (&history.request.items[index].part, recorded.and_then(|it| Some((it, it.shown.as_ref()?)))) {
                    (Part::Call { .. }, Some((call, shown))) => {
                        Some(self.add_call(shown.origin.label().family, call.identity))
                    }
                    (Part::Result { to, .. }, Some(_)) => to.call.and_then(|call| self.members[call]),
                    _ => None,
                };
            if let Some((member, recorded)) = member.zip(recorded) {
                self.family_of.insert(recorded.identity, member.family);
                self.visible.insert((recorded.identity, member.call));
            }
            self.members.push(member);
        }
    }

    fn add_call(&mut self, family: u64, identity: Key) -> Member {
        let Family { calls, digest } = self.families.entry(family).or_default();
        (*calls, *digest) = (*calls + 1, XxHash3_64::oneshot_with_seed(*digest, &identity.0));
        Member { family, call: *calls }
    }
}

/// The first item after the last compaction.
fn first_kept(history: &History<'_>) -> usize {
    Some(history.request.first_stable).filter(|&first| first <= history.slots.len()).unwrap_or(0)
}

/// Whether a reference after a compaction points at an item that the provider has dropped, or counts such a call.
pub(super) fn cross_a_compaction(history: &History<'_>) -> bool {
    let (first, mut positions, mut visible) = (first_kept(history), Positions::default(), HashSet::default());
    let is_stale = |index: usize| {
        let Some(recorded) = history.slots[index].recorded.as_deref() else { return false };
        visible.insert(recorded.identity);
        // The first release stored a small count in place of the hash that is a position, so that cannot be checked.
        recorded.record.targets.iter().any(|target| match u32::try_from(target.position) {
            Ok(_) => !visible.contains(&target.identity),
            Err(_) => !positions.hold(history, index, &[*target]),
        })
    };
    first > 0 && (first..history.slots.len()).any(is_stale)
}
