//! Stack maps, patch points and statepoints in the IR.
//!
//! A `Site` is what the source asks for. The legalizer makes it a `Recording`, whose operands the allocator places,
//! and frame lowering makes that an entry of the stack map section.

use crate::node::{SlotId, Value};
use crate::tables::{Constraint, Reg, Role};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SiteKind {
    StackMap,
    PatchPoint,
    Statepoint,
}

/// What a call is to record, as the source says it.
#[derive(Clone)]
pub(crate) struct Site {
    pub kind: SiteKind,
    /// The number by which the runtime knows it.
    pub id: u64,
    /// The bytes of code that the runtime may overwrite.
    pub bytes: u32,
    /// A statepoint's flags, which are only handed on.
    pub flags: u32,
    /// The live values, or the deopt state.
    pub live: Vec<Value>,
    /// Base and derived pointers.
    pub pairs: Vec<(Value, Value)>,
    /// A pointer, and the value that it is after the call.
    pub relocations: Vec<(Value, Value)>,
    /// Locals that hold pointers, which the collector updates where they are.
    pub allocas: Vec<Value>,
    /// A statepoint whose callee the JIT may change.
    pub is_patchable: bool,
}

impl Site {
    /// The most bytes that a site may reserve. They are all written out as no-ops, so a number in the input must not
    /// be able to ask for any amount.
    pub const MAX_BYTES: u32 = 1 << 20;

    pub fn new(kind: SiteKind, id: u64, bytes: u32) -> Self {
        Self {
            kind,
            id,
            bytes,
            flags: 0,
            live: Vec::new(),
            pairs: Vec::new(),
            relocations: Vec::new(),
            allocas: Vec::new(),
            is_patchable: false,
        }
    }

    /// The values that it reads. The allocas float, and so are not among them.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.live.iter().copied().chain(self.pairs.iter().flat_map(|&(base, derived)| [base, derived]))
    }
}

/// What a location will describe.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Recorded {
    Constant(i64),
    /// The address of a slot, plus an offset.
    Address(SlotId, i64),
    /// So many bytes at the start of a slot.
    InSlot(SlotId, u16),
    /// The operand at an index of [`Recording::operands`], its size in bytes, and where those are in a spill of it.
    Operand {
        index: usize,
        size: u16,
        within: u16,
    },
}

/// Those of a statepoint that records no value need no heap.
pub(crate) type Locations = smallvec::SmallVec<[Recorded; 3]>;

/// What a site calls.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callee {
    /// The description's pattern makes the call.
    Selected,
    /// The description's `CallAbsolute` calls this address.
    Absolute(i64),
    /// Nothing is called, until the runtime patches the code.
    None,
}

/// A value that a site reads or defines, and where the allocator may put it.
#[derive(Clone, Copy)]
pub(crate) struct SiteOperand {
    pub value: Value,
    pub role: Role,
    pub constraint: Constraint,
}

/// A [`Site`] in terms of legal values.
#[derive(Clone)]
pub(crate) struct Recording {
    pub kind: SiteKind,
    pub id: u64,
    pub bytes: u32,
    pub callee: Callee,
    /// The last operands of its instruction.
    pub operands: Vec<SiteOperand>,
    pub locations: Locations,
    /// The registers that are live after a patch point, once the allocator has found them.
    pub live_outs: Vec<Reg>,
}
