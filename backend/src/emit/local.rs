//! Private symbols for what must be reached at a fixed distance, where a linker could not promise that of its own name.
//!
//! In a shared library another may take the place of any symbol with default visibility, whatever the source knows. So
//! a linker refuses a distance to it.

use crate::ir::Symbol;
use crate::ir::module::{Definition, Global, GlobalId, Linkage, Module, Visibility};
use crate::ir::names::Stem;
use crate::mir::{Function, Operand};

/// Makes `dso_local` hold for the definitions of a module that may become part of a shared library.
pub(crate) fn add_aliases(module: &mut Module<'_>) {
    for id in module.globals.ids() {
        let global = &module.globals[id];
        if !global.dso_local || !global.is_defined() || global.is_internal() || global.visibility != Visibility::Default
        {
            continue;
        }
        if global.is_replaceable() || module.globals[module.base(id)].comdat.is_some() {
            // An alias would name this copy, which the linker may drop. The global offset table finds the one it keeps.
            module.globals[id].dso_local = false;
        } else {
            module.globals[id].local_alias = Some(add_alias(module, id, Stem::LOCAL_ALIAS));
            module.has_local_aliases = true;
        }
    }
    if module.has_local_aliases {
        redirect_addresses(module);
    }
}

/// Makes a function's instructions name the aliases.
pub(crate) fn redirect_code(function: &mut Function, module: &Module<'_>) {
    for operand in &mut function.operands {
        if let Operand::Symbol(Symbol::Global(id), _) = operand {
            *id = module.globals[*id].local_alias.unwrap_or(*id);
        }
    }
}

/// Makes data hold the same address for a symbol as code sees.
fn redirect_addresses(module: &mut Module<'_>) {
    let aliases: Vec<_> = module.globals.iter().map(|global| global.local_alias).collect();
    for global in module.globals.iter_mut() {
        let Definition::Data(data) = &mut global.definition else { continue };
        for address in &mut data.addresses {
            address.symbol = aliases[address.symbol.0 as usize].unwrap_or(address.symbol);
        }
    }
}

/// Adds a private name for this module's definition of a symbol.
pub(super) fn add_alias(module: &mut Module<'_>, id: GlobalId, stem: Stem) -> GlobalId {
    let global = &module.globals[id];
    let definition = match global.definition {
        Definition::Alias(base, offset) => Definition::Alias(base, offset),
        _ => Definition::Alias(id, 0),
    };
    let alias = Global { thread_local: global.thread_local, ..private(module, id, stem, definition) };
    module.globals.add(alias)
}

/// Adds a function that does what another does, wherever that one is.
pub(super) fn add_stub(module: &mut Module<'_>, function: GlobalId) -> GlobalId {
    module.globals.add(private(module, function, Stem::STUB, Definition::Stub(function)))
}

fn private<'s>(module: &Module<'s>, original: GlobalId, stem: Stem, definition: Definition) -> Global<'s> {
    let original = &module.globals[original];
    Global {
        name: module.made_up(stem, &original.name).into(),
        at: original.at,
        linkage: Linkage::Private,
        dso_local: true,
        is_function: original.is_function,
        definition,
        ..Global::default()
    }
}
