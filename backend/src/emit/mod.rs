//! From finished machine IR to bytes or text, and from functions and data to a file.

pub(crate) mod assembly;
pub(crate) mod code;
mod elf;
pub(crate) mod encode;
pub(crate) mod object;
pub(crate) mod order;
mod sections;
pub(crate) mod syntax;
mod unwind;

use crate::ir::Symbol;
use crate::ir::module::GlobalId;

/// A place in a function that the linker must patch.
pub(crate) struct Patch {
    pub offset: u32,
    pub elf_type: u32,
    /// A label is given by its offset.
    pub symbol: Symbol,
    pub addend: i64,
}

/// One compiled function. Places in it are offsets from its start.
#[derive(Default)]
pub(crate) struct Compiled {
    pub code: Vec<u8>,
    pub align: u32,
    pub patches: Vec<Patch>,
    pub constants: Vec<Vec<u8>>,
    pub tables: Vec<Vec<u32>>,
    pub addressed: Vec<(GlobalId, u32)>,
    pub unwind: Option<Vec<(u32, unwind::Rule)>>,
    /// Its instructions and tables as assembly, if that is wanted.
    pub text: String,
}
