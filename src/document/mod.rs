//! A block as it travels from stage to stage: its lines, each with a [`Role`] and its place in the original.
//!
//! A [`Document`] is split and classified once (`classify`). An engine reads one [`Part`] of it and proposes [`Edit`]s.
//! [`Part::apply`] is the only way to change it, and holds the rules:
//!
//! - A line of a file or of a patch is never changed or cut, and a search hit keeps its text.
//! - A line that stays keeps the headings that it is under.
//! - A cut needs a model that can retrieve, and leaves a note. Counts and line numbers in notes are worked out here.
//!
//! ```
//! use tokenwring::block::Block;
//! use tokenwring::document::{Document, Edit};
//!
//! let mut document = Document::new(Block::from_shell("./sync", "start\ntick\ntick\ntick\ndone\n").into());
//! document.whole(true).apply("ticks", vec![Edit::gap(1..4)])?;
//! assert_eq!(document.text(), "start\n[… lines 2-4 of the full text]\ndone\n");
//!
//! let mut file = Document::new(Block::from_shell("cat app.py", "x = 1\n").into());
//! assert!(file.whole(true).apply("ticks", vec![Edit::omit(0..1, "a line")]).is_err());
//! # Ok::<(), tokenwring::document::Violation>(())
//! ```

mod apply;
mod classify;
mod difference;
mod edit;
pub(crate) mod failure;
pub(crate) mod headings;
mod lines;
pub(crate) mod notation;
mod part;
mod rules;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod unusual;

pub(crate) use self::classify::{Hunks, is_lock_file};
pub use self::edit::{Edit, NewLine};
pub use self::lines::{Line, Note, Role};
pub use self::part::Part;
pub use self::rules::Violation;
pub use self::text::Document;
