//! The headers and the tables that make an image an ELF executable.

use super::symbols::{add_name, symbol_table};
use crate::elf::*;
use crate::layout::Layout;
use crate::program::Program;
use crate::segments::Segment;
use object::elf::{ELFCLASS32, ELFCLASS64, ELFDATA2LSB, ELFDATA2MSB, ELFMAG, ET_EXEC, EV_CURRENT};
use tablesmith_isa::bytes::ByteOrder;

#[derive(Default)]
struct SectionHeader<'d> {
    name: &'d [u8],
    kind: u32,
    flags: u64,
    address: u64,
    offset: u64,
    size: u64,
    link: u64,
    info: u64,
    alignment: u64,
    entry_size: u64,
}

/// Appends the bytes of a section that is not loaded.
fn add_table(
    file: &mut Vec<u8>,
    name: &'static str,
    kind: u32,
    bytes: &[u8],
    alignment: usize,
) -> SectionHeader<'static> {
    file.resize(file.len().next_multiple_of(alignment), 0);
    let offset = file.len() as u64;
    file.extend_from_slice(bytes);
    let size = bytes.len() as u64;
    SectionHeader { name: name.as_bytes(), kind, offset, size, alignment: alignment as u64, ..SectionHeader::default() }
}

pub fn executable(
    program: &Program<'_>,
    layout: &Layout<'_>,
    mut file: Vec<u8>,
    entry: u64,
    has_symbols: bool,
) -> Vec<u8> {
    let class = Class::of(program.machine);
    let mut headers = vec![SectionHeader::default()];
    let mut numbers = Vec::new();
    for output in &layout.outputs {
        let is_written = output.extent.size > 0;
        numbers.push(is_written.then_some(headers.len() as u16));
        headers.extend(is_written.then(|| SectionHeader {
            name: output.name,
            kind: output.kind,
            flags: output.flags,
            address: output.extent.address,
            offset: output.offset,
            size: output.extent.size,
            alignment: output.extent.alignment,
            entry_size: if output.kind == SHT_RELA { class.relocation_size() } else { 0 },
            ..SectionHeader::default()
        }));
    }
    if has_symbols {
        let table = symbol_table(program, layout, &numbers);
        let entries = add_table(&mut file, ".symtab", SHT_SYMTAB, &table.entries, class.word);
        let link = headers.len() as u64 + 1;
        headers.push(SectionHeader { link, info: table.locals, entry_size: class.symbol_size(), ..entries });
        headers.push(add_table(&mut file, ".strtab", SHT_STRTAB, &table.names, 1));
    }
    const NAMES: &str = ".shstrtab";
    let mut names = Vec::new();
    let all_names = headers.iter().map(|header| header.name).chain([NAMES.as_bytes()]);
    let offsets: Vec<_> = all_names.map(|name| add_name(&mut names, name)).collect();
    headers.push(add_table(&mut file, NAMES, SHT_STRTAB, &names, 1));

    file.resize(file.len().next_multiple_of(class.word), 0);
    let mut start = file_header(program, entry, layout.segments.len(), file.len(), headers.len());
    for segment in &layout.segments {
        segment_header(class, segment, &mut start);
    }
    file[..start.len()].copy_from_slice(&start);
    for (header, name) in headers.iter().zip(offsets) {
        let word = |number| (number, class.word);
        class.append(&mut file, &[(name, 4), (header.kind.into(), 4)]);
        class.append(&mut file, &[header.flags, header.address, header.offset, header.size].map(word));
        class.append(&mut file, &[(header.link, 4), (header.info, 4), word(header.alignment), word(header.entry_size)]);
    }
    file
}

fn file_header(program: &Program<'_>, entry: u64, segments: usize, sections_at: usize, sections: usize) -> Vec<u8> {
    const IDENTITY_SIZE: usize = 16;
    let class = Class::of(program.machine);
    let mut bytes = ELFMAG.to_vec();
    bytes.push(if class.is_wide() { ELFCLASS64.0 } else { ELFCLASS32.0 });
    bytes.push(if class.order == ByteOrder::Little { ELFDATA2LSB.0 } else { ELFDATA2MSB.0 });
    bytes.push(EV_CURRENT.0);
    bytes.resize(IDENTITY_SIZE, 0);
    class.append(&mut bytes, &[(ET_EXEC.0.into(), 2), (class.machine.into(), 2), (EV_CURRENT.0.into(), 4)]);
    class.append(&mut bytes, &[entry, class.file_header_size(), sections_at as u64].map(|number| (number, class.word)));
    let flags = program.elf_flags.unwrap_or(program.machine.object.flags);
    class.append(&mut bytes, &[(flags.into(), 4), (class.file_header_size(), 2)]);
    class.append(&mut bytes, &[(class.segment_header_size(), 2), (segments as u64, 2)]);
    // The last section has the names of all.
    class.append(&mut bytes, &[(class.section_header_size(), 2), (sections as u64, 2), (sections as u64 - 1, 2)]);
    bytes
}

fn segment_header(class: Class, segment: &Segment, out: &mut Vec<u8>) {
    let kind = (segment.kind.into(), 4);
    let flags = (segment.flags.into(), 4);
    let [offset, address, load_address, file_size, size, alignment] =
        [segment.offset, segment.address, segment.load_address, segment.file_size, segment.size, segment.alignment]
            .map(|number| (number, class.word));
    let fields = match class.is_wide() {
        true => [kind, flags, offset, address, load_address, file_size, size, alignment],
        false => [kind, offset, address, load_address, file_size, size, flags, alignment],
    };
    class.append(out, &fields);
}
