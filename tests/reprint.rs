//! Random IR that LLVM has parsed and printed again compiles to the same code as the original.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use object::{Object, ObjectSection};
use xtask::random::functions::{self, Profile};
use xtask::random::{self, Check, Run};
use xtask::{CommandExt, Compiler, Result, ensure, trials};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        ("frames", |run| reprint(run, Profile::Frames)),
        ("conventions", |run| reprint(run, Profile::Conventions)),
        ("stackmaps", |run| reprint(run, Profile::StackMaps)),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}

fn reprint(run: &Run, profile: Profile) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let written = folder.path().join("written.ll");
    let printed = folder.path().join("printed.ll");
    fs::write(&written, functions::module(run, profile, 1000..1050)?)?;
    // Without names, the values and blocks are numbered instead.
    let mut printer = Command::new("opt-22");
    printer
        .args(["-S", "-passes=strip", "-mtriple", run.platform.triple])
        .arg(&written)
        .arg("-o")
        .arg(&printed)
        .run()?;
    let sections = |ir: &Path| -> Result<Vec<Vec<u8>>> {
        let bytes = fs::read(run.compile(ir, folder.path())?)?;
        let file = object::File::parse(&*bytes)?;
        let found = [".text", ".eh_frame", ".llvm_stackmaps"].iter().filter_map(|name| file.section_by_name(name));
        found.map(|section| Ok(section.data()?.to_vec())).collect()
    };
    let first = sections(&written)?;
    let second = sections(&printed)?;
    ensure!(first[0].len() > 1000 && first == second, "the code differs; see {}", folder.keep().display());
    Ok(())
}
