//! `cargo xtask`: set-up, tests, long suites and benchmarks.

use clap::Parser;
use xtask::{Compiler, Result};

/// Set-up, tests, long suites and benchmarks.
///
/// TABLESMITH names the command to test (default: a fresh release build), TABLESMITH_JOBS the number of jobs at a
/// time, and TABLESMITH_CACHE the folder for the reference tools' results (default: target/xtask/cache).
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Lists the targets that the suites run on.
    Platforms,
    #[command(flatten)]
    Random(xtask::random::Suite),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Random(suite) => suite.run(),
        Task::Platforms => {
            for platform in Compiler::release()?.platforms(&[])? {
                println!("{:10}{}", platform.name, platform.triple);
            }
            Ok(())
        }
    }
}
