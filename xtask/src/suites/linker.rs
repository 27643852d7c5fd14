//! What `tablesmith link` makes of some objects and a script behaves as what the outside linker makes of them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt, expect_same, limited};
use crate::programs::Program;
use crate::workspace::root;

/// Who makes the objects.
#[derive(Clone, Copy)]
pub enum Maker {
    Own,
    Clang,
}

const MAKERS: [(&str, Maker); 2] = [("own", Maker::Own), ("clang", Maker::Clang)];

fn source(name: &str) -> PathBuf {
    root().join("tests/programs").join(name)
}

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for (made, maker) in MAKERS {
        // The other program sets up its threads as Linux would.
        if platform.is_bare() {
            checks.push(Check::strict(platform, &format!("small::{made}"), move |compiler| {
                small(compiler, platform, maker)
            }));
            continue;
        }
        for code in ["-fno-pic", "-fPIC"] {
            let check = move |compiler: &Compiler| freestanding(compiler, platform, maker, code);
            checks.push(Check::strict(platform, &format!("freestanding::{made}{code}"), check));
        }
    }
    for (layout, is_scripted) in [("default", false), ("script", true)].into_iter().filter(|_| platform.has_glibc()) {
        for &program in Program::value_variants() {
            let check = move |compiler: &Compiler| real(compiler, platform, program, is_scripted);
            checks.push(Check::strict(platform, &format!("{}::{layout}", program.name()), check));
        }
        for (made, maker) in MAKERS {
            for (name, files) in
                [("cpp", &["exceptions.cpp"][..]), ("linkage", &["linkage/main.c", "linkage/library.c"])]
            {
                let check = move |compiler: &Compiler| hosted(compiler, platform, maker, files, is_scripted);
                checks.push(Check::strict(platform, &format!("{name}::{made}::{layout}"), check));
            }
        }
    }
    Ok(checks)
}

impl Maker {
    fn object(
        self,
        compiler: &Compiler,
        platform: &Platform,
        file: &Path,
        flags: &[&str],
        folder: &Path,
    ) -> Result<PathBuf> {
        let Maker::Own = self else { return platform.reference_object(file, flags) };
        let object = folder.join(file.with_extension("o").file_name().context("a source has a name")?);
        let model = if flags.contains(&"-fno-pic") { "static" } else { "pic" };
        let options = ["--relocation-model", model, "--function-sections", "--data-sections"];
        compiler.compile(platform, &platform.ir(file, flags)?, &options, &object).map(|()| object)
    }
}

/// lld and then Tablesmith, each with the same arguments and the file that it writes.
fn both_linkers(compiler: &Compiler, arguments: &[String], folder: &Path) -> [(Command, PathBuf); 2] {
    let mut ours = compiler.command();
    ours.arg("link");
    [(limited("ld.lld-22", BRIEF_SECONDS), "theirs"), (ours, "ours")].map(|(mut linker, name)| {
        linker.args(arguments).arg("-o").arg(folder.join(name));
        (linker, folder.join(name))
    })
}

/// A program without a C library checks its own symbols, tables and thread-local variables.
pub fn freestanding(compiler: &Compiler, platform: &Platform, maker: Maker, code: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let flags = ["-O2", "-g", "-ffreestanding", "-fcommon", "-fno-stack-protector", "-ffunction-sections", code];
    let object = |name| maker.object(compiler, platform, &source(&format!("linker/{name}.c")), &flags, scratch.path());
    let archive = scratch.path().join("libmembers.a");
    Command::new("llvm-ar-22").arg("rc").arg(&archive).args([object("member")?, object("spare")?]).run()?;
    let inputs = [object("main")?, object("other")?, archive].map(|path| path.display().to_string());
    for collecting in ["--no-gc-sections", "--gc-sections"] {
        let arguments = [&inputs[..], &[collecting.to_owned(), "-znostart-stop-gc".to_owned()]].concat();
        for (mut linker, executable) in both_linkers(compiler, &arguments, scratch.path()) {
            linker.run()?;
            let status = platform.run(&executable, BRIEF_SECONDS)?.status;
            ensure!(status.code() == Some(42), "{status} from {} with {collecting}", executable.display());
        }
    }
    Ok(())
}

