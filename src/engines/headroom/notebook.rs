//! Jupyter notebooks. Their cells are source, so only the images go and the rest keeps every character.

use super::draft::Draft;
use crate::document::notation;
use crate::json::{Tree, Value};

/// A shorter image costs less than the note and its marker.
const SHORTEST: usize = 500;

pub fn is_one(tree: &Tree<'_>) -> bool {
    ["nbformat", "cells"].iter().all(|key| tree.root().get(key).is_some())
}

pub fn without_images(notebook: &Tree<'_>) -> Option<Draft> {
    let is_encoded = |(key, value): &(Value<'_>, Value<'_>)| {
        let types = ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"];
        value.raw().len() >= SHORTEST && types.iter().any(|name| key.is(name))
    };
    let images = notebook.root().descendants().flat_map(Value::members).filter(is_encoded);
    let note = |image: Value<'_>| notation::note(format_args!("{} characters of base64", image.raw().len()));
    let mut edits: Vec<_> = images.map(|(_, image)| (image.span(), note(image))).collect();
    edits.sort_unstable_by_key(|(span, _)| span.start);
    let text = (!edits.is_empty()).then(|| crate::text::spliced(notebook.text(), edits))??;
    let mut draft = Draft::new("notebook");
    draft.push_unchanged(&text);
    draft.has_cut_strings = true;
    Some(draft)
}
