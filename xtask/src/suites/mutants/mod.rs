//! Plants faults in the built-in descriptions, one at a time, and sees whether `check`, `prove` or `conform` names the
//! line of each.

mod faults;
mod harmless;
mod nursery;
pub mod patterns;
mod slips;
pub mod survivors;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex_lite::Regex;

use crate::compiler::Compiler;
use faults::Fault;
use nursery::{Mutant, Nursery, errors};

/// Of the faults that change behaviour, so many must be named.
const MIN_PERCENT: usize = 98;
/// A report names a fault only if that is among so many first lines, which is about what one message has at most.
const MAX_RANK: usize = 16;
/// The tally also says how many are among the first line alone, and among the first few.
const SHOWN_RANKS: [usize; 2] = [1, 5];

#[derive(clap::Args)]
pub struct Options {
    /// How many faults to draw that change behaviour.
    #[arg(long, default_value_t = 100)]
    count: usize,
    /// Another number draws other faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Tries only the faults with these numbers.
    #[arg(long, value_delimiter = ',')]
    only: Vec<usize>,
    /// Draws only from the faults whose titles hold this text, such as `riscv64/` or `sse.td:9:`.
    #[arg(long, default_value = "")]
    among: String,
}

enum Fate {
    /// By a command, with what that has said.
    Found(&'static str, String),
    Missed,
    /// With the reason.
    LeftOut(&'static str),
}

/// The commands come in the order of their cost.
fn fate(mutant: &Mutant<'_>) -> Result<Fate> {
    if let Some(said) = mutant.check() {
        return Ok(Fate::Found("check", said.to_owned()));
    } else if mutant.is_same() {
        return Ok(Fate::LeftOut("the generated code is the same"));
    } else if mutant.fault.is_for_listings()? {
        return Ok(Fate::LeftOut("only bytes that no assembler writes are read differently"));
    }
    let tested = mutant.conform(&[])?;
    if let Some(said) = errors(&tested) {
        return Ok(Fate::Found("conform", said.to_owned()));
    }
    ensure!(tested.status.success(), "`conform` has ended with {}\n{}", tested.status, tested.stderr);
    Ok(match errors(&mutant.prove()?) {
        Some(said) => Fate::Found("prove", said.to_owned()),
        None => harmless::reason(mutant, &tested.stdout)?.map_or(Fate::Missed, Fate::LeftOut),
    })
}

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let mut rng = Rng::with_seed(options.seed);
    let mut pool = Vec::new();
    for platform in compiler.platforms(&[])? {
        pool.extend(faults::all(platform, &mut rng)?);
    }
    println!("Drawing {} of {} faults", options.count, pool.len());
    rng.shuffle(&mut pool);
    let mut nursery = Nursery::new(compiler);
    let mut ranks = Vec::new();
    for (number, fault) in (1..).zip(&pool).filter(|each| options.only.is_empty() || options.only.contains(&each.0)) {
        let title = fault.describe()?;
        if ranks.len() == options.count {
            break;
        } else if !title.contains(&options.among) {
            continue;
        }
        let (rank, verdict) = match fate(&nursery.plant(fault)?)? {
            Fate::LeftOut(reason) => {
                println!("{number:3} left out: {title} ({reason})");
                continue;
            }
            Fate::Missed => (None, "MISSED".to_owned()),
            Fate::Found(finder, said) => match rank(fault, &said)? {
                Some(rank) => (Some(rank), format!("named by {finder}, as line {rank}")),
                None => (None, format!("FOUND by {finder} at other lines:\n{said:.1500}\n")),
            },
        };
        println!("{number:3} {:?} {title}: {verdict}", fault.kind);
        ranks.push(rank);
    }
    let within = |most: usize| ranks.iter().flatten().filter(|&&rank| rank <= most).count();
    let named = within(MAX_RANK);
    let [first, early] = SHOWN_RANKS.map(within);
    let few = SHOWN_RANKS[1];
    println!("{named} of {} faults were named: {first} first, and {early} among the first {few} lines", ranks.len());
    ensure!(100 * named >= MIN_PERCENT * ranks.len(), "fewer than {MIN_PERCENT}% were");
    Ok(())
}

/// Which of the lines that a report names is the first of the fault's statement, if one of the first [`MAX_RANK`] is.
fn rank(fault: &Fault, said: &str) -> Result<Option<usize>> {
    let place = Regex::new(r"(\w+\.td):(\d+)")?;
    let mut named = Vec::new();
    for found in said.lines().filter(|line| !line.contains("included from")).flat_map(|line| place.captures_iter(line))
    {
        let line = (found[1].to_owned(), found[2].parse::<usize>()?);
        if !named.contains(&line) {
            named.push(line);
        }
    }
    let own = fault.lines()?;
    let is_own = |(file, line): &(String, usize)| *file == fault.file_name() && own.contains(line);
    Ok(named.iter().take(MAX_RANK).position(is_own).map(|index| index + 1))
}
