//! What it costs to turn IR text into an object.

use anyhow::{Context, Result};

use super::measure::Cost;
use super::options::chosen_or;
use super::run::{Bench, Contender, LLC_O0, LLC_O2, TABLESMITH};
use super::table::{self, cell, mebibytes, milliseconds, noted, ratio, texts};
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::Program;
use crate::suites::bitcode::assemble;

fn inputs(bench: &Bench) -> Vec<(Program, &'static Platform)> {
    let programs = chosen_or(&bench.options.programs, &[Program::Lua, Program::Sqlite]);
    let platforms = bench.platforms_with_llc();
    programs.into_iter().flat_map(|program| platforms.iter().map(move |&platform| (program, platform))).collect()
}

pub fn time_and_memory(bench: &Bench) -> Result<()> {
    let contenders =
        bench.contenders(if bench.options.quick { &[LLC_O0, TABLESMITH] } else { &[LLC_O0, TABLESMITH, LLC_O2] });
    let columns =
        [texts(&["Program", "Target"]), contenders.iter().map(|contender| contender.name()).collect()].concat();
    let mut memory_rows = Vec::new();
    table::heading("Text to object on one thread, and speed against `llc -O0`", &columns);
    for (program, platform) in inputs(bench) {
        let ir = bench.ir(program, platform)?;
        let object = bench.file("out.o");
        let commands: Vec<_> =
            contenders.iter().map(|&who| bench.compile_command(who, platform, &ir, &object)).collect();
        let costs: Vec<_> = bench.measure(&commands).into_iter().map(noted).collect();
        let base = costs[0].context("llc failed")?;
        let row = |show: &dyn Fn(Cost) -> String| {
            [texts(&[&program.name(), platform.name]), costs.iter().map(|&cost| cell(cost, show)).collect()].concat()
        };
        table::row(&row(&|cost| format!("{} ({})", milliseconds(cost.time), ratio(base.time / cost.time))));
        memory_rows.push(row(&|cost| format!("{} ({})", mebibytes(cost.memory), ratio(cost.memory / base.memory))));
    }
    table::heading("Peak memory, and its ratio to that of `llc -O0`", &columns);
    for row in &memory_rows {
        table::row(row);
    }
    Ok(())
}

pub fn bitcode(bench: &Bench) -> Result<()> {
    table::heading(
        "Bitcode against text, to an object on one thread",
        &texts(&["Program", "Target", "Text", "Bitcode", "Speed", "Memory"]),
    );
    for (program, platform) in inputs(bench) {
        let ir = bench.ir(program, platform)?;
        let object = bench.file("out.o");
        let commands = [&ir, &assemble(&ir)?].map(|input| bench.compile_command(TABLESMITH, platform, input, &object));
        let [text, bitcode] = bench.measure_pair(commands)?;
        table::row(&[
            program.name(),
            platform.name.to_owned(),
            milliseconds(text.time),
            milliseconds(bitcode.time),
            ratio(text.time / bitcode.time),
            ratio(bitcode.memory / text.memory),
        ]);
    }
    Ok(())
}

pub fn threads(bench: &Bench) -> Result<()> {
    table::heading(
        "Two threads against one, by the clock",
        &texts(&["Program", "Target", "`-j 1`", "`-j 2`", "Speed"]),
    );
    for (program, platform) in inputs(bench) {
        let ir = bench.ir(program, platform)?;
        let object = bench.file("out.o");
        let command = |threads| bench.compile_command(Contender::Tablesmith { threads }, platform, &ir, &object);
        let [one, two] = bench.measure_pair([1, 2].map(command))?.map(|cost| cost.elapsed);
        table::row(&[program.name(), platform.name.to_owned(), milliseconds(one), milliseconds(two), ratio(one / two)]);
    }
    Ok(())
}

pub fn passes(bench: &Bench) -> Result<()> {
    for (program, platform) in inputs(bench) {
        let mut command =
            bench.compile_command(TABLESMITH, platform, &bench.ir(program, platform)?, &bench.file("out.o"));
        let outcome = command.arg("--time-passes").outcome()?;
        let report = outcome.stderr.clone() + &outcome.success()?;
        println!("\n### The passes, for {} on {}\n\n```text\n{report}```", program.name(), platform.name);
    }
    Ok(())
}
