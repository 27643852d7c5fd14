//! `cargo xtask`: set-up, tests, long suites and benchmarks.

use std::ops::Range;
use std::process::ExitCode;

use clap::{Args, Parser};
use xtask::programs::Program;
use xtask::suites::{
    Selection, assembler, bitcode, conform, crates, csmith, debugger, flags, intrinsics, itself, languages, linker,
    linking, listings, make, mutants, newlib, packages, projects, proofs, real, runtime, stress, torture,
};
use xtask::workspace::cargo;
use xtask::{CommandExt, Platform, Result, bench, ensure, layers, random, reference, setup};

/// Set-up, tests, long suites and benchmarks.
///
/// TABLESMITH names the command to test (default: a fresh release build), TABLESMITH_JOBS the number of jobs at a
/// time, and TABLESMITH_CACHE the folder for the reference tools' results (default: target/xtask/cache).
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Installs the reference tools that are missing.
    Setup,
    /// Does that, then runs all tests, which hold a sample of each suite.
    Test {
        /// For `cargo test`.
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measures Tablesmith beside its peers, and prints Markdown.
    Bench(bench::Options),
    /// Suite: eight real programs, at four optimisation levels, as objects and as assembly text.
    Programs(Selection),
    /// Suite: clang's and our own assembly text for those programs, assembled by Tablesmith.
    Assembler(Selection),
    /// Suite: libraries and random bytes, which Tablesmith must list as llvm-objdump does.
    Listings(Listed),
    /// Suite: GCC's torture tests, from -O0 and -O2 IR.
    Torture(Selection),
    /// Suite: each intrinsic of clang's headers, beside clang's code for it.
    Intrinsics(Selection),
    /// Suite: csmith's random C programs.
    Csmith(Seeded),
    /// Suite: llvm-stress's random modules.
    Stress(Seeded),
    /// Suite: bitcode gives the same bytes as its text.
    Bitcode(Seeded),
    /// Suite: a C++ and a Rust program.
    Languages(Selection),
    /// Suite: Tablesmith compiles itself.
    Itself(Selection),
    /// Suite: each kind of executable and library, with each linker.
    Linking(Selection),
    /// Suite: programs that `tablesmith link` has linked, beside those of lld.
    Linker(Selection),
    /// Suite: line tables, read by gdb and llvm-symbolizer.
    Debugger(Selection),
    /// Suite: `tablesmith cc` under make.
    Make(Selection),
    /// Suite: projects from Debian's source packages, with their own builds and tests.
    Projects(Selection),
    /// Suite: the most used crates, from rustc's bitcode, and the tests of some.
    Crates(Selection),
    /// Suite: the runtime's helpers against the host's, and `cc --standalone`.
    Runtime(Selection),
    /// Suite: Lua with newlib, under `sim` and under qemu.
    Newlib(Selection),
    /// Suite: each flag of clang, which `tablesmith cc` must not ignore in silence.
    Flags(Selection),
    /// Suite: `tablesmith conform` on each built-in target.
    Conform(Selection),
    /// Suite: faults planted in the descriptions, whose lines `check`, `prove` or `conform` must name.
    Mutants(mutants::Options),
    /// Suite: `tablesmith prove` on each built-in target and the tutorial's.
    Proofs(proofs::Options),
    /// Suite: faults planted in patterns and transforms, which `check` or `prove` must find.
    WrongPatterns(mutants::patterns::Options),
    /// Suite: one-line mutants of descriptions, none of which may pass `check` and then crash the compiler.
    Survivors(mutants::survivors::Options),
    /// Suite: the command as `cargo install` makes it, from git and from packages.
    Packages(Selection),
    /// Lists the imports that go the wrong way in the workspace in the current folder.
    Layers,
    /// Writes the prelude's lists from the tables of `isa`, and docs/reference.md from the prelude's comments.
    Reference,
    #[command(flatten)]
    Random(random::Suite),
    /// Prints the path of a real program's IR, linked into one module.
    Ir {
        program: Program,
        target: String,
        /// For clang.
        #[arg(allow_hyphen_values = true, default_value = "-O2")]
        options: Vec<String>,
    },
}

