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

/// Instructions that run from the first to the last.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    /// A run in `Function::order`.
    pub insts: List,
    /// A run in `Function::values`.
    pub params: List,
    /// For `Brcond`, the edge taken and then the other. For `Switch`, the default first.
    pub edges: List,
}

/// One way out of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: BlockId,
    /// A run in `Function::values`, with a value for each parameter of `to`.
    pub args: List,
    /// Its likelihood beside the other edges of its block, or [`Self::UNKNOWN_WEIGHT`].
    pub weight: f32,
}

impl Edge {
    /// Leaves the likelihood of an edge to be guessed.
    pub const UNKNOWN_WEIGHT: f32 = 0.0;

    /// An edge without arguments.
    pub fn new(to: BlockId, weight: f32) -> Self {
        Self { to, args: List::default(), weight }
    }
}
