//! The `f80`, which has the digit before the point that other formats leave out.

use super::float::EXTENDED_BITS;
use super::formula::{Formula, NodeId};
use crate::op::Op;

/// The place of that digit.
const LEADING_DIGIT: u32 = 63;
const EXPONENT_BITS: u32 = 15;

/// The `f80` with these other bits.
pub fn spelt_out(short: u128) -> u128 {
    let top = short >> LEADING_DIGIT;
    let is_normal = !top.is_multiple_of(1 << EXPONENT_BITS);
    (top << 1 | u128::from(is_normal)) << LEADING_DIGIT | short & ((1 << LEADING_DIGIT) - 1)
}

impl Formula {
    /// Any other float stays as it is.
    pub(super) fn without_leading_digit(&mut self, a: NodeId) -> NodeId {
        if self.bits(a) != EXTENDED_BITS {
            return a;
        }
        let top = self.slice(a, LEADING_DIGIT + 1, EXPONENT_BITS + 1);
        let fraction = self.slice(a, 0, LEADING_DIGIT);
        self.join(top, fraction)
    }

    /// The `f80` with these other bits.
    pub(super) fn with_leading_digit(&mut self, a: NodeId) -> NodeId {
        let top = self.slice(a, LEADING_DIGIT, EXPONENT_BITS + 1);
        let exponent = self.slice(top, 0, EXPONENT_BITS);
        let is_normal = self.with_number(Op::IcmpNe, exponent, 0);
        let fraction = self.slice(a, 0, LEADING_DIGIT);
        let digits = self.join(is_normal, fraction);
        self.join(top, digits)
    }
}
