//! The runtime's helpers agree with the host's, and `cc --standalone` needs no outside program but clang.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::check::Check;
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt, Outcome, expect_same, limited};
use crate::workspace::{build_folder, root};

/// The cases for each helper in the whole suite.
const CASES: u32 = 1_000_000;
/// Far more processor time than those take.
const HELPER_SECONDS: u32 = 1200;

/// What the programs exit with. It is not 0, so that a status that is lost shows.
const STATUS: i32 = 42;
const ARGUMENTS: [&str; 2] = ["one", "two"];
/// With these, floats come out the same on every target, and `sqrt` need not set `errno`.
const FLAGS: [&str; 3] = ["-w", "-ffp-contract=off", "-fno-math-errno"];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = vec![Check::strict(platform, "board", move |compiler| check_board(compiler, platform))];
    for level in ["-O0", "-O2", "-Os"] {
        let check = move |compiler: &Compiler| check_program(compiler, platform, level);
        checks.push(Check::strict(platform, &format!("standalone{level}"), check));
    }
    if platform.is_host() {
        checks.push(Check::strict(platform, "helpers", |compiler| check_helpers(compiler, CASES)));
    }
    Ok(checks)
}

pub fn source(name: &str) -> PathBuf {
    root().join("tests/programs/runtime").join(name)
}

/// The folder in which the tests' commands cache their runtimes.
pub fn cache_folder() -> PathBuf {
    build_folder().join("xtask/runtimes")
}

/// `cc`, with clang as the only program on its path.
pub fn cc(compiler: &Compiler, target: &str) -> Result<Command> {
    let search_path = std::env::var_os("PATH").context("there is no PATH")?;
    let mut clangs = std::env::split_paths(&search_path).map(|folder| folder.join("clang-22"));
    let clang = clangs.find(|path| path.exists()).context("clang-22 is missing")?;
    let only_clang = build_folder().join("xtask/only-clang");
    std::fs::create_dir_all(&only_clang)?;
    // Another test may have made it.
    _ = std::os::unix::fs::symlink(clang, only_clang.join("clang-22"));
    let mut command = limited("env", BRIEF_SECONDS);
    command.arg(format!("PATH={}", only_clang.display())).env("TABLESMITH_RUNTIMES", cache_folder());
    command.arg(compiler.path()).args(["cc", "--standalone", "--verify", "--target", target]);
    Ok(command)
}

/// The command that runs a program under `sim`. Its arguments may follow.
pub fn simulator(compiler: &Compiler, target: &str, flags: &[&str], program: &Path) -> Command {
    let mut command = compiler.command();
    command.args(["sim", "--target", target]).args(flags).arg(program).arg("--");
    command
}

fn expect_status(outcome: Outcome) -> Result<String> {
    let Outcome { command, status, stdout, stderr } = outcome;
    ensure!(status.code() == Some(STATUS), "{status}: {command}\n{stdout}{stderr}");
    Ok(stdout)
}

/// What the program prints when clang builds it for the host, with the host's libraries.
fn expected_output(macros: &[&str]) -> Result<String> {
    let host = Platform::host()?;
    let object = host.reference_object(&source("standalone.c"), &[&FLAGS, macros].concat())?;
    cache::text("standalone", cache::digest(&object)?, || {
        let scratch = tempfile::tempdir()?;
        let program = scratch.path().join("program");
        host.link(&[&object], &[], &program)?;
        expect_status(host.command(&program, BRIEF_SECONDS).args(ARGUMENTS).outcome()?)
    })
}

/// Builds the program that uses all of the runtime.
pub fn build_program(compiler: &Compiler, target: &str, flags: &[&str], program: &Path) -> Result<()> {
    cc(compiler, target)?.args(FLAGS).args(flags).arg(source("standalone.c")).arg("-o").arg(program).run()
}

/// Runs that, and compares what it prints with what the host's build with the same macros does.
pub fn check_run(mut runner: Command, macros: &[&str]) -> Result<()> {
    let outcome = runner.args(ARGUMENTS).outcome()?;
    let command = outcome.command.clone();
    expect_same(&expect_status(outcome)?, &expected_output(macros)?).context(command)
}

/// One file runs on the platform and under `sim`.
pub fn check_program(compiler: &Compiler, platform: &Platform, level: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("program");
    let macros: &[_] = if platform.is_tiny() { &["-DTINY"] } else { &[] };
    build_program(compiler, platform.name, &[&[level], macros].concat(), &program)?;
    check_run(platform.command(&program, BRIEF_SECONDS), macros)?;
    check_run(simulator(compiler, platform.name, &[], &program), macros)
}

/// A board's start-up sets the stack, data, zeros and thread-locals up by itself.
pub fn check_board(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    // A board for 16-bit pointers has its memories at a 256th of the addresses, and a quarter of the size.
    let fitted = |text: &str| match platform.is_tiny() {
        true => text
            .replace("0x400000", "0x4000")
            .replace("0x800000", "0x8000")
            .replace("64K", "16K")
            .replace("65536", "16384"),
        false => text.to_owned(),
    };
    std::fs::write(scratch.path().join("board.ld"), fitted(&std::fs::read_to_string(source("board.ld"))?))?;
    let build = |flags: &[&str]| {
        let mut command = cc(compiler, platform.name)?;
        command.current_dir(&scratch).args(["-O1", "-T", "board.ld"]).arg(source("board.c")).args(flags).run()
    };
    build(&["-o", "program"])?;
    let program = scratch.path().join("program");
    expect_status(simulator(compiler, platform.name, &[], &program).outcome()?)?;

    // Linux would load the data where they run. So it gets an image of the ROM, and a RAM of zeros.
    build(&["-Wl,--oformat=binary", "-o", "rom"])?;
    let header = Command::new("llvm-readobj-22").arg("--file-header").arg(&program).stdout_text()?;
    let entry = header.lines().find_map(|line| line.trim().strip_prefix("Entry: ")).context("there is no entry")?;
    std::fs::write(scratch.path().join("board.s"), fitted(".text\n.incbin \"rom\"\n.bss\n.zero 65536\n"))?;
    let places = format!("{},--defsym=_start={entry}", fitted("-Wl,-Ttext=0x400000,-Tbss=0x800000"));
    cc(compiler, platform.name)?.current_dir(&scratch).args(["-nostdlib", "board.s", &places]).run()?;
    expect_status(platform.run(&scratch.path().join("a.out"), BRIEF_SECONDS)?).map(drop)
}

/// Holds the host's runtime, as `runtime` builds it, against the host's own instructions and libraries.
pub fn check_helpers(compiler: &Compiler, cases: u32) -> Result<()> {
    let host = Platform::host()?;
    let scratch = tempfile::tempdir()?;
    let library = scratch.path().join("lib/libruntime.a");
    let program = scratch.path().join("helpers");
    compiler.command().args(["runtime", "--target", host.name, "-o"]).arg(scratch.path()).run()?;
    Command::new("llvm-objcopy-22").arg("--prefix-symbols=ours_").arg(&library).run()?;
    let driver = host.reference_object(&source("helpers.c"), &["-fno-builtin", "-ffp-contract=off"])?;
    host.link(&[driver, library], &["-no-pie"], &program)?;
    print!("{}", host.command(&program, HELPER_SECONDS).arg(cases.to_string()).stdout_text()?);
    Ok(())
}
