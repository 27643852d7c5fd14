//! A module of bitcode, scanned: its tables, and the text that says all of it but bodies and initialisers.

use super::attribute_table::AttributeTable;
use super::codes::metadata;
use super::constant_table::{Constant, ConstantTable, Form, Numbering, Referent};
use super::function_table::{PLACES_PER_BYTE, StoredBody};
use super::global_table::{GlobalTable, StoredGlobal};
use super::metadata_table::{Item, MetadataTable};
use super::stream::{Stream, entry};
use super::type_table::TypeTable;
use crate::error::Result;
use crate::ir::module::GlobalId;
use crate::llvm::name::Name;
use crate::llvm::outline::Outline;
use rustc_hash::FxHashMap;

pub(crate) struct Bitcode<'s> {
    pub(super) stream: Stream<'s>,
    /// First the types, attributes and assembly, each on a line that a parser can jump to, and then the entities.
    pub(super) text: Vec<u8>,
    pub(super) first_entity: u32,
    pub(super) triple_at: u32,
    pub(super) types: TypeTable,
    pub(super) attributes: AttributeTable,
    pub(super) globals: GlobalTable<'s>,
    pub(super) constants: ConstantTable,
    /// In the order of the file.
    pub(super) bodies: Vec<StoredBody>,
    /// The blocks whose addresses are taken, in the order of their symbols.
    pub(super) labels: Vec<(GlobalId, u64)>,
    pub(super) metadata: MetadataTable,
    pub(super) metadata_kinds: FxHashMap<u64, Vec<u8>>,
    /// A kind and a node, for each global in the order of their ids.
    pub(super) attachments: Vec<(GlobalId, u64, MetadataId)>,
    pub(super) bundle_tags: Vec<Vec<u8>>,
}

/// An item of metadata. Each function numbers its own items from where the module's end, so the high half says whose
/// it is: 0 for the module's, or one more than an index into the bodies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MetadataId(pub u64);

impl MetadataId {
    pub fn within(body: u32, number: u32) -> Self {
        Self(u64::from(body + 1) << 32 | u64::from(number))
    }

