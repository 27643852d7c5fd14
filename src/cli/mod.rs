//! The command line, for any set of targets.
//!
//! In go the process's arguments. Out comes an exit status: 1 for a fault in the input, and 2 for a wrong call. A
//! file is written whole or not at all.

mod assembly;
mod cc;
mod compile;
mod conform;
mod describe;
mod explain;
mod failure;
mod files;
mod front_end;
mod grammar;
mod link;
mod new;
mod prove;
mod run;
mod runtime;
mod sim;
mod stackmaps;
mod targets;

use clap::FromArgMatches;
use failure::{Failure, Result};
use grammar::{Arguments, Command};
use std::process::ExitCode;
use tablesmith_backend::Target;
use targets::Targets;

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main(targets: &[&'static Target]) -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_none_or(|command| command != "cc") {
        // What follows `--` is a program's own, as all of `cc`'s is clang's.
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            grammar::add_dash(argument);
        }
    }
    let mut syntax = grammar::syntax(targets, arguments.first());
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
        Command::Targets => files::print(targets::listing(targets)),
        Command::Compile(command) => command.run(targets),
        Command::Asm(command) => command.run(targets),
        Command::Disasm(command) => command.run(targets),
        Command::Link(command) => command.run(targets),
        Command::Run(command) => command.run(targets),
        Command::Sim(command) => command.run(targets, crate::built_in::TARGETS),
        Command::Explain(command) => command.run(targets),
        Command::Stackmaps { file } => stackmaps::run(&file, targets),
        Command::New(command) => command.run(),
        Command::Cc(command) => command.run(targets),
        Command::Runtime(command) => command.run(targets),
        Command::Records(command) => command.run(),
        Command::Check(source) => source.generate().map(drop),
        Command::Prove(command) => command.run(),
        Command::Gen(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Conform(command) => command.run(targets),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            let name = syntax.get_name().to_owned();
            clap_complete::generate(shell, syntax, name, &mut script);
            files::print(script)
        }
    }
}
