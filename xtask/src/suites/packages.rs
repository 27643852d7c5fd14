//! Installed outside the checkout, from git and from packages, the command compiles, simulates and scaffolds.
//!
//! Each installation has the host's target alone and no optimisation, and all builds share one folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::outside::OutsideCrate;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt, expect_same};
use crate::sources::{files, stem};
use crate::workspace::{build_folder, cargo, root};

/// The folders of the packages that `tablesmith` depends on, in the order of their archives' names.
const LIBRARIES: [&str; 8] = ["asm", "backend", "conform", "gen", "isa", "link", "mc", "sim"];

/// What a package's build reads, where its folder has it. The crate's documentation is `docs/library.md`.
const SOURCES: [&str; 6] = ["build.rs", "docs/library.md", "prelude", "runtime", "src", "target-defs"];
/// What a package carries for people.
const PAPERS: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];
/// What cargo puts into every package.
const MANIFESTS: [&str; 4] = [".cargo_vcs_info.json", "Cargo.lock", "Cargo.toml", "Cargo.toml.orig"];

/// It needs the runtime's start-up, `strlen` and `write`, and its division of the widest integers.
const PROGRAM: &str = r#"#include <string.h>
#include <unistd.h>

#ifdef __SIZEOF_INT128__
volatile unsigned __int128 number = 1234567890123, ten = 10;
#else
volatile unsigned long long number = 1234567890123, ten = 10;
#endif

int main(void) {
  static char text[20];
  char *first = text + sizeof text - 1;
  *--first = '\n';
  for (; number; number /= ten) *--first = '0' + number % ten;
  write(1, first, strlen(first));
}
"#;
const PRINTED: &str = "1234567890123\n";

/// Both installations leave binaries of the same names in one build folder, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let in_turn = |name, install: fn(&Path) -> Result<()>| {
        Check::strict(platform, name, move |_| {
            let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
            install(tempfile::tempdir()?.path())
        })
    };
    let checks = [
        Check::strict(platform, "contents", |_| contents()),
        in_turn("git", from_git),
        in_turn("packages", from_packages),
    ];
    Ok(checks.into_iter().filter(|_| platform.is_host()).collect())
}

/// Each package has all of its sources, those of the targets that are not built here too, and nothing else.
fn contents() -> Result<()> {
    for folder in LIBRARIES.map(|library| root().join(library)).into_iter().chain([root().to_owned()]) {
        let listed = cargo()
            .current_dir(&folder)
            .args(["package", "--list", "--allow-dirty", "--package"])
            .arg(name_of(&folder))
            .stdout_text()?;
        let mut git = Command::new("git");
        git.current_dir(&folder).args(["ls-files", "--cached", "--others", "--exclude-standard"]);
        let wanted = git.args(SOURCES).args(PAPERS).stdout_text()?;
        let listed: BTreeSet<_> = listed.lines().filter(|file| !MANIFESTS.contains(file)).collect();
        let wanted: BTreeSet<_> = wanted.lines().collect();
        ensure!(
            listed == wanted,
            "{} lacks {:?}, and need not have {:?}",
            name_of(&folder),
            &wanted - &listed,
            &listed - &wanted
        );
    }
    Ok(())
}

/// The package in a folder of the workspace.
fn name_of(folder: &Path) -> String {
    if folder == root() { "tablesmith".to_owned() } else { package(&stem(folder)) }
}

fn package(library: &str) -> String {
    format!("tablesmith-{library}")
}

fn shared_build_folder() -> PathBuf {
    build_folder().join("xtask/packages")
}

/// A command of cargo, with one profile and one build folder for all the builds here.
fn quick_cargo(folder: &Path, command: &str) -> Command {
    let mut cargo = cargo();
    cargo.current_dir(folder).arg(command).env("CARGO_TARGET_DIR", shared_build_folder()).env("CARGO_INCREMENTAL", "0");
    cargo.envs(["OPT_LEVEL", "BUILD_OVERRIDE_OPT_LEVEL", "DEBUG"].map(|key| (format!("CARGO_PROFILE_DEV_{key}"), "0")));
    cargo.args(LIBRARIES.map(|library| format!("--config=profile.dev.package.{}.opt-level=0", package(library))));
    cargo
}

