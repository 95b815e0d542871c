//! The engines: functions with no actors, and no I/O but for `exec`'s. An engine's options type is the engine.
//!
//! | An engine that sees | And edits a [`Document`] | And rewrites text |
//! |---|---|---|
//! | One block | [`PartEngine`] | [`BlockEngine`], [`ExternalEngine`] |
//! | The whole request, as the model will | [`ConversationEngine`] | [`RequestEngine`] |
//!
//! The built-in engines edit documents, so the [rules](crate::document) hold for them. A text from another crate or
//! program is taken as it is. Either way, the graph keeps a change only if it has fewer tokens, markers included, so an
//! engine need not count.

pub mod age;
pub mod caveman;
mod conversation;
pub mod dedup;
pub mod exec;
mod fold;
pub mod headroom;
pub mod offload;
mod preview;
mod registry;
pub mod rtk;
mod worth;

use std::path::Path;
use std::sync::Arc;

pub use conversation::{Conversation, Entry, Past, Sent, Shown};
pub use registry::{Definition, Registry};

use crate::block::{Block, Kind, Role};
use crate::ccr::Original;
use crate::document::{Document, Part, Violation};

/// An engine that edits one block at a time. Where it is certain which step of a command printed which lines, it is
/// given each such part as a block of its own.
pub trait PartEngine: Send + Sync {
    /// Whether the block is this engine's own, from its origin, kind, evidence and size alone. It must be cheap.
    fn wants(&self, block: &Block) -> bool;

    /// Builds now what the first text would otherwise wait for. Only a process that stays calls it.
    fn prepare(&self) {}

    /// [Applies](Part::apply) its edits to `part`, as earlier stages left it. The same input must always give the same
    /// output.
    fn edit(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation>;

    /// Edits each part of `document` that it wants, as its stage does.
    fn edit_parts(&self, document: &mut Document, context: &Context<'_>) -> Result<(), Violation> {
        document.each_part(context.may_cut, |part, block| match self.wants(block) {
            true => self.edit(part, &Context { block, ..*context }),
            false => Ok(()),
        })
    }
}

/// An engine that edits the new results of a whole request, in order.
pub trait ConversationEngine: Send + Sync {
    /// Whether the engine may have work to do on the block. It must be cheap.
    fn wants(&self, block: &Block) -> bool {
        block.origin.role == Role::Tool
    }

    /// Edited clones of the [documents](Entry::document) of entries that are [`open`](Entry::open), by index.
    fn edit(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Document)>>;
}

/// An engine that rewrites the text of one block at a time.
pub trait BlockEngine: Send + Sync {
    /// Whether the block is this engine's own, from its origin, kind and size alone. It must be cheap.
    fn wants(&self, block: &Block) -> bool;

    /// Builds now what the first text would otherwise wait for. Only a process that stays calls it.
    fn prepare(&self) {}

    /// A shorter form of `text`, which is the block's body as earlier stages left it. The same input must always give
    /// the same output.
    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>>;
}

/// An engine that rewrites the texts of a whole request, in order.
pub trait RequestEngine: Send + Sync {
    /// Whether the engine may have work to do on the block. It must be cheap.
    fn wants(&self, block: &Block) -> bool {
        block.origin.role == Role::Tool
    }

    /// Shorter forms of the entries that are [`open`](Entry::open), by index.
    fn rewrite(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Rewrite)>>;
}

/// An engine that has a user's program work on one block at a time. Each worker of its stage owns a [`Runner`].
pub trait ExternalEngine: Send + Sync {
    /// As [`BlockEngine::wants`]. Files and diffs must also be named by the stage's `when`.
    fn wants(&self, block: &Block) -> bool;

    /// Whether the program could be started from the pipeline file's directory. It is not started.
    fn check(&self, directory: &Path) -> anyhow::Result<()>;

