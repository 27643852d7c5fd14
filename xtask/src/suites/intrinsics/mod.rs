//! Each intrinsic of clang's headers computes what clang's code for it does, on random inputs and at the edges.
//!
//! `headers` finds the intrinsics, `calls` writes a function for each use, and `driver.c` runs Tablesmith's code for
//! those beside clang's.

mod calls;
mod groups;
mod headers;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::check::{Check, label};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt};
use calls::Unit;
use groups::{GROUPS, Group, folder};
use headers::{Intrinsic, LeftOut};

/// A translation unit has at most so many intrinsics. More would slow the sample, and fewer the reading of headers.
const UNIT_SIZE: usize = 600;

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for group in GROUPS.iter().filter(|group| group.target == platform.name) {
        let (all, left_out) = headers::read(platform, group)?;
        ensure!(!all.is_empty(), "no intrinsic was found in {:?}", group.headers);
        let count = all.len().div_ceil(UNIT_SIZE);
        // Each unit gets some of every family.
        let units: Arc<Vec<Vec<Intrinsic>>> =
            Arc::new((0..count).map(|first| all.iter().skip(first).step_by(count).cloned().collect()).collect());
        for level in ["-O2", "-O0"] {
            for index in 0..count {
                let units = Arc::clone(&units);
                let name = format!("{}::{}::{}", group.name, index + 1, label(&[level]));
                checks.push(Check::strict(platform, &name, move |compiler| {
                    compare(compiler, platform, group, &calls::unit(platform, group, &units[index])?, level)
                }));
            }
        }
        let name = format!("{}::count", group.name);
        checks.push(Check::strict(platform, &name, move |_| count_all(platform, group, &units, &left_out)));
    }
    if checks.is_empty() {
        checks.push(Check::left_out(platform, "intrinsics", "none of its headers is supported"));
    }
    Ok(checks)
}

/// Prints how many intrinsics the units call, and names each that they do not.
fn count_all(platform: &Platform, group: &Group, units: &[Vec<Intrinsic>], unread: &[LeftOut]) -> Result<()> {
    let units = units.iter().map(|unit| calls::unit(platform, group, unit)).collect::<Result<Vec<_>>>()?;
    let intrinsics: usize = units.iter().map(|unit| unit.intrinsics).sum();
    let calls: usize = units.iter().map(|unit| unit.calls).sum();
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    for each in unread.iter().chain(units.iter().flat_map(|unit| &unit.left_out)) {
        by_reason.entry(&each.reason).or_default().push(&each.name);
    }
    let mut report = format!("{}::{}: {intrinsics} intrinsics in {calls} calls", platform.name, group.name);
    for (reason, mut names) in by_reason {
        names.sort_unstable();
        report += &format!("\n  {} left out, since {reason}: {}", names.len(), names.join(" "));
    }
    println!("{report}");
    Ok(())
}

/// Runs Tablesmith's code for a unit beside clang's, which is made from the very same IR.
fn compare(compiler: &Compiler, platform: &Platform, group: &Group, unit: &Unit, level: &str) -> Result<()> {
    let ir = platform.ir(&unit.source, &[&[level], group.flags].concat())?;
    let reference =
        platform.reference_object(&ir, &[&[level, "-Xclang", "-disable-llvm-passes"], group.flags].concat())?;
    let renamed = cache::file("reference.o", &reference, |path| {
        platform.objcopy().arg("--redefine-sym=calls=reference_calls").arg(&reference).arg(path).run()
    })?;
    let driver = platform.reference_object(&folder().join("driver.c"), &["-O2"])?;
    let scratch = tempfile::tempdir()?;
    let object = compiler.object(platform, &ir, &scratch.path().join("calls.o"))?;
    let outcome = platform.link_and_run(&[driver, object, renamed], &[], BRIEF_SECONDS)?;
    let output = outcome.success().with_context(|| ir.display().to_string())?;
    ensure!(output == format!("{} calls agree\n", unit.calls), "of {} calls, the driver says: {output}", unit.calls);
    Ok(())
}
