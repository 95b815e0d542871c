//! Agreeing with the store on how a request is sent, whoever else writes to it and whatever is wrong with it.

use std::time::Duration;

use super::history::History;
use super::{Compressor, Error, Options, Run, decide, recall};
use crate::ccr::store::{Batch, Fault, Race};
use crate::ccr::{Key, Principal};
use crate::graph::Selection;
use crate::request::Request;

/// Each lost race settles at least one more block, and a second in a row is already rare.
const RACES: usize = 16;

impl Compressor {
    /// Gives every item of the request the form in which it is sent, and makes sure that the store agrees.
    pub(super) async fn settle<'a>(
        &self,
        request: &'a Request<'a>,
        run: &Run<'_>,
    ) -> Result<(History<'a>, Vec<Duration>), Error> {
        let scope = scope(run.options);
        for _ in 0..RACES {
            let epoch = self.ccr.catch_up().await;
            let mut history = History::walk(request, scope, &self.memo);
            let mut batch = Batch { principal: run.options.principal.clone(), ..Batch::default() };
            recall::recall(&mut history, &self.ccr, run.may_cut, &mut batch).await?;
            let durations = decide::decide(&mut history, run, &mut batch).await?;
            history.keep_alive(&mut batch);
            let decides = batch.has_text();
            match if batch.is_empty() { Ok(Race::Won) } else { self.ccr.commit(batch).await } {
                Ok(Race::Lost) => continue,
                Ok(Race::Won) => history.committed(),
                // The write may have arrived, so there is no telling what other replicas will send.
                Err(error) if decides && error.fault == Fault::Unreachable => return Err(error.into()),
                Err(error) => {
                    history.withdraw();
                    if error.fault == Fault::Full {
                        self.note_in_reserve(&history, &run.options.principal).await;
                    }
                }
            }
            history.remember(&self.memo, &run.options.principal);
            if self.ccr.epoch() != epoch {
                // Something was deleted meanwhile, and this request may just have put it back.
                self.memo.clear();
            }
            return Ok((history, durations));
        }
        Err(Fault::Unwritable.because("other writers keep deciding this conversation first").into())
    }

    /// A store that takes no more text keeps some room to note which blocks went raw, so that they stay raw.
    async fn note_in_reserve(&self, history: &History<'_>, principal: &Principal) {
        let mut batch = Batch { principal: principal.clone(), ..Batch::default() };
        history.keep_alive(&mut batch);
        if self.ccr.commit(batch).await.is_ok() {
            history.committed();
        }
    }
}

/// Whose record a request reads. Its own `pipeline` and `config` are part of that, but the sidecar's are not, so the
/// record outlives them. `off` exists to repeat the sidecar's record, and has none of its own.
fn scope(options: &Options) -> Key {
    let pipeline = options.pipeline.as_ref().filter(|it| !matches!(it, Selection::Named(name) if name == "off"));
    let mut choices = serde_json::json!([pipeline, options.config]);
    choices.sort_all_objects();
    Key::of([options.principal.as_bytes(), choices.to_string().as_bytes()])
}
