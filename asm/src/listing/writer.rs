//! The lines of a listing.

use super::bundles::BundleLister;
use super::known::{Known, Line};
use super::program::{Program, Relocation, Section};
use std::cell::Cell;
use std::fmt::Write as _;
use std::io::{self, Write};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::reverse::{Decoder, Found};

/// Text goes out once there is so much of it.
const CHUNK: usize = 1 << 16;
/// So many zeros in a row are taken for padding, and left out in fours.
const LEAST_ZEROS: usize = 8;
const TAB: usize = 8;
const SPACES: &str = "                                                                ";
/// The column of an instruction's text where its bytes are not shown.
const NARROW_COLUMN: usize = 16;
/// A remark starts so many columns after an instruction's text.
const REMARK_COLUMN: usize = 32;

#[derive(Clone, Copy)]
pub struct Options {
    pub shows_relocations: bool,
    pub shows_bytes: bool,
    /// Runs of zeros are listed like other bytes.
    pub shows_zeros: bool,
}

pub(super) struct Writer {
    pub machine: &'static Machine<'static>,
    decoder: Decoder<'static>,
    bundles: Option<BundleLister>,
    options: Options,
    text: String,
    known: Known,
}

/// Appends a number in hexadecimal, padded to some columns. The formatter would take most of a listing's time.
#[inline]
fn hex(text: &mut String, number: u64, columns: usize, padding: char) {
    let digits = (number | 1).ilog2() as usize / 4 + 1;
    const ZEROS: &str = "0000000000000000";
    text.push_str(&if padding == '0' { ZEROS } else { SPACES }[..columns.saturating_sub(digits)]);
    text.reserve(digits);
    for digit in (0..digits).rev() {
        // The mask shows the compiler that each character takes one byte.
        text.push(char::from(b"0123456789abcdef"[(number >> (4 * digit) & 15) as usize] & 0x7f));
    }
}

fn spaces(text: &mut String, count: usize) {
    text.push_str(&SPACES[..count.min(SPACES.len())]);
}

fn symbol(text: &mut String, program: &Program<'_>, section: &Section<'_>, address: u64) {
    let Some(symbol) = program.symbol_for(address, section) else { return };
    text.extend([" <", &symbol.name]);
    if address != symbol.address {
        text.push_str("+0x");
        hex(text, address - symbol.address, 0, ' ');
    }
    text.push('>');
}

/// Goes on after an address of some digits with some bytes, in words of up to `unit`. Gives the column of what follows.
fn show_bytes(
    text: &mut String,
    machine: &Machine<'_>,
    options: Options,
    digits: usize,
    bytes: &[u8],
    unit: usize,
) -> usize {
    let start = text.len();
    text.push(':');
    let mut column = NARROW_COLUMN;
    if options.shows_bytes {
        column = machine.language.listing.column.into();
        // The widest words that the bytes divide into.
        let size = 1 << unit.ilog2().min(bytes.len().trailing_zeros());
        for word in bytes.chunks(size) {
            text.push(' ');
            hex(text, machine.instruction_order.read(word), 2 * size, '0');
        }
    }
    let used = digits + text.len() - start;
    let padding = if used + 1 < column { column - 1 - used } else { TAB - 1 - used % TAB };
    spaces(text, padding);
    text.push('\t');
    used + padding + 1
}

impl Writer {
    pub fn new(machine: &'static Machine<'static>, options: Options) -> Self {
        let bundles = BundleLister::new(machine, options.shows_bytes);
        Self { machine, decoder: Decoder::new(machine), bundles, options, text: String::new(), known: Known::new() }
    }

    fn address_digits(&self) -> usize {
        if self.machine.address_size == 8 { 16 } else { 8 }
    }

