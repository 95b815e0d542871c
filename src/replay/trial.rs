//! One pipeline's replay: each request of each thread is compressed, and added to the thread's account.

use std::collections::{BTreeMap, BTreeSet};

use tokio::runtime::Runtime;

use super::account::Account;
use super::conversation::Conversation;
use super::report::{Example, Outcome, Row, Rows};
use super::retrievals::Retrievals;
use super::session::Step;
use crate::engines::Registry;
use crate::graph::{Pipelines, Source};
use crate::record::Record;
use crate::request::{Access, Item, Part, Request};
use crate::turn::Inspection;
use crate::{Compressor, Options, view};

/// The store is in memory, so it is emptied between threads once this much has gone through it.
const STORE_BYTES: usize = 128 << 20;
/// A larger result would make a page too heavy to serve as an example.
const EXAMPLE_BYTES: usize = 1 << 20;
/// Notes may differ only in their figures, so a few are enough.
const NOTES: usize = 3;

const PREAMBLE: &str = "(preamble and thinking)";
const MESSAGES: &str = "(messages and calls)";
const OUTPUT: &str = "(output)";
const EXTRAS: &str = "(advisors and searches)";
const UNKNOWN_TOOL: &str = "(unknown tool)";

pub struct Trial {
    /// It stands for Claude Code's hook, and not for the proxy.
    is_hook: bool,
    compressor: Compressor,
    runtime: Runtime,
    stored_bytes: usize,
    found: Findings,
}

#[derive(Default)]
struct Findings {
    tools: Rows,
    engines: Rows,
    files: Rows,
    /// The largest saving for each tool and leading technique.
    examples: BTreeMap<(String, String), Example>,
    rewrites: usize,
    notes: BTreeSet<String>,
}

impl Trial {
    pub fn new(source: Source, registry: Registry) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self {
            is_hook: false,
            compressor: Compressor::in_memory(source, registry)?,
            runtime,
            stored_bytes: 0,
            found: Findings::default(),
        })
    }

    pub fn for_hook(self) -> Self {
        Self { is_hook: true, ..self }
    }

    /// Sends a thread's turns, and gives its priced requests. `progress` hears how many are done.
    pub fn run(&mut self, thread: &Conversation<'_>, progress: &mut dyn FnMut(usize)) -> anyhow::Result<Vec<Step>> {
        if self.stored_bytes > STORE_BYTES {
            let Pipelines { source, registry, .. } = self.compressor.pipelines();
            (self.compressor, self.stored_bytes) = (Compressor::in_memory(source.clone(), registry.clone())?, 0);
        }
        self.stored_bytes += thread.body.raw().len();

        let mut request = Request::read(thread.body)?.with_user_results(thread.user_results);
        if self.is_hook {
            limit_to_hook(&mut request);
        }
        let (first_stable, first_signed_turn) = (request.first_stable, request.first_signed_turn);
        let mut account = Account::new(thread, thread.preamble_tokens(&request));
        let mut rest = std::mem::take(&mut request.items).into_iter();
        let (mut retrievals, mut forms) = (Retrievals::default(), Vec::new());
        for turn in thread.turns {
            let first_new = request.items.len();
            request.items.extend(rest.by_ref().take(turn.items - first_new));
            request.turns = turn.spoken;
            request.first_stable = Some(first_stable).filter(|&at| at == usize::MAX || at <= turn.items).unwrap_or(0);
            request.first_signed_turn = first_signed_turn.filter(|&signed| signed <= turn.spoken);
            let needed = request.items[first_new..].iter().flat_map(|item| retrievals.add(&item.part));
            account.retrieve(&needed.collect::<Vec<_>>());

            let options = Options { idle: Some(thread.idle_before(turn)), ..Options::default() };
            let inspection = self.runtime.block_on(self.compressor.inspect(&request, &options))?;
            let records: Vec<_> = inspection.records().collect();
            let mut first_changed = None;
            forms.resize(records.len(), None);
            for (index, record) in records.iter().enumerate() {
                // No rewrite keeps both a text's tokens and its bytes.
                let form = record.literal.as_ref().map(|literal| (record.tokens_sent(), literal.len()));
                if std::mem::replace(&mut forms[index], form) == form {
                    continue;
                } else if index < first_new {
                    first_changed = first_changed.or(Some(index));
                } else if turn.requests > 0 && request.items[index].part.is_result() {
                    self.found.consider(thread.file, &inspection, index, record);
                }
                if let Some(literal) = record.literal.as_ref().filter(|_| !record.originals.is_empty()) {
                    retrievals.cut(index, literal);
                }
            }
            account.add(&request, &records, turn, first_changed);
            self.found.notes.extend(inspection.notes.iter().cloned());
            progress(account.steps.len());
        }
        account.retrieve(&rest.flat_map(|item| retrievals.add(&item.part)).collect::<Vec<_>>());
        self.found.add(thread.file, &request, &account);
        Ok(account.steps)
    }

    pub fn finish(self) -> Outcome {
        let Findings { tools, engines, files, examples, rewrites, notes } = self.found;
        let [tools, files] = [tools, files].map(|rows| rows.ranked(|row| row.bill));
        let mut total = Row { name: "total".into(), ..Row::default() };
        tools.iter().for_each(|row| total += row);
        let mut examples: Vec<_> = examples.into_values().collect();
        examples.sort_by_key(|example| std::cmp::Reverse(example.saved));
        Outcome {
            name: self.compressor.pipelines().default().plan.name.clone(),
            total,
            rewrites,
            notes: notes.into_iter().take(NOTES).collect(),
            tools,
            engines: engines.ranked(|row| row.bill_saved),
            files,
            examples,
        }
    }
}

