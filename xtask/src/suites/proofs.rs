//! `tablesmith prove` refutes nothing of a description, and decides nearly all.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::compiler::Compiler;
use crate::platform::{Platform, RISCV32};
use crate::process::{CommandExt, Outcome, limited};
use crate::workspace::{build_folder, root};

/// Most of the rest is the mathematical library at half precision, which has no exact meaning.
const MIN_PERCENT: usize = 95;
/// The processor time of the command itself. Its solvers have their own limit for each query.
const SECONDS: u32 = 600;

#[derive(clap::Args)]
pub struct Options {
    /// Only these targets. `riscv32` is the tutorial's.
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Uses the verdicts of earlier runs.
    #[arg(long)]
    warm: bool,
}

pub fn description(platform: &Platform) -> PathBuf {
    let owner = if platform.name == RISCV32.name { root().join("examples/rv32") } else { root().to_owned() };
    owner.join("target-defs").join(platform.name)
}

fn verdicts(platform: &Platform) -> PathBuf {
    build_folder().join("xtask/verdicts").join(platform.name)
}

/// Proves a description of a platform, with the verdicts that are kept for that.
pub fn prove(compiler: &Compiler, platform: &Platform, first_file: &Path) -> Result<Outcome> {
    limited(compiler.path(), SECONDS).arg("prove").arg(first_file).arg("--verdicts").arg(verdicts(platform)).outcome()
}

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let is_chosen =
        |platform: &&Platform| options.targets.is_empty() || options.targets.iter().any(|name| name == platform.name);
    let mut short = Vec::new();
    for platform in compiler.platforms(&[])?.into_iter().chain([&RISCV32]).filter(is_chosen) {
        if !options.warm && verdicts(platform).exists() {
            std::fs::remove_dir_all(verdicts(platform))?;
        }
        let start = Instant::now();
        let said = prove(&compiler, platform, &description(platform).join("target.td"))?.success()?;
        let last = said.lines().next_back().unwrap_or_default();
        let counts: Vec<usize> = last.split(' ').filter_map(|word| word.parse().ok()).collect();
        let proved = *counts.first().context("there are no counts")?;
        // Only `conform` can try those.
        let wide = said.lines().filter(|line| line.ends_with("meanings have no wide vectors")).count();
        let all = counts.iter().sum::<usize>() - wide;
        println!("{said}{}: {:.1}% in {:.0?}\n", platform.name, 100.0 * proved as f64 / all as f64, start.elapsed());
        short.extend((100 * proved < MIN_PERCENT * all).then_some(platform.name));
    }
    ensure!(short.is_empty(), "less than {MIN_PERCENT}% is decided of {}", short.join(", "));
    Ok(())
}
