//! The `headroom` engine.
