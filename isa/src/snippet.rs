//! The integer arithmetic that a description writes in Rust, as data.
//!
//! Every number is the bits of an `i64`, and a `bool` is 0 or 1. All of it wraps and nothing traps, so a snippet has
//! a value for every argument.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snippet<'a> {
    Int(i64),
    /// The argument.
    Value,
    /// A `let` in scope, counted outwards from the nearest.
    Local(u16),
    Unary(Unary, &'a Self),
    Binary(Binary, &'a Self, &'a Self),
    If(&'a Self, &'a Self, &'a Self),
    /// A value, and the expression that may name it.
    Let(&'a Self, &'a Self),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Not,
    Neg,
    Abs,
    CountOnes,
    CountZeros,
    LeadingZeros,
    LeadingOnes,
    TrailingZeros,
    TrailingOnes,
    /// From so many low bits, which are 1 to 64.
    SignExtend(u8),
    ZeroExtend(u8),
}

/// Shifts and rotations take their count modulo 64, and a division by zero gives 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    DivUnsigned,
    Rem,
    RemUnsigned,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrUnsigned,
    RotateLeft,
    RotateRight,
    Min,
    MinUnsigned,
    Max,
    MaxUnsigned,
    Equal,
    Unequal,
    Less,
    LessUnsigned,
    AtMost,
    AtMostUnsigned,
}

/// The `let`s in scope, the nearest first.
struct Locals<'s> {
    value: i64,
    outer: Option<&'s Locals<'s>>,
}

impl Snippet<'_> {
    pub fn evaluate(&self, value: i64) -> i64 {
        self.within(value, None)
    }

    /// An argument that may have this result, where each step shifts, adds, negates or drops bits. Those are zeros.
    pub fn undo(&self, result: i64) -> Option<i64> {
        let (rest, before) = match *self {
            Self::Value => return Some(result),
            Self::Unary(Unary::Neg, rest) => (rest, result.wrapping_neg()),
            Self::Unary(Unary::Not, rest) => (rest, !result),
            Self::Unary(Unary::SignExtend(_) | Unary::ZeroExtend(_), rest) => (rest, result),
            Self::Binary(operator, rest, other) if !other.reads_names() => {
                (rest, operator.undo_left(result, other.evaluate(0))?)
            }
            Self::Binary(Binary::Sub, other, rest) if !other.reads_names() => {
                (rest, other.evaluate(0).wrapping_sub(result))
            }
            Self::Binary(operator @ (Binary::Add | Binary::Mul | Binary::Xor), other, rest) if !other.reads_names() => {
                (rest, operator.undo_left(result, other.evaluate(0))?)
            }
            _ => return None,
        };
        rest.undo(before)
    }

    fn reads_names(&self) -> bool {
        match self {
            Self::Int(_) => false,
            Self::Unary(_, a) => a.reads_names(),
            Self::Binary(_, a, b) => a.reads_names() || b.reads_names(),
            _ => true,
        }
    }

    /// Half of all nodes are leaves, which this reads without a call.
    #[inline(always)]
    fn operand(&self, value: i64, locals: Option<&Locals<'_>>) -> i64 {
        match *self {
            Self::Int(number) => number,
            Self::Value => value,
            _ => self.within(value, locals),
        }
    }

    fn within(&self, value: i64, locals: Option<&Locals<'_>>) -> i64 {
        match *self {
            Self::Int(number) => number,
            Self::Value => value,
            Self::Local(depth) => {
                let mut in_scope = std::iter::successors(locals, |locals| locals.outer);
                in_scope.nth(depth.into()).expect("a snippet names only the `let`s round it").value
            }
            Self::Unary(operator, a) => operator.apply(a.operand(value, locals)),
            Self::Binary(operator, a, b) => operator.apply(a.operand(value, locals), b.operand(value, locals)),
            Self::If(test, then, otherwise) => {
                let taken = if test.operand(value, locals) != 0 { then } else { otherwise };
                taken.operand(value, locals)
            }
            Self::Let(bound, body) => {
                let inner = Locals { value: bound.operand(value, locals), outer: locals };
                body.within(value, Some(&inner))
            }
        }
    }
}

