//! Numbers the places in a function.
//!
//! The start of each block and each instruction is a *point*, and each point has two positions: inputs are read at
//! the first, and results are written at the second. Positions count the instructions as they were before
//! allocation.

use crate::ir::BlockId;
use crate::mir::Function;
use tablesmith_mc::id::Id;

/// The positions of one point.
pub(super) const POINT: u32 = 2;

/// The next use of a value that has none.
pub(super) const DEAD: u32 = u32::MAX;

/// The next use of a value that is used only after a back edge.
pub(super) const FAR: u32 = u32::MAX - 1;

/// The positions from `start` up to `end`, which is not among them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub start: u32,
    pub end: u32,
}

/// The position of a block's parameters. For the block after the last, it is the end of the function.
pub(super) fn block_start(function: &Function, block: BlockId) -> u32 {
    let insts_before = function.blocks.get(block.index()).map_or(function.insts.len() as u32, |data| data.insts.start);
    POINT * (insts_before + block.0)
}

/// The position after a block's last.
pub(super) fn block_end(function: &Function, block: BlockId) -> u32 {
    position(block, function.blocks[block].insts.end as usize)
}

/// The position after the function's last.
pub(super) fn function_end(function: &Function) -> u32 {
    block_start(function, function.blocks.next_id())
}

/// The position at which an instruction of a block reads its inputs. `inst` is its index in the function.
#[inline]
pub(super) fn position(block: BlockId, inst: usize) -> u32 {
    POINT * (inst as u32 + block.0 + 1)
}
