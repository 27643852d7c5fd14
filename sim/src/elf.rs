//! Reads a static executable.

use crate::error::Error;
use crate::memory::Rights;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, FileKind};
use tablesmith_backend::Target;
use tablesmith_backend::tables::ByteOrder;

/// More than a linker makes, and few enough that to map each over all of memory takes no time to speak of.
const MAX_SEGMENTS: usize = 128;
/// Symbols may share their text, so a small file could otherwise have names of any size in all.
const MAX_NAME: usize = 256;

pub(crate) struct Segment<'e> {
    pub address: u64,
    /// Where a board's start-up code expects its bytes, to copy them from.
    pub stored_at: u64,
    pub size: u64,
    pub bytes: &'e [u8],
    pub rights: Rights,
}

/// Where the program finds its own headers.
#[derive(Default)]
pub(crate) struct Headers {
    pub address: u64,
    pub size: u64,
    pub count: u64,
}

pub(crate) struct Executable<'e> {
    pub target: &'static Target,
    pub entry: u64,
    pub segments: Vec<Segment<'e>>,
    pub headers: Headers,
    pub functions: Functions,
}

struct Function {
    address: u64,
    /// Without a size of its own, it may run to the end of its section.
    end: u64,
    name: String,
}

/// The symbols in code, in the order of their addresses.
#[derive(Default)]
pub(crate) struct Functions(Vec<Function>);

impl Functions {
    /// The name of the function that has an address, and how far into it that is.
    pub fn find(&self, address: u64) -> Option<(&str, u64)> {
        let before = &self.0[..self.0.partition_point(|function| function.address <= address)];
        let function = before.last().filter(|function| address < function.end)?;
        Some((&function.name, address - function.address))
    }
}

fn refuse<T>(cause: impl Into<String>) -> Result<T, Error> {
    Err(Error(cause.into()))
}

fn broken(error: object::Error) -> Error {
    Error(format!("its ELF is broken: {error}"))
}

impl<'e> Executable<'e> {
    pub fn read(targets: &[&'static Target], bytes: &'e [u8]) -> Result<Self, Error> {
        match FileKind::parse(bytes) {
            Ok(FileKind::Elf32) => Self::read_as::<FileHeader32<Endianness>>(targets, bytes),
            Ok(FileKind::Elf64) => Self::read_as::<FileHeader64<Endianness>>(targets, bytes),
            _ => refuse("it is no ELF file"),
        }
    }

    fn read_as<H: FileHeader<Endian = Endianness>>(
        targets: &[&'static Target],
        bytes: &'e [u8],
    ) -> Result<Self, Error> {
        let header = H::parse(bytes).map_err(broken)?;
        let endian = header.endian().map_err(broken)?;
        let target = target_of(targets, header, endian)?;
        let all = header.program_headers(endian, bytes).map_err(broken)?;
        if all.iter().any(|each| each.p_type(endian) == elf::PT_INTERP) || header.e_type(endian) == elf::ET_DYN {
            return refuse("it needs a dynamic loader; link it with `-static`, and at a fixed address");
        } else if header.e_type(endian) != elf::ET_EXEC {
            return refuse("it is no executable; link it first");
        } else if all.len() > MAX_SEGMENTS {
            return refuse(format!("it has more than {MAX_SEGMENTS} segments"));
        }
        let mut segments = Vec::new();
        let mut headers = Headers { address: 0, size: header.e_phentsize(endian).into(), count: all.len() as u64 };
        for each in all.iter().filter(|each| each.p_type(endian) == elf::PT_LOAD) {
            let address: u64 = each.p_vaddr(endian).into();
            let size = each.p_memsz(endian).into();
            let Some(own) = each.data(endian, bytes).ok().filter(|own| own.len() as u64 <= size) else {
                return refuse(format!("its segment at {address:#x} has more bytes than the file, or than its size"));
            };
            let offset = header.e_phoff(endian).into().wrapping_sub(each.p_offset(endian).into());
            if offset < own.len() as u64 {
                headers.address = address.wrapping_add(offset);
            }
            // ELF has the three bits in the other order.
            let rights = Rights::of_mmap((each.p_flags(endian).0.reverse_bits() >> (u32::BITS - 3)).into());
            segments.push(Segment { address, stored_at: each.p_paddr(endian).into(), size, bytes: own, rights });
        }
        // A program runs without its sections, so it does with broken ones.
        let functions = functions(target, header, endian, bytes).unwrap_or_default();
        let entry = header.e_entry(endian).into() & !u64::from(target.tables.machine.object.function_mark);
        Ok(Self { target, entry, segments, headers, functions })
    }
}

fn target_of<H: FileHeader>(
    targets: &[&'static Target],
    header: &H,
    endian: H::Endian,
) -> Result<&'static Target, Error> {
    let number = header.e_machine(endian).0;
    let is_its = |target: &&&Target| {
        let machine = &target.tables.machine;
        machine.object.machine == number
            && header.is_type_64() == (machine.address_size == 8)
            && header.is_big_endian() == (machine.data_order == ByteOrder::Big)
    };
    let bits = if header.is_type_64() { 64 } else { 32 };
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    let lack = || format!("it is for the {bits}-bit ELF machine {number}, which is none of {}", names.join(", "));
    targets.iter().find(is_its).copied().ok_or_else(|| Error(lack()))
}

fn functions<H: FileHeader>(target: &Target, header: &H, endian: H::Endian, bytes: &[u8]) -> Option<Functions> {
    let sections = header.sections(endian, bytes).ok()?;
    let symbols = sections.symbols(endian, bytes, elf::SHT_SYMTAB).ok()?;
    let strings = sections.section(symbols.string_section()).ok()?.data(endian, bytes).ok()?;
    let format = &target.tables.machine.object;
    let marks = [format.code_symbol, format.data_symbol, ".L"];
    let function = |(index, symbol): (_, &H::Sym)| {
        let section = sections.section(symbols.symbol_section(endian, symbol, index).ok()??).ok()?;
        let text = strings.get(symbol.st_name(endian) as usize..)?;
        let name = text[..text.len().min(MAX_NAME)].split(|&byte| byte == 0).next()?;
        let name = String::from_utf8_lossy(name).replace(char::is_control, "?");
        let is_mark = name.is_empty() || marks.iter().any(|mark| !mark.is_empty() && name.starts_with(mark));
        let is_code = section.sh_flags(endian).0 & elf::SHF_EXECINSTR.0 != 0;
        let address = symbol.st_value(endian).into() & !u64::from(format.function_mark);
        let end = match symbol.st_size(endian).into() {
            0 => section.sh_addr(endian).into().saturating_add(section.sh_size(endian).into()),
            size => address.saturating_add(size),
        };
        (is_code && !is_mark).then_some(Function { address, end, name })
    };
    let mut all: Vec<_> = symbols.enumerate().filter_map(function).collect();
    // Of several names for one address, the shortest is likely to be the one that people know.
    all.sort_by_key(|function| (function.address, function.name.len()));
    all.dedup_by_key(|function| function.address);
    Some(Functions(all))
}
