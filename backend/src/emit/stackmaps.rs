//! The `.llvm_stackmaps` section of a module, in version 3 of LLVM's format.
//!
//! It has a header, the functions, the constants that need 64 bits, and the records of all functions in a row.

use super::compiled::Compiled;
use crate::ir::data::{DataWriter, Spot};
use crate::ir::module::{GlobalId, Linkage, Module};
use crate::ir::names::Stem;
use crate::mir::record::Entry;
use crate::stackmap::Location;
use crate::tables::Tables;
use std::collections::BTreeSet;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_mc::section::STACK_MAPS;

const VERSION: u8 = 3;
/// Of the section, and of each record and each list of live-outs in it.
const ALIGNMENT: usize = 8;
/// The stack size of a function whose frame has no fixed one.
const VARYING_SIZE: u64 = u64::MAX;

/// The kinds of location, as the format numbers them.
enum Kind {
    Register = 1,
    Direct,
    Indirect,
    Constant,
    ConstantIndex,
}

struct Section {
    writer: DataWriter,
    order: ByteOrder,
    pointer_size: u32,
    /// In order.
    large_constants: Vec<i64>,
}

pub(crate) fn add_section(module: &mut Module<'_>, functions: &[(GlobalId, Compiled)], target: &Tables) {
    let functions: Vec<_> = functions.iter().filter(|(_, compiled)| !compiled.records.is_empty()).collect();
    if functions.is_empty() {
        return;
    }
    let records = || functions.iter().flat_map(|(_, compiled)| &compiled.records);
    let large = records().flat_map(|record| &record.locations).filter_map(|location| match *location {
        Location::Constant(value) if i32::try_from(value).is_err() => Some(value),
        _ => None,
    });
    let mut section = Section {
        writer: DataWriter::default(),
        order: target.machine.data_order,
        pointer_size: target.pointer.bytes(),
        large_constants: large.collect::<BTreeSet<_>>().into_iter().collect(),
    };
    section.writer.bytes(&[VERSION, 0, 0, 0]);
    for count in [functions.len(), section.large_constants.len(), records().count()] {
        section.number(count as u64, 4);
    }
    for (id, compiled) in &functions {
        // The field has 64 bits, however few an address has.
        section.number(0, section.order.position(0, section.pointer_size, u64::BITS / 8) as usize);
        section.writer.address(*id, section.pointer_size, false);
        section.writer.align(ALIGNMENT);
        section.number(compiled.stack_size.unwrap_or(VARYING_SIZE), 8);
        section.number(compiled.records.len() as u64, 8);
    }
    for constant in section.large_constants.clone() {
        section.number(constant as u64, 8);
    }
    for (id, compiled) in &functions {
        for record in &compiled.records {
            section.record(*id, record);
        }
    }
    let id = section.writer.define(module, module.made_up(Stem::STACK_MAPS, b""), Some(STACK_MAPS), ALIGNMENT as u32);
    module.globals[id].linkage = Linkage::Internal;
}

impl Section {
    fn number(&mut self, value: u64, size: usize) {
        self.order.append(&mut self.writer.data.bytes, value, size);
    }

    /// Two reserved bytes, and the length of a list.
    fn count(&mut self, length: usize) {
        self.number(0, 2);
        self.number(length as u64, 2);
    }

    fn record(&mut self, function: GlobalId, record: &Entry<Spot>) {
        self.number(record.id, 8);
        self.writer.distance(function, None, record.place, self.order);
        self.count(record.locations.len());
        for &location in &record.locations {
            self.location(location);
        }
        self.writer.align(ALIGNMENT);
        self.count(record.live_outs.len());
        for live in &record.live_outs {
            self.number(live.register.into(), 2);
            self.writer.bytes(&[0, live.size]);
        }
        self.writer.align(ALIGNMENT);
    }

    fn location(&mut self, location: Location) {
        const CONSTANT_SIZE: u16 = 8;
        let (kind, size, register, offset) = match location {
            Location::Register { register, size } => (Kind::Register, size, register, 0),
            Location::Direct { register, offset } => (Kind::Direct, self.pointer_size as u16, register, offset),
            Location::Indirect { register, offset, size } => (Kind::Indirect, size, register, offset),
            Location::Constant(value) => match self.large_constants.binary_search(&value) {
                Ok(index) => (Kind::ConstantIndex, CONSTANT_SIZE, 0, index as i32),
                Err(_) => (Kind::Constant, CONSTANT_SIZE, 0, value as i32),
            },
        };
        self.writer.bytes(&[kind as u8, 0]);
        self.number(size.into(), 2);
        self.number(register.into(), 2);
        self.number(0, 2);
        self.number(offset as u64, 4);
    }
}
