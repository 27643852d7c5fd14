//! The linker beside lld.

use std::process::Command;

use anyhow::Result;

use super::options::chosen_or;
use super::run::Bench;
use super::table::{self, milliseconds, ratio, texts};
use crate::programs::Program;
use crate::suites::linker::driver_arguments;

pub fn run(bench: &Bench) -> Result<()> {
    let columns = ["Program", "Target", "`ld.lld`", "`tablesmith link`", "lld by the clock", "Tablesmith by the clock"];
    table::heading("Linking with static glibc", &texts(&columns));
    for program in chosen_or(&bench.options.programs, &[Program::Lua, Program::Sqlite]) {
        for platform in bench.platforms.iter().filter(|platform| platform.has_glibc()) {
            let object = bench.file("program.o");
            bench.compiler.compile(platform, &program.ir(platform, &["-O2"])?, &["--function-sections"], &object)?;
            let arguments = driver_arguments(platform, &[object], &["-lm"])?;
            let mut linkers = [Command::new("ld.lld-22"), bench.tablesmith("link")];
            for linker in &mut linkers {
                linker.args(&arguments).arg("-o").arg(bench.file("program"));
            }
            let [theirs, ours] = bench.measure_pair(linkers)?;
            let cells = |theirs: f64, ours: f64| {
                [milliseconds(theirs), format!("{} ({})", milliseconds(ours), ratio(theirs / ours))]
            };
            let names = [program.name(), platform.name.to_owned()];
            table::row(&[names, cells(theirs.time, ours.time), cells(theirs.elapsed, ours.elapsed)].concat());
        }
    }
    Ok(())
}
