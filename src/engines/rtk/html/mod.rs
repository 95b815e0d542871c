//! A fetched page as readable text, close to Markdown.
//!
//! The page is read as a stream of tokens and no tree is built, so time and memory are linear however it nests.

mod element;
mod page;
mod spans;

use std::convert::Infallible;

use element::Tag;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use page::Page;

use crate::engines::rtk::Intensity;

const NOTE: &str = "[… left out of this page: HTML markup, styles, scripts, navigation and some link targets]\n";

/// The markup is all there is to see in a page with less text than this, such as the shell of a web application.
const LEAST_TEXT: usize = 200;

/// Unless the page is this large.
const LARGEST_SHELL: usize = 16_000;

pub(super) fn to_text(source: &str, intensity: Intensity) -> Option<String> {
    // Response headers may come before the page, and the fetching program's own messages after it.
    let (before, rest) = source.split_at(source.find('<')?);
    let end = ["</html>", "</HTML>"].iter().find_map(|tag| Some(rest.rfind(tag)? + tag.len()));
    let (markup, after) = rest.split_at(end.unwrap_or(rest.len()));
    let mut text = read(markup, intensity);
    if text.len() < LEAST_TEXT {
        // An index is all navigation.
        text = read(markup, Intensity::Minimal);
    }
    (text.len() >= LEAST_TEXT || markup.len() > LARGEST_SHELL)
        .then(|| [before, NOTE, &text, after.trim_ascii_end()].concat())
}

fn read(markup: &str, intensity: Intensity) -> String {
    let mut page = Page::new(intensity);
    let mut tag = Tag::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| -> Option<Infallible> {
        match event {
            CallbackEvent::OpenStartTag { name } => tag.start(name),
            CallbackEvent::AttributeName { name } => tag.attribute(name),
            CallbackEvent::AttributeValue { value } => tag.value(&String::from_utf8_lossy(value)),
            CallbackEvent::CloseStartTag { self_closing } => page.open(&tag, self_closing),
            CallbackEvent::EndTag { name } => page.close(element::identify(name).0),
            CallbackEvent::String { value } => page.text(&String::from_utf8_lossy(value)),
            _ => {}
        }
        None
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(markup, emitter).finish();
    page.finish()
}
