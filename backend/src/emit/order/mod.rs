//! Puts the blocks in their final order, and makes jumps and labels explicit.
//!
//! In goes a function whose frame is lowered: blocks of real instructions, joined by edges.
//! Out comes one list of instructions, with the labels that the function's tables refer to.
//!
//! 1. [`tails`] lets blocks that end alike share their last instructions.
//! 2. [`placement`] skips empty blocks, and orders the others so that frequent edges fall through.
//!    [`rotation`] then spares loops their jumps back.
//! 3. [`comparisons`] drops those whose answers the flags hold already.
//! 4. [`ordering`] writes them out, with their labels, jumps and padding.
//!
//! Afterwards no operand names an edge, and the function's blocks no longer describe its instructions. An unwinder
//! reads its rules in the order of addresses, not of execution. So wherever a block with the frame follows one
//! without, or the reverse, the rules are stated afresh.

mod comparisons;
mod entries;
mod ordering;
mod placement;
mod rotation;
mod tails;

pub(crate) use ordering::Ordering;
