//! Fills in the relocations of sections that have their addresses.

use crate::elf::{PT_TLS, store};
use crate::error::{Error, Faults};
use crate::program::{Definition, Program, Reference, Section, SectionId, SymbolId};
use crate::rules::{Rule, Rules};
use crate::segments::Segment;
use crate::tables::Tables;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::linking::{Action, Fill, Number, Update};
use tablesmith_mc::fields::{self, Misfit};

pub struct Relocator<'r, 'd> {
    program: &'r Program<'d>,
    rules: &'r Rules,
    tables: &'r Tables,
    /// The start of the thread-local variables, and the thread pointer that goes with that.
    thread_block: u64,
    thread_pointer: u64,
}

/// What the numbers of a relocation read.
#[derive(Clone, Copy)]
struct Site {
    symbol: u64,
    place: u64,
    entry: u64,
    thread_pointer: u64,
}

enum Failure {
    Misfit(Misfit),
    /// The end of a sentence about the relocation.
    Other(&'static str),
}

/// What debug data has for the address of something that is left out. In some lists, two zeros would be the end.
fn tombstone(section: &Section<'_>) -> u64 {
    matches!(section.name, b".debug_loc" | b".debug_ranges").into()
}

impl<'r, 'd> Relocator<'r, 'd> {
    pub fn new(program: &'r Program<'d>, rules: &'r Rules, tables: &'r Tables, segments: &[Segment]) -> Self {
        let thread = segments.iter().find(|segment| segment.kind == PT_TLS);
        let thread_locals = program.machine.language.linking.thread_locals;
        Self {
            program,
            rules,
            tables,
            thread_block: thread.map_or(0, |own| own.address),
            thread_pointer: thread.map_or(0, |own| thread_locals.pointer(own.address, own.size, own.alignment)),
        }
    }

    /// Fills in a copy of the bytes of a section.
    pub fn section(&self, id: SectionId, bytes: &mut [u8], faults: &mut Faults) {
        if id == self.tables.offsets {
            self.write_entries(bytes);
        }
        let section = &self.program.sections[id];
        for reference in &section.references {
            if let Some((rule, fill)) = self.filling(reference)
                && let Err(failure) = self.fill(section, reference, rule, fill, &mut bytes[reference.offset as usize..])
            {
                faults.add(|| self.explain(id, reference, failure));
            }
        }
    }

    fn filling(&self, reference: &Reference) -> Option<(&'r Rule, &'static Fill<'static>)> {
        let rule = self.rules.get(reference.elf_type)?;
        if let Action::Fill(fill) = rule.action { Some((rule, fill)) } else { None }
    }

    fn write_entries(&self, table: &mut [u8]) {
        let machine = self.program.machine;
        for (&(symbol, kind), &offset) in &self.tables.entries {
            let entry = &self.rules.entries[kind];
            let is_thread_local = entry.holds.count(|part| *part == Number::ThreadPointer) > 0;
            let symbol = self.program.address(symbol).unwrap_or(self.absent(is_thread_local));
            let site = Site { symbol, place: 0, entry: 0, thread_pointer: self.thread_pointer };
            let numbers = entry.first_words.iter().map(|&word| word as u64).chain([self.value(entry.holds, &site)]);
            for (place, number) in table[offset as usize..].chunks_mut(machine.address_size.into()).zip(numbers) {
                store(machine.data_order, place, number);
            }
        }
    }

    /// The address of a weak symbol that nothing defines.
    fn absent(&self, is_thread_local: bool) -> u64 {
        if is_thread_local { self.thread_pointer } else { 0 }
    }

    fn evaluate(&self, number: &Number<'_>, site: &Site) -> Int {
        let read = |leaf: &Number<'_>| match *leaf {
            Number::Place => site.place,
            Number::ThreadPointer => site.thread_pointer,
            Number::Entry(_) => site.entry,
            Number::Named(name) => self.program.find(name).and_then(|id| self.program.address(id)).unwrap_or(0),
            _ => site.symbol,
        };
        number.evaluate(&|leaf| Int::new(8 * u32::from(self.program.machine.address_size), read(leaf).into()))
    }

    fn value(&self, number: &Number<'_>, site: &Site) -> u64 {
        self.evaluate(number, site).unsigned() as u64
    }

