//! A C++ and two Rust programs print what their own compilers' builds print.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::check::{Check, label};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::sources::files;
use crate::workspace::root;

/// The processor time of one program, after which it is taken to hang.
const SECONDS: u32 = 30;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    // ziglang's C++ library takes minutes to build.
    if !platform.has_glibc() {
        return Ok(vec![Check::left_out(platform, "cpp", "the libraries of C++ and Rust come with glibc")]);
    }
    let mut checks = Vec::new();
    for (form, extension) in [("object", "o"), ("assembly", "s")] {
        for options in [&["-O0", "-g"][..], &["-O2"]] {
            let name = format!("cpp::{}::{form}", label(options));
            checks.push(Check::strict(platform, &name, move |compiler| cpp(compiler, platform, options, extension)));
        }
        for (profile, option) in [("debug", "-g"), ("optimised", "-O")].into_iter().filter(|_| platform.is_host()) {
            for (kind, program) in [("rust", "workers.rs"), ("rust_with_assembly", "assembly.rs")] {
                let check = move |compiler: &Compiler| rust(compiler, platform, program, option, extension);
                checks.push(Check::strict(platform, &format!("{kind}::{profile}::{form}"), check));
            }
        }
    }
    Ok(checks)
}

/// Compares Tablesmith's code for a module with LLVM's.
fn compare(compiler: &Compiler, platform: &Platform, ir: &Path, libraries: &[&str], extension: &str) -> Result<()> {
    let run = |object| platform.link_and_run(&[object], libraries, SECONDS)?.success();
    let expected = cache::text("output", ir, || run(platform.reference_object(ir, &["-O0"])?))?;
    let scratch = tempfile::tempdir()?;
    let object = compiler.object(platform, ir, &scratch.path().join("main").with_extension(extension))?;
    run(object).and_then(|actual| expect_same(&actual, &expected)).with_context(|| ir.display().to_string())
}

fn cpp(compiler: &Compiler, platform: &Platform, options: &[&str], extension: &str) -> Result<()> {
    let ir = platform.ir(&root().join("tests/programs/exceptions.cpp"), &[options, &["-std=c++20"]].concat())?;
    compare(compiler, platform, &ir, &["-lstdc++"], extension)
}

fn rust(compiler: &Compiler, platform: &Platform, program: &str, option: &str, extension: &str) -> Result<()> {
    let ir = rust_ir(&root().join("tests/programs").join(program), option)?;
    let libraries = rust_library_flags()?;
    compare(compiler, platform, &ir, &libraries.each_ref().map(String::as_str), extension)
}

/// rustc's IR for a program, cached.
pub(super) fn rust_ir(source: &Path, option: &str) -> Result<PathBuf> {
    cache::file(&cache::renamed(source, "ll"), (cache::digest(source)?, option, rust_library_flags()?), |ir| {
        let flags = ["--edition=2024", "--emit=llvm-ir", "-Ccodegen-units=1", "-Cprefer-dynamic", option];
        rustc().args(flags).arg(source).arg("-o").arg(ir).run()
    })
}

pub(super) fn rustc() -> Command {
    Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
}

/// The folder of the libraries that come with rustc.
pub(super) fn rust_libraries() -> Result<PathBuf> {
    Ok(rustc().args(["--print", "target-libdir"]).stdout_text()?.trim_end().into())
}

/// What links rustc's code to the shared standard library, which also holds the allocator.
pub(super) fn rust_library_flags() -> Result<[String; 2]> {
    let folder = rust_libraries()?;
    let library = files(&folder, ".so")?.into_iter().find(|path| path.to_string_lossy().contains("libstd-"));
    Ok([
        library.context("rustc has no shared libstd")?.display().to_string(),
        format!("-Wl,-rpath,{}", folder.display()),
    ])
}
