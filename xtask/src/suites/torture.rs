//! GCC's `execute` and `execute/ieee` torture tests. Each exits with status 0, or aborts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::check::{Check, Verdict, label};
use super::output::{Runner, output_of_ir, reference_output};
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::sources::{files, stem};
use crate::{bare, cache};

/// The processor time of one program, after which it is taken to hang.
const SECONDS: u32 = 20;

/// Tests that pass with the outside compiler and need not pass here: a target, their names, and the cause.
const EXCEPTIONS: &[(&str, &[&str], &str)] = &[
    ("msp430", &["921113-1"], "a frame is under 32 KiB"),
    ("msp430", &["alloca-1"], "its IR aligns to 2 bytes and tests for 16, so any compiler passes only by chance"),
    (
        "or1k",
        &["20010904-1", "20010904-2", "pr23467", "stkalign"],
        "its front end's -fpack-struct overrides `aligned` on a member",
    ),
];

/// The options that tests ask for, by their beginnings, that change what the C means and that clang knows.
const MEANINGFUL_OPTIONS: &[&str] =
    &["-std=", "-fwrapv", "-fno-strict-", "-fgnu89-inline", "-fno-builtin", "-fcommon", "-finstrument-functions"];

/// Where there is no qemu the tests run under `sim`, and one in so many under the outside emulator too.
const OUTSIDE_PERIOD: usize = 8;

/// What tests say when they are for a processor with a wider `int` or more memory.
const WIDTH_REQUIREMENTS: [&str; 2] = ["dg-require-effective-target int32", "dg-require-effective-target size32plus"];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    // Without its headers or its library, the outside compiler would fail each test, and each would be skipped.
    let trivial = cache::write("trivial.c", "#include <stdio.h>\nint main(void) { puts(\"\"); }\n")?;
    platform.ir(&trivial, &[])?;
    for judge in [platform].into_iter().chain(stand_in(platform)?) {
        reference_output(judge, &trivial, &["-O0"], SECONDS)?;
    }

    // Small processors mostly get code that is optimised for size.
    let levels = if platform.is_bare() { &["-O0", "-O2", "-Os"][..] } else { &["-O0", "-O2"] };
    let mut checks = Vec::new();
    for (index, (name, source)) in sources()?.into_iter().enumerate() {
        let runners: &[_] = match index % OUTSIDE_PERIOD {
            _ if platform.has_qemu() => &[("", Runner::Outside)],
            0 => &[("", Runner::Sim), ("::mspdebug", Runner::Outside)],
            _ => &[("", Runner::Sim)],
        };
        for &level in levels {
            for &(suffix, runner) in runners {
                let source = source.clone();
                let check = move |compiler: &Compiler| check(compiler, platform, &source, level, runner);
                checks.push(Check::new(platform, &format!("{name}::{}{suffix}", label(&[level])), check));
            }
        }
    }
    Ok(checks)
}

/// The name and the file of each test.
pub fn sources() -> Result<Vec<(String, PathBuf)>> {
    let folder = unpack()?.join("gcc.c-torture/execute");
    let mut all = Vec::new();
    for (prefix, folder) in [("", folder.clone()), ("ieee/", folder.join("ieee"))] {
        all.extend(files(&folder, ".c")?.into_iter().map(|source| (format!("{prefix}{}", stem(&source)), source)));
    }
    Ok(all)
}

/// The tests, out of Debian's archive of GCC's sources.
fn unpack() -> Result<PathBuf> {
    let archives = files(Path::new("/usr/src/gcc-12"), "-dfsg.tar.xz")?;
    let archive = archives.first().context("gcc-12-source has no archive")?;
    cache::file("testsuite", archive, |folder| {
        fs::create_dir(folder)?;
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(archive).arg("-C").arg(folder).args(["--strip-components=3", "--wildcards"]);
        tar.arg("*/gcc/testsuite/gcc.c-torture/execute").run()
    })
}

/// The flags for a test, or none if it says that it is not for such a processor.
pub fn flags(platform: &Platform, source: &Path, level: &str) -> Result<Option<Vec<String>>> {
    let text = String::from_utf8_lossy(&fs::read(source)?).into_owned();
    if platform.is_tiny() && WIDTH_REQUIREMENTS.iter().any(|requirement| text.contains(requirement)) {
        return Ok(None);
    }
    let wishes = text.lines().filter(|line| line.contains("dg-") && line.contains("options"));
    let words = wishes.flat_map(|line| line.split([' ', '"']));
    let options = words.filter(|word| MEANINGFUL_OPTIONS.iter().any(|start| word.starts_with(start)));
    // The tests have these macros for what a board lacks.
    let lacks = [(platform.is_bare(), "-DSIGNAL_SUPPRESS"), (platform.is_tiny(), "-DSTACK_SIZE=4096")];
    let macros = lacks.into_iter().filter_map(|(holds, flag)| holds.then_some(flag));
    Ok(Some([level, "-Wno-everything"].into_iter().chain(options).chain(macros).map(str::to_owned).collect()))
}

fn check(compiler: &Compiler, platform: &Platform, source: &Path, level: &str, runner: Runner) -> Result<Verdict> {
    let skip = |reason: &str| Ok(Verdict::Skipped(reason.to_owned()));
    let Some(flags) = flags(platform, source, level)? else { return skip("it asks for an `int` of 32 bits") };
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let Ok(ir) = platform.ir(source, &flags) else { return skip("clang refuses it") };

    // The reference is costly, and only a failure needs it.
    let Err(failure) = output_of_ir(compiler, platform, &ir, runner, SECONDS) else { return Ok(Verdict::Passed) };
    if let Some(reason) = excuse(platform, source, &flags)? {
        return skip(&reason);
    }
    if let Some(other) = stand_in(platform)?
        && excuse(other, source, &flags)?.is_some()
    {
        return skip(&format!("it fails with clang, the front end, on {} too", other.name));
    }
    let exception = EXCEPTIONS
        .iter()
        .find(|(target, names, _)| *target == platform.name && names.iter().any(|name| *name == stem(source)));
    exception.map_or(Err(failure), |(.., cause)| skip(cause))
}

/// Where GCC is the reference, a platform with the same sizes. It shows which tests clang's front end gets wrong.
fn stand_in(platform: &Platform) -> Result<Option<&'static Platform>> {
    (!platform.has_llvm()).then(|| Platform::named("thumbv6m")).transpose()
}

/// Why the outside compiler's build does not pass, if it does not.
fn excuse(platform: &Platform, source: &Path, flags: &[&str]) -> Result<Option<String>> {
    let reference = platform.reference_name();
    let find = || {
        let Err(failure) = reference_output(platform, source, flags, SECONDS) else { return Ok(String::new()) };
        Ok(match format!("{failure:#}") {
            said if said.contains(bare::TOO_LARGE) => format!("it does not fit in memory with {reference} either"),
            said if said.contains("undefined") => format!("it does not link with {reference} either"),
            _ => format!("it fails with {reference} too"),
        })
    };
    let reason = cache::text("excuse", (platform.cache_key()?, cache::digest(source)?, flags), find)?;
    Ok(Some(reason).filter(|reason| !reason.is_empty()))
}
