//! "What would I have saved?": recorded conversations, sent again turn by turn through a store in memory.
//!
//! `log` reads files into threads, `turns` finds the requests that a thread stands for, and a `trial` sends and prices
//! them with one pipeline. The [`Report`] is shown as `text`, as a `page` or as JSON.

mod log;
mod page;
mod report;
mod text;
mod trial;
mod turns;

use std::path::Path;

pub use report::{Prices, Report};
use tokio::runtime::Runtime;

use self::log::Thread;
use self::trial::Trial;
use self::turns::Seen;
use crate::engines::Registry;
use crate::graph::Source;
use crate::json::Document;
use crate::request::Request;
use crate::turn::MAX_BLOCKS;

pub struct Replay {
    runtime: Runtime,
    trials: Vec<Trial>,
    seen: Seen,
    report: Report,
}

impl Replay {
    pub fn new(pipelines: &[Source], registry: &Registry, prices: Prices) -> anyhow::Result<Self> {
        let trials = pipelines.iter().map(|source| Trial::new(source.clone(), registry.clone(), prices));
        Ok(Self {
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            trials: trials.collect::<anyhow::Result<_>>()?,
            seen: Seen::default(),
            report: Report::new(prices),
        })
    }

    /// Replays a file, and says whether it held a conversation. `progress` hears the number of requests so far.
    pub fn file(&mut self, path: &Path, progress: &mut dyn FnMut(usize)) -> anyhow::Result<bool> {
        let name = path.display().to_string();
        let mut is_conversation = false;
        let damaged = log::read(path, &mut |thread| {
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
        let request = Request::read(document.root())?;
        if request.items.len() > MAX_BLOCKS {
            return Err(crate::Error::TooManyBlocks(request.items.len()).into());
        }
        let turns = turns::of(&request, thread.carried_turns, &mut self.seen);
        let (before, trials) = (self.report.requests, self.trials.len());
        let requests: usize = turns.iter().map(|turn| turn.requests).sum();
        for (at, trial) in self.trials.iter_mut().enumerate() {
            let mut sent = |done| progress(before + (at * requests + done) / trials);
            self.runtime.block_on(trial.run(file, document.root(), &turns, &mut sent))?;
        }
        self.report.requests += requests;
        Ok(())
    }

    pub fn finish(self) -> Report {
        Report { pipelines: self.trials.into_iter().map(Trial::finish).collect(), ..self.report }
    }
}
