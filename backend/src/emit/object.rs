//! Gathers functions and data into sections, symbols and relocations.

use super::code::Code;
use super::sections::{Contents, SectionKey};
use super::{Compiled, unwind};
use crate::ir::Symbol;
use crate::ir::module::{Data, Definition, Global, GlobalId, Linkage, Module, Visibility};
use crate::tables::Tables;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::ids;

ids! {
    pub(crate) SectionId;
    pub(crate) SymbolId;
}

pub(crate) struct Relocation {
    pub offset: u64,
    pub elf_type: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

pub(crate) struct Section<'a> {
    pub key: SectionKey<'a>,
    /// Its start. The rest is zeros.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: u32,
    pub relocations: Vec<Relocation>,
    pub symbol: SymbolId,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum SymbolKind {
    #[default]
    Plain,
    Function,
    Object,
    ThreadLocal,
    Section,
}

#[derive(Clone, Default)]
pub(crate) struct ObjectSymbol<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub section: Option<SectionId>,
    /// Its offset, or the alignment of a common symbol.
    pub value: u64,
    pub size: u64,
    pub is_needed: bool,
}

pub(crate) struct Object<'a> {
    pub target: &'a Tables,
    pub source_name: Option<&'a [u8]>,
    pub sections: IdVec<SectionId, Section<'a>>,
    /// The module's globals first, under their own numbers.
    pub symbols: IdVec<SymbolId, ObjectSymbol<'a>>,
    section_ids: FxHashMap<SectionKey<'a>, SectionId>,
    constants: FxHashMap<&'a [u8], SymbolId>,
    library: FxHashMap<u32, SymbolId>,
}

fn declare<'a>(global: &'a Global<'_>) -> ObjectSymbol<'a> {
    let name = if global.linkage == Linkage::Private {
        [b".L", &*global.name].concat().into()
    } else {
        Cow::Borrowed(&*global.name)
    };
    let is_needed = global.is_defined() && global.linkage != Linkage::Private;
    let kind = if global.thread_local.is_some() { SymbolKind::ThreadLocal } else { SymbolKind::Plain };
    ObjectSymbol {
        name,
        kind,
        linkage: global.linkage,
        visibility: global.visibility,
        is_needed,
        ..ObjectSymbol::default()
    }
}

impl<'a> Object<'a> {
    pub fn gather(target: &'a Tables, module: &'a Module<'_>, functions: &'a [(GlobalId, Compiled)]) -> Self {
        let (sections, symbols, section_ids, constants, library) = Default::default();
        let mut object = Object {
            target,
            source_name: module.source_name.as_deref(),
            sections,
            symbols,
            section_ids,
            constants,
            library,
        };
        object.symbols.extend(module.globals.iter().map(declare));
        object.section(SectionKey::plain(".text", Contents::Code));
        functions.iter().for_each(|(id, compiled)| object.add_function(*id, &module.globals[*id], compiled));
        for (id, global) in module.globals.ids().zip(module.globals.iter()) {
            if let Definition::Data(data) = &global.definition {
                object.add_data(id, global, data);
            }
        }
        for (id, global) in module.globals.ids().zip(module.globals.iter()) {
            if let Definition::Alias(to, offset) = global.definition {
                let ObjectSymbol { section, value, size, kind, .. } = object.symbols[SymbolId(to.0)];
                object.define(id, section, value.wrapping_add_signed(offset), size.saturating_sub(offset as u64), kind);
            }
        }
        object.add_unwind_data(functions);
        object
    }

    pub fn write(mut self) -> Vec<u8> {
        for &(name, elf_type, bytes) in self.target.object.sections.iter().chain(&[(".note.GNU-stack", 1, &[][..])]) {
            let section = self.section(SectionKey::plain(name, Contents::Note(elf_type)));
            self.append(section, bytes, bytes.len() as u64, 1);
        }
        super::elf::write(&self)
    }

    fn section(&mut self, key: SectionKey<'a>) -> SectionId {
        *self.section_ids.entry(key).or_insert_with_key(|key| {
            let section = Some(self.sections.next_id());
            let symbol = self.symbols.add(ObjectSymbol {
                kind: SymbolKind::Section,
                linkage: Linkage::Internal,
                section,
                ..ObjectSymbol::default()
            });
            self.sections.add(Section {
                key: key.clone(),
                bytes: Vec::new(),
                size: 0,
                align: 1,
                relocations: Vec::new(),
                symbol,
            })
        })
    }

    /// Appends `size` bytes that start with `bytes`, and returns their offset.
    fn append(&mut self, id: SectionId, bytes: &[u8], size: u64, align: u32) -> u64 {
        let section = &mut self.sections[id];
        let offset = section.size.next_multiple_of(align.into());
        if section.key.contents == Contents::Code {
            let mut code = Code { bytes: std::mem::take(&mut section.bytes), fixups: Vec::new() };
            code.pad(self.target, (offset - section.size) as usize);
            section.bytes = code.bytes;
        }
        if !bytes.is_empty() {
            section.bytes.resize(offset as usize, 0);
            section.bytes.extend_from_slice(bytes);
        }
        (section.size, section.align) = (offset + size, section.align.max(align));
        offset
    }

