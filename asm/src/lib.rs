//! The assembler and the disassembler.
//!
//! All that they know of a processor is in a [`Machine`](tablesmith_isa::machine::Machine), whose encodings and
//! syntaxes `isa` runs backwards for one instruction at a time. [`assemble`] adds the rest of a file of GNU-style
//! text, and hands it to `mc`. [`listing`] adds the rest of an ELF file.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

mod assemble;
pub mod listing;

pub use assemble::{Assembled, Error, Options, assemble};

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
