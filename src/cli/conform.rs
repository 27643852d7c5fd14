//! `conform`: the options and the progress of a run of generated tests.

use super::failure::{Failure, Result};
use super::targets::{Targets, choose_target};
use super::{files, runtime};
use clap::Args;
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;
use tablesmith_backend::Target;
use tablesmith_conform::{Report, Settings, Tool};

#[derive(Args)]
pub(super) struct Conform {
    /// The target's name [default: the host's, or the only one]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Links objects with code that calls `main` and defines `write`; gets `IN.o -o OUT`, or `{in}` and `{out}`
    /// [default: `link`, with the runtime]
    #[arg(long, value_name = "CMD")]
    link: Option<Tool>,
    /// Runs a program, and passes on what it writes; gets `PROGRAM`, or `{in}`
    /// [default: `sim`, or with `--link`, this machine]
    #[arg(long, value_name = "CMD")]
    run: Option<Tool>,
    /// Also check the encodings against this assembler; gets `IN.s -o OUT.o`
    #[arg(long, value_name = "CMD")]
    assembler: Option<Tool>,
    /// Also check C calls against this compiler of LLVM IR; gets `IN.ll -o OUT.o`
    #[arg(long, value_name = "CMD")]
    compiler: Option<Tool>,
    /// Also test thread-local variables, which the start-up code must then set up
    #[arg(long)]
    thread_locals: bool,
    /// Test only the items whose line in a report holds this text, such as `floats.td` or `sdiv`
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Stop after the first stage that finds a fault: encodings, then meanings, then programs
    #[arg(long)]
    fail_fast: bool,
    /// Another number gives other inputs, constants and signatures
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The stack that a program may use
    #[arg(long, value_name = "BYTES", default_value_t = 1 << 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(4096..=1 << 30))]
    stack: u32,
    /// The longest branch to try
    #[arg(long, value_name = "BYTES", default_value_t = 1 << 28)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1 << 29))]
    code_size: u32,
    /// A program that is silent for so long has hung
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Programs at a time; 1 for a board [default: one a core]
    #[arg(short = 'j', value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Leave the IR, the objects and the programs in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// One line that changes on a terminal, and elsewhere a line for each quarter.
fn show_progress(stage: &str, done: usize, all: usize) {
    let mut stderr = std::io::stderr().lock();
    if stderr.is_terminal() {
        _ = write!(stderr, "\r{stage}: {done} of {all}{}", if done == all { "\n" } else { "" });
    } else if done > 0 && done * 4 / all != (done - 1) * 4 / all {
        _ = writeln!(stderr, "{stage}: {done} of {all}");
    }
}

const ONLY_ITSELF: &str = "The programs ran under `sim`, which checks the description only against itself.\n\
                           `--run` with the processor or its emulator holds it against that.\n";

/// One of this program's own commands, with further words after its input.
fn own_command(name: &str, target: &Target, words: Vec<OsString>) -> Result<Tool> {
    let program = std::env::current_exe().map_err(|error| Failure::input(format!("cannot run `{name}`: {error}")))?;
    let start = [program.into(), name.into(), format!("--target={}", target.name()).into(), "{in}".into()];
    Ok(start.into_iter().chain(words).map(|word: OsString| word.to_string_lossy().into_owned()).collect())
}

impl Conform {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let target = choose_target(targets, self.target.as_deref())?;
        let scratch = files::scratch_folder()?;
        let folder = self.keep.unwrap_or_else(|| scratch.path().to_owned());
        let folder = std::fs::create_dir_all(&folder)
            .and_then(|()| std::path::absolute(&folder))
            .map_err(|error| Failure::input(format!("cannot make `{}`: {error}", folder.display())))?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        // Another linker may make a program that needs this machine's own libraries.
        let simulates = self.run.is_none() && self.link.is_none();
        let link = match self.link {
            Some(link) => link,
            None => own_command("link", target, runtime::link_words(&runtime::cached(target, scratch.path())?, true))?,
        };
        let run = if simulates { own_command("sim", target, Vec::new())? } else { self.run.unwrap_or_default() };
        let settings = Settings {
            link,
            run,
            is_simulated: simulates,
            assembler: self.assembler,
            compiler: self.compiler,
            thread_locals: self.thread_locals,
            only: self.only,
            fails_fast: self.fail_fast,
            seed: self.seed,
            stack: self.stack,
            code_size: self.code_size,
            timeout: Duration::from_secs(self.timeout.into()),
            threads: self.threads.map_or_else(cores, usize::from),
            folder,
        };
        let Report { faults, summary } =
            tablesmith_conform::conform(target, &settings, &show_progress).map_err(Failure::input)?;
        files::print(summary)?;
        if simulates {
            files::print(ONLY_ITSELF)?;
        }
        if faults.is_empty() { Ok(()) } else { Err(Failure::Input(faults.join("\n\n"))) }
    }
}
