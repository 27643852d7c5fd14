//! Building and running batches of cases.

use std::fmt::{self, Display};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::trials::{Trial, trial};
use crate::workspace::root;
use crate::{bare, cache, parallel};

/// Limits of processor time that only a hang reaches, even under qemu: for a whole program, and for a batch.
const PROGRAM_SECONDS: u32 = 120;
const BATCH_SECONDS: u32 = 60;

/// A batch for a processor with 64 KiB has so many cases at first. One that does not fit is halved.
const TINY_BATCH: u64 = 8;

/// Who compiles the cases, for what, and how.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub compiler: &'a Compiler,
    pub platform: &'a Platform,
    /// Further options for `tablesmith compile`.
    pub flags: &'a [&'a str],
    /// Go through assembly text and the outside assembler.
    pub assembly: bool,
    /// A folder to leave the generated files in.
    pub keep: Option<&'a Path>,
}

/// What became of some cases.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    /// The seeds of cases that the reference itself fails.
    pub left_out: Vec<u64>,
    /// Those of cases that do not fit the processor, even alone.
    pub too_large: Vec<u64>,
    pub failures: Vec<String>,
}

/// The folder of the drivers and their headers.
pub fn runtime_folder() -> PathBuf {
    root().join("xtask/src/random/runtime")
}

impl<'a> Run<'a> {
    /// Straight to objects, with no options.
    pub fn new(compiler: &'a Compiler, platform: &'a Platform) -> Self {
        Run { compiler, platform, flags: &[], assembly: false, keep: None }
    }

    /// The seeds that a test has time for. Where a program holds only a few cases, each costs far more.
    pub fn share(&self, seeds: Range<u64>) -> Range<u64> {
        let divisor = if self.platform.is_tiny() { 8 } else { 1 + u64::from(self.platform.is_bare()) };
        seeds.start..seeds.start + (seeds.end - seeds.start).div_ceil(divisor)
    }

    /// Has Tablesmith compile IR to an object in `folder`.
    pub fn compile(&self, ir: &Path, folder: &Path) -> Result<PathBuf> {
        let text = folder.join("subject.s");
        let object = folder.join("subject.o");
        self.compiler.compile(self.platform, ir, self.flags, if self.assembly { &text } else { &object })?;
        if self.assembly {
            self.platform.assemble(&text, &object)?;
        }
        Ok(object)
    }

    /// Links objects with a driver, at a fixed address.
    pub fn link(&self, objects: &[PathBuf], driver: &Path, folder: &Path) -> Result<PathBuf> {
        let flags: &[_] = if self.platform.is_bare() { &["-O1"] } else { &["-O1", "-funwind-tables"] };
        let driver = self.platform.reference_object(driver, flags)?;
        let program = folder.join("program");
        self.platform.link(&[objects, &[driver]].concat(), &["-no-pie"], &program)?;
        Ok(program)
    }

