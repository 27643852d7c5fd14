//! `load`, `store`, `getelementptr` and `alloca`.

use super::reader::{BodyReader, Leaves, Outcome, nothing, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, Inst, Op, Type, Value};

/// Where a load or a store goes, and how.
#[derive(Clone, Copy)]
struct Access {
    address: Value,
    /// The logarithm of the address's alignment.
    align: u8,
    volatile: bool,
}

impl BodyReader<'_, '_> {
    /// Reads the address and the alignment that end a load or a store of a `ty`.
    #[inline]
    fn access(&mut self, ty: Ty, volatile: bool) -> Result<Access> {
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let align = self.optional_alignment()?.unwrap_or_else(|| self.parser.types.align_of(ty));
        Ok(Access { address, align: align.ilog2() as u8, volatile })
    }

    /// The access to the leaf at an offset, which is aligned only as far as the offset is.
    fn part(&mut self, whole: Access, offset: u64) -> Access {
        let address = self.offset(whole.address, offset as i64);
        Access { address, align: whole.align.min(offset.trailing_zeros() as u8), ..whole }
    }

    #[inline]
    fn load_leaf(&mut self, ty: Type, access: Access) -> Value {
        let Access { address, align, volatile } = access;
        self.append(Inst { align, volatile, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    #[inline]
    fn store_leaf(&mut self, value: Value, access: Access) {
        let Access { address, align, volatile } = access;
        self.append(Inst { align, volatile, ..Inst::new(Op::Store, Type::VOID, &[value, address], self.at) });
    }

    pub(super) fn load(&mut self) -> Outcome {
        let volatile = self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        let access = self.access(ty, volatile)?;
        if let Some(single) = ty.single() {
            return one(ty, self.load_leaf(single, access));
        }
        let mut values = Leaves::new();
        for leaf in self.parser.types.leaves(ty, self.at)? {
            let part = self.part(access, leaf.offset);
            values.push(self.load_leaf(leaf.ty, part));
        }
        Ok((ty, values))
    }

    pub(super) fn store(&mut self) -> Outcome {
        let volatile = self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        if ty.single().is_some() {
            let value = self.operand(ty)?;
            let access = self.access(ty, volatile)?;
            self.store_leaf(value, access);
            return nothing();
        }
        let values = self.operands(ty)?;
        let access = self.access(ty, volatile)?;
        for (leaf, value) in self.parser.types.leaves(ty, self.at)?.into_iter().zip(values) {
            let part = self.part(access, leaf.offset);
            self.store_leaf(value, part);
        }
        nothing()
    }

    /// An address plus a number. One that the address has already is joined to it, so that patterns see one offset.
    #[inline]
    fn offset(&mut self, mut base: Value, mut offset: i64) -> Value {
        if offset == 0 {
            return base;
        }
        let inst = self.function.insts[base];
        if inst.op == Op::Add
            && let Some(earlier) = self.function.as_const(inst.args[1])
        {
            base = inst.args[0];
            offset = offset.wrapping_add(earlier);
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

    /// `getelementptr`. All that is constant in it is added last, as one offset.
    pub(super) fn element_address(&mut self) -> Outcome {
        self.flags();
        let mut ty = self.parser.sized_type()?;
        self.parser.lex.expect(b',')?;
        let (Ty::Pointer(_), mut address) = self.typed_operand()? else {
            fail!(self.at, "`getelementptr` needs a pointer")
        };
        let mut offset = 0u64;
        let mut is_first = true;
        while self.more() {
            let at = self.parser.lex.at();
            let (index_type, index) = self.typed_operand()?;
            if !matches!(index_type, Ty::Value(int) if !int.is_float()) {
                fail!(at, "an index is an integer");
            }
            address = self.broadcast(address, self.function.ty(index).lanes())?;
            let known = self.function.as_const(index).map(|known| self.function.ty(index).signed(known));
            let step = self.parser.index_step(ty, is_first, known, at)?;
            ty = step.ty;
            is_first = false;
            offset = offset.wrapping_add(step.distance(known.unwrap_or(0)));
            if known.is_none() && step.stride != 0 {
                let pointer = self.function.ty(address);
                let index = self.broadcast(index, pointer.lanes())?;
                let index = self.resize(index, pointer, Op::Sext);
                let scaled = self.scale(index, step.stride);
                address = self.emit(Op::Add, pointer, &[address, scaled]);
            }
        }
        let address = self.offset(address, offset as i64);
        one(Ty::Pointer(self.function.ty(address)), address)
    }

    /// A value times a constant.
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

    /// One of a constant size in the first block is a slot of the frame. Any other moves the stack pointer.
    pub(super) fn alloca(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let pointer = self.pointer_int();
        let size = self.parser.types.size_of(ty);
        let mut align = self.parser.types.align_of(ty);
        let mut count = self.function.constant(pointer, 1);
        while self.more() {
            if self.parser.lex.eat_word("align") {
                align = self.parser.lex.alignment()?;
            } else if self.parser.lex.eat_word("addrspace") {
                self.parser.lex.skip_parentheses()?;
            } else {
                let at = self.parser.lex.at();
                let (count_type, value) = self.typed_operand()?;
                if !count_type.is_integer() {
                    fail!(at, "a count is an integer");
                }
                count = value;
            }
        }
        let address = match self.function.as_const(count) {
            Some(known) if self.block == BlockId::ENTRY => {
                let total = size.saturating_mul(self.function.ty(count).unsigned(known));
                let slot = self.function.add_slot(total, align, self.at);
                self.function.slot_address(slot, pointer)
            }
            _ => {
                let count = self.resize(count, pointer, Op::Zext);
                let size = self.scale(count, size);
                self.append(Inst::new(Op::Alloca, pointer, &[size], self.at).with_imm(align.into()))
            }
        };
        one(Ty::Pointer(pointer), address)
    }
}
