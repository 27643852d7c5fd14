//! Which internal functions are only called by name, and so need no landing pad.
//!
//! That is known only when all code is made. So each function that no data names is presumed to be one, and the few
//! whose address some code then takes are compiled again.

use crate::ir::Symbol;
use crate::ir::module::{Definition, GlobalId, Module};
use crate::mir::{Flow, Function, Operand};
use crate::tables::Tables;

/// Sets `is_only_called` for the functions that might be so.
pub(crate) fn presume(module: &mut Module<'_>, target: &Tables) {
    // Assembly may take any address. Calls of the library, which a module may define, may go through a table.
    let has_hidden_uses = module.needs_assembler || module.library_binds_eagerly && defines_library(module, target);
    let may_omit = target.frame.hardening.pads.as_ref().is_some_and(|pads| !pads.in_every_function);
    if !module.has_pads || !may_omit || has_hidden_uses {
        return;
    }
    let mut named = Vec::new();
    for global in module.globals.iter_mut() {
        global.is_only_called =
            matches!(global.definition, Definition::Function) && global.is_internal() && !global.is_retained;
        match &global.definition {
            Definition::Data(data) => {
                named.extend(data.addresses.iter().map(|address| address.symbol));
                named.extend(data.differences.iter().flat_map(|difference| [difference.plus, difference.minus]));
            }
            &(Definition::Alias(function, _) | Definition::Stub(function) | Definition::ChosenBy(function)) => {
                named.push(function)
            }
            Definition::Elsewhere | Definition::Function | Definition::Label(_) => {}
        }
    }
    withdraw(module, named);
}

fn defines_library(module: &Module<'_>, target: &Tables) -> bool {
    let mut internal = module.globals.iter().filter(|global| global.is_function && global.is_internal());
    internal.any(|global| target.library_names().any(|name| name.as_bytes() == &*global.name))
}

/// Those of the presumed functions whose address a function takes.
pub(crate) fn taken(function: &Function, module: &Module<'_>) -> Vec<GlobalId> {
    let others = function.insts.iter().filter(|inst| !matches!(inst.flow, Flow::Call(_) | Flow::TailCall(_)));
    let symbols = others.flat_map(|inst| function.operands_of(inst)).filter_map(|operand| match *operand {
        Operand::Symbol(Symbol::Global(global), _) => Some(global),
        _ => None,
    });
    symbols.chain(function.exceptions.personality).filter(|&global| module.globals[global].is_only_called).collect()
}

/// Notes that these functions need their pads after all.
pub(crate) fn withdraw(module: &mut Module<'_>, functions: impl IntoIterator<Item = GlobalId>) {
    for function in functions {
        module.globals[function].is_only_called = false;
    }
}
