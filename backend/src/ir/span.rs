//! The bytes that a load or a store touches.

use super::function::Function;
use crate::node::{Inst, Value};
use tablesmith_isa::op::Op;

/// What an address counts from. Addresses with different bases may or may not overlap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Base {
    /// A slot or a symbol, by the operation and the operands that name it.
    Leaf(Op, [Value; 2]),
    Value(Value),
}

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub base: Base,
    pub start: i64,
    pub size: i64,
}

/// Which operand of an instruction is its address, if it is a plain load or store.
#[inline]
pub(crate) fn address_index(inst: &Inst) -> Option<usize> {
    matches!(inst.op, Op::Load | Op::Store).then_some(usize::from(inst.op == Op::Store))
}

impl Span {
    /// That of a load or a store whose operands are legal.
    #[inline]
    pub fn of(function: &Function, access: &Inst) -> Self {
        let is_store = access.op == Op::Store;
        let value = access.args[usize::from(is_store)];
        let size = if is_store { function.ty(access.args[0]) } else { access.ty }.bytes().into();
        let Inst { op, args: [first, second, _], imm, .. } = function.insts[value];
        match op {
            Op::Slot | Op::Symbol => Self { base: Base::Leaf(op, [first, second]), start: imm, size },
            Op::Add if let Some(start) = function.as_const(second) => Self { base: Base::Value(first), start, size },
            _ => Self { base: Base::Value(value), start: 0, size },
        }
    }

    /// Whether the two surely have no byte in common.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let distance = other.start.wrapping_sub(self.start);
        self.base == other.base && (distance >= self.size || distance <= -other.size)
    }
}
