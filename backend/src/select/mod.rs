//! Instruction selection: one backward walk, in which a value is selected only if something that
//! was selected reads it from a register.
//!
//! **In:** a legal function, prepared. **Out:** machine instructions in SSA on virtual registers, in blocks that are
//! numbered in the order of the loops. Edges keep their ids.
//!
//! What must hold:
//! - Every user of a value is selected before the value is. So one that all its users have folded, or that has none,
//!   never gets a register and is skipped.
//! - An instruction with an effect is always selected, and stays in its place among the others.
//! - A constant that one instruction makes is in no block: its register's `Origin` has the instruction.
//! - Some pattern matches each legal instruction. The generator has checked that, but for intrinsics and for targets
//!   that say they are incomplete.

mod alias;
mod builtin;
mod direct;
mod extension;
mod graph;
mod inline;
#[cfg(feature = "inspect")]
pub(crate) mod losses;
mod pattern;
mod removed;
mod selector;
mod stepping;
mod walk;

pub(crate) use removed::check_removed;
pub(crate) use selector::Selection;
