//! The operators that make no new value and cannot fail: tests, sums, `!and`, `!or`, `!if` and indexing.
//!
//! They only read the store, so that both folding and the quick path of substitution can use them.

use super::data::Kind;
use super::ids::ValueId;
use super::operator::Operator;
use super::store::Store;
use std::cmp::Ordering;

/// What such an operator takes and gives. A number is no value of the store until it must be one.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Value(ValueId),
    Int(i64),
}

impl Store {
    #[inline]
    pub(super) fn value_of(&mut self, outcome: Outcome) -> ValueId {
        match outcome {
            Outcome::Value(value) => value,
            Outcome::Int(int) => self.int(int),
        }
    }

    #[inline(always)]
    fn number(&self, outcome: Outcome) -> Option<i64> {
        match outcome {
            Outcome::Value(value) => self.as_int(value),
            Outcome::Int(int) => Some(int),
        }
    }

    /// The index of the operand that an `!if` takes. The other then need not be resolved, and may be faulty.
    #[inline]
    pub(super) fn branch(&self, test: Outcome) -> Option<usize> {
        Some(if self.number(test)? != 0 { 1 } else { 2 })
    }

    /// The outcome of an `!and` or an `!or` whose first operand settles it in the same way.
    #[inline(always)]
    pub(super) fn outcome_of_first(&self, operator: Operator, first: Outcome) -> Option<Outcome> {
        match operator {
            Operator::And if self.number(first)? == 0 => Some(Outcome::Int(0)),
            Operator::Or if self.number(first)? == -1 => Some(Outcome::Int(-1)),
            _ => None,
        }
    }

    /// The outcome of a plain operator other than `!if`, if its operands are known well enough.
    #[inline(always)]
    pub(super) fn outcome(&self, operator: Operator, first: Outcome, second: Outcome) -> Option<Outcome> {
        let truth = |holds| Outcome::Value(ValueId::bit(holds));
        let (a, b) = match (operator, first, second) {
            (Operator::Element, Outcome::Value(list), index) => {
                return self.element(list, self.number(index)?).map(Outcome::Value);
            }
            (_, Outcome::Value(a), Outcome::Value(b)) if matches!(self[a].kind, Kind::String { .. } | Kind::Def(_)) => {
                return self.compare(operator, a, b).map(truth);
            }
            _ => (self.number(first)?, self.number(second)?),
        };
        Some(match operator {
            Operator::And => Outcome::Int(a & b),
            Operator::Or => Outcome::Int(a | b),
            Operator::Add => Outcome::Int(a.wrapping_add(b)),
            Operator::Sub => Outcome::Int(a.wrapping_sub(b)),
            _ => truth(holds(operator, a.cmp(&b))?),
        })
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
    #[inline(always)]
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
        holds(operator, ordering)
    }
}

#[inline]
fn holds(comparison: Operator, ordering: Ordering) -> Option<bool> {
    Some(match comparison {
        Operator::Eq => ordering.is_eq(),
        Operator::Ne => ordering.is_ne(),
        Operator::Lt => ordering.is_lt(),
        Operator::Le => ordering.is_le(),
        Operator::Gt => ordering.is_gt(),
        Operator::Ge => ordering.is_ge(),
        _ => return None,
    })
}
