//! llvm-stress's random modules, full of odd types, compile or are refused with a located message.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::check::{Check, Verdict};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;

pub fn checks(platform: &'static Platform, seeds: Range<usize>) -> Result<Vec<Check>> {
    let check =
        |seed| Check::new(platform, &format!("seed-{seed:05}"), move |compiler| check(compiler, platform, seed));
    Ok(seeds.map(check).collect())
}

pub(super) fn module(seed: usize) -> Result<PathBuf> {
    let name = format!("stress-{seed}.ll");
    let flags = [format!("--seed={seed}"), format!("--size={}", 50 << (seed % 4))];
    cache::file(&name, &flags, |path| Command::new("llvm-stress-22").args(&flags).arg("-o").arg(path).run())
}

fn check(compiler: &Compiler, platform: &Platform, seed: usize) -> Result<Verdict> {
    let ir = module(seed)?;
    let scratch = tempfile::tempdir()?;
    let outcome = compiler.compile_command(platform, &ir, &scratch.path().join("stress.o")).outcome()?;

    let message = outcome.stderr.lines().next().unwrap_or_default();
    let is_located = outcome.stderr.contains(&format!("stress-{seed}.ll:"));
    if outcome.status.code() == Some(1) && is_located && !message.contains("internal error") {
        return Ok(Verdict::Skipped(format!("refused with \"{message}\"")));
    }
    outcome.success().map(|_| Verdict::Passed)
}
