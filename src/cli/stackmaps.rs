//! `stackmaps`.

use super::{Failure, Result, Targets, files};
use crate::stackmap::{Function, Location, StackMaps};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use std::fmt::Write;
use std::path::Path;

pub(super) fn run(path: &Path, targets: Targets<'_>) -> Result {
    let (bytes, refuse) = (files::read(path)?, |cause: &dyn std::fmt::Display| {
        Failure::input(format!("`{}`: {cause}", files::name(path)))
    });
    let file = object::File::parse(&**bytes).map_err(|error| refuse(&format_args!("this is no ELF file: {error}")))?;
    let section =
        file.section_by_name(".llvm_stackmaps").ok_or_else(|| refuse(&"it has no `.llvm_stackmaps` section"))?;
    let maps = StackMaps::parse(section.data().map_err(|error| refuse(&error))?).map_err(|error| refuse(&error))?;
    let machine = bytes.get(18..20).and_then(|field| Some(u16::from_le_bytes(field.try_into().ok()?)));
    let registers = targets
        .iter()
        .find(|target| Some(target.tables.object.machine) == machine)
        .map_or(&[][..], |target| target.tables.registers);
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
            _ = writeln!(text, "  id {} at +{:#x}", record.id, record.offset);
            for (index, location) in record.locations.iter().enumerate() {
                _ = match *location {
                    Location::Register { register: number, size } => {
                        writeln!(text, "    {index}: {size} bytes in {}", register(number))
                    }
                    Location::Direct { register: base, offset } => {
                        writeln!(text, "    {index}: the address {}{offset:+}", register(base))
                    }
                    Location::Indirect { register: base, offset, size } => {
                        writeln!(text, "    {index}: {size} bytes at {}{offset:+}", register(base))
                    }
                    Location::Constant(value) => writeln!(text, "    {index}: the constant {value}"),
                };
            }
            let live: Vec<_> = record.live_outs.iter().map(|live| register(live.register)).collect();
            text.extend((!live.is_empty()).then(|| format!("    live after it: {}\n", live.join(", "))));
        }
    }
    files::print(text)
}

/// In an object a relocation says which function it is, and in a position-independent file the loader's does.
fn name_of(function: &Function, file: &object::File<'_>, section: &object::Section<'_, '_>) -> String {
    let place = section.address().wrapping_add(function.address_offset);
    let relocation = section
        .relocations()
        .chain(file.dynamic_relocations().into_iter().flatten())
        .find(|(offset, _)| *offset == place)
        .map(|(_, relocation)| relocation);
    let (address, within) =
        match relocation.as_ref().map(|relocation| (relocation.target(), relocation.addend() as u64)) {
            Some((RelocationTarget::Symbol(index), addend))
                if let Some(symbol) = if file.kind() == object::ObjectKind::Relocatable {
                    file.symbols()
                } else {
                    file.dynamic_symbols()
                }
                .find(|symbol| symbol.index() == index) =>
            {
                (symbol.address().wrapping_add(addend), symbol.section_index())
            }
            Some((_, addend)) => (addend, None),
            None => (function.address, None),
        };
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
