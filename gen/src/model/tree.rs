//! The trees that patterns and address forms match.

use super::table::{ImmId, ModeId, OpId};
use tablesmith_isa::type_set::Types;

/// What one node matches.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Shape {
    Op(OpId),
    Int(i64),
    Imm(ImmId),
    /// With the bits of a `Reach`.
    Symbol(u8),
    /// Any constant, to be loaded from the pool.
    Pooled,
    Address(ModeId),
    /// Anything, in a register.
    Value,
}

#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub shape: Shape,
    pub name: Option<&'a str>,
    pub operands: Vec<Node<'a>>,
    /// Nodes with one variable have one type.
    pub variable: usize,
    pub types: Types,
    /// The operations round it allow other types too, so that the matcher must ask.
    pub is_narrowed: bool,
}

impl<'a> Node<'a> {
    /// All its nodes, itself first.
    pub fn walk(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.operands.iter().flat_map(Self::walk)).collect()
    }

    /// Whether a name stands twice, which is the condition that both are one value.
    pub fn repeats_a_name(&self) -> bool {
        let names: Vec<_> = self.walk().into_iter().filter_map(|node| node.name).collect();
        names.iter().enumerate().any(|(index, name)| names[..index].contains(name))
    }

    /// The node of a name: the one that says most about it, if it stands twice.
    pub fn find(&self, name: &str) -> Option<&Self> {
        self.walk().into_iter().filter(|node| node.name == Some(name)).min_by_key(|node| node.shape == Shape::Value)
    }
}
