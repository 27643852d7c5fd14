//! Stack maps: where values are at a place in the code, for collectors and JITs to read.
//!
//! [`StackMaps::parse`] reads the `.llvm_stackmaps` section, version 3.

mod read;

pub use read::{Function, LiveOut, Location, Malformed, Record, StackMaps};
