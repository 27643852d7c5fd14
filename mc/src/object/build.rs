//! Gathers fragments and variables into sections, symbols and relocations.

use super::elf;
use super::frames::{self, Common, Frame, Pointer, Purpose};
use super::parts::{ObjectSymbol, Reference, Section, SectionId, SymbolId, SymbolKind};
use crate::data::{Data, Difference, Way};
use crate::fragment::{Fragment, Prefix};
use crate::id::IdVec;
use crate::layout::pad;
use crate::section::{Contents, Placement, SectionKey};
use crate::symbol::{Declaration, Linkage, Symbols};
use crate::unwind;
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::language::AtEntry;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{GlobalId, Symbol};

pub struct Object<'a> {
    machine: &'a Machine<'static>,
    names: &'a dyn Symbols,
    pub sections: IdVec<SectionId, Section<'a>>,
    pub symbols: IdVec<SymbolId, ObjectSymbol<'a>>,
    section_ids: FxHashMap<SectionKey<'a>, SectionId>,
    /// All functions share the pool entries that have the same bytes.
    constants: FxHashMap<&'a [u8], SymbolId>,
    library: FxHashMap<u32, SymbolId>,
    /// Those that wait for their symbols to be placed, with offsets from the start of the section.
    differences: Vec<(SectionId, Difference)>,
    /// The bytes in sections of code that are no instructions.
    data_in_code: Vec<(SectionId, Range<u64>)>,
    /// The no-ops between functions, by their size.
    paddings: FxHashMap<u64, Vec<u8>>,
}

struct NoSymbols;

impl Symbols for NoSymbols {
    fn count(&self) -> u32 {
        0
    }

    fn global(&self, _: GlobalId) -> Declaration<'_> {
        Declaration::default()
    }

    fn library(&self, _: u32) -> &str {
        ""
    }
}

fn declare(global: Declaration<'_>) -> ObjectSymbol<'_> {
    ObjectSymbol {
        name: global.spelling(),
        kind: if global.is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Plain },
        linkage: global.linkage,
        visibility: global.visibility,
        is_needed: global.is_defined && global.linkage != Linkage::Private,
        ..ObjectSymbol::default()
    }
}

impl<'a> Object<'a> {
    /// An object that declares all the globals, and has an empty `.text`.
    pub fn new(machine: &'a Machine<'static>, names: &'a dyn Symbols) -> Self {
        let mut object = Self {
            machine,
            names,
            sections: IdVec::default(),
            symbols: IdVec::default(),
            section_ids: FxHashMap::default(),
            constants: FxHashMap::default(),
            library: FxHashMap::default(),
            differences: Vec::new(),
            data_in_code: Vec::new(),
            paddings: FxHashMap::default(),
        };
        object.symbols.extend((0..names.count()).map(|id| declare(names.global(GlobalId(id)))));
        object.section(SectionKey::plain(".text", Contents::Code));
        object
    }

    /// An object without anything, for an assembler to fill.
    pub fn bare(machine: &'a Machine<'static>) -> Self {
        Self {
            sections: IdVec::default(),
            symbols: IdVec::default(),
            section_ids: FxHashMap::default(),
            ..Self::new(machine, &NoSymbols)
        }
    }

    pub fn add_function(&mut self, id: GlobalId, placement: Placement<'a>, fragment: &'a Fragment) {
        let text = self.section(placement.code);
        let size = fragment.bytes.len() as u64;
        let align = fragment.align.max(placement.align);
        if !fragment.prefix.is_empty() {
            self.add_prefix(text, &fragment.prefix, align);
        }
        let start = self.append(text, &fragment.bytes, size, align);
        self.define(id, Some(text), start, size, SymbolKind::Function);
        for &(global, offset) in &fragment.names {
            self.define(global, Some(text), start + u64::from(offset), 0, SymbolKind::Plain);
        }
        let mut tables = Vec::new();
        for table in &fragment.tables {
            let section = self.section(placement.jump_tables.clone());
            tables.push(self.add_jump_table(section, table, text, start));
        }
        for patch in &fragment.patches {
            let symbol = match patch.symbol {
                Symbol::Global(global) => global.into(),
                Symbol::Library(function) => self.library_symbol(function),
                Symbol::Constant(index) => self.constant(&fragment.constants[index as usize]),
                Symbol::Table(index) => tables[index as usize],
                Symbol::Label(offset) => self.label(".Llabel", text, start + u64::from(offset)),
                Symbol::Written(_) => unreachable!("an assembler relocates its own expressions"),
            };
            let offset = start + u64::from(patch.offset);
            self.refer(text, Reference { offset, relocation: patch.relocation, symbol, addend: patch.addend });
        }
        for bytes in &fragment.literals {
            self.note_data_in_code(text, start + u64::from(bytes.start)..start + u64::from(bytes.end));
        }
        for (offset, data) in &fragment.data {
            let first = start + u64::from(*offset);
            self.fill_data(text, first, data);
            self.note_data_in_code(text, first..first + data.size);
        }
    }

