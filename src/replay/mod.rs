//! "What would I have saved?": recorded conversations, sent again turn by turn through a store in memory.
//!
//! `log` reads files into threads, with what the provider counted for each request. `turns` finds the requests that a
//! thread stands for, and a `trial` sends them through one pipeline. `account` prices what that removed, by its place
//! in the cached `context`, less the `retrievals` that the agent would have needed. The priced requests make up a
//! `session`, on which the `levers` are simulated. The [`Report`] is shown as `text`, as a `page` or as JSON.

mod account;
mod context;
mod levers;
pub(crate) mod log;
mod page;
mod pricing;
mod report;
mod retrievals;
mod session;
mod tables;
mod text;
mod trial;
mod turns;

use std::fs::File;
use std::path::Path;

pub use self::levers::DEFAULT_COMPACT_AT;
use self::levers::Levers;
use self::log::Thread;
pub use self::pricing::Pricing;
pub use self::report::Report;
use self::session::Session;
use self::trial::{Conversation, Trial};
use self::turns::Seen;
use crate::engines::Registry;
use crate::graph::Source;
use crate::json::Document;
use crate::request::Request;
use crate::turn::MAX_BLOCKS;

pub struct Replay {
    /// Whether results that come as user messages are shortened too.
    pub user_results: bool,
    pricing: Pricing,
    /// The first `shown` are the user's. `long-haul` follows them if it is not among them, since it is a lever.
    trials: Vec<Trial>,
    shown: usize,
    long_haul: usize,
    seen: Seen,
    /// The first pipeline's requests since the last thread that did not follow a compaction.
    session: Session,
    levers: Levers,
    report: Report,
}

impl Replay {
    /// `compact_at` is the context size, in the provider's tokens, for which that lever is simulated.
    pub fn new(pipelines: &[Source], registry: &Registry, pricing: Pricing, compact_at: u64) -> anyhow::Result<Self> {
        let (mut sources, long_haul) = (pipelines.to_vec(), Source::parse("long-haul"));
        let long_haul = sources.iter().position(|source| *source == long_haul).unwrap_or_else(|| {
            sources.push(long_haul);
            pipelines.len()
        });
        let trials = sources.into_iter().map(|source| Trial::new(source, registry.clone()));
        Ok(Self {
            user_results: false,
            trials: trials.collect::<anyhow::Result<_>>()?,
            shown: pipelines.len(),
            long_haul,
            seen: Seen::default(),
            session: Session::default(),
            levers: Levers::new(compact_at),
            report: Report::default(),
            pricing,
        })
    }

    /// Replays a file, and says whether it held a conversation. `progress` hears the number of requests so far.
    pub fn file(&mut self, path: &Path, progress: &mut dyn FnMut(usize)) -> anyhow::Result<bool> {
        let name = path.display().to_string();
        let mut is_conversation = false;
        let damaged = log::read(log::unpacked(File::open(path)?, path)?, &mut |thread| {
            is_conversation = true;
            self.thread(&name, &thread, progress)
        })?;
        anyhow::ensure!(is_conversation || damaged == 0, "it is neither JSON lines, nor whole JSON of under 64 MiB");
        if is_conversation {
            self.report.files += 1;
            self.report.damaged_lines += damaged;
        }
        Ok(is_conversation)
    }

    fn thread(&mut self, file: &str, thread: &Thread, progress: &mut dyn FnMut(usize)) -> anyhow::Result<()> {
        let document = Document::parse(&thread.body)?;
        let request = Request::read(document.root())?.with_user_results(self.user_results);
        if request.items.len() > MAX_BLOCKS {
            return Err(crate::Error::TooManyBlocks(request.items.len()).into());
        }
        let charges = thread.charges(&request);
        let turns = turns::of(&request, thread.carried_turns, !charges.is_empty(), &mut self.seen);
        let conversation = &Conversation {
            file,
            body: document.root(),
            turns: &turns,
            charges: &charges,
            pricing: &self.pricing,
            user_results: self.user_results,
        };
        let (Some((first, others)), false) = (self.trials.split_first_mut(), turns.is_empty()) else { return Ok(()) };
        let before = self.report.requests;
        let mut steps = std::thread::scope(|scope| {
            let others = others.iter_mut().map(|trial| scope.spawn(|| trial.run(conversation, &mut |_| {})));
            let others: Vec<_> = others.collect();
            let steps = first.run(conversation, &mut |done| progress(before + done));
            for other in others {
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            steps
        })?;
        self.report.requests += steps.len();

        match steps.first_mut().filter(|_| thread.follows_compaction && self.session.file == file) {
            Some(first) => first.follows_compaction = true,
            None => self.end_session(),
        }
        self.session.file = file.to_owned();
        self.session.steps.extend(steps);
        Ok(())
    }

    fn end_session(&mut self) {
        let session = std::mem::take(&mut self.session);
        self.levers.add(&session);
        self.report.add(session);
    }

    pub fn finish(mut self) -> Report {
        self.end_session();
        let mut pipelines: Vec<_> = self.trials.into_iter().map(Trial::finish).collect();
        let long_haul = (self.long_haul > 0).then(|| &pipelines[self.long_haul]);
        let levers = pipelines.first().map(|first| self.levers.finish(first, long_haul, &self.report.costliest));
        pipelines.truncate(self.shown);
        self.report.finish(&self.pricing, pipelines, levers.unwrap_or_default())
    }
}
