//! What ties requests together: their conversation, and its place in a trial.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAX_ID_BYTES: usize = 128;
const DIGEST_BYTES: usize = 12;

/// A conversation's name, such as Claude Code's session id.
///
/// The ledger holds no text, so a name that is long, or has spaces or punctuation, is kept as its digest. Users may
/// give either form.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct ConversationId(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Arm {
    /// Left wholly alone.
    Control,
    Treated,
}

/// How a conversation entered a trial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    pub arm: Arm,
    /// Its chance of being a control when its arm was drawn, from 0 to 1. Keys may have different shares, and a share
    /// may change, so the arms can be compared only by weighting with this.
    pub holdout: f64,
    /// Names the launch of `wring wrap` that drew one arm for all its conversations, which then count as one draw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<u32>,
    /// What the control arm gets too, and so the trial cannot measure, such as `the base URL` or `compact-at`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

/// The tool calls whose results a request adds, by what they say of how the agent is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Calls {
    /// To `ccrRetrieve`.
    pub retrievals: usize,
    /// With the tool and the arguments of an earlier call.
    pub repeated: usize,
    /// Whose result is an error.
    pub failed: usize,
}

impl ConversationId {
    pub fn new(name: &str) -> Self {
        let name = name.trim();
        let is_plain = name.len() <= MAX_ID_BYTES && super::names::is_name(name);
        Self(if is_plain { name.to_owned() } else { hex::encode(&Sha256::digest(name)[..DIGEST_BYTES]) })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for ConversationId {
    fn from(name: String) -> Self {
        Self::new(&name)
    }
}

impl std::str::FromStr for ConversationId {
    type Err = std::convert::Infallible;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(name))
    }
}

impl fmt::Display for ConversationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Assignment {
    /// Takes in what other requests of the conversation say. Its arm was drawn at the earliest.
    pub(super) fn merge(&mut self, other: &Self, is_earlier: bool) {
        if is_earlier {
            self.launch = other.launch;
        }
        for shared in &other.shared {
            if !self.shared.contains(shared) {
                self.shared.push(shared.clone());
            }
        }
    }
}

impl Arm {
    pub fn name(self) -> &'static str {
        match self {
            Self::Control => "control",
            Self::Treated => "treated",
        }
    }
}

impl AddAssign for Calls {
    fn add_assign(&mut self, other: Self) {
        self.retrievals += other.retrievals;
        self.repeated += other.repeated;
        self.failed += other.failed;
    }
}
