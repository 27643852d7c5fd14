//! Installed outside the checkout, from git and from packages, the command compiles, runs and scaffolds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt};
use crate::sources::{files, stem};
use crate::workspace::{build_folder, cargo, root};

/// The packages that `tablesmith` depends on, in the order of their archives' names.
const LIBRARIES: [&str; 8] = [
    "tablesmith-asm",
    "tablesmith-backend",
    "tablesmith-conform",
    "tablesmith-gen",
    "tablesmith-isa",
    "tablesmith-link",
    "tablesmith-mc",
    "tablesmith-sim",
];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let checks =
        [Check::strict(platform, "git", |_| from_git()), Check::strict(platform, "packages", |_| from_packages())];
    Ok(checks.into_iter().filter(|_| platform.is_host()).collect())
}

/// cargo, without optimisation, and with one build folder for all the builds here.
fn quick_cargo(folder: &Path) -> Command {
    let mut cargo = cargo();
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", build_folder().join("xtask/packages"));
    cargo.envs(["OPT_LEVEL", "BUILD_OVERRIDE_OPT_LEVEL", "DEBUG"].map(|key| (format!("CARGO_PROFILE_DEV_{key}"), "0")));
    cargo
}

/// Installs the latest commit.
fn from_git() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let url = format!("file://{}", root().display());
    let mut install = quick_cargo(scratch.path());
    install.args(["install", "--debug", "--locked", "--root", ".", "--git", &url, "tablesmith"]).run()?;
    try_out(scratch.path())
}

fn from_packages() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut package = cargo();
    package.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]).arg(scratch.path());
    package.arg("--package=tablesmith").args(LIBRARIES.map(|name| format!("--package={name}"))).run()?;
    let mut unpacked = Vec::<PathBuf>::new();
    for archive in files(&scratch.path().join("package"), ".crate")? {
        Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(scratch.path()).run()?;
        unpacked.push(scratch.path().join(stem(&archive)));
    }
    // A version sorts before a name, so the command's own crate is the first.
    let mut install = quick_cargo(scratch.path());
    install.args(["install", "--debug", "--root", ".", "--path"]).arg(&unpacked[0]);
    for (name, folder) in LIBRARIES.iter().zip(&unpacked[1..]) {
        install.arg(format!("--config=patch.crates-io.{name}.path='{}'", folder.display()));
    }
    install.run()?;
    try_out(scratch.path())
}

fn try_out(folder: &Path) -> Result<()> {
    let installed = Compiler::exactly(&folder.join("bin/tablesmith"));
    let host = Platform::host()?;
    let hello = folder.join("hello.ll");
    fs::copy(root().join("examples/hello.ll"), &hello)?;
    let in_memory = installed.command().arg("run").arg(&hello).stdout_text()?;
    let linked = host
        .link_and_run(&[installed.object(host, &hello, &folder.join("hello.o"))?], &[], BRIEF_SECONDS)?
        .success()?;
    ensure!(in_memory.ends_with("fib(30) = 832040\n") && linked == in_memory, "they print {in_memory} and {linked}");

    installed.command().current_dir(folder).args(["new", "mine"]).run()?;
    let manifest = fs::read_to_string(folder.join("mine/Cargo.toml"))?;
    ensure!(!manifest.contains(&*root().to_string_lossy()), "the new crate needs the checkout:\n{manifest}");
    let targets = quick_cargo(&folder.join("mine")).args(["run", "--", "targets"]).stdout_text()?;
    ensure!(targets.starts_with("mine "), "the new crate has {targets}");
    Ok(())
}
