//! The sections that gimli has written, and how they join an object.

use super::addresses::Referent;
use crate::debug::Described;
use crate::ir::metadata::NodeId;
use crate::ir::module::GlobalId;
use crate::tables::Machine;
use gimli::SectionId;
use gimli::write::{self, DirectoryId, LineProgram, LineString, Relocation, RelocationTarget};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tablesmith_mc::object::frames::{Common, Frame, Purpose};
use tablesmith_mc::object::{Object, Reference, SymbolId};
use tablesmith_mc::section::{Contents, SectionKey};
use tablesmith_mc::unwind::{AtEntry, Relocatable};

/// The path of a file, in the two parts that a line table has.
pub(super) struct SourceFile {
    pub folder: Vec<u8>,
    pub name: Vec<u8>,
}

pub(super) fn bytes_of(path: &LineString) -> &[u8] {
    if let LineString::String(bytes) = path { bytes } else { &[] }
}

impl SourceFile {
    pub fn of(program: &LineProgram, folder: DirectoryId, name: &[u8]) -> Self {
        Self { folder: bytes_of(program.get_directory(folder)).to_vec(), name: name.to_vec() }
    }

    pub fn path(&self) -> Vec<u8> {
        if self.name.starts_with(b"/") { self.name.clone() } else { [&self.folder[..], &self.name].join(&b'/') }
    }
}

pub(super) struct Section {
    pub id: SectionId,
    pub bytes: Vec<u8>,
    /// In order.
    pub relocations: Vec<Relocation>,
}

/// The debug data of a module.
pub(crate) struct Sections {
    pub(super) all: Vec<Section>,
    pub(super) version: u16,
    // What text needs besides, to have the assembler make the line table.
    pub(super) files: Vec<SourceFile>,
    pub(super) file_indices: FxHashMap<NodeId, usize>,
    /// An object needs only those that have rules for unwinding.
    pub(super) functions: BTreeMap<GlobalId, Described>,
}

impl Section {
    fn new(id: SectionId, written: &mut Relocatable) -> Self {
        let mut bytes = written.bytes.take();
        let mut relocations = std::mem::take(&mut written.relocations);
        relocations.sort_by_key(|relocation| relocation.offset);
        for relocation in &relocations {
            // gimli relocates no constant in an expression, so this one has been written as an address.
            if let RelocationTarget::Symbol(symbol) = relocation.target
                && let (Referent::ThreadOffset, _) = Referent::of(symbol)
            {
                let constants =
                    [gimli::DW_OP_const1u, gimli::DW_OP_const2u, gimli::DW_OP_const4u, gimli::DW_OP_const8u];
                bytes[relocation.offset - 1] = constants[relocation.size.ilog2() as usize].0;
            }
        }
        Self { id, bytes, relocations }
    }

    pub fn key(&self) -> SectionKey<'static> {
        let has_strings = self.id == SectionId::DebugStr;
        SectionKey::plain(self.id.name(), if has_strings { Contents::UNLOADED_STRINGS } else { Contents::UNLOADED })
    }
}

impl Sections {
    pub(super) fn new(
        mut written: write::Sections<Relocatable>,
        version: u16,
        files: Vec<SourceFile>,
        file_indices: FxHashMap<NodeId, usize>,
        functions: BTreeMap<GlobalId, Described>,
    ) -> Self {
        let mut all = Vec::new();
        _ = written.for_each_mut(|id, section| {
            all.extend(Some(Section::new(id, section)).filter(|section| !section.bytes.is_empty()));
            Ok::<_, ()>(())
        });
        Self { all, version, files, file_indices, functions }
    }

    fn add_frames(&self, object: &mut Object<'_>, at_entry: AtEntry) {
        let frame = |(&id, described): (&GlobalId, &Described)| {
            let own = &object.symbols[SymbolId::from(id)];
            let size = described.offset(described.end());
            let rules =
                described.unwinding.as_ref()?.iter().map(|&(step, rule)| (described.offsets[step as usize], rule));
            Some(Frame {
                start: (object.sections[own.section?].symbol, own.value as i64),
                size,
                rules: rules.filter(|rule| rule.0 < size).collect::<Vec<_>>(),
                common: Common::of(at_entry),
                table: None,
            })
        };
        let frames: Vec<_> = self.functions.iter().filter_map(frame).collect();
        object.add_frames(at_entry, &frames, Purpose::Debugging);
    }

    /// Adds them to an object that has all the module's functions.
    pub fn add_to(&self, object: &mut Object<'_>, machine: &Machine<'static>, at_entry: AtEntry) {
        self.add_frames(object, at_entry);
        let format = &machine.object;
        let mut placed = FxHashMap::default();
        for section in &self.all {
            let id = object.section(section.key());
            placed.insert(section.id, (id, object.append(id, &section.bytes, section.bytes.len() as u64, 1)));
        }
        for section in &self.all {
            let (id, start) = placed[&section.id];
            for &Relocation { offset, size, target, addend, .. } in &section.relocations {
                let mut relocation = format.absolute(size).unwrap_or(format.absolute_32);
                let (symbol, base) = match target {
                    RelocationTarget::Section(other) => (object.sections[placed[&other].0].symbol, placed[&other].1),
                    RelocationTarget::Symbol(symbol) => {
                        let (referent, global) = Referent::of(symbol);
                        let own = &object.symbols[SymbolId::from(global)];
                        match (referent, own.section, format.thread_offset) {
                            (Referent::Code, Some(code), _) => (object.sections[code].symbol, own.value),
                            (Referent::ThreadOffset, _, Some((of_threads, _))) => {
                                relocation = of_threads;
                                (global.into(), 0)
                            }
                            _ => (global.into(), 0),
                        }
                    }
                };
                let addend = addend.wrapping_add(base as i64);
                object.refer(id, Reference { offset: start + offset as u64, relocation, symbol, addend });
            }
        }
    }
}
