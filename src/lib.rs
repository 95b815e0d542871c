//! tokenwring makes an LLM agent's requests smaller.

pub mod block;
pub mod ccr;
pub mod engines;
pub mod json;
pub mod request;
mod rows;
pub mod tokens;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
