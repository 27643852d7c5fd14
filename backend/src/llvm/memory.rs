//! `load`, `store`, `getelementptr` and `alloca`.

use super::body::{BodyReader, Leaves};
use super::instruction::{Outcome, nothing, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, Inst, Op, Type, Value};
use smallvec::smallvec;

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn pointer(&mut self) -> Result<Value> {
        let ty = Ty::Pointer(self.unit.source.target.pointer);
        self.parser.expect_type(ty)?;
        self.operand(ty)
    }

    /// A load or a store up to its type, as the instruction that each leaf copies.
    #[inline]
    fn access(&mut self, op: Op) -> Result<(Inst, Ty)> {
        let volatile = self.parser.lex.eat_word("volatile");
        Ok((Inst { volatile, ..Inst::new(op, Type::VOID, &[], self.at) }, self.parser.sized_type()?))
    }

    /// The address of a load or a store, and the logarithm of its alignment.
    #[inline]
    fn place(&mut self, ty: Ty) -> Result<(Value, u8)> {
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let align = if self.more() {
            self.parser.lex.expect_word("align").and_then(|()| self.parser.lex.alignment())?
        } else {
            self.parser.align_of(ty)
        };
        Ok((address, align.ilog2() as u8))
    }

    pub(super) fn load(&mut self) -> Outcome {
        let (inst, ty) = self.access(Op::Load)?;
        let (address, align) = self.place(ty)?;
        let mut leaves = Leaves::new();
        for (leaf, offset) in self.parser.leaves(ty, self.at)? {
            let args = [self.offset(address, offset as i64), Value::NONE, Value::NONE];
            leaves.push(self.append(Inst { ty: leaf, args, align: align.min(offset.trailing_zeros() as u8), ..inst }));
        }
        Ok((ty, leaves))
    }

    pub(super) fn store(&mut self) -> Outcome {
        let (inst, ty) = self.access(Op::Store)?;
        let values = if let Ty::Aggregate(_) = ty { self.operands(ty)? } else { smallvec![self.operand(ty)?] };
        let (address, align) = self.place(ty)?;
        for ((_, offset), value) in self.parser.leaves(ty, self.at)?.into_iter().zip(values) {
            let args = [value, self.offset(address, offset as i64), Value::NONE];
            self.append(Inst { args, align: align.min(offset.trailing_zeros() as u8), ..inst });
        }
        nothing()
    }

    #[inline]
    fn offset(&mut self, mut base: Value, mut offset: i64) -> Value {
        if offset == 0 {
            return base;
        }
        let inst = self.function.insts[base];
        if inst.op == Op::Add
            && let Some(earlier) = self.function.as_const(inst.args[1])
        {
            (base, offset) = (inst.args[0], offset.wrapping_add(earlier));
        }
        let offset = self.function.constant(inst.ty, offset);
        self.emit(Op::Add, inst.ty, &[base, offset])
    }

    /// The value itself if it has these lanes, and else a vector of copies.
    fn broadcast(&mut self, value: Value, lanes: Option<u32>) -> Result<Value> {
        let ty = self.function.ty(value);
        match (ty.lanes(), lanes) {
            (has, wanted) if has == wanted || wanted.is_none() => Ok(value),
            (None, Some(count)) => Ok(self.vector_of(ty.with_lanes(lanes), std::iter::repeat_n(value, count as usize))),
            _ => fail!(self.at, "these vectors differ in length"),
        }
    }

    pub(super) fn element_address(&mut self) -> Outcome {
        self.flags();
        let (mut ty, mut is_first, mut offset) = (self.parser.sized_type()?, true, 0u64);
        self.parser.lex.expect(b',')?;
        let (Ty::Pointer(_), mut address) = self.typed_operand()? else {
            fail!(self.at, "`getelementptr` needs a pointer")
        };
        while self.more() {
            let (at, (index_type, index)) = (self.parser.lex.at(), self.typed_operand()?);
            if !matches!(index_type, Ty::Value(int) if !int.is_float()) {
                fail!(at, "an index is an integer");
            }
            address = self.broadcast(address, self.function.ty(index).lanes())?;
            let known = self.function.as_const(index);
            let (field, stride) = self.parser.index_step(&mut ty, std::mem::take(&mut is_first), known, at)?;
            offset = offset.wrapping_add(field).wrapping_add(stride.wrapping_mul(known.unwrap_or(0) as u64));
            if known.is_none() && stride != 0 {
                let pointer = self.function.ty(address);
                let index = self.broadcast(index, pointer.lanes())?;
                let index = self.resize(index, pointer, Op::Sext);
                let scaled = self.scale(index, stride);
                address = self.emit(Op::Add, pointer, &[address, scaled]);
            }
        }
        let address = self.offset(address, offset as i64);
        one(Ty::Pointer(self.function.ty(address)), address)
    }

    fn scale(&mut self, value: Value, factor: u64) -> Value {
        let ty = self.function.ty(value);
        let (op, by) = match factor {
            1 => return value,
            _ if factor.is_power_of_two() => (Op::Shl, factor.ilog2().into()),
            _ => (Op::Mul, factor as i64),
        };
        let by = self.function.constant(ty, by);
        self.emit(op, ty, &[value, by])
    }

    pub(super) fn alloca(&mut self) -> Outcome {
        let (ty, pointer) = (self.parser.sized_type()?, self.unit.source.target.pointer);
        let (mut count, mut align, size) =
            (self.function.constant(pointer, 1), self.parser.align_of(ty), self.parser.size_of(ty));
        while self.more() {
            if self.parser.lex.eat_word("align") {
                align = self.parser.lex.alignment()?;
            } else if self.parser.lex.eat_word("addrspace") {
                self.parser.skip_parentheses()?;
            } else {
                let (at, (ty, value)) = (self.parser.lex.at(), self.typed_operand()?);
                count = if matches!(ty, Ty::Value(int) if int.is_int()) {
                    value
                } else {
                    fail!(at, "a count is an integer")
                };
            }
        }
        let address = match self.function.as_const(count).filter(|_| self.block == BlockId::ENTRY) {
            Some(known) => {
                let slot = self.function.add_slot(
                    size.saturating_mul(self.function.ty(count).unsigned(known)),
                    align,
                    self.at,
                );
                self.function.slot_address(slot, pointer)
            }
            None => {
                let count = self.resize(count, pointer, Op::Zext);
                let size = self.scale(count, size);
                self.append(Inst::new(Op::Alloca, pointer, &[size], self.at).with_imm(align.into()))
            }
        };
        one(Ty::Pointer(pointer), address)
    }
}
