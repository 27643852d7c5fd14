//! The distances between symbols that initialisers hold.
//!
//! The reader leaves each as a [`Difference`]. Only once every symbol has its section is it known how an object can
//! express one, if at all.

use super::{local, sections};
use crate::error::{Fault, Result};
use crate::ir::module::{Address, Definition, Difference, GlobalId, Linkage, Module, Way};
use crate::ir::names::Stem;
use crate::options::Options;
use crate::tables::Tables;
use rustc_hash::FxHashMap;
use tablesmith_mc::section::SectionKey;

/// Chooses a way for each distance. `is_library` says that others may take the place of the module's definitions.
pub(crate) fn settle(module: &mut Module<'_>, target: &Tables, options: &Options, is_library: bool) -> Result<()> {
    let holders: Vec<_> = module.globals.ids().filter(|&id| !differences(module, id).is_empty()).collect();
    for &holder in &holders {
        keep_from_merging(module, holder);
    }
    let mut settler =
        Settler { module, target, options, is_library, stubs: FxHashMap::default(), starts: FxHashMap::default() };
    holders.into_iter().try_for_each(|holder| settler.variable(holder))
}

fn differences<'a>(module: &'a Module<'_>, id: GlobalId) -> &'a [Difference] {
    if let Definition::Data(data) = &module.globals[id].definition { &data.differences } else { &[] }
}

/// The linker moves the strings that it merges, so only a relocation may count to one.
fn keep_from_merging(module: &mut Module<'_>, holder: GlobalId) {
    let from_others = differences(module, holder).iter().filter(|each| module.base(each.minus) != holder);
    let ends: Vec<_> = from_others.flat_map(|each| [each.plus, each.minus]).map(|end| module.base(end)).collect();
    for end in ends {
        if let Definition::Data(data) = &mut module.globals[end].definition {
            data.mergeable_string = false;
        }
    }
}

struct Settler<'a, 's> {
    module: &'a mut Module<'s>,
    target: &'a Tables,
    options: &'a Options,
    is_library: bool,
    /// By the function that each stands for.
    stubs: FxHashMap<GlobalId, GlobalId>,
    /// The private names of the symbols that variables count from.
    starts: FxHashMap<GlobalId, GlobalId>,
}

impl Settler<'_, '_> {
    fn variable(&mut self, holder: GlobalId) -> Result<()> {
        let mut addresses = Vec::new();
        let mut settled = Vec::new();
        for mut difference in differences(self.module, holder).to_vec() {
            let Difference { offset, size, plus, minus, .. } = difference;
            if self.module.globals[holder].equivalents.binary_search(&offset).is_ok() {
                difference.plus = self.equivalent(plus);
            }
            difference.plus = self.preferred(difference.plus);
            if [plus, minus].iter().any(|&end| self.module.globals[end].thread_local.is_some()) {
                return Err(self.refusal(holder));
            }
            match self.offset_in(holder, minus) {
                Some(start) if self.target.machine.object.relative(size).is_some() => {
                    // The source counts from a place in this variable, and a relocation from its own.
                    let addend = difference.addend.wrapping_add(offset as i64).wrapping_sub(start);
                    addresses.push(Address { offset, size, symbol: difference.plus, addend, relative: true });
                }
                start => {
                    difference.minus = if start.is_some() { self.start(minus) } else { self.preferred(minus) };
                    difference.way = self.way(holder, &difference).ok_or_else(|| self.refusal(holder))?;
                    settled.push(difference);
                }
            }
        }
        if let Definition::Data(data) = &mut self.module.globals[holder].definition {
            data.differences = settled;
            data.addresses.extend(addresses);
            data.addresses.sort_by_key(|address| address.offset);
        }
        Ok(())
    }

    fn refusal(&self, holder: GlobalId) -> Fault {
        Fault::new(self.module.globals[holder].at, "an object file cannot express a distance in this initialiser")
            .help("count from this variable or its section, or between two symbols of one section")
    }

    fn way(&self, holder: GlobalId, difference: &Difference) -> Option<Way> {
        let format = &self.target.machine.object;
        let from = self.sure_section(difference.minus);
        if from.is_some() && from == self.sure_section(difference.plus) {
            Some(Way::Known)
        } else if from.is_some() && from == self.section(holder) && format.relative(difference.size).is_some() {
            Some(Way::FromPlace)
        } else {
            format.difference(difference.size).map(|_| Way::Paired)
        }
    }

    /// Where this module defines a symbol.
    fn section(&self, id: GlobalId) -> Option<SectionKey<'_>> {
        let id = self.module.base(id);
        let base = &self.module.globals[id];
        match &base.definition {
            Definition::Function | Definition::Stub(_) => Some(sections::of_function(id, base, self.options).code),
            Definition::Data(data) if base.linkage != Linkage::Common => {
                Some(sections::of_variable(id, base, data, self.options))
            }
            _ => None,
        }
    }

    /// The same, unless the linker may keep that section and still take the symbol from elsewhere.
    fn sure_section(&self, id: GlobalId) -> Option<SectionKey<'_>> {
        self.section(id).filter(|section| {
            !self.module.globals[id].is_replaceable() || section.comdat.is_some() && !section.keeps_copies
        })
    }

    /// The offset of a symbol in a variable, if it lies there.
    fn offset_in(&self, variable: GlobalId, id: GlobalId) -> Option<i64> {
        match self.module.globals[id].definition {
            Definition::Alias(base, offset) if base == variable => Some(offset),
            _ => (id == variable).then_some(0),
        }
    }

    fn preferred(&self, id: GlobalId) -> GlobalId {
        self.module.globals[id].local_alias.unwrap_or(id)
    }

    /// A name for this module's definition of a symbol, whichever definition the linker takes.
    fn start(&mut self, id: GlobalId) -> GlobalId {
        *self.starts.entry(id).or_insert_with(|| local::add_alias(self.module, id, Stem::START))
    }

    /// What stands for `dso_local_equivalent`. Without a stub it is the function, which serves in an executable.
    fn equivalent(&mut self, function: GlobalId) -> GlobalId {
        let global = &self.module.globals[function];
        if global.dso_local || global.is_defined() && !self.is_library || self.target.jump_to_symbol.is_none() {
            return function;
        }
        *self.stubs.entry(function).or_insert_with(|| local::add_stub(self.module, function))
    }
}
