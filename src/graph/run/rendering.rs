//! A document as it would be sent: inside the client's wrapper, and closed by its marker.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;

use crate::document::Document;
use crate::text::shared;

/// A text that is written out when it is first read. Most versions of a block are only counted, and never are.
#[derive(Debug, Clone)]
pub struct Rendering(Arc<Source>);

#[derive(Debug)]
struct Source {
    text: OnceLock<ByteString>,
    /// `None` where the text was given.
    document: Option<Document>,
    marker: Option<String>,
}

impl Rendering {
    pub(super) fn of(document: Document, marker: Option<String>) -> Self {
        Self(Arc::new(Source { text: OnceLock::new(), document: Some(document), marker }))
    }

    /// `body`, which starts and ends as `document` does, with the wrapper and this rendering's marker around it.
    pub(super) fn around<'a>(&self, document: &Document, body: &'a str) -> Cow<'a, str> {
        let [head, tail] = document.block().wrapper.ends();
        match &self.0.marker {
            None if head.is_empty() && tail.is_empty() => body.into(),
            None => [head, body, tail].concat().into(),
            Some(marker) if document.ends_in_newline() => [head, body, marker, "\n", tail].concat().into(),
            Some(marker) => [head, body, "\n", marker, tail].concat().into(),
        }
    }
}

impl Deref for Rendering {
    type Target = ByteString;

    fn deref(&self) -> &ByteString {
        self.0.text.get_or_init(|| match &self.0.document {
            Some(document) => match self.around(document, document.text()) {
                Cow::Borrowed(_) => document.text().clone(),
                wrapped => shared(wrapped),
            },
            None => ByteString::new(),
        })
    }
}

impl From<ByteString> for Rendering {
    fn from(text: ByteString) -> Self {
        Self(Arc::new(Source { text: text.into(), document: None, marker: None }))
    }
}

impl From<String> for Rendering {
    fn from(text: String) -> Self {
        ByteString::from(text).into()
    }
}
