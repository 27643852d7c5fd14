//! The `.llvm_stackmaps` section of a module.

use crate::emit::Compiled;
use crate::ir::data::DataWriter;
use crate::ir::data::Spot;
use crate::ir::module::{GlobalId, Linkage, Module};
use crate::mir::record::Entry;
use crate::stackmap::Location;
use crate::tables::Tables;

pub(crate) const SECTION: &str = ".llvm_stackmaps";
pub(crate) const SYMBOL: &str = "__LLVM_StackMaps";

pub(crate) fn add_section(module: &mut Module<'_>, functions: &[(GlobalId, Compiled)], target: &Tables) {
    let functions: Vec<_> = functions.iter().filter(|(_, compiled)| !compiled.records.is_empty()).collect();
    let entries = || functions.iter().flat_map(|(id, compiled)| compiled.records.iter().map(move |entry| (*id, entry)));
    let large = entries().flat_map(|(_, entry)| &entry.locations).filter_map(|location| match *location {
        Location::Constant(value) if i32::try_from(value).is_err() => Some(value),
        _ => None,
    });
    let constants = Vec::from_iter(large.collect::<std::collections::BTreeSet<_>>());
    let mut writer = DataWriter::default();
    [3, functions.len(), constants.len(), entries().count()]
        .iter()
        .for_each(|&word| writer.bytes(&(word as u32).to_le_bytes()));
    for (id, compiled) in &functions {
        writer.address(*id, target.pointer.bytes(), false);
        writer.align(8);
        [compiled.stack_size.unwrap_or(u64::MAX), compiled.records.len() as u64]
            .iter()
            .for_each(|word| writer.bytes(&word.to_le_bytes()));
    }
    constants.iter().for_each(|constant| writer.bytes(&constant.to_le_bytes()));
    entries().for_each(|(function, entry)| write_entry(&mut writer, function, entry, &constants, target));
    if !functions.is_empty() {
        let id = writer.define(module, SYMBOL.to_owned(), Some(SECTION), 8);
        module.globals[id].linkage = Linkage::Internal;
    }
}

fn write_entry(writer: &mut DataWriter, function: GlobalId, entry: &Entry<Spot>, constants: &[i64], target: &Tables) {
    let halves =
        |writer: &mut DataWriter, halves: &[u16]| halves.iter().for_each(|half| writer.bytes(&half.to_le_bytes()));
    writer.bytes(&entry.id.to_le_bytes());
    writer.distance(function, None, entry.place);
    halves(writer, &[0, entry.locations.len() as u16]);
    for &location in &entry.locations {
        let (kind, size, register, offset) = match location {
            Location::Register { register, size } => (1, size, register, 0),
            Location::Direct { register, offset } => (2, target.pointer.bytes() as u16, register, offset),
            Location::Indirect { register, offset, size } => (3, size, register, offset),
            Location::Constant(value) => {
                constants.binary_search(&value).map_or((4, 8, 0, value as i32), |index| (5, 8, 0, index as i32))
            }
        };
        halves(writer, &[kind, size, register, 0]);
        writer.bytes(&offset.to_le_bytes());
    }
    writer.align(8);
    halves(writer, &[0, entry.live_outs.len() as u16]);
    entry.live_outs.iter().for_each(|live| halves(writer, &[live.register, u16::from(live.size) << 8]));
    writer.align(8);
}
