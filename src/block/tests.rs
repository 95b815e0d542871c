//! Blocks, as clients send them.
