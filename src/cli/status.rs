//! `wring status`

use std::io::IsTerminal;

use anyhow::Context;

use super::input;
use super::output::emit;
use crate::ccr::store::today;
use crate::ledger::{Arm, ConversationId, Scope, Summary};
use crate::settings::Settings;
use crate::text::without_bom;
use crate::view::dollars;

#[derive(clap::Args)]
pub struct Status {
    /// The conversation [default: the `session_id` of the JSON on standard input, or else the latest]
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
}

/// What Claude Code gives the command of its status line.
#[derive(serde::Deserialize)]
struct Session {
    session_id: ConversationId,
}

impl Status {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let named = self.conversation.map_or_else(session_on_stdin, |named| Ok(Some(named)))?;
        let (ledger, principal) = (settings.ledger()?, settings.named_principal());
        let conversation = match (named, &ledger) {
            (None, Some(ledger)) => ledger.latest_conversation(principal)?,
            (named, _) => named,
        };
        let Some(conversation) = &conversation else { return emit("wring: no requests yet\n") };
        let scope =
            Scope { days: 0..=today(), principal, conversation: Some(conversation), prices: &settings.prices()? };
        let summary = Summary::read(ledger.as_ref(), &scope)?.with_conversations(ledger.as_ref(), &scope)?;
        let arm = summary.conversations.iter().flatten().find_map(|tally| Some(tally.trial.as_ref()?.arm));
        let bill = &summary.bills.bill;
        emit(match arm {
            _ if bill.requests == 0 => "wring: no requests yet\n".into(),
            Some(Arm::Control) if bill.dollars.paid > 0.0 => {
                format!("wring: held out, {} paid\n", dollars(bill.dollars.paid))
            }
            Some(Arm::Control) => "wring: held out\n".into(),
            _ => format!("wring: {}\n", bill.in_brief()),
        })
    }
}

fn session_on_stdin() -> anyhow::Result<Option<ConversationId>> {
    let bytes = if std::io::stdin().is_terminal() { Vec::new() } else { input::read(&mut std::io::stdin())? };
    let json = Some(without_bom(input::text(&bytes)?).trim()).filter(|json| !json.is_empty());
    let session = json.map(serde_json::from_str::<Session>).transpose();
    Ok(session.context("standard input is not a session's JSON: give --conversation")?.map(|it| it.session_id))
}
