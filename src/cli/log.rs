//! `wring log`

use std::io::{BufWriter, Write};

use anyhow::Context;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use super::output::{emit_json, show};
use crate::ledger::{
    ConversationId, Database, LISTED_REQUESTS, Logged, Purpose, RequestId, Selection, TRAIL_DAYS, Tallies, Tally,
};
use crate::settings::Settings;
use crate::view::{DIM, Table, clipped, dollars, number};

const UNREADABLE: &str = "cannot read the ledger";
/// A UUID, whole.
const CONVERSATION_CHARS: usize = 36;

#[derive(clap::Args)]
pub struct Log {
    /// The most requests or conversations to list. They are the latest
    #[arg(long, short = 'n', value_name = "N", default_value_t = LISTED_REQUESTS)]
    limit: usize,
    /// From this local time on: 14:02 (today), 2027-01-31, "2027-01-31 14:02", or one with an offset
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// Only this conversation, such as a session's id
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
    /// Add the requests up, and list these instead
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    /// Print every request as a line of JSON, for `wring trial`
    #[arg(long, conflicts_with_all = ["limit", "by", "json"])]
    export: bool,
    /// Print the requests as JSON, each with its new results
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Conversation,
}

impl Log {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let ids = RequestId::first_at(self.since.unwrap_or(Timestamp::MIN))
            ..RequestId::first_at(self.until.unwrap_or(Timestamp::MAX));
        let selection =
            Selection { principal: settings.named_principal(), conversation: self.conversation.as_ref(), ids };
        let ledger = settings.ledger()?;
        match self.by {
            _ if self.export => ledger.map_or(Ok(()), |ledger| export(&ledger, &selection)),
            Some(By::Conversation) => {
                let (mut tallies, prices) = (Tallies::default(), settings.prices()?);
                let add = |request| {
                    tallies.add_request(request, &prices);
                    Ok(())
                };
                ledger.map(|ledger| ledger.each_request(&selection, add)).transpose().context(UNREADABLE)?;
                self.list_conversations(tallies.into_vec())
            }
            None => {
                let found = ledger.map(|ledger| ledger.requests(&selection, self.limit));
                self.list_requests(&found.transpose().context(UNREADABLE)?.unwrap_or_default())
            }
        }
    }

    fn list_conversations(&self, mut all: Vec<Tally>) -> anyhow::Result<()> {
        all.sort_by_key(|tally| tally.last);
        match &all[all.len().saturating_sub(self.limit)..] {
            latest if self.json => emit_json(&latest),
            [] => say_none("conversation"),
            latest => show(conversations_table(latest.iter()).to_string().trim_start()),
        }
    }

    fn list_requests(&self, requests: &[Logged]) -> anyhow::Result<()> {
        if self.json {
            return emit_json(&requests.iter().map(with_time).collect::<Vec<_>>());
        }
        if requests.is_empty() {
            return say_none("request");
        }
        let mut table = Table::new(&[
            "id",
            "<time",
            "<principal",
            "<conversation",
            "<model",
            "status",
            "input",
            "cached",
            "output",
            "tokens saved",
            "cuts",
            "paid",
            "saved",
        ]);
        requests.iter().for_each(|request| table.row(cells(request)));
        show(format_args!("{}{DIM}`wring explain ID` shows what was sent.{DIM:#}\n", table.to_string().trim_start()))
    }
}

fn say_none(what: &str) -> anyhow::Result<()> {
    show(format_args!("No {what} was found. The trail covers {TRAIL_DAYS} days.\n"))
}

fn export(ledger: &Database, selection: &Selection<'_>) -> anyhow::Result<()> {
    let mut output = BufWriter::new(std::io::stdout().lock());
    ledger
        .each_request(selection, |request| Ok(writeln!(output, "{}", serde_json::to_string(&with_time(&request))?)?))?;
    Ok(output.flush()?)
}

pub(super) fn conversations_table<'a>(conversations: impl Iterator<Item = &'a Tally>) -> Table {
    let headings =
        ["conversation", "<principal", "<arm", "<began", "requests", "retrievals", "tokens saved", "paid", "saved"];
    let mut table = Table::new(&headings);
    for tally in conversations {
        let arm = tally.trial.as_ref().map_or("-", |trial| trial.arm.name());
        let names = [tally.conversation.to_string(), tally.principal.clone(), arm.into(), local_time(tally.first)];
        let counts = [tally.requests, tally.calls.retrievals, tally.saved_tokens].map(number);
        let amounts = [tally.paid, tally.saved].map(|it| if tally.paid > 0.0 { dollars(it) } else { "-".into() });
        table.row(names.into_iter().chain(counts).chain(amounts));
    }
    table
}

fn with_time(request: &Logged) -> impl serde::Serialize {
    #[derive(serde::Serialize)]
    struct Timed<'a> {
        time: String,
        #[serde(flatten)]
        request: &'a Logged,
    }
    Timed { time: request.id.time().to_string(), request }
}

fn cells(request: &Logged) -> Vec<String> {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
    let usage = request.usage.map(|usage| [usage.prompt(), usage.cache_read, usage.output].map(number));
    let model = match request.purpose {
        Purpose::Text => "(one output)".into(),
        Purpose::KeepWarm => format!("{} (keep-warm)", or_dash(request.model.clone())),
        Purpose::Generate | Purpose::Count => or_dash(request.model.clone()),
    };
    let conversation = request.conversation.as_ref().map(|id| clipped(id.as_str(), CONVERSATION_CHARS).into_owned());
    let mut cells =
        vec![request.id.to_string(), local_time(request.id), request.principal.clone(), or_dash(conversation), model];
    cells.push(or_dash(request.status.map(number)));
    cells.extend(usage.unwrap_or_else(|| ["-"; 3].map(Into::into)));
    cells.extend([request.saved_tokens, request.cuts].map(number));
    let about = if request.is_estimate { "~" } else { "" };
    cells.extend([request.paid, request.saved].map(|it| or_dash(it.map(|it| format!("{about}{}", dollars(it))))));
    cells
}

pub(super) fn local_time(id: RequestId) -> String {
    TimeZone::system().to_datetime(id.time()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let zone = TimeZone::system();
    let today_at = |time: civil::Time| zone.to_datetime(Timestamp::now()).date().to_datetime(time);
    let parsed = text.parse().or_else(|_| zone.to_timestamp(text.parse().or_else(|_| text.parse().map(today_at))?));
    parsed.map_err(|_| "expected a time such as 14:02, 2027-01-31, \"2027-01-31 14:02\" or 2027-01-31T14:02Z")
}
