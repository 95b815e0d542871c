//! Each provider's format: where the texts are, and splicing them back.
//!
//! A reader lists the strings that the model will read, by their place in the request's own bytes. What it does not
//! know it does not list, so unknown fields and blocks pass.

pub(crate) mod cache;
mod contents;
mod fields;
mod gemini;
mod interactions;
mod item;
mod messages;
pub(crate) mod polls;
mod reader;
mod remote;
pub(crate) mod renewal;
mod reply;
mod responses;
mod splice;
mod tools;
mod user_results;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use self::contents::Request;
pub(crate) use self::fields::{field, has, list};
pub use self::item::{Access, Answered, Item, Part, text_of};
use self::reader::Reader;
pub use self::remote::{Links, Previous, Remote};
pub use self::reply::ReplyCalls;
pub use self::splice::splice;
pub(crate) use self::tools::is_retrieval;
use crate::json::{Type, Value};

#[derive(Debug, thiserror::Error)]
#[error(
    "not a provider request: expected an object with a `messages` array (Anthropic, OpenAI Chat Completions, Ollama), \
     `input` (OpenAI Responses, Gemini Interactions) or `contents` (Gemini)"
)]
pub struct UnknownFormat;

impl<'a> Request<'a> {
    /// Reads a request in any of the formats.
    pub fn read(body: Value<'a>) -> Result<Self, UnknownFormat> {
        Self::read_with(body, &Remote::default())
    }

    /// The same, with what is known of the history that the provider holds for it.
    pub fn read_with(body: Value<'a>, remote: &Remote<'a>) -> Result<Self, UnknownFormat> {
        let mut reader = Reader::default();
        remote.read_history(&mut reader, body);
        if let Some(messages) = body.get("messages").filter(|messages| messages.kind() == Type::Array) {
            messages::read(&mut reader, body, messages);
        } else if let Some(input) = body.get("input").filter(|v| matches!(v.kind(), Type::Array | Type::String)) {
            responses::read(&mut reader, body, input, |reader, id| remote.read_item(reader, id));
        } else {
            gemini::read(&mut reader, body).ok_or(UnknownFormat)?;
        }
        Ok(Self { body: Some(body), ..reader.finish() })
    }

    /// The least and the most time for which its provider keeps a prompt that is not used.
    pub fn cache_lifetime(&self) -> RangeInclusive<Duration> {
        self.body.map_or(cache::USUAL_LIFETIME, cache::lifetime)
    }

    /// Much data has a `messages` or `input` key, but only a request also has a model, turns or results.
    pub fn is_one(body: Value<'a>) -> bool {
        Self::read(body).is_ok_and(|request| {
            body.get("model").is_some() || request.turns > 0 || request.items.iter().any(|item| item.part.is_result())
        })
    }
}