    /// The body that has it.
    pub fn owner(self) -> Option<u32> {
        ((self.0 >> 32) as u32).checked_sub(1)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Metadata<'b> {
    String(&'b [u8]),
    Value(Referent),
    /// Its members count from 1, so that 0 is `null`.
    Tuple(&'b [u64]),
    /// Any other node, by its code.
    Node(u32, &'b [u64]),
    Missing,
}

impl<'s> Bitcode<'s> {
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// With its place.
    pub fn triple(&self) -> (&[u8], u32) {
        (&self.globals.triple, self.triple_at)
    }

    pub fn outline(&self) -> Result<Outline<'_>> {
        let mut outline = Outline::default().scan_entities(&self.text, self.first_entity)?;
        outline.types.extend(self.types.definitions.iter().map(|&(number, at)| (Name::Number(number), at)));
        for &(function, block) in &self.labels {
            let name = self.body_of(function).map_or(Name::Number(block), |body| body.block_name(block));
            outline.add_label(function, name, self.global(function).at);
        }
        Ok(outline)
    }

    #[inline]
    pub(super) fn global(&self, id: GlobalId) -> &StoredGlobal<'s> {
        &self.globals.globals[id.0 as usize]
    }

    pub(super) fn body_of(&self, id: GlobalId) -> Option<&StoredBody> {
        Some(&self.bodies[self.global(id).body? as usize])
    }

    /// The most names that a function's body can define, which is of the order of its bytes as text.
    pub(in crate::llvm) fn text_size(&self, id: GlobalId) -> usize {
        self.body_of(id).map_or(0, |body| body.place_count() + body.block_count as usize)
    }

    /// Whether a function has assembly that is not empty.
    pub(in crate::llvm) fn has_template(&self, id: GlobalId) -> bool {
        self.body_of(id).is_some_and(|body| body.has_template)
    }

    /// Where the places of a body's instructions start. Debug records have places too, in the order of the text.
    pub(super) fn first_place(&self, body: &StoredBody) -> u32 {
        (self.text.len() + PLACES_PER_BYTE * body.span.start) as u32
    }

    /// The body that has the instruction at a place.
    pub(super) fn body_at(&self, at: u32) -> Option<&StoredBody> {
        self.bodies[..self.bodies.partition_point(|body| self.first_place(body) <= at)].last()
    }

    /// The global that a value of the module is, if it is one.
    pub(super) fn as_global(&self, referent: Referent) -> Option<GlobalId> {
        match self.as_constant(referent)?.form {
            Form::Global(id) => Some(id),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_constant(&self, referent: Referent) -> Option<Constant> {
        match referent {
            Referent::Constant(id) => entry(&self.constants.constants, id.0).copied(),
            Referent::Local(_) => None,
        }
    }

    /// The integer that a value is, if it is one of at most 64 bits.
    pub(super) fn as_integer(&self, referent: Referent) -> Option<i64> {
        match self.as_constant(referent)?.form {
            Form::Integer(number) => Some(number),
            Form::Null => Some(0),
            _ => None,
        }
    }

    /// The item that a number names within a body, or outside all.
    #[inline]
    pub(super) fn metadata_id(&self, body: Option<u32>, number: u64) -> MetadataId {
        let number = number.min(u32::MAX.into());
        match body {
            Some(body) if number >= self.metadata.items.len() as u64 => MetadataId::within(body, number as u32),
            _ => MetadataId(number),
        }
    }

    /// The item that a field of a node names, if that is not `null`.
    #[inline]
    pub(super) fn member_id(&self, node: MetadataId, field: u64) -> Option<MetadataId> {
        Some(self.metadata_id(node.owner(), field.checked_sub(1)?))
    }

    pub(super) fn item(&self, id: MetadataId) -> Metadata<'_> {
        let number = id.0 as u32 as usize;
        let (table, index, numbering) = match id.owner().map(|body| self.bodies.get(body as usize)) {
            None => (&self.metadata, number, &Numbering::OF_MODULE),
            Some(Some(body)) => {
                (body.metadata(&self.stream), number.wrapping_sub(self.metadata.items.len()), &body.numbering)
            }
            Some(None) => return Metadata::Missing,
        };
        match table.items.get(index) {
            Some(Item::String(bytes)) => Metadata::String(&self.stream.bytes[bytes.range()]),
            Some(&Item::Record(code, fields)) => match (code, &table.fields[fields.range()]) {
                (metadata::VALUE, &[_, value]) => Metadata::Value(numbering.referent(value)),
                (metadata::TUPLE | metadata::DISTINCT_TUPLE, members) => Metadata::Tuple(members),
                (_, fields) => Metadata::Node(code, fields),
            },
            None => Metadata::Missing,
        }
    }

    /// The members of a tuple. Anything else has none.
    pub(super) fn members(&self, id: MetadataId) -> impl Iterator<Item = Metadata<'_>> {
        let members = if let Metadata::Tuple(members) = self.item(id) { members } else { &[] };
        members.iter().map(move |&member| self.member_id(id, member).map_or(Metadata::Missing, |id| self.item(id)))
    }

    pub(super) fn kind_name(&self, kind: u64) -> &[u8] {
        self.metadata_kinds.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// The kinds and the nodes that are attached to a global.
    pub(super) fn attached_to(&self, id: GlobalId) -> impl Iterator<Item = (&[u8], MetadataId)> {
        let first = self.attachments.partition_point(|&(owner, ..)| owner < id);
        let own = self.attachments[first..].iter().take_while(move |&&(owner, ..)| owner == id);
        own.map(|&(_, kind, node)| (self.kind_name(kind), node))
    }
}
