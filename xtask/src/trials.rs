//! Tests that are listed at run time, one for each file and target.

use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::Arguments;
pub use libtest_mimic::Trial;

/// A test. `cargo test` filters on any part of its name, so the name starts with the target's, if it has one.
pub fn trial(name: impl Into<String>, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}

/// The `main` of a test program.
pub fn run(trials: Vec<Trial>) -> Result<ExitCode> {
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
