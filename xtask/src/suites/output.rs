//! What a program prints, when Tablesmith has compiled it and when the outside compiler has.

use std::path::Path;

use anyhow::{Context, Result};

use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, limited};

/// What runs Tablesmith's code.
#[derive(Clone, Copy)]
pub enum Runner {
    /// The processor, or its outside emulator.
    Outside,
    Sim,
}

/// What the program in one object prints, if it exits with status 0. An object that has not changed is not run again.
fn output_of_object(platform: &Platform, object: &Path, seconds: u32) -> Result<String> {
    // Wide atomics are in a library of their own.
    let flags: &[_] = if platform.has_glibc() { &["-latomic"] } else { &[] };
    let key = (platform.cache_key()?, cache::digest(object)?);
    cache::text("output", key, || platform.link_and_run(&[object], flags, seconds)?.success())
}

/// The same, for Tablesmith's code for a module.
pub fn output_of_ir(
    compiler: &Compiler,
    platform: &Platform,
    ir: &Path,
    runner: Runner,
    seconds: u32,
) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let object = compiler.object(platform, ir, &scratch.path().join("main.o"))?;
    let simulate = || {
        let program = scratch.path().join("program");
        platform.link(&[&object], &[], &program)?;
        limited(compiler.path(), seconds).args(["sim", "--target", platform.name]).arg(program).stdout_text()
    };
    let output = match runner {
        Runner::Outside => output_of_object(platform, &object, seconds),
        Runner::Sim => simulate(),
    };
    output.with_context(|| ir.display().to_string())
}

/// The same, for the outside compiler's code. The first of the flags is the level.
///
/// LLVM gets the very IR that Tablesmith gets, and does not optimise it again.
pub fn reference_output(platform: &Platform, source: &Path, flags: &[&str], seconds: u32) -> Result<String> {
    let object = if platform.has_llvm() {
        platform.reference_object(&platform.ir(source, flags)?, &[flags[0], "-Xclang", "-disable-llvm-passes"])?
    } else {
        platform.reference_object(source, flags)?
    };
    output_of_object(platform, &object, seconds)
}
