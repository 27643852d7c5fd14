//! What to measure.

use std::num::NonZero;

use clap::ValueEnum;

use crate::programs::Program;

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// Time and memory from text to object, on one thread.
    Compile,
    /// Bitcode against text.
    Bitcode,
    /// Two threads against one.
    Threads,
    /// The share of each pass.
    Passes,
    /// The run time of the code, on the host.
    Run,
    /// The instructions that the code executes, under the simulator.
    Executed,
    /// The size of the code.
    Size,
    /// The number of packets, and the share of delay slots that are filled.
    Schedule,
    /// From the builder to callable code, against Cranelift.
    Latency,
    /// What many modules and functions in memory cost a process.
    Longevity,
    /// The assembler and the disassembler.
    Assembly,
    /// The linker.
    Link,
    /// The simulator, against qemu.
    Sim,
    /// Evaluating TableGen, and generating a target.
    Tablegen,
    /// From an edit of a description to the rebuilt binary of its crate.
    Rebuild,
    /// How time and memory grow with the input.
    Scale,
}

#[derive(clap::Args)]
pub struct Options {
    /// Default: all.
    pub(super) parts: Vec<Part>,
    /// Only this target. May be repeated.
    #[arg(long = "target", value_name = "NAME")]
    pub(super) targets: Vec<String>,
    /// Only this program. May be repeated. Default: Lua and SQLite for compiling, all for the code.
    #[arg(long = "program", value_name = "NAME")]
    pub(super) programs: Vec<Program>,
    /// Only this shape of `scale`. May be repeated.
    #[arg(long = "shape", value_name = "NAME")]
    pub(super) shapes: Vec<Shape>,
    /// Another compiler, which is run as `COMMAND IN.ll -o OUT.o`. May be repeated.
    #[arg(long = "peer", value_name = "COMMAND")]
    pub(super) peers: Vec<String>,
    /// For clang, beyond -O2: a peer may need -fno-vectorize and -fno-slp-vectorize. May be repeated.
    #[arg(long = "clang-flag", value_name = "FLAG", allow_hyphen_values = true)]
    pub(super) clang_flags: Vec<String>,
    /// Leaves `llc -O2` out of `compile`, where it takes most of the time, and most torture tests out of `size`.
    #[arg(long)]
    pub(super) quick: bool,
    /// Each figure is the best of so many runs, or of fewer once those have taken ten seconds.
    #[arg(long, default_value = "5")]
    pub(super) rounds: NonZero<usize>,
}

/// What an input of `scale` has many of.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Shape {
    /// Straight-line code with calls.
    Calls,
    /// All values live at once.
    Live,
    /// Loops in a row.
    Loops,
    /// One `switch` into one phi.
    Switch,
    /// Loops inside loops.
    Nesting,
    /// Stack slots.
    Slots,
    Statepoints,
    /// Results of `invoke` that all live to the end.
    Invokes,
    /// The same of `x86_fp80` values, across branches. Other targets have `fp128` instead.
    LongFloats,
    Functions,
    /// A description's patterns: for constants, for ranges of them, and for trees.
    Patterns,
}

pub fn chosen_or<T: Copy>(chosen: &[T], default: &[T]) -> Vec<T> {
    if chosen.is_empty() { default } else { chosen }.to_vec()
}
