//! Benchmarks. Every comparison is a ratio of two measurements from the same run, on the same input.

mod assembly;
mod code;
mod compiling;
mod executed;
mod latency;
mod link;
mod longevity;
mod measure;
mod options;
mod rebuild;
mod run;
mod scale;
mod schedule;
mod sim;
mod table;
mod tablegen;

use anyhow::Result;
use clap::ValueEnum;

use crate::compiler::Compiler;
pub use options::Options;
use options::{Part, chosen_or};
use run::Bench;

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let bench =
        Bench { options, platforms: compiler.platforms(&options.targets)?, compiler, scratch: tempfile::tempdir()? };
    println!("{}", measure::hardware()?);
    for part in chosen_or(&options.parts, Part::value_variants()) {
        match part {
            Part::Compile => compiling::time_and_memory(&bench)?,
            Part::Bitcode => compiling::bitcode(&bench)?,
            Part::Threads => compiling::threads(&bench)?,
            Part::Passes => compiling::passes(&bench)?,
            Part::Run => code::run_time(&bench)?,
            Part::Executed => executed::run(&bench),
            Part::Size => code::size(&bench)?,
            Part::Schedule => schedule::run(&bench)?,
            Part::Longevity => longevity::run()?,
            Part::Latency => latency::run()?,
            Part::Assembly => assembly::run(&bench)?,
            Part::Link => link::run(&bench)?,
            Part::Sim => sim::run(&bench)?,
            Part::Tablegen => tablegen::run(&bench)?,
            Part::Rebuild => rebuild::run(&bench)?,
            Part::Scale => scale::run(&bench)?,
        }
    }
    Ok(())
}
