//! The names that the ledger keeps. It keeps no other text.

const MAX_NAME_BYTES: usize = 96;
/// Stands for the names past a limit, and for text that is no name.
pub(super) const OTHER: &str = "(other)";
/// The principal of what the daily files of 0.1.0 counted. No real one has a space in its name.
pub(super) const NOT_RECORDED: &str = "(not recorded)";

/// A request may put any text where a tool's or a model's name goes, so only what looks like a name is kept.
pub(super) fn name(text: &str) -> &str {
    if is_name(text) { &text[..text.floor_char_boundary(MAX_NAME_BYTES)] } else { OTHER }
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.:/@[]".contains(c))
}
