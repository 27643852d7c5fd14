//! Line tables are well-formed, and lead gdb to the right lines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt, limited};
use crate::suites::check::{Check, label};
use crate::workspace::root;

/// The functions of `backtrace.c`, innermost first. A comment names each on the line where it stops or calls.
const FRAMES: [&str; 4] = ["inner", "middle", "outer", "main"];

pub fn checks(platform: &'static Platform) -> Vec<Check> {
    let mut checks = Vec::new();
    for level in ["-O0", "-O2"] {
        for (form, extension) in [("object", "o"), ("assembly", "s")] {
            let name = format!("lines::{}::{form}", label(&[level]));
            checks.push(Check::strict(platform, &name, move |compiler| check(compiler, platform, level, extension)));
        }
    }
    checks
}

fn source() -> PathBuf {
    root().join("tests/programs/backtrace.c")
}

/// Such as `backtrace.c:12`.
fn place_of(function: &str) -> Result<String> {
    let index = fs::read_to_string(source())?.lines().position(|line| line.ends_with(&format!("// in {function}")));
    Ok(format!("backtrace.c:{}", 1 + index.with_context(|| format!("no line is marked for {function}"))?))
}

fn check(compiler: &Compiler, platform: &Platform, level: &str, extension: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("backtrace");
    let ir = platform.ir(&source(), &[level, "-g"])?;
    let object = compiler.object(platform, &ir, &executable.with_extension(extension))?;
    platform.link(&[&object], &[], &executable)?;
    // LLVM can apply only the relocations that it knows.
    let verified = if platform.has_llvm() { &object } else { &executable };
    Command::new("llvm-dwarfdump-22").args(["--verify", "--debug-line"]).arg(verified).run()?;
    return_addresses(platform, &executable)?;
    if platform.is_host() { backtrace(&executable) } else { Ok(()) }
}

/// The program prints how far from `main` each call returns to.
fn return_addresses(platform: &Platform, executable: &Path) -> Result<()> {
    let distances = platform.run(executable, BRIEF_SECONDS)?.success()?;
    let symbols = Command::new("llvm-nm-22").arg(executable).stdout_text()?;
    let main = symbols.lines().find_map(|line| line.strip_suffix(" T main")).context("no symbol for main")?;
    ensure!(distances.lines().count() == FRAMES.len() - 1, "the program printed: {distances}");
    for (distance, function) in distances.lines().rev().zip(&FRAMES[1..]) {
        let call = i64::from_str_radix(main, 16)? + distance.parse::<i64>()? - 1;
        let found =
            Command::new("llvm-symbolizer-22").arg("--obj").arg(executable).arg(format!("{call:#x}")).stdout_text()?;
        let place = place_of(function)?;
        ensure!(found.contains(&format!("{place}:")), "the call in {function} is at {place}, not at {found}");
    }
    Ok(())
}

fn backtrace(executable: &Path) -> Result<()> {
    let mut gdb = limited("gdb", BRIEF_SECONDS);
    gdb.args(["--batch", "--nx", "-ex", &format!("break {}", place_of(FRAMES[0])?), "-ex", "run", "-ex", "backtrace"]);
    let session = gdb.arg(executable).stdout_text()?;
    for (depth, function) in FRAMES.into_iter().enumerate() {
        let frame = session.lines().find(|line| line.starts_with(&format!("#{depth} "))).unwrap_or_default();
        let place = place_of(function)?;
        let is_right = frame.contains(&format!(" {function} (")) && frame.ends_with(&place);
        ensure!(is_right, "frame {depth} should be {function} at {place}\n{session}");
    }
    Ok(())
}
