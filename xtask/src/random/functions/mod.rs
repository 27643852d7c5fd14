//! Random functions in IR: their frames, their calls and their safepoints.
//!
//! A function loads values from a table of *cells*, keeps them alive across whatever else it does, and stores them to
//! other cells, where `runtime/functions.c` looks for them. It runs once for each of a few *paths*, and every branch
//! tests the path, so the generator knows what each run must do. `runtime/functions.h` declares the tables.

mod body;
mod calls;
mod flow;
mod locals;
mod safepoints;
mod style;

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};

use super::conventions::Convention;
use super::run::{Run, Tally, runtime_folder};
use crate::platform::Platform;
use body::{Body, VARIADIC, table};
pub use style::Profile;

/// The cases of one program, which share the cost of linking it and of starting qemu.
const BATCH: u64 = 250;

/// Checks the function of each seed.
pub fn check(run: &Run, profile: Profile, seeds: Range<u64>) -> Tally {
    run.in_batches(seeds, BATCH, |seeds, folder| {
        let ir = folder.join("subject.ll");
        fs::write(&ir, module(run, profile, seeds.clone())?)?;
        let program = run.link(&[run.compile(&ir, folder)?], &runtime_folder().join("functions.c"), folder)?;
        Ok(Tally::new(seeds.clone(), run.failing_cases(&program, seeds)?, Vec::new()))
    })
}

/// The IR of the cases with these seeds.
pub fn module(run: &Run, profile: Profile, seeds: Range<u64>) -> Result<String> {
    let platform = run.platform;
    let conventions = Convention::all(run.platform)?;
    let word = |number: u64| format!("i{} {number}", platform.pointer_bits);
    let mut text = include_str!("../runtime/declarations.ll").to_owned();
    if profile == Profile::StackMaps {
        text += include_str!("../runtime/safepoints.ll");
    }
    let variadic = Convention { keyword: VARIADIC, ..conventions[0].variadic(platform) };
    for convention in conventions.iter().chain([&variadic]) {
        let Convention { keyword, general, floats, float_bytes, reserved_stack, callee_pops, arguments } = *convention;
        let head = [general, floats, float_bytes, reserved_stack, callee_pops.into(), arguments.len() as u32];
        text += &table(keyword, head.iter().chain(arguments).map(|&number| word(number.into())));
    }
    let mut most_cells = 0;
    for seed in seeds.clone() {
        let mut body = Body::new(platform, &conventions, profile, seed);
        text += &body.function();
        most_cells = most_cells.max(body.tables.cells.len());
    }
    text += &format!("@initial = global [{most_cells} x [16 x i8]] zeroinitializer, align 16\n");
    text += &table("subjects", seeds.clone().map(|seed| format!("ptr @subject{seed}")));
    text += &table("subject_count", [word(seeds.end - seeds.start)]);
    Ok(text + &table("reserved_registers", [word(reserved_registers(platform, run.flags)?)]))
}

/// The mask of the registers that `--reserve` names. The driver checks that they never change.
fn reserved_registers(platform: &Platform, flags: &[&str]) -> Result<u64> {
    let names = flags.windows(2).filter(|pair| pair[0] == "--reserve").map(|pair| pair[1]);
    names.into_iter().try_fold(0, |mask, name| {
        let number = name.strip_prefix(['r', 'x']).and_then(|number| number.parse::<u32>().ok());
        let number = number.or_else(|| match (platform.name, name.strip_prefix('s')?.parse::<u32>().ok()?) {
            ("riscv64", saved @ 2..) => Some(saved + 16),
            _ => None,
        });
        Ok(mask | 1 << number.with_context(|| format!("the DWARF number of `{name}` does not follow from its name"))?)
    })
}
