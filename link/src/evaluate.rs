//! The arithmetic of scripts.

use crate::elf::align_up;
use crate::script::syntax::{Binary, Unary};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Value {
    pub number: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// As the dot of an output section, it counts from the start of that.
    #[default]
    Number,
    Address,
    /// An address in the output section with this index.
    Within(usize),
}

impl Value {
    pub fn number(number: impl Into<u64>) -> Self {
        Self { number: number.into(), kind: Kind::Number }
    }

    pub fn address(number: u64) -> Self {
        Self { number, kind: Kind::Address }
    }

    pub fn unary(self, operator: Unary) -> Self {
        match operator {
            Unary::Negate => Self::number(self.number.wrapping_neg()),
            Unary::Invert => Self::number(!self.number),
            Unary::Not => Self::number(self.number == 0),
            Unary::Absolute => Self::address(self.number),
            Unary::Log2Ceil => Self::number(u64::BITS - self.number.saturating_sub(1).leading_zeros()),
        }
    }

    /// It has none for a division by zero.
    pub fn binary(self, operator: Binary, other: Self) -> Option<Self> {
        let a = self.number;
        let b = other.number;
        let truth = |holds: bool| Some(Self::number(holds));
        let number = match operator {
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide | Binary::Remainder if b == 0 => return None,
            Binary::Divide => (a as i64).wrapping_div(b as i64) as u64,
            Binary::Remainder => (a as i64).wrapping_rem(b as i64) as u64,
            Binary::ShiftLeft => a.wrapping_shl(b as u32),
            Binary::ShiftRight => a.wrapping_shr(b as u32),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Align => align_up(a, b),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Both => return truth(a != 0 && b != 0),
            Binary::Either => return truth(a != 0 || b != 0),
            Binary::Equal => return truth(a == b),
            Binary::Unequal => return truth(a != b),
            Binary::Less => return truth(a < b),
            Binary::AtMost => return truth(a <= b),
            Binary::Greater => return truth(a > b),
            Binary::AtLeast => return truth(a >= b),
        };
        let kind = match (self.kind, other.kind) {
            (Kind::Number, kind) | (kind, Kind::Number) => kind,
            _ if operator == Binary::Subtract => Kind::Number,
            _ => Kind::Address,
        };
        Some(Self { number, kind })
    }
}
