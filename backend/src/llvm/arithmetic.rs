//! Arithmetic, comparisons, casts, `select` and `freeze`.

use super::body::BodyReader;
use super::instruction::{Outcome, one};
use super::lexer::lossy;
use super::types::Ty;
use crate::error::fail;
use crate::ir::{Inst, Op, Type, Value};

impl BodyReader<'_, '_> {
    pub(super) fn binary(&mut self, op: Op) -> Outcome {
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
        if op.moves_constant_right() && self.function.as_const(left).is_some() {
            std::mem::swap(&mut left, &mut right);
        }
        one(ty, self.emit(op, value_type, &[left, right]))
    }

    pub(super) fn compare(&mut self, is_float: bool) -> Outcome {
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

    pub(super) fn cast(&mut self, keyword: &[u8]) -> Outcome {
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

    pub(super) fn select(&mut self) -> Outcome {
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

    pub(super) fn freeze(&mut self) -> Outcome {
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
}
