//! A fixed sample of each long suite. `cargo xtask --help` lists the commands that run them whole.

mod common;

use std::process::ExitCode;

use xtask::suites::{self, Check, csmith, debugger, flags, languages, linking, make, real, stress, torture};
use xtask::trials::{self, trial};
use xtask::{Platform, Result};

type Sample = fn(&'static Platform) -> Result<Vec<Check>>;

const SAMPLES: [(&str, Sample); 9] = [
    ("programs", programs),
    // An odd step meets both optimisation levels.
    ("torture", |platform| Ok(torture::checks(platform)?.into_iter().step_by(67).collect())),
    ("csmith", |platform| csmith::checks(platform, 1..11)),
    ("stress", |platform| stress::checks(platform, 1..41)),
    ("languages", languages::checks),
    ("linking", linking::checks),
    ("debugger", debugger::checks),
    ("make", make::checks),
    ("flags", flags::sample),
];

/// clang takes half a minute to optimise SQLite, so only the host has that. `lua.rs` has more of Lua.
fn programs(platform: &'static Platform) -> Result<Vec<Check>> {
    let sqlite = if platform.is_host() { "sqlite::O2::object" } else { "sqlite::O0-g::object" };
    let chosen = [sqlite, "zlib::O2::object", "zlib::O0-g::assembly", "stb::O3-g::object"];
    let is_chosen = |check: &Check| chosen.iter().any(|name| check.name().ends_with(name));
    Ok(real::checks(platform)?.into_iter().filter(is_chosen).collect())
}

fn main() -> Result<ExitCode> {
    let mut all = Vec::new();
    for platform in common::platforms()? {
        for (name, sample) in SAMPLES {
            // C++ and Rust need glibc.
            if name != "languages" || platform.has_glibc() {
                let check = move || suites::run(&common::compiler(), &sample(platform)?, false).map(drop);
                all.push(trial(format!("{}::{name}", platform.name), check));
            }
        }
    }
    trials::run(all)
}
