//! What REST APIs send with every object, whatever was asked: links to its sub-resources, and GitHub's copy of the whole
//! hunk above a review comment. It is known noise, and goes from an answer of any length.

use std::ops::Range;

use crate::document::notation::note;
use crate::json::{self, Tree, Type, Value};

/// Fewer links than this may each have been put there for a reason.
const FEWEST_LINKS: usize = 6;
/// A comment is on the last line of its hunk, or on a range that ends there.
const HUNK_LINES: usize = 12;
const SHORTEST_HUNK: usize = 1_000;

type Edit = (Range<usize>, String);

/// The document without that noise, still as JSON. `None` if it has none.
pub fn remove(tree: &Tree<'_>) -> Option<String> {
    let text = tree.text();
    if !["_url\"", "\"diff_hunk\""].iter().any(|key| memchr::memmem::find(text.as_bytes(), key.as_bytes()).is_some()) {
        return None;
    }
    let objects = tree.root().descendants().filter(|value| value.kind() == Type::Object);
    let mut edits: Vec<_> = objects.flat_map(|object| links(object).into_iter().chain(hunk(object))).collect();
    edits.sort_unstable_by_key(|(span, _)| span.start);
    (!edits.is_empty()).then(|| crate::text::spliced(text, edits))?
}

/// The members named `…_url` whose address is below the object's own `url`. The first gives its place to the note.
fn links(object: Value<'_>) -> Vec<Edit> {
    let Some(own) = object.get("url").and_then(|url| url.raw().strip_suffix('"')) else { return Vec::new() };
    let is_link = |(key, value): (Value<'_>, Value<'_>)| {
        key.raw().ends_with("_url\"") && value.raw().strip_prefix(own).is_some_and(|rest| rest.starts_with('/'))
    };
    // From the end of the member before, so that the comma goes too.
    let pairs = object.members().zip(object.members().skip(1)).filter(|(_, member)| is_link(*member));
    let mut edits: Vec<_> =
        pairs.map(|((_, before), (_, value))| (before.span().end..value.span().end, String::new())).collect();
    if edits.len() < FEWEST_LINKS {
        return Vec::new();
    }
    edits[0].1 = format!(",\"*_url\":{}", json::quote(&note(format_args!("{} links below this url", edits.len()))));
    edits
}

fn hunk(comment: Value<'_>) -> Option<Edit> {
    let value = comment.get("diff_hunk").filter(|hunk| hunk.raw().len() >= SHORTEST_HUNK)?;
    let number = |key: &str| comment.get(key)?.raw().parse::<usize>().ok();
    let range =
        number("original_line").zip(number("original_start_line")).map_or(0, |(end, start)| end.saturating_sub(start));
    let text = value.as_str()?;
    let lines: Vec<_> = text.split('\n').collect();
    let gone = lines.len().checked_sub(1 + HUNK_LINES + 2 * range).filter(|gone| *gone >= HUNK_LINES)?;
    let short = format!("{}\n{}\n{}", lines[0], note(format_args!("{gone} lines")), lines[1 + gone..].join("\n"));
    Some((value.span(), json::quote(&short)))
}
