//! The records by which a function says what its source's variables hold.
//!
//! They stand beside the instructions and use no value, so no pass sees them, and the code is the same without them.

use super::block::BlockId;
use super::function::Function;
use super::metadata::NodeId;
use crate::node::{GlobalId, Value};
use smallvec::SmallVec;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

#[derive(Clone)]
pub(crate) enum Operand {
    /// Poison, or something that cannot be described.
    Missing,
    Value(Value),
    /// A scalar's bits, least significant first.
    Number(Type, SmallVec<[u64; 2]>),
    /// An address, with its offset.
    Global(GlobalId, i64),
}

pub(crate) enum RecordKind {
    /// From here on, the variable is what the expression makes of the operands.
    Value,
    /// The variable lies at that address.
    Declare,
    /// As `Value`. The variable has memory too, to which the instructions with this id store the value.
    Assign { id: NodeId, address: Operand, expression: NodeId },
    /// Its `variable` is a label.
    Label,
}

pub(crate) struct Record {
    pub kind: RecordKind,
    /// It holds for the instructions of its block that the source has from here on.
    pub at: u32,
    pub block: BlockId,
    pub operands: SmallVec<[Operand; 1]>,
    pub variable: NodeId,
    /// A label has none.
    pub expression: Option<NodeId>,
    pub location: NodeId,
}

impl Record {
    /// Whether it names a value that is more than a constant or a slot's address.
    pub fn may_need_register(&self, function: &Function) -> bool {
        let is_made = |value| !matches!(function.insts[function.resolve(value)].op, Op::Const | Op::Slot);
        self.operands.iter().any(|operand| matches!(*operand, Operand::Value(value) if is_made(value)))
    }
}
