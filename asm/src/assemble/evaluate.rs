//! What an expression comes to: a number, and at most one address added and one taken away.

use super::expression::{Expressions, Node, Operator};
use super::limits::{MAX_DEPTH, MAX_STEPS};
use super::sections::Place;
use super::symbols::{Definition, ExpressionId, SymbolId, Symbols};
use tablesmith_isa::language::Modifier;
use tablesmith_isa::relocation::ModifierId;

/// An address that only the linker knows.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// `None` for what `.` was.
    pub symbol: Option<SymbolId>,
    /// If this file defines it, a place and the distance from there.
    pub place: Option<(Place, i64)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub number: i64,
    pub plus: Option<Address>,
    pub minus: Option<Address>,
    pub modifier: Option<ModifierId>,
}

impl Sum {
    fn of(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    #[inline]
    pub fn as_number(&self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none() && self.modifier.is_none()).then_some(self.number)
    }
}

/// Why an expression has no value.
#[derive(Clone, Copy)]
pub(super) enum Problem {
    DivisionByZero,
    /// It does more with addresses than a relocation can.
    NotLinear,
    TooDeep,
}

impl Problem {
    pub fn message(self) -> String {
        match self {
            Self::DivisionByZero => "this divides by zero".to_owned(),
            Self::NotLinear => {
                "only a number may be added to an address, and only an address taken from one".to_owned()
            }
            Self::TooDeep => format!(
                "this is defined by itself, or nests more than {MAX_DEPTH} deep, or has more than {MAX_STEPS} steps"
            ),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'e> {
    pub expressions: &'e Expressions,
    pub symbols: &'e Symbols,
    pub modifiers: &'e [Modifier<'e>],
    /// The distance from the second place to the first, if it is known.
    pub distance: &'e dyn Fn(Place, Place) -> Option<i64>,
}

/// The distances that are known before layout.
pub(super) fn fixed_distance(to: Place, from: Place) -> Option<i64> {
    (to.part == from.part && to.spans == from.spans).then(|| to.offset.wrapping_sub(from.offset) as i64)
}

impl Evaluator<'_> {
    #[inline]
    pub fn evaluate(&self, id: ExpressionId) -> Result<Sum, Problem> {
        self.within(id, 0, &mut 0)
    }

    pub fn symbol(&self, id: SymbolId) -> Result<Sum, Problem> {
        self.symbol_within(id, 0, &mut 0)
    }

    fn within(&self, id: ExpressionId, depth: u32, steps: &mut u32) -> Result<Sum, Problem> {
        *steps += 1;
        if depth > MAX_DEPTH || *steps > MAX_STEPS {
            return Err(Problem::TooDeep);
        }
        match self.expressions.node(id) {
            Node::Number(number) => Ok(Sum::of(number)),
            Node::Place(place) => {
                Ok(Sum { plus: Some(Address { symbol: None, place: Some((place, 0)) }), ..Sum::default() })
            }
            Node::Symbol(symbol) => self.symbol_within(symbol, depth, steps),
            Node::Binary(operator, a, b) => {
                self.combine(operator, self.within(a, depth + 1, steps)?, self.within(b, depth + 1, steps)?)
            }
            Node::Modified(modifier, inner) => {
                let sum = self.within(inner, depth + 1, steps)?;
                match (sum.as_number(), self.modifiers[usize::from(modifier.0)].of_number) {
                    (Some(number), Some(transform)) => Ok(Sum::of(transform.apply(number))),
                    _ if sum.modifier.is_some() => Err(Problem::NotLinear),
                    _ => Ok(Sum { modifier: Some(modifier), ..sum }),
                }
            }
        }
    }

    fn symbol_within(&self, id: SymbolId, depth: u32, steps: &mut u32) -> Result<Sum, Problem> {
        let symbol = &self.symbols.all[id];
        let itself = |place| Ok(Sum { plus: Some(Address { symbol: Some(id), place }), ..Sum::default() });
        match symbol.definition {
            Definition::None | Definition::Common { .. } => itself(None),
            Definition::Label(place) => itself(Some((place, 0))),
            Definition::Number(number) => Ok(Sum::of(number)),
            Definition::Variable(value) => match self.within(value, depth + 1, steps)? {
                // Another name of a place is a symbol in its own right, which another file may replace.
                Sum {
                    number,
                    plus: Some(Address { place: Some((place, distance)), .. }),
                    minus: None,
                    modifier: None,
                } => itself(Some((place, distance.wrapping_add(number)))),
                sum => Ok(sum),
            },
        }
    }

    fn combine(&self, operator: Operator, a: Sum, mut b: Sum) -> Result<Sum, Problem> {
        if let Some((a, b)) = a.as_number().zip(b.as_number()) {
            return operator.apply(a, b).map(Sum::of).ok_or(Problem::DivisionByZero);
        }
        match operator {
            Operator::Add => {}
            Operator::Subtract if b.modifier.is_none() => {
                b = Sum { number: b.number.wrapping_neg(), plus: b.minus, minus: b.plus, modifier: None }
            }
            // Two addresses compare as their distance does with zero.
            Operator::Equal
            | Operator::Unequal
            | Operator::Less
            | Operator::AtMost
            | Operator::Greater
            | Operator::AtLeast => {
                let distance = self.combine(Operator::Subtract, a, b)?.as_number().ok_or(Problem::NotLinear)?;
                return self.combine(operator, Sum::of(distance), Sum::of(0));
            }
            _ => return Err(Problem::NotLinear),
        }
        let mut number = a.number.wrapping_add(b.number);
        let mut pluses = [a.plus, b.plus];
        let mut minuses = [a.minus, b.minus];
        let modifier = only([a.modifier, b.modifier])?;
        for plus in pluses.iter_mut().filter(|_| modifier.is_none()) {
            for minus in &mut minuses {
                if let Some(distance) = plus.zip(*minus).and_then(|(plus, minus)| self.between(plus, minus)) {
                    number = number.wrapping_add(distance);
                    *plus = None;
                    *minus = None;
                }
            }
        }
        Ok(Sum { number, plus: only(pluses)?, minus: only(minuses)?, modifier })
    }

    fn between(&self, to: Address, from: Address) -> Option<i64> {
        match (to.place, from.place) {
            (Some(to), Some(from)) => Some((self.distance)(to.0, from.0)?.wrapping_add(to.1).wrapping_sub(from.1)),
            _ => (to.symbol == from.symbol).then_some(0),
        }
    }
}

fn only<T>(pair: [Option<T>; 2]) -> Result<Option<T>, Problem> {
    match pair {
        [Some(_), Some(_)] => Err(Problem::NotLinear),
        [a, b] => Ok(a.or(b)),
    }
}
