//! What a program prints, when Tablesmith has compiled it and when LLVM has.

use std::path::Path;

use anyhow::Result;

use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;

/// What the program in one object prints, if it exits with status 0. An object that has not changed is not run again.
fn output_of_object(platform: &Platform, object: &Path, seconds: u32) -> Result<String> {
    // Wide atomics are in a library of their own.
    let flags: &[_] = if platform.has_glibc() { &["-latomic"] } else { &[] };
    let key = (platform, cache::digest(object)?);
    cache::text("output", key, || platform.link_and_run(&[object], flags, seconds)?.success())
}

/// The same, for Tablesmith's code for a module.
pub fn output_of_ir(compiler: &Compiler, platform: &Platform, ir: &Path, seconds: u32) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let output = output_of_object(platform, &compiler.object(platform, ir, &scratch.path().join("main.o"))?, seconds);
    output.map_err(|error| error.context(ir.display().to_string()))
}

/// The same, for LLVM's code, without running the optimiser again.
pub fn reference_output(platform: &Platform, ir: &Path, level: &str, seconds: u32) -> Result<String> {
    output_of_object(platform, &platform.reference_object(ir, &[level, "-Xclang", "-disable-llvm-passes"])?, seconds)
}
