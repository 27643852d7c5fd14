//! How well a part of a description explains which tests fail.

use std::collections::BTreeMap;

/// How often each number occurs.
pub fn tally(items: impl Iterator<Item = usize>) -> BTreeMap<usize, f64> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1.0;
    }
    counts
}

/// Ochiai's measure of how well something explains the failures, from how many failing and passing tests use it.
pub fn likelihood(failed: f64, passed: Option<&f64>) -> f64 {
    failed / (failed + passed.unwrap_or(&0.0)).sqrt()
}

/// Whether something explains the failures nearly as well as the best does, and so is worth naming beside it.
pub fn is_rival(likelihood: f64, best: f64) -> bool {
    likelihood >= best / 2.0
}
