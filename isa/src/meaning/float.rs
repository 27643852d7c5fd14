//! IEEE 754 arithmetic in every rounding mode, with its exceptions.
//!
//! A float is its bits, and its width gives its format. Every NaN that comes out is the positive quiet one without a
//! payload, and a result is tiny if it is so after rounding. A meaning says what a processor does otherwise.

use crate::evaluate::Int;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Div,
    Sqrt,
    Fma,
    /// To another format.
    Convert,
    /// To an integer in the same format.
    Round,
    FromSigned,
    FromUnsigned,
    /// To the nearest integer that the result holds. A NaN gives 0.
    ToSigned,
    ToUnsigned,
}

/// By the numbers that meanings have for them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Down,
    Up,
    NearestAway,
}

impl Rounding {
    pub const BITS: u32 = 3;
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::TowardZero, Self::Down, Self::Up, Self::NearestAway];
}

pub const EXCEPTION_BITS: u32 = 5;
const INEXACT: u8 = 1;
const UNDERFLOW: u8 = 2;
const OVERFLOW: u8 = 4;
const DIVIDES_BY_ZERO: u8 = 8;
const INVALID: u8 = 16;

/// The product of a fused multiplication is exact in 128 bits up to this width.
pub const MAX_FUSED_BITS: u32 = 64;

/// An `f80` spells out the digit before the point. Its format is that of its other bits.
pub const EXTENDED_BITS: u32 = 80;

/// A quotient or a root gets so many digits: those of the widest format, and some to round by.
const WORKING_DIGITS: u32 = 120;

#[derive(Clone, Copy)]
pub struct Format {
    pub exponent: u32,
    pub fraction: u32,
}

impl Format {
    pub fn of(bits: u32) -> Option<Self> {
        let formats = [(16, 5), (32, 8), (64, 11), (EXTENDED_BITS - 1, 15), (128, 15)];
        let exponent = formats.into_iter().find(|format| format.0 == bits)?.1;
        Some(Self { exponent, fraction: bits - 1 - exponent })
    }

    pub fn sign(self) -> u128 {
        1 << (self.exponent + self.fraction)
    }

    pub fn infinity(self) -> u128 {
        self.sign() - (1 << self.fraction)
    }

    pub fn nan(self) -> u128 {
        self.infinity() | 1 << (self.fraction - 1)
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Two to a power that is not negative, or infinity.
    pub fn power_of_two(self, power: u32) -> u128 {
        ((self.bias() as u128 + u128::from(power)) << self.fraction).min(self.infinity())
    }
}

pub struct Outcome {
    pub bits: u128,
    pub exceptions: u8,
}

/// `digits` times two to the `scale`. The lowest digit may stand for further ones that are not all zero.
#[derive(Clone, Copy)]
struct Finite {
    is_negative: bool,
    digits: u128,
    scale: i32,
}

#[derive(Clone, Copy)]
enum Number {
    Nan { exceptions: u8 },
    Infinite { is_negative: bool, exceptions: u8 },
    Finite(Finite),
}

const NO_NUMBER: Number = Number::Nan { exceptions: INVALID };

impl Finite {
    /// The same with its highest digit at a bit that is not below it.
    fn aligned(self, top: u32) -> Self {
        let shift = top - self.digits.ilog2();
        Self { digits: self.digits << shift, scale: self.scale - shift as i32, ..self }
    }

    /// Its digits from a scale up, rounded, and whether that lost any.
    fn rounded_at(self, scale: i32, mode: Rounding) -> (u128, bool) {
        let Ok(dropped @ 1..) = u32::try_from(scale - self.scale) else {
            return (self.digits << (self.scale - scale), false);
        };
        let kept = self.digits.unbounded_shr(dropped);
        let rest = self.digits - kept.unbounded_shl(dropped);
        let to_half = 1_u128.checked_shl(dropped - 1).map_or(std::cmp::Ordering::Less, |half| rest.cmp(&half));
        let grows = match mode {
            Rounding::NearestEven => to_half.is_gt() || to_half.is_eq() && kept & 1 == 1,
            Rounding::NearestAway => to_half.is_ge(),
            Rounding::TowardZero => false,
            Rounding::Down => self.is_negative && rest != 0,
            Rounding::Up => !self.is_negative && rest != 0,
        };
        (kept + u128::from(grows), rest != 0)
    }

    fn plus(self, other: Self, mode: Rounding) -> Self {
        /// Leaves a bit for a carry, and one for a sign.
        const TOP: u32 = 125;
        let zero = Self { is_negative: mode == Rounding::Down, digits: 0, scale: 0 };
        match (self.digits, other.digits) {
            (0, 0) if self.is_negative != other.is_negative => return zero,
            (0, _) => return other,
            (_, 0) => return self,
            _ => {}
        }
        let both = [self.aligned(TOP), other.aligned(TOP)];
        let scale = both[0].scale.max(both[1].scale);
        let signed = |term: Self| {
            let (kept, is_inexact) = term.rounded_at(scale, Rounding::TowardZero);
            (kept | u128::from(is_inexact)) as i128 * if term.is_negative { -1 } else { 1 }
        };
        let sum = signed(both[0]) + signed(both[1]);
        if sum == 0 { zero } else { Self { is_negative: sum < 0, digits: sum.unsigned_abs(), scale } }
    }

