//! A stream that is laid out.

use crate::data::Data;
use crate::unwind::Rule;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{GlobalId, Symbol};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::Opcode;

/// What lies just before a function: no-ops, and then data. More no-ops come first, to keep the function aligned.
#[derive(Default)]
pub struct Prefix {
    pub nop_bytes: u32,
    pub data: Vec<u8>,
}

impl Prefix {
    /// The no-op that these are made of, and its bytes. It is the shortest.
    pub fn unit(machine: &Machine<'static>) -> (Opcode, Vec<u8>) {
        let nop = *machine.nops.last().expect("the generator checks that there is a no-op");
        let mut code = Code::default();
        machine.encode(nop, &[], &mut code);
        (nop, code.bytes)
    }

    pub fn size(&self) -> usize {
        self.nop_bytes as usize + self.data.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// The bytes before its data, if it starts and ends at multiples of `align`.
    pub(crate) fn room(&self, align: u32) -> usize {
        self.size().next_multiple_of(align.max(1) as usize) - self.data.len()
    }
}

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
    pub prefix: Prefix,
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