    pub fn section(&mut self, program: &Program<'_>, section: &Section<'_>, out: &mut dyn Write) -> io::Result<()> {
        _ = writeln!(self.text, "\nDisassembly of section {}:", section.name);
        let offset_of = |address: u64| address.wrapping_sub(section.address).min(section.code.len() as u64) as usize;
        let mut relocations = if self.options.shows_relocations { &section.relocations[..] } else { &[] };
        for (index, symbol) in section.symbols.iter().enumerate() {
            let mut at = offset_of(symbol.address);
            let end = section.symbols.get(index + 1).map_or(section.code.len(), |next| offset_of(next.address));
            if at < end {
                _ = writeln!(
                    self.text,
                    "\n{:0digits$x} <{}>:",
                    symbol.address,
                    symbol.name,
                    digits = self.address_digits()
                );
            }
            while at < end {
                let address = section.address.wrapping_add(at as u64);
                let (before, after) =
                    section.mappings.split_at(section.mappings.partition_point(|mapping| mapping.0 <= address));
                let run = &section.code[at..after.first().map_or(end, |next| offset_of(next.0).clamp(at + 1, end))];
                let unrelocated = relocations.first().map_or(end, |next| offset_of(next.address).clamp(at, end));
                let zeros = section.code[at..unrelocated].iter().take_while(|&&byte| byte == 0).count();
                at += if symbol.is_data && section.mappings.is_empty() {
                    self.variable(address, run)
                } else if zeros >= LEAST_ZEROS && !self.options.shows_zeros {
                    self.text.push_str("\t\t...\n");
                    zeros & !3
                } else if before.last().is_some_and(|mapping| mapping.1) {
                    self.data(address, run)
                } else {
                    self.instruction(program, section, address, &section.code[at..])
                };
                while let Some(relocation) = relocations.first().filter(|next| offset_of(next.address) < at) {
                    self.relocation(relocation);
                    relocations = &relocations[1..];
                }
                if self.text.len() > CHUNK {
                    self.flush(out)?;
                }
            }
        }
        self.flush(out)
    }

    fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let written = out.write_all(self.text.as_bytes());
        self.text.clear();
        written
    }

    /// Starts a line of data with an address and its bytes, which llvm-objdump always shows.
    fn start_line(&mut self, address: u64, bytes: &[u8]) {
        let start = self.text.len();
        hex(&mut self.text, address, 8, ' ');
        let digits = self.text.len() - start;
        show_bytes(&mut self.text, self.machine, Options { shows_bytes: true, ..self.options }, digits, bytes, 1);
    }

    /// Lists what some bytes start with, and gives its size.
    #[inline]
    fn instruction(&mut self, program: &Program<'_>, section: &Section<'_>, address: u64, bytes: &[u8]) -> usize {
        let start = self.text.len();
        hex(&mut self.text, address, 8, ' ');
        if let Some(lister) = &mut self.bundles {
            let name = |text: &mut String, target| symbol(text, program, section, target);
            return lister.word(&mut self.decoder, address, bytes, &name, &mut self.text);
        }
        let digits = self.text.len() - start;
        let (size, line) = self.known.find(bytes, digits).unwrap_or_else(|| self.decode(bytes, digits));
        self.text.push_str(&self.known.text[line.start as usize..line.gap as usize]);
        if let Some(reference) = line.reference {
            let target = reference.from(address) & u64::MAX >> (64 - 8 * self.machine.address_size);
            if !reference.is_label {
                self.start_remark(line.column as usize);
            }
            self.text.push_str("0x");
            hex(&mut self.text, target, 0, ' ');
            self.text.push_str(&self.known.text[line.gap as usize..line.end as usize]);
            symbol(&mut self.text, program, section, target);
        }
        self.text.push('\n');
        size
    }

    /// Makes the line of what some bytes start with, and gives its size too.
    fn decode(&mut self, bytes: &[u8], digits: usize) -> (usize, Line) {
        let found = self.decoder.decode(bytes);
        let text = &mut self.known.text;
        let start = text.len();
        let unit = self.machine.language.listing.unit.into();
        let first_column = show_bytes(text, self.machine, self.options, digits, &bytes[..found.size()], unit);
        let own_start = text.len();
        let gap = Cell::new(None);
        let mut reference = None;
        match found {
            Found::Unknown(_) => text.push_str("<unknown>"),
            Found::Prefix(prefix) => text.push_str(prefix.words.first().unwrap_or(&"<unknown>")),
            Found::Instruction(decoded) => {
                let here = self.machine.language.listing.here;
                reference = decoded.reference.filter(|reference| here.is_empty() || !reference.is_label);
                let name = |text: &mut String, _| match decoded.reference.filter(|_| reference.is_none()) {
                    Some(label) => _ = write!(text, "{here}{:+}", label.distance),
                    None => gap.set(Some(text.len())),
                };
                self.machine.print_with(decoded.opcode, self.decoder.operands(), decoded.details, &name, text);
            }
        }
        let advance = |column: usize, byte| if byte == b'\t' { (column + 1).next_multiple_of(TAB) } else { column + 1 };
        let has_remark = reference.is_some_and(|reference| !reference.is_label);
        let column = if has_remark { text[own_start..].bytes().fold(first_column, advance) } else { 0 };
        let gap = gap.get().filter(|_| reference.is_some() && !has_remark).unwrap_or(text.len());
        let line =
            Line { start: start as u32, gap: gap as u32, end: text.len() as u32, column: column as u32, reference };
        // What is no instruction may be one before other bytes.
        if matches!(found, Found::Instruction(_)) {
            self.known.add(bytes, found.size(), line);
        }
        (found.size(), line)
    }

    /// Goes on from a column to that of remarks.
    fn start_remark(&mut self, reached: usize) {
        let usual = if self.options.shows_bytes { self.machine.language.listing.column.into() } else { NARROW_COLUMN };
        spaces(&mut self.text, (usual + REMARK_COLUMN).saturating_sub(reached).max(1));
        self.text.extend([self.machine.language.listing.comment, " "]);
    }

    /// Lists a word of the data that a mapping symbol marks, and gives its size.
    fn data(&mut self, address: u64, bytes: &[u8]) -> usize {
        let (size, directive) = match bytes.len() {
            4.. => (4, ".word"),
            2.. => (2, ".short"),
            _ => (1, ".byte"),
        };
        self.start_line(address, &bytes[..size]);
        let value = self.machine.data_order.read(&bytes[..size]);
        _ = writeln!(self.text, "{directive}\t0x{value:0digits$x}", digits = 2 * size);
        size
    }

    /// Lists a line of a variable that lies among code, and gives its size.
    fn variable(&mut self, address: u64, bytes: &[u8]) -> usize {
        const IN_LINE: usize = 8;
        let bytes = &bytes[..bytes.len().min(IN_LINE)];
        _ = write!(self.text, "{address:8x}:");
        bytes.iter().for_each(|byte| _ = write!(self.text, " {byte:02x}"));
        spaces(&mut self.text, 3 * (IN_LINE - bytes.len()) + TAB + 1);
        self.text.extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' }));
        self.text.push('\n');
        bytes.len()
    }

    fn relocation(&mut self, relocation: &Relocation<'_>) {
        let digits = self.address_digits();
        let indent = if digits == 16 { "\t\t" } else { "\t\t\t" };
        _ = write!(self.text, "{indent}{:0digits$x}:  ", relocation.address);
        _ = match self.machine.language.relocation_of_type(relocation.elf_type) {
            Some(known) => write!(self.text, "{}", known.name),
            None => write!(self.text, "{}", relocation.elf_type),
        };
        self.text.extend(["\t", &relocation.symbol]);
        if relocation.addend != 0 {
            _ = write!(
                self.text,
                "{}{:#x}",
                if relocation.addend < 0 { '-' } else { '+' },
                relocation.addend.unsigned_abs()
            );
        }
        self.text.push('\n');
    }
}
