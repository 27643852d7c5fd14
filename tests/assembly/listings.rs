//! Listings are laid out as llvm-objdump's are.

use std::path::Path;
use std::process::Command;

use xtask::process::expect_same;
use xtask::{CommandExt, Platform, Result, ensure, root};

use crate::common::compiler;

/// The branches whose targets only one of the two listings names.
const UNNAMED: [&str; 3] = ["\tjalr\t", "\tjr\t", "=#0) jump"];
/// Those of Thumb to which LLVM gives a wrong distance from the symbol.
const MISNAMED: [&str; 2] = ["\tadr\tr", "\tbl\t0xff"];

/// A line without those targets, and what LLVM remarks about numbers and shuffles.
fn without_remark(line: &str) -> &str {
    let is_address = line.contains("# 0x");
    let before_comment = [" // ", " # ", " @ "].iter().find_map(|mark| line.split_once(mark)).filter(|_| !is_address);
    let before_target = [" <", " }"].iter().find_map(|mark| line.split_once(mark));
    let before_target = before_target.filter(|_| UNNAMED.iter().chain(&MISNAMED).any(|text| line.contains(text)));
    before_target.or(before_comment).map_or(line, |(before, _)| before).trim_end()
}

/// Our listing of a file, and llvm-objdump's.
pub fn both(platform: &Platform, file: &Path, flags: &[&str]) -> Result<[String; 2]> {
    let ours = compiler().command().arg("disasm").args(flags).arg(file).stdout_text()?;
    let theirs = platform.disassembler().args(flags).arg(file).stdout_text()?;
    Ok([ours, theirs].map(|listing| listing.lines().map(|line| format!("{}\n", without_remark(line))).collect()))
}

fn expect_alike(platform: &Platform, file: &Path, flags: &[&str], wanted: &[&str]) -> Result<()> {
    let [ours, theirs] = both(platform, file, flags)?;
    ensure!(wanted.iter().all(|text| ours.contains(text)), "the listing lacks one of {wanted:?}:\n{ours}");
    expect_same(&ours, &theirs)
}

pub fn of_an_object(platform: &'static Platform) -> Result<()> {
    let model = if platform.is_bare() { "-fno-pic" } else { "-fPIC" };
    let object = platform.reference_object(&root().join("tests/assembly/listed.c"), &["-O2", model])?;
    if !platform.has_llvm() {
        // GNU's objdump has another layout.
        return xtask::suites::listings::compare(&compiler(), platform, &object, 1);
    }
    expect_alike(platform, &object, &["-r"], &["<count>:", "R_", "\t\t...\n"])?;
    // MSP430's jumps show their distances.
    let jump = if platform.name == "msp430" { "\t$+" } else { "<count+0x" };
    expect_alike(platform, &object, &["--no-show-raw-insn"], &[jump])
}

pub fn of_a_library_and_an_archive() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for platform in crate::common::platforms()?.into_iter().filter(|platform| platform.has_glibc()) {
        let object = platform.reference_object(&root().join("tests/assembly/listed.c"), &["-O2", "-fPIC"])?;
        let library = scratch.path().join("listed.so");
        Command::new("ld.lld-22").args(["-shared", "--strip-all", "-o"]).args([&library, &object]).run()?;
        // llvm-objdump does not name the stubs of every target.
        let [ours, _] = both(platform, &library, &[])?;
        ensure!(ours.contains("<count>:") && ours.contains("<puts@plt>:"), "a symbol is missing:\n{ours}");
        if platform.name == "aarch64" {
            expect_alike(platform, &library, &[], &["<puts@plt>\n"])?;
        }
        let archive = scratch.path().join(format!("{}.a", platform.name));
        Command::new("llvm-ar-22").arg("q").args([&archive, &object, &object]).run()?;
        expect_alike(platform, &archive, &[], &[".a(listed"])?;
    }
    Ok(())
}

/// The last bytes are too few for an instruction.
pub fn of_plain_bytes(platform: &'static Platform) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let target = tablesmith::TARGETS.iter().find(|target| target.name() == platform.name).expect("it is built in");
    let text = platform.respelt("nop\n.byte 0x0f");
    let object = tablesmith::assembly::assemble(target, "idle.s", text, &Default::default())?.bytes;
    let file = object::File::parse(&*object)?;
    let text = object::Object::section_by_name(&file, ".text").expect("it has code");
    std::fs::write(scratch.path().join("code"), object::ObjectSection::data(&text)?)?;
    let mut command = compiler().command();
    command.current_dir(&scratch).args(["disasm", "--raw", "--address=0x8000", "code", "--target", platform.name]);
    let listing = command.stdout_text()?;
    let lines: Vec<_> = listing.lines().rev().take(2).collect();
    ensure!(
        lines[1].starts_with("    8000:") && lines[1].contains("nop") && lines[0].contains("<unknown>"),
        "{listing}"
    );
    Ok(())
}
