//! Debug data is well-formed, depends on neither threads nor the numbers of nodes, and leaves the code as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::session;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::programs::Program;
use crate::suites::check::{Check, label};
use crate::suites::languages::rust_ir;
use crate::workspace::root;

const OPTIONS: [&[&str]; 4] = [&["-O0", "-g"], &["-O2", "-g"], &["-Os", "-gdwarf-4"], &["-O2", "-gline-tables-only"]];

pub fn checks(platform: &'static Platform) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut add = |name: &str, options: &[&str], obstacle, ir: Box<dyn Fn() -> Result<PathBuf> + Send + Sync>| {
        let name = format!("form::{name}::{}", label(options));
        checks.push(Check::strict(platform, &name, move |compiler| check(compiler, platform, &ir()?)).unless(obstacle));
    };
    for options in OPTIONS {
        add("types.c", options, None, Box::new(|| platform.ir(&session::file("types.c"), options)));
        let without_glibc = (!platform.has_glibc()).then_some("the library of C++ comes with glibc");
        let source = root().join("tests/programs/exceptions.cpp");
        add(
            "cpp",
            options,
            without_glibc,
            Box::new(move || platform.ir(&source, &[options, &["-std=c++20"]].concat())),
        );
        for program in [Program::Zlib, Program::Lua] {
            add(&program.name(), options, program.obstacle(platform), Box::new(move || program.ir(platform, options)));
        }
    }
    for option in ["-g", "-gO"] {
        let off_host = (!platform.is_host()).then_some("it runs on the host");
        add("rust", &[option], off_host, Box::new(move || rust_ir(&root().join("tests/programs/workers.rs"), option)));
    }
    checks
}

/// The bytes of all sections that are loaded, and their relocations.
fn loaded(object: &Path) -> Result<String> {
    let dump = Command::new("llvm-objdump-22").args(["--full-contents", "--reloc"]).arg(object).stdout_text()?;
    let mut is_wanted = false;
    let lines = dump.lines().filter(|line| {
        if line.starts_with("Contents of section") || line.starts_with("RELOCATION RECORDS") {
            is_wanted = ![".debug_", ".group", "tab:", "section .rel"].iter().any(|part| line.contains(part));
        }
        is_wanted && !line.is_empty()
    });
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn verify(object: &Path) -> Result<()> {
    let outcome = Command::new("llvm-dwarfdump-22").arg("--verify").arg(object).outcome()?;
    let lines = outcome.stdout.lines().chain(outcome.stderr.lines());
    // clang assembles any line table as DWARF 5, with its first file twice.
    let lines =
        lines.filter(|line| !(line.ends_with("[1] is a duplicate of file_names[0]") && object.ends_with("text.o")));
    // It takes every address to have at least four bytes.
    let lines = lines.filter(|line| !(line.contains("address size") && object.ends_with("text.o")));
    let complaints: Vec<_> =
        lines.filter(|line| line.contains("error:") || line.contains("warning:")).take(8).collect();
    ensure!(complaints.is_empty() && outcome.status.success(), "{}:\n{}", object.display(), complaints.join("\n"));
    Ok(())
}

/// The text with other numbers for its nodes.
fn renumbered(text: &str) -> String {
    let mut is_quoted = false;
    let mut result = String::new();
    for (index, letter) in text.char_indices() {
        result.push(letter);
        is_quoted ^= letter == '"';
        if letter == '!' && !is_quoted && text[index + 1..].starts_with(|next: char| next.is_ascii_digit()) {
            // This puts the odd numbers first.
            let last = text[index + 1..].bytes().take_while(u8::is_ascii_digit).last().unwrap_or(0);
            result.push_str(if last.is_multiple_of(2) { "90000000" } else { "1" });
        }
    }
    result
}

fn check(compiler: &Compiler, platform: &Platform, ir: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = |name: &str| scratch.path().join(name);
    let flags = ["--function-sections", "-j"];
    compiler.compile(platform, ir, &[&flags[..], &["1"]].concat(), &path("whole.o"))?;
    fs::write(path("other.ll"), renumbered(&fs::read_to_string(ir)?))?;
    compiler.compile(platform, &path("other.ll"), &[&flags[..], &["3"]].concat(), &path("other.o"))?;
    ensure!(fs::read(path("whole.o"))? == fs::read(path("other.o"))?, "threads or numbers change the object");

    // The module's debug data is the same to the reader as none, once nothing lists its units.
    fs::write(path("plain.ll"), fs::read_to_string(ir)?.replace("\n!llvm.dbg.cu =", "\n!unknown ="))?;
    compiler.compile(platform, &path("plain.ll"), &flags[..1], &path("plain.o"))?;
    ensure!(fs::metadata(path("plain.o"))?.len() < fs::metadata(path("whole.o"))?.len(), "there is no debug data");
    expect_same(&loaded(&path("whole.o"))?, &loaded(&path("plain.o"))?)?;

    let from_text = compiler.object(platform, ir, &path("text.s"))?;
    compiler.assemble(platform, &path("text.s"), &path("own.o"))?;
    for object in [path("whole.o"), from_text, path("own.o")] {
        if platform.has_llvm() {
            verify(&object)?;
        } else {
            // LLVM can apply only the relocations that it knows.
            platform.link(&[&object], &[], &path("linked"))?;
            verify(&path("linked"))?;
        }
    }
    Ok(())
}
