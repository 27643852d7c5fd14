//! The internal symbols that have the name of a function which the compiler calls by itself.
//!
//! A `static` function called `floor` or `memcpy` may mean anything, and the optimiser may have changed its signature.
//! So it gets another name, and the compiler's calls reach the library.

use crate::emit::compiled::Compiled;
use crate::ir::Symbol;
use crate::ir::module::{GlobalId, Module};
use crate::ir::names::Stem;
use crate::tables::Tables;
use rustc_hash::FxHashSet;

/// For assembly text, which has the names before it is known what the functions call.
pub(crate) fn rename_all(module: &mut Module<'_>, target: &Tables) {
    rename(module, &target.library_names().map(str::as_bytes).collect());
}

/// For an object, whose other symbols keep their names.
pub(crate) fn rename_called(module: &mut Module<'_>, functions: &[(GlobalId, Compiled)], target: &Tables) {
    let patches = functions.iter().flat_map(|(_, function)| &function.fragment.patches);
    let called = patches.filter_map(|patch| match patch.symbol {
        Symbol::Library(number) => Some(target.library_name(number).as_bytes()),
        _ => None,
    });
    rename(module, &called.collect());
}

fn rename(module: &mut Module<'_>, names: &FxHashSet<&[u8]>) {
    for id in module.globals.ids().filter(|_| !names.is_empty()) {
        let global = &module.globals[id];
        if !module.may_stand_for_library(global) && names.contains(&*global.name) {
            module.globals[id].name = module.made_up(Stem::NAMESAKE, &global.name).into();
        }
    }
}
