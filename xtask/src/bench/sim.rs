//! The simulator against qemu, on the same static executables.

use std::path::Path;

use anyhow::Result;

use super::measure::Cost;
use super::options::chosen_or;
use super::run::Bench;
use super::table::{self, cell, milliseconds, noted, ratio, texts};
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::programs::Program;
use crate::workspace::root;

/// Makes each program run for at least five seconds under qemu.
fn workload(program: Program) -> u32 {
    if program == Program::Zlib { 500 } else { 300 }
}

/// The costs under qemu and under the simulator.
fn measure(bench: &Bench, program: Program, platform: &Platform) -> Result<[Cost; 2]> {
    let executable = bench.file(&format!("{}-{}", program.name(), platform.name));
    let object = bench.compiler.object(platform, &bench.ir(program, platform)?, &executable.with_extension("o"))?;
    platform.link(&[object], &[], &executable)?;
    let qemu = program.command(platform, &executable, workload(program))?;
    let mut sim = bench.tablesmith("sim");
    sim.arg("--dir").arg(root().join("tests/programs")).arg(&executable).arg("--");
    sim.args(qemu.get_args().skip_while(|&argument| Path::new(argument) != executable).skip(1));
    // A wrong run gets no time.
    expect_same(&sim.stdout_text()?, &program.expected_output(workload(program))?)?;
    bench.measure_pair([qemu, sim])
}

pub fn run(bench: &Bench) -> Result<()> {
    table::heading("The simulator", &texts(&["Target", "Program", "qemu", "`sim`", "Ratio"]));
    // The host's programs are not static, and Hexagon's C library has instructions without a meaning.
    for platform in bench.platforms.iter().filter(|platform| platform.has_glibc() && !platform.is_host()) {
        for program in chosen_or(&bench.options.programs, &[Program::Lua, Program::Zlib]) {
            let costs = noted(measure(bench, program, platform));
            let times = [0, 1].map(|index| cell(costs, |costs| milliseconds(costs[index].time)));
            let factor = cell(costs, |[qemu, sim]| ratio(sim.time / qemu.time));
            table::row(&[&texts(&[platform.name, &program.name()])[..], &times, &[factor]].concat());
        }
    }
    Ok(())
}
