//! Plants faults in patterns and transforms, and sees whether `check` or `prove` finds each that changes behaviour.
//!
//! One that neither finds is taken to change none only if `conform` finds nothing either, on the processor.

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::nursery::{Mutant, Nursery, errors};
use super::{faults, rank};
use crate::compiler::Compiler;

/// Of those that change behaviour, `check` must name the lines of so many, and with `prove` of so many.
const MIN_CHECKED_PERCENT: usize = 90;
const MIN_PROVED_PERCENT: usize = 99;

#[derive(clap::Args)]
pub struct Options {
    /// How many faults to draw.
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// Another number draws other faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// `check` has found that a pattern disagrees with its instructions.
    Refuted,
    /// It has found another error, such as a tie or a hole.
    Refused,
    RefutedByProof,
    FoundElsewhere,
    Missed,
    Harmless,
}

fn fate(mutant: &Mutant<'_>) -> Result<Fate> {
    let judged = |message: &str, fate| -> Result<Fate> {
        let is_named = rank(mutant.fault, message)?.is_some();
        if !is_named {
            println!("{message:.1500}");
        }
        Ok(if is_named { fate } else { Fate::FoundElsewhere })
    };
    if let Some(message) = mutant.check() {
        return judged(message, if message.contains(" is wrong: ") { Fate::Refuted } else { Fate::Refused });
    }
    // A class that is kept for other descriptions may have no user here.
    if mutant.is_same() {
        return Ok(Fate::Harmless);
    }
    if let Some(message) = errors(&mutant.prove()?) {
        return judged(message, Fate::RefutedByProof);
    }
    let tested = mutant.conform(&["--only", &mutant.fault.user()?])?;
    Ok(if errors(&tested).is_some() { Fate::Missed } else { Fate::Harmless })
}

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let mut rng = Rng::with_seed(options.seed);
    let mut pool = Vec::new();
    for platform in compiler.platforms(&[])? {
        pool.extend(faults::of_patterns(platform, &mut rng)?);
    }
    println!("Drawing {} of {} faults", options.count, pool.len());
    rng.shuffle(&mut pool);
    let mut nursery = Nursery::new(compiler);
    let mut fates = Vec::new();
    for fault in pool.iter().take(options.count) {
        fates.push(fate(&nursery.plant(fault)?)?);
        println!("{:3} {}: {:?}", fates.len(), fault.describe()?, fates[fates.len() - 1]);
    }
    let count = |wanted: &[Fate]| fates.iter().filter(|fate| wanted.contains(fate)).count();
    let harmful = fates.len() - count(&[Fate::Harmless]);
    let checked = count(&[Fate::Refuted, Fate::Refused]);
    let proved = checked + count(&[Fate::RefutedByProof]);
    println!(
        "Of {harmful} that change behaviour, `check` names {checked} ({} by meanings), and with `prove` {proved}",
        count(&[Fate::Refuted])
    );
    ensure!(100 * checked >= MIN_CHECKED_PERCENT * harmful && 100 * proved >= MIN_PROVED_PERCENT * harmful, "too few");
    Ok(())
}