    fn times(self, other: Self) -> Self {
        let (low, high) = self.digits.carrying_mul(other.digits, 0);
        let dropped = u128::BITS - high.leading_zeros();
        let is_inexact = low.unbounded_shl(u128::BITS - dropped) != 0;
        Self {
            is_negative: self.is_negative != other.is_negative,
            digits: high.unbounded_shl(u128::BITS - dropped) | low >> dropped | u128::from(is_inexact),
            scale: self.scale + other.scale + dropped as i32,
        }
    }

    /// Neither is zero.
    fn over(self, other: Self) -> Self {
        let mut digits = self.digits / other.digits;
        let mut rest = self.digits % other.digits;
        let mut scale = self.scale - other.scale;
        while digits >> WORKING_DIGITS == 0 {
            let step = other.digits.leading_zeros().min(digits.leading_zeros());
            digits = (digits << step) | ((rest << step) / other.digits);
            rest = (rest << step) % other.digits;
            scale -= step as i32;
        }
        Self { is_negative: self.is_negative != other.is_negative, digits: digits | u128::from(rest != 0), scale }
    }

    /// It is above zero.
    fn root(self) -> Self {
        let high = self.aligned(u128::BITS - 2);
        let even = if high.scale % 2 == 0 { high } else { self.aligned(u128::BITS - 1) };
        let mut digits = even.digits.isqrt();
        let mut rest = even.digits - digits * digits;
        let mut scale = even.scale / 2;
        while digits >> WORKING_DIGITS == 0 {
            let less = (rest << 2).checked_sub(digits << 2 | 1);
            digits = digits << 1 | u128::from(less.is_some());
            rest = less.unwrap_or(rest << 2);
            scale -= 1;
        }
        Self { digits: digits | u128::from(rest != 0), scale, ..self }
    }

    fn packed(self, format: Format, mode: Rounding) -> Outcome {
        let sign = if self.is_negative { format.sign() } else { 0 };
        let Some(top) = self.digits.checked_ilog2() else { return Outcome { bits: sign, exceptions: 0 } };
        let least_scale = 1 - format.bias() - format.fraction as i32;
        let normal_scale = self.scale + top as i32 - format.fraction as i32;
        let scale = normal_scale.max(least_scale);
        let (digits, is_inexact) = self.rounded_at(scale, mode);
        // The hidden digit adds one to the exponent, and so does a carry out of it.
        let exponent = ((scale - least_scale) as u128).min(format.infinity() >> format.fraction);
        let magnitude = (exponent << format.fraction) + digits;
        if magnitude >= format.infinity() {
            let stays_finite =
                mode == Rounding::TowardZero || mode == if self.is_negative { Rounding::Up } else { Rounding::Down };
            return Outcome {
                bits: sign | (format.infinity() - u128::from(stays_finite)),
                exceptions: OVERFLOW | INEXACT,
            };
        }
        let carries = self.rounded_at(normal_scale, mode).0 >> (format.fraction + 1) != 0;
        let is_tiny = normal_scale + i32::from(carries) < least_scale;
        let exceptions = if is_inexact { INEXACT | if is_tiny { UNDERFLOW } else { 0 } } else { 0 };
        Outcome { bits: sign | magnitude, exceptions }
    }
}

impl Number {
    fn of(value: Int) -> Self {
        let Some(format) = Format::of(value.bits()) else { return NO_NUMBER };
        let is_negative = value.signed() < 0;
        let magnitude = value.unsigned() & (format.sign() - 1);
        let exponent = (magnitude >> format.fraction).max(1);
        if magnitude > format.infinity() {
            Self::Nan { exceptions: if magnitude < format.nan() { INVALID } else { 0 } }
        } else if magnitude == format.infinity() {
            Self::Infinite { is_negative, exceptions: 0 }
        } else {
            let digits = magnitude - ((exponent - 1) << format.fraction);
            Self::Finite(Finite {
                is_negative,
                digits,
                scale: exponent as i32 - format.bias() - format.fraction as i32,
            })
        }
    }

    fn is_negative(self) -> bool {
        matches!(self, Self::Infinite { is_negative: true, .. } | Self::Finite(Finite { is_negative: true, .. }))
    }

