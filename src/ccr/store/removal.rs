//! What is to be taken out of a store.

use bytes::Bytes;

use crate::ccr::{Hash, Key};

#[derive(Debug, Default)]
pub struct Removal {
    pub originals: Vec<Hash>,
    pub rows: Vec<Key>,
    /// Rows that stay, with these bytes in place of their own. They keep their principal and their age.
    pub rewrites: Vec<(Key, Bytes)>,
}
