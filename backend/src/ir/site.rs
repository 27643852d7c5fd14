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

#[derive(Clone)]
pub(crate) struct Site {
    pub kind: SiteKind,
    pub id: u64,
    pub bytes: u32,
    pub flags: u32,
    /// The live values, or the deopt state.
    pub live: Vec<Value>,
    /// Base and derived pointers.
    pub pairs: Vec<(Value, Value)>,
    /// A pointer, and the value that it is after the call.
    pub relocations: Vec<(Value, Value)>,
    pub allocas: Vec<Value>,
}

impl Site {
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
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.live.iter().copied().chain(self.pairs.iter().flat_map(|&(base, derived)| [base, derived]))
    }
}

/// What a location will describe, with its size in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Recorded {
    Constant(i64),
    Address(SlotId, i64),
    InSlot(SlotId, u16),
    Operand(usize, u16),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callee {
    /// The description's pattern makes the call.
    Selected,
    Absolute(i64),
    None,
}

#[derive(Clone)]
pub(crate) struct Recording {
    pub kind: SiteKind,
    pub id: u64,
    pub bytes: u32,
    pub callee: Callee,
    /// The last operands of its instruction.
    pub operands: Vec<(Value, Role, Constraint)>,
    pub locations: Vec<Recorded>,
    pub live_outs: Vec<Reg>,
}
