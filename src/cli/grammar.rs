//! The commands, and their help. Each command's own file has its flags.

use super::targets::Targets;
use super::{assembly, cc, compile, conform, describe, explain, link, new, prove, run, runtime, sim};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;

/// A compiler backend whose targets are TableGen descriptions and nothing else.
#[derive(Parser)]
#[command(version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the targets
    Targets,
    /// Compile LLVM IR to an ELF object or to assembly
    Compile(compile::Compile),
    /// Compile LLVM IR into memory, and run its `main`
    Run(run::Run),
    /// Stand in for a C compiler: clang makes the IR and links, and this makes the code
    #[command(disable_help_flag = true)]
    Cc(cc::Cc),
    /// Build start-up code, helpers and perhaps a C library, for `cc --standalone`
    Runtime(runtime::Runtime),
    /// Assemble GNU-style text to an ELF object
    Asm(assembly::Assemble),
    /// List the instructions of an ELF file, of an archive or of plain bytes
    Disasm(assembly::Disassemble),
    /// Run a static executable of any target
    Sim(sim::Simulate),
    /// Link objects and archives to a static executable or an image
    Link(Box<link::Link>),
    /// Evaluate any TableGen file, and print its records
    Records(describe::Evaluate),
    /// Run every build-time check on a description
    Check(describe::Source),
    /// Prove with an SMT solver that a description's patterns do what their trees say
    Prove(prove::Prove),
    /// Print the Rust that the build generates from a description
    Gen(describe::Generate),
    /// Write one self-contained HTML page about a description
    Report(describe::Report),
    /// Show what an engine decided, and the lines of the description that decided it
    #[command(subcommand)]
    Explain(explain::Explain),
    /// Print the stack maps of an object or an executable
    Stackmaps {
        /// An ELF file
        file: std::path::PathBuf,
    },
    /// Start a crate for a target of your own
    New(new::New),
    /// Test a target by running generated programs on it
    Conform(conform::Conform),
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// LLVM's tools and GNU ld spell their long options with one dash.
pub(super) fn add_dash(argument: &mut OsString) {
    #[rustfmt::skip]
    const LONG: [&str; 13] = [
        "-mtriple", "-mcpu", "-mattr", "-filetype", "-relocation-model", "-print-after", "-time-passes",
        "-function-sections", "-data-sections", "-print-records", "-dump-json", "-null-backend", "-write-if-changed",
    ];
    if let Some(text) = argument.to_str().filter(|text| {
        text.split('=').next().is_some_and(|option| LONG.contains(&option) || link::ONE_DASH.contains(&option))
    }) {
        *argument = format!("-{text}").into();
    }
}

/// The grammar, with examples that name this binary and its own targets.
pub(super) fn syntax(targets: Targets<'_>, program: Option<&OsString>) -> clap::Command {
    let name = program
        .and_then(|path| std::path::Path::new(path).file_stem())
        .map_or("tablesmith".into(), |stem| stem.to_string_lossy());
    let target = targets.last().map_or("NAME", |target| target.name());
    let examples = [
        ("compile", format!("--target {target} hello.ll -o hello.o")),
        ("compile", "--verify --print-after select hello.ll -o hello.s".to_owned()),
        ("cc", format!("--target {target} -O2 -c hello.c")),
        ("cc", format!("--target {target} --standalone -O2 hello.c -o hello")),
        ("runtime", format!("--target {target} --newlib newlib-3.3.0.tar.xz -o sysroot")),
        ("asm", format!("--target {target} start.s -o start.o")),
        ("disasm", "-r start.o".to_owned()),
        ("sim", "--stats --dir . hello -- world".to_owned()),
        ("link", "start.o hello.o -T board.ld --gc-sections -o hello".to_owned()),
        ("records", "--dump-json -I include Registers.td".to_owned()),
        ("check", format!("target-defs/{target}/target.td")),
        ("prove", format!("target-defs/{target}/target.td --only sdiv")),
        ("gen", format!("target-defs/{target}/target.td -o tables.rs")),
        ("report", format!("target-defs/{target}/target.td -o {target}.html")),
        ("run", "hello.ll -- world".to_owned()),
        ("explain", format!("call --target {target} 'double (i32, {{ i64, double }})'")),
        ("explain", "frame hello.ll main".to_owned()),
        ("explain", "select hello.ll main --why patterns.td:12".to_owned()),
        ("stackmaps", "hello.o".to_owned()),
        ("new", "mine".to_owned()),
        ("conform", format!("--target {target} --link 'ld.lld start.o' --run my-emulator")),
        ("completions", "bash".to_owned()),
    ];
    let listing = |wanted: &dyn Fn(&str) -> bool| {
        let lines = examples
            .iter()
            .filter(|example| wanted(example.0))
            .map(|(command, rest)| format!("\n  {name} {command} {rest}"));
        format!("Examples:{}", lines.collect::<String>())
    };
    let mut syntax = Arguments::command().name(name.to_string()).after_help(listing(&|_| true));
    for (command, _) in &examples {
        syntax = syntax.mut_subcommand(command, |sub| sub.after_help(listing(&|each| each == *command)));
    }
    syntax
}