    /// The site of a relocation, with what that refers to as its symbol.
    fn referred(&self, section: &Section<'_>, reference: &Reference, rule: &Rule, fill: &Fill<'_>) -> Site {
        let symbol = match self.program.address(reference.symbol) {
            Some(address) => address.wrapping_add_signed(reference.addend),
            None if !section.is_loaded() => tombstone(section),
            None => self.absent(rule.reads_thread_pointer).wrapping_add_signed(reference.addend),
        };
        // An entry is for the symbol alone, and the addend counts from the entry.
        let entry = rule.entry.map_or(0, |kind| {
            let offset = self.tables.entries[&(reference.symbol, kind)];
            (self.program.sections[self.tables.offsets].address + offset).wrapping_add_signed(reference.addend)
        });
        // A debugger wants the offset of a variable in its block.
        let thread_pointer = if section.is_loaded() { self.thread_pointer } else { self.thread_block };
        let site = Site { symbol, place: section.address + reference.offset, entry, thread_pointer };
        if matches!(fill.refers, Number::Symbol) {
            site
        } else {
            Site { symbol: self.value(&fill.refers, &site), ..site }
        }
    }

    /// The same for the relocation at a label.
    fn partner(&self, label: SymbolId) -> Option<Site> {
        let Definition::In(section, offset) = self.program.symbols[label].definition else { return None };
        let section = Some(&self.program.sections[section]).filter(|section| section.is_live)?;
        let first = section.references.partition_point(|reference| reference.offset < offset);
        let reference = section.references.get(first).filter(|reference| reference.offset == offset)?;
        let (rule, fill) = self.filling(reference).filter(|each| !each.1.has_partner)?;
        Some(self.referred(section, reference, rule, fill))
    }

    fn fill(
        &self,
        section: &Section<'_>,
        reference: &Reference,
        rule: &Rule,
        fill: &Fill<'_>,
        place: &mut [u8],
    ) -> Result<(), Failure> {
        let site = match fill.has_partner {
            true => self.partner(reference.symbol).ok_or(Failure::Other("needs another relocation at that label"))?,
            false => self.referred(section, reference, rule, fill),
        };
        if !site.symbol.is_multiple_of(fill.multiple.into()) {
            return Err(Failure::Misfit(Misfit::Misaligned(fill.multiple.into())));
        }
        let mut number = self.evaluate(&fill.number, &site);
        if let Some(own) = fill.if_absent.filter(|_| self.program.symbols[reference.symbol].is_undefined()) {
            number = Int::from_signed(number.bits(), own.into());
        }
        let updated = |old: i64| match fill.update {
            Update::Set => number.signed() as i64,
            Update::Add => old.wrapping_add(number.signed() as i64),
            Update::Subtract => old.wrapping_sub(number.signed() as i64),
        };
        if fill.is_leb128 {
            return fields::change_leb128(place, updated).ok_or(Failure::Other("is on a number that never ends"));
        }
        let words = self.rules.words(rule, reference.elf_type, place).map_err(Failure::Other)?;
        fields::check(&words, number, fill.range).map_err(Failure::Misfit)?;
        let old = if fill.update == Update::Set { None } else { fields::held(&words, place) };
        words.iter().for_each(|word| word.write(place, updated(old.unwrap_or(0))));
        Ok(())
    }

    fn explain(&self, id: SectionId, reference: &Reference, failure: Failure) -> Error {
        let program = self.program;
        let cause = match failure {
            Failure::Other(cause) => cause.to_owned(),
            Failure::Misfit(Misfit::Misaligned(step)) => format!("needs a multiple of {step}"),
            Failure::Misfit(Misfit::OutOfRange(value, least, greatest)) => {
                format!("is out of range: {value} is not from {least} to {greatest}")
            }
        };
        let name = program.symbol_name(reference.symbol);
        let cause = format!("relocation {} to `{name}` {cause}", self.rules.name(reference.elf_type));
        let fault = program.fault(id, reference.offset, cause);
        match (program.address(reference.symbol), program.section_of(reference.symbol)) {
            (Some(address), Some(own)) => {
                fault.note(format!("`{name}` is at {address:#x}, in {}", program.section_name(own)))
            }
            (Some(address), None) => fault.note(format!("`{name}` is {address:#x}")),
            (None, _) => fault,
        }
    }
}
