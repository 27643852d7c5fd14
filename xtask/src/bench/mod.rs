//! Benchmarks. Every comparison is a ratio of two measurements from the same run, on the same input.

mod code;
mod compiling;
mod latency;
mod measure;
mod scale;
mod table;
mod tablegen;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;

use crate::programs::Program;
use crate::{Compiler, Platform, Result};

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Time and memory from text to object, on one thread.
    Compile,
    /// Two threads against one.
    Threads,
    /// The share of each pass.
    Passes,
    /// The run time of the code, on the host.
    Run,
    /// The size of the code.
    Size,
    /// Building a small function, and compiling it into memory.
    Latency,
    /// Evaluating TableGen, and generating a target.
    Tablegen,
    /// How time and memory grow with the input.
    Scale,
}

#[derive(clap::Args)]
pub struct Options {
    /// Default: all.
    parts: Vec<Part>,
    /// Only this target. May be repeated.
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Only this program. May be repeated. Default: Lua and SQLite for compiling, all for the code.
    #[arg(long = "program", value_name = "NAME")]
    programs: Vec<Program>,
    /// Only this shape of `scale`. May be repeated.
    #[arg(long = "shape", value_name = "NAME")]
    shapes: Vec<scale::Shape>,
    /// Another compiler, which is run as `COMMAND IN.ll -o OUT.o`. May be repeated.
    #[arg(long = "peer", value_name = "COMMAND")]
    peers: Vec<String>,
    /// For clang, beyond -O2: a peer may need -fno-vectorize and -fno-slp-vectorize. May be repeated.
    #[arg(long = "clang-flag", value_name = "FLAG", allow_hyphen_values = true)]
    clang_flags: Vec<String>,
    /// Leaves `llc -O2` out of `compile`, where it takes most of the time.
    #[arg(long)]
    quick: bool,
    /// Each figure is the best of so many runs, or of fewer once those have taken ten seconds.
    #[arg(long, default_value = "5")]
    rounds: NonZero<usize>,
}

/// One run of the benchmarks.
struct Bench<'a> {
    options: &'a Options,
    compiler: Compiler,
    platforms: Vec<&'static Platform>,
    scratch: tempfile::TempDir,
}

/// A compiler from IR text to an object.
#[derive(Clone, Copy, PartialEq)]
enum Contender<'a> {
    Tablesmith { threads: u8 },
    Llc(&'static str),
    Peer(&'a str),
}

const TABLESMITH: Contender = Contender::Tablesmith { threads: 1 };
const LLC_O0: Contender = Contender::Llc("-O0");
const LLC_O2: Contender = Contender::Llc("-O2");

impl Contender<'_> {
    fn name(self) -> String {
        match self {
            Contender::Tablesmith { .. } => "Tablesmith".to_owned(),
            Contender::Llc(level) => format!("`llc {level}`"),
            Contender::Peer(command) => format!("`{command}`"),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let compiler = Compiler::release()?;
    let bench =
        Bench { options, platforms: compiler.platforms(&options.targets)?, compiler, scratch: tempfile::tempdir()? };
    println!("{}", measure::hardware()?);
    for part in chosen_or(&options.parts, Part::value_variants()) {
        match part {
            Part::Compile => compiling::time_and_memory(&bench)?,
            Part::Threads => compiling::threads(&bench)?,
            Part::Passes => compiling::passes(&bench)?,
            Part::Run => code::run_time(&bench)?,
            Part::Size => code::size(&bench)?,
            Part::Latency => latency::run(&bench)?,
            Part::Tablegen => tablegen::run(&bench)?,
            Part::Scale => scale::run(&bench)?,
        }
    }
    Ok(())
}

fn chosen_or<T: Copy>(chosen: &[T], default: &[T]) -> Vec<T> {
    if chosen.is_empty() { default } else { chosen }.to_vec()
}

impl<'a> Bench<'a> {
    fn ir(&self, program: Program, platform: &Platform) -> Result<PathBuf> {
        let flags: Vec<_> = ["-O2"].into_iter().chain(self.options.clang_flags.iter().map(String::as_str)).collect();
        program.ir(platform, &flags)
    }

    /// These, then the peers.
    fn contenders(&self, first: &[Contender<'a>]) -> Vec<Contender<'a>> {
        first.iter().copied().chain(self.options.peers.iter().map(|command| Contender::Peer(command))).collect()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Tablesmith without a time limit, whose wrappers would be measured with it.
    fn tablesmith(&self, subcommand: &str) -> Command {
        let mut command = Command::new(self.compiler.path());
        command.arg(subcommand);
        command
    }

    fn compile_command(&self, contender: Contender, platform: &Platform, ir: &Path, object: &Path) -> Command {
        let mut command = match contender {
            Contender::Tablesmith { .. } => self.tablesmith("compile"),
            Contender::Llc(_) => Command::new("llc-22"),
            Contender::Peer(line) => Command::new(line.split_whitespace().next().unwrap_or_default()),
        };
        match contender {
            Contender::Tablesmith { threads } => command.args(["--target", platform.name, "-j", &threads.to_string()]),
            Contender::Llc(level) => {
                command.args([level, "-filetype=obj", "-relocation-model=pic"]).args(platform.llc_flags)
            }
            Contender::Peer(line) => command.args(line.split_whitespace().skip(1)),
        };
        command.arg(ir).arg("-o").arg(object);
        command
    }
}
