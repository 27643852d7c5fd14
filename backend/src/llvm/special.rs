//! The variables named `llvm.*`, which are orders to the compiler rather than data.

use super::name::Name;
use super::outline::Outline;
use crate::error::{Result, fail};
use crate::ir::data::DataWriter;
use crate::ir::module::{Data, Definition, Global, GlobalId, Module};
use crate::ir::names::Stem;
use crate::tables::Tables;

/// The priority of a hook that asks for none. Its section has no number, and linkers put that one last.
const DEFAULT_PRIORITY: u32 = 65535;

/// An entry of a list of hooks is a priority of so many bytes, a function, and the data that it belongs to.
const PRIORITY_BYTES: u64 = 4;

/// Drops a list that says nothing about code, and refuses an unknown one that the linker would have to join.
pub(super) fn screen(global: &mut Global<'_>, is_appending: bool) -> Result<()> {
    match &*global.name {
        // These wait for `apply_lists`.
        b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.used" | b"llvm.compiler.used" => {}
        b"llvm.global.annotations" => global.definition = Definition::Elsewhere,
        _ if is_appending => fail!(global.at, "this `appending` variable is not supported"),
        _ => {}
    }
    Ok(())
}

/// Does what the lists say, once every global that they may name is read.
pub(super) fn apply_lists(outline: &Outline<'_>, module: &mut Module<'_>, target: &Tables) {
    for (name, binds_linker) in [("llvm.used", true), ("llvm.compiler.used", false)] {
        for used in take_list(outline, module, name).iter().flat_map(|list| &list.addresses) {
            module.globals[used.symbol].is_retained |= binds_linker;
            module.globals[used.symbol].is_used_unseen = true;
        }
    }
    for (name, section) in [("llvm.global_ctors", ".init_array"), ("llvm.global_dtors", ".fini_array")] {
        if let Some(list) = take_list(outline, module, name) {
            add_hooks(module, &list, section, target);
        }
    }
}

/// The data of the variable of this name, which the module then no longer defines.
fn take_list(outline: &Outline<'_>, module: &mut Module<'_>, name: &str) -> Option<Box<Data>> {
    let id: GlobalId = *outline.global_ids.get(&Name::Plain(name.as_bytes()))?;
    match std::mem::take(&mut module.globals[id].definition) {
        Definition::Data(data) => Some(data),
        _ => None,
    }
}

/// Turns a list of constructors or destructors into pointers in the sections that the loader runs.
fn add_hooks(module: &mut Module<'_>, list: &Data, section: &str, target: &Tables) {
    let size = target.pointer.bytes();
    let word = u64::from(size);
    let head = word.max(PRIORITY_BYTES);
    for (index, function) in list.addresses.iter().enumerate() {
        if function.offset % (head + 2 * word) != head {
            continue;
        }
        // The hook is kept or dropped with its data, and so with a function in the same COMDAT.
        let owner = list.addresses.get(index + 1).filter(|next| next.offset == function.offset + word);
        let comdat = match owner.map(|owner| &module.globals[owner.symbol]) {
            Some(owner) if !owner.is_defined() => continue,
            owner => owner.and_then(|owner| owner.comdat.clone()),
        };
        let section = match priority(list, (function.offset - head) as usize, target) {
            DEFAULT_PRIORITY => section.to_owned(),
            priority => format!("{section}.{priority:05}"),
        };
        let mut writer = DataWriter::default();
        writer.address(function.symbol, size, false);
        let hook = writer.define(module, module.numbered(Stem::HOOK, module.globals.next_id().0), Some(&section), size);
        module.globals[hook].comdat = comdat;
    }
}

/// Puts the address of an interrupt function in the section for its vector, if the target has such sections.
pub(super) fn add_vector(module: &mut Module<'_>, function: GlobalId, vector: &[u8], target: &Tables) {
    let interrupt = target.conventions.iter().find_map(|convention| convention.interrupt);
    let Some(start) = interrupt.map(|interrupt| interrupt.vector_section).filter(|start| !start.is_empty()) else {
        return;
    };
    let section = format!("{start}{}", String::from_utf8_lossy(vector));
    let size = target.pointer.bytes();
    let mut writer = DataWriter::default();
    writer.address(function, size, false);
    let entry = writer.define(module, module.numbered(Stem::HOOK, module.globals.next_id().0), Some(&section), size);
    module.globals[entry].comdat = module.globals[function].comdat.clone();
}

/// The `i32` at an offset of the list, whose last zeros are not stored.
fn priority(list: &Data, offset: usize, target: &Tables) -> u32 {
    let bytes: [u8; 4] = std::array::from_fn(|index| list.bytes.get(offset + index).copied().unwrap_or(0));
    target.machine.data_order.read(&bytes) as u32
}
