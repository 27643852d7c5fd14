//! Lua, with the C library that `runtime --newlib` builds, passes its scripts under `sim` and under qemu.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::check::Check;
use super::runtime::{cc, simulator};
use crate::bare;
use crate::compiler::Compiler;
use crate::manual::{self, Reader};
use crate::outside::OutsideCrate;
use crate::platform::{Platform, RISCV32};
use crate::process::{CommandExt, expect_same, limited};
use crate::programs::{Library, Program, TOO_LARGE};
use crate::sources::files;
use crate::workspace::{build_folder, root};

/// Far more processor time than the library's thousand files take.
const BUILD_SECONDS: u32 = 1200;

/// The host's checks include the tutorial's target, whose command they build.
pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    if platform.is_tiny() {
        return Ok(vec![Check::left_out(platform, "lua", TOO_LARGE)]);
    }
    let mut checks = vec![Check::strict(platform, "lua", move |compiler| check(compiler, platform))];
    if platform.is_host() {
        checks.push(Check::strict(&RISCV32, "lua", |compiler| {
            let own = tutorial()?;
            check(&own, &RISCV32)?;
            check_last_step(compiler, &own)
        }));
    }
    Ok(checks)
}

fn tutorial() -> Result<Compiler> {
    let example = root().join("examples/rv32");
    let folder = build_folder().join("xtask/rv32");
    fs::create_dir_all(&folder)?;
    let copy = OutsideCrate::at(&folder)?;
    for name in ["Cargo.toml", "build.rs", "src/main.rs"] {
        copy.write(name, &fs::read_to_string(example.join(name))?.replace("../..", &root().to_string_lossy()))?;
    }
    copy.copy_description(&example.join("target-defs/riscv32"), "riscv32")?;
    copy.build()
}

/// Runs the tutorial's commands for Lua as they stand.
fn check_last_step(compiler: &Compiler, own: &Compiler) -> Result<()> {
    let page = fs::read_to_string(root().join("docs/tutorial.md"))?;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    std::os::unix::fs::symlink(root().join("examples/rv32/programs"), folder.join("programs"))?;
    let reader =
        Reader { folder, runtimes: folder, tablesmith: compiler.path(), own: Some((own.path(), RISCV32.name)) };
    let sources = Program::Lua.library()?.files;
    let mut shell = reader.shell(&manual::blocks(&page, "sh").concat())?;
    shell.env("NEWLIB", bare::newlib_archive()?).env("LUA", sources[0].with_file_name(""));
    let shown = page.split("Both print `").nth(1).and_then(|rest| rest.split('`').next());
    expect_same(&shell.stdout_text()?, &format!("{}\n", shown.context("the tutorial shows no output")?).repeat(2))
}

fn check(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let sysroot = scratch.path().join("sysroot");
    let mut build = limited(compiler.path(), BUILD_SECONDS);
    build
        .args(["runtime", "--target", platform.name, "--newlib"])
        .arg(bare::newlib_archive()?)
        .arg("-o")
        .arg(&sysroot)
        .run()?;
    let build = |sources: &[PathBuf], flags: &[&String], name: &str| {
        let program = scratch.path().join(name);
        let mut command = cc(compiler, platform.name)?;
        command.arg("--sysroot").arg(&sysroot).arg("-O2").args(flags).args(sources).arg("-o").arg(&program).run()?;
        anyhow::Ok(program)
    };

    let Library { files: mut sources, flags } = Program::Lua.library()?;
    sources.push(Program::Lua.driver());
    // newlib is not POSIX.
    let lua = build(&sources, &flags.iter().filter(|flag| flag.starts_with("-I")).collect::<Vec<_>>(), "lua")?;
    Program::Lua.check_executable(platform, &lua, 1)?;
    let folder = root().join("tests/programs/lua");
    let mut simulated = simulator(compiler, platform.name, &["--dir", &folder.to_string_lossy()], &lua);
    let scripts = files(&folder, ".lua")?;
    simulated.arg("1").args(scripts.iter().filter_map(|script| script.file_name()));
    expect_same(&simulated.stdout_text()?, &Program::Lua.expected_output(1)?).context("under `sim`")?;

    let system = build(&[super::runtime::source("system.c")], &[], "system")?;
    platform.command(&system, BUILD_SECONDS).current_dir(&scratch).run()?;
    simulator(compiler, platform.name, &["--dir", &scratch.path().to_string_lossy()], &system).run()
}
