//! Short ways to emit common IR. All of it is legalized as it is made.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, SlotId, Type, Value};
use std::cmp::Ordering;

/// The logarithm of a size or an alignment, which is how [`Inst::align`] has it.
#[inline]
pub(super) fn log2(bytes: u32) -> u8 {
    bytes.ilog2() as u8
}

impl Legalizer<'_> {
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.build(Inst::new(op, ty, operands, self.at))
    }

    pub fn constant(&mut self, ty: Type, value: i64) -> Value {
        self.function.constant(ty, value)
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.new_value(Op::Undef, ty)
    }

    /// Arithmetic or a test on two values of one type.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(op, if op.is_test() { Type::I1 } else { self.function.ty(a) }, &[a, b])
    }

    /// As [`Self::binary`], with a constant on the right.
    pub fn with_constant(&mut self, op: Op, a: Value, b: impl Into<i64>) -> Value {
        let b = self.constant(self.function.ty(a), b.into());
        self.binary(op, a, b)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, self.function.ty(a), &[condition, a, b])
    }

    /// An integer in another width. `extend` is the operation to use if that is wider.
    pub fn resize(&mut self, value: Value, to: Type, extend: Op) -> Value {
        match self.function.ty(value).bits().cmp(&to.bits()) {
            Ordering::Less => self.emit(extend, to, &[value]),
            Ordering::Equal => value,
            Ordering::Greater => self.emit(Op::Trunc, to, &[value]),
        }
    }

    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    /// The value of type `ty` whose bits stand at `start` in an integer.
    pub fn bit_field(&mut self, whole: Value, start: u32, ty: Type) -> Value {
        let shifted = self.with_constant(Op::Lshr, whole, start);
        let bits = self.resize(shifted, ty.as_int(), Op::Zext);
        self.bitcast(bits, ty)
    }

    /// The integer that has the bits of these values, the first lowest.
    pub fn join_bits(&mut self, parts: &[Value]) -> Value {
        let ty = Type::int(parts.iter().map(|&part| self.function.ty(part).bits()).sum());
        let mut whole = self.constant(ty, 0);
        let mut start = 0;
        for &part in parts {
            let bits = self.bitcast(part, self.function.ty(part).as_int());
            let wide = self.resize(bits, ty, Op::Zext);
            let placed = self.with_constant(Op::Shl, wide, start);
            whole = self.binary(Op::Or, whole, placed);
            start += self.function.ty(part).bits();
        }
        whole
    }

    /// An address plus a constant. One that it has already is joined with it, so that an access can take both.
    pub fn offset(&mut self, address: Value, offset: i64) -> Value {
        let inst = self.function.insts[address];
        if offset != 0
            && inst.op == Op::Add
            && let Some(earlier) = self.function.as_const(inst.args[1])
        {
            return self.with_constant(Op::Add, inst.args[0], earlier.wrapping_add(offset));
        }
        self.with_constant(Op::Add, address, offset)
    }

    pub fn slot_address(&mut self, slot: SlotId, offset: i64) -> Value {
        let base = self.function.slot_address(slot, self.target.pointer);
        self.offset(base, offset)
    }

    /// The address of a new slot. Its size and its alignment are in bytes.
    pub fn temporary(&mut self, size: u32, align: u32) -> Value {
        let slot = self.function.add_slot(size.into(), align, self.at);
        self.slot_address(slot, 0)
    }

    /// Loads from an address whose alignment is `1 << align`.
    pub fn load(&mut self, ty: Type, address: Value, align: u8) -> Value {
        self.build(Inst { align, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    pub fn volatile_load(&mut self, ty: Type, address: Value, align: u8) -> Value {
        self.build(Inst { align, volatile: true, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    /// Loads a pointer from an address that is aligned for it.
    pub fn load_pointer(&mut self, address: Value) -> Value {
        self.load(self.target.pointer, address, log2(self.target.pointer.bytes()))
    }

    /// Stores to an address whose alignment is `1 << align`.
    pub fn store(&mut self, value: Value, address: Value, align: u8) {
        self.build(Inst { align, ..Inst::new(Op::Store, Type::VOID, &[value, address], self.at) });
    }

    /// Copies between places that do not overlap. Their size and their alignment are in bytes.
    pub fn copy_bytes(&mut self, to: Value, from: Value, size: u32, align: u32) {
        let size = self.constant(self.target.pointer, size.into());
        let copy = Inst::new(Op::Memcpy, Type::VOID, &[to, from, size], self.at);
        self.build(Inst { align: log2(align), ..copy });
    }
}
