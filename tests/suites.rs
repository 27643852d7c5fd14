//! A fixed sample of each long suite. `cargo xtask --help` lists the commands that run them whole.

mod common;

use std::process::ExitCode;

use xtask::suites::{
    self, Check, assembler, bitcode, csmith, debugger, flags, intrinsics, languages, linker, linking, listings, make,
    real, stress, torture,
};
use xtask::trials::{self, leave_out_if, trial};
use xtask::{Platform, Result};

type Sample = fn(&'static Platform) -> Result<Vec<Check>>;

const SAMPLES: [(&str, Sample); 14] = [
    ("assembler", assembled),
    ("listings", |platform| Ok(chosen(listings::checks(platform, 1, 30_000, &[])?, &["random", "libm.so.6"]))),
    ("programs", programs),
    // These steps meet each optimisation level.
    ("torture", |platform| {
        let step = if platform.is_bare() { 131 } else { 67 };
        // This one packs so many comparisons that an emulator may crash.
        let is_wanted = |(index, check): &(usize, Check)| index % step == 0 || check.name().contains("950714-1::O2");
        Ok(torture::checks(platform)?.into_iter().enumerate().filter(is_wanted).map(|each| each.1).collect())
    }),
    ("csmith", |platform| csmith::checks(platform, if platform.is_bare() { 1..6 } else { 1..11 })),
    ("stress", |platform| stress::checks(platform, if platform.is_bare() { 1..21 } else { 1..41 })),
    ("bitcode", as_bitcode),
    ("languages", languages::checks),
    ("intrinsics", |platform| {
        let units = ["neon::1::O2", "sse4::1::O2", "avx2::1::O2", "bitmanip::1::O2", "::intrinsics"];
        Ok(chosen(intrinsics::checks(platform)?, &units))
    }),
    ("linking", linking::checks),
    ("linker", |platform| {
        Ok(chosen(linker::checks(platform)?, &["-pic", "-fPIC", "zlib::default", "cpp::own::script", "small::own"]))
    }),
    ("debugger", debugged),
    ("make", make::checks),
    ("flags", flags::sample),
];

fn assembled(platform: &'static Platform) -> Result<Vec<Check>> {
    let endings = if platform.is_bare() { &["small"][..] } else { &["zlib::O2-g", "zlib::own", "cpp"] };
    Ok(chosen(assembler::checks(platform)?, endings))
}

/// Only the host runs gdb on more than one program.
fn debugged(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut endings = vec!["lines::O2::object", "lines::O0::assembly", "form::types.c::O2-g", "steps::9"];
    if platform.is_host() {
        endings.extend(["types.c::object", "types.cpp::assembly", "types.rs::object", "form::types.c::Os-gdwarf-4"]);
    }
    Ok(chosen(debugger::checks(platform)?, &endings))
}

/// clang takes half a minute to optimise SQLite, so only the host has that. `lua.rs` has more of Lua.
fn programs(platform: &'static Platform) -> Result<Vec<Check>> {
    if platform.is_bare() {
        return Ok(chosen(real::checks(platform)?, &["zlib::Os::object", "zlib::Os::assembly"]));
    }
    let sqlite = if platform.is_host() { "sqlite::O2::object" } else { "sqlite::O0-g::object" };
    Ok(chosen(real::checks(platform)?, &[sqlite, "zlib::O2::object", "zlib::O0-g::assembly", "stb::O3-g::object"]))
}

/// `cases.rs` has its own inputs as bitcode too.
fn as_bitcode(platform: &'static Platform) -> Result<Vec<Check>> {
    if !platform.is_host() {
        return Ok(chosen(
            bitcode::checks(platform, 1..2)?,
            &["seed-00001", "constants", "instructions", "described::O2"],
        ));
    }
    let mut checks = bitcode::checks(platform, 1..11)?;
    let parts = ["files::", "stress::", "random::", "described::", "cpp::O0-g", "zlib::O0-g", "rust::assembly"];
    checks.retain(|check| parts.iter().any(|part| check.name().contains(part)));
    Ok(checks)
}

/// The checks whose names end in one of these ways.
fn chosen(mut checks: Vec<Check>, endings: &[&str]) -> Vec<Check> {
    checks.retain(|check| endings.iter().any(|ending| check.name().ends_with(ending)));
    checks
}

fn check(checks: Vec<Check>) -> Result<()> {
    if let Some(reason) = checks.first().and_then(Check::why_left_out) {
        leave_out_if(checks.iter().all(|check| check.why_left_out().is_some()), reason)?;
    }
    suites::run(&common::compiler(), &checks, false).map(drop)
}

fn main() -> Result<ExitCode> {
    let mut all = Vec::new();
    for platform in common::platforms()? {
        for (name, sample) in SAMPLES {
            all.push(trial(format!("{}::{name}", platform.name), move || check(sample(platform)?)));
        }
    }
    trials::run(all)
}
