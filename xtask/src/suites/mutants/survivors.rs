//! Mutants of descriptions that `check` passes must still make a sound compiler.
//!
//! It may make wrong code, or refuse a program at a place. It may not panic, hang or meet an internal error.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::slips::Pen;
use crate::compiler::Compiler;
use crate::outside::OutsideCrate;
use crate::parallel;
use crate::platform::{PLATFORMS, Platform, RISCV32};
use crate::process::{BRIEF_SECONDS, CommandExt, limited};
use crate::sources::files;
use crate::suites::proofs::description;
use crate::workspace::{build_folder, root};

/// One mutant in so many is of a built-in description. The others are of the tutorial's, which costs a fifth as much.
const BUILT_IN_EVERY: u64 = 10;
/// The targets of one crate. More would save few links, and take more of rustc's memory.
const CRATE_SIZE: usize = 50;

/// The C that each mutant compiles. Between them they have frames of each kind, variadic functions and tail calls.
const SOURCES: [&str; 6] = [
    "cases/run/argument-list-on-the-heap.c",
    "cases/run/realigned-growing-frame.c",
    "cases/run/values-carried-round-loops.c",
    "engines/frames.c",
    "engines/tail-calls.c",
    "engines/va-copy.c",
];

#[derive(clap::Args)]
pub struct Options {
    /// The first seed.
    #[arg(long, default_value_t = 1)]
    first: u64,
    /// How many seeds. Each makes one mutant.
    #[arg(long, default_value_t = 500)]
    count: u64,
}

struct Mutant {
    /// That of its folder, and so of its target.
    name: String,
    platform: &'static Platform,
    /// Its place, and what the line has become.
    title: String,
}

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let folder = build_folder().join("xtask/survivors");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let pen = Pen::new()?;
    let seeds = options.first..options.first + options.count;
    let mutants = seeds.map(|seed| Mutant::write(seed, &pen, &folder)).collect::<Result<Vec<_>>>()?;
    let mut survivors = Vec::new();
    let mut failures = 0;
    for (mutant, outcome) in mutants.iter().zip(parallel::map(&mutants, |mutant| mutant.generate(&compiler, &folder))) {
        match outcome {
            Ok(true) => survivors.push(mutant),
            Ok(false) => {}
            Err(error) => {
                eprintln!("FAILED {}: {error:#}", mutant.title);
                failures += 1;
            }
        }
    }
    println!("{} of {} mutants pass the checks", survivors.len(), mutants.len());
    let mut answers = String::new();
    for batch in survivors.chunks(CRATE_SIZE) {
        let driver = build(batch, &folder)?;
        for (mutant, outcome) in batch.iter().zip(parallel::map(batch, |mutant| mutant.compile_inputs(driver.path()))) {
            match outcome {
                Ok(own) => answers += &own,
                Err(error) => {
                    eprintln!("FAILED {}: {error:#}", mutant.title);
                    failures += 1;
                }
            }
        }
    }
    let compiled = answers.matches("compiled").count();
    println!("They compiled {compiled} inputs, and refused {} at a place", answers.matches("refused").count());
    ensure!(failures == 0, "{failures} mutants failed");
    ensure!(compiled > 0 || survivors.is_empty(), "no input reached the end of a compiler");
    Ok(())
}

/// Builds a crate with the targets of some mutants.
fn build(batch: &[&Mutant], folder: &Path) -> Result<Compiler> {
    let outside = OutsideCrate::at(folder)?;
    let manifest = "[package]\nname = 'survivors'\nedition = '2024'\n[workspace]\n[dependencies]";
    let backend = root().join("backend");
    outside.write(
        "Cargo.toml",
        &format!("{manifest}\ntablesmith = {{ package = 'tablesmith-backend', path = {backend:?} }}\n"),
    )?;
    outside.write("src/main.rs", include_str!("driver.rs.in"))?;
    let mut index = String::new();
    for Mutant { name, .. } in batch {
        writeln!(index, "include!(\"../{name}/tables.rs\");")?;
    }
    let targets: Vec<_> = batch.iter().map(|mutant| format!("&{}::TARGET", mutant.name)).collect();
    writeln!(index, "static TARGETS: &[&tablesmith::Target] = &[{}];", targets.join(", "))?;
    outside.write("src/targets.rs", &index)?;
    outside.build()
}

impl Mutant {
    /// Draws one, and writes its description into a folder of its own.
    fn write(seed: u64, pen: &Pen, folder: &Path) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let is_built_in = seed.is_multiple_of(BUILT_IN_EVERY);
        let platform = if is_built_in { &PLATFORMS[rng.usize(..PLATFORMS.len())] } else { &RISCV32 };
        let original =
            if is_built_in { description(platform) } else { root().join("examples/rv32/target-defs/riscv32") };
        let name = format!("mutant{seed}");
        let own = folder.join(&name);
        fs::create_dir_all(&own)?;
        let mut texts = Vec::new();
        for file in files(&original, ".td")? {
            let copy = own.join(file.file_name().context("a file has a name")?);
            fs::copy(&file, &copy)?;
            texts.push((copy, fs::read_to_string(&file)?));
        }
        let places: Vec<_> =
            texts.iter().flat_map(|file| (0..file.1.lines().count()).map(move |line| (file, line))).collect();
        loop {
            let ((file, text), line) = places[rng.usize(..places.len())];
            let mut lines: Vec<_> = text.lines().collect();
            let Some(changed) = pen.slip(lines[line], text, &mut rng) else { continue };
            let title = format!("{}:{}, `{}` to `{}`", file.display(), line + 1, lines[line].trim(), changed.trim());
            lines[line] = &changed;
            fs::write(file, lines.join("\n"))?;
            return Ok(Self { name, platform, title });
        }
    }

    /// Writes its Rust, and says whether it has passed the checks. One that has not must be told where.
    fn generate(&self, compiler: &Compiler, folder: &Path) -> Result<bool> {
        let own = folder.join(&self.name);
        let outcome =
            compiler.command().arg("gen").arg(own.join("target.td")).arg("-o").arg(own.join("tables.rs")).outcome()?;
        if outcome.status.code() == Some(1) && outcome.stderr.contains(".td:") {
            return Ok(false);
        }
        outcome.success().map(|_| true)
    }

    /// Gives a line for each input, which says whether it was compiled or refused.
    fn compile_inputs(&self, driver: &Path) -> Result<String> {
        let outcome = limited(driver, BRIEF_SECONDS).arg(&self.name).args(inputs(self.platform)?).outcome()?;
        if !outcome.status.success() {
            // The driver names each input as it starts on it.
            let inputs_done = outcome.stdout.lines().count();
            let said: Vec<_> = outcome.stderr.lines().skip(inputs_done).collect();
            bail!("{}: {:.1000}", outcome.status, said.join("\n"));
        }
        Ok(outcome.stdout)
    }
}

/// All the IR among the cases and the engines' tests, and that of [`SOURCES`].
fn inputs(platform: &Platform) -> Result<Vec<PathBuf>> {
    let mut inputs = Vec::new();
    for folder in ["tests/cases/run", "tests/cases/stackmap", "tests/engines"] {
        inputs.extend(files(&root().join(folder), ".ll")?);
    }
    for source in SOURCES {
        inputs.push(platform.ir(&root().join("tests").join(source), &["-O2", "-funwind-tables"])?);
    }
    Ok(inputs)
}
