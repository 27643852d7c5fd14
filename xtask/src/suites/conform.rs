//! `tablesmith conform` finds no fault in a description, and reaches nearly all of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, Outcome};

/// The share of patterns that must be reached. For a few no test can be made, or another pattern wins.
const MIN_PATTERN_PERCENT: f64 = 95.0;
/// The same of library calls.
const MIN_CALL_PERCENT: f64 = 95.0;
/// With all libraries, so many may have had a stand-in: the elementary functions of `fp128`, which only glibc has.
const MAX_STAND_INS: u32 = 25;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let check = move |compiler: &Compiler| {
        let sysroot = tempfile::tempdir()?;
        let mut archives = Vec::from_iter(platform.elementary_functions()?);
        if !platform.has_glibc() {
            archives.push(own_runtime(compiler, platform, sysroot.path())?);
        }
        let summary = check_with(compiler, platform, &archives)?;
        let stand_ins = stand_ins(&summary);
        println!("{}: {}{stand_ins} library calls had stand-ins\n", platform.name, table(&summary)?);
        ensure!(stand_ins <= MAX_STAND_INS, "too many library calls had stand-ins\n{summary}");
        Ok(())
    };
    Ok(vec![Check::strict(platform, "conform", check)])
}

fn own_runtime(compiler: &Compiler, platform: &Platform, sysroot: &Path) -> Result<PathBuf> {
    let mut command = compiler.command();
    command.env("TABLESMITH_RUNTIMES", super::runtime::cache_folder());
    command.args(["runtime", "--target", platform.name, "-o"]).arg(sysroot).run()?;
    Ok(sysroot.join("lib/libruntime.a"))
}

/// Runs it for a target that has the platform's instructions.
pub fn run(compiler: &Compiler, target: &str, platform: &Platform, flags: &[&str]) -> Result<Outcome> {
    compiler.command().args(["conform", "--target", target]).args(platform.conform_options(&[])?).args(flags).outcome()
}

fn table(summary: &str) -> Result<&str> {
    Ok(&summary[summary.find("Reached:").context("there is no table")?..])
}

fn stand_ins(summary: &str) -> u32 {
    let count = |line: &str| line.strip_prefix("Reached with ")?.split(' ').next()?.parse().ok();
    summary.lines().find_map(count).unwrap_or(0)
}

/// How many instructions a summary lists as always trapping.
fn trapping(summary: &str) -> u32 {
    let from_heading = summary.lines().skip_while(|line| *line != "Not reached (it always traps):");
    let more = |line: &str| line.strip_suffix(" more")?.rsplit(' ').next()?.parse::<u32>().ok();
    from_heading.skip(1).take_while(|line| line.starts_with(' ')).map(|line| 1 + more(line).unwrap_or(0)).sum()
}

/// With the platform's usual libraries, which cost nothing to build.
pub fn check(compiler: &Compiler, platform: &Platform) -> Result<()> {
    check_with(compiler, platform, &[]).map(drop)
}

/// For a platform whose library is at fault: zig's quotients of soft floats are never subnormal.
pub fn check_with_own_runtime(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let sysroot = tempfile::tempdir()?;
    check_with(compiler, platform, &[own_runtime(compiler, platform, sysroot.path())?]).map(drop)
}

/// Gives the summary.
fn check_with(compiler: &Compiler, platform: &Platform, archives: &[PathBuf]) -> Result<String> {
    let options = platform.conform_options(archives)?;
    let outcome = compiler.command().args(["conform", "--target", platform.name]).args(options).outcome()?;
    ensure!(outcome.status.success(), "{}\n{}", outcome.status, outcome.stderr);
    let table = table(&outcome.stdout)?;
    let kinds = [
        ("patterns", 0, MIN_PATTERN_PERCENT),
        ("library calls", 0, MIN_CALL_PERCENT),
        ("branch ranges", 0, 100.0),
        ("meanings", trapping(&outcome.stdout), platform.probed_percent.into()),
    ];
    for (kind, unreachable, least) in kinds {
        let row = table.lines().find(|line| line.trim_start().starts_with(kind)).context("a row is missing")?;
        let counts: Vec<u32> = row.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [reached, all] = counts[..] else { bail!("`{row}` is not two counts") };
        let share = 100.0 * f64::from(reached) / f64::from(all - unreachable);
        ensure!(share >= least, "too few {kind} are reached\n{}", outcome.stdout);
    }
    Ok(outcome.stdout)
}
