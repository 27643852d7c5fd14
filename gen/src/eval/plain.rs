//! The operators that make no new value and cannot fail: tests, `!and`, `!or`, `!if` and indexing.
//!
//! They only read the store, so that both folding and the quick path of substitution can use them.

use super::data::Kind;
use super::ids::ValueId;
use super::operator::Operator;
use super::store::Store;

/// What such an operator gives.
pub(super) enum Outcome {
    Value(ValueId),
    Int(i64),
    /// Its operand at this index.
    Operand(usize),
}

impl Operator {
    #[inline]
    pub(super) fn is_plain(self) -> bool {
        use Operator::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | And | Or | If | Element)
    }
}

impl Store {
    /// The outcome, if the first operand settles it. The others then need not be resolved, and may be faulty.
    #[inline]
    pub(super) fn outcome_of_first(&self, operator: Operator, first: ValueId) -> Option<Outcome> {
        match operator {
            Operator::If => Some(Outcome::Operand(if self.as_int(first)? != 0 { 1 } else { 2 })),
            Operator::And if self.as_int(first)? == 0 => Some(Outcome::Int(0)),
            Operator::Or if self.as_int(first)? == -1 => Some(Outcome::Int(-1)),
            _ => None,
        }
    }

    /// The outcome of a plain operator, if its first two operands are known well enough.
    #[inline]
    pub(super) fn outcome(&self, operator: Operator, first: ValueId, second: ValueId) -> Option<Outcome> {
        match operator {
            Operator::If => self.outcome_of_first(operator, first),
            Operator::And => Some(Outcome::Int(self.as_int(first)? & self.as_int(second)?)),
            Operator::Or => Some(Outcome::Int(self.as_int(first)? | self.as_int(second)?)),
            Operator::Element => self.element(first, self.as_int(second)?).map(Outcome::Value),
            _ => self.compare(operator, first, second).map(|holds| Outcome::Value(ValueId::bit(holds))),
        }
    }

    /// An element of a list. An index out of range is no error, since an `!if` may yet discard it.
    #[inline]
    pub(super) fn element(&self, list: ValueId, index: i64) -> Option<ValueId> {
        match self[list].kind {
            Kind::List => self.children(list).get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// Whether a comparison of two numbers, strings or records holds.
    pub(super) fn compare(&self, operator: Operator, a: ValueId, b: ValueId) -> Option<bool> {
        let ordering = match (self[a].kind, self[b].kind) {
            (Kind::String { text: a, .. }, Kind::String { text: b, .. }) => match operator {
                // Texts are interned, so these need no look at the letters.
                Operator::Eq => return Some(a == b),
                Operator::Ne => return Some(a != b),
                _ => self.text(a).cmp(self.text(b)),
            },
            (Kind::Def(a), Kind::Def(b)) => a.cmp(&b),
            _ => self.as_int(a)?.cmp(&self.as_int(b)?),
        };
        Some(match operator {
            Operator::Eq => ordering.is_eq(),
            Operator::Ne => ordering.is_ne(),
            Operator::Lt => ordering.is_lt(),
            Operator::Le => ordering.is_le(),
            Operator::Gt => ordering.is_gt(),
            _ => ordering.is_ge(),
        })
    }
}
