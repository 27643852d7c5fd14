//! Atomic loads, stores, updates and fences.

use super::body::BodyReader;
use super::instruction::{Outcome, nothing, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{Inst, Op, Type, Value};

impl BodyReader<'_, '_> {
    /// Reads a scope and an ordering. Within one thread, nothing needs a fence.
    fn ordering(&mut self) -> Result<Ordering> {
        let lex = &mut self.parser.lex;
        let is_local = lex.eat_word("syncscope") && lex.rest().starts_with(b"(\"singlethread\"");
        self.parser.skip_parentheses()?;
        let (start, word) = (self.parser.lex, self.parser.lex.word());
        let ordering = match word {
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
            self.ordering()?;
        }
        let align = if self.more() {
            self.parser.lex.expect_word("align").and_then(|()| self.parser.lex.alignment())?
        } else {
            u32::MAX
        };
        match ty {
            Ty::Value(ty) | Ty::Pointer(ty) if matches!(ty.bits(), 8 | 16 | 32 | 64 | 128) && align >= ty.bytes() => {
                let result = if op == Op::StoreSeqCst { Type::VOID } else { ty.as_int() };
                Ok(Inst {
                    align: ty.bytes().ilog2() as u8,
                    ..Inst::new(op, result, operands, self.at).with_imm(ordering as i64)
                })
            }
            _ => fail!(self.at, "an atomic access is aligned, and has 1, 2, 4, 8 or 16 bytes"),
        }
    }

    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    fn integer_operand(&mut self) -> Result<(Ty, Type, Value)> {
        let (ty, value) = self.typed_operand()?;
        Ok((ty, self.function.ty(value), self.reinterpret(value, self.function.ty(value).as_int())))
    }

    pub(super) fn atomic_load(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let (inst, leaves) = (self.atomic(Op::LoadSeqCst, ty, &[address])?, self.parser.leaves(ty, self.at)?);
        let bits = self.append(inst);
        one(ty, self.reinterpret(bits, leaves[0].0))
    }

    pub(super) fn atomic_store(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let (ty, _, bits) = self.integer_operand()?;
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let inst = self.atomic(Op::StoreSeqCst, ty, &[bits, address])?;
        self.append(inst);
        nothing()
    }

    pub(super) fn fence(&mut self) -> Outcome {
        let op = [Op::Barrier, Op::FenceAcqRel, Op::FenceSeqCst][self.ordering()? as usize];
        self.emit(op, Type::VOID, &[]);
        nothing()
    }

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
        let pair = super::types::Shape::Struct { fields: vec![ty, Ty::Value(Type::I1)], packed: false };
        Ok((
            self.parser.aggregate(pair, self.at)?,
            smallvec::smallvec![old, self.emit(Op::IcmpEq, Type::I1, &[old, expected])],
        ))
    }

    pub(super) fn atomic_update(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let (start, name) = (self.parser.lex, self.parser.lex.word());
        let index = Update::ALL
            .iter()
            .position(|update| update.0.as_bytes() == name)
            .ok_or_else(|| start.expected("an atomic operation"))?;
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let (ty, value) = self.typed_operand()?;
        let (value_type, inst) = (self.function.ty(value), self.atomic(Op::AtomicUpdate, ty, &[value, address])?);
        if name != b"xchg"
            && (name.starts_with(b"f") != value_type.is_float() || value_type.is_vector() && !value_type.is_float())
        {
            fail!(start.at(), "this operation cannot take a `{value_type}`");
        }
        one(ty, self.append(Inst { ty: value_type, imm: index as i64, ..inst }))
    }
}
