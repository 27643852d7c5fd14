//! Blocks and the edges between them.

use tablesmith_mc::id::List;
use tablesmith_mc::ids;

ids! {
    pub BlockId;
    pub EdgeId;
}

impl BlockId {
    pub(crate) const ENTRY: Self = Self(0);
    pub(crate) const NONE: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub insts: List,
    pub params: List,
    /// For `Brcond`, the edge taken and then the other. For `Switch`, the default first.
    pub edges: List,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: BlockId,
    pub args: List,
    /// Its likelihood beside the other edges of its block, or 0 if nothing is known.
    pub weight: f32,
}
