//! How good the generated code is, against `llc -O2`'s.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use super::options::chosen_or;
use super::run::{Bench, Contender, LLC_O0, LLC_O2, TABLESMITH};
use super::table::{self, cell, milliseconds, noted, ratio, texts};
use crate::cache;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::Program;

/// Makes each program run for about half a second.
fn workload(program: Program) -> u32 {
    match program {
        Program::Zlib | Program::Pcre2 => 100,
        Program::Lua | Program::Sqlite | Program::Stb | Program::Secp256k1 => 200,
    }
}

fn object(bench: &Bench, contender: Contender, program: Program, platform: &Platform) -> Result<PathBuf> {
    let ir = bench.ir(program, platform)?;
    let object = bench.file("out.o");
    let compile = |object: &Path| bench.compile_command(contender, platform, &ir, object).run();
    match contender {
        Contender::Llc(level) => cache::file("llc.o", (&ir, level, platform.llc_flags), compile),
        _ => compile(&object).map(|()| object),
    }
}

/// A table of one figure for each program and contender, as a ratio to the first contender's.
fn compare(
    bench: &Bench,
    title: &str,
    contenders: &[Contender],
    show: fn(f64) -> String,
    figures: impl Fn(Program) -> Vec<Option<f64>>,
) {
    table::heading(
        title,
        &[texts(&["Program"]), contenders.iter().map(|contender| contender.name()).collect()].concat(),
    );
    let programs = chosen_or(&bench.options.programs, Program::value_variants());
    let mut products = vec![Some(1.0); contenders.len()];
    for &program in &programs {
        let figures = figures(program);
        let mut row = vec![program.name()];
        for (figure, product) in figures.iter().zip(&mut products) {
            let pair = figure.zip(figures[0]);
            *product = product.zip(pair).map(|(product, (figure, base))| product * figure / base);
            row.push(cell(pair, |(figure, base)| format!("{} ({})", show(figure), ratio(figure / base))));
        }
        table::row(&row);
    }
    let mean = |product: f64| ratio(product.powf(1.0 / programs.len() as f64));
    table::row(
        &[texts(&["Geometric mean"]), products.into_iter().map(|product| cell(product, mean)).collect()].concat(),
    );
}

pub fn run_time(bench: &Bench) -> Result<()> {
    let host = Platform::host()?;
    let contenders = bench.contenders(&[LLC_O2, TABLESMITH, LLC_O0]);
    let prepare = |program: Program, index: usize| -> Result<Command> {
        let executable = bench.file(&format!("{}-{index}", program.name()));
        host.link(&[object(bench, contenders[index], program, host)?], &[], &executable)?;
        // Wrong code gets no time.
        program.check_executable(host, &executable, workload(program))?;
        program.command(host, &executable, workload(program))
    };
    compare(bench, &format!("Run time of the code on {}", host.name), &contenders, milliseconds, |program| {
        let commands: Vec<_> = (0..contenders.len()).map(|index| noted(prepare(program, index))).collect();
        let is_ready: Vec<_> = commands.iter().map(Option::is_some).collect();
        let mut costs = bench.measure(&commands.into_iter().flatten().collect::<Vec<_>>()).into_iter();
        is_ready.into_iter().map(|is_ready| Some(noted(is_ready.then(|| costs.next())??)?.time)).collect()
    });
    Ok(())
}

pub fn size(bench: &Bench) -> Result<()> {
    let contenders = bench.contenders(&[LLC_O2, TABLESMITH]);
    for platform in &bench.platforms {
        let show = |bytes| format!("{:.1} KiB", bytes / 1024.0);
        compare(bench, &format!("Size of the code for {}", platform.name), &contenders, show, |program| {
            let size = |&contender| object(bench, contender, program, platform).and_then(|object| text_size(&object));
            contenders.iter().map(size).map(noted).collect()
        });
    }
    Ok(())
}

fn text_size(object: &Path) -> Result<f64> {
    let sections = Command::new("llvm-size-22").arg("-A").arg(object).stdout_text()?;
    let sizes =
        sections.lines().filter(|line| line.starts_with(".text")).filter_map(|line| line.split_whitespace().nth(1));
    Ok(sizes.map(str::parse::<f64>).sum::<Result<_, _>>()?)
}
