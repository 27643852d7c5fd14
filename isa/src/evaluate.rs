//! What the integer operations compute, on up to 128 bits.
//!
//! Where the IR promises no value, [`evaluate`] says so rather than choosing one. A caller that needs one, such as
//! the meaning of an instruction that masks its shift count, spells that out in further operations.

use crate::op::Op::{self, *};
// Not the operation of that name.
use std::result::Result;

/// An integer of 1 to 128 bits. It has no sign of its own: each operation says how it reads the top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// Zero above `bits`.
    value: u128,
    bits: u32,
}

/// Why an operation has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    /// It shifts by the width or more. Any result will do, but the program goes on.
    Poison,
    /// It divides by zero, or its quotient overflows. The program may trap.
    Undefined,
    /// It is no operation on integers, or not on operands and a result of these widths.
    IllTyped,
}

impl Int {
    pub const MAX_BITS: u32 = u128::BITS;

    /// The low `bits` bits of a value.
    pub fn new(bits: u32, value: u128) -> Self {
        assert!((1..=Self::MAX_BITS).contains(&bits), "an integer has 1 to 128 bits");
        Self { value: value & (u128::MAX >> (Self::MAX_BITS - bits)), bits }
    }

    /// The low `bits` bits of a value in two's complement.
    pub fn from_signed(bits: u32, value: i128) -> Self {
        Self::new(bits, value as u128)
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn unsigned(self) -> u128 {
        self.value
    }

    /// Its value in two's complement, in which a true `i1` is -1.
    pub fn signed(self) -> i128 {
        (self.value << self.spare()) as i128 >> self.spare()
    }

    /// How many bits of a `u128` lie above it.
    fn spare(self) -> u32 {
        Self::MAX_BITS - self.bits
    }

    fn is_negative(self) -> bool {
        self.signed() < 0
    }

    /// The greatest signed value of its width. The least is the complement of that.
    fn signed_max(self) -> i128 {
        i128::MAX >> self.spare()
    }

    fn unsigned_max(self) -> u128 {
        u128::MAX >> self.spare()
    }

    /// An exact result, if its width can hold that with a sign.
    fn fit_signed(self, exact: Option<i128>) -> Option<u128> {
        exact.filter(|exact| (!self.signed_max()..=self.signed_max()).contains(exact)).map(|exact| exact as u128)
    }

    fn fit_unsigned(self, exact: Option<u128>) -> Option<u128> {
        exact.filter(|&exact| exact <= self.unsigned_max())
    }
}

/// The result of an operation, which has `bits` bits. An extension or a truncation may leave the width as it is.
pub fn evaluate(op: Op, bits: u32, operands: &[Int]) -> Result<Int, NoValue> {
    if !(1..=Int::MAX_BITS).contains(&bits) {
        return Err(NoValue::IllTyped);
    }
    let is_uniform = operands.iter().all(|operand| operand.bits == bits);
    let value = match (op, operands) {
        (Zext, &[a]) if a.bits <= bits => a.value,
        (Sext, &[a]) if a.bits <= bits => a.signed() as u128,
        (Trunc, &[a]) if a.bits >= bits => a.value,
        (Select, &[test, a, b]) if test.bits == 1 && a.bits == bits && b.bits == bits => {
            if test.value != 0 {
                a.value
            } else {
                b.value
            }
        }
        (Scmp, &[a, b]) if a.bits == b.bits && bits > 1 => a.signed().cmp(&b.signed()) as i128 as u128,
        (Ucmp, &[a, b]) if a.bits == b.bits && bits > 1 => a.value.cmp(&b.value) as i128 as u128,
        (_, &[a, b]) if op.is_test() && a.bits == b.bits && bits == 1 => test(op, a, b)?.into(),
        (_, &[a]) if is_uniform => unary(op, a)?,
        (_, &[a, b]) if is_uniform => binary(op, a, b)?,
        (Fshl, &[high, low, count]) if is_uniform => funnel_left(high, low, count),
        (Fshr, &[high, low, count]) if is_uniform => funnel_right(high, low, count),
        _ => return Err(NoValue::IllTyped),
    };
    Ok(Int::new(bits, value))
}

// The functions below may leave anything in the bits above the width.

fn unary(op: Op, a: Int) -> Result<u128, NoValue> {
    Ok(match op {
        Ctpop => a.value.count_ones().into(),
        // Both counts of zero are the width.
        Ctlz => (a.value.leading_zeros() - a.spare()).into(),
        Cttz => a.value.trailing_zeros().min(a.bits).into(),
        Bswap if a.bits.is_multiple_of(16) => a.value.swap_bytes() >> a.spare(),
        Bitreverse => a.value.reverse_bits() >> a.spare(),
        Abs => a.signed().unsigned_abs(),
        _ => return Err(NoValue::IllTyped),
    })
}

fn binary(op: Op, a: Int, b: Int) -> Result<u128, NoValue> {
    // A signed sum or difference can overflow only away from zero on the side of its first operand.
    let signed_limit = if a.is_negative() { !a.signed_max() } else { a.signed_max() } as u128;
    Ok(match op {
        Add => a.value.wrapping_add(b.value),
        Sub => a.value.wrapping_sub(b.value),
        Mul => a.value.wrapping_mul(b.value),
        Umulh => unsigned_high(a, b),
        Smulh => signed_high(a, b),
        Udiv => a.value.checked_div(b.value).ok_or(NoValue::Undefined)?,
        Urem => a.value.checked_rem(b.value).ok_or(NoValue::Undefined)?,
        Sdiv | Srem => {
            let quotient = a.fit_signed(a.signed().checked_div(b.signed())).ok_or(NoValue::Undefined)?;
            if op == Sdiv { quotient } else { (a.signed() % b.signed()) as u128 }
        }
        And => a.value & b.value,
        Or => a.value | b.value,
        Xor => a.value ^ b.value,
        Shl | Lshr | Ashr if b.value >= a.bits.into() => return Err(NoValue::Poison),
        Shl => a.value << b.value,
        Lshr => a.value >> b.value,
        Ashr => (a.signed() >> b.value) as u128,
        Rotl => funnel_left(a, a, b),
        Rotr => funnel_right(a, a, b),
        Smin => a.signed().min(b.signed()) as u128,
        Smax => a.signed().max(b.signed()) as u128,
        Umin => a.value.min(b.value),
        Umax => a.value.max(b.value),
        SaddSat => a.fit_signed(a.signed().checked_add(b.signed())).unwrap_or(signed_limit),
        SsubSat => a.fit_signed(a.signed().checked_sub(b.signed())).unwrap_or(signed_limit),
        UaddSat => a.value.saturating_add(b.value).min(a.unsigned_max()),
        UsubSat => a.value.saturating_sub(b.value),
        _ => return Err(NoValue::IllTyped),
    })
}

fn test(op: Op, a: Int, b: Int) -> Result<bool, NoValue> {
    let signed = a.signed().cmp(&b.signed());
    let unsigned = a.value.cmp(&b.value);
    Ok(match op {
        IcmpEq => unsigned.is_eq(),
        IcmpNe => unsigned.is_ne(),
        IcmpSlt => signed.is_lt(),
        IcmpSle => signed.is_le(),
        IcmpSgt => signed.is_gt(),
        IcmpSge => signed.is_ge(),
        IcmpUlt | Usubo => unsigned.is_lt(),
        IcmpUle => unsigned.is_le(),
        IcmpUgt => unsigned.is_gt(),
        IcmpUge => unsigned.is_ge(),
        Saddo => a.fit_signed(a.signed().checked_add(b.signed())).is_none(),
        Ssubo => a.fit_signed(a.signed().checked_sub(b.signed())).is_none(),
        Smulo => a.fit_signed(a.signed().checked_mul(b.signed())).is_none(),
        Uaddo => a.fit_unsigned(a.value.checked_add(b.value)).is_none(),
        Umulo => a.fit_unsigned(a.value.checked_mul(b.value)).is_none(),
        _ => return Err(NoValue::IllTyped),
    })
}

fn unsigned_high(a: Int, b: Int) -> u128 {
    // With one factor at the top of its 128 bits, the upper half of the product starts at bit 128.
    (a.value << a.spare()).carrying_mul(b.value, 0).1
}

fn signed_high(a: Int, b: Int) -> u128 {
    // Read without its sign, a negative factor is 2^bits too great, which adds the other factor to the upper half.
    let excess = |factor: Int, other: Int| if factor.is_negative() { other.value } else { 0 };
    unsigned_high(a, b).wrapping_sub(excess(a, b)).wrapping_sub(excess(b, a))
}

fn funnel_left(high: Int, low: Int, count: Int) -> u128 {
    match (count.value % u128::from(count.bits)) as u32 {
        0 => high.value,
        count => high.value << count | low.value >> (low.bits - count),
    }
}

fn funnel_right(high: Int, low: Int, count: Int) -> u128 {
    match (count.value % u128::from(count.bits)) as u32 {
        0 => low.value,
        count => high.value << (high.bits - count) | low.value >> count,
    }
}
