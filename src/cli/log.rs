//! `wring log`

use anyhow::Context;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use super::{Settings, emit_json, show};
use crate::ledger::{Logged, Purpose, RequestId, TRAIL_DAYS};
use crate::view::{DIM, Table, dollars, number};

#[derive(clap::Args)]
pub struct Log {
    /// The most requests to list. They are the latest
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: u32,
    /// From this local time on: 14:02 (today), 2027-01-31, "2027-01-31 14:02", or one with an offset
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// Print the requests as JSON, each with its new results
    #[arg(long)]
    json: bool,
}

impl Log {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let ids = RequestId::first_at(self.since.unwrap_or(Timestamp::MIN))
            ..RequestId::first_at(self.until.unwrap_or(Timestamp::MAX));
        let found = settings.ledger()?.map(|ledger| ledger.requests(settings.named_principal(), ids, self.limit));
        let requests = found.transpose().context("cannot read the ledger")?.unwrap_or_default();
        if self.json {
            return emit_json(&requests.iter().map(with_time).collect::<Vec<_>>());
        }
        if requests.is_empty() {
            return show(format_args!("No request was found. The trail covers {TRAIL_DAYS} days.\n"));
        }
        let mut table = Table::new(&[
            "id",
            "<time",
            "<principal",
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
    let mut cells = vec![request.id.to_string(), local_time(request.id), request.principal.clone(), model];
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
