//! The state of one unit as it is filled, and the attributes that entries of all kinds have.

use super::sections::SourceFile;
use crate::debug::described::ScopeId;
use crate::debug::types;
use crate::ir::metadata::{Key, Metadata, Node, NodeId, flags};
use crate::ir::module::GlobalId;
use crate::tables::Tables;
use gimli::write::{AttributeValue, FileId, LineString, StringTable, Unit, UnitEntryId};
use gimli::{DwAt, DwTag};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A string of fewer bytes is no longer than its offset in the table of strings would be.
const SHORTEST_SHARED: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: UnitEntryId,
    /// How many entries are round it.
    pub depth: u32,
}

/// Each file of the folder adds the methods for its own entries.
pub(super) struct Builder<'a> {
    pub metadata: &'a dyn Metadata,
    pub target: &'a Tables,
    pub unit: Unit,
    pub strings: &'a mut StringTable,
    /// Its language tells functions with prototypes from others.
    pub is_c: bool,
    pub files: FxHashMap<NodeId, FileId>,
    pub paths: FxHashMap<Vec<u8>, FileId>,
    pub entries: FxHashMap<NodeId, Entry>,
    /// The entries that have no attributes yet.
    pub pending: VecDeque<(NodeId, Node<'a>, Entry)>,
    /// The functions of which there is an inlined copy. Their own entries are abstract, and have no code.
    pub inlined: FxHashSet<NodeId>,
    /// The parameters in those entries.
    pub abstract_parameters: FxHashMap<NodeId, UnitEntryId>,
    /// The blocks that static variables are declared in.
    pub blocks_with_statics: FxHashSet<NodeId>,
    /// The entries by which calls name functions.
    pub callees: FxHashMap<GlobalId, Entry>,
    /// The variables of the function at hand, each with the copy of a function that it is in, and the current copy.
    pub locals: FxHashMap<(NodeId, ScopeId), UnitEntryId>,
    pub copy: ScopeId,
    /// The size of some array has been given as one of those variables.
    pub has_named_local: bool,
}

/// A line table ends each path with a zero byte, and its lists with an empty path, so `.` stands in for that.
pub(super) fn path(file: Option<&Node<'_>>, key: Key) -> Vec<u8> {
    file.map(|file| file.text(key)).filter(|path| !path.is_empty()).unwrap_or(b".").to_vec()
}

impl<'a> Builder<'a> {
    pub fn root(&self) -> Entry {
        Entry { id: self.unit.root(), depth: 0 }
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        Entry { id: self.unit.add(parent.id, tag), depth: parent.depth + 1 }
    }

    pub fn set(&mut self, entry: Entry, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry.id).set(name, value);
    }

    pub fn set_flag(&mut self, entry: Entry, name: DwAt, is_set: bool) {
        if is_set {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    /// Leaves out a number that is 0.
    pub fn set_number(&mut self, entry: Entry, name: DwAt, number: u64) {
        if number != 0 {
            self.set(entry, name, AttributeValue::Udata(number));
        }
    }

    /// Leaves out a text that is empty.
    pub fn set_text(&mut self, entry: Entry, name: DwAt, text: &[u8]) {
        let value = match text.len() {
            0 => return,
            1..SHORTEST_SHARED => AttributeValue::String(text.to_vec()),
            _ => AttributeValue::StringRef(self.strings.add(text)),
        };
        self.set(entry, name, value);
    }

    pub fn is_version_5(&self) -> bool {
        self.unit.version() >= 5
    }

    pub fn file(&mut self, id: NodeId) -> FileId {
        let Self { metadata, unit, files, paths, .. } = self;
        *files.entry(id).or_insert_with(|| {
            let file = metadata.node(id);
            let program = &mut unit.line_program;
            let folder = match file.as_ref().map_or(&[][..], |file| file.text(Key::Directory)) {
                [] => program.default_directory(),
                folder => program.add_directory(LineString::String(folder.to_vec())),
            };
            let name = path(file.as_ref(), Key::Filename);
            // Several nodes may split one path in different ways.
            let whole = SourceFile::of(program, folder, &name).path();
            *paths.entry(whole).or_insert_with(|| program.add_file(LineString::String(name), folder, None))
        })
    }

    /// Gives an entry its name, and the line that declares it.
    pub fn declare(&mut self, entry: Entry, node: &Node<'_>) {
        self.set_text(entry, gimli::DW_AT_name, node.text(Key::Name));
        self.set_line(entry, node);
    }

    pub fn set_line(&mut self, entry: Entry, node: &Node<'_>) {
        if let Some(file) = node.node(Key::File).filter(|_| node.number(Key::Line) != 0) {
            let file = self.file(file);
            self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            self.set_number(entry, gimli::DW_AT_decl_line, node.number(Key::Line));
        }
    }

    /// The attributes that a node's flags and its alignment ask for, whatever it describes.
    pub fn qualify(&mut self, entry: Entry, node: &Node<'_>) {
        let access = match node.number(Key::Flags) & flags::PUBLIC {
            flags::PUBLIC => gimli::DW_ACCESS_public.0,
            flags::PROTECTED => gimli::DW_ACCESS_protected.0,
            flags::PRIVATE => gimli::DW_ACCESS_private.0,
            _ => 0,
        };
        self.set_number(entry, gimli::DW_AT_accessibility, access.into());
        self.set_flag(entry, gimli::DW_AT_artificial, node.has(flags::ARTIFICIAL));
        self.set_flag(entry, gimli::DW_AT_reference, node.has(flags::LVALUE_REFERENCE));
        self.set_flag(entry, gimli::DW_AT_rvalue_reference, node.has(flags::RVALUE_REFERENCE));
        if self.is_version_5() {
            self.set_number(entry, gimli::DW_AT_alignment, node.number(Key::Align) / 8);
        }
    }

    /// The value of a constant of a type, given its low bits.
    pub fn constant(&self, bits: i128, ty: Option<NodeId>) -> AttributeValue {
        let size = Some(types::size(self.metadata, ty)).filter(|&size| size != 0).unwrap_or(u64::BITS.into());
        let unused = u128::BITS - size.min(u128::BITS.into()) as u32;
        match types::is_signed(self.metadata, ty) {
            true => self.number(bits << unused >> unused, false),
            false => self.number((bits as u128 & u128::MAX >> unused) as i128, true),
        }
    }

    pub fn number(&self, number: i128, is_unsigned: bool) -> AttributeValue {
        match (u64::try_from(number), i64::try_from(number)) {
            (Ok(number), _) if is_unsigned => AttributeValue::Udata(number),
            (_, Ok(number)) if !is_unsigned => AttributeValue::Sdata(number),
            _ => {
                let mut bytes = number.to_le_bytes();
                self.target.machine.data_order.reorder(&mut bytes);
                AttributeValue::Block(bytes.to_vec())
            }
        }
    }
}
