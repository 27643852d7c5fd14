//! The exception table of each function that has landing pads, as the personality routines of C++,
//! C and Rust read it.

use super::{Compiled, Spot};
use crate::ir::data::DataWriter;
use crate::ir::exceptions::Exceptions;
use crate::ir::module::{GlobalId, Linkage, Module, Visibility};
use crate::tables::Tables;
use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;

/// How the tables refer to personality routines and types: by the distance to a pointer to them.
pub(super) const INDIRECT: gimli::DwEhPe = gimli::DwEhPe(gimli::DW_EH_PE_indirect.0 | DIRECT.0);
pub(super) const DIRECT: gimli::DwEhPe = gimli::DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);

/// A call that unwinds to a landing pad.
#[derive(Clone, Copy)]
pub(crate) struct CallSite<Place> {
    pub start: Place,
    pub end: Place,
    pub pad: Place,
    /// The key of its actions in [`Exceptions::pads`].
    pub actions: crate::ir::BlockId,
}

pub(crate) struct Handlers {
    pub exceptions: Exceptions,
    pub sites: Vec<CallSite<Spot>>,
    pub end: Spot,
    /// The pointer to the personality routine, and the table, once they are in the module.
    pub symbols: Option<[GlobalId; 2]>,
}

pub(super) fn table_name(function: GlobalId) -> String {
    format!("exceptions.{}", function.0)
}

pub(super) fn pointer_name(module: &Module<'_>, to: GlobalId) -> String {
    format!("DW.ref.{}", String::from_utf8_lossy(&module.globals[to].name))
}

pub(crate) fn add_tables(module: &mut Module<'_>, functions: &mut [(GlobalId, Compiled)], target: &Tables) {
    let mut pointers = FxHashMap::default();
    let mut pointer = |module: &mut Module<'_>, to: GlobalId| {
        *pointers.entry(to).or_insert_with(|| {
            let mut writer = DataWriter::default();
            writer.address(to, target.pointer.bytes(), false);
            let id = writer.define(module, pointer_name(module, to), None, target.pointer.bytes());
            // The linker keeps one of each that all objects mean alike.
            let is_shared = !module.globals[to].is_internal();
            let global = &mut module.globals[id];
            (global.linkage, global.visibility) =
                if is_shared { (Linkage::Weak, Visibility::Hidden) } else { (Linkage::Internal, Visibility::Default) };
            global.comdat = is_shared.then(|| global.name.clone());
            id
        })
    };
    for (id, handlers) in functions.iter_mut().filter_map(|(id, compiled)| Some((*id, compiled.handlers.as_mut()?))) {
        let types: Vec<_> =
            handlers.exceptions.types.iter().map(|info| info.map(|info| pointer(module, info))).collect();
        let table = table(id, handlers, &types).define(module, table_name(id), Some(".gcc_except_table"), 4);
        module.globals[table].comdat = module.globals[id].comdat.clone();
        handlers.symbols = handlers.exceptions.personality.map(|personality| [pointer(module, personality), table]);
    }
}

/// A number in a LEB128 of four bytes, so that its size does not depend on it.
fn padded(value: usize) -> [u8; 4] {
    std::array::from_fn(|index| (value >> (7 * index)) as u8 & 0x7f | if index < 3 { 0x80 } else { 0 })
}

fn table(function: GlobalId, handlers: &Handlers, types: &[Option<GlobalId>]) -> DataWriter {
    let (mut writer, mut actions, mut starts) = (DataWriter::default(), Vec::new(), FxHashMap::default());
    let has_types = !types.is_empty() || !handlers.exceptions.filters.is_empty();
    writer.bytes(&[gimli::DW_EH_PE_omit.0, if has_types { INDIRECT } else { gimli::DW_EH_PE_omit }.0]);
    writer.bytes(if has_types { &[0; 4] } else { &[] });
    let header = writer.len();
    writer.bytes(&[gimli::DW_EH_PE_udata4.0, 0, 0, 0, 0]);
    // A call that no entry covers would end the program, so the gaps have entries without a pad.
    let mut covered = None;
    for site in handlers.sites.iter().map(Some).chain([None]) {
        let gap_end = site.map_or(handlers.end, |site| site.start);
        match covered {
            Some(end) => writer.distance(function, None, end),
            None => writer.bytes(&[0; 4]),
        }
        writer.distance(function, covered, gap_end);
        writer.bytes(&[0; 5]);
        let Some(site) = site else { break };
        let list = &handlers.exceptions.pads[&site.actions];
        let first_action = *starts.entry(list).or_insert_with(|| {
            let start = if list.is_empty() { 0 } else { actions.len() + 1 };
            for (index, &action) in list.iter().enumerate() {
                actions.extend(Leb128::signed(action).bytes().iter().chain([&u8::from(index + 1 < list.len())]));
            }
            start
        });
        [(None, site.start), (Some(site.start), site.end), (None, site.pad)]
            .into_iter()
            .for_each(|(from, to)| writer.distance(function, from, to));
        writer.bytes(Leb128::unsigned(first_action as u64).bytes());
        covered = Some(site.end);
    }
    let sites_size = padded(writer.len() - header - 5);
    writer.data.bytes[header + 1..][..4].copy_from_slice(&sites_size);
    writer.bytes(&actions);
    if has_types {
        writer.align(4);
        for info in types.iter().rev() {
            match *info {
                Some(pointer) => writer.address(pointer, 4, true),
                None => writer.bytes(&[0; 4]),
            }
        }
        let distance = padded(writer.len() - header);
        writer.data.bytes[header - 4..header].copy_from_slice(&distance);
        writer.bytes(&handlers.exceptions.filters);
    }
    writer
}
