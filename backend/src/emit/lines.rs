//! Line tables, and as much of `.debug_info` as a debugger needs to find them.

use super::compiled::Compiled;
use crate::ir::data::DataWriter;
use crate::ir::debug::SourceFile;
use crate::ir::module::{Address, GlobalId, Module};
use crate::ir::names::Stem;
use crate::tables::Tables;
use gimli::write::{
    self, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, RelocationTarget, Sections,
};
use std::collections::BTreeMap;
use tablesmith_mc::unwind::Relocatable;

pub(crate) fn add_tables(
    module: &mut Module<'_>,
    functions: &[(GlobalId, Compiled)],
    files: &BTreeMap<u64, SourceFile>,
    target: &Tables,
) {
    let Some(main) = files.values().next() else { return };
    let address_size = target.machine.address_size;
    let encoding = gimli::Encoding { address_size, format: gimli::Format::Dwarf32, version: 4 };
    let mut program =
        LineProgram::new(encoding, gimli::LineEncoding::default(), text(&main.folder), None, text(&main.name), None);
    let mut file_ids = BTreeMap::new();
    for (&node, source) in files {
        let folder = program.add_directory(text(&source.folder));
        file_ids.insert(node, program.add_file(text(&source.name), folder, None));
    }
    let mut dwarf = DwarfUnit::new(encoding);
    let mut ranges = Vec::new();
    for (id, compiled) in functions {
        let length = compiled.fragment.bytes.len() as u64;
        if compiled.lines.is_empty() || length == 0 {
            continue;
        }
        let begin = write::Address::Symbol { symbol: id.0 as usize, addend: 0 };
        add_sequence(&mut program, begin, compiled, &file_ids);
        add_subprogram(&mut dwarf, &module.globals[*id].name, begin, length);
        ranges.push(Range::StartLength { begin, length });
    }
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    dwarf.unit.line_program = program;
    let unit = dwarf.unit.get_mut(dwarf.unit.root());
    unit.set(gimli::DW_AT_name, AttributeValue::String(main.name.clone()));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(main.folder.clone()));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(write::Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    let mut sections = Sections::new(Relocatable::new(target.machine.data_order));
    dwarf.write(&mut sections).expect("every range has a size, and no name a zero byte");
    add_sections(module, &sections, target.machine.object.function_mark);
}

fn text(bytes: &[u8]) -> LineString {
    LineString::String(bytes.to_vec())
}

fn add_sequence(program: &mut LineProgram, start: write::Address, compiled: &Compiled, files: &BTreeMap<u64, FileId>) {
    program.begin_sequence(Some(start));
    for &(offset, position) in &compiled.lines {
        let row = program.row();
        row.address_offset = offset.into();
        row.file = files[&position.file];
        row.line = position.line;
        row.column = position.column;
        program.generate_row();
    }
    program.end_sequence(compiled.fragment.bytes.len() as u64);
}

fn add_subprogram(dwarf: &mut DwarfUnit, name: &[u8], start: write::Address, length: u64) {
    let entry = dwarf.unit.add(dwarf.unit.root(), gimli::DW_TAG_subprogram);
    let entry = dwarf.unit.get_mut(entry);
    // A debugger demangles only a linkage name.
    let attribute = if name.starts_with(b"_Z") { gimli::DW_AT_linkage_name } else { gimli::DW_AT_name };
    entry.set(attribute, AttributeValue::String(name.to_vec()));
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
}

/// Makes a variable of each section that has bytes.
fn add_sections(module: &mut Module<'_>, sections: &Sections<Relocatable>, function_mark: u8) {
    let mut written = Vec::new();
    _ = sections.for_each(|id, section| {
        if !section.bytes.slice().is_empty() {
            written.push((id, section.clone()));
        }
        Ok::<_, ()>(())
    });
    // Sections refer to each other, by the numbers that their variables are about to get.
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
            let is_function = matches!(relocation.target, RelocationTarget::Symbol(_));
            let mark = if is_function { function_mark.into() } else { 0i64 };
            writer.data.addresses.push(Address {
                offset: relocation.offset as u64,
                size: relocation.size,
                symbol: GlobalId(symbol as u32),
                addend: relocation.addend - mark,
                relative: false,
            });
        }
        writer.data.addresses.sort_by_key(|address| address.offset);
        writer.define(
            module,
            module.made_up(Stem::DEBUG, id.name().trim_start_matches(".debug_").as_bytes()),
            Some(id.name()),
            1,
        );
    }
}
