//! Sending a request on as it came while the store cannot be read, for those who prefer a cache miss to an error.

use super::options::Turn;
use super::{Compressed, Compressor, Error, Options, Stats, changes};
use crate::ccr::StoreError;
use crate::json::Value;
use crate::ledger::Purpose;
use crate::request::{Links, Request, field, has, list};
use crate::telemetry;

impl Compressor {
    /// Answers a request that needs the store, which has failed with `error`. The reply's body is `opening` and then
    /// the request.
    pub(crate) fn without_store(
        &self,
        opening: String,
        body: Value<'_>,
        request: &Request<'_>,
        options: &Options,
        error: StoreError,
    ) -> Result<Compressed, Error> {
        if !self.fails_open || error.fault.is_readable() {
            return Err(error.into());
        }
        if is_bound_by_thinking(body, request) {
            let cause = "--fail-open does not apply, since thinking signatures bind this history as it was shortened";
            return Err(error.fault.because(format!("{error} ({cause})")).into());
        }
        let turn = Turn::new(&self.pipelines, options)?;
        let note = "it went as it came, since the store cannot be read (--fail-open)";
        tracing::warn!("a request loses the cache of any shortened history: {note}");
        telemetry::failed_open();
        let mut stats = Stats { notes: vec![note.into()], ..Stats::default() };
        let changes = self.finish(&turn, Purpose::Generate, &mut stats, changes::none(body));
        Ok(Compressed { body: opening + body.raw(), compressed: false, failed_open: true, stats, changes })
    }
}

/// Anthropic refuses a history that differs from the one that a thinking block was signed after. That holds for the
/// blocks in this request, and for one in its reply, since the next request will be shortened again.
fn is_bound_by_thinking(body: Value<'_>, request: &Request<'_>) -> bool {
    let asks =
        body.get("thinking").is_some_and(|thinking| has(body, "thinking") && field(thinking, "type") != "disabled");
    // LiteLLM and OpenRouter carry the blocks in OpenAI's format under these names.
    let is_carried = list(body, "messages").any(|it| has(it, "thinking_blocks") || has(it, "reasoning_details"));
    // A history that the provider holds is not sent again, so it cannot differ.
    (request.first_signed_turn.is_some() || asks || is_carried) && Links::of(body).previous.is_none()
}