#[derive(Args)]
struct Seeded {
    #[command(flatten)]
    selection: Selection,
    /// The first seed.
    #[arg(long, default_value_t = 1)]
    first: usize,
    /// How many seeds. The default leaves a thousand after those that are skipped.
    #[arg(long, default_value_t = 1200)]
    count: usize,
}

#[derive(Args)]
struct Listed {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many random words.
    #[arg(long, default_value_t = 1_000_000)]
    words: usize,
    /// A library of the chosen target. May be repeated. Default: the C and maths libraries.
    #[arg(long = "file", value_name = "FILE")]
    files: Vec<std::path::PathBuf>,
}

impl Seeded {
    fn seeds(&self) -> Range<usize> {
        self.first..self.first + self.count
    }
}

fn main() -> ExitCode {
    run(Task::parse())
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Setup => setup::run(),
        Task::Test { arguments } => {
            // One waits for the network, and the other for the processor.
            let setup = std::thread::spawn(setup::run);
            let built = cargo().args(["test", "--no-run"]).run_visibly();
            setup.join().expect("the set-up does not panic").and(built)?;
            cargo().args(["test", "--no-fail-fast"]).args(arguments).run_visibly()
        }
        Task::Bench(options) => bench::run(&options),
        Task::Programs(selection) => selection.run(real::checks),
        Task::Intrinsics(selection) => selection.run(intrinsics::checks),
        Task::Assembler(selection) => selection.run(assembler::checks),
        Task::Listings(Listed { selection, seed, words, files }) => {
            selection.run(|platform| listings::checks(platform, seed, words, &files))
        }
        Task::Torture(selection) => selection.run(torture::checks),
        Task::Csmith(options) => options.selection.run(|platform| csmith::checks(platform, options.seeds())),
        Task::Stress(options) => options.selection.run(|platform| stress::checks(platform, options.seeds())),
        Task::Bitcode(options) => options.selection.run(|platform| bitcode::checks(platform, options.seeds())),
        Task::Languages(selection) => selection.run(languages::checks),
        Task::Itself(selection) => selection.run(itself::checks),
        Task::Linking(selection) => selection.run(linking::checks),
        Task::Linker(selection) => selection.run(linker::checks),
        Task::Debugger(selection) => selection.run(debugger::checks),
        Task::Make(selection) => selection.run(make::checks),
        Task::Projects(selection) => selection.run(projects::checks),
        Task::Crates(selection) => selection.run(crates::checks),
        Task::Runtime(selection) => selection.run(runtime::checks),
        Task::Newlib(selection) => selection.run(newlib::checks),
        Task::Flags(selection) => selection.run(flags::checks),
        Task::Conform(selection) => selection.run(conform::checks),
        Task::Mutants(options) => mutants::run(&options),
        Task::Proofs(options) => proofs::run(&options),
        Task::WrongPatterns(options) => mutants::patterns::run(&options),
        Task::Survivors(options) => mutants::survivors::run(&options),
        Task::Packages(selection) => selection.run(packages::checks),
        Task::Layers => {
            let breaches = layers::breaches(".".as_ref(), layers::WORKSPACE)?;
            for breach in &breaches {
                println!("{breach}");
            }
            ensure!(breaches.is_empty(), "imports must go one way");
            Ok(())
        }
        Task::Reference => reference::write(),
        Task::Random(suite) => suite.run(),
        Task::Ir { program, target, options } => {
            let options: Vec<_> = options.iter().map(String::as_str).collect();
            println!("{}", program.ir(Platform::named(&target)?, &options)?.display());
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_of_the_guide_are_understood() {
        let examples: Vec<_> =
            include_str!("../README.md").lines().filter(|line| line.starts_with("cargo xtask ")).collect();
        assert!(!examples.is_empty());
        for line in examples {
            let words = shlex::split(line).expect("its quotes are closed");
            if let Err(error) = Task::try_parse_from(&words[1..]) {
                panic!("{line}\n{error}");
            }
        }
    }
}
