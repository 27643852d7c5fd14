//! The exception table of each function that has landing pads, as the personality routines of C++, C and Rust read it.
//!
//! A table has a header, the call sites, the chains of actions that those name, and then the types, last first, with
//! the filters after them.

use super::compiled::{Compiled, Handlers};
use crate::ir::data::{DataWriter, Spot};
use crate::ir::module::{GlobalId, Linkage, Module, Visibility};
use crate::ir::names::Stem;
use crate::options::Options;
use crate::tables::{ByteOrder, Tables};
use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;
use tablesmith_mc::symbol::PRIVATE_PREFIX;
use tablesmith_mc::text::HandlerNames;
use tablesmith_mc::unwind;

/// The bytes of a distance, of an entry among the types, and of a length that is filled in afterwards.
const FIELD: usize = 4;

const SECTION: &str = ".gcc_except_table";

fn table_name(module: &Module<'_>, function: GlobalId) -> Vec<u8> {
    module.numbered(Stem::EXCEPTIONS, function.0)
}

fn pointer_name(module: &Module<'_>, to: GlobalId) -> Vec<u8> {
    module.made_up(Stem::POINTER, &module.globals[to].name)
}

/// What the symbols of a function's handlers will be called, once [`add_tables`] has made them.
pub(super) fn names(module: &Module<'_>, function: GlobalId, personality: GlobalId) -> HandlerNames {
    HandlerNames {
        personality: pointer_name(module, personality),
        table: [PRIVATE_PREFIX.as_bytes(), &table_name(module, function)].concat(),
    }
}

pub(crate) fn add_tables(
    module: &mut Module<'_>,
    functions: &mut [(GlobalId, Compiled)],
    target: &Tables,
    options: &Options,
) {
    let mut pointers = FxHashMap::default();
    let mut pointer =
        |module: &mut Module<'_>, to| *pointers.entry(to).or_insert_with(|| add_pointer(module, to, target));
    for (id, compiled) in functions {
        let Some(handlers) = &mut compiled.handlers else { continue };
        let types: Vec<_> =
            handlers.exceptions.types.iter().map(|info| info.map(|info| pointer(module, info))).collect();
        let table =
            table(*id, handlers, &types, target).define(module, table_name(module, *id), Some(SECTION), FIELD as u32);
        module.globals[table].comdat = module.globals[*id].comdat.clone();
        if options.function_sections && !options.plain_section_names {
            let name = [SECTION.as_bytes(), b".", &module.globals[*id].name].concat();
            module.globals[table].section = Some(name.into());
        }
        let personality = handlers.exceptions.personality;
        handlers.symbols = personality.map(|routine| unwind::Handlers { personality: pointer(module, routine), table });
    }
}

/// Adds a variable with the address of a global. Tables are read-only, so they reach through it what the loader places.
fn add_pointer(module: &mut Module<'_>, to: GlobalId, target: &Tables) -> GlobalId {
    let mut writer = DataWriter::default();
    writer.address(to, target.pointer.bytes(), false);
    let id = writer.define(module, pointer_name(module, to), None, target.pointer.bytes());
    if module.globals[to].is_internal() {
        module.globals[id].linkage = Linkage::Internal;
    } else {
        // All objects mean the same by it, so the linker keeps one.
        let pointer = &mut module.globals[id];
        pointer.linkage = Linkage::Weak;
        pointer.visibility = Visibility::Hidden;
        pointer.comdat = Some(pointer.name.clone());
    }
    id
}

/// Leaves room for a length. Returns where the bytes that it measures start.
fn reserve_length(writer: &mut DataWriter) -> usize {
    writer.bytes(&[0; FIELD]);
    writer.len()
}

/// Fills in the length of all since `start`, as a LEB128 that is padded so that its size does not depend on it.
fn fill_length(writer: &mut DataWriter, start: usize) {
    const MORE: u8 = 0x80;
    let length = writer.len() - start;
    for (index, byte) in writer.data.bytes[start - FIELD..start].iter_mut().enumerate() {
        let digit = (length >> (7 * index)) as u8 & !MORE;
        *byte = if index + 1 < FIELD { digit | MORE } else { digit };
    }
}

fn table(function: GlobalId, handlers: &Handlers, types: &[Option<GlobalId>], target: &Tables) -> DataWriter {
    let order = target.machine.data_order;
    let mut writer = DataWriter::default();
    let has_types = !types.is_empty() || !handlers.exceptions.filters.is_empty();
    // Landing pads count from the start of the function.
    writer.bytes(&[gimli::DW_EH_PE_omit.0]);
    writer.bytes(&[if has_types { unwind::indirect(&target.machine) } else { gimli::DW_EH_PE_omit }.0]);
    let after_header = has_types.then(|| reserve_length(&mut writer));
    write_sites_and_actions(&mut writer, function, handlers, order);
    if let Some(after_header) = after_header {
        writer.align(FIELD);
        for info in types.iter().rev() {
            match *info {
                Some(pointer) => writer.address(pointer, FIELD as u32, target.machine.object.relative_32.is_some()),
                // It catches all.
                None => writer.bytes(&[0; FIELD]),
            }
        }
        fill_length(&mut writer, after_header);
        writer.bytes(&handlers.exceptions.filters);
    }
    writer
}

fn write_sites_and_actions(writer: &mut DataWriter, function: GlobalId, handlers: &Handlers, order: ByteOrder) {
    writer.bytes(&[gimli::DW_EH_PE_udata4.0]);
    let first_site = reserve_length(writer);
    let mut actions = Vec::new();
    let mut chains = FxHashMap::default();
    let mut covered = None;
    for site in &handlers.sites {
        write_gap(writer, function, covered, site.start, order);
        let list = &handlers.exceptions.pads[&site.actions];
        let first_action = *chains.entry(list).or_insert_with(|| add_chain(&mut actions, list));
        writer.distance(function, None, site.start, order);
        writer.distance(function, Some(site.start), site.end, order);
        writer.distance(function, None, site.pad, order);
        writer.bytes(Leb128::unsigned(first_action as u64).bytes());
        covered = Some(site.end);
    }
    write_gap(writer, function, covered, handlers.end, order);
    fill_length(writer, first_site);
    writer.bytes(&actions);
}

/// An entry without a pad and without an action. A call that no entry covers would end the program.
fn write_gap(writer: &mut DataWriter, function: GlobalId, start: Option<Spot>, end: Spot, order: ByteOrder) {
    match start {
        Some(start) => writer.distance(function, None, start, order),
        None => writer.bytes(&[0; FIELD]),
    }
    writer.distance(function, start, end, order);
    writer.bytes(&[0; FIELD]);
    writer.bytes(&[0]);
}

/// Appends a chain of actions. Returns its offset plus one, or 0 for a pad that only cleans up.
fn add_chain(actions: &mut Vec<u8>, list: &[i64]) -> usize {
    let start = if list.is_empty() { 0 } else { actions.len() + 1 };
    for (index, &action) in list.iter().enumerate() {
        actions.extend(Leb128::signed(action).bytes());
        // The distance from this byte to the next action, or 0 after the last.
        actions.push(u8::from(index + 1 < list.len()));
    }
    start
}
