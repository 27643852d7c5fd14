//! A module gives the same bytes as bitcode and as text.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::check::{Check, Verdict, label};
use super::languages::{rust_libraries, rustc};
use super::stress;
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::Program;
use crate::random::Run;
use crate::random::functions::{self, Profile};
use crate::sources::{files, files_below, stem};
use crate::workspace::root;

const OPTIONS: [&[&str]; 3] = [&["-O2"], &["-O0", "-g"], &["-O3", "-g"]];

/// Crates of Rust's own library, whose objects hold their bitcode too.
const CRATES: [&str; 4] = ["core", "alloc", "std", "test"];

/// Gives the path of a module, in either form.
type MakeModule = Box<dyn Fn(&Compiler) -> Result<PathBuf> + Send + Sync>;

pub fn checks(platform: &'static Platform, seeds: Range<usize>) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    let mut add = |name: String, obstacle, ir: MakeModule| {
        let check = move |compiler: &Compiler| compare(compiler, platform, &ir(compiler)?);
        checks.push(Check::new(platform, &name, check).unless(obstacle));
    };
    for path in [files_below(&root().join("tests"), ".ll")?, files_below(&root().join("examples"), ".ll")?].concat() {
        // `tests/cases.rs` compares its own, and the refusals are no IR.
        if !["tests/cases", "tests/refusals"].iter().any(|folder| path.starts_with(root().join(folder))) {
            let text = fs::read_to_string(&path)?.replace("iWORD", "i64").replace("iINT", "i32");
            let name = format!("files::{}", path.strip_prefix(root())?.with_extension("").display());
            add(name, None, Box::new(move |_| cache::write("file.ll", &text)));
        }
    }
    for seed in seeds {
        add(format!("stress::seed-{seed:05}"), None, Box::new(move |_| stress::module(seed)));
    }
    let profiles =
        [("frames", Profile::Frames), ("conventions", Profile::Conventions), ("stackmaps", Profile::StackMaps)];
    for (name, profile) in profiles {
        let module = move |compiler: &Compiler| functions::module(&Run::new(compiler, platform), profile, 1000..1020);
        add(format!("random::{name}"), None, Box::new(move |compiler| cache::write("random.ll", &module(compiler)?)));
    }
    for options in OPTIONS {
        for &program in Program::value_variants() {
            let name = format!("{}::{}", program.name(), label(options));
            add(name, program.obstacle(platform), Box::new(move |_| program.ir(platform, options)));
        }
        let obstacle = (!platform.has_glibc()).then_some("the library of C++ comes with glibc");
        let flags = [options, &["-std=c++20"]].concat();
        let source = root().join("tests/programs/exceptions.cpp");
        add(format!("cpp::{}", label(options)), obstacle, Box::new(move |_| platform.ir(&source, &flags)));
    }
    for level in ["-O0", "-O2"] {
        let source = root().join("tests/bitcode/described.cpp");
        let obstacle = platform.is_bare().then_some("exceptions and threads need a system");
        add(
            format!("described::{}", label(&[level])),
            obstacle,
            Box::new(move |_| platform.ir(&source, &[level, "-g"])),
        );
    }
    if platform.is_host() {
        for (program, options) in [("workers", &["-g"][..]), ("workers", &["-O", "-g"]), ("assembly", &["-O"])] {
            add(
                format!("rust::{program}::{}", label(options)),
                None,
                Box::new(move |_| rust_program(program, options)),
            );
        }
        for name in CRATES {
            add(format!("rust::library::{name}"), None, Box::new(move |_| rust_library(name)));
        }
    }
    Ok(checks)
}

fn rust_program(name: &str, options: &[&str]) -> Result<PathBuf> {
    let source = root().join("tests/programs").join(name).with_extension("rs");
    cache::file(&cache::renamed(&source, "bc"), (cache::digest(&source)?, options, rust_libraries()?), |bitcode| {
        let flags = ["--edition=2024", "--emit=llvm-bc", "-Ccodegen-units=1"];
        rustc().args(flags).args(options).arg(&source).arg("-o").arg(bitcode).run()
    })
}

fn rust_library(name: &str) -> Result<PathBuf> {
    let is_wanted = |path: &PathBuf| stem(path).starts_with(&format!("lib{name}-"));
    let archive = files(&rust_libraries()?, ".rlib")?.into_iter().find(is_wanted).context("rustc lacks this crate")?;
    cache::file(&format!("{name}.bc"), &archive, |bitcode| {
        let folder = tempfile::tempdir()?;
        Command::new("llvm-ar-22").arg("x").arg(&archive).current_dir(&folder).run()?;
        let object = files(folder.path(), ".o")?.pop().context("the crate has no object")?;
        Command::new("llvm-objcopy-22").arg(format!("--dump-section=.llvmbc={}", bitcode.display())).arg(object).run()
    })
}

/// The bitcode of a text, cached.
pub fn assemble(ir: &Path) -> Result<PathBuf> {
    convert("llvm-as-22", ir, "bc")
}

fn convert(tool: &str, from: &Path, extension: &str) -> Result<PathBuf> {
    let make = |to: &Path| Command::new(tool).arg(from).arg("-o").arg(to).run();
    cache::file(&cache::renamed(from, extension), (tool, cache::digest(from)?), make)
}

/// Compares the objects and the assembly of a module, which may be given in either form, with those of the other.
pub fn compare(compiler: &Compiler, platform: &Platform, ir: &Path) -> Result<Verdict> {
    let is_text = ir.extension().is_some_and(|extension| extension == "ll");
    let bitcode = if is_text { assemble(ir)? } else { ir.to_owned() };
    // LLVM gives a text that is written by hand a name, and puts its variables first.
    let is_printed = is_text && fs::read(ir)?.starts_with(b"; ModuleID");
    let text = if is_printed { ir.to_owned() } else { convert("llvm-dis-22", &bitcode, "ll")? };
    let scratch = tempfile::tempdir()?;
    for extension in ["o", "s"] {
        let outputs = ["text", "bitcode"].map(|form| scratch.path().join(form).with_extension(extension));
        let of_text = compiler.compile_command(platform, &text, &outputs[0]).outcome()?;
        let of_bitcode = compiler.compile_command(platform, &bitcode, &outputs[1]).outcome()?;
        let both = || format!("{} and {}", text.display(), bitcode.display());
        if of_text.status.code() == Some(1) && !of_text.stderr.contains("internal error") {
            let is_located = of_bitcode.stderr.contains(&format!("{}, in `", bitcode.display()));
            ensure!(of_bitcode.status.code() == Some(1) && is_located, "{} differ:\n{}", both(), of_bitcode.stderr);
            return Ok(Verdict::Skipped("both forms are refused".to_owned()));
        }
        let warnings = |stderr: &str| stderr.lines().filter(|line| line.starts_with("warning")).collect::<String>();
        ensure!(warnings(&of_text.stderr) == warnings(&of_bitcode.stderr), "the warnings of {} differ", both());
        of_text.success().and(of_bitcode.success()).with_context(both)?;
        ensure!(fs::read(&outputs[0])? == fs::read(&outputs[1])?, "the `.{extension}` files of {} differ", both());
    }
    Ok(Verdict::Passed)
}
