//! What the places of variables and the values of constants need to know of types.

use crate::ir::metadata::{Key, Kind, Metadata, Node, NodeId};

/// More typedefs and qualifiers than this on one type are taken for a circle.
const MAX_CHAIN: usize = 64;

/// A type, and those that it is another name for or is based on.
fn chain(metadata: &dyn Metadata, ty: Option<NodeId>) -> impl Iterator<Item = Node<'_>> {
    let first = ty.and_then(|ty| metadata.node(ty));
    std::iter::successors(first, |node| metadata.follow(node, Key::BaseType)).take(MAX_CHAIN)
}

/// Whether it is its base type under another name, or with a qualifier.
fn is_transparent(node: &Node<'_>) -> bool {
    let tag = gimli::DwTag(node.number(Key::Tag) as u16);
    let is_pointer =
        matches!(tag, gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type);
    node.kind == Kind::DerivedType && !is_pointer && tag != gimli::DW_TAG_ptr_to_member_type
        || tag == gimli::DW_TAG_enumeration_type
}

/// The bits of a type, or 0 if they vary or are not known.
pub(crate) fn size(metadata: &dyn Metadata, ty: Option<NodeId>) -> u64 {
    chain(metadata, ty)
        .find(|node| node.number(Key::Size) != 0 || !is_transparent(node))
        .map_or(0, |node| node.number(Key::Size))
}

pub(crate) fn is_signed(metadata: &dyn Metadata, ty: Option<NodeId>) -> bool {
    let encoding = chain(metadata, ty).find(|node| !is_transparent(node)).map_or(0, |node| node.number(Key::Encoding));
    matches!(gimli::DwAte(encoding as u8), gimli::DW_ATE_signed | gimli::DW_ATE_signed_char)
}
