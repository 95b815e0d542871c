//! One thread's bill under one pipeline.
//!
//! The bill is the provider's own count. A token that the pipeline removes is worth what that part of the request cost:
//! a cache read where it was cached, and otherwise what the request's other uncached tokens cost.

use super::context::{Context, Rates, running_sums};
use super::conversation::Conversation;
use super::log::Charge;
use super::report::{Row, Rows};
use super::session::{Billed, Step};
use super::turns::Turn;
use crate::bill::{RETRIEVAL_OUTPUT_TOKENS, Tokens, Usage, tokenizer_scale};
use crate::record::Record;
use crate::request::Request;

const REWRITES: &str = "(cache rewrites)";
const RETRIEVALS: &str = "(retrievals)";
/// A context that falls below this share of the one before has been cleared, though the log does not say so.
const CLEARED: f64 = 0.6;

pub struct Account<'a> {
    conversation: &'a Conversation<'a>,
    /// The tokens of each estimated request besides its items.
    preamble_tokens: usize,
    context: Context,
    /// The first item that is still sent to the model.
    first_billed: usize,
    /// The latest request that has its place in the context.
    last: Placed,
    /// The context of the last request with the pipeline.
    last_shortened: f64,
    pub items: Vec<Item>,
    pub steps: Vec<Step>,
    pub engines: Rows,
    /// The tokens of all requests, in o200k_base.
    pub sent_tokens: usize,
    /// How many requests changed what an earlier one had sent.
    pub rewrites: usize,
}

/// An item of the thread.
#[derive(Default)]
pub struct Item {
    pub row: Row,
    /// Its span in the context. `None` until a request with usage has held it.
    span: Option<usize>,
    /// The provider's tokens for each of its own.
    scale: f64,
    tokens: usize,
    is_retrieved: bool,
}

/// A request whose additions are a span of the context.
#[derive(Clone, Default)]
struct Placed {
    charge: Charge,
    span: usize,
    spoken: usize,
    /// How many of the thread's items it holds, and the tokens of those that are billed.
    items: usize,
    item_tokens: usize,
    previous_context: f64,
    idle_seconds: f64,
    has_hour_cache: bool,
}

impl<'a> Account<'a> {
    pub fn new(conversation: &'a Conversation<'a>, preamble_tokens: usize) -> Self {
        let (context, last, items, steps, engines) = Default::default();
        let (first_billed, last_shortened, sent_tokens, rewrites) = Default::default();
        Self {
            conversation,
            preamble_tokens,
            context,
            first_billed,
            last,
            last_shortened,
            items,
            steps,
            engines,
            sent_tokens,
            rewrites,
        }
    }

