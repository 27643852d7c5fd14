//! `sim`: a static executable, run by what its target's description says that instructions do.

use super::failure::{Failure, Result};
use super::files;
use super::targets::{Targets, choose_target};
use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::PathBuf;
use tablesmith_sim::{Options, Parting, Simulator, Streams};

#[derive(clap::Args)]
pub(super) struct Simulate {
    /// A static ELF executable
    program: PathBuf,
    /// The target, where several have the program's ELF machine
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Let the program use the files in this folder, which is its current one. Without it, it can use none
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Give the program a variable of the environment. It inherits none
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<OsString>,
    /// Give the program memory besides its segments, as a board has
    #[arg(long, value_name = "START:SIZE", value_parser = span)]
    ram: Vec<Range<u64>>,
    /// The most memory that the program may have, in MiB [default: 2048]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u32>,
    /// Stop with an error rather than run more instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
    /// Show each instruction on standard error, with what it changes
    #[arg(long)]
    trace: bool,
    /// At the end, show on standard error how many instructions have run, by instruction and by function
    #[arg(long)]
    stats: bool,
    /// Evaluate all instructions, and compile none
    #[arg(long)]
    evaluate: bool,
    /// Wait for gdb at this port of the loopback address, or with `-` on standard input and output
    #[arg(long, value_name = "PORT", value_parser = line)]
    gdb: Option<Line>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// Where a debugger is.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Pipe,
    Port(u16),
}

fn line(text: &str) -> std::result::Result<Line, &'static str> {
    if text == "-" { Ok(Line::Pipe) } else { text.parse().map(Line::Port).map_err(|_| "it is a port's number, or `-`") }
}

fn span(text: &str) -> std::result::Result<Range<u64>, &'static str> {
    let number = |text: &str| text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16)).ok();
    let read = |(start, size)| Some(number(start)?..number(start)?.checked_add(number(size)?)?);
    text.split_once(':').and_then(read).ok_or("it is two numbers, such as 0x20000000:0x10000")
}

impl Simulate {
    /// `built_in` are this library's own targets, of which one may serve this machine where none of `targets` does.
    pub fn run(self, targets: Targets<'_>, built_in: Targets<'_>) -> Result {
        let name = files::name(&self.program);
        let chosen = self.target.as_deref().map(|name| choose_target(targets, Some(name))).transpose()?;
        let mut options = self.options();
        options.host = built_in.iter().chain(targets).copied().find(|target| target.is_host() && !self.evaluate);
        let mut streams = Streams::inherited();
        if self.gdb == Some(Line::Pipe) {
            streams.input = Box::new(io::empty());
            streams.output = Box::new(io::stderr());
        }
        let candidates = if chosen.is_some() { chosen.as_slice() } else { targets };
        let mut simulator = Simulator::new(candidates, &files::read(&self.program)?, &options, streams)
            .map_err(|error| Failure::input(format_args!("cannot run `{name}`: {error}")))?;
        if let Some(line) = self.gdb {
            let parting =
                debug(&mut simulator, line).map_err(|error| Failure::input(format_args!("--gdb: {error}")))?;
            if parting == Parting::Killed {
                return Err(Failure::Status(1));
            }
        }
        let outcome = simulator.run();
        if let Some(statistics) = simulator.statistics() {
            files::tell(statistics);
        }
        match outcome {
            Ok(0) => Ok(()),
            Ok(status) => Err(Failure::Status(status)),
            Err(fault) => Err(Failure::input(format_args!("{name}: {fault}"))),
        }
    }

    fn options(&self) -> Options {
        let bytes = |text: &std::ffi::OsStr| text.as_encoded_bytes().to_vec();
        let mut options = Options::default();
        options.arguments = vec![bytes(self.program.as_os_str())];
        options.arguments.extend(self.arguments.iter().map(|argument| bytes(argument)));
        options.environment = self.env.iter().map(|variable| bytes(variable)).collect();
        options.dir.clone_from(&self.dir);
        options.ram.clone_from(&self.ram);
        options.max_memory = self.max_memory.map_or(options.max_memory, |mebibytes| u64::from(mebibytes) << 20);
        options.max_instructions = self.max_instructions;
        options.trace = self.trace;
        options.statistics = self.stats;
        options
    }
}

fn debug(simulator: &mut Simulator<'_>, line: Line) -> io::Result<Parting> {
    let Line::Port(port) = line else { return simulator.debug(io::stdin(), io::stdout()) };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    files::tell(format_args!("waiting for gdb at {}", listener.local_addr()?));
    let (stream, _) = listener.accept()?;
    drop(listener);
    stream.set_nodelay(true)?;
    simulator.debug(stream.try_clone()?, stream)
}
