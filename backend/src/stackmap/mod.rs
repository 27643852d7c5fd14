//! Stack maps: where values are at a place in the code, for collectors and JITs to read.
//!
//! [`StackMaps::parse`] reads the `.llvm_stackmaps` section, version 3.

// Bytes go in, and plain records come out. Any bytes give records or `Malformed`, never a panic. It depends on
// nothing else here, since runtimes read sections that other compilers wrote too.
mod read;
mod records;

pub use read::Malformed;
pub use records::{Function, LiveOut, Location, Record, StackMaps};
