//! Random statements of inline assembly in IR, with random constraints, among as many live values as there are
//! registers.
//!
//! A template does all that its constraints allow, as early as they allow it. It destroys its clobbers and writes its
//! early outputs, then folds every input into a sum, and last makes the other outputs from that. The generator knows
//! each value, so a function compares them all with constants before it returns.

mod function;
mod processor;
mod statement;

use std::fs;
use std::ops::Range;

use anyhow::Result;

use super::run::{Run, Tally, runtime_folder};
use function::Function;
use processor::Processor;

/// The cases of one program, which share the cost of linking it and of starting qemu.
const BATCH: u64 = 250;

/// Checks the function of each seed.
pub fn check(run: &Run, seeds: Range<u64>) -> Tally {
    run.in_batches(seeds, BATCH, |seeds, folder| {
        let ir = folder.join("subject.ll");
        fs::write(&ir, module(run, seeds.clone())?)?;
        let program = run.link(&[run.compile(&ir, folder)?], &runtime_folder().join("inline.c"), folder)?;
        Ok(Tally::new(seeds.clone(), run.failing_cases(&program, seeds)?, Vec::new()))
    })
}

fn module(run: &Run, seeds: Range<u64>) -> Result<String> {
    let processor = Processor::of(run.platform)?;
    let bits = run.platform.pointer_bits;
    let mut text: String = seeds.clone().map(|seed| Function::write(&processor, bits, seed)).collect();
    let subjects: Vec<_> = seeds.map(|seed| format!("ptr @caller{seed}")).collect();
    text += &format!("@subjects = constant [{} x ptr] [{}]\n", subjects.len(), subjects.join(", "));
    Ok(text + &format!("@subject_count = constant i{bits} {}\n", subjects.len()))
}
