//! The IR: SSA in dense arrays.
//!
//! Every value is an instruction. Blocks have parameters instead of phis, and an edge carries the
//! arguments. Constants stand in no block.

pub(crate) mod atomic;
mod block;
mod call;
pub(crate) mod cfg;
pub(crate) mod data;
pub(crate) mod debug;
pub(crate) mod exceptions;
mod function;
pub(crate) mod loops;
pub(crate) mod module;
mod print;
pub(crate) mod site;
pub(crate) mod verify;

pub(crate) use crate::node::{Inst, SlotId, Symbol, Value};
pub(crate) use block::{Block, BlockId, Edge, EdgeId};
pub(crate) use call::{Call, Extension, Param, Signature, Tail, Transfer};
pub(crate) use function::{FramePointer, Function, Slot, SlotKind, Traits};
pub(crate) use tablesmith_isa::op::Op;
pub(crate) use tablesmith_isa::types::Type;
