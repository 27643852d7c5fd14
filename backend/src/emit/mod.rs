//! From finished machine IR to bytes or text, and from functions and data to a file.

pub(crate) mod assembly;
pub(crate) mod code;
mod elf;
pub(crate) mod encode;
pub(crate) mod exceptions;
pub(crate) mod lines;
pub(crate) mod object;
pub(crate) mod order;
pub(crate) mod sections;
mod shadows;
pub(crate) mod stackmaps;
pub(crate) mod syntax;
mod unwind;

use crate::ir::Symbol;
use crate::ir::data::Spot;
use crate::ir::module::GlobalId;

/// A place in a function that the linker must patch.
pub(crate) struct Patch {
    pub offset: u32,
    pub relocation: &'static crate::tables::Relocation,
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
    pub handlers: Option<Box<exceptions::Handlers>>,
    pub records: Vec<crate::mir::record::Entry<Spot>>,
    /// For those records, the size of the frame, unless it varies.
    pub stack_size: Option<u64>,
    pub lines: Vec<(u32, crate::ir::debug::Position)>,
    /// Its instructions and tables as assembly, if that is wanted.
    pub text: String,
}
