//! One instruction of the source, as instructions of the IR.

use super::body::{BodyReader, Incoming, Leaves};
use super::lexer::{Lexer, lossy};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::id::List;
use crate::ir::{BlockId, EdgeId, Inst, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

/// What an instruction of the source gives.
pub(super) type Outcome = Result<(Ty, Leaves)>;

#[inline]
pub(super) fn one(ty: Ty, value: Value) -> Outcome {
    Ok((ty, smallvec![value]))
}

pub(super) fn nothing() -> Outcome {
    Ok((Ty::Void, Leaves::new()))
}

impl<'s> BodyReader<'s, '_> {
    /// Reads one instruction, and says whether it ends the block.
    pub(super) fn instruction(&mut self) -> Result<bool> {
        let lex = &mut self.parser.lex;
        self.at = lex.at();
        let name = match lex.peek() {
            b'%' => Some(lex.name(b'%').and_then(|name| lex.expect(b'=').map(|()| name))?),
            b'#' => return lex.name(b'#').and_then(|_| lex.skip()).map(|()| false),
            _ => None,
        };
        let (start, keyword) = (*lex, lex.word());
        let (ty, leaves) = match keyword {
            b"load" if self.parser.lex.eat_word("atomic") => self.atomic_load(),
            b"load" => self.load(),
            b"store" if self.parser.lex.eat_word("atomic") => self.atomic_store(),
            b"store" => self.store(),
            b"getelementptr" => self.element_address(),
            b"invoke" => return self.invoke(name).map(|()| true),
            b"br" | b"ret" | b"resume" | b"switch" | b"indirectbr" | b"unreachable" if name.is_none() => {
                return self.terminator(keyword).map(|()| true);
            }
            b"icmp" | b"fcmp" => self.compare(keyword == b"fcmp"),
            b"phi" => self.phi(),
            b"call" | b"tail" | b"musttail" | b"notail" => self.call(keyword),
            b"add" => self.binary(Op::Add),
            b"sub" => self.binary(Op::Sub),
            b"mul" => self.binary(Op::Mul),
            b"and" => self.binary(Op::And),
            b"or" => self.binary(Op::Or),
            b"xor" => self.binary(Op::Xor),
            b"shl" => self.binary(Op::Shl),
            b"lshr" => self.binary(Op::Lshr),
            b"ashr" => self.binary(Op::Ashr),
            b"sdiv" => self.binary(Op::Sdiv),
            b"udiv" => self.binary(Op::Udiv),
            b"srem" => self.binary(Op::Srem),
            b"urem" => self.binary(Op::Urem),
            b"fadd" => self.binary(Op::Fadd),
            b"fsub" => self.binary(Op::Fsub),
            b"fmul" => self.binary(Op::Fmul),
            b"fdiv" => self.binary(Op::Fdiv),
            b"frem" => self.binary(Op::Frem),
            b"fneg" => self.binary(Op::Fneg),
            b"zext" | b"sext" | b"trunc" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"bitcast" | b"addrspacecast"
            | b"fpext" | b"fptrunc" | b"fptosi" | b"fptoui" | b"sitofp" | b"uitofp" => self.cast(keyword),
            b"select" => self.select(),
            b"alloca" => self.alloca(),
            b"freeze" => self.freeze(),
            b"extractvalue" | b"insertvalue" => self.member(keyword == b"insertvalue"),
            b"extractelement" | b"insertelement" => self.lane(keyword == b"insertelement"),
            b"shufflevector" => self.shuffle(),
            b"landingpad" => self.landing_pad(),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            b"callbr" | b"va_arg" | b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                fail!(start.at(), "`{}` is not supported", lossy(keyword))
            }
            _ => Err(start.expected("an instruction")),
        }?;
        self.attachments()?;
        self.name_result(name, ty, &leaves).map(|()| false)
    }

    #[inline]
    pub(super) fn name_result(&mut self, name: Option<&'s [u8]>, ty: Ty, leaves: &[Value]) -> Result<()> {
        match ty {
            Ty::Void if name.is_some() => fail!(self.at, "this instruction has no value to name"),
            Ty::Void => Ok(()),
            _ => self.define(name, ty, leaves),
        }
    }

    /// Passes the metadata after an instruction. Returns the number of its `!prof`.
    #[inline]
    pub(super) fn attachments(&mut self) -> Result<Option<u64>> {
        let (lex, mut profile) = (&mut self.parser.lex, None);
        while lex.eat(b',') {
            let is_profile = lex.name(b'!')? == b"prof";
            if lex.peek() == b'!' && lex.rest().get(1).is_some_and(u8::is_ascii_digit) {
                let number = lex.name(b'!')?;
                profile = if is_profile { super::lexer::small_number(number) } else { profile };
            } else {
                lex.skip_metadata()?;
            }
        }
        Ok(profile)
    }

    /// Eats a comma that metadata does not follow.
    #[inline]
    pub(super) fn more(&mut self) -> bool {
        let mut ahead = self.parser.lex;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.parser.lex = ahead;
        }
        found
    }

    /// Passes flags such as `nsw` and `fast`. Returns whether `disjoint` is one.
    #[inline]
    pub(super) fn flags(&mut self) -> bool {
        let mut disjoint = false;
        loop {
            match self.parser.lex.peek_word() {
                b"nsw" | b"nuw" | b"inbounds" | b"nusw" | b"nneg" | b"exact" | b"samesign" | b"fast" | b"nnan"
                | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" => {}
                b"disjoint" => disjoint = true,
                _ => return disjoint,
            }
            self.parser.lex.word();
        }
    }

    fn binary(&mut self, op: Op) -> Outcome {
        let op = if self.flags() && op == Op::Or { Op::Add } else { op };
        let (ty, mut left) = self.typed_operand()?;
        let is_float = op >= Op::Fadd;
        let value_type = self.function.ty(left);
        if ty != Ty::Value(value_type) || value_type.is_float() != is_float {
            fail!(self.at, "`{}` cannot take a `{}`", op.name(), self.parser.show(ty));
        }
        if op == Op::Fneg {
            return one(ty, self.emit(op, value_type, &[left]));
        }
        self.parser.lex.expect(b',')?;
        let mut right = self.operand(ty)?;
        if op.is_commutative() && self.function.as_const(left).is_some() {
            std::mem::swap(&mut left, &mut right);
        }
        one(ty, self.emit(op, value_type, &[left, right]))
    }

    fn compare(&mut self, is_float: bool) -> Outcome {
        use Op::*;
        self.flags();
        let (start, predicate) = (self.parser.lex, self.parser.lex.word());
        let (ty, left) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        let (right, operand_type) = (self.operand(ty)?, self.function.ty(left));
        if operand_type.is_float() != is_float {
            fail!(self.at, "this comparison cannot take a `{}`", self.parser.show(ty));
        }
        let result = operand_type.lanes().map_or(Type::I1, |lanes| Type::I1.with_lanes(Some(lanes)));
        #[rustfmt::skip]
        let op = match (is_float, predicate) {
            (false, b"eq") => IcmpEq, (false, b"ne") => IcmpNe,
            (false, b"slt") => IcmpSlt, (false, b"sle") => IcmpSle, (false, b"sgt") => IcmpSgt, (false, b"sge") => IcmpSge,
            (false, b"ult") => IcmpUlt, (false, b"ule") => IcmpUle, (false, b"ugt") => IcmpUgt, (false, b"uge") => IcmpUge,
            (true, b"oeq") => FcmpOeq, (true, b"one") => FcmpOne, (true, b"ord") => FcmpOrd,
            (true, b"olt") => FcmpOlt, (true, b"ole") => FcmpOle, (true, b"ogt") => FcmpOgt, (true, b"oge") => FcmpOge,
            (true, b"ueq") => FcmpUeq, (true, b"une") => FcmpUne, (true, b"uno") => FcmpUno,
            (true, b"ult") => FcmpUlt, (true, b"ule") => FcmpUle, (true, b"ugt") => FcmpUgt, (true, b"uge") => FcmpUge,
            (true, b"true" | b"false") => return one(Ty::Value(result), self.function.constant(result, (predicate == b"true").into())),
            _ => return Err(start.expected("a predicate")),
        };
        let (op, operands) = self.without_bit_count(op, left, right).unwrap_or((op, [left, right]));
        one(Ty::Value(result), self.emit(op, result, &operands))
    }

    /// The optimiser spells a test for a power of two as a count of bits, which is dear without an instruction.
    fn without_bit_count(&mut self, op: Op, count: Value, limit: Value) -> Option<(Op, [Value; 2])> {
        let Inst { op: Op::Ctpop, ty, args: [value, ..], .. } = self.function.insts[count] else { return None };
        let (test, mix) = match (op, self.function.as_const(limit).filter(|_| ty.element_bits() > 2)?) {
            (Op::IcmpUlt, 2) => (Op::IcmpEq, Op::And),
            (Op::IcmpUgt, 1) => (Op::IcmpNe, Op::And),
            (Op::IcmpEq, 1) => (Op::IcmpUgt, Op::Xor),
            (Op::IcmpNe, 1) => (Op::IcmpUle, Op::Xor),
            _ => return None,
        };
        let minus_one = self.function.constant(ty, -1);
        let below = self.emit(Op::Add, ty, &[value, minus_one]);
        let mixed = self.emit(mix, ty, &[value, below]);
        Some((test, [mixed, if mix == Op::And { self.function.constant(ty, 0) } else { below }]))
    }

    /// An integer in another width.
    pub(super) fn resize(&mut self, value: Value, to: Type, extend: Op) -> Value {
        match self.function.ty(value).element_bits().cmp(&to.element_bits()) {
            std::cmp::Ordering::Less => self.emit(extend, to, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Op::Trunc, to, &[value]),
        }
    }

    fn cast(&mut self, keyword: &[u8]) -> Outcome {
        #[derive(PartialEq)]
        enum Kind {
            Int,
            Float,
            Pointer,
        }
        use Kind::*;
        let is_nonnegative = self.parser.lex.peek_word() == b"nneg";
        self.flags();
        let (source, value) = self.typed_operand()?;
        self.parser.lex.expect_word("to")?;
        let (target, from) = (self.parser.ty()?, self.function.ty(value));
        let (Ty::Value(to) | Ty::Pointer(to)) = target else {
            fail!(self.at, "a cast cannot give a `{}`", self.parser.show(target))
        };
        let kind = |ty| match ty {
            Ty::Value(ty) if ty.is_float() => Float,
            Ty::Value(_) => Int,
            _ => Pointer,
        };
        let (grows, shrinks) = (to.bits() > from.bits(), to.bits() < from.bits());
        let op = match (keyword, kind(source), kind(target)) {
            (b"bitcast", a, b) if !grows && !shrinks && (a == Pointer) == (b == Pointer) => Some(Op::Bitcast),
            _ if from.lanes() != to.lanes() => None,
            (b"zext", Int, Int) if grows => Some(Op::Zext),
            (b"sext", Int, Int) if grows => Some(Op::Sext),
            (b"trunc", Int, Int) if shrinks => Some(Op::Trunc),
            (b"fpext", Float, Float) if grows => Some(Op::Fpext),
            (b"fptrunc", Float, Float) if shrinks => Some(Op::Fptrunc),
            (b"fptosi", Float, Int) => Some(Op::Fptosi),
            (b"fptoui", Float, Int) => Some(Op::Fptoui),
            (b"sitofp", Int, Float) => Some(Op::Sitofp),
            (b"uitofp", Int, Float) => Some(Op::Uitofp),
            (b"ptrtoint" | b"ptrtoaddr", Pointer, Int)
            | (b"inttoptr", Int, Pointer)
            | (b"addrspacecast", Pointer, Pointer) => {
                return one(target, self.resize(value, to, Op::Zext));
            }
            _ => None,
        };
        match op {
            Some(_) if from == to => one(target, value),
            Some(Op::Zext) if is_nonnegative => {
                one(target, self.append(Inst::new(Op::Zext, to, &[value], self.at).with_imm(Inst::NONNEGATIVE)))
            }
            Some(op) => one(target, self.emit(op, to, &[value])),
            None => fail!(
                self.at,
                "`{}` cannot turn a `{}` into a `{}`",
                lossy(keyword),
                self.parser.show(source),
                self.parser.show(target)
            ),
        }
    }

    fn select(&mut self) -> Outcome {
        self.flags();
        let (_, condition) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        let ty = self.parser.sized_type()?;
        let chosen = self.operands(ty)?;
        self.parser.lex.expect(b',')?;
        self.parser.expect_type(ty)?;
        let (others, mask) = (self.operands(ty)?, self.function.ty(condition));
        if mask != Type::I1
            && !matches!(ty, Ty::Value(vector) | Ty::Pointer(vector) if mask == Type::I1.with_lanes(vector.lanes()))
        {
            fail!(self.at, "a `{mask}` cannot select a `{}`", self.parser.show(ty));
        }
        Ok((
            ty,
            chosen
                .iter()
                .zip(others)
                .map(|(&a, b)| self.emit(Op::Select, self.function.ty(a), &[condition, a, b]))
                .collect(),
        ))
    }

    fn freeze(&mut self) -> Outcome {
        self.function.traits.freezes = true;
        let ty = self.parser.sized_type()?;
        let is_constant = self.parser.lex.peek() != b'%';
        let mut leaves = self.operands(ty)?;
        for leaf in &mut leaves {
            if is_constant && self.function.insts[*leaf].op == Op::Undef {
                *leaf = self.function.constant(self.function.ty(*leaf), 0);
            }
        }
        Ok((ty, leaves))
    }

    fn phi(&mut self) -> Outcome {
        if self.block == BlockId::ENTRY
            || self.function.order.len() != self.function.blocks[self.block].insts.start as usize
        {
            fail!(self.at, "a phi stands at the start of a block, and not of the first");
        }
        self.flags();
        let ty = self.parser.sized_type()?;
        let (first, leaves) = (self.params.len() as u32, self.new_values(Op::Param, ty)?);
        self.params.extend(&leaves);
        loop {
            self.parser.lex.expect(b'[')?;
            let values = if let Ty::Aggregate(_) = ty { self.operands(ty)? } else { smallvec![self.operand(ty)?] };
            self.parser.lex.expect(b',')?;
            let (at, from, block) = (self.parser.lex.at(), self.block_name()?, self.block);
            self.incoming.extend((first..).zip(values).map(|(param, value)| Incoming {
                block,
                param,
                from,
                value,
                at,
            }));
            self.parser.lex.expect(b']')?;
            if !self.more() {
                return Ok((ty, leaves));
            }
        }
    }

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

    fn load(&mut self) -> Outcome {
        let (inst, ty) = self.access(Op::Load)?;
        let (address, align) = self.place(ty)?;
        let mut leaves = Leaves::new();
        for (leaf, offset) in self.parser.leaves(ty, self.at)? {
            let args = [self.offset(address, offset as i64), Value::NONE, Value::NONE];
            leaves.push(self.append(Inst { ty: leaf, args, align: align.min(offset.trailing_zeros() as u8), ..inst }));
        }
        Ok((ty, leaves))
    }

    fn store(&mut self) -> Outcome {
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

    pub(super) fn vector_of(&mut self, ty: Type, lanes: impl IntoIterator<Item = Value>) -> Value {
        let lanes = List::append(&mut self.function.values, lanes);
        self.append(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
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

    fn element_address(&mut self) -> Outcome {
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

    fn alloca(&mut self) -> Outcome {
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

    /// `extractvalue` or `insertvalue`.
    fn member(&mut self, inserts: bool) -> Outcome {
        let ty = self.parser.sized_type()?;
        let mut leaves = self.operands(ty)?;
        let mut inserted = None;
        if inserts {
            self.parser.lex.expect(b',')?;
            let ty = self.parser.sized_type()?;
            inserted = Some((ty, self.operands(ty)?));
        }
        let (mut member, mut first) = (ty, 0);
        while self.more() {
            let (at, index) = (self.parser.lex.at(), self.parser.lex.number()?);
            let Some((inner, _, before)) = self.parser.member(member, index) else {
                fail!(at, "`{}` has no member {index}", self.parser.show(member))
            };
            (member, first) = (inner, first + before as usize);
        }
        let part = &mut leaves[first..][..self.parser.leaf_count(member) as usize];
        match inserted {
            None => return Ok((member, (&*part).into())),
            Some((ty, values)) if ty == member => part.copy_from_slice(&values),
            Some((ty, _)) => {
                fail!(self.at, "this member is a `{}`, not a `{}`", self.parser.show(member), self.parser.show(ty))
            }
        }
        Ok((ty, leaves))
    }

    fn vector_operand(&mut self) -> Result<(Ty, Value, u32)> {
        let (at, (ty, vector)) = (self.parser.lex.at(), self.typed_operand()?);
        match self.function.ty(vector).lanes() {
            Some(lanes) => self.parser.lex.expect(b',').map(|()| (ty, vector, lanes)),
            None => fail!(at, "expected a vector"),
        }
    }

    /// `extractelement` or `insertelement`.
    fn lane(&mut self, inserts: bool) -> Outcome {
        let (ty, vector, _) = self.vector_operand()?;
        let (vector_type, mut operands) = (self.function.ty(vector), Leaves::from_slice(&[vector]));
        let element = with_lanes(ty, None);
        if inserts {
            self.parser.expect_type(element)?;
            operands.push(self.operand(element)?);
            self.parser.lex.expect(b',')?;
        }
        let (at, (_, index)) = (self.parser.lex.at(), self.typed_operand()?);
        operands.push(match (self.function.ty(index), self.function.as_const(index)) {
            (int, _) if !int.is_int() => fail!(at, "a lane is an integer"),
            (int, Some(lane)) => self.function.constant(Type::I32, int.unsigned(lane) as i64),
            _ => self.resize(index, Type::I32, Op::Zext),
        });
        match inserts {
            true => one(ty, self.emit(Op::Insertelement, vector_type, &operands)),
            false => one(element, self.emit(Op::Extractelement, vector_type.element(), &operands)),
        }
    }

    pub(super) fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.function.constant(Type::I32, lane.into());
        self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane])
    }

    fn shuffle(&mut self) -> Outcome {
        let (ty, first, lanes) = self.vector_operand()?;
        self.parser.expect_type(ty)?;
        let second = self.operand(ty)?;
        self.parser.lex.expect(b',')?;
        let (at, (_, mask)) = (self.parser.lex.at(), self.typed_operand()?);
        let mask = self.function.insts[mask];
        let picks: Option<Vec<_>> = match (mask.op, mask.ty.lanes()) {
            (Op::Const | Op::Undef, Some(count)) => Some(vec![mask.imm; count as usize]),
            (Op::BuildVector, _) => {
                self.function.values[mask.list().range()].iter().map(|&pick| self.function.as_const(pick)).collect()
            }
            _ => None,
        };
        let Some(picks) = picks.filter(|picks| picks.iter().all(|pick| (0..2 * i64::from(lanes)).contains(pick)))
        else {
            fail!(at, "a mask is a constant vector of lane numbers")
        };
        let picked: Leaves = picks
            .iter()
            .map(|&pick| self.extract(if pick < lanes.into() { first } else { second }, pick as u32 % lanes))
            .collect();
        one(
            with_lanes(ty, mask.ty.lanes()),
            self.vector_of(self.function.ty(first).with_lanes(mask.ty.lanes()), picked),
        )
    }

    fn terminator(&mut self, keyword: &[u8]) -> Result<()> {
        let mut edges = SmallVec::<[EdgeId; 4]>::new();
        let inst = match keyword {
            b"ret" => {
                self.parser.expect_type(self.result)?;
                let results = if self.result == Ty::Void { Leaves::new() } else { self.operands(self.result)? };
                Inst::new(Op::Ret, Type::VOID, &[], self.at).with_list(List::append(&mut self.function.values, results))
            }
            b"br" if self.parser.lex.peek() == b'l' => {
                self.edge().map(|_| Inst::new(Op::Jump, Type::VOID, &[], self.at))?
            }
            b"br" => {
                self.parser.expect_type(Ty::Value(Type::I1))?;
                let condition = self.operand(Ty::Value(Type::I1))?;
                for _ in 0..2 {
                    self.parser.lex.expect(b',')?;
                    edges.push(self.edge()?);
                }
                Inst::new(if edges[0] == edges[1] { Op::Jump } else { Op::Brcond }, Type::VOID, &[condition], self.at)
            }
            b"switch" => self.switch(&mut edges)?,
            b"resume" => self.resume()?,
            b"indirectbr" => {
                let address = self.pointer()?;
                self.parser.lex.expect(b',')?;
                self.parser.lex.expect(b'[')?;
                while !self.parser.lex.eat(b']') {
                    edges.push(self.edge()?);
                    self.parser.lex.eat(b',');
                }
                Inst::new(if edges.is_empty() { Op::Unreachable } else { Op::Brind }, Type::VOID, &[address], self.at)
            }
            _ => Inst::new(Op::Unreachable, Type::VOID, &[], self.at),
        };
        self.append(inst);
        if let Some(&node) = self.attachments()?.and_then(|profile| self.unit.source.outline.metadata.get(&profile)) {
            self.weigh(&edges, Lexer::new(self.unit.source.text, node));
        }
        Ok(())
    }

    fn switch(&mut self, edges: &mut SmallVec<[EdgeId; 4]>) -> Result<Inst> {
        let (ty, value) = self.typed_operand()?;
        if !matches!(ty, Ty::Value(int) if int.is_int()) {
            fail!(self.at, "`switch` needs an integer");
        }
        self.parser.lex.expect(b',')?;
        edges.push(self.edge()?);
        self.parser.lex.expect(b'[')?;
        let start = self.function.cases.len();
        while !self.parser.lex.eat(b']') {
            self.parser.expect_type(ty)?;
            let (at, is_name, case) = (self.parser.lex.at(), self.parser.lex.peek() == b'%', self.operand(ty)?);
            if is_name || !matches!(self.function.insts[case].op, Op::Const | Op::WideConst) {
                fail!(at, "a case is a number");
            }
            self.parser.lex.expect(b',')?;
            let edge = self.edge()?;
            edges.push(edge);
            self.function.cases.push((case, edge));
        }
        Ok(Inst::new(Op::Switch, Type::VOID, &[value], self.at).with_list(List::new(start, self.function.cases.len())))
    }

    /// Applies `!{!"branch_weights", i32 A, i32 B, ...}`. Anything else is only a lost hint.
    fn weigh(&mut self, edges: &[EdgeId], mut lex: Lexer<'_>) {
        if !(lex.eat(b'!') && lex.eat(b'{') && lex.name(b'!').is_ok_and(|kind| kind == b"branch_weights")) {
            return;
        }
        let mut edges = edges.iter();
        while lex.eat(b',') {
            if !lex.eat_word("i32") {
                lex.skip_metadata().ok();
            } else if let Some((&edge, weight)) = edges.next().zip(lossy(lex.word()).parse::<i64>().ok()) {
                self.function.edges[edge].weight += (weight as u32).max(1) as f32;
            }
        }
    }
}

fn with_lanes(ty: Ty, lanes: Option<u32>) -> Ty {
    match ty {
        Ty::Pointer(int) => Ty::Pointer(int.with_lanes(lanes)),
        Ty::Value(value) => Ty::Value(value.with_lanes(lanes)),
        other => other,
    }
}
