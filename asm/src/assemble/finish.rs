//! From a pass that is laid out to an object: its symbols, its relocations, and its unwind and line data.

use super::data::check_fits;
use super::evaluate::{Address, Evaluator, Sum};
use super::fault::{Error, Origin, Result, show};
use super::layout::Laid;
use super::line_program::{self, Sequence};
use super::pass::{Filling, Hole, Pass, Procedure};
use super::sections::{self, Contents, Place};
use super::symbols::{Binding, Definition, ExpressionId, SymbolId};
use object::elf;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::GlobalId;
use tablesmith_isa::relocation::Relocation;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::object::frames::{Common, Frame, Pointer, Purpose};
use tablesmith_mc::object::{self as made, Object, ObjectSymbol, Reference, SectionId, SymbolKind, holds_addend};
use tablesmith_mc::section::{self, SectionKey};
use tablesmith_mc::symbol::{Linkage, Visibility};

/// What a text has become.
pub struct Assembled<'a> {
    pub object: Object<'a>,
    pub warnings: Vec<Error>,
    source_name: Option<Vec<u8>>,
    symbols: FxHashMap<Rc<[u8]>, SymbolId>,
}

impl Assembled<'_> {
    /// The ELF file.
    pub fn write(&self) -> Vec<u8> {
        self.object.write_as_it_is(self.source_name.as_deref())
    }

    /// The section and the offset of a label, even of one that the symbol table leaves out.
    pub fn place_of(&self, name: &[u8]) -> Option<(SectionId, u64)> {
        let symbol = &self.object.symbols[made::SymbolId(self.symbols.get(name)?.0)];
        Some((symbol.section?, symbol.value))
    }
}

/// The pass's symbols come first among the object's, under their own numbers.
struct Finisher<'f, 'a> {
    pass: &'f Pass<'f>,
    laid: &'f Laid,
    evaluator: Evaluator<'f>,
    object: Object<'a>,
    sections: IdVec<sections::SectionId, SectionId>,
    /// The symbol for relocations of plain numbers.
    zero: Option<made::SymbolId>,
}

pub(super) fn finish<'a>(machine: &'a Machine<'static>, pass: &mut Pass<'_>, mut laid: Laid) -> Result<Assembled<'a>> {
    let contents = std::mem::take(&mut laid.contents);
    let distance = |to, from| laid.distance(to, from);
    let evaluator = Evaluator { distance: &distance, ..pass.evaluator() };
    let mut finisher = Finisher {
        pass,
        laid: &laid,
        evaluator,
        object: Object::bare(machine),
        sections: IdVec::default(),
        zero: None,
    };
    finisher.object.symbols.resize(pass.symbols.all.len(), ObjectSymbol::default());
    finisher.add_sections(contents);
    pass.symbols.all.ids().try_for_each(|id| finisher.add_symbol(id))?;
    finisher.link_sections()?;
    pass.holes.iter().try_for_each(|hole| finisher.fill(hole))?;
    finisher.add_frames()?;
    finisher.add_lines();
    finisher.add_versions();
    finisher.add_mapping_symbols();
    let mut object = finisher.object;
    object.add_machine_sections();
    for section in object.sections.iter_mut() {
        section.references.sort_by_key(|reference| reference.offset);
    }
    let warnings = pass.warnings.drain(..).map(|warning| pass.sources.locate(warning)).collect();
    Ok(Assembled {
        object,
        warnings,
        source_name: pass.source_name.take(),
        symbols: std::mem::take(&mut pass.symbols.ids),
    })
}

