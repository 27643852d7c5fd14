//! A target's assembler and disassembler.
//!
//! ```no_run
//! # fn example(target: &'static tablesmith_backend::Target) -> Result<(), Box<dyn std::error::Error>> {
//! use tablesmith_backend::assembly::{self, ListingOptions, Options};
//!
//! let object = assembly::assemble(target, "idle.s", "idle: nop", &Options::default())?.bytes;
//! assembly::disassemble(&[target], "idle.o", &object, &ListingOptions::default(), std::io::stdout())?;
//! # Ok(()) }
//! ```

use crate::error::{Error, Fault};
use crate::lines;
use crate::options::Output;
use crate::tables::{FeatureSet, Machine, Target};
use std::io::{self, Write};
use std::path::PathBuf;
use tablesmith_asm::listing;

/// Where the assembler's crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = tablesmith_asm::SOURCE;

/// How to assemble.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where `.include` and `.incbin` look, after the current folder.
    pub include_dirs: Vec<PathBuf>,
    /// Symbols that are numbers from the start.
    pub definitions: Vec<(String, i64)>,
}

/// What a listing shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListingOptions {
    /// Each relocation, after its instruction.
    pub relocations: bool,
    /// No bytes before each instruction.
    pub hide_bytes: bool,
    /// Runs of zeros too, which are otherwise one line of dots.
    pub zeros: bool,
}

impl ListingOptions {
    fn for_listing(&self) -> listing::Options {
        listing::Options { shows_relocations: self.relocations, shows_bytes: !self.hide_bytes, shows_zeros: self.zeros }
    }
}

/// Assembles GNU-style text to an ELF object. `name` is what messages call the text.
pub fn assemble(
    target: &'static Target,
    name: &str,
    text: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Output, Error> {
    Processor::of(target).assemble(name, text.as_ref(), options)
}

/// Writes the listing of an ELF file or of an archive, by whichever of the targets it is for.
///
/// A file that cannot be listed is an error of the kind [`InvalidData`](io::ErrorKind::InvalidData).
pub fn disassemble(
    targets: &[&'static Target],
    name: &str,
    file: &[u8],
    options: &ListingOptions,
    mut out: impl Write,
) -> io::Result<()> {
    let processors: Vec<_> = targets.iter().map(|target| Processor::of(target)).collect();
    Processor::disassemble(&processors, name, file, options, &mut out)
}

/// Writes the listing of plain bytes, as the code at an address.
pub fn disassemble_bytes(
    target: &'static Target,
    bytes: &[u8],
    address: u64,
    options: &ListingOptions,
    mut out: impl Write,
) -> io::Result<()> {
    Processor::of(target).disassemble_bytes(bytes, address, options, &mut out)
}

/// As much of a target as these tools need. The command line has one for a description that was never built.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Processor<'n> {
    pub name: &'n str,
    pub machine: &'static Machine<'static>,
}

#[doc(hidden)]
impl Processor<'_> {
    pub fn of(target: &'static Target) -> Self {
        Self { name: target.name, machine: &target.tables.machine }
    }

    /// The one that makes objects as a module with these features has them.
    pub fn with_features(target: &'static Target, features: FeatureSet) -> Self {
        let tables = target.tables.with_features(features);
        Self { name: target.name, machine: tables.assembler_machine.unwrap_or(&tables.machine) }
    }

    pub fn assemble(self, name: &str, text: &[u8], options: &Options) -> Result<Output, Error> {
        let options = tablesmith_asm::Options {
            include_dirs: options.include_dirs.clone(),
            definitions: options.definitions.clone(),
        };
        let assembled = tablesmith_asm::assemble(self.machine, text, &options)
            .map_err(|error| show(&error, name, text, Fault::locate))?;
        let warnings = assembled.warnings.iter().map(|warning| show(warning, name, text, Fault::warning)).collect();
        Ok(Output { bytes: assembled.write(), warnings, ..Output::default() })
    }

    pub fn disassemble(
        all: &[Self],
        name: &str,
        file: &[u8],
        options: &ListingOptions,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let choose = |number: u16, address_size: u8| {
            let serves = |each: &&Self| {
                each.machine.object.machine == number && each.machine.address_size.max(4) == address_size
            };
            all.iter().find(serves).map(|found| (found.name, found.machine))
        };
        listing::list_file(name, file, &choose, options.for_listing(), out)
    }

    pub fn disassemble_bytes(
        self,
        bytes: &[u8],
        address: u64,
        options: &ListingOptions,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        listing::list_bytes(self.machine, bytes, address, options.for_listing(), out)
    }
}

/// Renders a fault in its file, or in the one that the preprocessor says its line is from.
fn show<T>(error: &tablesmith_asm::Error, name: &str, text: &[u8], render: fn(Fault, &str, &[u8]) -> T) -> T {
    let (name, text) = error.included.as_ref().map_or((name, text), |(name, text)| (name, text));
    let fault = |at: usize| error.help.iter().fold(Fault::new(at as u32, &*error.message), Fault::help);
    let at = error.offset.min(text.len());
    let start = lines::line_start(text, at);
    let Some((original, line)) = original_line(&text[..start]) else { return render(fault(at), name, text) };
    let mut moved = vec![b'\n'; line - 1];
    moved.extend_from_slice(&text[start..at + lines::line_length(&text[at..])]);
    render(fault(line - 1 + at - start), original, &moved)
}

/// The file and the number of the line after some text, by the last line of that like `# 12 "boot.S"`.
fn original_line(before: &[u8]) -> Option<(&str, usize)> {
    /// A greater number is not believed.
    const MAX_LINE: usize = 1 << 24;
    let mut earlier = before.split_inclusive(|&byte| byte == b'\n').rev().enumerate();
    earlier.find_map(|(between, line)| {
        let (number, rest) = std::str::from_utf8(line).ok()?.strip_prefix("# ")?.split_once(" \"")?;
        let number = number.parse().ok().filter(|number| (1..MAX_LINE).contains(number))?;
        Some((rest.rsplit_once('"')?.0, between + number))
    })
}
