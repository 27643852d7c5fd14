//! The assembler beside llvm-mc, and the disassembler beside llvm-objdump.

use std::process::Command;

use anyhow::Result;

use super::measure::Cost;
use super::options::chosen_or;
use super::run::Bench;
use super::table::{self, milliseconds, ratio, texts};
use crate::programs::Program;

pub fn run(bench: &Bench) -> Result<()> {
    let columns = ["Program", "Target", "`llvm-mc`", "`tablesmith asm`", "`llvm-objdump`", "`tablesmith disasm`"];
    table::heading("Assembling clang's text, and listing the object", &texts(&columns));
    for program in chosen_or(&bench.options.programs, &[Program::Sqlite]) {
        for platform in bench.platforms_with_llc() {
            let library = program.library()?;
            let flags: Vec<_> = library.flags.iter().map(String::as_str).chain(["-O2"]).collect();
            let largest = library.files.iter().max_by_key(|file| file.metadata().map_or(0, |metadata| metadata.len()));
            let text = platform.assembly(largest.unwrap_or(&program.driver()), &flags)?;
            let object = bench.file("theirs.o");

            let mut llvm_mc = platform.llvm_mc();
            llvm_mc.arg("-filetype=obj").arg(&text).arg("-o").arg(&object);
            let mut asm = bench.tablesmith("asm");
            asm.args(["--target", platform.name]).arg(&text).arg("-o").arg(bench.file("ours.o"));
            let assembling = bench.measure_pair([llvm_mc, asm])?;

            let mut llvm_objdump = Command::new("llvm-objdump-22");
            llvm_objdump.args(["-d", "--no-print-imm-hex"]).arg(&object);
            let mut disasm = bench.tablesmith("disasm");
            disasm.arg(&object);
            let listing = bench.measure_pair([llvm_objdump, disasm])?;

            let cells = |[theirs, ours]: [Cost; 2]| {
                [milliseconds(theirs.time), format!("{} ({})", milliseconds(ours.time), ratio(theirs.time / ours.time))]
            };
            table::row(&[[program.name(), platform.name.to_owned()], cells(assembling), cells(listing)].concat());
        }
    }
    Ok(())
}
