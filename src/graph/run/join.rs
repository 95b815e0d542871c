//! Holding blocks until the rest arrive: the other branches' versions of a block, or the other blocks of a request.

use foldhash::HashMap;
use tokio::sync::mpsc;

use super::draft::Draft;
use super::message::BlockMessage;

/// The versions of one block, as they arrive where branches meet.
#[derive(Default)]
pub(super) struct Join {
    best: Option<Draft>,
    arrived: usize,
}

impl Join {
    /// Gives the smallest version when this is the last of `expected`.
    pub fn add(&mut self, draft: Draft, expected: usize) -> Option<Draft> {
        self.arrived += 1;
        self.best = Some(match self.best.take() {
            Some(best) => best.smaller(draft),
            None => draft,
        });
        self.best.take_if(|_| self.arrived == expected)
    }
}

/// What one actor holds, by the id of each run. The bytes that the lane admits bound it.
#[derive(Default)]
pub(super) struct Pending(HashMap<usize, PendingRun>);

struct PendingRun {
    exit: mpsc::Sender<(usize, Draft)>,
    /// By slot: blocks that have not yet come in on every input.
    joins: HashMap<usize, Join>,
    /// The blocks that have.
    joined: Vec<BlockMessage>,
}

impl Pending {
    /// Gives a run's blocks in order, once `blocks` of them have each come in `versions` times. Until then it gives none.
    pub fn add(&mut self, block: BlockMessage, versions: usize, blocks: usize) -> Vec<BlockMessage> {
        self.0.retain(|_, pending| !pending.exit.is_closed());
        if block.exit.is_closed() {
            return Vec::new();
        }
        if versions == 1 && blocks == 1 {
            return vec![block];
        }
        let id = block.run.id;
        let empty = || PendingRun { exit: block.exit.clone(), joins: HashMap::default(), joined: Vec::new() };
        let pending = self.0.entry(id).or_insert_with(empty);
        if let Some(draft) = pending.joins.entry(block.slot).or_default().add(block.draft, versions) {
            pending.joins.remove(&block.slot);
            pending.joined.push(BlockMessage { draft, ..block });
        }
        if pending.joined.len() < blocks {
            return Vec::new();
        }
        let mut ready = std::mem::take(&mut pending.joined);
        if pending.joins.is_empty() {
            self.0.remove(&id);
        }
        ready.sort_unstable_by_key(|block| block.slot);
        ready
    }
}
