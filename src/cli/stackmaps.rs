//! `stackmaps`: an ELF file's stack maps, for people.

use super::failure::{Failure, Result};
use super::files;
use super::targets::Targets;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use std::fmt::Write;
use std::path::Path;
use tablesmith_backend::stackmap::{Function, Location, Record, StackMaps};
use tablesmith_backend::tables::ByteOrder;

/// Where an ELF header of either class has `e_machine`.
const E_MACHINE: std::ops::Range<usize> = 18..20;

pub(super) fn run(path: &Path, targets: Targets<'_>) -> Result {
    let bytes = files::read(path)?;
    let refuse = |cause: &dyn std::fmt::Display| Failure::input(format!("`{}`: {cause}", files::name(path)));
    let file = object::File::parse(&**bytes).map_err(|error| refuse(&format_args!("this is no ELF file: {error}")))?;
    let section =
        file.section_by_name(".llvm_stackmaps").ok_or_else(|| refuse(&"it has no `.llvm_stackmaps` section"))?;
    let order = if file.is_little_endian() { ByteOrder::Little } else { ByteOrder::Big };
    let parse = if file.is_little_endian() { StackMaps::parse } else { StackMaps::parse_big_endian };
    let maps = parse(section.data().map_err(|error| refuse(&error))?).map_err(|error| refuse(&error))?;
    let machine = bytes.get(E_MACHINE).map(|field| order.read(field) as u16);
    let registers = targets
        .iter()
        .find(|target| Some(target.tables.machine.object.machine) == machine)
        .map_or(&[][..], |target| target.tables.machine.registers);
    let register = |number: u16| {
        registers
            .iter()
            .find(|register| register.dwarf == Some(number))
            .map_or(format!("dwarf{number}"), |register| register.name.to_owned())
    };
    let mut text = String::new();
    for function in &maps.functions {
        let size =
            function.stack_size.map_or("a stack size that varies".to_owned(), |size| format!("stack size {size}"));
        _ = writeln!(text, "{}, {size}", name_of(function, &file, &section));
        for record in &function.records {
            write_record(&mut text, record, &register);
        }
    }
    files::print(text)
}

/// `name` spells a register's DWARF number.
fn write_record(text: &mut String, record: &Record, name: &dyn Fn(u16) -> String) {
    _ = writeln!(text, "  id {} at +{:#x}", record.id, record.offset);
    for (index, location) in record.locations.iter().enumerate() {
        let place = match *location {
            Location::Register { register, size } => format!("{size} bytes in {}", name(register)),
            Location::Direct { register, offset } => format!("the address {}{offset:+}", name(register)),
            Location::Indirect { register, offset, size } => format!("{size} bytes at {}{offset:+}", name(register)),
            Location::Constant(value) => format!("the constant {value}"),
        };
        _ = writeln!(text, "    {index}: {place}");
    }
    let live: Vec<_> = record.live_outs.iter().map(|live| name(live.register)).collect();
    if !live.is_empty() {
        _ = writeln!(text, "    live after it: {}", live.join(", "));
    }
}

/// In an object a relocation says which function it is, and in a position-independent file the loader's does.
fn name_of(function: &Function, file: &object::File<'_>, section: &object::Section<'_, '_>) -> String {
    let place = section.address().wrapping_add(function.address_offset);
    let relocation = section
        .relocations()
        .chain(file.dynamic_relocations().into_iter().flatten())
        // A narrow address lies at the end of its field in a big-endian file.
        .find(|(offset, _)| offset.wrapping_sub(place) < size_of::<u64>() as u64)
        .map(|(_, relocation)| relocation);
    let mut symbols =
        if file.kind() == object::ObjectKind::Relocatable { file.symbols() } else { file.dynamic_symbols() };
    let base = match relocation.as_ref().map(|relocation| relocation.target()) {
        Some(RelocationTarget::Symbol(index)) => symbols.find(|symbol| symbol.index() == index),
        _ => None,
    };
    let offset = relocation.map_or(function.address, |relocation| relocation.addend() as u64);
    let address = base.as_ref().map_or(0, |base| base.address()).wrapping_add(offset);
    // In an object each section starts at 0, so an address alone does not tell.
    let within = base.and_then(|base| base.section_index());
    let is_it = |symbol: &object::Symbol<'_, '_>| {
        symbol.kind() == SymbolKind::Text
            && symbol.address() == address
            && within.is_none_or(|within| symbol.section_index() == Some(within))
    };
    file.symbols()
        .find(is_it)
        .and_then(|symbol| Some(symbol.name().ok()?.to_owned()))
        .unwrap_or_else(|| format!("{address:#x}"))
}