/// `cargo install` into a folder. Where from must follow.
fn install(folder: &Path) -> Result<Command> {
    let mut install = quick_cargo(folder, "install");
    install.args(["--debug", "--locked", "--root", ".", "--no-default-features"]);
    install.arg(format!("--features=cli,{}", Platform::host()?.name));
    Ok(install)
}

/// Installs the latest commit.
fn from_git(folder: &Path) -> Result<()> {
    let url = format!("file://{}", root().display());
    install(folder)?.args(["--git", &url, "tablesmith"]).run()?;
    try_out(folder, &["--source", &url])
}

fn from_packages(folder: &Path) -> Result<()> {
    let mut pack = cargo();
    pack.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]).arg(folder);
    pack.arg("--package=tablesmith").args(LIBRARIES.map(|library| format!("--package={}", package(library)))).run()?;
    let mut unpacked = Vec::new();
    for archive in files(&folder.join("package"), ".crate")? {
        Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(folder).run()?;
        unpacked.push(folder.join(stem(&archive)));
    }
    // A version sorts before a name, so the command's own crate is the first.
    let own = unpacked.remove(0);
    let patch = |(library, path): (&&str, &PathBuf)| {
        format!("--config=patch.crates-io.{}.path='{}'", package(library), path.display())
    };
    let patches: Vec<_> = LIBRARIES.iter().zip(&unpacked).map(patch).collect();
    // The package's lock file seeks the libraries in a registry. This keeps its other versions.
    quick_cargo(&own, "update").arg("--workspace").args(&patches).run()?;
    install(folder)?.arg("--path").arg(&own).args(&patches).run()?;
    try_out(folder, &[])
}

/// Uses the command that is installed in a folder, and then that of a crate from its `new`.
fn try_out(folder: &Path, options_of_new: &[&str]) -> Result<()> {
    let installed = Compiler::exactly(&folder.join("bin/tablesmith"));
    runs_ir(&installed, folder)?;
    runs_c(&installed, folder, &["--standalone"])?;

    installed.command().current_dir(folder).args(["new", "mine"]).args(options_of_new).run()?;
    let mine = OutsideCrate::at(&folder.join("mine"))?;
    let manifest = fs::read_to_string(mine.folder.join("Cargo.toml"))?;
    ensure!(!manifest.contains(&format!("\"{}", root().display())), "the new crate needs the checkout:\n{manifest}");
    quick_cargo(&mine.folder, "build").run()?;
    runs_c(&Compiler::exactly(&shared_build_folder().join("debug/mine")), &mine.folder, &[])
}

/// Runs IR in memory, and as an object that the system links.
fn runs_ir(compiler: &Compiler, folder: &Path) -> Result<()> {
    let host = Platform::host()?;
    let hello = folder.join("hello.ll");
    fs::copy(root().join("examples/hello.ll"), &hello)?;
    let in_memory = compiler.command().arg("run").arg(&hello).stdout_text()?;
    let object = compiler.object(host, &hello, &folder.join("hello.o"))?;
    let linked = host.link_and_run(&[object], &[], BRIEF_SECONDS)?.success()?;
    ensure!(in_memory.ends_with("fib(30) = 832040\n") && linked == in_memory, "they print {in_memory} and {linked}");
    Ok(())
}

/// Builds a C program with a runtime that no cache has, and simulates it.
fn runs_c(compiler: &Compiler, folder: &Path, flags: &[&str]) -> Result<()> {
    let runtimes = folder.join("runtimes");
    fs::write(folder.join("digits.c"), PROGRAM)?;
    let mut cc = compiler.command();
    cc.current_dir(folder).env("TABLESMITH_RUNTIMES", &runtimes);
    cc.arg("cc").args(flags).args(["digits.c", "-o", "digits"]).run()?;
    ensure!(runtimes.exists(), "`cc` built no runtime");
    expect_same(&compiler.command().current_dir(folder).args(["sim", "digits"]).stdout_text()?, PRINTED)
}