    fn runner(&self, directory: &Path) -> Box<dyn Runner>;
}

/// What one actor keeps of an [`ExternalEngine`] from block to block.
pub trait Runner: Send {
    /// As [`BlockEngine::rewrite`].
    fn rewrite(&mut self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>>;
}

/// An engine that replaces results that were sent before, and so breaks the provider's cache on purpose. Its stage takes
/// no new blocks: it is sent the whole request as it was recorded, also on a turn with nothing new.
pub trait HistoryEngine: Send + Sync {
    /// The results to replace from this turn on. The record keeps those of earlier turns replaced.
    fn age(&self, past: &Past) -> Ageing;
}

/// What a [`HistoryEngine`] decides.
#[derive(Debug, Default)]
pub struct Ageing {
    /// Each result by its index, with the words for its stub. The stub also gets the hash of the result's original.
    pub stubs: Vec<(usize, Arc<str>)>,
    /// Why it did less than it was asked to, for `stats`.
    pub notes: Vec<String>,
}

/// An engine with its options set.
#[derive(Clone)]
pub enum Engine {
    Part(Arc<dyn PartEngine>),
    Block(Arc<dyn BlockEngine>),
    Conversation(Arc<dyn ConversationEngine>),
    History(Arc<dyn HistoryEngine>),
    External(Arc<dyn ExternalEngine>),
}

/// A [`RequestEngine`], whose texts take the place of documents.
struct OverTexts<E>(E);

impl<E: RequestEngine> ConversationEngine for OverTexts<E> {
    fn wants(&self, block: &Block) -> bool {
        self.0.wants(block)
    }

    fn edit(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Document)>> {
        let rewritten = |(index, rewrite): (usize, Rewrite)| {
            let document = conversation.entries.get(index).and_then(|entry| entry.document.as_ref());
            let document = document.ok_or_else(|| anyhow::anyhow!("it rewrote a text that was not open to it"))?;
            Ok((index, rewrite.replace(document)))
        };
        self.0.rewrite(conversation)?.into_iter().map(rewritten).collect()
    }
}

impl Engine {
    pub fn part<E: PartEngine + 'static>(engine: E) -> Self {
        Self::Part(Arc::new(engine))
    }

    pub fn conversation<E: ConversationEngine + 'static>(engine: E) -> Self {
        Self::Conversation(Arc::new(engine))
    }

    pub fn block<E: BlockEngine + 'static>(engine: E) -> Self {
        Self::Block(Arc::new(engine))
    }

    pub fn request<E: RequestEngine + 'static>(engine: E) -> Self {
        Self::conversation(OverTexts(engine))
    }

    pub fn history<E: HistoryEngine + 'static>(engine: E) -> Self {
        Self::History(Arc::new(engine))
    }

    pub fn external<E: ExternalEngine + 'static>(engine: E) -> Self {
        Self::External(Arc::new(engine))
    }

    pub fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim
            && match self {
                Self::Block(engine) => engine.wants(block),
                Self::Part(engine) => engine.wants(block) || block.is_compound(),
                Self::Conversation(engine) => engine.wants(block),
                Self::External(engine) => engine.wants(block),
                Self::History(_) => false,
            }
    }
}

/// What an engine knows besides the text.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub block: &'a Block,
    /// Whether the model can get back what is cut. If not, only [`Loss::None`] is accepted.
    pub may_cut: bool,
    /// Whose originals these are, for [`Original::new`].
    pub principal: &'a str,
}

impl Context<'_> {
    /// All of the block, as it was sent.
    pub fn original(&self) -> Original {
        Original::new(self.principal, self.block.original())
    }
}

/// A block's new body.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rewrite {
    pub text: String,
    pub loss: Loss,
    /// What was done, for `techniquesUsed`: short kebab-case names such as `log-fold` or `filter:pytest`.
    pub techniques: Vec<String>,
    /// The entries of the [`Conversation`] that the text refers to.
    pub targets: Vec<usize>,
}

/// What a [`Rewrite`] leaves out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Loss {
    /// Nothing: every word and number is still there, or in a target.
    #[default]
    None,
    /// What the text's own notes say. The graph stores the block's whole body and closes the text with one
    /// [marker](Original::marker), which costs about 30 tokens.
    Cut,
    /// These parts of the text, whose markers the engine has written itself.
    Parts(Vec<Original>),
}

impl Rewrite {
    pub fn new(text: String, loss: Loss, technique: &str) -> Self {
        Self { text, loss, techniques: vec![technique.to_owned()], targets: Vec::new() }
    }

    /// `document`, with this as its text.
    pub(crate) fn replace(self, document: &Document) -> Document {
        let is_cut = self.loss == Loss::Cut;
        let samples = if let Loss::Parts(originals) = self.loss { originals } else { Vec::new() };
        let mut rewritten = document.rewritten(self.text, is_cut, samples, self.targets);
        self.techniques.iter().for_each(|technique| rewritten.credit(technique));
        rewritten
    }
}
