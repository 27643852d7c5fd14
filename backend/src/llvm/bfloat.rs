//! `bfloat`, which is the upper half of a `float`.
//!
//! The IR has no such type. A half carries its bits, since every ABI passes the two alike, and arithmetic is done in
//! a wider float and rounded.

use super::arguments::Arguments;
use super::intrinsic::Intrinsic;
use super::reader::{BodyReader, Leaves};
use super::types::Ty;
use crate::ir::{Op, Type, Value};
use smallvec::{SmallVec, smallvec};

/// The bits of a `float` that a `bfloat` lacks.
const DROPPED_BITS: i64 = 16;
/// The bit of a `float` that makes a NaN quiet.
const QUIET_BIT: i64 = 1 << 22;
/// So many leading bits of an integer are more than rounding looks at, and fewer than a `float` holds.
const KEPT_BITS: u32 = 16;

impl BodyReader<'_, '_> {
    /// A type of as many lanes as a value has.
    fn shaped_like(&self, value: Value, element: Type) -> Type {
        element.with_lanes(self.function.ty(value).lanes())
    }

    fn with_number(&mut self, op: Op, value: Value, number: i64) -> Value {
        let ty = self.function.ty(value);
        let number = self.function.constant(ty, number);
        self.emit(op, ty, &[value, number])
    }

    fn converted(&mut self, op: Op, value: Value, element: Type) -> Value {
        self.emit(op, self.shaped_like(value, element), &[value])
    }

    fn lanewise_test(&mut self, test: Op, left: Value, right: Value) -> Value {
        self.emit(test, self.shaped_like(left, Type::I1), &[left, right])
    }

    /// A value of the source's type `ty`, as a `float` if that is `bfloat`.
    #[inline]
    pub(super) fn as_plain_float(&mut self, ty: Ty, value: Value) -> Value {
        if matches!(ty, Ty::Bfloat(_)) { self.widen_bfloat(value) } else { value }
    }

    fn widen_bfloat(&mut self, value: Value) -> Value {
        let bits = self.converted(Op::Bitcast, value, Type::I16);
        let bits = self.converted(Op::Zext, bits, Type::I32);
        let bits = self.with_number(Op::Shl, bits, DROPPED_BITS);
        self.converted(Op::Bitcast, bits, Type::F32)
    }

    /// The nearest `bfloat` to a wider float, or to an integer that `op` would convert.
    pub(super) fn round_to_bfloat(&mut self, op: Op, value: Value) -> Value {
        let single = match op {
            Op::Sitofp | Op::Uitofp => self.integer_rounded_to_odd(op, value),
            _ if self.function.ty(value).element() == Type::F32 => value,
            _ => self.float_rounded_to_odd(value),
        };
        let bits = self.converted(Op::Bitcast, single, Type::I32);
        let ty = self.function.ty(bits);
        // Just under a half is added, and the rest of it if that makes a tie even.
        let kept = self.with_number(Op::Lshr, bits, DROPPED_BITS);
        let is_odd = self.with_number(Op::And, kept, 1);
        let raised = self.with_number(Op::Add, bits, (1 << (DROPPED_BITS - 1)) - 1);
        let raised = self.emit(Op::Add, ty, &[raised, is_odd]);
        let quiet = self.with_number(Op::Or, bits, QUIET_BIT);
        let is_nan = self.lanewise_test(Op::FcmpUno, single, single);
        let chosen = self.emit(Op::Select, ty, &[is_nan, quiet, raised]);
        let upper = self.with_number(Op::Lshr, chosen, DROPPED_BITS);
        let upper = self.converted(Op::Trunc, upper, Type::I16);
        self.converted(Op::Bitcast, upper, Type::F16)
    }

    /// A `float` whose last bit is set if it is inexact, so that rounding it again gives what rounding once would.
    fn float_rounded_to_odd(&mut self, value: Value) -> Value {
        let wide = self.function.ty(value);
        let nearest = self.converted(Op::Fptrunc, value, Type::F32);
        let back = self.emit(Op::Fpext, wide, &[nearest]);
        let [exact, rounded] = [value, back].map(|each| self.emit(Op::Fabs, wide, &[each]));
        let has_grown = self.lanewise_test(Op::FcmpOgt, rounded, exact);
        let is_inexact = self.lanewise_test(Op::FcmpOne, rounded, exact);
        let [excess, last_bit] = [has_grown, is_inexact].map(|flag| self.converted(Op::Zext, flag, Type::I32));
        let bits = self.converted(Op::Bitcast, nearest, Type::I32);
        let ty = self.function.ty(bits);
        let truncated = self.emit(Op::Sub, ty, &[bits, excess]);
        let odd = self.emit(Op::Or, ty, &[truncated, last_bit]);
        self.converted(Op::Bitcast, odd, Type::F32)
    }

