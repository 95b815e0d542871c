//! What providers charge. `wring replay`, `wring stats` and the closing line of `wring wrap` all count with this.

mod usage;

pub(crate) use self::usage::Meter;
pub use self::usage::Usage;
