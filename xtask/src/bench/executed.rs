//! How many instructions the code executes under the simulator, against `llc -O2`'s code.

use std::path::Path;

use anyhow::{Context, Result};

use super::code::{compare, object};
use super::run::{Bench, Contender, LLC_O2, TABLESMITH};
use super::table::noted;
use crate::cache;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::programs::Program;
use crate::workspace::root;

/// A count has no noise, so the least work will do.
const WORKLOAD: u32 = 1;

fn count(bench: &Bench, contender: Contender, program: Program, platform: &Platform) -> Result<f64> {
    let object = object(bench, contender, program, platform)?;
    let count = cache::text("executed", (cache::digest(&object)?, program), || {
        let executable = bench.file(&format!("{}-{}", program.name(), platform.name));
        platform.link(&[&object], &[], &executable)?;
        let qemu = program.command(platform, &executable, WORKLOAD)?;
        let mut sim = bench.tablesmith("sim");
        sim.arg("--stats").arg("--dir").arg(root().join("tests/programs")).arg(&executable).arg("--");
        sim.args(qemu.get_args().skip_while(|&argument| Path::new(argument) != executable).skip(1));
        let outcome = sim.outcome()?;
        let statistics = outcome.stderr.clone();
        // A wrong run gets no count.
        expect_same(&outcome.success()?, &program.expected_output(WORKLOAD)?)?;
        Ok(statistics.split_whitespace().next().context("`sim` printed no count")?.to_owned())
    })?;
    Ok(count.parse()?)
}

pub fn run(bench: &Bench) {
    // The host's programs are not static, and Hexagon's C library has instructions without a meaning.
    for platform in bench.platforms.iter().filter(|platform| platform.has_glibc() && !platform.is_host()) {
        let contenders = [LLC_O2, TABLESMITH];
        let title = format!("Instructions executed on {}, with those of the C library", platform.name);
        let millions = |count: f64| format!("{:.2} M", count / 1e6);
        compare(bench, &title, &contenders, millions, |program| {
            contenders.iter().map(|&contender| noted(count(bench, contender, program, platform))).collect()
        });
    }
}
