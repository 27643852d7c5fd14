//! What it costs to evaluate TableGen, and to generate a target.

use std::process::Command;

use anyhow::Result;

use super::run::Bench;
use super::table::{self, mebibytes, milliseconds, ratio, texts};
use crate::sources::llvm_includes;
use crate::workspace::root;

pub fn run(bench: &Bench) -> Result<()> {
    let includes = llvm_includes()?;
    let evaluate = |mut command: Command| {
        command.arg("--null-backend").arg("-I").arg(&includes).arg(includes.join("llvm/IR/Intrinsics.td"));
        command
    };
    let [theirs, ours] =
        bench.measure_pair([Command::new("llvm-tblgen-22"), bench.tablesmith("records")].map(evaluate))?;
    table::heading("Evaluating LLVM's `Intrinsics.td`", &texts(&["", "By the clock", "Processor time", "Peak memory"]));
    for (name, cost) in [("`llvm-tblgen`", theirs), ("Tablesmith", ours)] {
        let speed = |own: f64, base: f64| format!("{} ({})", milliseconds(own), ratio(base / own));
        table::row(&[
            name.to_owned(),
            speed(cost.elapsed, theirs.elapsed),
            speed(cost.time, theirs.time),
            mebibytes(cost.memory),
        ]);
    }

    table::heading("From a description to Rust", &texts(&["Target", "By the clock", "Processor time"]));
    for platform in &bench.platforms {
        let mut command = bench.tablesmith("gen");
        command.arg(root().join("target-defs").join(platform.name).join("target.td"));
        let cost = bench.measure(&[command]).remove(0)?;
        table::row(&[platform.name.to_owned(), milliseconds(cost.elapsed), milliseconds(cost.time)]);
    }
    Ok(())
}
