//! The object of a module that has assembly, with what a linker would add.
//!
//! Text may name any symbol, so nothing is a constant in such a module. It is compiled as for a shared library, and
//! gets a table of addresses for what it asks one for, and a stub for each foreign function that it calls.

use crate::emit::file;
use crate::error::{Fault, Result, fail};
use crate::ir::module::Module;
use crate::ir::names::Stem;
use crate::options::{Options, RelocationModel};
use crate::program::Program;
use crate::tables::{Relocation, Tables};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Write;
use tablesmith_mc::object::{Object, ObjectSymbol, Reference, SymbolId, SymbolKind};
use tablesmith_mc::symbol::{Linkage, PRIVATE_PREFIX};
use tablesmith_mc::text::symbol_name;

/// What a reference leads to in place of its symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Detour {
    Entry,
    Stub,
}

impl Detour {
    /// It fails for a reference that only a linker can fill in.
    fn of(
        reference: &Reference,
        symbol: &ObjectSymbol<'_>,
        module: &Module<'_>,
        target: &Tables,
    ) -> Result<Option<Self>> {
        let relocation = reference.relocation;
        let is_like = |other: &Relocation<'_>| {
            relocation.elf_type == other.elf_type
                || relocation.modifier.is_some() && relocation.modifier == other.modifier
        };
        let name = || String::from_utf8_lossy(&symbol.name);
        let at = || module.place_of(&symbol.name);
        if relocation.is_thread_local || symbol.kind == SymbolKind::ThreadLocal {
            fail!(at(), "code in memory cannot have thread-local variables");
        }
        let is_foreign = symbol.section.is_none() && symbol.linkage != Linkage::Common;
        match &target.inline.linking {
            _ if symbol.kind == SymbolKind::Resolver => fail!(at(), "code in memory cannot resolve `{}`", name()),
            Some(linking) if is_like(linking.entry) => Ok(Some(Self::Entry)),
            Some(linking) if is_like(linking.call) => Ok(is_foreign.then_some(Self::Stub)),
            _ if relocation.modifier.is_none() => Ok(None),
            _ => {
                fail!(at(), "code in memory cannot have the relocation `{}`, which names `{}`", relocation.name, name())
            }
        }
    }

    fn label(self, module: &Module<'_>, symbol: &[u8]) -> Vec<u8> {
        let stem = if self == Self::Entry { Stem::ENTRY } else { Stem::FOREIGN };
        [PRIVATE_PREFIX.as_bytes(), &module.made_up(stem, symbol)].concat()
    }
}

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

/// The object, and the assembler's warnings.
pub(super) fn object(
    program: &Program<'_>,
    target: &Tables,
    options: &Options,
) -> Result<(Object<'static>, Vec<Fault>)> {
    let module = &program.module;
    let mut text = file::assembly(&module.symbols(target), &program.functions, None, options);
    let (assembled, warnings) = text.assemble(target, options)?;
    let wanted = detours(&assembled.object, module, target)?;
    let Some(linking) = target.inline.linking.as_ref().filter(|_| !wanted.is_empty()) else {
        return Ok((assembled.object, warnings));
    };
    for (detour, symbol) in &wanted {
        let own = detour.label(module, symbol);
        let own = symbol_name(&own);
        let entry = symbol_name(&Detour::Entry.label(module, symbol)).to_string();
        let size = target.machine.address_size;
        let align = target.machine.object.instruction_alignment;
        _ = match detour {
            Detour::Entry => {
                writeln!(
                    text.text,
                    "\t.section\t.data.rel.ro,\"aw\"\n\t.balign\t{size}\n{own}:\n\t.{size}byte\t{}",
                    symbol_name(symbol)
                )
            }
            Detour::Stub => {
                writeln!(text.text, "\t.text\n\t.balign\t{align}\n{own}:\n\t{}", linking.stub.replace("$entry", &entry))
            }
        };
    }
    let mut object = text.assemble(target, options)?.0.object;
    let ids: FxHashMap<_, _> = object.symbols.ids().map(|id| (object.symbols[id].name.to_vec(), id)).collect();
    for reference in object.sections.iter_mut().flat_map(|section| &mut section.references) {
        let symbol = &object.symbols[reference.symbol];
        if let Some(detour) = Detour::of(reference, symbol, module, target)? {
            reference.symbol = ids[&detour.label(module, &symbol.name)];
        }
    }
    Ok((object, warnings))
}

/// The entries and the stubs that an object needs, with the names of their symbols.
fn detours(object: &Object<'_>, module: &Module<'_>, target: &Tables) -> Result<BTreeSet<(Detour, Vec<u8>)>> {
    let mut wanted = BTreeSet::new();
    for reference in object.sections.iter().flat_map(|section| &section.references) {
        let symbol = &object.symbols[reference.symbol];
        if let Some(detour) = Detour::of(reference, symbol, module, target)? {
            // A stub jumps through an entry.
            wanted.extend([detour, Detour::Entry].map(|detour| (detour, symbol.name.to_vec())));
        }
    }
    Ok(wanted)
}
