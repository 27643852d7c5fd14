//! The object of a module that has assembly.
//!
//! Text may name any symbol, so nothing is a constant in such a module. It is compiled as for a shared library, and
//! the loader gives it the entries and the stubs that a linker would.

use crate::emit::file;
use crate::error::Result;
use crate::ir::module::Module;
use crate::options::{Options, RelocationModel};
use crate::program::Program;
use crate::tables::Tables;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tablesmith_mc::object::{Object, SymbolId};
use tablesmith_mc::symbol::{Linkage, PRIVATE_PREFIX};

/// The options for such a module, whose code must reach any address, and whose sections no linker joins.
pub(super) fn options(given: &Options) -> Options {
    Options { relocation_model: RelocationModel::Pic, function_sections: false, data_sections: false, ..given.clone() }
}

/// The symbols of an object by their names, and the private ones by those that the source gives them too.
pub(super) fn names<'a>(object: &'a Object<'_>, module: &'a Module<'_>) -> impl Iterator<Item = (&'a [u8], SymbolId)> {
    let spelt = || object.symbols.ids().map(|id| (&*object.symbols[id].name, id));
    let private: BTreeSet<_> =
        module.globals.iter().filter(|global| global.linkage == Linkage::Private).map(|global| &*global.name).collect();
    let unprefixed = spelt().filter_map(|(name, id)| Some((name.strip_prefix(PRIVATE_PREFIX.as_bytes())?, id)));
    spelt().chain(unprefixed.filter(move |(name, _)| private.contains(name)))
}

/// The object, and the symbol in it of each of the program's functions. The assembler's warnings join the program's.
pub(super) fn object(
    program: &mut Program<'_>,
    target: &Tables,
    options: &Options,
) -> Result<(Object<'static>, Vec<Option<SymbolId>>)> {
    let module = &program.module;
    let text = file::assembly(&module.symbols(target), &program.functions, None, options);
    let (assembled, warnings) = text.assemble(target, options)?;
    let object = assembled.object;
    let mut ids = FxHashMap::default();
    for (name, id) in names(&object, module) {
        ids.entry(name).or_insert(id);
    }
    let functions = program.functions.iter().map(|(id, _)| ids.get(&*module.globals[*id].name).copied()).collect();
    program.warnings.extend(warnings);
    Ok((object, functions))
}
