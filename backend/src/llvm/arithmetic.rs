//! Arithmetic, comparisons, casts, `select` and `freeze`.

use super::instruction::Flags;
use super::lexer::lossy;
use super::reader::{BodyReader, Leaves, Outcome, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Inst, Op, Type, Value};

/// Whether an operation that is no test and no conversion works on floats. Those come last in the list.
pub(super) fn takes_floats(op: Op) -> bool {
    op >= Op::Fadd
}

#[rustfmt::skip]
pub(super) const INTEGER_TESTS: [(&str, Op); 10] = {
    use Op::*;
    [
        ("eq", IcmpEq), ("ne", IcmpNe),
        ("slt", IcmpSlt), ("sle", IcmpSle), ("sgt", IcmpSgt), ("sge", IcmpSge),
        ("ult", IcmpUlt), ("ule", IcmpUle), ("ugt", IcmpUgt), ("uge", IcmpUge),
    ]
};

#[inline]
fn integer_test(predicate: &[u8]) -> Option<Op> {
    INTEGER_TESTS.into_iter().find(|(name, _)| name.as_bytes() == predicate).map(|(_, op)| op)
}

#[rustfmt::skip]
pub(super) fn float_test(predicate: &[u8]) -> Option<Op> {
    use Op::*;
    Some(match predicate {
        b"oeq" => FcmpOeq, b"one" => FcmpOne, b"ord" => FcmpOrd,
        b"olt" => FcmpOlt, b"ole" => FcmpOle, b"ogt" => FcmpOgt, b"oge" => FcmpOge,
        b"ueq" => FcmpUeq, b"une" => FcmpUne, b"uno" => FcmpUno,
        b"ult" => FcmpUlt, b"ule" => FcmpUle, b"ugt" => FcmpUgt, b"uge" => FcmpUge,
        _ => return None,
    })
}

/// What a scalar, or each lane of a vector, is to a cast.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Float,
    Pointer,
}

impl Kind {
    fn of(ty: Ty) -> Self {
        match ty {
            Ty::Value(ty) if ty.is_float() => Self::Float,
            Ty::Bfloat(_) => Self::Float,
            Ty::Value(_) => Self::Int,
            _ => Self::Pointer,
        }
    }
}

/// The operation of a cast, if it can turn the one type into the other.
fn cast_operation(keyword: &[u8], source: Ty, target: Ty) -> Option<Op> {
    use Kind::*;
    let from = source.single()?;
    let to = target.single()?;
    let grows = to.bits() > from.bits();
    let shrinks = to.bits() < from.bits();
    match (keyword, Kind::of(source), Kind::of(target)) {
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
            // A pointer is an integer here. If the widths are equal, no instruction is made at all.
            Some(if shrinks { Op::Trunc } else { Op::Zext })
        }
        _ => None,
    }
}

impl BodyReader<'_, '_> {
    pub(super) fn binary(&mut self, op: Op) -> Outcome {
        let flags = self.flags();
        let left = self.typed_operand()?;
        self.operate(op, flags, left, |this, ty| {
            this.parser.lex.expect(b',')?;
            this.operand(ty)
        })
    }

    /// An operation on two operands of one type, or `fneg` on one.
    #[inline]
    pub(super) fn operate(
        &mut self,
        op: Op,
        flags: Flags,
        (ty, left): (Ty, Value),
        read_right: impl FnOnce(&mut Self, Ty) -> Result<Value>,
    ) -> Outcome {
        let op = flags.apply(op);
        let value_type = self.function.ty(left);
        if ty != Ty::Value(value_type) || value_type.is_float() != takes_floats(op) {
            if matches!(ty, Ty::Bfloat(_)) && takes_floats(op) {
                let right = if op == Op::Fneg { left } else { read_right(self, ty)? };
                return one(ty, self.bfloat_operation(op, [left, right]));
            }
            fail!(self.at, "`{}` cannot take a `{}`", op.name(), self.parser.types.show(ty));
        }
        if op == Op::Fneg {
            return one(ty, self.emit(op, value_type, &[left]));
        }
        let right = read_right(self, ty)?;
        one(ty, self.emit_binary(op, value_type, left, right))
    }

    #[inline(always)]
    pub(super) fn emit_binary(&mut self, op: Op, ty: Type, mut left: Value, mut right: Value) -> Value {
        // Patterns look for a constant on the right.
        if self.function.as_const(left).is_some() && op.moves_constant_right() {
            std::mem::swap(&mut left, &mut right);
        }
        self.emit(op, ty, &[left, right])
    }

    /// `icmp` or `fcmp`.
    pub(super) fn compare(&mut self, keyword: &[u8]) -> Outcome {
        let is_float = keyword == b"fcmp";
        self.flags();
        let start = self.parser.lex;
        let predicate = self.parser.lex.word();
        let (ty, left) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        let right = self.operand(ty)?;
        match self.comparison(is_float, predicate, ty, [left, right])? {
            Some(outcome) => one(Ty::Value(self.function.ty(outcome)), outcome),
            None => Err(start.expected("a predicate")),
        }
    }

