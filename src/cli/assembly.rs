//! The commands `asm` and `disasm`.

use super::describe;
use super::failure::{Failure, Result};
use super::files;
use super::targets::{Targets, choose_target};
use clap::Args;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tablesmith_backend::assembly::{ListingOptions, Options, Processor};

#[derive(Args)]
pub(super) struct Assemble {
    /// GNU-style text, or `-` for standard input
    #[arg(value_name = "IN.s")]
    input: PathBuf,
    /// The object to write, or `-` for standard output
    #[arg(short, value_name = "OUT.o")]
    output: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// A folder in which `.include` and `.incbin` look
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a symbol as a number
    #[arg(long = "defsym", value_name = "NAME=NUMBER", value_parser = definition)]
    definitions: Vec<(String, i64)>,
}

#[derive(Args)]
pub(super) struct Disassemble {
    /// Objects, executables, libraries or archives, or `-` for standard input
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    /// Read plain bytes of code
    #[arg(long)]
    raw: bool,
    /// The address of those bytes
    #[arg(long, value_name = "NUMBER", default_value = "0", value_parser = number, requires = "raw")]
    address: i64,
    /// Show relocations
    #[arg(short, long = "reloc")]
    relocations: bool,
    /// Do not show the bytes of instructions
    #[arg(long)]
    no_show_raw_insn: bool,
    /// Do not leave out runs of zeros
    #[arg(short = 'z', long)]
    disassemble_zeroes: bool,
}

#[derive(Args)]
struct Choice {
    /// The target, by its name or by a triple
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// A description to use as it is, without a build
    #[arg(long, value_name = "FILE.td", conflicts_with = "target")]
    description: Option<PathBuf>,
}

/// A number as C writes it.
fn number(text: &str) -> std::result::Result<i64, String> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    magnitude.map(|magnitude| (magnitude as i64).wrapping_mul(sign)).map_err(|_| format!("`{text}` is no number"))
}

pub(super) fn definition(text: &str) -> std::result::Result<(String, i64), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("it needs a name and `=`")?;
    Ok((name.to_owned(), number(value)?))
}

impl Choice {
    fn processor(&self, targets: Targets<'_>) -> Result<Processor<'static>> {
        let Some(file) = &self.description else {
            return choose_target(targets, self.target.as_deref()).map(Processor::of);
        };
        let loaded = describe::machine(file)?;
        Ok(Processor { name: loaded.name.leak(), machine: loaded.machine })
    }
}

impl Assemble {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let processor = self.choice.processor(targets)?;
        let mut options = Options::default();
        options.include_dirs = self.include_dirs;
        options.definitions = self.definitions;
        let output = processor.assemble(&files::name(&self.input), &files::read(&self.input)?, &options)?;
        files::warn(&output.warnings);
        files::write(&self.output, output.bytes)
    }
}

impl Disassemble {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let is_chosen = self.raw || self.choice.target.is_some() || self.choice.description.is_some();
        let processors = if is_chosen {
            vec![self.choice.processor(targets)?]
        } else {
            targets.iter().map(|target| Processor::of(target)).collect()
        };
        self.inputs.iter().try_for_each(|input| self.list(input, &processors))
    }

    fn list(&self, input: &Path, processors: &[Processor<'_>]) -> Result {
        let mut options = ListingOptions::default();
        options.relocations = self.relocations;
        options.hide_bytes = self.no_show_raw_insn;
        options.zeros = self.disassemble_zeroes;
        let bytes = files::read(input)?;
        let mut out = io::stdout().lock();
        let listed = match self.raw {
            true => processors[0].disassemble_bytes(&bytes, self.address as u64, &options, &mut out),
            false => Processor::disassemble(processors, &files::name(input), &bytes, &options, &mut out),
        };
        listed.and_then(|()| out.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::Status(1),
            io::ErrorKind::InvalidData => Failure::input(error),
            _ => Failure::input(format_args!("cannot write the listing: {error}")),
        })
    }
}
