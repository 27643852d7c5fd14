//! Products and quotients of fixed-point numbers, which are worked out in an integer that is wide enough to be exact.
//!
//! The direction of rounding is not specified. It is downward here, as in LLVM.

use super::reader::BodyReader;
use crate::ir::{Op, Type, Value};

impl BodyReader<'_, '_> {
    /// One lane of `llvm.smul.fix` or its kin. The values are two integers of one type, and the scale.
    pub(super) fn fixed_point(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let (operation, ending) = name.split_once(".fix")?;
        if !matches!(operation, "smul" | "umul" | "sdiv" | "udiv") || !matches!(ending, "" | ".sat") {
            return None;
        }
        let ty = self.function.ty(values[0]);
        let scale = u32::try_from(self.function.as_const(values[2])?).ok().filter(|&scale| scale <= ty.bits())?;
        let signed = operation.starts_with('s');
        let is_product = operation.ends_with("mul");
        // The least number divided by -1 takes one bit more than either.
        let needed = if is_product { 2 * ty.bits() } else { ty.bits() + scale + u32::from(signed) };
        let wide = Type::int(needed);
        let extend = if signed { Op::Sext } else { Op::Zext };
        let a = self.resize(values[0], wide, extend);
        let b = self.resize(values[1], wide, extend);
        let scale = self.function.constant(wide, scale.into());
        let exact = if is_product {
            let product = self.emit(Op::Mul, wide, &[a, b]);
            self.emit(if signed { Op::Ashr } else { Op::Lshr }, wide, &[product, scale])
        } else {
            let dividend = self.emit(Op::Shl, wide, &[a, scale]);
            if signed { self.floor_quotient(dividend, b) } else { self.emit(Op::Udiv, wide, &[dividend, b]) }
        };
        Some(if ending == ".sat" { self.clamp(exact, ty, signed) } else { self.resize(exact, ty, extend) })
    }

    /// A signed quotient that is rounded down, rather than toward zero.
    fn floor_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let ty = self.function.ty(dividend);
        let zero = self.function.constant(ty, 0);
        let quotient = self.emit(Op::Sdiv, ty, &[dividend, divisor]);
        let multiple = self.emit(Op::Mul, ty, &[quotient, divisor]);
        let is_inexact = self.emit(Op::IcmpNe, Type::I1, &[multiple, dividend]);
        let signs = self.emit(Op::Xor, ty, &[dividend, divisor]);
        let is_negative = self.emit(Op::IcmpSlt, Type::I1, &[signs, zero]);
        let was_raised = self.emit(Op::And, Type::I1, &[is_inexact, is_negative]);
        let excess = self.resize(was_raised, ty, Op::Zext);
        self.emit(Op::Sub, ty, &[quotient, excess])
    }
}