    /// `None` if there is no such predicate.
    #[inline]
    pub(super) fn comparison(
        &mut self,
        is_float: bool,
        predicate: &[u8],
        ty: Ty,
        [left, right]: [Value; 2],
    ) -> Result<Option<Value>> {
        let operand_type = self.function.ty(left);
        if operand_type.is_float() != is_float {
            fail!(self.at, "this comparison cannot take a `{}`", self.parser.types.show(ty));
        }
        let [left, right] = [left, right].map(|value| self.as_plain_float(ty, value));
        let result = operand_type.lanes().map_or(Type::I1, |lanes| Type::I1.with_lanes(Some(lanes)));
        if is_float && matches!(predicate, b"true" | b"false") {
            return Ok(Some(self.function.constant(result, (predicate == b"true").into())));
        }
        let op = if is_float { float_test(predicate) } else { integer_test(predicate) };
        let Some(op) = op else { return Ok(None) };
        Ok(Some(self.emit_test(op, result, left, right)))
    }

    #[inline(always)]
    pub(super) fn emit_test(&mut self, op: Op, result: Type, left: Value, right: Value) -> Value {
        if self.function.insts[left].op == Op::Ctpop
            && let Some((op, operands)) = self.without_bit_count(op, left, right)
        {
            return self.emit(op, result, &operands);
        }
        self.emit(op, result, &[left, right])
    }

    /// The optimiser spells a test for a power of two as a count of bits, which is dear without an instruction.
    fn without_bit_count(&mut self, op: Op, count: Value, limit: Value) -> Option<(Op, [Value; 2])> {
        let Inst { ty, args: [value, ..], .. } = self.function.insts[count];
        let (test, mix) = match (op, self.function.as_const(limit).filter(|_| ty.element_bits() > 2)?) {
            // At most one bit is set exactly if `x & (x - 1)` is 0.
            (Op::IcmpUlt, 2) => (Op::IcmpEq, Op::And),
            (Op::IcmpUgt, 1) => (Op::IcmpNe, Op::And),
            // Just one bit is set exactly if `x ^ (x - 1)` is above `x - 1`.
            (Op::IcmpEq, 1) => (Op::IcmpUgt, Op::Xor),
            (Op::IcmpNe, 1) => (Op::IcmpUle, Op::Xor),
            _ => return None,
        };
        let minus_one = self.function.constant(ty, -1);
        let below = self.emit(Op::Add, ty, &[value, minus_one]);
        let mixed = self.emit(mix, ty, &[value, below]);
        let against = if mix == Op::And { self.function.constant(ty, 0) } else { below };
        Some((test, [mixed, against]))
    }

    pub(super) fn cast(&mut self, keyword: &[u8]) -> Outcome {
        let is_nonnegative = self.parser.lex.peek_word() == b"nneg";
        self.flags();
        let operand = self.typed_operand()?;
        self.parser.lex.expect_word("to")?;
        let target = self.parser.ty()?;
        self.convert(keyword, operand, target, is_nonnegative)
    }

    /// The cast that the text calls `keyword`.
    #[inline]
    pub(super) fn convert(
        &mut self,
        keyword: &[u8],
        operand: (Ty, Value),
        target: Ty,
        is_nonnegative: bool,
    ) -> Outcome {
        let (source, value) = operand;
        let is_nonnegative = is_nonnegative && keyword == b"zext";
        let Some(to) = target.single() else {
            fail!(self.at, "a cast cannot give a `{}`", self.parser.types.show(target))
        };
        let Some(op) = cast_operation(keyword, source, target) else {
            let source = self.parser.types.show(source);
            fail!(self.at, "`{}` cannot turn a `{source}` into a `{}`", lossy(keyword), self.parser.types.show(target))
        };
        if op != Op::Bitcast && matches!(target, Ty::Bfloat(_)) {
            return one(target, self.round_to_bfloat(op, value));
        }
        let value = if op == Op::Bitcast { value } else { self.as_plain_float(source, value) };
        if self.function.ty(value) == to {
            return one(target, value);
        }
        let inst = Inst::new(op, to, &[value], self.at);
        one(target, self.append(if is_nonnegative { inst.with_imm(Inst::NONNEGATIVE) } else { inst }))
    }

    pub(super) fn select(&mut self) -> Outcome {
        self.flags();
        let (_, condition) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        let ty = self.parser.sized_type()?;
        let chosen = self.operands(ty)?;
        self.parser.lex.expect(b',')?;
        self.parser.expect_type(ty)?;
        let others = self.operands(ty)?;
        self.choose(condition, ty, chosen, others)
    }

    #[inline]
    pub(super) fn choose(&mut self, condition: Value, ty: Ty, chosen: Leaves, others: Leaves) -> Outcome {
        let mask = self.function.ty(condition);
        let is_by_lanes = ty.single().is_some_and(|vector| mask == Type::I1.with_lanes(vector.lanes()));
        if mask != Type::I1 && !is_by_lanes {
            fail!(self.at, "a `{mask}` cannot select a `{}`", self.parser.types.show(ty));
        }
        let mut leaves = Leaves::new();
        for (a, b) in chosen.into_iter().zip(others) {
            leaves.push(self.emit(Op::Select, self.function.ty(a), &[condition, a, b]));
        }
        Ok((ty, leaves))
    }

    pub(super) fn freeze(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let is_constant = self.parser.lex.peek() != b'%';
        let leaves = self.operands(ty)?;
        self.make_steady(ty, leaves, is_constant)
    }

    /// `freeze` makes no code. The passes are told instead to keep undefined values steady in this function.
    pub(super) fn make_steady(&mut self, ty: Ty, mut leaves: Leaves, is_constant: bool) -> Outcome {
        self.function.traits.freezes = true;
        for leaf in &mut leaves {
            // A name that is not defined yet has an `Undef` for its placeholder too, which must stay.
            if is_constant && self.function.insts[*leaf].op == Op::Undef {
                *leaf = self.function.constant(self.function.ty(*leaf), 0);
            }
        }
        Ok((ty, leaves))
    }
}
