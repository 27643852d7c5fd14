//! Plants faults in the built-in descriptions, one at a time, and sees whether `check` or `conform` finds each.

mod faults;
pub mod patterns;
mod slips;
pub mod survivors;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex_lite::Regex;

use super::{conform, proofs};
use crate::compiler::Compiler;
use crate::outside::OutsideCrate;
use crate::process::CommandExt;
use crate::workspace::build_folder;
use faults::Fault;

/// Faults that change no behaviour although they change the generated code, each with the reason.
const HARMLESS: &[(&str, &str)] = &[
    ("x86_64/vectors.td:181: `0x4444` to `0x4454`", NARROWER),
    ("x86_64/vectors.td:184: `0x4400` to `0x4404`", "no mask takes its first lane from the second vector"),
    ("x86_64/vectors.td:190: `0x11` to `0x13`", "the predicate rejects both masks that the range gains"),
];

const NARROWER: &str = "the pattern matches less, and another takes the rest";

#[derive(clap::Args)]
pub struct Options {
    /// How many faults to draw.
    #[arg(long, default_value_t = 50)]
    count: usize,
    /// Another number draws other faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Tries only the faults with these numbers.
    #[arg(long, value_delimiter = ',')]
    only: Vec<usize>,
}

struct Nursery {
    compiler: Compiler,
    outside: OutsideCrate,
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
    let nursery = Nursery::new(compiler)?;
    let mut drawn = 0;
    let mut tried = 0;
    let mut named = 0;
    for (number, fault) in (1..).zip(&pool) {
        if drawn == options.count {
            break;
        }
        let title = fault.describe()?;
        if let Some(reason) = nursery.why_harmless(fault, &title)? {
            println!("{number:3} left out: {title} ({reason})");
            continue;
        }
        if fault.is_for_listings()? {
            println!("{number:3} left out: {title} (only bytes that no assembler writes are read differently)");
            continue;
        }
        drawn += 1;
        if options.only.is_empty() || options.only.contains(&number) {
            let (verdict, is_named) = match nursery.search(fault)? {
                None if nursery.is_proved(fault)? => {
                    println!("{number:3} left out: {title} (the pattern is proved with the fault too)");
                    drawn -= 1;
                    continue;
                }
                Some((finder, message)) if names_line(fault, &message)? => (format!("named by {finder}"), true),
                Some((finder, message)) => (format!("FOUND by {finder} at another line:\n{message:.1500}\n"), false),
                None => ("MISSED".to_owned(), false),
            };
            println!("{number:3} {:?} {title}: {verdict}", fault.kind);
            tried += 1;
            named += usize::from(is_named);
        }
    }
    println!("{named} of {tried} faults were found, and their lines named");
    ensure!(named * 50 >= tried * 48, "fewer than 48 in 50 were");
    Ok(())
}

impl Nursery {
    fn new(compiler: Compiler) -> Result<Self> {
        let outside = OutsideCrate::scaffold(&compiler, &build_folder().join("xtask/mutant"))?;
        Ok(Self { compiler, outside })
    }

    /// Puts the description in the crate, with the fault or without, and gives its first file.
    fn describe(&self, fault: &Fault, is_planted: bool) -> Result<PathBuf> {
        let folder = self.outside.folder.join("target-defs/mutant");
        fs::remove_dir_all(&folder)?;
        self.outside.copy_description(&proofs::description(fault.platform), "mutant")?;
        if is_planted {
            fault.plant(&folder)?;
        }
        Ok(folder.join("target.td"))
    }

    fn why_harmless(&self, fault: &Fault, title: &str) -> Result<Option<&'static str>> {
        // The lists by which `conform` lays blame change with any new record, though it encodes as the old one.
        let blame = Regex::new(r"(?s)\bingredients: .*?\n *\};")?;
        let rust = |is_planted| -> Result<_> {
            let whole = self.compiler.command().arg("gen").arg(self.describe(fault, is_planted)?).outcome()?.stdout;
            Ok(blame.replace(&whole, "").into_owned())
        };
        let listed = HARMLESS.iter().find(|harmless| harmless.0 == title).map(|harmless| harmless.1);
        Ok(listed.or((rust(false)? == rust(true)?).then_some("the generated code is the same")))
    }

    /// What `check` says of the fault, if it finds it.
    fn check(&self, fault: &Fault) -> Result<Option<String>> {
        let checked = self.compiler.command().arg("check").arg(self.describe(fault, true)?).outcome()?;
        Ok((!checked.status.success()).then_some(checked.stderr))
    }

    /// The same of `conform`, with further flags.
    fn conform(&self, fault: &Fault, flags: &[&str]) -> Result<Option<String>> {
        self.describe(fault, true)?;
        let tested =
            conform::run(&self.outside.build()?, "mutant", fault.platform, &[&["--timeout=5"], flags].concat())?;
        Ok(tested.stderr.find("error: ").map(|start| tested.stderr[start..].to_owned()))
    }

    /// Whether the fault is in a pattern that is right all the same, as one is with the factors of a product swapped.
    fn is_proved(&self, fault: &Fault) -> Result<bool> {
        if !fault.is_in_pattern()? {
            return Ok(false);
        }
        let line = format!("{}:{}", fault.file_name(), fault.lines()?.start());
        let mut prove = self.compiler.command();
        let proof = prove.arg("prove").arg(self.describe(fault, true)?).args(["--only", &line]).outcome()?;
        let counts = proof.stdout.lines().next_back().unwrap_or_default();
        Ok(counts.ends_with(" 0 refuted, 0 not decided") && !counts.starts_with("0 "))
    }

    /// The command that finds the fault, and what it says.
    fn search(&self, fault: &Fault) -> Result<Option<(&'static str, String)>> {
        Ok(match self.check(fault)? {
            Some(message) => Some(("check", message)),
            None => self.conform(fault, &[])?.map(|message| ("conform", message)),
        })
    }
}

fn names_line(fault: &Fault, message: &str) -> Result<bool> {
    let place = Regex::new(&format!(r"\b{}:(\d+)", fault.file_name()))?;
    let lines = fault.lines()?;
    Ok(place.captures_iter(message).any(|place| place[1].parse().is_ok_and(|line| lines.contains(&line))))
}