    /// Prices the requests that a turn stands for. `first_changed` is the first item that the last turn sent otherwise.
    pub fn add(&mut self, request: &Request<'_>, records: &[&Record], turn: &Turn, first_changed: Option<usize>) {
        let first_new = self.items.len();
        self.items.extend(records[first_new..].iter().map(|it| Item { tokens: it.tokens, ..Item::default() }));
        let requests = self.place_all(request, turn);
        let removed = self.removed_before_each_span(records);
        let retrieved = self.items[self.first_billed..].iter().filter(|item| item.is_retrieved);
        let retrieved: f64 = retrieved.map(|item| item.tokens as f64 * item.scale).sum();
        let mut changed = first_changed.filter(|_| turn.requests > 0);
        self.rewrites += usize::from(changed.is_some());

        let (mut rates, mut reads) = (Rates::new(&self.context), 0.0);
        for (placed, is_priced) in requests {
            let logged = Tokens::from(placed.charge.usage);
            let previous_context = self.last_shortened;
            self.last_shortened = logged.context() - removed[placed.span + 1];
            if !is_priced {
                continue;
            }
            let (pricing, usage) = (self.conversation.pricing, placed.charge.usage);
            let tariff = pricing.tariff(&placed.charge.model, usage.service);
            let gaps = pricing.prices.quote(&placed.charge.model).gaps(usage.service, usage.gaps);
            let (price, uncached) = (tariff.price(logged.context()), logged.one_uncached());
            let prefix = self.context.prefix(placed.span, logged.uncached());
            rates.add(placed.span, prefix, price.cache_read, price.of(uncached));
            reads += price.cache_read;

            let was_cached = prefix.part_of(|span| removed[span]);
            let mut shortened =
                logged - Tokens::CACHE_READ * was_cached - uncached * (removed[placed.span + 1] - was_cached);
            if let Some((item, span)) = changed.take().and_then(|item| Some((item, self.items[item].span?))) {
                // What the provider had cached from the changed text on must be written again.
                let kept_before = |span| self.context.start(span) - removed[span];
                let lost = (prefix.part_of(kept_before).min(kept_before(placed.span)) - kept_before(span)).max(0.0);
                let extra = (uncached - Tokens::CACHE_READ) * lost;
                shortened += extra;
                self.lose(REWRITES, item, price.of(extra));
            }
            self.sent_tokens += match self.is_estimate() {
                true => placed.item_tokens + self.preamble_tokens,
                false => placed.item_tokens.max((logged.context() / tokenizer_scale(&placed.charge.model)) as usize),
            };
            self.steps.push(Step {
                model: (!self.is_estimate()).then_some(placed.charge.model),
                tariff,
                logged: Billed { tokens: logged, previous_context: placed.previous_context },
                shortened: Billed { tokens: shortened, previous_context },
                retrievals: retrieved * price.cache_read,
                extras: pricing.prices.extras(&usage),
                gaps,
                idle_seconds: placed.idle_seconds,
                has_hour_cache: placed.has_hour_cache,
                follows_compaction: false,
                spoken: placed.spoken,
                poll: None,
            });
        }
        if turn.requests > 0 {
            self.share_out(request, records, turn, first_new, &rates.by_span(), reads);
        }
    }

    /// The model asks for the originals of these results after the last request, which takes a request more.
    pub fn retrieve(&mut self, results: &[usize]) {
        let Some(step) = self.steps.last().filter(|_| !results.is_empty()).cloned() else { return };
        let request = Tokens::CACHE_READ * step.shortened.tokens.context() + Tokens::OUTPUT * RETRIEVAL_OUTPUT_TOKENS;
        let mut total = 0.0;
        for &result in results {
            let item = &mut self.items[result];
            item.is_retrieved = true;
            let original = step.logged.tokens.one_uncached() * (item.tokens as f64 * item.scale);
            let cost = step.price().of(original + request * (results.len() as f64).recip());
            self.lose(RETRIEVALS, result, cost);
            total += cost;
        }
        self.steps.last_mut().into_iter().for_each(|step| step.retrievals += total);
        self.engines.named(RETRIEVALS).results += results.len();
    }

    pub fn is_estimate(&self) -> bool {
        self.conversation.charges.is_empty()
    }

    fn lose(&mut self, cause: &str, item: usize, dollars: f64) {
        self.engines.named(cause).bill_saved -= dollars;
        self.items[item].row.bill_saved -= dollars;
    }

    /// Places the requests up to this turn's, and says of each whether it is priced here.
    fn place_all(&mut self, request: &Request<'_>, turn: &Turn) -> Vec<(Placed, bool)> {
        // What precedes a provider's own compaction is in the body, but not on the bill.
        if request.first_stable != usize::MAX && request.first_stable > self.first_billed {
            self.forget_before(request.first_stable);
        }
        let first_priced = turn.spoken + 1 - turn.requests;
        let charges: Vec<_> = match self.is_estimate() {
            true => (first_priced.min(turn.spoken)..=turn.spoken).map(|spoken| (spoken, None)).collect(),
            false => {
                let charges = self.conversation.charges[self.context.spans()..].iter();
                charges.take_while(|it| it.0 <= turn.spoken).map(|&(spoken, charge)| (spoken, Some(charge))).collect()
            }
        };
        let placed = |(spoken, charge)| (self.place(request, spoken, charge), spoken >= first_priced);
        charges.into_iter().map(placed).collect()
    }

