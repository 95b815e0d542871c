//! What a stage's actor is sent, and what comes back.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use super::draft::Draft;
use super::job::Run;
use crate::engines::{Ageing, Past};
use crate::graph::spec::Settings;

#[expect(clippy::large_enum_variant, reason = "channels carry it in a box")]
pub(super) enum Message {
    Block(BlockMessage),
    History(HistoryMessage),
}

/// One version of one new block, on its way from the input to the output.
#[derive(Clone)]
pub(super) struct BlockMessage {
    pub run: Arc<Run>,
    /// Its index in the job's blocks.
    pub slot: usize,
    pub draft: Draft,
    /// Where the last stage sends the slot and its draft. It is closed once the caller has gone.
    pub exit: mpsc::Sender<(usize, Draft)>,
}

/// A whole request as it was recorded, for a stage that replaces old results.
pub(super) struct HistoryMessage {
    pub settings: Arc<Settings>,
    pub past: Past,
    pub reply: oneshot::Sender<Review>,
}

/// What a stage that replaces old results has decided, and how long that took.
#[derive(Debug, Default)]
pub struct Review {
    pub ageing: Ageing,
    pub time: Duration,
}

/// A stage's thread has ended, or could not start.
#[derive(Debug, thiserror::Error)]
#[error("a stage of the pipeline is not running")]
pub struct Stopped;
