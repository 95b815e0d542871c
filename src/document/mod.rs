//! What engines share about a text's lines and rows.

pub(crate) mod failure;
pub(crate) mod unusual;