    /// Adds a request's new items to the context, as one span.
    fn place(&mut self, request: &Request<'_>, spoken: usize, charge: Option<&Charge>) -> Placed {
        let (span, mut previous_context) = (self.context.spans(), self.last.charge.usage.prompt() as f64);
        let added = self.last.items..request.items.partition_point(|item| item.turn <= spoken).max(self.last.items);
        if charge.is_some_and(|charge| (charge.usage.prompt() as f64) < CLEARED * previous_context) {
            self.forget_before(added.start);
            (previous_context, self.last_shortened) = (0.0, 0.0);
        }
        let (mut results, mut others) = (0, 0);
        for at in added.clone().filter(|&at| at >= self.first_billed) {
            *(if request.items[at].part.is_result() { &mut results } else { &mut others }) += self.items[at].tokens;
        }
        let charge = charge.cloned().unwrap_or_else(|| self.estimate(results + others));
        let scale = tokenizer_scale(&charge.model);
        let width = match charge.usage.prompt() as f64 - previous_context {
            _ if self.is_estimate() => charge.usage.cache_write as f64,
            growth if growth > 0.0 => growth,
            _ => (results + others) as f64 * scale,
        };
        // Texts cannot have taken more tokens than the request grew by, whatever the log holds of them.
        let result_scale = scale.min(width / results.max(1) as f64);
        let other_scale = scale.min((width - result_scale * results as f64) / others.max(1) as f64);
        for at in added.clone() {
            self.items[at].span = Some(span);
            self.items[at].scale = if request.items[at].part.is_result() { result_scale } else { other_scale };
        }
        self.context.push(width);

        let Usage { cache_write, cache_write_hour, .. } = charge.usage;
        self.last = Placed {
            span,
            spoken,
            items: added.end,
            item_tokens: self.last.item_tokens + results + others,
            previous_context,
            idle_seconds: charge.time.zip(self.last.charge.time).map_or(0.0, |(now, then)| (now - then).max(0.0)),
            has_hour_cache: if cache_write > 0 { cache_write_hour > cache_write / 2 } else { self.last.has_hour_cache },
            charge,
        };
        self.last.clone()
    }

    /// The usage of a request that adds these tokens, if the cache never expires and there is no output.
    fn estimate(&self, added: usize) -> Charge {
        let old = self.preamble_tokens + self.last.item_tokens;
        let (read, written) = if self.context.spans() == 0 { (0, old + added) } else { (old, added) };
        let usage = Usage { cache_read: read as u64, cache_write: written as u64, ..Usage::default() };
        Charge { usage, ..Charge::default() }
    }

    fn forget_before(&mut self, item: usize) {
        self.first_billed = self.first_billed.max(item);
        let kept = self.items.get(self.first_billed..self.last.items).unwrap_or_default();
        self.last.item_tokens = kept.iter().map(|item| item.tokens).sum();
    }

    /// In the provider's tokens. The last is the total.
    fn removed_before_each_span(&self, records: &[&Record]) -> Vec<f64> {
        let mut removed = vec![0.0; self.context.spans() + 1];
        for (item, record) in self.items.iter().zip(records).skip(self.first_billed) {
            item.span.into_iter().for_each(|span| removed[span + 1] += record.tokens_saved() as f64 * item.scale);
        }
        running_sums(removed)
    }

    /// Adds a turn to the rows of its items and their engines. `rates` is the dollars for a token of each span, and
    /// `reads` for one that is always cached.
    fn share_out(
        &mut self,
        request: &Request<'_>,
        records: &[&Record],
        turn: &Turn,
        first_new: usize,
        rates: &[f64],
        reads: f64,
    ) {
        for (at, record) in records.iter().enumerate().skip(self.first_billed) {
            let (item, is_new_result) = (&mut self.items[at], at >= first_new && request.items[at].part.is_result());
            let price = item.span.map_or(0.0, |span| rates[span] * item.scale);
            let times = turn.requests.min(turn.spoken + 1 - request.items[at].turn);
            item.row.send(record.tokens, record.tokens_saved(), times, price, is_new_result);
            for saving in &record.savings {
                self.engines.named(&saving.engine).send(record.tokens, saving.tokens, times, price, is_new_result);
            }
            if item.is_retrieved {
                let cost = record.tokens as f64 * item.scale * reads;
                self.lose(RETRIEVALS, at, cost);
            }
        }
    }
}