impl Findings {
    fn add(&mut self, file: &str, request: &Request<'_>, account: &Account<'_>) {
        let output = account.steps.iter().map(|step| step.price().output * step.logged.tokens.output).sum();
        let output = Row { bill: output, ..Row::default() };
        let extras = Row { bill: account.steps.iter().map(|step| step.extras).sum(), ..Row::default() };
        // Logs leave out the system prompt and tools, and hold thinking only in part. They are what is left of the bill.
        let mut rest = Row { sent_tokens: account.sent_tokens, ..Row::default() };
        rest.bill = account.steps.iter().map(Step::bill).sum::<f64>() - output.bill - extras.bill;
        for item in &account.items {
            rest.bill -= item.row.bill;
            rest.sent_tokens = rest.sent_tokens.saturating_sub(item.row.sent_tokens);
        }

        let rows = request.items.iter().zip(&account.items).map(|(item, priced)| (tool(request, item), &priced.row));
        for (tool, row) in
            rows.chain([(PREAMBLE, &rest), (OUTPUT, &output), (EXTRAS, &extras)]).filter(|(_, row)| !row.is_empty())
        {
            self.tools.add(tool, row, account.is_estimate());
            self.files.add(file, row, account.is_estimate());
        }
        account.engines.iter().for_each(|row| self.engines.add(&row.name, row, account.is_estimate()));
        self.rewrites += account.rewrites;
    }

    /// Keeps a result as an example, if it is the best of its sort.
    fn consider(&mut self, file: &str, inspection: &Inspection<'_>, index: usize, record: &Record) {
        let Some(largest) = record.savings.iter().max_by_key(|saving| saving.tokens) else { return };
        let Some(trace) = inspection.trace(index).filter(|trace| trace.text.len() <= EXAMPLE_BYTES) else { return };
        let sort = (trace.block.origin.tool.clone(), largest.techniques.first().cloned().unwrap_or_default());
        if self.examples.get(&sort).is_none_or(|best| best.saved < record.tokens_saved()) {
            let example = Example {
                file: file.to_owned(),
                call: view::call(&trace.block.origin),
                techniques: record.savings.iter().flat_map(|saving| saving.techniques.clone()).collect(),
                tokens: record.tokens,
                saved: record.tokens_saved(),
                before: trace.text,
                after: (*trace.draft.text).clone(),
            };
            self.examples.insert(sort, example);
        }
    }
}

/// The hook gets only the output of a command that succeeded. It can neither refer to the history nor change it.
fn limit_to_hook(request: &mut Request<'_>) {
    for at in 0..request.items.len() {
        let item = &request.items[at];
        if matches!(item.part, Part::Result { outcome, .. } if outcome.failed || tool(request, item) != "Bash") {
            request.items[at].access = Access::Exact;
        }
    }
    (request.first_stable, request.first_signed_turn) = (usize::MAX, Some(0));
}

fn tool<'a>(request: &'a Request<'_>, item: &'a Item<'_>) -> &'a str {
    let Part::Result { to, .. } = &item.part else { return MESSAGES };
    match to.call.map(|call| &request.items[call].part) {
        Some(Part::Call { tool, .. }) => tool,
        _ if to.tool.is_empty() => UNKNOWN_TOOL,
        _ => &to.tool,
    }
}
