//! `tablesmith conform` finds no fault in a description, and reaches nearly all of its patterns and meanings.

use anyhow::{Context, Result, bail, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, Outcome};

/// The share of patterns that must be reached. For a few no test can be made, or another pattern wins.
const MIN_PATTERN_PERCENT: f64 = 95.0;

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

/// How many instructions a summary lists as always trapping.
fn trapping(summary: &str) -> u32 {
    let from_heading = summary.lines().skip_while(|line| *line != "Not reached (it always traps):");
    let more = |line: &str| line.strip_suffix(" more")?.rsplit(' ').next()?.parse::<u32>().ok();
    from_heading.skip(1).take_while(|line| line.starts_with(' ')).map(|line| 1 + more(line).unwrap_or(0)).sum()
}

/// Gives the table of what was reached.
pub fn check(compiler: &Compiler, platform: &Platform, flags: &[&str]) -> Result<String> {
    let outcome = run(compiler, platform.name, platform, flags)?;
    ensure!(outcome.status.success(), "{}\n{}", outcome.status, outcome.stderr);
    let table = &outcome.stdout[outcome.stdout.find("Reached:").context("there is no table")?..];
    let of_meanings = platform.probed_percent.into();
    let kinds = [("patterns", 0, MIN_PATTERN_PERCENT), ("meanings", trapping(&outcome.stdout), of_meanings)];
    for (kind, unreachable, least) in kinds {
        let row = table.lines().find(|line| line.trim_start().starts_with(kind)).context("a row is missing")?;
        let counts: Vec<u32> = row.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [reached, all] = counts[..] else { bail!("`{row}` is not two counts") };
        let share = 100.0 * f64::from(reached) / f64::from(all - unreachable);
        ensure!(share >= least, "too few {kind} are reached\n{}", outcome.stdout);
    }
    Ok(table.to_owned())
}