    /// Compiles IR, links it with a driver, and requires the program to succeed.
    pub fn check_program(&self, ir: &Path, driver: &Path) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let program = self.link(&[self.compile(ir, folder.path())?], driver, folder.path())?;
        self.platform.command(&program, PROGRAM_SECONDS).run()
    }

    /// The same, for IR that the test itself has written.
    pub fn check_text(&self, ir: &str, driver: &Path) -> Result<()> {
        self.check_program(&cache::write("subject.ll", ir)?, driver)
    }

    /// Runs a program whose `main` is `run_cases`, and gives the seed and the message of each case that fails.
    pub(super) fn failing_cases(&self, program: &Path, seeds: Range<u64>) -> Result<Vec<(u64, String)>> {
        let mut failures = Vec::new();
        let mut next = seeds.start;
        while next < seeds.end {
            let outcome =
                self.platform.command(program, BATCH_SECONDS).arg((next - seeds.start).to_string()).outcome()?;
            next += outcome.stdout.lines().count() as u64;
            if next < seeds.end {
                failures.push((next, format!("{} ({})", outcome.stderr.trim_end(), outcome.status)));
                next += 1;
            } else {
                outcome.success()?;
            }
        }
        Ok(failures)
    }

    /// Cuts the seeds into batches, and checks each in a folder of its own.
    pub(super) fn in_batches(
        &self,
        seeds: Range<u64>,
        size: u64,
        check: impl Fn(Range<u64>, &Path) -> Result<Tally> + Sync,
    ) -> Tally {
        let size = if self.platform.is_tiny() { TINY_BATCH } else { size };
        let batches: Vec<_> = seeds.clone().step_by(size as usize).map(|at| at..seeds.end.min(at + size)).collect();
        let in_folder = |batch: &Range<u64>| {
            let scratch = tempfile::tempdir()?;
            let kept = self.keep.map(|keep| keep.join(format!("{}-{}", self.platform.name, batch.start)));
            let folder = kept.as_deref().unwrap_or(scratch.path());
            fs::create_dir_all(folder)?;
            check(batch.clone(), folder)
        };
        let mut total = Tally::default();
        parallel::map(&batches, |batch| halving(batch.clone(), &in_folder))
            .into_iter()
            .for_each(|each| total.add(each));
        total
    }
}

/// Checks a batch, or its halves if it does not fit the processor.
fn halving(batch: Range<u64>, check: &impl Fn(&Range<u64>) -> Result<Tally>) -> Tally {
    let middle = batch.start.midpoint(batch.end);
    match check(&batch).map_err(|error| format!("{error:#}")) {
        Ok(tally) => tally,
        Err(said) if !said.contains(bare::TOO_LARGE) => {
            Tally { failures: vec![format!("seeds {batch:?}: {said}")], ..Tally::default() }
        }
        Err(_) if middle == batch.start => Tally { too_large: vec![middle], ..Tally::default() },
        Err(_) => {
            let mut tally = halving(batch.start..middle, check);
            tally.add(halving(middle..batch.end, check));
            tally
        }
    }
}

/// What a test does with one target.
pub type Check = fn(&Run) -> Result<()>;

/// A test for each check and each built-in target. A check called `TARGET::NAME` is for that target alone.
pub fn trials(compiler: &Compiler, checks: &[(&str, Check)]) -> Result<Vec<Trial>> {
    let mut all = Vec::new();
    for platform in compiler.platforms(&[])? {
        for &(name, check) in checks {
            let (target, name) = name.split_once("::").unwrap_or((platform.name, name));
            if target == platform.name {
                let compiler = compiler.clone();
                all.push(trial(format!("{target}::{name}"), move || check(&Run::new(&compiler, platform))));
            }
        }
    }
    Ok(all)
}

impl Tally {
    pub(super) fn new(seeds: Range<u64>, failures: Vec<(u64, String)>, left_out: Vec<u64>) -> Tally {
        let passed = seeds.count() - failures.len() - left_out.len();
        let failures = failures.into_iter().map(|(seed, message)| format!("seed {seed}: {message}")).collect();
        Tally { passed, left_out, too_large: Vec::new(), failures }
    }

    fn add(&mut self, other: Tally) {
        self.passed += other.passed;
        self.left_out.extend(other.left_out);
        self.too_large.extend(other.too_large);
        self.failures.extend(other.failures);
    }

    /// Fails if a case did, or if more than one in ten were left out.
    pub fn success(self) -> Result<()> {
        ensure!(self.failures.is_empty() && (self.left_out.len() + self.too_large.len()) * 9 < self.passed, "{self}");
        Ok(())
    }
}

impl Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} passed, {} failed", self.passed, self.failures.len())?;
        if !self.left_out.is_empty() {
            write!(
                out,
                ", {} left out as the reference disagrees with itself: {:?}",
                self.left_out.len(),
                self.left_out
            )?;
        }
        if !self.too_large.is_empty() {
            write!(out, ", {} left out as they do not fit in memory: {:?}", self.too_large.len(), self.too_large)?;
        }
        self.failures.iter().try_for_each(|failure| write!(out, "\n  {failure}"))
    }
}
