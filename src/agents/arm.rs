//! A launch's part in a trial.
//!
//! The proxy can give each conversation an arm of its own, but `compact-at` is set once, before the client starts. So a
//! launch that sets it is in one arm as a whole.

use super::agent::{Agent, Resumed};
use super::launch::Launch;
use crate::Compressor;
use crate::ledger::{Arm, Assignment};
use crate::server::mcp::TOOL;
use crate::server::proxy::{Holdout, Proxy};

pub struct Enrolment {
    holdout: Option<Holdout>,
    /// The arm of all the launch's new conversations, if they cannot each have their own.
    arm: Option<Assignment>,
    shared: Vec<String>,
}

impl Enrolment {
    /// For a launch that sets no lever in a client.
    pub fn by_conversation(holdout: Option<Holdout>, has_installed_lever: bool) -> Self {
        Self { holdout, arm: None, shared: shared_by_both_arms(has_installed_lever) }
    }

    /// Takes `compact-at` from the launch if it is a control. A resumed conversation has the arm that it had before.
    pub async fn by_launch(
        holdout: Holdout,
        agent: &dyn Agent,
        launch: &mut Launch<'_>,
        compressor: &Compressor,
    ) -> Self {
        let drawn = holdout.draw();
        let arm = match agent.resumed(launch) {
            Resumed::Nothing => Ok(Some(drawn.arm)),
            Resumed::Conversation(id) => compressor.recorded_arm(&launch.settings.principal, &id).await.map_err(drop),
            Resumed::Unknown => Err(()),
        };
        if arm.is_err() {
            launch.note("compact-at is left out, since this may resume a control: name the conversation by its id");
        }
        if matches!(arm, Err(()) | Ok(Some(Arm::Control))) {
            launch.compact_at = None;
        }
        // With no arm, the lever was not left to chance, and so new conversations stay out of the trial.
        let arm = arm.ok().flatten().map(|arm| Assignment { arm, ..drawn });
        Self { holdout: arm.is_some().then_some(holdout), arm, shared: shared_by_both_arms(false) }
    }

    pub fn apply_to(self, proxy: Proxy) -> Proxy {
        self.arm.into_iter().fold(proxy.with_holdout(self.holdout).with_shared(self.shared), Proxy::with_launch_arm)
    }
}

/// What a client's controls get too, besides the base URL.
pub fn shared_by_both_arms(has_installed_lever: bool) -> Vec<String> {
    [format!("the {TOOL} tool")].into_iter().chain(has_installed_lever.then(|| "compact-at".into())).collect()
}
