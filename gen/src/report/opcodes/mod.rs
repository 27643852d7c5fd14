//! The map of used and free opcodes.
//!
//! In go the encodings of a machine. Out come tables, each over the bits that decide between the instructions of one
//! cell of another.
//!
//! - A cell is free only if no way through any encoding has its bits, whatever the operands and the prefixes.
//! - A cell names an instruction that is ever read only once the decoder has read it in bytes with the cell's bits.

mod map;
mod question;
mod section;
#[cfg(test)]
mod tests;
mod ways;

pub(super) use section::section;
