//! How good the generated code is, against `llc -O2`'s, or GCC's where LLVM lacks the processor.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::options::chosen_or;
use super::run::{Bench, Contender, LLC_O0, LLC_O2, TABLESMITH, level};
use super::table::{self, cell, milliseconds, noted, ratio, texts};
use crate::cache;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::programs::{Library, Program};
use crate::suites::torture;

/// With `--quick`, one torture test in so many is measured.
const QUICK_STEP: usize = 10;
/// So many of those that add most to the total get a row of their own.
const WORST_SHOWN: usize = 5;

/// Makes each program run for about half a second.
fn workload(program: Program) -> u32 {
    match program {
        Program::Zlib | Program::Pcre2 | Program::Bzip2 | Program::Opus => 100,
        Program::Lua | Program::Sqlite | Program::Stb | Program::Secp256k1 => 200,
    }
}

pub(super) fn object(bench: &Bench, contender: Contender, program: Program, platform: &Platform) -> Result<PathBuf> {
    match contender {
        Contender::Gcc => gcc_object(program, platform),
        _ => object_of_ir(bench, contender, &bench.ir(program, platform)?, platform),
    }
}

/// GCC's objects for a program's files, joined into one.
fn gcc_object(program: Program, platform: &Platform) -> Result<PathBuf> {
    let Library { files, flags } = program.sources(platform)?;
    let flags: Vec<_> = flags.iter().map(String::as_str).chain([level(platform)]).collect();
    let objects = files.iter().map(|file| platform.reference_object(file, &flags)).collect::<Result<Vec<_>>>()?;
    let mut linker = platform.gnu_tool("ld").context("GCC is not this platform's reference")?;
    cache::file("gcc.o", &objects, |joined| linker.arg("-r").args(&objects).arg("-o").arg(joined).run())
}

fn object_of_ir(bench: &Bench, contender: Contender, ir: &Path, platform: &Platform) -> Result<PathBuf> {
    let object = bench.file("out.o");
    let compile = |object: &Path| bench.compile_command(contender, platform, ir, object).run();
    match contender {
        Contender::Llc(level) => cache::file("llc.o", (ir, level, platform.llc_flags), compile),
        _ => compile(&object).map(|()| object),
    }
}

/// A table of one figure for each program and contender, as a ratio to the first contender's.
pub(super) fn compare(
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
    for platform in &bench.platforms {
        let contenders = bench.contenders(&[if platform.has_llvm() { LLC_O2 } else { Contender::Gcc }, TABLESMITH]);
        let title = format!("Size of the code for {}, at `{}`", platform.name, level(platform));
        if platform.is_tiny() {
            size_of_torture_tests(bench, &title, platform)?;
            continue;
        }
        compare(bench, &title, &contenders, kibibytes, |program| {
            let size = |&contender| object(bench, contender, program, platform).and_then(|object| text_size(&object));
            contenders.iter().map(size).map(noted).collect()
        });
    }
    Ok(())
}

fn kibibytes(bytes: f64) -> String {
    format!("{:.1} KiB", bytes / 1024.0)
}

/// The real programs do not fit in 64 KiB. These are the tests that llc compiles, and Tablesmith must compile them too.
fn size_of_torture_tests(bench: &Bench, title: &str, platform: &Platform) -> Result<()> {
    let mut rows = Vec::new();
    for (name, source) in torture::sources()?.into_iter().step_by(if bench.options.quick { QUICK_STEP } else { 1 }) {
        let Some(flags) = torture::flags(platform, &source, level(platform))? else { continue };
        let Ok(ir) = platform.ir(&source, &flags.iter().map(String::as_str).collect::<Vec<_>>()) else { continue };
        let size = |contender| object_of_ir(bench, contender, &ir, platform).and_then(|object| text_size(&object));
        if let Ok(theirs) = size(LLC_O2) {
            rows.push((name, theirs, noted(size(TABLESMITH))));
        }
    }
    let count = rows.len();
    let mut rows: Vec<_> = rows.into_iter().filter_map(|(name, theirs, ours)| Some((name, theirs, ours?))).collect();
    table::heading(title, &[texts(&["Torture tests"]), vec![LLC_O2.name(), TABLESMITH.name()]].concat());
    let show = |name: String, theirs: f64, ours: f64| {
        table::row(&[name, kibibytes(theirs), format!("{} ({})", kibibytes(ours), ratio(ours / theirs))]);
    };
    show(format!("{} of {count}", rows.len()), rows.iter().map(|row| row.1).sum(), rows.iter().map(|row| row.2).sum());
    rows.sort_by(|a, b| (b.2 - b.1).total_cmp(&(a.2 - a.1)));
    for (name, theirs, ours) in rows.into_iter().take(WORST_SHOWN) {
        show(name, theirs, ours);
    }
    Ok(())
}

fn text_size(object: &Path) -> Result<f64> {
    let sections = Command::new("llvm-size-22").arg("-A").arg(object).stdout_text()?;
    let sizes =
        sections.lines().filter(|line| line.starts_with(".text")).filter_map(|line| line.split_whitespace().nth(1));
    Ok(sizes.map(str::parse::<f64>).sum::<Result<_, _>>()?)
}