    /// The NaN that an operation on two numbers gives, if either is one.
    fn either_nan(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Nan { exceptions: a }, Self::Nan { exceptions: b }) => Some(Self::Nan { exceptions: a | b }),
            (nan @ Self::Nan { .. }, _) | (_, nan @ Self::Nan { .. }) => Some(nan),
            _ => None,
        }
    }

    fn plus(self, other: Self, mode: Rounding) -> Self {
        self.either_nan(other).unwrap_or_else(|| match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(a.plus(b, mode)),
            (Self::Finite(_), infinite) | (infinite, Self::Finite(_)) => infinite,
            _ if self.is_negative() == other.is_negative() => self,
            _ => NO_NUMBER,
        })
    }

    fn times(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        self.either_nan(other).unwrap_or_else(|| match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(a.times(b)),
            (Self::Finite(Finite { digits: 0, .. }), _) | (_, Self::Finite(Finite { digits: 0, .. })) => NO_NUMBER,
            _ => Self::Infinite { is_negative, exceptions: 0 },
        })
    }

    fn over(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        let zero = Self::Finite(Finite { is_negative, digits: 0, scale: 0 });
        self.either_nan(other).unwrap_or_else(|| match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => match (a.digits, b.digits) {
                (0, 0) => NO_NUMBER,
                (0, _) => zero,
                (_, 0) => Self::Infinite { is_negative, exceptions: DIVIDES_BY_ZERO },
                _ => Self::Finite(a.over(b)),
            },
            (Self::Finite(_), _) => zero,
            (_, Self::Finite(_)) => Self::Infinite { is_negative, exceptions: 0 },
            _ => NO_NUMBER,
        })
    }

    fn root(self) -> Self {
        match self {
            Self::Finite(Finite { digits: 0, .. }) => self,
            _ if self.is_negative() => NO_NUMBER,
            Self::Finite(a) => Self::Finite(a.root()),
            _ => self,
        }
    }

    /// The nearest integer, and the exception if that is another number.
    fn whole(self, mode: Rounding) -> (Self, u8) {
        let Self::Finite(a @ Finite { scale: ..0, .. }) = self else { return (self, 0) };
        let (digits, is_inexact) = a.rounded_at(0, mode);
        (Self::Finite(Finite { digits, scale: 0, ..a }), if is_inexact { INEXACT } else { 0 })
    }

    fn to_integer(self, bits: u32, is_signed: bool, mode: Rounding) -> Outcome {
        let greatest = (u128::MAX >> (u128::BITS - bits)) >> u32::from(is_signed);
        let limit = match (self.is_negative(), is_signed) {
            (false, _) => greatest,
            (true, true) => greatest + 1,
            (true, false) => 0,
        };
        let (whole, exceptions) = self.whole(mode);
        let magnitude = match whole {
            Self::Nan { .. } => return Outcome { bits: 0, exceptions: INVALID },
            Self::Infinite { .. } => None,
            Self::Finite(Finite { digits: 0, .. }) => Some(0),
            Self::Finite(a) => (a.scale as u32 <= a.digits.leading_zeros()).then(|| a.digits << a.scale),
        };
        let fitting = magnitude.filter(|&magnitude| magnitude <= limit);
        let magnitude = fitting.unwrap_or(limit);
        let bits = if self.is_negative() { magnitude.wrapping_neg() } else { magnitude };
        Outcome { bits, exceptions: if fitting.is_some() { exceptions } else { INVALID } }
    }

    fn packed(self, bits: u32, mode: Rounding) -> Outcome {
        let Some(format) = Format::of(bits) else { return Outcome { bits: 0, exceptions: INVALID } };
        match self {
            Self::Nan { exceptions } => Outcome { bits: format.nan(), exceptions },
            Self::Infinite { is_negative, exceptions } => {
                Outcome { bits: format.infinity() | if is_negative { format.sign() } else { 0 }, exceptions }
            }
            Self::Finite(finite) => finite.packed(format, mode),
        }
    }
}

/// An operation with a result of so many bits. A mode that has no name rounds to the nearest even.
pub fn apply(op: FloatOp, bits: u32, mode: Int, operands: &[Int]) -> Outcome {
    let mode = Rounding::ALL.get(mode.unsigned() as usize).copied().unwrap_or(Rounding::NearestEven);
    let number = |index: usize| Number::of(operands[index]);
    let integer = |is_negative, digits| Number::Finite(Finite { is_negative, digits, scale: 0 });
    let exact = match op {
        FloatOp::Add => number(0).plus(number(1), mode),
        FloatOp::Mul => number(0).times(number(1)),
        FloatOp::Div => number(0).over(number(1)),
        FloatOp::Sqrt => number(0).root(),
        FloatOp::Fma => number(0).times(number(1)).plus(number(2), mode),
        FloatOp::Convert => number(0),
        FloatOp::FromSigned => integer(operands[0].signed() < 0, operands[0].signed().unsigned_abs()),
        FloatOp::FromUnsigned => integer(false, operands[0].unsigned()),
        FloatOp::ToSigned | FloatOp::ToUnsigned => return number(0).to_integer(bits, op == FloatOp::ToSigned, mode),
        FloatOp::Round => {
            let (whole, inexact) = number(0).whole(mode);
            let outcome = whole.packed(bits, mode);
            return Outcome { exceptions: outcome.exceptions | inexact, ..outcome };
        }
    };
    exact.packed(bits, mode)
}