    fn add_prefix(&mut self, text: SectionId, prefix: &Prefix, align: u32) {
        let (_, nop) = Prefix::unit(self.machine);
        let room = prefix.room(align);
        let bytes = [&vec![0; room % nop.len()][..], &nop.repeat(room / nop.len()), &prefix.data].concat();
        let start = self.append(text, &bytes, bytes.len() as u64, align);
        self.note_data_in_code(text, start + room as u64..start + bytes.len() as u64);
    }

    /// Joins runs that touch, so that no two mapping symbols lie at one place.
    fn note_data_in_code(&mut self, section: SectionId, bytes: Range<u64>) {
        match self.data_in_code.last_mut() {
            Some((last_section, last)) if *last_section == section && last.end == bytes.start => last.end = bytes.end,
            _ if bytes.is_empty() => {}
            _ => self.data_in_code.push((section, bytes)),
        }
    }

    pub fn add_variable(&mut self, id: GlobalId, section: SectionKey<'a>, align: u32, data: &Data) {
        let section = self.section(section);
        // Even an empty variable has an address of its own.
        let start = self.append(section, &data.bytes, data.size.max(1), align);
        let kind = if self.names.global(id).is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Object };
        self.define(id, Some(section), start, data.size, kind);
        self.fill_data(section, start, data);
    }

    /// Adds a variable that the linker allocates.
    pub fn add_common(&mut self, id: GlobalId, size: u64, align: u32) {
        self.define(id, None, align.into(), size, SymbolKind::Object);
    }

    /// Defines a global as an offset from one that has been added.
    pub fn add_alias(&mut self, id: GlobalId, to: GlobalId, offset: i64) {
        let ObjectSymbol { section, value, size, kind, .. } = self.symbols[to.into()];
        let value = value.wrapping_add_signed(offset);
        let needs_kind =
            kind == SymbolKind::ThreadLocal || kind == SymbolKind::Function && self.machine.object.function_mark != 0;
        if self.symbols[id.into()].linkage == Linkage::Private && !needs_kind {
            // As a bare label it does not hide the real name from a debugger.
            self.define(id, section, value, 0, SymbolKind::Plain);
        } else {
            self.define(id, section, value, size.saturating_sub(offset as u64), kind);
        }
    }

    /// Defines a global as the function whose address a resolver returns. That has been added.
    pub fn add_indirect(&mut self, id: GlobalId, resolver: GlobalId) {
        let ObjectSymbol { section, value, size, .. } = self.symbols[resolver.into()];
        self.define(id, section, value, size, SymbolKind::Resolver);
    }

    /// Fills in or relocates the differences in data. All that they name must have been added.
    pub fn settle_differences(&mut self) {
        const DESCRIBED: &str = "a way is chosen only if the machine has its relocations";
        let format = &self.machine.object;
        for (section, difference) in std::mem::take(&mut self.differences) {
            let Difference { offset, size, addend, way, .. } = difference;
            let plus = difference.plus.into();
            let minus = difference.minus.into();
            let from = self.symbols[minus].address(format);
            match way {
                Way::Known => {
                    let value = self.symbols[plus].address(format).wrapping_sub(from).wrapping_add_signed(addend);
                    let end = offset as usize + usize::from(size);
                    let bytes = &mut self.sections[section].bytes;
                    bytes.resize(bytes.len().max(end), 0);
                    let word = &mut bytes[offset as usize..end];
                    word.fill(0);
                    self.machine.data_order.merge(word, value);
                }
                Way::FromPlace => {
                    let relocation = format.relative(size).expect(DESCRIBED);
                    let addend = addend.wrapping_add(offset.wrapping_sub(from) as i64);
                    self.refer(section, Reference { offset, relocation, symbol: plus, addend });
                }
                Way::Paired => {
                    let pair = format.difference(size).expect(DESCRIBED);
                    self.refer(section, Reference { offset, relocation: pair.add, symbol: plus, addend });
                    self.refer(section, Reference { offset, relocation: pair.subtract, symbol: minus, addend: 0 });
                }
            }
        }
    }

    /// Adds `.eh_frame`, for functions that have been added.
    pub fn add_unwind_data<'r>(&mut self, at_entry: AtEntry, functions: &[unwind::Description<'r>]) {
        let pointer = |encoding: gimli::DwEhPe, global: GlobalId| Pointer {
            encoding: encoding.0,
            symbol: global.into(),
            addend: 0,
        };
        let frame = |function: &unwind::Description<'r>| {
            let ObjectSymbol { section, value, .. } = self.symbols[function.function.into()];
            Frame {
                // A function's entry describes this copy of it, whichever the linker keeps.
                start: (self.sections[section.expect("the function has been added")].symbol, value as i64),
                size: function.size,
                // A rule after the last instruction describes nothing.
                rules: &function.rules[..function.rules.partition_point(|rule| rule.0 < function.size)],
                common: Common {
                    personality: function
                        .handlers
                        .map(|handlers| pointer(unwind::indirect(self.machine), handlers.personality)),
                    letter: function.letter,
                    ..Common::of(at_entry)
                },
                table: function.handlers.map(|handlers| pointer(unwind::direct(self.machine), handlers.table)),
            }
        };
        let frames: Vec<_> = functions.iter().map(frame).collect();
        self.add_frames(at_entry, &frames, Purpose::Exceptions);
    }

    /// Adds the section of unwind data for a purpose. Each pointer must have a relocation.
    pub fn add_frames(
        &mut self,
        at_entry: AtEntry,
        frames: &[Frame<impl AsRef<[(u32, unwind::Rule)]>>],
        purpose: Purpose,
    ) {
        if frames.is_empty() {
            return;
        }
        let section = self.section(purpose.section());
        let align = self.machine.address_size.into();
        let start = self.append(section, &[], 0, align);
        let own = (self.sections[section].symbol, start as i64);
        let (bytes, references) = frames::write(self.machine, at_entry, frames, purpose, own);
        self.append(section, &bytes, bytes.len() as u64, align);
        for reference in references {
            self.refer(section, Reference { offset: start + reference.offset, ..reference });
        }
    }

    /// The ELF file of a compiled module, with its mapping symbols and its note about the stack.
    pub fn write(mut self, source_name: Option<&[u8]>) -> Vec<u8> {
        self.settle_differences();
        for section in self.sections.iter_mut() {
            section.link = section.key.link.and_then(|global| self.symbols[global.into()].section);
        }
        self.add_mapping_symbols();
        self.add_machine_sections();
        self.section(SectionKey::stack_note());
        self.write_as_it_is(source_name)
    }

    pub fn write_as_it_is(&self, source_name: Option<&[u8]>) -> Vec<u8> {
        elf::write(self.machine, source_name, &self.sections, &self.symbols)
    }

    /// Adds those of the sections that every file of this machine has which this one lacks.
    pub fn add_machine_sections(&mut self) {
        for &(name, elf_type, bytes) in self.machine.object.sections {
            if self.sections.iter().all(|section| *section.key.name != *name.as_bytes()) {
                let section = self.section(SectionKey::plain(name, Contents::Note(elf_type)));
                self.append(section, bytes, bytes.len() as u64, 1);
            }
        }
    }

    /// Marks where code starts and where data does. A linker may join any sections, so each says it anew.
    fn add_mapping_symbols(&mut self) {
        let format = &self.machine.object;
        let data_in_code = std::mem::take(&mut self.data_in_code);
        for id in self.sections.ids() {
            match self.sections[id].key.contents {
                Contents::Code if data_in_code.iter().any(|(section, bytes)| *section == id && bytes.start == 0) => {}
                Contents::Code => self.mark(format.code_symbol, id, 0),
                // These never share a linked section with code.
                Contents::Zeros | Contents::ThreadLocal { .. } | Contents::Note(_) => {}
                _ => self.mark(format.data_symbol, id, 0),
            }
        }
        for (section, bytes) in data_in_code {
            self.mark(format.data_symbol, section, bytes.start);
            self.mark(format.code_symbol, section, bytes.end);
        }
    }

    /// Adds a mapping symbol, if the machine has one and some byte follows it.
    pub fn mark(&mut self, name: &'static str, section: SectionId, offset: u64) {
        if !name.is_empty() && offset < self.sections[section].size {
            let symbol = self.label(name, section, offset);
            self.symbols[symbol].is_needed = true;
        }
    }

    pub fn section(&mut self, key: SectionKey<'a>) -> SectionId {
        *self.section_ids.entry(key).or_insert_with_key(|key| {
            let symbol = self.symbols.add(ObjectSymbol {
                kind: SymbolKind::Section,
                linkage: Linkage::Internal,
                section: Some(self.sections.next_id()),
                ..ObjectSymbol::default()
            });
            let key = key.clone();
            self.sections.add(Section {
                key,
                bytes: Vec::new(),
                size: 0,
                align: 1,
                references: Vec::new(),
                symbol,
                link: None,
            })
        })
    }

    /// Appends `size` bytes that start with `bytes`, and returns their offset.
    pub fn append(&mut self, id: SectionId, bytes: &[u8], size: u64, align: u32) -> u64 {
        let section = &mut self.sections[id];
        let offset = section.size.next_multiple_of(align.into());
        if section.key.contents == Contents::Code && offset > section.size {
            let nops = self.paddings.entry(offset - section.size).or_insert_with_key(|&size| {
                let mut code = Code::default();
                pad(self.machine, size as usize, &mut code);
                code.bytes
            });
            section.bytes.extend_from_slice(nops);
        }
        if !bytes.is_empty() {
            section.bytes.resize(offset as usize, 0);
            section.bytes.extend_from_slice(bytes);
        }
        section.size = offset + size;
        section.align = section.align.max(align);
        offset
    }

    fn define(&mut self, id: GlobalId, section: Option<SectionId>, value: u64, size: u64, kind: SymbolKind) {
        let symbol = &mut self.symbols[id.into()];
        symbol.section = section;
        symbol.value = value;
        symbol.size = size;
        symbol.kind = kind;
    }

    /// A symbol for a place that has none. Relocations name these rather than the section with an addend, which
    /// would not survive the merging of constants, nor find the partner of a paired relocation.
    pub fn label(&mut self, name: &'static str, section: SectionId, value: u64) -> SymbolId {
        self.symbols.add(ObjectSymbol {
            name: name.as_bytes().into(),
            linkage: Linkage::Private,
            section: Some(section),
            value,
            ..ObjectSymbol::default()
        })
    }

    pub fn refer(&mut self, section: SectionId, reference: Reference) {
        self.symbols[reference.symbol].is_needed = true;
        self.sections[section].references.push(reference);
    }

    /// The symbol of a library function, which may be one of the globals too.
    fn library_symbol(&mut self, function: u32) -> SymbolId {
        *self.library.entry(function).or_insert_with(|| {
            let name = self.names.library(function).as_bytes();
            let declared = self.symbols.ids().find(|&symbol| self.symbols[symbol].name == name);
            declared.unwrap_or_else(|| self.symbols.add(ObjectSymbol { name: name.into(), ..ObjectSymbol::default() }))
        })
    }

    fn constant(&mut self, bytes: &'a [u8]) -> SymbolId {
        if let Some(&symbol) = self.constants.get(bytes) {
            return symbol;
        }
        let section = self.section(SectionKey::of_constant(bytes.len()));
        let offset = self.append(section, bytes, bytes.len() as u64, bytes.len() as u32);
        let symbol = self.label(".Lconstant", section, offset);
        self.constants.insert(bytes, symbol);
        symbol
    }

    /// Adds a table of offsets into a function that starts at `function` in `text`.
    fn add_jump_table(&mut self, section: SectionId, table: &[u32], text: SectionId, function: u64) -> SymbolId {
        let size = self.machine.table_entry();
        let format = &self.machine.object;
        let relocation = format.relative_32.or(format.absolute(size)).expect("the machine has one for its addresses");
        let start = self.append(section, &[], u64::from(size) * table.len() as u64, size.into());
        for (within, &destination) in (0..).step_by(size.into()).zip(table) {
            // A distance's relocation counts from the entry, and the code from the start of the table.
            let bias = if self.machine.has_relative_tables() { within } else { 0 };
            let addend = (function + u64::from(destination) + bias) as i64;
            let symbol = self.sections[text].symbol;
            self.refer(section, Reference { offset: start + within, relocation, symbol, addend });
        }
        self.label(".Ltable", section, start)
    }

    /// Relocates the addresses of data that lies at `start`, and notes its differences.
    fn fill_data(&mut self, section: SectionId, start: u64, data: &Data) {
        for difference in &data.differences {
            self.differences.push((section, Difference { offset: start + difference.offset, ..*difference }));
        }
        let format = &self.machine.object;
        for address in &data.addresses {
            let relocation = match address.relative {
                true => format.relative(address.size).expect("the machine has this distance"),
                false => format.absolute(address.size).unwrap_or(format.absolute_32),
            };
            let offset = start + address.offset;
            self.refer(
                section,
                Reference { offset, relocation, symbol: address.symbol.into(), addend: address.addend },
            );
        }
    }
}
