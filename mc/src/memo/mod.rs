//! The bytes of instructions that have been encoded before.
//!
//! A program says the same few thousand things again and again, and looking one up takes a tenth of the time that
//! encoding it does. Every answer comes from `isa`'s one encoder, so nothing here knows what an encoding means.
//!
//! What must hold: an answer depends on the machine and the instruction alone, not on what was asked before.

mod book;
mod key;
mod steady;
mod table;

pub(crate) use book::{Branch, FlagUse, Memo};
