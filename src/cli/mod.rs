//! The command line, for any set of targets.

mod cc;
mod compile;
mod conform;
mod describe;
mod explain;
mod files;
mod new;
mod run;
mod stackmaps;

use crate::Target;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;

/// A compiler backend whose targets are TableGen descriptions and nothing else.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the targets
    Targets,
    /// Compile LLVM IR to an ELF object or to assembly
    Compile(compile::Compile),
    /// Compile LLVM IR into memory, and run its `main`
    Run(run::Run),
    /// Stand in for a C compiler: clang makes the IR and links, and this makes the code
    #[command(disable_help_flag = true)]
    Cc(cc::Cc),
    /// Evaluate any TableGen file, and print its records
    Records(describe::Evaluate),
    /// Run every build-time check on a description
    Check(describe::Source),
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

/// Why a command ends without success.
enum Failure {
    /// A fault in the input, with its whole message.
    Input(String),
    /// A wrong call.
    Usage(String),
    /// Another program has said why, or nobody listens.
    Status(u8),
}

type Result<T = ()> = std::result::Result<T, Failure>;
type Targets<'a> = &'a [&'static Target];

impl Failure {
    fn input(cause: impl Display) -> Self {
        Self::Input(format!("error: {cause}"))
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<tablesmith_gen::Error> for Failure {
    fn from(error: tablesmith_gen::Error) -> Self {
        Self::Input(error.to_string())
    }
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main(targets: &[&'static Target]) -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_none_or(|command| command != "cc") {
        arguments.iter_mut().take_while(|argument| *argument != "--").for_each(add_dash);
    }
    let mut syntax = syntax(targets, arguments.first());
    let parsed =
        Arguments::from_arg_matches(&syntax.clone().get_matches_from(arguments)).unwrap_or_else(|error| error.exit());
    let (status, message) = match run(parsed.command, targets, &mut syntax) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Status(status)) => return status.into(),
        Err(Failure::Input(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, format!("error: {message}")),
    };
    files::tell(message);
    status.into()
}

fn run(command: Command, targets: Targets<'_>, syntax: &mut clap::Command) -> Result {
    match command {
        Command::Targets => {
            let width = targets.iter().map(|target| target.name().len()).max().unwrap_or(0);
            files::print(
                targets
                    .iter()
                    .map(|target| format!("{:width$}  {}\n", target.name(), target.description()))
                    .collect::<String>(),
            )
        }
        Command::Compile(command) => command.run(targets),
        Command::Run(command) => command.run(targets),
        Command::Explain(command) => command.run(targets),
        Command::Stackmaps { file } => stackmaps::run(&file, targets),
        Command::New(command) => command.run(),
        Command::Cc(command) => command.run(targets),
        Command::Records(command) => command.run(),
        Command::Check(source) => source.generate().map(drop),
        Command::Gen(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Conform(command) => command.run(targets),
        Command::Completions { shell } => {
            let (mut script, name) = (Vec::new(), syntax.get_name().to_owned());
            clap_complete::generate(shell, syntax, name, &mut script);
            files::print(script)
        }
    }
}

/// LLVM's tools spell their long options with one dash.
fn add_dash(argument: &mut OsString) {
    #[rustfmt::skip]
    const LONG: [&str; 9] = [
        "-mtriple", "-filetype", "-relocation-model", "-print-after", "-time-passes",
        "-print-records", "-dump-json", "-null-backend", "-write-if-changed",
    ];
    if let Some(text) =
        argument.to_str().filter(|text| text.split('=').next().is_some_and(|option| LONG.contains(&option)))
    {
        *argument = format!("-{text}").into();
    }
}

/// The grammar, with examples that name this binary and its own targets.
fn syntax(targets: Targets<'_>, program: Option<&OsString>) -> clap::Command {
    let name = program
        .and_then(|path| std::path::Path::new(path).file_stem())
        .map_or("tablesmith".into(), |stem| stem.to_string_lossy());
    let target = targets.last().map_or("NAME", |target| target.name());
    let examples = [
        ("compile", format!("--target {target} hello.ll -o hello.o")),
        ("compile", "--verify --print-after select hello.ll -o hello.s".to_owned()),
        ("cc", format!("--target {target} -O2 -c hello.c")),
        ("records", "--dump-json -I include Registers.td".to_owned()),
        ("check", format!("target-defs/{target}/target.td")),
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
    let with_examples = |syntax: clap::Command, (command, _): &(&str, String)| {
        syntax.mut_subcommand(command, |sub| sub.after_help(listing(&|each| each == *command)))
    };
    examples.iter().fold(Arguments::command().name(name.to_string()).after_help(listing(&|_| true)), with_examples)
}

/// The target of this name, or the one that serves this triple.
fn find_target(targets: Targets<'_>, name: &str) -> Result<&'static Target> {
    let found = targets
        .iter()
        .find(|target| target.name() == name)
        .or_else(|| targets.iter().find(|target| target.serves(name)));
    found
        .copied()
        .ok_or_else(|| Failure::Usage(format!("there is no target `{name}`; there are {}", target_names(targets))))
}

fn target_names(targets: Targets<'_>) -> String {
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The target to use if nothing names one: the host's, or the only one.
fn default_target(targets: Targets<'_>) -> Result<&'static Target> {
    let only = if let [only] = targets { Some(only) } else { None };
    let found = targets.iter().find(|target| target.is_host()).or(only);
    found
        .copied()
        .ok_or_else(|| Failure::Usage(format!("name a target with `--target`; there are {}", target_names(targets))))
}
