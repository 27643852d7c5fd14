//! csmith's random C programs print the checksum that the outside compiler's builds print.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::check::{Check, Verdict};
use super::output::{Runner, output_of_ir, reference_output};
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::{bare, cache};

/// Some of its programs never end. One that takes longer than this on the host is skipped.
const HOST_SECONDS: u32 = 1;

/// The same in an emulator.
const EMULATED_SECONDS: u32 = 1;

/// With these, most programs fit in 64 KiB.
const SMALL_PROGRAMS: [&str; 6] = ["--max-funcs", "3", "--max-array-dim", "2", "--max-block-depth", "4"];

const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];
const HEADERS: &str = "-I/usr/include/csmith";
const SECONDS: u32 = 60;

pub fn checks(platform: &'static Platform, seeds: Range<usize>) -> Result<Vec<Check>> {
    let check =
        |seed| Check::new(platform, &format!("seed-{seed:05}"), move |compiler| check(compiler, platform, seed));
    Ok(seeds.map(check).collect())
}

fn program(seed: usize) -> Result<PathBuf> {
    cache::file(&format!("csmith-{seed}.c"), seed, |path| {
        // csmith leaves a file in the current folder.
        let mut csmith = Command::new("csmith");
        csmith.current_dir(path.with_file_name("")).args(["--seed", &seed.to_string(), "--output"]).arg(path).run()
    })
}

/// A program for a processor whose `int` and pointers have 16 bits.
fn tiny_program(seed: usize) -> Result<PathBuf> {
    cache::file(&format!("csmith-{seed}.c"), (seed, SMALL_PROGRAMS), |path| {
        std::fs::write(path.with_file_name("platform.info"), "integer size = 2\npointer size = 2\n")?;
        let mut csmith = Command::new("csmith");
        csmith.current_dir(path.with_file_name("")).args(SMALL_PROGRAMS);
        csmith.args(["--seed", &seed.to_string(), "--output"]).arg(path).run()
    })
}

/// What clang's build for the host prints, or nothing if the program runs for long, as about one in ten does.
fn host_checksum(seed: usize) -> Result<String> {
    let host = Platform::host()?;
    let source = program(seed)?;
    cache::text("checksum", &source, || {
        let outcome = host.link_and_run(&[host.reference_object(&source, &["-O0", HEADERS])?], &[], HOST_SECONDS)?;
        if outcome.timed_out() { Ok(String::new()) } else { outcome.success() }
    })
}

fn check(compiler: &Compiler, platform: &Platform, seed: usize) -> Result<Verdict> {
    if platform.is_bare() {
        return check_bare(compiler, platform, seed);
    }
    let checksum = host_checksum(seed)?;
    if checksum.is_empty() {
        return Ok(Verdict::Skipped("it does not end within a second".to_owned()));
    }
    let level = LEVELS[seed % LEVELS.len()];
    let ir = platform.ir(&program(seed)?, &[level, HEADERS])?;
    let actual = output_of_ir(compiler, platform, &ir, Runner::Outside, SECONDS);
    if actual.as_ref().is_ok_and(|actual| *actual == checksum) {
        return Ok(Verdict::Passed);
    }
    // The width of `long` and the sign of `char` may change the checksum.
    let Ok(expected) = reference_output(platform, &program(seed)?, &[level, HEADERS], SECONDS) else {
        return Ok(Verdict::Skipped("it fails with clang too".to_owned()));
    };
    expect_same(&actual?, &expected).with_context(|| ir.display().to_string())?;
    Ok(Verdict::Passed)
}

/// The order of bytes and the width of `int` change most checksums, so the host's would be of no use.
fn check_bare(compiler: &Compiler, platform: &Platform, seed: usize) -> Result<Verdict> {
    let source = if platform.is_tiny() { tiny_program(seed)? } else { program(seed)? };
    // With that macro, csmith's header would write to a board's devices.
    let flags = [LEVELS[seed % LEVELS.len()], HEADERS, "-UMSP430"];
    let reference = platform.reference_name();
    let checksum_or_excuse = || {
        let output = reference_output(platform, &source, &flags, EMULATED_SECONDS);
        Ok(output.unwrap_or_else(|failure| match format!("{failure:#}") {
            said if said.contains(bare::TOO_LARGE) => format!("it does not fit in memory with {reference}"),
            said if said.starts_with("out of time") => "it does not end within a second".to_owned(),
            _ => format!("it fails with {reference}"),
        }))
    };
    let expected = cache::text("checksum", (platform.cache_key()?, &source, flags), checksum_or_excuse)?;
    if !expected.starts_with("checksum") {
        return Ok(Verdict::Skipped(expected));
    }
    let ir = platform.ir(&source, &flags)?;
    for runner in [Runner::Outside].into_iter().chain((!platform.has_qemu()).then_some(Runner::Sim)) {
        let actual = output_of_ir(compiler, platform, &ir, runner, SECONDS)?;
        expect_same(&actual, &expected).with_context(|| ir.display().to_string())?;
    }
    Ok(Verdict::Passed)
}
