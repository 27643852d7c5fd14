//! What has been learnt of encodings, so that the common instruction needs no walk through its own.
//!
//! - A plain instruction is sorted by a [`sieve`] for each operand. All that are sorted alike take the same choices of
//!   their encoding, and so share a [`stencil`]: fixed bytes, and holes. [`sorting`] finds it.
//! - Macros and branches are looked up whole, by their [`key`], in the [`book`]. A branch's bytes are [`steady`] over a
//!   range of distances.
//! - So are the [`members`] of packets.
//!
//! All of it is derived when first wanted, from the data that `isa`'s encoder reads and with the help of that.
//!
//! What must hold: an answer depends on the machine and the instruction alone, not on what was asked before.

mod book;
mod flags;
mod key;
mod members;
mod sieve;
mod sorting;
mod steady;
mod stencil;
mod table;

pub(crate) use book::Branch;
pub use book::Memo;
pub use flags::FlagUse;
pub use key::Key;
pub use members::{Members, at_distance, name_among};
pub(crate) use sorting::Outcome;
