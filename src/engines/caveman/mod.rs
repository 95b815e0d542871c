//! The `caveman` engine.
