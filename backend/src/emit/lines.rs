//! Line tables, and as much of `.debug_info` as a debugger needs to find them.

use super::Compiled;
use super::unwind::Relocatable;
use crate::ir::data::DataWriter;
use crate::ir::debug::SourceFile;
use crate::ir::module::{Address, GlobalId, Module};
use crate::tables::Tables;
use gimli::write::{
    self, AttributeValue, DwarfUnit, LineProgram, LineString, Range, RangeList, RelocationTarget, Sections,
};
use std::collections::BTreeMap;

pub(crate) fn add_tables(
    module: &mut Module<'_>,
    functions: &[(GlobalId, Compiled)],
    files: &BTreeMap<u64, SourceFile>,
    target: &Tables,
) {
    let Some(main) = files.values().next() else { return };
    let encoding =
        gimli::Encoding { address_size: target.pointer.bytes() as u8, format: gimli::Format::Dwarf32, version: 4 };
    let (mut dwarf, text) = (DwarfUnit::new(encoding), |bytes: &[u8]| LineString::String(bytes.to_vec()));
    let mut program =
        LineProgram::new(encoding, gimli::LineEncoding::default(), text(&main.folder), None, text(&main.name), None);
    let mut file = |source: &SourceFile| {
        let folder = program.add_directory(text(&source.folder));
        program.add_file(text(&source.name), folder, None)
    };
    let ids: BTreeMap<_, _> = files.iter().map(|(&node, source)| (node, file(source))).collect();
    let (root, mut ranges) = (dwarf.unit.root(), Vec::new());
    for (id, compiled) in
        functions.iter().filter(|(_, compiled)| !compiled.lines.is_empty() && !compiled.code.is_empty())
    {
        let (start, size) = (write::Address::Symbol { symbol: id.0 as usize, addend: 0 }, compiled.code.len() as u64);
        program.begin_sequence(Some(start));
        for &(offset, position) in &compiled.lines {
            let row = program.row();
            (row.address_offset, row.file, row.line, row.column) =
                (offset.into(), ids[&position.file], position.line, position.column);
            program.generate_row();
        }
        program.end_sequence(size);
        ranges.push(Range::StartLength { begin: start, length: size });
        let entry = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        let name =
            if module.globals[*id].name.starts_with(b"_Z") { gimli::DW_AT_linkage_name } else { gimli::DW_AT_name };
        entry.set(name, AttributeValue::String(module.globals[*id].name.to_vec()));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size));
    }
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    dwarf.unit.line_program = program;
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_name, AttributeValue::String(main.name.clone()));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(main.folder.clone()));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(write::Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    let mut sections = Sections::new(Relocatable::default());
    dwarf.write(&mut sections).expect("every range has a size, and no name a zero byte");
    add_sections(module, &sections);
}

fn add_sections(module: &mut Module<'_>, sections: &Sections<Relocatable>) {
    let mut written = Vec::new();
    _ = sections.for_each(|id, section| {
        written.extend((!section.bytes.slice().is_empty()).then(|| (id, section.clone())));
        Ok::<_, ()>(())
    });
    let first = module.globals.len();
    for (id, section) in &written {
        let mut writer = DataWriter::default();
        writer.bytes(section.bytes.slice());
        for relocation in &section.relocations {
            let symbol = match relocation.target {
                RelocationTarget::Symbol(function) => function,
                RelocationTarget::Section(other) => {
                    first + written.iter().position(|(id, _)| *id == other).unwrap_or(0)
                }
            };
            let (offset, symbol) = (relocation.offset as u64, GlobalId(symbol as u32));
            writer.data.addresses.push(Address {
                offset,
                size: relocation.size,
                symbol,
                addend: relocation.addend,
                relative: false,
            });
        }
        writer.data.addresses.sort_by_key(|address| address.offset);
        writer.define(module, id.name().to_owned(), Some(id.name()), 1);
    }
}
