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

impl Plain {
    fn returned_along(self, function: &Function, edge: Edge) -> Values {
        let params = &function.values[self.params.range()];
        let before_edge = |&value: &Value| {
            let value = function.resolve(value);
            match params.iter().position(|&param| param == value) {
                Some(index) => function.resolve(function.values[edge.args.range()][index]),
                None => value,
            }
        };
        function.values[self.returned.range()].iter().map(before_edge).collect()
    }
}

/// A new block that returns these values.
#[derive(Clone)]
pub(super) struct Return {
    pub values: Values,
    pub block: BlockId,
}

/// The blocks of the source that only return, and those that replace them.
#[derive(Default)]
pub(super) struct Returns {
    plain: IdVec<BlockId, Option<Plain>>,
    /// Returns made so far, which edges with the same values share.
    shared: Vec<Return>,
    /// Returns that edges lead to, and that are not written yet.
    pub pending: Vec<Return>,
}

impl Returns {
    pub fn find(&mut self, function: &Function, order: &[BlockId]) {
        self.plain.reset(function.blocks.len(), None);
        self.shared.clear();
        self.pending.clear();
        // The entry block stays, and so does one whose address is taken: not every way into them is an edge.
        // Nor is any dropped where a debugger is to stop at the function's last line.
        for &block in order[1..].iter().filter(|_| !function.traits.is_unoptimized) {
            if let Some((&last, others)) = function.insts_of(block).split_last()
                && function.insts[last].op == Op::Ret
                && others.iter().all(|&value| function.insts[value].op == Op::LifetimeEnd)
            {
                let returned = function.insts[last].list();
                self.plain[block] = Some(Plain { params: function.blocks[block].params, returned });
            }
        }
        for &(_, block) in &function.addressed {
            self.plain[block] = None;
        }
    }

    /// Whether a block of the source only returns, and so is dropped.
    #[inline]
    pub fn is_plain(&self, block: BlockId) -> bool {
        self.plain[block].is_some()
    }

    /// What the function returns if it takes an edge, if that leads to a block that only returns.
    #[inline]
    pub fn along(&self, function: &Function, edge: Edge) -> Option<Values> {
        // The blocks that rewrites add lie beyond the end of `plain`.
        let plain = (*self.plain.get(edge.to.0 as usize)?)?;
        Some(plain.returned_along(function, edge))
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
