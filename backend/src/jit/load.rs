//! Relocates an object into a room of the heap.

use super::chunk::{Area, Zone};
use super::heap::{Room, Writer};
use super::host;
use super::link::{Call, Link};
use super::plan::{Place, Plan, Subject, Unwinding};
use super::processor::{Fixup, Site};
use super::unwind::{Described, ExceptionTable};
use crate::environment::Resolver;
use crate::error::{Fault, Result};
use crate::ir::module::{Binding, FirstCallee, Linkage};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::io;
use tablesmith_mc::object::{Object, Reference, Section, SectionId, SymbolId};

pub(super) fn memory_fault(error: io::Error) -> Fault {
    Fault::new(0, format!("cannot put the code into memory: {error}"))
}

/// An object in memory. Its code is flushed, but not settled.
pub(super) struct Placed {
    pub room: Room,
    plan: Plan,
    /// Each with its callee, which its calls reach through the stub.
    pub links: Vec<(Link, usize)>,
}

impl Placed {
    pub fn load(subject: Subject<'_>, resolver: &Resolver<'_>, zone: Zone) -> Result<Self> {
        let plan = Plan::of(subject)?;
        let room = Room::new(plan.classes(), zone).map_err(memory_fault)?;
        let mut loader = Loader { subject, resolver, placed: Self { room, plan, links: Vec::new() } };
        loader.write_cells_and_stubs()?;
        for id in subject.object.sections.ids() {
            loader.write_section(id)?;
        }
        let placed = loader.placed;
        placed.room.describe(placed.plan.unwinding.iter().map(|function| placed.described(function)));
        host::flush(placed.room.range(Area::Code));
        Ok(placed)
    }

    fn at(&self, place: Place) -> usize {
        self.room.start(place.area).wrapping_add(place.offset)
    }

    /// The address of a symbol that the object defines.
    pub fn address(&self, object: &Object<'_>, symbol: SymbolId) -> Option<usize> {
        self.plan.place(object, symbol).map(|place| self.at(place))
    }

    /// The relocated bytes of a section among the constants, or none.
    pub fn constant_bytes(&self, object: &Object<'_>, section: SectionId) -> &[u8] {
        let Some(place) = self.plan.sections[section].filter(|place| place.area == Area::Constants) else { return &[] };
        // SAFETY: they are part of the room, and never written again.
        unsafe { std::slice::from_raw_parts(self.at(place) as *const u8, object.sections[section].size as usize) }
    }

    /// The same for the first section of a name.
    pub fn named_bytes(&self, object: &Object<'_>, name: &[u8]) -> &[u8] {
        let section = object.sections.ids().find(|&id| *object.sections[id].key.name == *name);
        section.map_or(&[], |section| self.constant_bytes(object, section))
    }

    fn described(&self, function: &Unwinding) -> Described {
        let code = self.room.start(Area::Code);
        let constants = self.room.start(Area::Constants);
        let table = |(place, is_distance)| ExceptionTable { address: self.at(place), is_distance };
        Described {
            code: code + function.code.start..code + function.code.end,
            common: constants + function.common,
            rules: constants + function.rules.start..constants + function.rules.end,
            exceptions: function.exceptions.map(table),
        }
    }
}

struct Loader<'a> {
    subject: Subject<'a>,
    resolver: &'a Resolver<'a>,
    placed: Placed,
}