/// A program with the tests' small library and its script.
fn small(compiler: &Compiler, platform: &Platform, maker: Maker) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = maker.object(compiler, platform, &source("small.c"), &["-O2", "-fno-pic"], scratch.path())?;
    let ours = scratch.path().join("ours");
    compiler.command().arg("link").arg(&object).args(platform.bare_link_arguments()?).arg("-o").arg(&ours).run()?;
    let expected = platform.link_and_run(&[object], &[], BRIEF_SECONDS)?.success()?;
    expect_same(&platform.run(&ours, BRIEF_SECONDS)?.success()?, &expected)
}

/// What clang would pass to a linker for a static program with glibc, but for the output.
pub fn driver_arguments(platform: &Platform, objects: &[PathBuf], libraries: &[&str]) -> Result<Vec<String>> {
    let said = platform.clang()?.args(["-###", "-static"]).args(objects).args(libraries).outcome()?.stderr;
    let mut words = said.lines().last().and_then(shlex::split).context("clang shows no command")?;
    let output = words.iter().position(|word| word == "-o").with_context(|| format!("clang says {said}"))?;
    words.drain(output..output + 2);
    Ok(words.split_off(1))
}

/// Links with both, and compares what `run` gives for each.
fn compare(
    compiler: &Compiler,
    mut arguments: Vec<String>,
    is_scripted: bool,
    run: impl Fn(&Path) -> Result<String>,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    if is_scripted {
        arguments.extend(["--gc-sections".to_owned(), format!("-T{}", source("linker/hosted.ld").display())]);
    }
    let [theirs, ours] = both_linkers(compiler, &arguments, scratch.path())
        .map(|(mut linker, executable)| linker.run().and_then(|()| run(&executable)));
    let theirs = theirs.context("with lld")?;
    ensure!(!theirs.is_empty(), "the program prints nothing");
    expect_same(&ours?, &theirs)
}

fn real(compiler: &Compiler, platform: &Platform, program: Program, is_scripted: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("program.o");
    compiler.compile(platform, &program.ir(platform, &["-O2"])?, &["--function-sections"], &object)?;
    let run = |executable: &Path| program.command(platform, executable, 1)?.stdout_text();
    compare(compiler, driver_arguments(platform, &[object], &["-lm"])?, is_scripted, run)
}

/// Exceptions, COMDATs, every model of thread-local variables, and debug data.
fn hosted(compiler: &Compiler, platform: &Platform, maker: Maker, files: &[&str], is_scripted: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let is_cpp = files[0].ends_with(".cpp");
    let flags = ["-O2", "-g", "-fPIC", "-falign-functions=32", if is_cpp { "-std=c++20" } else { "-fcommon" }];
    let objects = files.iter().map(|file| maker.object(compiler, platform, &source(file), &flags, scratch.path()));
    let libraries = if is_cpp { &["-lstdc++", "-lm"][..] } else { &[] };
    let arguments = driver_arguments(platform, &objects.collect::<Result<Vec<_>>>()?, libraries)?;
    let run = |executable: &Path| Ok(platform.run(executable, BRIEF_SECONDS)?.success()? + &line_of_main(executable)?);
    compare(compiler, arguments, is_scripted, run)
}

/// What the debug data says of the start of `main`.
fn line_of_main(executable: &Path) -> Result<String> {
    let line = Command::new("llvm-symbolizer-22").arg("--obj").arg(executable).arg("main").stdout_text()?;
    ensure!(line.contains("tests/programs/"), "the debug data puts `main` at {line}");
    Ok(line)
}
