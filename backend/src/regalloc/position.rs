//! Numbers the places in a function.
//!
//! The start of each block and each instruction has a *position*. A value occupies a position if it is live just
//! after it, so one that dies at an instruction can share a register with that instruction's result. Positions count
//! the instructions as they were before allocation.

use crate::ir::BlockId;
use crate::mir::Function;
use tablesmith_mc::id::Id;

/// The next use of a value that has none later in the order of the blocks.
pub(super) const FAR: u32 = u32::MAX;

/// The positions from `start` up to `end`, which is not among them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Segment {
    pub start: u32,
    pub end: u32,
}

/// The position of a block's parameters. For the block after the last, it is the end of the function.
#[inline]
pub(super) fn block_start(function: &Function, block: BlockId) -> u32 {
    let insts_before = function.blocks.get(block.index()).map_or(function.insts.len() as u32, |data| data.insts.start);
    insts_before + block.0
}

/// The position after a block's last.
#[inline]
pub(super) fn block_end(function: &Function, block: BlockId) -> u32 {
    position(block, function.blocks[block].insts.end as usize)
}

/// The position after the function's last.
#[inline]
pub(super) fn function_end(function: &Function) -> u32 {
    (function.insts.len() + function.blocks.len()) as u32
}

/// The position of an instruction of a block. `inst` is its index in the function.
#[inline]
pub(super) fn position(block: BlockId, inst: usize) -> u32 {
    inst as u32 + block.0 + 1
}