impl Loader<'_> {
    fn write(&self, place: Place, bytes: &[u8]) -> Result<()> {
        // SAFETY: the plan has given them room there, and no one knows of the room yet.
        unsafe { Writer::new().copy(self.placed.at(place), bytes) }.map_err(memory_fault)
    }

    /// What a symbol means to the code.
    fn value(&self, id: SymbolId) -> Result<usize> {
        match self.subject.binding(id) {
            Binding::Fixed(address)
            | Binding::Entry(address)
            | Binding::Patchable { first: FirstCallee::Address(address), .. } => return Ok(address),
            Binding::Patchable { first: FirstCallee::Global(global), .. } => return self.value(global.into()),
            Binding::ThreadLocal { .. } => {
                return Err(self.subject.fault(id, |name| format!("`{name}` has another address in each thread")));
            }
            Binding::Usual => {}
        }
        let symbol = &self.subject.object.symbols[id];
        self.placed
            .address(self.subject.object, id)
            .or(symbol.is_absolute.then_some(symbol.value as usize))
            .or_else(|| (self.resolver)(&String::from_utf8_lossy(&symbol.name)))
            .or((symbol.linkage == Linkage::Weak).then_some(0))
            .ok_or_else(|| self.subject.fault(id, |name| format!("`{name}` is not defined, here or in this process")))
    }

    fn write_cells_and_stubs(&mut self) -> Result<()> {
        let mut cells: Vec<_> = self.placed.plan.cells.iter().collect();
        // The first undefined symbol is the same in every run.
        cells.sort_unstable_by_key(|(_, cell)| cell.offset);
        for (&symbol, &cell) in cells {
            self.write(cell, &self.value(symbol)?.to_ne_bytes())?;
        }
        for &(symbol, stub, cell) in &self.placed.plan.links {
            let id = if let Binding::Patchable { id, .. } = self.subject.binding(symbol) { Some(id) } else { None };
            let link = Link { stub: self.placed.at(stub), cell: self.placed.at(cell), calls: Vec::new(), id };
            let callee = self.value(symbol)?;
            self.write(cell, &callee.to_ne_bytes())?;
            self.write(stub, &link.stub_code(self.subject.processor)?)?;
            self.placed.links.push((link, callee));
        }
        Ok(())
    }

    fn write_section(&mut self, id: SectionId) -> Result<()> {
        let Some(start) = self.placed.plan.sections[id] else { return Ok(()) };
        let section = &self.subject.object.sections[id];
        let mut bytes = Cow::from(&section.bytes);
        if !section.references.is_empty() || start.area == Area::Code && bytes.len() < section.size as usize {
            bytes.to_mut().resize(section.size as usize, 0);
        }
        let mut partners = FxHashMap::default();
        for reference in &section.references {
            let fixup = self.subject.fixup(reference)?;
            let site = match fixup.has_partner() {
                true => self.partner_site(section, start, reference, &mut partners)?,
                false => self.site(start, reference, fixup)?,
            };
            self.subject
                .processor
                .fill(fixup, site, &mut bytes.to_mut()[reference.offset as usize..])
                .map_err(|cause| self.subject.fault(reference.symbol, |name| format!("`{name}` {cause}")))?;
            if self.subject.is_linked(reference, fixup) {
                let (link, _) = &mut self.placed.links[self.placed.plan.link_of[&reference.symbol]];
                link.calls.push(Call { place: site.place, fixup, addend: reference.addend });
            }
        }
        self.write(start, &bytes)
    }

    fn site(&self, section: Place, reference: &Reference, fixup: &Fixup) -> Result<Site> {
        let Placed { plan, links, .. } = &self.placed;
        let address = if fixup.wants_cell {
            self.placed.at(plan.cells[&reference.symbol])
        } else if self.subject.is_linked(reference, fixup) {
            links[plan.link_of[&reference.symbol]].0.stub
        } else {
            self.value(reference.symbol)?
        };
        let place = self.placed.at(section) + reference.offset as usize;
        Ok(Site { leads_to: address.wrapping_add_signed(reference.addend as isize), place })
    }

    /// The site of the relocation that a reference's symbol labels. `by_place` keeps the section's, once it is needed.
    fn partner_site<'s>(
        &self,
        section: &'s Section<'_>,
        start: Place,
        reference: &Reference,
        by_place: &mut FxHashMap<usize, &'s Reference>,
    ) -> Result<Site> {
        if by_place.is_empty() {
            by_place.extend(section.references.iter().map(|each| (self.placed.at(start) + each.offset as usize, each)));
        }
        let Some(partner) = by_place.get(&self.value(reference.symbol)?) else {
            return Err(self.subject.fault(reference.symbol, |name| format!("`{name}` labels no relocation")));
        };
        self.site(start, partner, self.subject.fixup(partner)?)
    }
}