impl Finisher<'_, '_> {
    fn add_sections(&mut self, mut contents: IdVec<sections::SectionId, (Vec<u8>, u64)>) {
        for (own, (bytes, size)) in self.pass.sections.all.iter().zip(contents.drain(..)) {
            let sections::Section { identity, kind, align, .. } = own;
            let id = self.object.section(SectionKey {
                name: identity.name.clone().into(),
                contents: section::Contents::with(
                    &identity.name,
                    kind.elf_type,
                    kind.flags & !elf::SHF_GNU_RETAIN.0,
                    kind.entry_size,
                ),
                comdat: identity.group.clone().map(Into::into),
                keeps_copies: identity.keeps_copies,
                link: None,
                is_retained: kind.has(elf::SHF_GNU_RETAIN),
                owner: (identity.unique.is_some() || identity.link.is_some())
                    .then_some(GlobalId(self.sections.len() as u32)),
            });
            let section = &mut self.object.sections[id];
            section.bytes = bytes;
            section.size = size;
            section.align = *align;
            self.sections.add(id);
        }
    }

    fn link_sections(&mut self) -> Result {
        for (own, &id) in self.pass.sections.all.iter().zip(self.sections.iter()) {
            let Some(name) = &own.identity.link else { continue };
            let of_symbol = self
                .pass
                .symbols
                .ids
                .get(&**name)
                .and_then(|symbol| self.object.symbols[made::SymbolId(symbol.0)].section);
            let link = of_symbol
                .or_else(|| self.object.sections.ids().find(|&other| self.object.sections[other].key.name == *name));
            self.object.sections[id].link =
                Some(link.ok_or_else(|| own.origin.fault(format!("{} is in no section", show(name))))?);
        }
        Ok(())
    }

    fn section_of(&self, place: Place) -> SectionId {
        self.sections[self.laid.section(place)]
    }

    /// The section and the offset of an address that this file defines.
    fn locate(&self, address: Address) -> Option<(SectionId, u64)> {
        address
            .place
            .map(|(place, distance)| (self.section_of(place), self.laid.offset(place).wrapping_add_signed(distance)))
    }

    fn evaluate(&self, expression: ExpressionId, origin: Origin) -> Result<Sum> {
        self.evaluator.evaluate(expression).map_err(|problem| origin.fault(problem.message()))
    }

    fn add_symbol(&mut self, id: SymbolId) -> Result {
        let own = &self.pass.symbols.all[id];
        let mut symbol = ObjectSymbol {
            name: own.name.to_vec().into(),
            kind: own.kind,
            linkage: match own.binding {
                _ if own.is_local() => Linkage::Internal,
                Binding::Weak | Binding::WeakReference => Linkage::Weak,
                _ => Linkage::External,
            },
            visibility: own.visibility,
            is_unique: own.binding == Binding::Unique,
            other: own.other,
            is_needed: !own.is_temporary || matches!(own.binding, Binding::Global | Binding::Weak),
            ..ObjectSymbol::default()
        };
        let mut size = own.size;
        match (own.definition, self.evaluator.symbol(id).map_err(|problem| own.origin.fault(problem.message()))?) {
            (Definition::None, _) => {
                symbol.is_needed =
                    matches!(own.binding, Binding::Global | Binding::Weak) || own.visibility != Visibility::Default;
            }
            (Definition::Common { align, .. }, _) => {
                symbol.linkage = Linkage::Common;
                symbol.value = align.into();
            }
            (_, sum) if let Some(number) = sum.as_number() => {
                symbol.is_absolute = true;
                symbol.value = number as u64;
            }
            (
                _,
                Sum {
                    plus: Some(address @ Address { place: Some((place, _)), .. }), minus: None, modifier: None, ..
                },
            ) => {
                (symbol.section, symbol.value) =
                    self.locate(address).map_or((None, 0), |(section, offset)| (Some(section), offset));
                if let Some(original) = self.original_of(id).map(|original| &self.pass.symbols.all[original]) {
                    symbol.kind = if own.kind == SymbolKind::Plain { original.kind } else { own.kind };
                    size = size.or(original.size);
                }
                if self.pass.sections.section_of(place.part).kind.has(elf::SHF_TLS) {
                    symbol.kind = SymbolKind::ThreadLocal;
                }
            }
            // Whatever names it gets its value instead.
            _ if own.is_local() => symbol.is_needed = false,
            _ => {
                return Err(own.origin.fault(format!(
                    "{} is global, so its value must be a number or a place in this file",
                    show(&own.name)
                )));
            }
        }
        if let Some((expression, origin)) = size {
            symbol.size = self
                .evaluate(expression, origin)?
                .as_number()
                .ok_or_else(|| origin.fault("a size must come to a number"))? as u64;
        }
        self.object.symbols[made::SymbolId(id.0)] = symbol;
        Ok(())
    }

