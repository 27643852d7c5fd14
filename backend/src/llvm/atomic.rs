//! Atomic loads, stores, updates and fences.
//!
//! Loads, stores and exchanges work on integers, whatever the source's type.

use super::reader::{BodyReader, Outcome, nothing, one};
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{Inst, Op, Type, Value};
use smallvec::smallvec;

impl BodyReader<'_, '_> {
    /// Reads a scope and an ordering. Within one thread, nothing needs a fence.
    fn ordering(&mut self) -> Result<Ordering> {
        let lex = &mut self.parser.lex;
        let is_local = lex.eat_word("syncscope") && lex.rest().starts_with(b"(\"singlethread\"");
        self.parser.lex.skip_parentheses()?;
        let start = self.parser.lex;
        let ordering = match self.parser.lex.word() {
            b"unordered" | b"monotonic" => Ordering::Relaxed,
            b"acquire" | b"release" | b"acq_rel" => Ordering::OneWay,
            b"seq_cst" => Ordering::Total,
            _ => return Err(start.expected("an ordering")),
        };
        Ok(if is_local { Ordering::Relaxed } else { ordering })
    }

    /// Reads the ordering and the alignment, and gives the instruction for an access to a `ty`.
    fn atomic(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Result<Inst> {
        let ordering = self.ordering()?;
        if op == Op::Cmpxchg {
            // The ordering on failure.
            self.ordering()?;
        }
        let align = self.optional_alignment()?;
        let is_possible = |ty: &Type| ty.bits().is_power_of_two() && (8..=Type::MAX_BITS).contains(&ty.bits());
        let Some(ty) = ty.single().filter(is_possible) else {
            fail!(self.at, "the bytes of an atomic access are a power of two, up to {}", Type::MAX_BITS / 8)
        };
        let result = if op == Op::StoreSeqCst { Type::VOID } else { ty.as_int() };
        let inst = Inst::new(op, result, operands, self.at).with_imm(ordering as i64);
        let align = align.map_or(ty.bytes(), |align| align.min(ty.bytes()));
        Ok(Inst { align: align.ilog2() as u8, ..inst })
    }

    /// The same bits in another type.
    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    pub(super) fn atomic_load(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let inst = self.atomic(Op::LoadSeqCst, ty, &[address])?;
        let bits = self.append(inst);
        one(ty, self.reinterpret(bits, ty.single().unwrap_or(inst.ty)))
    }

    pub(super) fn atomic_store(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let (ty, value) = self.typed_operand()?;
        let bits = self.reinterpret(value, self.function.ty(value).as_int());
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let inst = self.atomic(Op::StoreSeqCst, ty, &[bits, address])?;
        self.append(inst);
        nothing()
    }

    pub(super) fn fence(&mut self) -> Outcome {
        let op = match self.ordering()? {
            Ordering::Relaxed => Op::Barrier,
            Ordering::OneWay => Op::FenceAcqRel,
            Ordering::Total => Op::FenceSeqCst,
        };
        self.emit(op, Type::VOID, &[]);
        nothing()
    }

    /// A weak one is made strong, so it has succeeded exactly if the old value is the expected one.
    pub(super) fn compare_exchange(&mut self) -> Outcome {
        self.parser.lex.eat_word("weak");
        self.parser.lex.eat_word("volatile");
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let (ty, expected) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        self.parser.expect_type(ty)?;
        let new = self.operand(ty)?;
        if !self.function.ty(new).is_int() {
            fail!(self.at, "`cmpxchg` takes integers or pointers");
        }
        let inst = self.atomic(Op::Cmpxchg, ty, &[expected, new, address])?;
        let old = self.append(inst);
        let succeeded = self.emit(Op::IcmpEq, Type::I1, &[old, expected]);
        let pair = Shape::Struct { fields: vec![ty, Ty::Value(Type::I1)], packed: false };
        Ok((self.parser.types.aggregate(pair, self.at)?, smallvec![old, succeeded]))
    }

    /// `atomicrmw`. Its `imm` says which update it is, in place of the ordering.
    pub(super) fn atomic_update(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let start = self.parser.lex;
        let name = self.parser.lex.word();
        let index = Update::ALL
            .iter()
            .position(|update| update.0.as_bytes() == name)
            .ok_or_else(|| start.expected("an atomic operation"))?;
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let (ty, value) = self.typed_operand()?;
        let value_type = self.function.ty(value);
        let inst = self.atomic(Op::AtomicUpdate, ty, &[value, address])?;
        let is_possible = match name {
            b"xchg" => true,
            [b'f', ..] => value_type.is_float(),
            _ => value_type.is_int(),
        };
        if !is_possible {
            fail!(start.at(), "this operation cannot take a `{value_type}`");
        }
        one(ty, self.append(Inst { ty: value_type, imm: index as i64, ..inst }))
    }
}
