//! The kinds of file that can be listed.

use super::program::{Program, Section};
use super::writer::{Options, Writer};
use object::Endianness;
use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile, ElfFile32, ElfFile64, FileHeader};
use std::io::{self, Write};
use tablesmith_isa::machine::Machine;

/// Gives the name and the machine of the target for an `e_machine` and the bytes of an address.
pub type Choose<'c> = dyn Fn(u16, u8) -> Option<(&'c str, &'static Machine<'static>)> + 'c;

fn invalid(name: &str, cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot list `{name}`: {cause}"))
}

/// Lists the code of an ELF file or of an archive. A file that is neither is `InvalidData`.
pub fn list_file(
    name: &str,
    bytes: &[u8],
    choose: &Choose<'_>,
    options: Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writers = Vec::new();
    if !bytes.starts_with(&object::archive::MAGIC) {
        return list_object(name, bytes, choose, options, &mut writers, out);
    }
    for member in ArchiveFile::parse(bytes).map_err(|cause| invalid(name, cause))?.members() {
        let member = member.map_err(|cause| invalid(name, cause))?;
        let name = format!("{name}({})", String::from_utf8_lossy(member.name()));
        let bytes = member.data(bytes).map_err(|cause| invalid(&name, cause))?;
        // An archive may hold other things beside its objects.
        if bytes.starts_with(&object::elf::ELFMAG) {
            list_object(&name, bytes, choose, options, &mut writers, out)?;
        }
    }
    Ok(())
}

/// `writers` has one for each machine that has been met, since a decoder learns as it goes.
fn list_object(
    name: &str,
    bytes: &[u8],
    choose: &Choose<'_>,
    options: Options,
    writers: &mut Vec<Writer>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let broken = |cause| invalid(name, cause);
    let (target, machine, program) = match object::FileKind::parse(bytes) {
        Ok(object::FileKind::Elf32) => read(name, &ElfFile32::<Endianness>::parse(bytes).map_err(broken)?, choose)?,
        Ok(object::FileKind::Elf64) => read(name, &ElfFile64::<Endianness>::parse(bytes).map_err(broken)?, choose)?,
        _ => return Err(invalid(name, "it is no ELF file and no archive; `--raw` reads plain bytes")),
    };
    match machine.language.listing.format {
        "" => writeln!(out, "\n{name}:\tfile format elf{}-{target}", (8 * machine.address_size).max(32))?,
        format => writeln!(out, "\n{name}:\tfile format {format}")?,
    }
    let known = writers.iter().position(|writer| std::ptr::eq(writer.machine, machine));
    let index = known.unwrap_or_else(|| {
        writers.push(Writer::new(machine, options));
        writers.len() - 1
    });
    let mut code = program.sections.iter().filter(|section| !section.code.is_empty());
    code.try_for_each(|section| writers[index].section(&program, section, out))
}

fn read<'c, 'd, Header: FileHeader>(
    name: &str,
    file: &ElfFile<'d, Header>,
    choose: &Choose<'c>,
) -> io::Result<(&'c str, &'static Machine<'static>, Program<'d>)> {
    let number = file.elf_header().e_machine(file.endian()).0;
    let address_size = if file.elf_header().is_class_64() { 8 } else { 4 };
    let unknown =
        || invalid(name, format_args!("no target is for ELF's machine {number} with {} bits", 8 * address_size));
    let (target, machine) = choose(number, address_size).ok_or_else(unknown)?;
    Ok((target, machine, Program::read(file, machine).map_err(|cause| invalid(name, cause))?))
}

/// Lists plain bytes as the code at an address.
pub fn list_bytes(
    machine: &'static Machine<'static>,
    bytes: &[u8],
    address: u64,
    options: Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut section =
        Section { name: ".text".into(), address, size: bytes.len() as u64, code: bytes, ..Section::default() };
    section.settle();
    let program = Program { sections: vec![section], is_relocatable: true };
    Writer::new(machine, options).section(&program, &program.sections[0], out)
}
