//! What the generator and the engines must agree on, and nothing else.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod op;
pub mod operand;
pub mod reach;
pub mod types;
