//! csmith's random C programs print the checksum that clang's builds print.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::check::{Check, Verdict};
use super::output::{output_of_ir, reference_output};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};

/// Some of its programs never end. One that takes longer than this on the host is skipped.
const HOST_SECONDS: u32 = 1;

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
    let checksum = host_checksum(seed)?;
    if checksum.is_empty() {
        return Ok(Verdict::Skipped("it does not end within a second".to_owned()));
    }
    let level = LEVELS[seed % LEVELS.len()];
    let ir = platform.ir(&program(seed)?, &[level, HEADERS])?;
    let actual = output_of_ir(compiler, platform, &ir, SECONDS);
    if actual.as_ref().is_ok_and(|actual| *actual == checksum) {
        return Ok(Verdict::Passed);
    }
    // The width of `long` and the sign of `char` may change the checksum.
    let Ok(expected) = reference_output(platform, &ir, level, SECONDS) else {
        return Ok(Verdict::Skipped("it fails with clang too".to_owned()));
    };
    expect_same(&actual?, &expected).with_context(|| ir.display().to_string())?;
    Ok(Verdict::Passed)
}