    /// The label that a symbol is defined from, whose type and size it takes.
    fn original_of(&self, mut id: SymbolId) -> Option<SymbolId> {
        let mut original = None;
        // The symbol has a value, so this ends.
        while let Definition::Variable(value) = self.pass.symbols.all[id].definition {
            id = self.evaluator.evaluate(value).ok()?.plus?.symbol?;
            original = Some(id);
        }
        original
    }

    fn fill(&mut self, hole: &Hole) -> Result {
        let sum = self.evaluate(hole.expression, hole.origin)?;
        let section = self.section_of(hole.place);
        let offset = self.laid.offset(hole.place);
        let (relocation, bias) = match hole.filling {
            Filling::Data(size) => return self.fill_data(sum, section, offset, size, hole.origin),
            _ if sum.minus.is_some() => {
                return Err(hole.origin.fault("a distance here must be between places of one section"));
            }
            Filling::Field(relocation, bias) => (relocation, bias),
            Filling::Stated(_) if offset > self.object.sections[section].size => {
                return Err(hole.origin.fault("this is past the end of the section"));
            }
            Filling::Stated(relocation) => (relocation, 0),
        };
        let addend = sum.number.wrapping_add(bias);
        let is_field = matches!(hole.filling, Filling::Field(..));
        let near = sum
            .plus
            .filter(|&address| is_field && relocation.is_plain_distance && self.pass.is_final(address))
            .and_then(|address| self.locate(address));
        if let Some((_, target)) = near.filter(|near| near.0 == section) {
            let value = relocation.value((target as i64).wrapping_add(addend), offset as i64);
            if relocation.holds(value) {
                relocation.apply(value, &mut self.object.sections[section].bytes[offset as usize..]);
                return Ok(());
            }
        }
        let (symbol, addend) = self.target(sum.plus, addend, relocation, relocation.is_plain_distance, hole.origin)?;
        self.refer(section, Reference { offset, relocation, symbol, addend }, hole.origin)
    }

    fn refer(&mut self, section: SectionId, reference: Reference, origin: Origin) -> Result {
        if !holds_addend(self.pass.machine, reference.relocation, reference.addend) {
            let name = reference.relocation.name;
            return Err(origin.fault(format!("the bits of `{name}` cannot hold the addend {}", reference.addend)));
        }
        self.object.refer(section, reference);
        Ok(())
    }

    fn fill_data(&mut self, sum: Sum, section: SectionId, offset: u64, size: u8, origin: Origin) -> Result {
        let machine = self.pass.machine;
        if let Some(number) = sum.as_number() {
            check_fits(number, size, origin)?;
            machine
                .data_order
                .merge(&mut self.object.sections[section].bytes[offset as usize..][..size.into()], number as u64);
            return Ok(());
        }
        let find = |is_relative: bool| {
            let usual = if is_relative { machine.object.relative(size) } else { machine.object.absolute(size) };
            let stated =
                machine.language.data.iter().filter(|data| data.size == size && data.is_relative == is_relative);
            usual
                .into_iter()
                .chain(stated.map(|data| data.relocation))
                .find_map(|relocation| relocation.for_modifier(sum.modifier))
        };
        let from = sum.minus.and_then(|address| self.locate(address)).filter(|from| from.0 == section);
        let parts = match (sum.minus, from) {
            (None, _) => find(false).map(|relocation| vec![(relocation, sum.plus, sum.number)]),
            (_, Some((_, from))) if let Some(relocation) = find(true) => {
                Some(vec![(relocation, sum.plus, sum.number.wrapping_add(offset.wrapping_sub(from) as i64))])
            }
            (minus, _) => {
                let pair = machine.object.difference(size).filter(|_| sum.modifier.is_none());
                pair.map(|pair| vec![(pair.add, sum.plus, sum.number), (pair.subtract, minus, 0)])
            }
        };
        let Some(parts) = parts else {
            [sum.plus, sum.minus]
                .into_iter()
                .flatten()
                .try_for_each(|address| self.check_is_defined(address, origin))?;
            let what = if sum.minus.is_some() { "such a distance" } else { "such an address" };
            return Err(origin.fault(format!("the target has no relocation for {what} in {} bits", 8 * size)));
        };
        for (relocation, address, addend) in parts {
            let (symbol, addend) = self.target(address, addend, relocation, sum.modifier.is_none(), origin)?;
            self.refer(section, Reference { offset, relocation, symbol, addend }, origin)?;
        }
        Ok(())
    }

