//! What the tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

/// A file of `tests/programs`, gzipped.
pub fn program(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/programs/{name}.gz", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
