//! `prove`: a description's patterns against what its instructions do, for all values.

use super::describe::{Source, VERDICTS};
use super::failure::{Failure, Result};
use super::files;
use clap::Args;
use std::io::IsTerminal;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;
use tablesmith_gen::Settings;

/// Where no line can be rewritten, progress is told after each so many claims.
const QUIET_STRIDE: usize = 500;

#[derive(Args)]
pub(super) struct Prove {
    #[command(flatten)]
    source: Source,
    /// A program that reads SMT-LIB from its standard input, with its arguments
    #[arg(long, value_name = "CMD", default_value = "z3")]
    solver: String,
    /// Prove only what has this text in its place or its title
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// Give up on a question to the solver after so long
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    timeout: NonZero<u32>,
    /// How many solvers to run at once [default: one for each core]
    #[arg(short = 'j', value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// The folder that keeps the verdicts
    #[arg(long, value_name = "DIR", default_value = VERDICTS)]
    verdicts: PathBuf,
}

fn show_progress(settled: usize, all: usize) {
    if std::io::stderr().is_terminal() {
        eprint!("\r{settled} of {all}{}", if settled == all { "\n" } else { "" });
    } else if settled.is_multiple_of(QUIET_STRIDE) {
        files::tell(format!("{settled} of {all}"));
    }
}

impl Prove {
    pub fn run(self) -> Result {
        let mut solver: Vec<_> = self.solver.split_whitespace().map(str::to_owned).collect();
        // z3 reads its standard input only when it is told to.
        if matches!(&solver[..], [program] if program.ends_with("z3")) {
            solver.push("-in".to_owned());
        }
        let settings = Settings {
            solver,
            only: self.only,
            time_limit: Duration::from_secs(self.timeout.get().into()),
            threads: self.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get),
            verdicts: Some(self.verdicts),
        };
        let proof =
            tablesmith_gen::prove(&self.source.file, &self.source.description_options(), &settings, &show_progress)?;
        if proof.proved + proof.refuted.len() + proof.undecided.len() == 0 {
            return Err(Failure::input(format!("nothing to prove has `{}` in its place or its title", settings.only)));
        }
        proof.refuted.iter().for_each(|message| files::tell(format!("{message}\n")));
        let mut text: String = proof.undecided.iter().map(|line| format!("not decided: {line}\n")).collect();
        if proof.remembered != 0 {
            text += &format!("{} of the proofs were known\n", proof.remembered);
        }
        text += &format!(
            "{} proved, {} refuted, {} not decided\n",
            proof.proved,
            proof.refuted.len(),
            proof.undecided.len()
        );
        files::print(text)?;
        if proof.refuted.is_empty() { Ok(()) } else { Err(Failure::Status(1)) }
    }
}