    fn check_is_defined(&self, address: Address, origin: Origin) -> Result {
        match address.symbol.map(|id| &self.pass.symbols.all[id]) {
            Some(symbol)
                if symbol.definition == Definition::None
                    && (symbol.is_temporary || symbol.binding == Binding::Local) =>
            {
                Err(origin.fault(format!("the local label {} is not defined", show(&symbol.name))))
            }
            _ => Ok(()),
        }
    }

    /// The symbol and the addend for a relocation. If `is_plain`, that takes only the address of its symbol.
    fn target(
        &mut self,
        address: Option<Address>,
        addend: i64,
        relocation: &Relocation<'_>,
        is_plain: bool,
        origin: Origin,
    ) -> Result<(made::SymbolId, i64)> {
        let Some(address) = address else {
            let zero = ObjectSymbol { linkage: Linkage::Internal, is_absolute: true, ..ObjectSymbol::default() };
            return Ok((*self.zero.get_or_insert_with(|| self.object.symbols.add(zero)), addend));
        };
        self.check_is_defined(address, origin)?;
        let place = self.locate(address);
        // A linker moves the entries that it merges one by one, so only a symbol says which is meant.
        let moves_as_one = |(place, _): (Place, i64)| {
            !self.pass.sections.section_of(place.part).kind.has(elf::SHF_MERGE | elf::SHF_TLS)
        };
        let machine = self.pass.machine;
        let kind = address.symbol.map(|SymbolId(number)| self.object.symbols[made::SymbolId(number)].kind);
        let is_function = kind == Some(SymbolKind::Function);
        let by_section = is_plain
            && self.pass.is_final(address)
            && address.place.is_some_and(moves_as_one)
            && !(is_function && machine.object.function_mark != 0)
            && place.is_some_and(|(_, offset)| holds_addend(machine, relocation, addend.wrapping_add(offset as i64)));
        Ok(match (address.symbol, place) {
            (_, Some((section, offset))) if by_section => {
                (self.object.sections[section].symbol, addend.wrapping_add(offset as i64))
            }
            (Some(SymbolId(number)), _) => {
                let symbol = &mut self.object.symbols[made::SymbolId(number)];
                if relocation.is_thread_local && symbol.section.is_none() {
                    symbol.kind = SymbolKind::ThreadLocal;
                }
                (made::SymbolId(number), addend)
            }
            (None, place) => {
                let (section, offset) = place.expect("an address has a symbol or a place");
                (self.object.label(".Lhere", section, offset), addend)
            }
        })
    }

    fn add_frames(&mut self) -> Result {
        let frames = self.pass.procedures.iter().map(|procedure| self.frame(procedure)).collect::<Result<Vec<_>>>()?;
        for (is_wanted, purpose) in self.pass.frame_sections.into_iter().zip([Purpose::Exceptions, Purpose::Debugging])
        {
            if is_wanted {
                self.object.add_frames(self.pass.machine.language.at_entry, &frames, purpose);
            }
        }
        Ok(())
    }

