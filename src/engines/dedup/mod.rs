//! Lines that the model can already see become a reference.

/// The fingerprints of a text's lines.
#[derive(Debug)]
pub struct Lines {}
