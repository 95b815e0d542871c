//! "What would I have saved?": recorded conversations, sent again turn by turn through a store in memory.
//!
//! `log` reads files into threads, with what the provider counted for each request. `turns` finds the requests that a
//! thread stands for, and a `trial` sends them through one pipeline. `account` prices what that removed, by its place
//! in the cached `context`, less the `retrievals` that the agent would have needed. The priced requests make up a
//! `session`, on which the `levers` are simulated. `advice` sums those up for each client. The [`Report`] is shown as `text`, as a `page` or as JSON.

mod account;
mod advice;
mod context;
mod conversation;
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

use anyhow::Context;

use self::advice::{Adviser, Variants};
use self::conversation::Conversation;
pub use self::levers::DEFAULT_COMPACT_AT;
use self::log::Thread;
pub use self::pricing::Pricing;
pub use self::report::Report;
use self::trial::Trial;
use self::turns::Seen;
use crate::agents::{Client, Route};
use crate::engines::Registry;
use crate::graph::Source;
use crate::json::Tree;
use crate::request::polls::Poll;
use crate::request::{Part, Request};
use crate::turn::MAX_BLOCKS;

pub struct Replay {
    user_results: bool,
    pricing: Pricing,
    /// The first `shown` are the user's. `long-haul` follows them if it is not among them, since it is a lever.
    trials: Vec<Trial>,
    shown: usize,
    long_haul: usize,
    seen: Seen,
    /// The first pipeline again, on what Claude Code's hook would get.
    hook: Trial,
    /// The requests since the last thread that did not follow a compaction.
    session: Variants,
    compact_at: u64,
    advisers: Vec<Adviser>,
    report: Report,
}

impl Replay {
    /// `compact_at` is the context size, in the provider's tokens, for which that lever is simulated.
    pub fn new(pipelines: &[Source], registry: &Registry, pricing: Pricing, compact_at: u64) -> anyhow::Result<Self> {
        let first = pipelines.first().context("there is no pipeline to replay")?;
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
            hook: Trial::new(first.clone(), registry.clone())?.for_hook(),
            session: Variants::default(),
            compact_at,
            advisers: Vec::new(),
            report: Report::default(),
            pricing,
        })
    }

    /// Whether results that come as user messages are shortened too.
    pub fn with_user_results(self, user_results: bool) -> Self {
        Self { user_results, ..self }
    }

    /// Replays a file, and says whether it held a conversation. `progress` hears the number of requests so far.
    pub fn file(&mut self, path: &Path, progress: &mut dyn FnMut(usize)) -> anyhow::Result<bool> {
        let name = path.display().to_string();
        let (mut is_conversation, mut was_shortened) = (false, false);
        let damaged = log::read(log::unpacked(File::open(path)?, path)?, &mut |thread| {
            is_conversation = true;
            was_shortened |= thread.was_shortened;
            if thread.was_shortened { Ok(()) } else { self.thread(&name, &thread, progress) }
        })?;
        anyhow::ensure!(is_conversation || damaged == 0, "it is neither JSON lines, nor whole JSON of under 64 MiB");
        if was_shortened {
            self.report.files_already_shortened += 1;
        } else if is_conversation {
            self.report.files += 1;
            self.report.damaged_lines += damaged;
        }
        Ok(is_conversation)
    }

    fn thread(&mut self, file: &str, thread: &Thread, progress: &mut dyn FnMut(usize)) -> anyhow::Result<()> {
        let tree = Tree::parse(&thread.body)?;
        let request = Request::read(tree.root())?.with_user_results(self.user_results);
        if request.items.len() > MAX_BLOCKS {
            return Err(crate::Error::TooManyBlocks(request.items.len()).into());
        }
        let charges = thread.charges(&request);
        let turns = turns::of(&request, thread.carried_turns, !charges.is_empty(), &mut self.seen);
        let conversation = &Conversation {
            file,
            body: tree.root(),
            turns: &turns,
            charges: &charges,
            pricing: &self.pricing,
            user_results: self.user_results,
        };
        if turns.is_empty() {
            return Ok(());
        }
        let (first, others) = self.trials.split_first_mut().expect("there is a pipeline");
        let hook = (thread.client == Some(Client::Claude)).then_some(&mut self.hook);
        let before = self.report.requests;
        let mut runs = std::thread::scope(|scope| {
            let others =
                others.iter_mut().chain(hook).map(|trial| scope.spawn(|| trial.run(conversation, &mut |_| {})));
            let others: Vec<_> = others.collect();
            let first = first.run(conversation, &mut |done| progress(before + done));
            let others =
                others.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [first].into_iter().chain(others).collect::<anyhow::Result<Vec<_>>>()
        })?;
        self.report.requests += runs[0].len();
        for step in &mut runs[0] {
            step.poll = only_poll(&request, step.spoken + 1);
        }

        let goes_on = thread.follows_compaction && self.session.proxy.file == file;
        if !goes_on {
            self.end_session();
        }
        let Variants { client, proxy, hook, long_haul } = &mut self.session;
        (*client, proxy.file) = (thread.client, file.to_owned());
        for (session, trial) in [(proxy, 0), (long_haul, self.long_haul), (hook, self.trials.len())] {
            let mut steps = runs.get(trial).cloned().unwrap_or_default();
            steps.first_mut().into_iter().for_each(|first| first.follows_compaction = goes_on);
            session.steps.extend(steps);
        }
        Ok(())
    }

    fn end_session(&mut self) {
        let session = std::mem::take(&mut self.session);
        if session.proxy.steps.is_empty() {
            return;
        }
        let at = self.advisers.iter().position(|adviser| adviser.client == session.client).unwrap_or_else(|| {
            self.advisers.push(Adviser::new(session.client, self.compact_at));
            self.advisers.len() - 1
        });
        self.advisers[at].add(&session);
        self.report.add(session.proxy);
    }

    /// `route_of` is asked once for each client whose logs were read. `pipeline` is the first pipeline as a word of a
    /// shell command, unless it is the default.
    pub(crate) fn finish(mut self, route_of: impl Fn(Client) -> Route, pipeline: Option<&str>) -> Report {
        self.end_session();
        for adviser in &self.advisers {
            let (levers, advice) = adviser.finish(adviser.client.map_or(Route::Proxy, &route_of), pipeline);
            self.report.levers.extend(levers);
            self.report.clients.extend(advice);
        }
        let pipelines = self.trials.into_iter().take(self.shown).map(Trial::finish).collect();
        self.report.finish(&self.pricing, pipelines)
    }
}

/// The poll that is the model's only call in a turn.
fn only_poll(request: &Request<'_>, turn: usize) -> Option<Poll> {
    let items = request.items[request.items.partition_point(|item| item.turn < turn)..].iter();
    let mut calls = items.take_while(|item| item.turn == turn).filter_map(|item| match &item.part {
        Part::Call { tool, arguments, .. } => Some((tool, *arguments)),
        _ => None,
    });
    let (tool, arguments) = calls.next().filter(|_| calls.next().is_none())?;
    Poll::of(tool, arguments?)
}
