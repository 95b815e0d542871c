//! Where a text's rows are. Headroom, which samples them, and queries, which fetch them, must number them alike.

mod table;

pub use table::{Table, unquote};

use crate::json::{self, Document, Type, Value};

/// The JSON values that a text is made of: one, or one after another as in JSON lines.
pub fn documents(text: &str) -> Option<Vec<Document<'_>>> {
    let (mut documents, mut values) = (Vec::new(), 0);
    let mut rest = text.trim_start_matches('\u{feff}').trim_ascii_start();
    while !rest.is_empty() {
        let document = Document::parse_prefix(rest).ok()?;
        let after = &rest[document.root().span().end..];
        rest = after.trim_ascii_start();
        values += document.root().size();
        // Each value ends its line, so that `2024-01` and `1 2` are not taken for two numbers.
        if values > json::MAX_VALUES || !rest.is_empty() && !after[..after.len() - rest.len()].contains('\n') {
            return None;
        }
        documents.push(document);
    }
    Some(documents).filter(|documents| !documents.is_empty())
}

/// The array that a document is about: itself, or the longest one in it.
pub fn main_array(root: Value<'_>) -> Option<Value<'_>> {
    let is_array = |value: &Value<'_>| value.kind() == Type::Array;
    let mut main = root.descendants().filter(is_array).max_by_key(|array| array.raw().len())?;
    // An array of one element is only a wrapper.
    while let (Some(only), None) = (main.elements().next(), main.elements().nth(1)) {
        match only.descendants().filter(is_array).find(|array| array.raw().len() > main.raw().len() / 2) {
            Some(array) => main = array,
            None => break,
        }
    }
    Some(main)
}