    /// The same for an integer: the bits below its leading ones become one bit.
    fn integer_rounded_to_odd(&mut self, op: Op, value: Value) -> Value {
        let ty = self.function.ty(value);
        if ty.element_bits() <= KEPT_BITS {
            return self.converted(op, value, Type::F32);
        }
        let magnitude = if op == Op::Sitofp { self.emit(Op::Abs, ty, &[value]) } else { value };
        let nonzero = self.with_number(Op::Or, magnitude, 1);
        let zeros = self.emit(Op::Ctlz, ty, &[nonzero]);
        let ones = self.function.constant(ty, -1);
        let significant = self.emit(Op::Lshr, ty, &[ones, zeros]);
        let low_mask = self.with_number(Op::Lshr, significant, KEPT_BITS.into());
        // The sum carries into the bit above the mask exactly if some low bit is set. That holds for either sign.
        let low = self.emit(Op::And, ty, &[value, low_mask]);
        let carried = self.emit(Op::Add, ty, &[low, low_mask]);
        let marked = self.emit(Op::Or, ty, &[value, carried]);
        let high_mask = self.emit(Op::Xor, ty, &[low_mask, ones]);
        let leading = self.emit(Op::And, ty, &[marked, high_mask]);
        self.converted(op, leading, Type::F32)
    }

    /// `fneg` ignores the second operand.
    pub(super) fn bfloat_operation(&mut self, op: Op, operands: [Value; 2]) -> Value {
        if op == Op::Fneg {
            return self.converted(op, operands[0], Type::F16);
        }
        let operands = operands.map(|operand| self.widen_bfloat(operand));
        let result = self.emit(op, self.function.ty(operands[0]), &operands);
        self.round_to_bfloat(Op::Fptrunc, result)
    }

    /// An arithmetic intrinsic, as that of the same name on wider floats.
    pub(super) fn bfloat_intrinsic(&mut self, name: &str, result: Ty, arguments: &Arguments) -> Option<Leaves> {
        // These would have to round after each lane.
        if name.ends_with("reduce.fadd") || name.ends_with("reduce.fmul") {
            return None;
        }
        // A `float` would round the sum too early.
        let wide = if name == "fma" { Type::F64 } else { Type::F32 };
        let mut values = Leaves::new();
        for (argument, &value) in arguments.declared.iter().zip(&arguments.values) {
            let plain = self.as_plain_float(argument.ty, value);
            values.push(if plain != value && wide != Type::F32 {
                self.converted(Op::Fpext, plain, wide)
            } else {
                plain
            });
        }
        let members: SmallVec<[Ty; 2]> = match result {
            Ty::Aggregate(_) => (0..2).map_while(|index| Some(self.parser.types.member(result, index)?.ty)).collect(),
            _ => smallvec![result],
        };
        let widened = |member: &Ty| match *member {
            Ty::Bfloat(carrier) => Some(wide.with_lanes(carrier.lanes())),
            other => other.single(),
        };
        let results: SmallVec<[Type; 2]> = members.iter().map(widened).collect::<Option<_>>()?;
        if results.len() as u64 != self.parser.types.leaf_count(result) || values.len() != arguments.values.len() {
            return None;
        }
        let types: SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        let single = match results[..] {
            [ty] => self.arithmetic_intrinsic(Intrinsic { name, ty, values: &values, types: &types }),
            _ => None,
        };
        let leaves =
            single.map(|value| smallvec![value]).or_else(|| self.compound_intrinsic(name, &results, &values))?;
        let narrowed = |(leaf, member)| match member {
            Ty::Bfloat(_) => self.round_to_bfloat(Op::Fptrunc, leaf),
            _ => leaf,
        };
        Some(leaves.into_iter().zip(members).map(narrowed).collect())
    }
}
