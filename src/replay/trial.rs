//! One pipeline's replay: each request is compressed, and priced by the prefix that stayed the same.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Example, Outcome, Point, Prices, Row, Timeline};
use super::turns::Turn;
use crate::block::Role;
use crate::ccr::Record;
use crate::engines::Registry;
use crate::graph::{Pipelines, Source};
use crate::json::Value;
use crate::request::{Item, Part, Request};
use crate::turn::Inspection;
use crate::{Compressor, Options, tokens, view};

/// The store is in memory, so it is emptied between threads once this much has gone through it.
const STORE_BYTES: usize = 128 << 20;
/// A larger result would make a page too heavy to serve as an example.
const EXAMPLE_BYTES: usize = 1 << 20;
/// Notes may differ only in their figures, so a few are enough.
const NOTES: usize = 3;

const PREAMBLE: &str = "(preamble)";
const MESSAGES: &str = "(messages and calls)";
const UNKNOWN_TOOL: &str = "(unknown tool)";
const REWRITES: &str = "(cache rewrites)";

pub struct Trial {
    compressor: Compressor,
    stored_bytes: usize,
    prices: Prices,
    tools: BTreeMap<String, Row>,
    engines: BTreeMap<String, Row>,
    files: BTreeMap<String, Row>,
    /// The largest saving for each tool and leading technique.
    examples: BTreeMap<(String, String), Example>,
    rewrites: usize,
    notes: BTreeSet<String>,
    longest: Timeline,
}

/// An item of the thread in hand.
struct Sent {
    /// Its tokens and bytes as it was last sent. No rewrite keeps both.
    form: (usize, usize),
    row: Row,
}

impl Trial {
    pub fn new(source: Source, registry: Registry, prices: Prices) -> anyhow::Result<Self> {
        let (tools, engines, files, examples, notes, longest) = Default::default();
        let compressor = Compressor::in_memory(source, registry)?;
        Ok(Self { compressor, stored_bytes: 0, prices, tools, engines, files, examples, rewrites: 0, notes, longest })
    }

    /// Sends these turns of a thread. `progress` hears how many requests are done.
    pub async fn run(
        &mut self,
        file: &str,
        body: Value<'_>,
        turns: &[Turn],
        progress: &mut dyn FnMut(usize),
    ) -> anyhow::Result<()> {
        if self.stored_bytes > STORE_BYTES {
            let Pipelines { source, registry, .. } = &self.compressor.pipelines;
            (self.compressor, self.stored_bytes) = (Compressor::in_memory(source.clone(), registry.clone())?, 0);
        }
        self.stored_bytes += body.raw().len();

        let mut request = Request::read(body)?;
        let (first_stable, first_signed_turn) = (request.first_stable, request.first_signed_turn);
        let preamble = self.preamble(body, &request);
        let mut rest = std::mem::take(&mut request.items).into_iter();
        let (mut sent, mut fixed, mut points, mut done) = (Vec::new(), Row::default(), Vec::new(), 0);
        for turn in turns {
            let is_cold = request.items.is_empty();
            request.items.extend(rest.by_ref().take(turn.items - request.items.len()));
            request.turns = turn.spoken;
            request.first_stable = Some(first_stable).filter(|&at| at == usize::MAX || at <= turn.items).unwrap_or(0);
            request.first_signed_turn = first_signed_turn.filter(|&signed| signed <= turn.spoken);

            let inspection = self.compressor.inspect(&request, &Options::default()).await?;
            let (before, after) = self.price(file, &request, &inspection, turn, &mut sent);
            if turn.requests > 0 {
                fixed.send(preamble, 0, turn.requests, self.prices.of(turn.requests, is_cold));
                done += turn.requests;
                points.push(Point { request: done, before: before + preamble, after: after + preamble });
                progress(done);
            }
        }

        let rows = request.items.iter().zip(&sent).map(|(item, sent)| (tool(&request, item), &sent.row));
        for (tool, row) in rows.chain([(PREAMBLE, &fixed)]).filter(|(_, row)| row.sent_tokens > 0) {
            *named(&mut self.tools, tool) += row;
            *named(&mut self.files, file) += row;
        }
        if done > self.longest.points.last().map_or(0, |point| point.request) {
            self.longest = Timeline { file: file.to_owned(), points };
        }
        Ok(())
    }

