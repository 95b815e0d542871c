//! Trails that `wring log` wrote, from several replicas or from several times.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::HashSet;

use crate::ccr::store::date_of;
use crate::ledger::{ConversationId, LISTED_REQUESTS, Logged, RequestId, Scope, Tallies, Tally};
use crate::view::counted;

pub struct Exports<'a> {
    scope: &'a Scope<'a>,
    tallies: Tallies,
    /// Exports may overlap. Two replicas could give one id to two requests, but hardly in one conversation.
    seen: HashSet<(RequestId, Option<ConversationId>)>,
    notes: Vec<String>,
}

impl<'a> Exports<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, tallies: Tallies::default(), seen: HashSet::default(), notes: Vec::new() }
    }

    /// Takes the lines of `wring log --export`, or the array of `wring log --json`.
    pub fn read(&mut self, path: &Path) -> anyhow::Result<()> {
        let place = path.display();
        let file = File::open(path).with_context(|| format!("cannot read {place}"))?;
        // PowerShell's `>` writes UTF-16.
        let text = BufReader::new(DecodeReaderBytesBuilder::new().bom_override(true).strip_bom(true).build(file));
        let count = self.read_requests(text);
        match count.with_context(|| format!("cannot read {place} as a trail from `wring log --export`"))? {
            0 => self.notes.push(format!("{place} has no requests.")),
            LISTED_REQUESTS => self.notes.push(format!(
                "{place} has {}, which is where `wring log --json` stops: `wring log --export` gives them all.",
                counted(LISTED_REQUESTS, "request")
            )),
            _ => {}
        }
        Ok(())
    }

    /// The conversations, and notes on the files.
    pub fn finish(self) -> (Vec<Tally>, Vec<String>) {
        (self.tallies.into_vec(), self.notes)
    }

    fn read_requests(&mut self, mut text: impl BufRead) -> anyhow::Result<usize> {
        let (is_array, mut count) = (text.fill_buf()?.trim_ascii_start().starts_with(b"["), 0);
        let values = serde_json::Deserializer::from_reader(text);
        let mut add = |request| {
            count += 1;
            self.add(request);
        };
        if is_array {
            values.into_iter::<Vec<Logged>>().try_for_each(|all| all.map(|all| all.into_iter().for_each(&mut add)))?;
        } else {
            values.into_iter().try_for_each(|request| request.map(&mut add))?;
        }
        Ok(count)
    }

    fn add(&mut self, request: Logged) {
        let Scope { days, principal, prices, .. } = self.scope;
        let is_wanted = request.trial.is_some()
            && principal.is_none_or(|principal| principal == request.principal)
            && is_within(request.id, days);
        if is_wanted && self.seen.insert((request.id, request.conversation.clone())) {
            self.tallies.add_request(request, prices);
        }
    }
}

fn is_within(id: RequestId, days: &RangeInclusive<u32>) -> bool {
    (date_of(*days.start())..=date_of(*days.end())).contains(&jiff::tz::Offset::UTC.to_datetime(id.time()).date())
}
