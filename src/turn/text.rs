//! One tool's output by itself, outside any request.

use std::sync::Arc;
use std::time::Duration;

use bytestring::ByteString;
use serde::{Deserialize, Serialize};

use super::options::Turn;
use super::{Compressed, Compressor, Error, Options, Stats, run};
use crate::block::{Block, Origin, Outcome, SHELL};
use crate::ccr::store::Batch;
use crate::graph::{Content, Draft, JobEntry, Stopped};
use crate::ledger::{Changes, Purpose, ToolResult};

/// One tool's output, by itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextRequest {
    pub text: String,
    /// The shell command that printed it.
    pub command: Option<String>,
    /// For other tools than a shell: the name and the arguments of the call.
    pub tool: Option<String>,
    pub arguments: Option<serde_json::Value>,
    pub exit_code: Option<i32>,
}

impl TextRequest {
    /// Its block, and its text as it came.
    pub(super) fn block(&self) -> (Arc<Block>, ByteString) {
        let origin = match (&self.tool, &self.command) {
            (Some(tool), _) => {
                Origin::call(tool, &self.arguments.as_ref().map(ToString::to_string).unwrap_or_default())
            }
            (None, command) => Origin::shell(command.as_deref().unwrap_or_default()),
        };
        let outcome = Outcome { exit_code: self.exit_code, failed: self.exit_code.is_some_and(|code| code != 0) };
        let text = self.text.as_str().into();
        (Arc::new(Block::sharing(Arc::new(origin), outcome, &text)), text)
    }
}

impl Compressor {
    /// Compresses one text that is not part of a request. What it cuts is stored, but nothing is recorded.
    pub async fn compress_text(&self, request: &TextRequest, options: &Options) -> Result<Compressed, Error> {
        let turn = Turn::new(&self.pipelines, options)?;
        let (block, text) = request.block();
        let (mut draft, durations) = run_alone(&turn, block.clone(), text.clone()).await?;
        let originals = draft.originals().cloned().collect();
        let batch = Batch { principal: options.principal.clone(), originals, ..Batch::default() };
        if !batch.is_empty() && self.ccr().commit(batch).await.is_err() {
            draft = Draft::new(&block, text);
        }
        let record = run::record(&draft, &turn.graph.plan);
        let mut stats = Stats::of([&record], &turn.graph.plan, &durations);
        let mut changes = Changes::default();
        changes.new.add(&record, false);
        changes.results.push(ToolResult::new(request.tool.as_deref().unwrap_or(SHELL), &record, [], true));
        let changes = self.finish(&turn, Purpose::Text, &mut stats, changes);
        Ok(Compressed {
            body: draft.text.to_string(),
            compressed: !draft.steps.is_empty(),
            failed_open: false,
            stats,
            changes,
        })
    }
}

/// Sends one block through the graph. Also gives the time that each stage worked.
pub(super) async fn run_alone(
    turn: &Turn<'_>,
    block: Arc<Block>,
    text: ByteString,
) -> Result<(Draft, Vec<Duration>), Stopped> {
    let draft = Draft::new(&block, text);
    let job = turn.job(vec![block], vec![JobEntry { content: Content::New(0), call: None, stable: true }]);
    let (mut drafts, durations) = turn.graph.run(job, vec![draft]).await?;
    Ok((drafts.remove(0), durations))
}
