//! The nodes of debug metadata, with the fields that their text would have.

use super::codes::metadata;
use super::constant_table::Referent;
use super::module::{Bitcode, Metadata, MetadataId};
use super::stream::signed;
use super::type_table::Class;
use crate::ir::metadata::{Attachment, Field, Key, Kind, Node, NodeId};
use crate::ir::module::GlobalId;
use crate::llvm::debug::field_of;
use crate::llvm::parser::{Parser, Source};

/// An instruction's location is no node in bitcode. Its id has this bit, and otherwise says which of whose it is.
const IS_LOCATION: u64 = 1 << 63;

/// How a field of a record is stored.
#[derive(Clone, Copy)]
enum Stored {
    /// The text leaves it out if it is 0.
    Number,
    /// The number of any item, from 1.
    Item,
    /// The same, where the text has a constant as a plain number: a size, which it leaves out if that is 0.
    Size,
    /// The same for a bound, which has a sign.
    Bound,
}

/// The index of each field that debug data is made from.
type Layout = &'static [(usize, Key, Stored)];

#[rustfmt::skip]
fn layout(code: u32) -> (Kind, Layout) {
    use Key::*;
    use Stored::{Bound, Item, Number};
    const SIZE: Stored = Stored::Size;
    match code {
        metadata::LOCATION => (Kind::Location, &[(1, Line, Number), (2, Column, Number), (4, InlinedAt, Item)]),
        metadata::EXPRESSION => (Kind::Expression, &[]),
        metadata::FILE => (Kind::File, &[(1, Filename, Item), (2, Directory, Item)]),
        metadata::UNIT => (Kind::CompileUnit, &[
            (1, Language, Number), (2, File, Item), (3, Producer, Item), (8, EmissionKind, Number), (9, Enums, Item),
            (10, RetainedTypes, Item), (12, Globals, Item), (13, Imports, Item),
        ]),
        metadata::BASIC_TYPE => (Kind::BasicType, &[
            (1, Tag, Number), (2, Name, Item), (3, Size, SIZE), (4, Align, Number), (5, Encoding, Number),
            (6, Flags, Number),
        ]),
        metadata::DERIVED_TYPE => (Kind::DerivedType, &[
            (1, Tag, Number), (2, Name, Item), (3, File, Item), (4, Line, Number), (5, Scope, Item),
            (6, BaseType, Item), (7, Size, SIZE), (8, Align, Number), (9, Offset, SIZE), (10, Flags, Number),
            (11, ExtraData, Item),
        ]),
        metadata::COMPOSITE_TYPE => (Kind::CompositeType, &[
            (1, Tag, Number), (2, Name, Item), (3, File, Item), (4, Line, Number), (5, Scope, Item),
            (6, BaseType, Item), (7, Size, SIZE), (8, Align, Number), (9, Offset, SIZE), (10, Flags, Number),
            (11, Elements, Item), (13, VtableHolder, Item), (14, TemplateParams, Item), (16, Discriminator, Item),
        ]),
        metadata::SUBROUTINE_TYPE => (Kind::SubroutineType, &[
            (1, Flags, Number), (2, Types, Item), (3, CallingConvention, Number),
        ]),
        metadata::SUBRANGE => (Kind::Subrange, &[(1, Count, Bound), (2, LowerBound, Bound), (3, UpperBound, Bound)]),
        metadata::ENUMERATOR => (Kind::Enumerator, &[(2, Name, Item)]),
        metadata::TEMPLATE_TYPE => (Kind::TemplateTypeParameter, &[(1, Name, Item), (2, Type, Item)]),
        metadata::TEMPLATE_VALUE => (Kind::TemplateValueParameter, &[
            (1, Tag, Number), (2, Name, Item), (3, Type, Item), (5, Value, Item),
        ]),
        metadata::SUBPROGRAM => (Kind::Subprogram, &[
            (1, Scope, Item), (2, Name, Item), (3, LinkageName, Item), (4, File, Item), (5, Line, Number),
            (6, Type, Item), (7, ScopeLine, Number), (8, ContainingType, Item), (9, SubprogramFlags, Number),
            (10, VirtualIndex, Number), (11, Flags, Number), (12, Unit, Item), (13, TemplateParams, Item),
            (14, Declaration, Item), (15, RetainedNodes, Item),
        ]),
        metadata::BLOCK => (Kind::LexicalBlock, &[
            (1, Scope, Item), (2, File, Item), (3, Line, Number), (4, Column, Number),
        ]),
        metadata::BLOCK_FILE => (Kind::LexicalBlockFile, &[
            (1, Scope, Item), (2, File, Item), (3, Discriminator, Number),
        ]),
        metadata::NAMESPACE => (Kind::Namespace, &[(1, Scope, Item), (2, Name, Item)]),
        metadata::MODULE => (Kind::Module, &[(1, File, Item), (2, Scope, Item), (3, Name, Item), (7, Line, Number)]),
        metadata::IMPORT => (Kind::ImportedEntity, &[
            (1, Tag, Number), (2, Scope, Item), (3, Entity, Item), (4, Line, Number), (5, Name, Item), (6, File, Item),
            (7, Elements, Item),
        ]),
        metadata::GLOBAL => (Kind::GlobalVariable, &[
            (1, Scope, Item), (2, Name, Item), (3, LinkageName, Item), (4, File, Item), (5, Line, Number),
            (6, Type, Item), (7, IsLocal, Number), (8, IsDefinition, Number), (9, Declaration, Item),
            (10, TemplateParams, Item), (11, Align, Number),
        ]),
        metadata::GLOBAL_EXPRESSION => (Kind::GlobalVariableExpression, &[(1, Var, Item), (2, Expr, Item)]),
        metadata::LOCAL => (Kind::LocalVariable, &[
            (1, Scope, Item), (2, Name, Item), (3, File, Item), (4, Line, Number), (5, Type, Item), (6, Arg, Number),
            (7, Flags, Number), (8, Align, Number),
        ]),
        metadata::LABEL => (Kind::Label, &[
            (1, Scope, Item), (2, Name, Item), (3, File, Item), (4, Line, Number), (5, Column, Number),
        ]),
        _ => (Kind::Other, &[]),
    }
}

