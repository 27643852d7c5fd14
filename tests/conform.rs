//! `tablesmith conform` passes on each built-in target. `outside.rs` sees it find a fault.

mod common;

use std::process::ExitCode;

use xtask::Result;
use xtask::suites::conform;
use xtask::trials::{self, trial};

fn main() -> Result<ExitCode> {
    // `cargo xtask conform` tries the longest branches too.
    let check = |platform| move || conform::check(&common::compiler(), platform, &["--code-size=65536"]).map(drop);
    trials::run(common::platforms()?.into_iter().map(|platform| trial(platform.name, check(platform))).collect())
}
