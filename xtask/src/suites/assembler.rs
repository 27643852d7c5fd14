//! What compilers print, assembled by Tablesmith, links and runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::check::{Check, Verdict, label};
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::expect_same;
use crate::programs::{Library, Program};
use crate::workspace::root;

/// The processor time of the C++ program, after which it is taken to hang.
const SECONDS: u32 = 30;

const OPTIONS: [&[&str]; 2] = [&["-O2"], &["-O2", "-g"]];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for &program in Program::value_variants() {
        for options in OPTIONS {
            let name = format!("{}::{}", program.name(), label(options));
            let check = move |compiler: &Compiler| from_reference(compiler, platform, program, options);
            checks.push(Check::new(platform, &name, check).unless(program.obstacle(platform)));
        }
        let name = format!("{}::own", program.name());
        let check = move |compiler: &Compiler| from_tablesmith(compiler, platform, program);
        checks.push(Check::strict(platform, &name, check).unless(program.obstacle(platform)));
    }
    if platform.is_bare() {
        checks.push(Check::strict(platform, "small", move |compiler| small(compiler, platform)));
    }
    // ziglang's C++ library takes minutes to build.
    if platform.has_glibc() {
        checks.push(Check::strict(platform, "cpp", move |compiler| exceptions(compiler, platform)));
    }
    Ok(checks)
}

/// Assembles some texts, and links them to an executable in `scratch`.
fn build(
    assemble: impl Fn(&Path, &Path) -> Result<()>,
    platform: &Platform,
    texts: &[PathBuf],
    scratch: &Path,
) -> Result<PathBuf> {
    let mut objects = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        objects.push(scratch.join(format!("{index}.o")));
        assemble(text, &objects[index])?;
    }
    let executable = scratch.join("program");
    platform.link(&objects, &[], &executable)?;
    Ok(executable)
}

fn from_reference(compiler: &Compiler, platform: &Platform, program: Program, options: &[&str]) -> Result<Verdict> {
    let Library { files, flags } = program.sources(platform)?;
    let flags: Vec<_> = flags.iter().map(String::as_str).chain(options.iter().copied()).collect();
    let texts = files.iter().map(|file| platform.assembly(file, &flags)).collect::<Result<Vec<_>>>()?;
    let scratch = tempfile::tempdir()?;
    let ours = build(|text, object| compiler.assemble(platform, text, object), platform, &texts, scratch.path())?;
    let Err(failure) = program.check_executable(platform, &ours, 1) else { return Ok(Verdict::Passed) };
    // qemu misruns some of LLVM's packets, whoever assembles them.
    let theirs = build(|text, object| platform.assemble(text, object), platform, &texts, scratch.path())?;
    match program.check_executable(platform, &theirs, 1) {
        Ok(()) => Err(failure),
        Err(_) => Ok(Verdict::Skipped("it fails with the outside assembler too".to_owned())),
    }
}

fn from_tablesmith(compiler: &Compiler, platform: &Platform, program: Program) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let text = scratch.path().join("own.s");
    compiler.compile(platform, &program.ir(platform, &["-O2"])?, &[], &text)?;
    let ours = build(|text, object| compiler.assemble(platform, text, object), platform, &[text], scratch.path())?;
    program.check_executable(platform, &ours, 1)
}

/// A program that fits any processor.
fn small(compiler: &Compiler, platform: &Platform) -> Result<()> {
    both_assemblers(
        compiler,
        platform,
        &platform.assembly(&root().join("tests/programs/small.c"), &["-O2", "-g"])?,
        &[],
    )
}

/// Unwinding reads the frames and the tables that the assembler has made.
fn exceptions(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let text = platform.assembly(&root().join("tests/programs/exceptions.cpp"), &["-O2", "-g", "-std=c++20"])?;
    both_assemblers(compiler, platform, &text, &["-lstdc++"])
}

fn both_assemblers(compiler: &Compiler, platform: &Platform, text: &Path, libraries: &[&str]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let ours = scratch.path().join("ours.o");
    let theirs = scratch.path().join("theirs.o");
    compiler.assemble(platform, text, &ours)?;
    platform.assemble(text, &theirs)?;
    let run = |object| platform.link_and_run(&[object], libraries, SECONDS)?.success();
    expect_same(&run(ours)?, &run(theirs)?).with_context(|| text.display().to_string())
}
