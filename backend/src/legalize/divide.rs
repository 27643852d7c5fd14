//! Division by a constant, as a multiplication (Granlund and Montgomery, 1994).

use super::legalizer::Legalizer;
use crate::ir::{Op, Type, Value};

impl Legalizer<'_> {
    /// A quotient or a remainder without a division, where that is worth it.
    pub(super) fn divide_by_constant(&mut self, op: Op, dividend: Value, divisor: i64) -> Option<Value> {
        let ty = self.function.ty(dividend);
        let is_signed = matches!(op, Op::Sdiv | Op::Srem);
        let magnitude = if is_signed { divisor.unsigned_abs() } else { ty.unsigned(divisor) };
        let multiplies_natively = self.target.legality.allows(Op::Mul, self.target.pointer, self.target.pointer);
        // A multiplication with its corrections is longer than a division, and no faster if it is a call itself.
        let is_worthwhile = magnitude.is_power_of_two() || multiplies_natively && !self.function.traits.optimize_size;
        if !matches!(ty, Type::I32 | Type::I64) && ty != self.target.pointer
            || ty.bits() > self.target.pointer.bits()
            || magnitude < 2
            || !is_worthwhile
        {
            return None;
        }
        let mut quotient = match is_signed {
            true => self.signed_quotient(dividend, magnitude),
            false => self.unsigned_quotient(dividend, magnitude),
        };
        if matches!(op, Op::Srem | Op::Urem) {
            let multiple = self.with_constant(Op::Mul, quotient, magnitude as i64);
            return Some(self.binary(Op::Sub, dividend, multiple));
        }
        if is_signed && divisor < 0 {
            let zero = self.constant(ty, 0);
            quotient = self.binary(Op::Sub, zero, quotient);
        }
        Some(quotient)
    }

    /// The divisor is no power of two: the caller has made those shifts and masks.
    fn unsigned_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let shift = divisor.ilog2();
        let divisor = u128::from(divisor);
        let power = 1 << (self.function.ty(dividend).bits() + shift);
        let multiplier = power / divisor;
        let remainder = power % divisor;
        // Rounding the reciprocal up errs by so little that no quotient changes.
        if divisor - remainder <= 1 << shift {
            let high = self.with_constant(Op::Umulh, dividend, (multiplier + 1) as i64);
            return self.with_constant(Op::Lshr, high, shift);
        }
        // The multiplier has one bit too many, which an addition without overflow makes up for.
        let multiplier = 2 * multiplier + u128::from(2 * remainder >= divisor) + 1;
        let high = self.with_constant(Op::Umulh, dividend, multiplier as i64);
        let rest = self.binary(Op::Sub, dividend, high);
        let half = self.with_constant(Op::Lshr, rest, 1);
        let sum = self.binary(Op::Add, half, high);
        self.with_constant(Op::Lshr, sum, shift)
    }

    fn signed_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let bits = self.function.ty(dividend).bits();
        let shift = divisor.ilog2();
        if divisor.is_power_of_two() {
            // A shift rounds down, so a negative dividend first gains one less than the divisor.
            let sign = if shift == 1 { dividend } else { self.with_constant(Op::Ashr, dividend, bits - 1) };
            let bias = self.with_constant(Op::Lshr, sign, bits - shift);
            let biased = self.binary(Op::Add, dividend, bias);
            return self.with_constant(Op::Ashr, biased, shift);
        }
        let divisor = u128::from(divisor);
        let power = 1u128 << (bits - 1 + shift);
        let floor = if divisor - power % divisor < 1 << shift {
            let high = self.with_constant(Op::Smulh, dividend, (power / divisor + 1) as i64);
            self.with_constant(Op::Ashr, high, shift - 1)
        } else {
            // This multiplier has its top bit set. `smulh` takes that as a sign, and so gives one dividend too little.
            let high = self.with_constant(Op::Smulh, dividend, (2 * power / divisor + 1) as i64);
            let high = self.binary(Op::Add, high, dividend);
            self.with_constant(Op::Ashr, high, shift)
        };
        // Division rounds toward zero.
        let is_negative = self.with_constant(Op::Lshr, dividend, bits - 1);
        self.binary(Op::Add, floor, is_negative)
    }
}