impl<'s> Source<'s> {
    pub(in crate::llvm) fn stored_node(&self, bitcode: &'s Bitcode<'s>, NodeId(id): NodeId) -> Option<Node<'s>> {
        if id & IS_LOCATION != 0 {
            return bitcode.location(MetadataId(id & !IS_LOCATION));
        }
        let id = MetadataId(id);
        let member = |field: u64, stored| self.stored_field(bitcode, bitcode.member_id(id, field)?, stored);
        let (code, fields) = match bitcode.item(id) {
            Metadata::Node(code, fields) => (code, fields),
            Metadata::Tuple(members) => {
                let items = members.iter().map(|&field| member(field, Stored::Item).unwrap_or(Field::Null)).collect();
                return Some(Node { kind: Kind::Tuple, fields: Vec::new(), items });
            }
            _ => return None,
        };
        let (kind, layout) = layout(code);
        let mut node = Node { kind, fields: Vec::with_capacity(layout.len() + 1), items: Vec::new() };
        for &(index, key, stored) in layout {
            let field = fields.get(index).filter(|&&field| field != 0).and_then(|&field| match stored {
                Stored::Number => Some(Field::Number(field.into())),
                _ => member(field, stored),
            });
            node.fields.extend(field.map(|field| (key, field)));
        }
        // The lowest bit of the first field says whether a node is `distinct`.
        let second_flag = fields.first()? >> 1 & 1;
        match kind {
            // It cannot be `null`, and so counts from 0.
            Kind::Location => node.fields.push((Key::Scope, member(fields.get(3)?.checked_add(1)?, Stored::Item)?)),
            Kind::Expression => node.items.extend(fields[1..].iter().map(|&number| Field::Number(number.into()))),
            Kind::Namespace => node.fields.push((Key::ExportSymbols, Field::Number(second_flag.into()))),
            Kind::Enumerator => {
                let value = enumerator(fields.get(3..)?, fields[1], second_flag != 0);
                node.fields.push((Key::Value, Field::Number(value)));
                node.fields.push((Key::IsUnsigned, Field::Number(second_flag.into())));
            }
            _ => {}
        }
        Some(node)
    }

    fn stored_field(&self, bitcode: &'s Bitcode<'s>, id: MetadataId, stored: Stored) -> Option<Field<'s>> {
        match (bitcode.item(id), stored) {
            (Metadata::String(bytes), _) => Some(Field::Text(bytes.into())),
            (Metadata::Tuple(_) | Metadata::Node(..), _) => Some(Field::Node(NodeId(id.0))),
            (Metadata::Value(value), Stored::Bound) => Some(Field::Number(bitcode.as_integer(value)?.into())),
            (Metadata::Value(value), Stored::Size) => {
                bitcode.as_integer(value).filter(|&size| size != 0).map(|size| Field::Number((size as u64).into()))
            }
            (Metadata::Value(value), _) => self.stored_value(bitcode, value),
            (Metadata::Missing, _) => None,
        }
    }

    fn stored_value(&self, bitcode: &Bitcode<'_>, value: Referent) -> Option<Field<'s>> {
        let Referent::Constant(id) = value else { return None };
        let ty = bitcode.as_constant(value)?.ty;
        // Most are small integers, which need no parser.
        if let Class::Integer(bits @ 1..=64) = bitcode.types.class(ty)
            && let Some(number) = bitcode.as_integer(value)
        {
            return Some(Field::Number((number as u64 & u64::MAX >> (64 - bits)).into()));
        }
        let (ty, scalar) = Parser::new(self).stored_scalar(id)?;
        field_of(ty, &scalar)
    }
}

