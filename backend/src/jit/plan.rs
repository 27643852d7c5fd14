//! Where each part of an object lies in its room, with the stubs, the cells and the unwind entries that it needs.

use super::chunk::{Area, Class, MAX_SIZE};
use super::host;
use super::link::STUB_SIZE;
use super::processor::{Fixup, Processor};
use crate::error::{Fault, Result, fail};
use crate::ir::module::{Binding, GlobalId, Linkage, Module};
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::object::{Object, Reference, Section, SectionId, SymbolId, SymbolKind};
use tablesmith_mc::section::{Contents, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, STACK_MAPS, SectionKey};

pub(super) const UNWIND_DATA: &[u8] = b".eh_frame";

/// An offset in one of a room's areas.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub area: Area,
    pub offset: usize,
}

/// A function's entry in `.eh_frame`. Its code is offsets in the code, and the rest in the constants.
pub(super) struct Unwinding {
    pub code: Range<usize>,
    pub common: usize,
    pub rules: Range<usize>,
    /// Its exception table, and whether the entry has a distance to that.
    pub exceptions: Option<(Place, bool)>,
}

/// `None` for a section that is not loaded.
fn area_of(key: &SectionKey<'_>) -> Option<Area> {
    // These are writable in a file only so that a loader can relocate them.
    const ONLY_RELOCATED: [&str; 5] = [STACK_MAPS, ".init_array", ".fini_array", ".data.rel.ro", ".eh_frame"];
    match key.contents {
        Contents::Note(_) => None,
        Contents::Stated { .. } if !key.flags().contains(SHF_ALLOC) => None,
        Contents::Stated { .. } if key.flags().contains(SHF_EXECINSTR) => Some(Area::Code),
        Contents::Code => Some(Area::Code),
        _ if ONLY_RELOCATED.iter().any(|name| key.name.starts_with(name.as_bytes())) => Some(Area::Constants),
        Contents::Writable | Contents::Zeros | Contents::ThreadLocal { .. } => Some(Area::Variables),
        Contents::Stated { .. } if key.flags().contains(SHF_WRITE) => Some(Area::Variables),
        _ => Some(Area::Constants),
    }
}

/// An object, and what gives its symbols and relocations a meaning.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub object: &'a Object<'a>,
    pub module: &'a Module<'a>,
    pub processor: &'static Processor,
}

impl Subject<'_> {
    pub fn binding(&self, symbol: SymbolId) -> Binding {
        // The assembler numbers symbols in its own way.
        let is_global = !self.module.needs_assembler && (symbol.0 as usize) < self.module.globals.len();
        if is_global { self.module.globals[GlobalId(symbol.0)].binding } else { Binding::Usual }
    }

    /// A fault at a symbol, with a message that is given its name.
    pub fn fault(&self, symbol: SymbolId, message: impl FnOnce(&str) -> String) -> Fault {
        let name = &self.object.symbols[symbol].name;
        Fault::new(self.module.place_of(name), message(&String::from_utf8_lossy(name)))
    }

    /// It fails for a reference that only a linker can fill in.
    pub fn fixup(&self, reference: &Reference) -> Result<&'static Fixup> {
        let relocation = reference.relocation;
        let kind = self.object.symbols[reference.symbol].kind;
        if relocation.is_thread_local || kind == SymbolKind::ThreadLocal {
            let message = "code in memory that has assembly cannot have thread-local variables";
            return Err(self.fault(reference.symbol, |_| message.to_owned()));
        } else if kind == SymbolKind::Resolver {
            return Err(self.fault(reference.symbol, |name| format!("code in memory cannot resolve `{name}`")));
        }
        self.processor.fixup(relocation.elf_type).ok_or_else(|| {
            self.fault(reference.symbol, |name| {
                format!("code in memory cannot have the relocation `{}`, which names `{name}`", relocation.name)
            })
        })
    }

    /// Whether a reference is a call that goes by a link, since its callee may change or lie anywhere.
    pub fn is_linked(&self, reference: &Reference, fixup: &Fixup) -> bool {
        let symbol = &self.object.symbols[reference.symbol];
        let is_foreign = symbol.section.is_none() && symbol.linkage != Linkage::Common;
        fixup.is_call && (is_foreign || self.binding(reference.symbol).is_linked())
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// `None` for a section that is not loaded.
    pub sections: IdVec<SectionId, Option<Place>>,
    commons: FxHashMap<SymbolId, Place>,
    /// The symbols that have a link, each with its stub and its cell, and for each its index here.
    pub links: Vec<(SymbolId, Place, Place)>,
    pub link_of: FxHashMap<SymbolId, usize>,
    /// The cells that code loads addresses from.
    pub cells: FxHashMap<SymbolId, Place>,
    /// In the order of their code.
    pub unwinding: Vec<Unwinding>,
    sizes: [usize; 3],
    alignments: [usize; 3],
}

