//! The blocks that only return.
//!
//! Such a block is not kept. Each way into it gets a return of its own, which needs no phi, lets a call before it be
//! a tail call, and lets an early exit skip the prologue.

use crate::ir::{Block, BlockId, Edge, Function, Op, Value, Values};
use tablesmith_mc::id::{IdVec, List};

/// How many of the latest returns an edge may share. It keeps the search linear in the size of the function.
const REMEMBERED: usize = 8;
/// Exits from so many first blocks may need no frame, so they share nothing with later ones.
const EARLY_BLOCKS: u32 = 2;

/// A block of the source that does nothing but return.
#[derive(Clone, Copy)]
struct Plain {
    params: List,
    returned: List,
}

/// A new block that returns these values.
#[derive(Clone)]
pub(super) struct Return {
    pub values: Values,
    pub block: BlockId,
}

/// The blocks of the source that only return, and those that replace them.
pub(super) struct Returns {
    plain: IdVec<BlockId, Option<Plain>>,
    /// Returns made so far, which edges with the same values share.
    shared: Vec<Return>,
    /// Returns that edges lead to, and that are not written yet.
    pub pending: Vec<Return>,
}

impl Returns {
    pub fn find(function: &Function, order: &[BlockId]) -> Self {
        let mut plain = IdVec::default();
        plain.reset(function.blocks.len(), None);
        // The entry block stays, and so does one whose address is taken: not every way into them is an edge.
        // Nor is any dropped where a debugger is to stop at the function's last line.
        for &block in order[1..].iter().filter(|_| !function.traits.is_unoptimized) {
            let mut insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
            if let Some(first) = insts.find(|inst| inst.op != Op::LifetimeEnd)
                && first.op == Op::Ret
            {
                plain[block] = Some(Plain { params: function.blocks[block].params, returned: first.list() });
            }
        }
        for &(_, block) in &function.addressed {
            plain[block] = None;
        }
        Self { plain, shared: Vec::new(), pending: Vec::new() }
    }

    /// Whether a block of the source only returns, and so is dropped.
    pub fn is_plain(&self, block: BlockId) -> bool {
        self.plain[block].is_some()
    }

    /// What the function returns if it takes an edge, if that leads to a block that only returns.
    pub fn along(&self, function: &Function, edge: Edge) -> Option<Values> {
        // The blocks that rewrites add lie beyond the end of `plain`.
        let plain = (*self.plain.get(edge.to.0 as usize)?)?;
        let params = &function.values[plain.params.range()];
        let before_edge = |&value: &Value| {
            let value = function.resolve(value);
            match params.iter().position(|&param| param == value) {
                Some(index) => function.resolve(function.values[edge.args.range()][index]),
                None => value,
            }
        };
        Some(function.values[plain.returned.range()].iter().map(before_edge).collect())
    }

    /// A block that returns these values, for an edge out of `from`. A new one is left in `pending`.
    pub fn block_for(&mut self, function: &mut Function, from: BlockId, values: Values) -> BlockId {
        let is_same = |(&a, &b): (&Value, &Value)| {
            a == b || function.as_const(a).is_some_and(|a| Some(a) == function.as_const(b))
        };
        let mut recent = self.shared.iter().rev().take(REMEMBERED);
        if let Some(known) = recent.find(|known| known.values.iter().zip(&values).all(is_same)) {
            return known.block;
        }
        let block = function.blocks.add(Block::default());
        let new = Return { values, block };
        if from.0 >= EARLY_BLOCKS {
            self.shared.push(new.clone());
        }
        self.pending.push(new);
        block
    }
}
