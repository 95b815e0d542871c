//! Putting each conversation in an arm of a trial, once.

use crate::ccr::{Principal, StoreError};
use crate::ledger::{Arm, Assignment};
use crate::record::{Conversation, Group, Recorder};
use crate::server::holdout::Holdout;
use crate::server::policy::Policy;
use crate::turn::Mode;

/// The proxy is in the path of both arms.
const ALWAYS_SHARED: &str = "the base URL";

#[derive(Default)]
pub(super) struct Trial {
    /// For keys that have no share of their own.
    pub holdout: Option<Holdout>,
    /// The arm of every new conversation, where a launch had to choose before its client started.
    pub launch_arm: Option<Assignment>,
    /// What else the control arm gets too.
    pub shared: Vec<String>,
}

/// What one request says of a conversation that has not been seen before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    New,
    BeganEarlier,
    Unknown,
}

/// What the trial does with one request.
#[derive(Default)]
pub(super) struct Placement {
    /// `None` in neither arm.
    pub assignment: Option<Assignment>,
    pub mode: Mode,
}

impl Trial {
    pub async fn place(
        &self,
        recorder: &Recorder,
        principal: &Principal,
        policy: &Policy,
        conversation: &Conversation,
        age: Age,
    ) -> Placement {
        let holdout = policy.holdout.or(self.holdout);
        if conversation.is_inferred && holdout.is_none() {
            return Placement::default();
        }
        let group = async {
            if let Some(group) = recorder.group(principal, &conversation.id).await? {
                return Ok::<_, StoreError>(group);
            }
            let group = match (age, holdout) {
                (Age::New, Some(holdout)) => {
                    group_of(&self.launch_arm.clone().unwrap_or_else(|| holdout.draw_for(principal, &conversation.id)))
                }
                // A new conversation that opens with the same words would be kept out of the trial too.
                _ if conversation.is_inferred || age == Age::Unknown => return Ok(Group::Neither),
                // It is noted even with no trial, so that a later one does not take a compacted history for a new one.
                _ => Group::Neither,
            };
            recorder.join(principal, &conversation.id, group).await
        };
        let assigned = |arm, holdout, launch| {
            let shared = [ALWAYS_SHARED.to_owned()].into_iter().chain(self.shared.iter().cloned()).collect();
            Some(Assignment { arm, holdout, launch, shared })
        };
        match group.await {
            Ok(Group::Treated { holdout, launch }) => {
                Placement { assignment: assigned(Arm::Treated, holdout, launch), mode: Mode::Shorten }
            }
            Ok(Group::Control { holdout, launch }) => {
                // An inferred id may also be that of an earlier conversation, whose shortened history must not change.
                let mode = if conversation.is_inferred { Mode::RepeatRecord } else { Mode::LeaveAlone };
                Placement { assignment: assigned(Arm::Control, holdout, launch), mode }
            }
            // It may be a control.
            Err(_) if holdout.is_some() => Placement { assignment: None, mode: Mode::RepeatRecord },
            Ok(Group::Neither) | Err(_) => Placement::default(),
        }
    }
}

fn group_of(&Assignment { arm, holdout, launch, .. }: &Assignment) -> Group {
    match arm {
        Arm::Control => Group::Control { holdout, launch },
        Arm::Treated => Group::Treated { holdout, launch },
    }
}