/// The value of an enumerator of so many bits, from its words.
fn enumerator(words: &[u64], bits: u64, is_unsigned: bool) -> i128 {
    let value = words.iter().take(2).rfold(0, |high, &word| high << u64::BITS | i128::from(signed(word) as u64));
    let spare = u64::from(i128::BITS).saturating_sub(bits.max(1));
    if is_unsigned { value } else { value << spare >> spare }
}

impl Bitcode<'_> {
    fn location(&self, id: MetadataId) -> Option<Node<'static>> {
        let body = self.bodies.get(id.owner()? as usize)?;
        let location = body.annotations.get()?.locations.get(id.0 as u32 as usize)?;
        let node = |field: u32| self.member_id(id, field.into()).map_or(Field::Null, |id| Field::Node(NodeId(id.0)));
        let fields = vec![
            (Key::Line, Field::Number(location.line.into())),
            (Key::Column, Field::Number(location.column.into())),
            (Key::Scope, node(location.scope)),
            (Key::InlinedAt, node(location.inlined_at)),
        ];
        Some(Node { kind: Kind::Location, fields, items: Vec::new() })
    }

    /// The node that an instruction has, once its function is read.
    pub(in crate::llvm) fn attached(&self, at: u32, kind: Attachment) -> Option<NodeId> {
        let body = self.body_at(at)?;
        let annotations = body.annotations.get()?;
        let of_kind = match kind {
            Attachment::Location => &annotations.located,
            Attachment::Assignment => &annotations.assignments,
        };
        let (_, number) = of_kind[of_kind.binary_search_by_key(&at, |&(at, _)| at).ok()?];
        let owner = self.global(body.id).body?;
        Some(NodeId(match kind {
            Attachment::Location => IS_LOCATION | MetadataId::within(owner, number).0,
            Attachment::Assignment => self.metadata_id(Some(owner), number.into()).0,
        }))
    }

    pub(in crate::llvm) fn nodes_of(&self, id: GlobalId) -> Vec<NodeId> {
        self.attached_to(id).filter(|&(kind, _)| kind == b"dbg").map(|(_, node)| NodeId(node.0)).collect()
    }

    pub(in crate::llvm) fn units(&self) -> Vec<NodeId> {
        let lists = self.metadata.named.iter().filter(|(name, _)| name == b"llvm.dbg.cu");
        lists.flat_map(|(_, nodes)| nodes).map(|&node| NodeId(self.metadata_id(None, node).0)).collect()
    }
}