    fn define(&mut self, id: GlobalId, section: Option<SectionId>, value: u64, size: u64, kind: SymbolKind) {
        let symbol = &mut self.symbols[SymbolId(id.0)];
        (symbol.section, symbol.value, symbol.size, symbol.kind) = (section, value, size, kind);
    }

    fn label(&mut self, name: &'static str, section: SectionId, value: u64) -> SymbolId {
        self.symbols.add(ObjectSymbol {
            name: name.as_bytes().into(),
            linkage: Linkage::Private,
            section: Some(section),
            value,
            ..ObjectSymbol::default()
        })
    }

    fn relocate(&mut self, section: SectionId, offset: u64, elf_type: u32, symbol: SymbolId, addend: i64) {
        self.symbols[symbol].is_needed = true;
        self.sections[section].relocations.push(Relocation { offset, elf_type, symbol, addend });
    }

    fn library_symbol(&mut self, function: u32) -> SymbolId {
        let name = self.target.library_name(function).as_bytes();
        *self.library.entry(function).or_insert_with(|| {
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

    fn add_function(&mut self, id: GlobalId, global: &'a Global<'_>, compiled: &'a Compiled) {
        let (text, size) = (self.section(SectionKey::of_function(global)), compiled.code.len() as u64);
        let start = self.append(text, &compiled.code, size, compiled.align.max(global.align));
        self.define(id, Some(text), start, size, SymbolKind::Function);
        for &(label, offset) in &compiled.addressed {
            self.define(label, Some(text), start + u64::from(offset), 0, SymbolKind::Plain);
        }
        let mut tables = Vec::new();
        for table in &compiled.tables {
            let section = self.section(SectionKey::of_tables(global));
            let offset = self.append(section, &[], 4 * table.len() as u64, 4);
            for (within, &entry) in (0..).step_by(4).zip(table) {
                let addend = (start + u64::from(entry) + within) as i64;
                self.relocate(
                    section,
                    offset + within,
                    self.target.object.relative_32,
                    self.sections[text].symbol,
                    addend,
                );
            }
            tables.push(self.label(".Ltable", section, offset));
        }
        for patch in &compiled.patches {
            let symbol = match patch.symbol {
                Symbol::Global(global) => SymbolId(global.0),
                Symbol::Library(function) => self.library_symbol(function),
                Symbol::Constant(index) => self.constant(&compiled.constants[index as usize]),
                Symbol::Table(index) => tables[index as usize],
                Symbol::Label(offset) => self.label(".Llabel", text, start + u64::from(offset)),
            };
            self.relocate(text, start + u64::from(patch.offset), patch.relocation.elf_type, symbol, patch.addend);
        }
    }

    fn add_data(&mut self, id: GlobalId, global: &'a Global<'_>, data: &Data) {
        if global.linkage == Linkage::Common {
            return self.define(id, None, global.align.into(), data.size, SymbolKind::Object);
        }
        let section = self.section(SectionKey::of_data(global, data));
        // Even an empty variable has an address of its own.
        let start = self.append(section, &data.bytes, data.size.max(1), global.align);
        self.define(
            id,
            Some(section),
            start,
            data.size,
            if global.thread_local.is_some() { SymbolKind::ThreadLocal } else { SymbolKind::Object },
        );
        for difference in &data.differences {
            let [plus, minus] = [difference.plus, difference.minus].map(|label| self.symbols[SymbolId(label.0)].value);
            let value = plus.wrapping_sub(minus).wrapping_add_signed(difference.addend).to_le_bytes();
            let (bytes, size) = (&mut self.sections[section].bytes, usize::from(difference.size));
            let first = (start + difference.offset) as usize;
            bytes.resize(bytes.len().max(first + size), 0);
            bytes[first..][..size].copy_from_slice(&value[..size]);
        }
        let format = &self.target.object;
        for address in &data.addresses {
            let elf_type = if address.relative {
                format.relative_32
            } else {
                format.absolute_64.filter(|_| address.size == 8).unwrap_or(format.absolute_32)
            };
            self.relocate(section, start + address.offset, elf_type, SymbolId(address.symbol.0), address.addend);
        }
    }

    fn add_unwind_data(&mut self, functions: &[(GlobalId, Compiled)]) {
        let unwind::Relocatable { bytes, relocations } = unwind::eh_frame(self.target, functions);
        if relocations.is_empty() {
            return;
        }
        let section = self.section(SectionKey::plain(".eh_frame", Contents::ReadOnly));
        let start = self.append(section, bytes.slice(), bytes.slice().len() as u64, self.target.pointer.bytes());
        for relocation in relocations {
            let gimli::write::RelocationTarget::Symbol(symbol) = relocation.target else { continue };
            // A function's entry describes this copy of it, whichever the linker keeps.
            let (symbol, addend) = match self.symbols[SymbolId(symbol as u32)] {
                ObjectSymbol { section: Some(text), value, kind: SymbolKind::Function, .. } => {
                    (self.sections[text].symbol, value as i64)
                }
                _ => (SymbolId(symbol as u32), 0),
            };
            self.relocate(section, start + relocation.offset as u64, self.target.object.relative_32, symbol, addend);
        }
    }
}
