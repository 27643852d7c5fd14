//! Division, and conversions to and from floats, for integers that are wider than any that the library takes.

use super::legalizer::{Legalizer, Values};
use crate::ir::float::Format;
use crate::ir::{Edge, Inst, Op, Type, Value};

struct Division {
    quotient: Value,
    remainder: Value,
}

impl Legalizer<'_> {
    /// Lowers one of those operations. The signed ones work on magnitudes.
    pub(super) fn lower_without_library(&mut self, inst: Inst) -> Value {
        let [a, b, _] = inst.args;
        match inst.op {
            Op::Udiv => self.divide(a, b).quotient,
            Op::Urem => self.divide(a, b).remainder,
            Op::Sdiv | Op::Srem => {
                let sign_of_a = self.sign(a);
                let sign_of_b = self.sign(b);
                let dividend = self.negate_by(a, sign_of_a);
                let divisor = match self.function.as_const(b) {
                    Some(1..) => b,
                    _ => self.negate_by(b, sign_of_b),
                };
                let Division { quotient, remainder } = self.divide(dividend, divisor);
                if inst.op == Op::Srem {
                    return self.negate_by(remainder, sign_of_a);
                }
                let sign = self.binary(Op::Xor, sign_of_a, sign_of_b);
                self.negate_by(quotient, sign)
            }
            // Each half is a `float`, and so is each integer that a half does not round to infinity.
            Op::Sitofp | Op::Uitofp if inst.ty == Type::F16 => {
                let single = self.emit(inst.op, Type::F32, &[a]);
                self.emit(Op::Fptrunc, inst.ty, &[single])
            }
            Op::Uitofp => self.round_to_float(a, inst.ty),
            Op::Sitofp => {
                let sign = self.sign(a);
                let magnitude = self.negate_by(a, sign);
                let positive = self.round_to_float(magnitude, inst.ty);
                let negative = self.emit(Op::Fneg, inst.ty, &[positive]);
                let is_negative = self.resize(sign, Type::I1, Op::Zext);
                self.select(is_negative, negative, positive)
            }
            _ => self.whole_part(a, inst.ty),
        }
    }

    /// All ones if an integer is negative, and else zero.
    fn sign(&mut self, value: Value) -> Value {
        self.with_constant(Op::Ashr, value, self.function.ty(value).bits() - 1)
    }

    /// A value, or its negation if `sign` is all ones.
    fn negate_by(&mut self, value: Value, sign: Value) -> Value {
        let flipped = self.binary(Op::Xor, value, sign);
        self.binary(Op::Sub, flipped, sign)
    }

    /// A divisor that is a constant of at most half a word.
    pub(super) fn short_divisor(&self, divisor: Value) -> Option<i64> {
        self.function.as_const(divisor).filter(|divisor| (1..1 << (self.target.pointer.bits() / 2)).contains(divisor))
    }

    fn divide(&mut self, dividend: Value, divisor: Value) -> Division {
        match self.short_divisor(divisor) {
            Some(divisor) => self.divide_by_digits(dividend, divisor),
            None => self.divide_by_bits(dividend, divisor),
        }
    }

    /// Short division, with digits of half a word: a digit and the remainder before it then make one word.
    fn divide_by_digits(&mut self, dividend: Value, divisor: i64) -> Division {
        let ty = self.function.ty(dividend);
        let word = self.target.pointer;
        let digit_bits = word.bits() / 2;
        let padded = self.resize(dividend, Type::int(ty.bits().next_multiple_of(self.target.word().bits())), Op::Zext);
        let mut remainder = self.constant(word, 0);
        let mut parts = self.parts(padded);
        for part in parts.iter_mut().rev() {
            let mut digits = Values::new();
            for place in (0..self.function.ty(*part).bits() / digit_bits).rev() {
                let digit = self.bit_field(*part, place * digit_bits, Type::int(digit_bits));
                let digit = self.resize(digit, word, Op::Zext);
                let carried = self.with_constant(Op::Shl, remainder, digit_bits);
                let both = self.binary(Op::Or, carried, digit);
                let quotient = self.with_constant(Op::Udiv, both, divisor);
                let multiple = self.with_constant(Op::Mul, quotient, divisor);
                remainder = self.binary(Op::Sub, both, multiple);
                digits.insert(0, self.resize(quotient, Type::int(digit_bits), Op::Zext));
            }
            *part = self.join_bits(&digits);
        }
        Division { quotient: self.whole(ty, &parts), remainder: self.resize(remainder, ty, Op::Zext) }
    }

    /// Long division, in a loop. Each turn moves one bit of the dividend into the remainder, and the bit of the
    /// quotient takes the room that this frees.
    fn divide_by_bits(&mut self, dividend: Value, divisor: Value) -> Division {
        let ty = self.function.ty(dividend);
        let zero = self.constant(ty, 0);
        let turns =
            self.constant(if ty.bits() <= u16::MAX.into() { self.target.int() } else { Type::I32 }, ty.bits().into());
        let (header, state) = self.start_loop(&[dividend, zero, turns]);
        let [bits, remainder, turns] = state[..] else { unreachable!("a loop has the state that it starts with") };

        let next_bit = self.with_constant(Op::Lshr, bits, ty.bits() - 1);
        // It has fewer bits than there have been turns, so none is lost.
        let remainder = self.with_constant(Op::Shl, remainder, 1);
        let remainder = self.binary(Op::Or, remainder, next_bit);
        let fits = self.binary(Op::IcmpUge, remainder, divisor);
        let taken = self.select(fits, divisor, zero);
        let remainder = self.binary(Op::Sub, remainder, taken);
        let room = self.with_constant(Op::Shl, bits, 1);
        let digit = self.resize(fits, ty, Op::Zext);
        let quotient = self.binary(Op::Or, room, digit);

        let turns = self.with_constant(Op::Add, turns, -1);
        let again = self.with_constant(Op::IcmpNe, turns, 0);
        let back = self.edge_with(header, &[quotient, remainder, turns]);
        self.leave_if(again, Edge { weight: ty.bits() as f32, ..back }, 1.0);
        Division { quotient, remainder }
    }

    /// The float that is nearest to an unsigned integer.
    ///
    /// Only its leading bits are converted, with a one for any that are dropped, which rounds the same way. A power of
    /// two then makes up for those exactly.
    fn round_to_float(&mut self, value: Value, to: Type) -> Value {
        let ty = self.function.ty(value);
        let format = Format::of(to);
        // Each has more than two bits beyond the float's.
        let kept = if to.bits() <= Type::I64.bits() { Type::I64 } else { Type::I128 };
        let zeros = self.emit(Op::Ctlz, ty, &[value]);
        let zeros = self.resize(zeros, Type::I32, Op::Zext);
        let spare = self.constant(Type::I32, (ty.bits() - kept.bits()).into());
        let dropped = self.binary(Op::UsubSat, spare, zeros);
        let count = self.resize(dropped, ty, Op::Zext);
        let leading = self.binary(Op::Lshr, value, count);
        let back = self.binary(Op::Shl, leading, count);
        let is_inexact = self.binary(Op::IcmpNe, back, value);
        let sticky = self.resize(is_inexact, kept, Op::Zext);
        let leading = self.resize(leading, kept, Op::Zext);
        let leading = self.binary(Op::Or, leading, sticky);
        let rounded = self.emit(Op::Uitofp, to, &[leading]);

        let exponent = self.with_constant(Op::Add, dropped, format.bias());
        let exponent = self.with_constant(Op::Umin, exponent, format.top_exponent);
        let exponent = self.resize(exponent, to.as_int(), Op::Zext);
        let power = self.with_constant(Op::Shl, exponent, format.fraction_bits);
        let one = self.function.wide_constant(to.as_int(), &[format.explicit_one as u64]);
        let power = self.binary(Op::Or, power, one);
        let power = self.bitcast(power, to);
        self.binary(Op::Fmul, rounded, power)
    }

    /// A float without its fraction. One that is out of range may give anything, so this serves both signs of type.
    fn whole_part(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.ty(value);
        let format = Format::of(from);
        let bits = self.bitcast(value, from.as_int());
        let top = self.bit_field(bits, format.fraction_bits, Type::I32);
        let exponent = self.with_constant(Op::And, top, format.top_exponent);
        let fraction = self.resize(bits, Type::int(format.point()), Op::Zext);
        let leading_one = self.constant(Type::I1, 1);
        let significand = self.join_bits(&[fraction, leading_one]);

        // With the binary point in its place, one shift to the left does for every float from 1 up.
        let power = self.with_constant(Op::Sub, exponent, format.bias());
        let wide = Type::int(to.bits() + format.point());
        let significand = self.resize(significand, wide, Op::Zext);
        let count = self.resize(power, wide, Op::Zext);
        let shifted = self.binary(Op::Shl, significand, count);
        let magnitude = self.bit_field(shifted, format.point(), to);
        let is_below_one = self.with_constant(Op::IcmpSlt, power, 0);
        let zero = self.constant(to, 0);
        let magnitude = self.select(is_below_one, zero, magnitude);
        let sign = self.sign(bits);
        let sign = self.resize(sign, to, Op::Sext);
        self.negate_by(magnitude, sign)
    }
}
