//! Programs drawn at random, which check themselves as they run.
//!
//! Every case comes from a seed of its own, so `--seed N --count 1` makes a failing one again, alone. The C that
//! drives the cases is in `runtime/`.

pub mod assignments;
pub mod chains;
pub mod collector;
pub mod conventions;
pub mod functions;
pub mod inline;
pub mod listing;
mod run;
pub mod signatures;

use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use run::{Check, Run, Tally, runtime_folder, trials};

use crate::compiler::Compiler;
use functions::Profile;

/// The suites of random programs.
#[derive(clap::Subcommand)]
pub enum Suite {
    /// Random C signatures, with Tablesmith on one side and the outside compiler on the other.
    Signatures(Options),
    /// Random frames, with canaries, callee-saved registers and the system's unwinder, and chains of probed calls.
    Frames(Options),
    /// Random frames of every calling convention, under register pressure.
    Conventions(Options),
    /// Random functions whose stack maps, patch points and statepoints are checked as they run.
    Stackmaps(Options),
    /// Random statements of inline assembly, under register pressure.
    Inline(Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// Only this target. May be repeated.
    #[arg(long)]
    target: Vec<String>,
    /// How many cases for each target. The default leaves 5,000 signatures after those that are left out.
    #[arg(long, default_value_t = 5500)]
    count: u64,
    /// The seed of the first case. The others follow it.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Go through assembly text.
    #[arg(long)]
    assembly: bool,
    /// Leave the generated files in this folder.
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Further options for `tablesmith compile`.
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Suite {
    pub fn run(&self) -> Result<()> {
        let (options, profile) = match self {
            Suite::Signatures(options) | Suite::Inline(options) => (options, None),
            Suite::Frames(options) => (options, Some(Profile::Frames)),
            Suite::Conventions(options) => (options, Some(Profile::Conventions)),
            Suite::Stackmaps(options) => (options, Some(Profile::StackMaps)),
        };
        let compiler = Compiler::release()?;
        let seeds = options.seed..options.seed + options.count;
        let flags: Vec<_> = options.flags.iter().map(String::as_str).collect();
        let mut failures = 0;
        for platform in compiler.platforms(&options.target)? {
            let assembly = options.assembly;
            let keep = options.keep.as_deref();
            let run = Run { compiler: &compiler, platform, flags: &flags, assembly, keep };
            let tally = match profile {
                Some(profile) => functions::check(&run, profile, seeds.clone()),
                None if matches!(self, Suite::Inline(_)) => inline::check(&run, seeds.clone()),
                None => signatures::check(&run, seeds.clone()),
            };
            println!("{}: {tally}", platform.name);
            failures += tally.failures.len();
            if profile == Some(Profile::Frames) && platform.is_tiny() {
                println!("{}, chains of probed calls: left out, as {}", platform.name, chains::NO_GUARD);
            } else if profile == Some(Profile::Frames) {
                let folder = options.keep.as_ref().map(|keep| keep.join("chains"));
                let tally = chains::check(&Run { keep: folder.as_deref(), ..run }, seeds.clone());
                println!("{}, chains of probed calls: {tally}", platform.name);
                failures += tally.failures.len();
            }
        }
        ensure!(failures == 0, "{failures} failed");
        Ok(())
    }
}
