//! The share of new conversations that a trial leaves alone.

use std::str::FromStr;

use crate::ccr::{Key, Principal};
use crate::ledger::{Arm, Assignment};

/// From 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Holdout(f64);

#[derive(Debug, thiserror::Error)]
#[error("expected a share from 0% to 100%, such as 10% or 0.1")]
pub struct NotAShare;

impl FromStr for Holdout {
    type Err = NotAShare;

    fn from_str(text: &str) -> Result<Self, NotAShare> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
        let share = number.trim().parse::<f64>().map_err(|_| NotAShare)? / whole;
        (0.0..=1.0).contains(&share).then_some(Self(share)).ok_or(NotAShare)
    }
}

impl Holdout {
    /// Draws an arm at random, for all the conversations of a launch.
    pub fn draw(self) -> Assignment {
        let random = getrandom::u32().expect("the system has random numbers");
        Assignment { launch: Some(random), ..self.assign(random) }
    }

    /// Draws a conversation's arm from a digest of its id, so that replicas agree even while the store takes no writes.
    pub(super) fn draw_for(self, principal: &Principal, conversation: &str) -> Assignment {
        let Key([a, b, c, d, ..]) = Key::of(["arm", principal, conversation].map(str::as_bytes));
        self.assign(u32::from_le_bytes([a, b, c, d]))
    }

    fn assign(self, random: u32) -> Assignment {
        let is_control = f64::from(random) < self.0 * (f64::from(u32::MAX) + 1.0);
        Assignment {
            arm: if is_control { Arm::Control } else { Arm::Treated },
            holdout: self.0,
            launch: None,
            shared: Vec::new(),
        }
    }
}