impl Plan {
    pub fn of(subject: Subject<'_>) -> Result<Self> {
        let object = subject.object;
        let mut plan = Self::default();
        for section in object.sections.iter() {
            let place = area_of(&section.key).map(|area| plan.take(area, section.size, section.align.into()));
            plan.sections.add(place);
        }
        for id in object.symbols.ids().filter(|&id| object.symbols[id].linkage == Linkage::Common) {
            let place = plan.take(Area::Variables, object.symbols[id].size, object.symbols[id].value);
            plan.commons.insert(id, place);
        }
        for (id, section) in object.sections.ids().zip(object.sections.iter()) {
            let Some(place) = plan.sections[id] else { continue };
            for reference in &section.references {
                plan.provide_for(reference, subject)?;
            }
            if *section.key.name == *UNWIND_DATA && plan.find_unwinding(section, place.offset, subject).is_none() {
                fail!(0, "code in memory cannot have this unwind data: write it with `.cfi` directives");
            }
        }
        plan.unwinding.sort_unstable_by_key(|function| function.code.start);
        if plan.sizes.iter().sum::<usize>() >= MAX_SIZE
            || plan.alignments.iter().any(|&align| align > host::page_size())
        {
            fail!(0, "a module in memory has less than 2 GiB, and nothing in it is aligned to more than a page");
        }
        Ok(plan)
    }

    fn take(&mut self, area: Area, bytes: u64, align: u64) -> Place {
        let size = &mut self.sizes[area as usize];
        let offset = size.next_multiple_of(align as usize);
        // A size past the limit stays there, and is refused at the end.
        *size = offset.saturating_add(bytes as usize).min(MAX_SIZE);
        self.alignments[area as usize] = self.alignments[area as usize].max(align as usize);
        Place { area, offset }
    }

    fn take_cell(&mut self) -> Place {
        self.take(Area::Constants, size_of::<usize>() as u64, size_of::<usize>() as u64)
    }

    fn provide_for(&mut self, reference: &Reference, subject: Subject<'_>) -> Result<()> {
        let fixup = subject.fixup(reference)?;
        let symbol = reference.symbol;
        if fixup.wants_cell && !self.cells.contains_key(&symbol) {
            let cell = self.take_cell();
            self.cells.insert(symbol, cell);
        } else if subject.is_linked(reference, fixup) && !self.link_of.contains_key(&symbol) {
            let stub = self.take(Area::Code, STUB_SIZE as u64, STUB_SIZE as u64);
            let cell = self.take_cell();
            self.link_of.insert(symbol, self.links.len());
            self.links.push((symbol, stub, cell));
        }
        Ok(())
    }

    /// Finds the entries of an `.eh_frame` that lies at `base`, unless one is not as `mc` writes them.
    fn find_unwinding(&mut self, section: &Section<'_>, base: usize, subject: Subject<'_>) -> Option<()> {
        // Where the fields of an entry are.
        const COMMON: usize = 4;
        const START: usize = 8;
        const SIZE: usize = 12;
        const AUGMENTATION: usize = 16;
        let machine = &subject.processor.target.tables.machine;
        let number = |at: usize, size: usize| Some(machine.data_order.read(section.bytes.get(at..at + size)?) as usize);
        let distance = machine.object.relative_32?.elf_type;
        let address = machine.object.absolute(machine.address_size)?.elf_type;
        let mut entry = 0;
        while let Some(length) = number(entry, 4).filter(|&length| length != 0) {
            let end = entry + 4 + length;
            let pointer = |field: usize| {
                let index = section.references.binary_search_by_key(&(entry + field), |each| each.offset as usize);
                let reference = &section.references[index.ok()?];
                let place = self.place(subject.object, reference.symbol)?;
                let place = Place { offset: place.offset.checked_add_signed(reference.addend as isize)?, ..place };
                let elf_type = reference.relocation.elf_type;
                [distance, address].contains(&elf_type).then_some((place, elf_type == distance))
            };
            if let to_common @ 1.. = number(entry + COMMON, 4)? {
                let (Place { area: Area::Code, offset: start }, true) = pointer(START)? else { return None };
                let code = start..start + number(entry + SIZE, 4)?;
                let augmentation = number(entry + AUGMENTATION, 1)?;
                let exceptions = if augmentation == 0 { None } else { Some(pointer(AUGMENTATION + 1)?) };
                let rules = base + entry + AUGMENTATION + 1 + augmentation..base + end;
                let common = base + (entry + COMMON).checked_sub(to_common)?;
                if code.end > self.sizes[Area::Code as usize] || end > section.bytes.len() {
                    return None;
                } else if !code.is_empty() {
                    self.unwinding.push(Unwinding { code, common, rules, exceptions });
                }
            }
            entry = end;
        }
        Some(())
    }

    /// Where a symbol that the object defines is.
    pub fn place(&self, object: &Object<'_>, id: SymbolId) -> Option<Place> {
        let symbol = &object.symbols[id];
        let Some(section) = symbol.section else { return self.commons.get(&id).copied() };
        let start = self.sections[section].unwrap_or(Place { area: Area::Constants, offset: 0 });
        Some(Place { offset: start.offset.wrapping_add(symbol.value as usize), ..start })
    }

    pub fn classes(&self) -> [Class; 3] {
        Area::ALL.map(|area| {
            let functions = if area == Area::Code { &self.unwinding[..] } else { &[] };
            let is_spread = functions.iter().any(|function| function.code.start != 0);
            Class::new(self.sizes[area as usize], self.alignments[area as usize], functions.len(), is_spread)
        })
    }
}