impl Unary {
    fn apply(self, a: i64) -> i64 {
        match self {
            Self::Not => !a,
            Self::Neg => a.wrapping_neg(),
            Self::Abs => a.wrapping_abs(),
            Self::CountOnes => a.count_ones().into(),
            Self::CountZeros => a.count_zeros().into(),
            Self::LeadingZeros => a.leading_zeros().into(),
            Self::LeadingOnes => a.leading_ones().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::TrailingOnes => a.trailing_ones().into(),
            Self::SignExtend(bits) => a << (64 - bits) >> (64 - bits),
            Self::ZeroExtend(bits) => a & (u64::MAX >> (64 - bits)) as i64,
        }
    }
}

impl Binary {
    /// A left operand that may give this result with `right`.
    fn undo_left(self, result: i64, right: i64) -> Option<i64> {
        let opposite = match self {
            Self::Add => Self::Sub,
            Self::Sub => Self::Add,
            Self::Mul => Self::Div,
            Self::Div | Self::DivUnsigned => Self::Mul,
            Self::Shl => Self::Shr,
            Self::Shr | Self::ShrUnsigned => Self::Shl,
            Self::RotateLeft => Self::RotateRight,
            Self::RotateRight => Self::RotateLeft,
            Self::And | Self::Xor => self,
            Self::Or => return Some(result & !right),
            _ => return None,
        };
        Some(opposite.apply(result, right))
    }

    fn apply(self, a: i64, b: i64) -> i64 {
        let unsigned_a = a as u64;
        let unsigned_b = b as u64;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div if b == 0 => 0,
            Self::Div => a.wrapping_div(b),
            Self::DivUnsigned => unsigned_a.checked_div(unsigned_b).unwrap_or(0) as i64,
            Self::Rem => a.checked_rem(b).unwrap_or(0),
            Self::RemUnsigned => unsigned_a.checked_rem(unsigned_b).unwrap_or(0) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => a.wrapping_shr(b as u32),
            Self::ShrUnsigned => unsigned_a.wrapping_shr(b as u32) as i64,
            Self::RotateLeft => a.rotate_left(b as u32),
            Self::RotateRight => a.rotate_right(b as u32),
            Self::Min => a.min(b),
            Self::MinUnsigned => unsigned_a.min(unsigned_b) as i64,
            Self::Max => a.max(b),
            Self::MaxUnsigned => unsigned_a.max(unsigned_b) as i64,
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessUnsigned => (unsigned_a < unsigned_b).into(),
            Self::AtMost => (a <= b).into(),
            Self::AtMostUnsigned => (unsigned_a <= unsigned_b).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Snippet::{Binary, If, Int, Let, Local, Unary, Value};
    use super::{Binary::*, Unary::*};

    #[test]
    fn arithmetic_wraps_and_never_traps() {
        let cases = [
            (Add, i64::MAX, 1, i64::MIN),
            (Div, i64::MIN, -1, i64::MIN),
            (Div, 7, 0, 0),
            (Div, -7, 2, -3),
            (DivUnsigned, -2, 2, i64::MAX),
            (Rem, i64::MIN, -1, 0),
            (RemUnsigned, -1, 10, 5),
            (Shl, 1, 65, 2),
            (Shr, -8, 1, -4),
            (ShrUnsigned, -1, 63, 1),
            (MinUnsigned, -1, 3, 3),
            (Less, -1, 0, 1),
            (LessUnsigned, -1, 0, 0),
        ];
        for (operator, a, b, expected) in cases {
            assert_eq!(Binary(operator, &Value, &Int(b)).evaluate(a), expected, "{operator:?} of {a} and {b}");
        }
        assert_eq!(Unary(SignExtend(8), &Value).evaluate(0x180), -128);
        assert_eq!(Unary(ZeroExtend(32), &Value).evaluate(-1), 0xffff_ffff);
    }

    #[test]
    fn locals_count_outwards() {
        // let a = value + 1; let b = a * 2; if value { b - a } else { b }
        let body = If(&Value, &Binary(Sub, &Local(0), &Local(1)), &Local(0));
        let inner = Let(&Binary(Mul, &Local(0), &Int(2)), &body);
        let snippet = Let(&Binary(Add, &Value, &Int(1)), &inner);
        assert_eq!([snippet.evaluate(4), snippet.evaluate(0)], [5, 2]);
    }
}
