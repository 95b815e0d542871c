//! Models' names: their spellings, and which are versions of one another.

use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 48;

/// A model's [plain name](plain_name), held in place so that a [`Usage`](super::Usage) can be copied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct ModelName([u8; MAX_BYTES]);

impl ModelName {
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl From<String> for ModelName {
    fn from(model: String) -> Self {
        let (name, mut bytes) = (plain_name(&model), [0; MAX_BYTES]);
        let kept = name.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
        bytes.iter_mut().zip(kept).for_each(|(slot, byte)| *slot = byte);
        Self(bytes)
    }
}

impl From<ModelName> for String {
    fn from(name: ModelName) -> Self {
        name.as_str().to_owned()
    }
}

/// One spelling for a model: `us.anthropic.claude-opus-4-5` and `anthropic/claude-opus-4.5` are `claude-opus-4-5`.
pub(super) fn plain_name(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    name.rsplit("anthropic.").next().unwrap_or(&name).replace(['.', '@', ':'], "-").replace("[1m]", "")
}

/// `a-b-c`, `a-b` and `a`. A name comes from a request, so only so much of it is read.
pub(super) fn stems(name: &str) -> impl Iterator<Item = &str> {
    let start = &name[..name.floor_char_boundary(4 * MAX_BYTES)];
    std::iter::successors(Some(start), |name| Some(name.rsplit_once('-')?.0))
}

/// Whether `name` adds only a date, or a word that leaves the price alone, to its `stem`.
pub(super) fn is_same_model(name: &str, stem: &str) -> bool {
    let is_date = |word: &str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    let added = name[stem.len()..].split('-').skip(1).take_while(|word| !is_date(word));
    added.into_iter().all(|word| matches!(word, "latest" | "preview" | "chat" | "codex" | "v1" | "0"))
}

/// The words of a name but its numbers: `gpt` and `sol` for `gpt-6-2-sol`. A date counts as a word.
pub(super) fn family(name: &str) -> impl Iterator<Item = &str> {
    name.split('-').filter(|word| word.parse::<u8>().is_err())
}

/// 6 and 2 for `gpt-6-2-sol`.
pub(super) fn version(name: &str) -> impl Iterator<Item = u8> {
    name.split('-').filter_map(|word| word.parse().ok())
}
