//! A fixed sample of each long suite. `cargo xtask --help` lists the commands that run them whole.

mod common;

use std::process::ExitCode;

use xtask::suites::{
    self, Check, assembler, csmith, debugger, flags, languages, linker, linking, listings, make, real, stress, torture,
};
use xtask::trials::{self, trial};
use xtask::{Platform, Result};

type Sample = fn(&'static Platform) -> Result<Vec<Check>>;

const SAMPLES: [(&str, Sample); 12] = [
    ("assembler", |platform| Ok(chosen(assembler::checks(platform)?, &["zlib::O2-g", "zlib::own", "cpp"]))),
    ("listings", |platform| Ok(chosen(listings::checks(platform, 1, 30_000, &[])?, &["random", "libm.so.6"]))),
    ("programs", programs),
    // An odd step meets both optimisation levels.
    ("torture", |platform| Ok(torture::checks(platform)?.into_iter().step_by(67).collect())),
    ("csmith", |platform| csmith::checks(platform, 1..11)),
    ("stress", |platform| stress::checks(platform, 1..41)),
    ("languages", languages::checks),
    ("linking", linking::checks),
    ("linker", |platform| {
        Ok(chosen(linker::checks(platform)?, &["-pic", "-fPIC", "zlib::default", "cpp::own::script"]))
    }),
    ("debugger", debugger::checks),
    ("make", make::checks),
    ("flags", flags::sample),
];

/// clang takes half a minute to optimise SQLite, so only the host has that. `lua.rs` has more of Lua.
fn programs(platform: &'static Platform) -> Result<Vec<Check>> {
    let sqlite = if platform.is_host() { "sqlite::O2::object" } else { "sqlite::O0-g::object" };
    Ok(chosen(real::checks(platform)?, &[sqlite, "zlib::O2::object", "zlib::O0-g::assembly", "stb::O3-g::object"]))
}

/// The checks whose names end in one of these ways.
fn chosen(mut checks: Vec<Check>, endings: &[&str]) -> Vec<Check> {
    checks.retain(|check| endings.iter().any(|ending| check.name().ends_with(ending)));
    checks
}

fn main() -> Result<ExitCode> {
    let mut all = Vec::new();
    for platform in common::platforms()? {
        for (name, sample) in SAMPLES {
            // C++, Rust and Debian's libraries need glibc.
            if !["languages", "listings"].contains(&name) || platform.has_glibc() {
                let check = move || suites::run(&common::compiler(), &sample(platform)?, false).map(drop);
                all.push(trial(format!("{}::{name}", platform.name), check));
            }
        }
    }
    trials::run(all)
}
