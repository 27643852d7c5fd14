//! `load`, `store`, `getelementptr` and `alloca`.

use super::reader::{BodyReader, Leaves, Outcome, nothing, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, Inst, Op, Type, Value};

/// Where a load or a store goes, and how.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub address: Value,
    /// The logarithm of the address's alignment.
    pub align: u8,
    pub volatile: bool,
}

/// A `getelementptr`, as far as its indices are read.
pub(super) struct Indexing {
    /// What the next index goes into.
    ty: Ty,
    address: Value,
    /// The sum of all that is constant, which is added last.
    offset: u64,
    is_first: bool,
}

impl BodyReader<'_, '_> {
    /// Reads the address and the alignment that end a load or a store of a `ty`.
    #[inline]
    fn access(&mut self, ty: Ty, volatile: bool) -> Result<Access> {
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let align = self.optional_alignment()?;
        Ok(self.access_to(ty, address, align, volatile))
    }

    #[inline]
    pub(super) fn access_to(&self, ty: Ty, address: Value, align: Option<u32>, volatile: bool) -> Access {
        let align = align.unwrap_or_else(|| self.parser.types.align_of(ty));
        Access { address, align: align.ilog2() as u8, volatile }
    }

    /// The access to the leaf at an offset, which is aligned only as far as the offset is.
    fn part(&mut self, whole: Access, offset: u64) -> Access {
        let address = self.offset(whole.address, offset as i64);
        Access { address, align: whole.align.min(offset.trailing_zeros() as u8), ..whole }
    }

    #[inline(always)]
    pub(super) fn load_leaf(&mut self, ty: Type, access: Access) -> Value {
        let Access { address, align, volatile } = access;
        self.append(Inst { align, volatile, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    #[inline(always)]
    pub(super) fn store_leaf(&mut self, value: Value, access: Access) {
        let Access { address, align, volatile } = access;
        self.append(Inst { align, volatile, ..Inst::new(Op::Store, Type::VOID, &[value, address], self.at) });
    }

    pub(super) fn load(&mut self) -> Outcome {
        let volatile = self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        let access = self.access(ty, volatile)?;
        self.load_from(ty, access)
    }

    #[inline]
    pub(super) fn load_from(&mut self, ty: Ty, access: Access) -> Outcome {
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
        self.store_leaves(ty, values, access)
    }

    pub(super) fn store_leaves(&mut self, ty: Ty, values: Leaves, access: Access) -> Outcome {
        for (leaf, value) in self.parser.types.leaves(ty, self.at)?.into_iter().zip(values) {
            let part = self.part(access, leaf.offset);
            self.store_leaf(value, part);
        }
        nothing()
    }

    /// An address plus a number. One that the address has already is joined to it, so that patterns see one offset.
    #[inline(always)]
    pub(super) fn offset(&mut self, mut base: Value, mut offset: i64) -> Value {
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
    #[inline]
    fn broadcast(&mut self, value: Value, lanes: Option<u32>) -> Result<Value> {
        let ty = self.function.ty(value);
        match (ty.lanes(), lanes) {
            (has, wanted) if has == wanted || wanted.is_none() => Ok(value),
            (None, Some(count)) => Ok(self.vector_of(ty.with_lanes(lanes), std::iter::repeat_n(value, count as usize))),
            _ => fail!(self.at, "these vectors differ in length"),
        }
    }

    /// `getelementptr`.
    pub(super) fn element_address(&mut self) -> Outcome {
        self.flags();
        let ty = self.parser.sized_type()?;
        self.parser.lex.expect(b',')?;
        let base = self.typed_operand()?;
        let mut indexing = self.start_indexing(ty, base)?;
        while self.more() {
            let at = self.parser.lex.at();
            let index = self.typed_operand()?;
            self.add_index(&mut indexing, index, at)?;
        }
        self.finish_indexing(indexing)
    }

    #[inline]
    pub(super) fn start_indexing(&self, ty: Ty, base: (Ty, Value)) -> Result<Indexing> {
        let (Ty::Pointer(_), address) = base else { fail!(self.at, "`getelementptr` needs a pointer") };
        Ok(Indexing { ty, address, offset: 0, is_first: true })
    }

    #[inline]
    pub(super) fn add_index(&mut self, indexing: &mut Indexing, index: (Ty, Value), at: u32) -> Result<()> {
        let (index_type, index) = index;
        if !matches!(index_type, Ty::Value(int) if !int.is_float()) {
            fail!(at, "an index is an integer");
        }
        let mut address = self.broadcast(indexing.address, self.function.ty(index).lanes())?;
        let known = self.function.as_const(index).map(|known| self.function.ty(index).signed(known));
        let step = self.parser.index_step(indexing.ty, indexing.is_first, known, at)?;
        if known.is_none() && step.stride != 0 {
            let pointer = self.function.ty(address);
            let index = self.broadcast(index, pointer.lanes())?;
            let index = self.resize(index, pointer, Op::Sext);
            let scaled = self.scale(index, step.stride);
            address = self.emit(Op::Add, pointer, &[address, scaled]);
        }
        let offset = indexing.offset.wrapping_add(step.distance(known.unwrap_or(0)));
        *indexing = Indexing { ty: step.ty, address, offset, is_first: false };
        Ok(())
    }

    #[inline]
    pub(super) fn finish_indexing(&mut self, indexing: Indexing) -> Outcome {
        let address = self.indexed_address(indexing);
        one(Ty::Pointer(self.function.ty(address)), address)
    }

    #[inline]
    pub(super) fn indexed_address(&mut self, indexing: Indexing) -> Value {
        self.offset(indexing.address, indexing.offset as i64)
    }

    /// A value times a constant.
    #[inline]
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
        let ty = self.parser.sized_type()?;
        let mut align = None;
        let mut count = None;
        while self.more() {
            if self.parser.lex.eat_word("align") {
                align = Some(self.parser.lex.alignment()?);
            } else if self.parser.lex.eat_word("addrspace") {
                self.parser.lex.skip_parentheses()?;
            } else {
                let at = self.parser.lex.at();
                let (count_type, value) = self.typed_operand()?;
                count = Some((count_type, value, at));
            }
        }
        self.allocate(ty, count, align)
    }

    /// One of a constant size in the first block is a slot of the frame. Any other moves the stack pointer.
    ///
    /// A count comes with its type and its place.
    pub(super) fn allocate(&mut self, ty: Ty, count: Option<(Ty, Value, u32)>, align: Option<u32>) -> Outcome {
        let pointer = self.pointer_int();
        let size = self.parser.types.size_of(ty);
        let align = align.unwrap_or_else(|| self.parser.types.align_of(ty));
        let count = match count {
            None => self.function.constant(pointer, 1),
            Some((count_type, count, _)) if count_type.is_integer() => count,
            Some((.., at)) => fail!(at, "a count is an integer"),
        };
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
