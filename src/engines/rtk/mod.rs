//! The `rtk` engine.