    fn frame(&mut self, procedure: &Procedure) -> Result<Frame> {
        let Procedure { start, origin, return_address, is_signal, is_simple, letter, .. } = *procedure;
        let end = procedure.end.ok_or_else(|| origin.fault("this has no `.cfi_endproc`"))?;
        let mut pointer = |(encoding, expression)| {
            let sum = self.evaluate(expression, origin)?;
            if sum.minus.is_some() || sum.modifier.is_some() {
                return Err(origin.fault("the personality and the table of this procedure must be plain addresses"));
            }
            let (symbol, addend) =
                self.target(sum.plus, sum.number, self.pass.machine.object.absolute_32, true, origin)?;
            Ok(Pointer { encoding, symbol, addend })
        };
        let personality = procedure.personality.map(&mut pointer).transpose()?;
        let table = procedure.table.map(pointer).transpose()?;
        let first = self.laid.offset(start);
        let from_start = |place| (self.laid.offset(place) - first).min(u32::MAX.into()) as u32;
        Ok(Frame {
            start: (self.object.sections[self.section_of(start)].symbol, first as i64),
            size: from_start(end),
            rules: procedure.rules.iter().map(|&(place, rule)| (from_start(place), rule)).collect(),
            common: Common { personality, return_address, is_signal, is_simple, letter },
            table,
        })
    }

    fn add_lines(&mut self) {
        let lines = &self.pass.lines;
        let key = SectionKey::plain(".debug_line", section::Contents::UNLOADED);
        let is_awaited = self.object.sections.iter().any(|section| section.key == key && section.size == 0);
        if lines.rows.is_empty() && (lines.files.is_empty() || !is_awaited) {
            return;
        }
        let mut by_section = BTreeMap::<_, Vec<_>>::new();
        for &(place, row) in &lines.rows {
            by_section.entry(self.section_of(place)).or_default().push((self.laid.offset(place), row));
        }
        let sequence = |(id, mut rows): (SectionId, Vec<(u64, _)>)| {
            rows.sort_by_key(|row| row.0);
            Sequence { section: self.object.sections[id].symbol, size: self.object.sections[id].size, rows }
        };
        let sequences: Vec<_> = by_section.into_iter().map(sequence).collect();
        let (bytes, references) = line_program::write(self.pass.machine, &lines.files, &sequences);
        let section = self.object.section(key);
        let start = self.object.append(section, &bytes, bytes.len() as u64, 1);
        for reference in references {
            self.object.refer(section, Reference { offset: start + reference.offset, ..reference });
        }
    }

    fn add_versions(&mut self) {
        for (SymbolId(number), name, replaces) in &self.pass.versions {
            let original = &mut self.object.symbols[made::SymbolId(*number)];
            let is_defined = original.section.is_some() || original.is_absolute;
            let mut name = name.clone();
            // Three marks are two for a definition, and else one.
            if let Some(marks) = memchr::memmem::find(&name, b"@@@") {
                name.drain(marks..marks + if is_defined { 1 } else { 2 });
            }
            if *replaces || !is_defined {
                original.name = name.into();
            } else {
                let versioned = ObjectSymbol { name: name.into(), is_needed: true, ..original.clone() };
                self.object.symbols.add(versioned);
            }
        }
    }

    fn add_mapping_symbols(&mut self) {
        let format = &self.pass.machine.object;
        for part in self.pass.sections.parts.iter() {
            let kind = self.pass.sections.all[part.section].kind;
            if kind.has(elf::SHF_ALLOC) && !kind.has(elf::SHF_TLS) && !kind.is_zeros() {
                for &(place, contents) in &part.changes {
                    let name = if contents == Contents::Code { format.code_symbol } else { format.data_symbol };
                    self.object.mark(name, self.section_of(place), self.laid.offset(place));
                }
            }
        }
    }
}
