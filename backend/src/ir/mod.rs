//! The IR: SSA in dense arrays.
//!
//! The reader and the builder make a [`Function`], the legalizer rewrites it in place, and selection reads it.
//! [`module`] has what lies outside functions, and [`cfg`](mod@cfg) and [`loops`] analyse a graph of blocks.
//!
//! What must hold:
//! - Every value is an instruction, and has one type. There are no aggregates, and a pointer is an integer.
//! - Blocks have parameters instead of phis, and an edge carries the arguments. No edge leads to the entry block.
//! - A block ends in its only terminator. The results of a call follow it directly.
//! - Constants, and expressions of them, *float*: they stand in no block, and are made where they are used.
//! - Any other value is defined on every path to its uses, which [`verify`] checks.
//! - A list is a run in one of the function's pools. The pools only grow, so a rewrite leaves the old run unused.

pub(crate) mod atomic;
mod block;
mod call;
pub(crate) mod cfg;
pub(crate) mod data;
pub(crate) mod debug;
pub(crate) mod direct;
pub(crate) mod exceptions;
pub(crate) mod float;
mod function;
pub(crate) mod inline;
pub(crate) mod loops;
pub(crate) mod metadata;
pub(crate) mod module;
pub(crate) mod names;
mod print;
pub(crate) mod safeguards;
pub(crate) mod site;
pub(crate) mod span;
pub(crate) mod verify;

pub(crate) use crate::node::{Inst, SlotId, Symbol, Value};
pub(crate) use block::{Block, BlockId, Edge, EdgeId};
pub(crate) use call::{Call, CallMarks, Extended, Extension, Param, Signature, Tail, Transfer};
pub(crate) use function::{FramePointer, Function, Slot, SlotKind, Traits, Values};
pub(crate) use tablesmith_isa::op::Op;
pub(crate) use tablesmith_isa::types::Type;
