//! Relocatable objects.
//!
//! In go fragments and variables, each with the section that it belongs in. Out come sections, symbols and
//! relocations, for the JIT to load or to be written as an ELF file. Everything lies in the order in which it was
//! added, so the same calls give the same bytes.

mod addends;
mod build;
mod elf;
pub mod frames;
mod parts;

pub use addends::holds_addend;
pub use build::Object;
pub use parts::{ObjectSymbol, Reference, Section, SectionId, SymbolId, SymbolKind};
