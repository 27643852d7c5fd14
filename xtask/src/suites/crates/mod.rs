//! Much used crates compile from rustc's bitcode, and some pass their own tests.
//!
//! rustc is told to leave bitcode where its objects would be, and the scripts here have Tablesmith compile that. So
//! build scripts and macros run as Tablesmith's code too. Only the standard library is LLVM's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::check::Check;
use super::projects::provide_drivers;
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::sources::package_folder;
use crate::workspace::{cargo, root};

/// Each line is a name, a version, and `tested` for a crate whose tests are run.
const LIST: &str = include_str!("list.txt");

struct Crate {
    name: &'static str,
    version: &'static str,
    is_tested: bool,
}

fn crates() -> impl Iterator<Item = Crate> {
    LIST.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split_whitespace();
        Some(Crate { name: words.next()?, version: words.next()?, is_tested: words.next().is_some() })
    })
}

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    if !platform.is_host() {
        return Ok(vec![Check::left_out(platform, "crates", "rustc has the standard library only for the host")]);
    }
    let mut checks = Vec::new();
    for profile in ["dev", "release"] {
        let build = move |compiler: &Compiler| build_all(compiler, platform, profile);
        checks.push(Check::strict(platform, &format!("all::{profile}"), build));
    }
    for Crate { name, .. } in crates().filter(|each| each.is_tested) {
        checks.push(Check::strict(platform, &format!("tests::{name}"), move |compiler| test(compiler, platform, name)));
    }
    Ok(checks)
}

/// The manifest of a package that depends on them all.
fn manifest() -> Result<PathBuf> {
    let write = |folder: &Path| {
        let head =
            "[package]\nname = \"all\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n";
        let dependencies: String = crates().map(|each| format!("{} = \"={}\"\n", each.name, each.version)).collect();
        fs::create_dir(folder)?;
        fs::write(folder.join("lib.rs"), "")?;
        Ok(fs::write(folder.join("Cargo.toml"), head.to_owned() + &dependencies)?)
    };
    Ok(cache::file("crates", LIST, write)?.join("Cargo.toml"))
}

/// A command of cargo for which Tablesmith makes all code. It builds in `scratch`.
fn cargo_with(compiler: &Compiler, host: &Platform, scratch: &Path) -> Result<Command> {
    let script = |name: &str| root().join("xtask/src/suites/crates").join(name);
    let linker = format!("-Clinker={}", script("link.sh").display());
    let flags = ["-Clinker-plugin-lto", "-Clinker-flavor=gcc", &linker, "--cap-lints=allow"].join("\x1f");
    let mut command = cargo();
    command.env("RUSTC_WRAPPER", script("rustc.sh")).env("CARGO_ENCODED_RUSTFLAGS", flags);
    command.env("CARGO_TARGET_DIR", scratch.join("target")).env("CARGO_INCREMENTAL", "0");
    provide_drivers(&mut command, compiler, host, scratch)?;
    Ok(command)
}

fn build_all(compiler: &Compiler, host: &Platform, profile: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut build = cargo_with(compiler, host, scratch.path())?;
    build.args(["build", "--quiet", "--keep-going", "--profile", profile, "--manifest-path"]).arg(manifest()?).run()
}

fn sources_of(name: &str) -> Result<PathBuf> {
    let mut query = cargo();
    query.args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest()?);
    let version = crates().find(|each| each.name == name).map(|each| each.version);
    package_folder(&query.stdout_text()?, name, version)
}

/// Runs a crate's tests, optimised and with debug data.
fn test(compiler: &Compiler, host: &Platform, name: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join(name);
    Command::new("cp").arg("-R").arg(sources_of(name)?).arg(&copy).run()?;
    let mut run = cargo_with(compiler, host, scratch.path())?;
    run.env("CARGO_PROFILE_TEST_OPT_LEVEL", "1").current_dir(copy).args(["test", "--quiet", "--tests"]);
    let report = run.stdout_text()?;
    let passed = |line: &str| line.strip_prefix("test result: ok. ")?.split(' ').next()?.parse::<u32>().ok();
    ensure!(report.lines().filter_map(passed).sum::<u32>() > 0, "no test has run");
    Ok(())
}
