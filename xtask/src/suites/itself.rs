//! Tablesmith compiles rustc's IR for its own crates, and the result gives the same bytes for Lua.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::check::Check;
use super::languages::{rust_libraries, rust_library_flags, rustc};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::Program;
use crate::sources::{files, stem};
use crate::workspace::{cargo, root};

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let profiles = [("debug", "0"), ("optimised", "2")].into_iter().filter(|_| platform.is_host());
    Ok(profiles
        .map(|(name, level)| Check::strict(platform, name, move |compiler| check(compiler, platform, level)))
        .collect())
}

/// Builds the command, and gives the folder that holds each crate's IR and library.
fn build_with_ir(level: &str) -> Result<PathBuf> {
    // The folder is named after all that cargo's file names depend on, so that it holds one copy of each crate.
    let key = cache::digests(&[root().join("Cargo.lock"), root().join("Cargo.toml")])?;
    let folder = root().join(format!("target/xtask/itself-{level}-{:x}", key[0] ^ key[1]));
    // With a target named, these flags leave build scripts alone.
    let host = rustc().args(["--print", "host-tuple"]).stdout_text()?;
    let flags = format!("--emit=llvm-ir -Ccodegen-units=1 -Cprefer-dynamic -Copt-level={level}");
    let mut build = cargo();
    build.args(["build", "--package", "tablesmith", "--target", host.trim_end(), "--target-dir"]).arg(&folder);
    build.env("RUSTFLAGS", flags).env("CARGO_INCREMENTAL", "0").run()?;
    Ok(folder.join(host.trim_end()).join("debug/deps"))
}

fn check(compiler: &Compiler, host: &Platform, level: &str) -> Result<()> {
    let crates = build_with_ir(level)?;
    let scratch = tempfile::tempdir()?;
    let mut inputs = Vec::new();
    for ir in files(&crates, ".ll")?.iter().filter(|ir| stem(ir).starts_with("tablesmith")) {
        inputs.push(compiler.object(host, ir, &scratch.path().join(cache::renamed(ir, "o")))?);
    }
    inputs.extend(files(&crates, ".rlib")?.into_iter().filter(|library| !stem(library).starts_with("libtablesmith")));
    // syn needs these, which the shared standard library does not hold.
    let is_for_macros = |library: &PathBuf| {
        ["libproc_macro-", "librustc_literal_escaper-"].iter().any(|name| stem(library).starts_with(name))
    };
    inputs.extend(files(&rust_libraries()?, ".rlib")?.into_iter().filter(is_for_macros));
    let second = scratch.path().join("tablesmith");
    host.link(&inputs, &rust_library_flags()?.each_ref().map(String::as_str), &second)?;

    // Lua does not fit in 64 KiB.
    for platform in compiler.platforms(&[])?.into_iter().filter(|platform| !platform.is_tiny()) {
        let lua = Program::Lua.ir(platform, &["-O2"])?;
        let object = scratch.path().join("lua.o");
        let bytes = |compiler: &Compiler| -> Result<_> { Ok(fs::read(compiler.object(platform, &lua, &object)?)?) };
        let is_same = bytes(compiler)? == bytes(&Compiler::exactly(&second))?;
        ensure!(is_same, "the two builds compile Lua differently for {}", platform.name);
    }
    Ok(())
}
