//! GCC's `execute` and `execute/ieee` torture tests. Each exits with status 0, or aborts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::check::{Check, Verdict, label};
use super::output::{output_of_ir, reference_output};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::sources::{files, stem};

/// The processor time of one program, after which it is taken to hang.
const SECONDS: u32 = 20;

/// Tests that pass with clang and need not pass here, each with the cause.
const EXCEPTIONS: &[(&str, &str)] = &[];

/// The options that tests ask for, by their beginnings, that change what the C means and that clang knows.
const MEANINGFUL_OPTIONS: &[&str] =
    &["-std=", "-fwrapv", "-fno-strict-", "-fgnu89-inline", "-fno-builtin", "-fcommon", "-finstrument-functions"];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    // Without its headers, clang would refuse each test, and each would be skipped.
    platform.ir(&cache::write("headers.c", "#include <stdio.h>\n")?, &[])?;
    let folder = unpack()?.join("gcc.c-torture/execute");
    let mut checks = Vec::new();
    for (prefix, folder) in [("", folder.clone()), ("ieee/", folder.join("ieee"))] {
        for source in files(&folder, ".c")? {
            for level in ["-O0", "-O2"] {
                let name = format!("{prefix}{}::{}", stem(&source), label(&[level]));
                let source = source.clone();
                checks.push(Check::new(platform, &name, move |compiler| check(compiler, platform, &source, level)));
            }
        }
    }
    Ok(checks)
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

fn check(compiler: &Compiler, platform: &Platform, source: &Path, level: &str) -> Result<Verdict> {
    let skip = |reason: &str| Ok(Verdict::Skipped(reason.to_owned()));
    let text = String::from_utf8_lossy(&fs::read(source)?).into_owned();
    let wishes = text.lines().filter(|line| line.contains("dg-") && line.contains("options"));
    let words = wishes.flat_map(|line| line.split([' ', '"']));
    let options = words.filter(|word| MEANINGFUL_OPTIONS.iter().any(|start| word.starts_with(start)));
    let flags: Vec<_> = [level, "-Wno-everything"].into_iter().chain(options).collect();
    let Ok(ir) = platform.ir(source, &flags) else { return skip("clang refuses it") };

    // The reference is costly, and only a failure needs it.
    let Err(failure) = output_of_ir(compiler, platform, &ir, SECONDS) else { return Ok(Verdict::Passed) };
    if reference_output(platform, &ir, level, SECONDS).is_err() {
        return skip("it fails with clang too");
    }
    let exception = EXCEPTIONS.iter().find(|(name, _)| *name == stem(source));
    exception.map_or(Err(failure), |(name, cause)| skip(&format!("{name} {cause}")))
}