    /// The tokens of each request besides its items.
    fn preamble(&self, body: Value<'_>, request: &Request<'_>) -> usize {
        let system = request.items.iter().map_while(|item| match item.part {
            Part::Text { role: Role::System, text } => text.as_str().map(|text| tokens::count(&text)),
            _ => None,
        });
        let tools = body.get("tools").map_or(0, |tools| tokens::count(tools.raw()));
        self.prices.preamble_tokens.saturating_sub(system.sum()).max(tools)
    }

    /// Adds one turn to the rows. Gives its tokens without the pipeline and with it.
    fn price(
        &mut self,
        file: &str,
        request: &Request<'_>,
        inspection: &Inspection<'_>,
        turn: &Turn,
        sent: &mut Vec<Sent>,
    ) -> (usize, usize) {
        // What precedes a provider's own compaction is in the body, but not on the bill.
        let first_billed = if request.first_stable == usize::MAX { 0 } else { request.first_stable };
        let (mut before, mut after, mut is_rewritten) = (0, 0, false);
        for (index, (item, record)) in request.items.iter().zip(inspection.records()).enumerate() {
            let form = (record.tokens_sent(), record.literal.as_ref().map_or(0, String::len));
            let is_new = index == sent.len();
            if is_new {
                sent.push(Sent { form, row: Row::default() });
            }
            is_rewritten |= std::mem::replace(&mut sent[index].form, form) != form;
            if turn.requests == 0 || index < first_billed {
                continue;
            }
            (before, after) = (before + record.tokens, after + record.tokens_sent());

            let times = turn.requests.min(turn.spoken + 1 - item.turn);
            let (row, price) = (&mut sent[index].row, self.prices.of(times, is_new));
            row.send(record.tokens, record.tokens_saved(), times, price);
            if is_rewritten && !is_new {
                let extra = record.tokens_sent() as f64 * (self.prices.of(1, true) - self.prices.of(1, false));
                row.bill_saved -= extra;
                named(&mut self.engines, REWRITES).bill_saved -= extra;
            }
            let is_new_result = is_new && item.part.is_result();
            for saving in &record.savings {
                let engine = named(&mut self.engines, &saving.engine);
                engine.send(record.tokens, saving.tokens, times, price);
                if is_new_result {
                    engine.result(record.tokens, saving.tokens);
                }
            }
            if is_new_result {
                row.result(record.tokens, record.tokens_saved());
                self.consider(file, inspection, index, record);
            }
        }
        self.notes.extend(inspection.notes.iter().cloned());
        self.rewrites += usize::from(is_rewritten);
        (before, after)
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
                after: trace.draft.text,
            };
            self.examples.insert(sort, example);
        }
    }

    pub fn finish(self) -> Outcome {
        let mut total = Row { name: "total".into(), ..Row::default() };
        self.tools.values().for_each(|row| total += row);
        let [tools, mut engines, files] = [self.tools, self.engines, self.files].map(|rows| {
            let mut rows: Vec<_> = rows.into_values().collect();
            rows.sort_by(|a, b| b.bill.total_cmp(&a.bill));
            rows
        });
        engines.sort_by(|a, b| b.bill_saved.total_cmp(&a.bill_saved));
        let mut examples: Vec<_> = self.examples.into_values().collect();
        examples.sort_by_key(|example| std::cmp::Reverse(example.saved));
        let name = self.compressor.pipelines.default().plan.name.clone();
        Outcome {
            name,
            total,
            rewrites: self.rewrites,
            notes: self.notes.into_iter().take(NOTES).collect(),
            tools,
            engines,
            files,
            examples,
            longest: self.longest,
        }
    }
}

fn named<'a>(rows: &'a mut BTreeMap<String, Row>, name: &str) -> &'a mut Row {
    if !rows.contains_key(name) {
        rows.insert(name.to_owned(), Row { name: name.to_owned(), ..Row::default() });
    }
    rows.get_mut(name).expect("it was just added")
}

fn tool<'a>(request: &'a Request<'_>, item: &'a Item<'_>) -> &'a str {
    let Part::Result { to, .. } = &item.part else { return MESSAGES };
    match to.call.map(|call| &request.items[call].part) {
        Some(Part::Call { tool, .. }) => tool,
        _ if to.tool.is_empty() => UNKNOWN_TOOL,
        _ => &to.tool,
    }
}
