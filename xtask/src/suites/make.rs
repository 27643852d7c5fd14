//! `make CC="tablesmith cc"` builds an ordinary project.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::{Library, Program};
use crate::workspace::root;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let obstacle = Program::Zlib.obstacle(platform);
    Ok(vec![Check::strict(platform, "zlib", move |compiler| check(compiler, platform)).unless(obstacle)])
}

fn check(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let Library { files, flags } = Program::Zlib.library()?;
    let scratch = tempfile::tempdir()?;
    let triple = if platform.has_llvm() { platform.triple } else { platform.name };
    let target = if platform.is_host() { String::new() } else { format!("--target={triple}") };
    let make = |goal: &str| {
        let mut make = Command::new("make");
        make.current_dir(&scratch).arg("-f").arg(root().join("tests/programs/zlib.mk")).arg(goal);
        make.arg(format!("CC='{}' cc {target}", compiler.path().display()));
        make.arg(format!("ZLIB={}", files[0].with_file_name("").display()));
        make.arg(format!("CPPFLAGS={}", [flags.clone(), platform.include_flags()?].concat().join(" ")));
        if !platform.is_host() {
            make.arg("LDFLAGS=-static -fuse-ld=lld");
        }
        make.run()
    };
    let built = |name: &str| scratch.path().join(name);
    if platform.has_glibc() {
        make("zlib")?;
    } else {
        make("objects")?;
        platform.link(&[built("zlib.o"), built("libz.a")], &[], &built("zlib"))?;
    }
    Program::Zlib.check_executable(platform, &built("zlib"), 1)?;

    let dependencies = fs::read_to_string(built("deflate.d"))?;
    let is_complete = dependencies.starts_with("deflate.o:") && dependencies.contains("deflate.h");
    ensure!(is_complete, "-MMD wrote: {dependencies}");
    // clang signs its own objects in a section of this name.
    let comment = Command::new("llvm-readelf-22").args(["-p", ".comment"]).arg(built("deflate.o")).stdout_text()?;
    ensure!(!comment.contains("clang"), "clang generated the code");
    Ok(())
}
