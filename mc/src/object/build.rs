//! Gathers fragments and variables into sections, symbols and relocations.

use super::elf;
use super::parts::{ObjectSymbol, Reference, Section, SectionId, SymbolId, SymbolKind};
use crate::data::Data;
use crate::fragment::Fragment;
use crate::id::IdVec;
use crate::layout::pad;
use crate::section::{Contents, Placement, SectionKey};
use crate::symbol::{Declaration, Linkage, Symbols};
use crate::unwind;
use rustc_hash::FxHashMap;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{GlobalId, Symbol};

/// The bytes of an entry of a jump table, which is also its alignment.
const TABLE_ENTRY: u32 = 4;

pub struct Object<'a> {
    machine: &'a Machine<'static>,
    names: &'a dyn Symbols,
    pub sections: IdVec<SectionId, Section<'a>>,
    pub symbols: IdVec<SymbolId, ObjectSymbol<'a>>,
    section_ids: FxHashMap<SectionKey<'a>, SectionId>,
    /// All functions share the pool entries that have the same bytes.
    constants: FxHashMap<&'a [u8], SymbolId>,
    library: FxHashMap<u32, SymbolId>,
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
        };
        object.symbols.extend((0..names.count()).map(|id| declare(names.global(GlobalId(id)))));
        object.section(SectionKey::plain(".text", Contents::Code));
        object
    }

    pub fn add_function(&mut self, id: GlobalId, placement: Placement<'a>, fragment: &'a Fragment) {
        let text = self.section(placement.code);
        let size = fragment.bytes.len() as u64;
        let start = self.append(text, &fragment.bytes, size, fragment.align.max(placement.align));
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
            };
            let offset = start + u64::from(patch.offset);
            self.refer(text, Reference { offset, relocation: patch.relocation, symbol, addend: patch.addend });
        }
        for (offset, data) in &fragment.data {
            self.fill_data(text, start + u64::from(*offset), data);
        }
    }

    /// Adds a variable. The functions whose labels it subtracts come before it.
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
        self.define(id, section, value.wrapping_add_signed(offset), size.saturating_sub(offset as u64), kind);
    }

    /// Adds `.eh_frame`, for functions that have been added.
    pub fn add_unwind_data(&mut self, at_entry: unwind::AtEntry, functions: &[unwind::Description<'_>]) {
        if functions.is_empty() {
            return;
        }
        let unwind::Relocatable { bytes, relocations } = unwind::eh_frame(self.machine, at_entry, functions);
        let section = self.section(SectionKey::plain(".eh_frame", Contents::ReadOnly));
        let start = self.append(section, bytes.slice(), bytes.slice().len() as u64, self.machine.address_size.into());
        for relocation in relocations {
            let gimli::write::RelocationTarget::Symbol(symbol) = relocation.target else { continue };
            let symbol = SymbolId(symbol as u32);
            // A function's entry describes this copy of it, whichever the linker keeps.
            let (symbol, addend) = match self.symbols[symbol] {
                ObjectSymbol { section: Some(text), value, kind: SymbolKind::Function, .. } => {
                    (self.sections[text].symbol, value as i64)
                }
                _ => (symbol, 0),
            };
            let offset = start + relocation.offset as u64;
            self.refer(section, Reference { offset, relocation: self.machine.object.relative_32, symbol, addend });
        }
    }

    /// The ELF file, with the sections that every file of this machine has.
    pub fn write(mut self, source_name: Option<&[u8]>) -> Vec<u8> {
        for &(name, elf_type, bytes) in self.machine.object.sections {
            let section = self.section(SectionKey::plain(name, Contents::Note(elf_type)));
            self.append(section, bytes, bytes.len() as u64, 1);
        }
        self.section(SectionKey::stack_note());
        elf::write(self.machine, source_name, &self.sections, &self.symbols)
    }

    fn section(&mut self, key: SectionKey<'a>) -> SectionId {
        *self.section_ids.entry(key).or_insert_with_key(|key| {
            let symbol = self.symbols.add(ObjectSymbol {
                kind: SymbolKind::Section,
                linkage: Linkage::Internal,
                section: Some(self.sections.next_id()),
                ..ObjectSymbol::default()
            });
            let key = key.clone();
            self.sections.add(Section { key, bytes: Vec::new(), size: 0, align: 1, references: Vec::new(), symbol })
        })
    }

    /// Appends `size` bytes that start with `bytes`, and returns their offset.
    fn append(&mut self, id: SectionId, bytes: &[u8], size: u64, align: u32) -> u64 {
        let section = &mut self.sections[id];
        let offset = section.size.next_multiple_of(align.into());
        if section.key.contents == Contents::Code {
            let mut code = Code { bytes: std::mem::take(&mut section.bytes), fixups: Vec::new() };
            pad(self.machine, (offset - section.size) as usize, &mut code);
            section.bytes = code.bytes;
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
    fn label(&mut self, name: &'static str, section: SectionId, value: u64) -> SymbolId {
        self.symbols.add(ObjectSymbol {
            name: name.as_bytes().into(),
            linkage: Linkage::Private,
            section: Some(section),
            value,
            ..ObjectSymbol::default()
        })
    }

    fn refer(&mut self, section: SectionId, reference: Reference) {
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
        let start = self.append(section, &[], u64::from(TABLE_ENTRY) * table.len() as u64, TABLE_ENTRY);
        for (within, &destination) in (0..).step_by(TABLE_ENTRY as usize).zip(table) {
            // The relocation counts from the entry, and the code from the start of the table.
            let addend = (function + u64::from(destination) + within) as i64;
            let symbol = self.sections[text].symbol;
            let relocation = self.machine.object.relative_32;
            self.refer(section, Reference { offset: start + within, relocation, symbol, addend });
        }
        self.label(".Ltable", section, start)
    }

    /// Fills in the differences of data that lies at `start`, and relocates its addresses.
    fn fill_data(&mut self, section: SectionId, start: u64, data: &Data) {
        for difference in &data.differences {
            let plus = self.symbols[difference.plus.into()].value;
            let minus = self.symbols[difference.minus.into()].value;
            let first = (start + difference.offset) as usize;
            let end = first + usize::from(difference.size);
            let bytes = &mut self.sections[section].bytes;
            bytes.resize(bytes.len().max(end), 0);
            bytes[first..end].fill(0);
            let value = plus.wrapping_sub(minus).wrapping_add_signed(difference.addend);
            self.machine.data_order.merge(&mut bytes[first..end], value);
        }
        let format = &self.machine.object;
        for address in &data.addresses {
            let relocation = match format.absolute_64 {
                _ if address.relative => format.relative_32,
                Some(absolute_64) if address.size == 8 => absolute_64,
                _ => format.absolute_32,
            };
            let offset = start + address.offset;
            self.refer(
                section,
                Reference { offset, relocation, symbol: address.symbol.into(), addend: address.addend },
            );
        }
    }
}
