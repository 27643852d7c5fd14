//! A stream that is laid out.

use crate::data::Data;
use crate::unwind::Rule;
use tablesmith_isa::operand::{GlobalId, Symbol};
use tablesmith_isa::relocation::Relocation;

/// A place that the linker must patch.
pub struct Patch {
    pub offset: u32,
    pub relocation: &'static Relocation<'static>,
    /// A label is given by its offset.
    pub symbol: Symbol,
    pub addend: i64,
}

/// The bytes of a stream, which may lie at any multiple of `align`. Places are offsets from its start.
#[derive(Default)]
pub struct Fragment {
    pub bytes: Vec<u8>,
    pub align: u32,
    pub patches: Vec<Patch>,
    /// The data among the instructions, whose addresses are still to fill in.
    pub data: Vec<(u32, Data)>,
    /// The bytes of each entry of an island.
    pub literals: Vec<std::ops::Range<u32>>,
    pub constants: Vec<Vec<u8>>,
    pub tables: Vec<Vec<u32>>,
    pub names: Vec<(GlobalId, u32)>,
    pub unwind: Vec<(u32, Rule)>,
}
