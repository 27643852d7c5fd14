//! Machine IR: the target's instructions, first on virtual registers and then on real ones.
//!
//! Selection makes a [`Function`], the allocator and frame lowering rewrite it in place, and emission turns it into a
//! stream of `mc`. Until allocation it is in SSA form, with parameters of blocks for phis.
//!
//! Blocks are numbered so that each loop is a run of them. Branches name edges rather than blocks, so an edge can be
//! redirected without finding its branch. Unconditional jumps are implicit until the blocks are laid out.

mod function;
mod inst;
mod print;
pub(crate) mod record;
pub(crate) mod template;
pub(crate) mod trace;

pub(crate) use crate::node::VReg;
pub(crate) use function::*;
pub(crate) use inst::*;
pub(crate) use tablesmith_isa::operand::Label;
