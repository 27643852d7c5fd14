//! `tablesmith conform` finds no fault in a description, and reaches nearly all of its patterns and meanings.

use anyhow::{Context, Result, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, Outcome};

/// The share of patterns that must be reached. For a few no test can be made, or another pattern wins.
const MIN_PATTERN_PERCENT: f64 = 95.0;
/// The same for meanings. Traps, and the instructions on a linker's tables, are a larger part of a small target.
const MIN_MEANING_PERCENT: f64 = 90.0;
/// Armv6-M has a hundred meanings, of which an eighth are traps, or need a board or a pool. The case
/// `special-registers.sh` runs those on a board.
const MIN_MEANING_PERCENT_OF_THUMB: f64 = 85.0;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let check = move |compiler: &Compiler| {
        println!("{}: {}", platform.name, check(compiler, platform, &[])?);
        Ok(())
    };
    Ok(vec![Check::strict(platform, "conform", check)])
}

/// Runs it for a target that has the platform's instructions.
pub fn run(compiler: &Compiler, target: &str, platform: &Platform, flags: &[&str]) -> Result<Outcome> {
    compiler.command().args(["conform", "--target", target]).args(platform.conform_options()?).args(flags).outcome()
}

/// Gives the table of what was reached.
pub fn check(compiler: &Compiler, platform: &Platform, flags: &[&str]) -> Result<String> {
    let outcome = run(compiler, platform.name, platform, flags)?;
    ensure!(outcome.status.success(), "{}\n{}", outcome.status, outcome.stderr);
    let table = &outcome.stdout[outcome.stdout.find("Reached:").context("there is no table")?..];
    let of_meanings = if platform.name == "thumbv6m" { MIN_MEANING_PERCENT_OF_THUMB } else { MIN_MEANING_PERCENT };
    for (kind, least) in [("patterns", MIN_PATTERN_PERCENT), ("meanings", of_meanings)] {
        let row = table.lines().find(|line| line.trim_start().starts_with(kind));
        let share = row.and_then(|row| row.trim_end_matches('%').split(' ').next_back()?.parse::<f64>().ok());
        ensure!(share.is_some_and(|share| share >= least), "too few {kind} are reached\n{}", outcome.stdout);
    }
    Ok(table.to_owned())
}
