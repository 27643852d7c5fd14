//! Expressions that name symbols, as trees. Those of numbers alone are worked out as they are read.

use super::sections::Place;
use super::symbols::{ExpressionId, SymbolId};
use tablesmith_isa::relocation::ModifierId;
use tablesmith_isa::reverse::Value;
use tablesmith_mc::id::IdVec;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightWithSign,
    Or,
    OrNot,
    And,
    Xor,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Both,
    Either,
}

impl Operator {
    /// The operator that a text starts with, its length, and how tightly it binds. The order is GNU's, and not C's.
    #[inline]
    pub fn at_start_of(text: &[u8]) -> Option<(Self, usize, u8)> {
        Some(match text {
            [b'|', b'|', ..] => (Self::Either, 2, 1),
            [b'&', b'&', ..] => (Self::Both, 2, 2),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::Unequal, 2, 3),
            [b'<', b'=', ..] => (Self::AtMost, 2, 3),
            [b'>', b'=', ..] => (Self::AtLeast, 2, 3),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, 4),
            [b'-', ..] => (Self::Subtract, 1, 4),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'!', ..] => (Self::OrNot, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    /// `None` for a division by zero. A comparison that holds is -1.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let count = u32::try_from(b).unwrap_or(u32::MAX);
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.unbounded_shl(count),
            Self::ShiftRight => (a as u64).unbounded_shr(count) as i64,
            Self::ShiftRightWithSign => a.unbounded_shr(count),
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::And => a & b,
            Self::Xor => a ^ b,
            Self::Equal => -i64::from(a == b),
            Self::Unequal => -i64::from(a != b),
            Self::Less => -i64::from(a < b),
            Self::AtMost => -i64::from(a <= b),
            Self::Greater => -i64::from(a > b),
            Self::AtLeast => -i64::from(a >= b),
            Self::Both => (a != 0 && b != 0).into(),
            Self::Either => (a != 0 || b != 0).into(),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Node {
    Number(i64),
    Symbol(SymbolId),
    /// What `.` was.
    Place(Place),
    Binary(Operator, ExpressionId, ExpressionId),
    Modified(ModifierId, ExpressionId),
}

/// Each node, with the modifier that it has somewhere within.
#[derive(Default)]
pub(super) struct Expressions(IdVec<ExpressionId, (Node, Option<ModifierId>)>);

impl Expressions {
    #[inline]
    pub fn add(&mut self, node: Node) -> ExpressionId {
        let modifier = match node {
            Node::Modified(modifier, _) => Some(modifier),
            Node::Binary(_, a, b) => self.modifier(a).or(self.modifier(b)),
            _ => None,
        };
        self.0.add((node, modifier))
    }

    /// The tree of a value.
    pub fn of(&mut self, value: Value) -> ExpressionId {
        match value {
            Value::Number(number) => self.add(Node::Number(number)),
            Value::Symbolic(id) => ExpressionId(id),
        }
    }

    #[inline]
    pub fn node(&self, id: ExpressionId) -> Node {
        self.0[id].0
    }

    #[inline]
    pub fn modifier(&self, id: ExpressionId) -> Option<ModifierId> {
        self.0[id].1
    }

    pub fn next_id(&self) -> ExpressionId {
        self.0.next_id()
    }
}
