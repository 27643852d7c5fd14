//! Real projects in C and C++ build by their own build systems with `tablesmith cc`, and pass their own tests.

mod debian;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, limited};
use crate::sources::files_below;
use crate::{setup, workspace};

/// The processor time of one program of a build or of its tests. Only a hang reaches it.
const SECONDS: u32 = 600;

/// A failure quotes so many of the last lines of its log.
const QUOTED_LINES: usize = 40;

const BUILD_TOOLS: &str = "autoconf automake cmake dpkg-dev libtool pkg-config zlib1g-dev";

/// Debian's source packages. Each has a function in `recipes.sh`.
const FOR_THE_HOST: [&str; 17] = [
    "brotli",
    "bzip2",
    "cjson",
    "double-conversion",
    "expat",
    "jansson",
    "jimtcl",
    "libb2",
    "libdeflate",
    "libsodium",
    "libzstd",
    "lz4",
    "mawk",
    "tinyxml2",
    "wavpack",
    "xxhash",
    "zlib",
];

/// These can run their tests in an emulator. libjpeg-turbo has its SIMD in C only there.
const FOR_AARCH64: [&str; 6] = ["libb2", "libjpeg-turbo", "tinyxml2", "wavpack", "xxhash", "zlib"];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let packages = match platform.name {
        "x86_64" => &FOR_THE_HOST[..],
        "aarch64" => &FOR_AARCH64,
        _ => return Ok(vec![Check::left_out(platform, "projects", "the recipes are for x86-64 and AArch64")]),
    };
    setup::install(BUILD_TOOLS)?;
    let check = |&package| Check::strict(platform, package, move |compiler| check(compiler, platform, package));
    Ok(packages.iter().map(check).collect())
}

/// Makes a command a driver of C and C++ for a build, as the programs `CC` and `CXX`, which this writes to a folder.
pub(super) fn provide_drivers(
    command: &mut Command,
    compiler: &Compiler,
    platform: &Platform,
    folder: &Path,
) -> Result<()> {
    let foreign = format!("--target={} -fuse-ld=lld -Qunused-arguments", platform.triple);
    let target = if platform.is_host() { "" } else { &foreign };
    for (variable, name, mode) in [("CC", "cc", ""), ("CXX", "c++", "--driver-mode=g++")] {
        let path = folder.join(name);
        fs::write(&path, format!("#!/bin/sh\nexec \"$TABLESMITH\" cc {mode} --verify {target} \"$@\"\n"))?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        command.env(variable, path);
    }
    command.env("TABLESMITH", compiler.path());
    Ok(())
}

fn check(compiler: &Compiler, platform: &Platform, package: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let tree = scratch.path().join(package);
    debian::unpack(package, &tree)?;

    let log = scratch.path().join("log");
    let mut build = limited("bash", SECONDS);
    build.arg(workspace::root().join("xtask/src/suites/projects/recipes.sh")).arg(package).arg(&log);
    provide_drivers(&mut build, compiler, platform, scratch.path())?;
    if !platform.is_host() {
        build.env("ARCHITECTURE", platform.name).env("QEMU_LD_PREFIX", format!("/usr/{}", platform.triple));
    }
    let outcome = build.current_dir(&tree).outcome()?;
    if !outcome.status.success() {
        let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
        let lines: Vec<_> = text.lines().collect();
        let last = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        anyhow::bail!("{}; the files are in {}\n{last}", outcome.status, scratch.keep().display());
    }
    expect_own_objects(&tree)
}

/// Other compilers sign their objects in `.comment`.
fn expect_own_objects(tree: &Path) -> Result<()> {
    let objects = files_below(tree, ".o")?;
    ensure!(!objects.is_empty(), "the build has left no object");
    let comments = Command::new("llvm-readelf-22").args(["-p", ".comment"]).args(&objects).stdout_text()?;
    ensure!(!comments.contains("clang") && !comments.contains("GCC"), "another compiler has made some of the code");
    Ok(())
}
