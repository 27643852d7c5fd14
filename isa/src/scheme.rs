//! The types that an operation's result and operands may have together.

use crate::type_set::Types;
use crate::types::Type;

/// The type of a result or an operand: one of the operation's two variables, or a fixed one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Variable(usize),
    Fixed(Type),
}

/// How an operation's second type variable stands to its first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// Both are scalars, or both have as many lanes. It also holds if there is no second.
    SameLanes,
    Wider,
    Narrower,
    /// Another type with as many bits.
    SameSize,
    Element,
    /// A vector with half as many of the same lanes.
    Half,
    /// A vector whose lanes have more bits.
    WiderLanes,
    NarrowerLanes,
}

impl Relation {
    pub const ALL: [Self; 8] = [
        Self::SameLanes,
        Self::Wider,
        Self::Narrower,
        Self::SameSize,
        Self::Element,
        Self::Half,
        Self::WiderLanes,
        Self::NarrowerLanes,
    ];

    /// As `Operation.Relation` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::SameLanes => "",
            Self::Wider => "wider",
            Self::Narrower => "narrower",
            Self::SameSize => "same size",
            Self::Element => "element",
            Self::Half => "half",
            Self::WiderLanes => "wider lanes",
            Self::NarrowerLanes => "narrower lanes",
        }
    }
}

/// The signature of an operation, over two type variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub result: Slot,
    pub operands: Vec<Slot>,
    /// What each variable may be. One that is not used is `void`.
    pub variables: [Types; 2],
    pub relation: Relation,
}

impl Scheme {
    /// The result, and then the operands.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        std::iter::once(self.result).chain(self.operands.iter().copied())
    }

    /// Whether the two variables may have these types together.
    pub fn relates(&self, a: Type, b: Type) -> bool {
        // Some `iN` is wider than any given integer, and some is taken to be narrower.
        let is_open = a == Type::ANY_INT || b == Type::ANY_INT;
        match self.relation {
            Relation::SameLanes => b == Type::VOID || a.lanes() == b.lanes(),
            Relation::Wider => a.lanes() == b.lanes() && (is_open || b.bits() > a.bits()),
            Relation::Narrower => a.lanes() == b.lanes() && (is_open || b.bits() < a.bits()),
            Relation::SameSize => a != b && a.bits() == b.bits(),
            Relation::Element => b == a.element(),
            Relation::WiderLanes => b.element_bits() > a.element_bits(),
            Relation::NarrowerLanes => b.element_bits() < a.element_bits(),
            Relation::Half => a.element() == b.element() && a.bits() == 2 * b.bits(),
        }
    }

    /// Whether these types of its [slots](Self::slots) are among its [typings](Self::typings).
    pub fn allows(&self, typing: &[Type]) -> bool {
        let mut choices = self.variables;
        for (slot, &ty) in self.slots().zip(typing) {
            match slot {
                Slot::Variable(index) if choices[index].contains(ty) => choices[index] = Types::of(ty),
                Slot::Fixed(fixed) if fixed == ty => {}
                _ => return false,
            }
        }
        typing.len() == 1 + self.operands.len()
            && choices[0].iter().any(|a| choices[1].iter().any(|b| self.relates(a, b)))
    }

    /// Each way to give a type to every one of its [slots](Self::slots).
    pub fn typings(&self) -> impl Iterator<Item = Vec<Type>> {
        let [first, second] = self.variables;
        let pairs = first.iter().flat_map(move |a| second.iter().map(move |b| [a, b]));
        pairs.filter(|&[a, b]| self.relates(a, b)).map(|pair| {
            let concrete = |slot| match slot {
                Slot::Variable(index) => pair[index],
                Slot::Fixed(ty) => ty,
            };
            self.slots().map(concrete).collect()
        })
    }
}
