//! The operations of the core IR, as the prelude declares them.

use super::Model;
use super::fields::Place;
use super::table::OpId;
use super::types::{Ty, Types};
use crate::diagnostic::Result;
use crate::records::Record;

/// The type of a result or an operand: one of the operation's two variables, or a fixed one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Variable(usize),
    Fixed(Ty),
}

pub(crate) struct Operation<'a> {
    pub result: Slot,
    pub operands: Vec<Slot>,
    pub variables: [Types; 2],
    relation: &'static str,
    pub commutative: bool,
    pub splits_into: Option<Vec<&'a str>>,
    pub optional: bool,
    pub intrinsic: Option<&'a str>,
}

/// An operation with its type and that of its first operand, which is how the engines look it up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Signature {
    pub op: OpId,
    pub result: Ty,
    pub operand: Ty,
}

impl Operation<'_> {
    /// Whether its two variables may have these types together.
    pub fn relates(&self, a: Ty, b: Ty) -> bool {
        let is_open = a == Ty::ANY_INT || b == Ty::ANY_INT;
        match self.relation {
            "wider" => is_open || b.bits() > a.bits(),
            "narrower" => is_open || b.bits() < a.bits(),
            "same size" => a != b && a.bits() == b.bits(),
            "element" => b == a.element(),
            _ => b == Ty::VOID || a.is_vector() == b.is_vector() && (!a.is_vector() || a.lanes() == b.lanes()),
        }
    }

    /// The types that its result and each operand may have together.
    pub fn typings(&self) -> impl Iterator<Item = Vec<Ty>> {
        let pairs = self.variables[0].iter().flat_map(|a| self.variables[1].iter().map(move |b| [a, b]));
        pairs.filter(|&[a, b]| self.relates(a, b)).map(|pair| {
            let concrete = |slot: &Slot| match *slot {
                Slot::Variable(index) => pair[index],
                Slot::Fixed(ty) => ty,
            };
            [&self.result].into_iter().chain(&self.operands).map(concrete).collect()
        })
    }
}

impl Signature {
    pub fn of(op: OpId, typing: &[Ty]) -> Self {
        Self { op, result: typing[0], operand: typing.get(1).copied().unwrap_or(Ty::VOID) }
    }
}

impl<'a> Model<'a> {
    pub(super) fn read_operation(&self, record: Record<'a>) -> Result<Operation<'a>> {
        let slot = |ty: Record<'a>, place: Place<'a>| match ty.name() {
            "TypeA" => Ok(Slot::Variable(0)),
            "TypeB" => Ok(Slot::Variable(1)),
            _ => self
                .types(ty, place)?
                .only()
                .map(Slot::Fixed)
                .ok_or_else(|| place.fault("exactly one type must stand here")),
        };
        let operands = record
            .at("Operands")
            .records()?
            .into_iter()
            .map(|ty| slot(ty, record.at("Operands")))
            .collect::<Result<Vec<_>>>()?;
        let result = slot(record.at("Result").record()?, record.at("Result"))?;
        let intrinsic = record.is_a("Intrinsic").then(|| record.at("Name").text()).transpose()?;
        let is_legal = |slot: &Slot| matches!(*slot, Slot::Fixed(ty) if self.legal.contains(ty));
        let is_sound = operands.len() <= 3
            && operands.iter().all(is_legal)
            && (is_legal(&result) || result == Slot::Fixed(Ty::VOID));
        if !(record.is_in_prelude() || intrinsic.is_some() && is_sound) {
            return Err(record
                .fault("a description's own operations are `Intrinsic`s, with up to three operands of legal types"));
        }
        let variable = |field| self.types(record.at(field).record()?, record.at(field));
        Ok(Operation {
            result,
            operands,
            variables: [variable("A")?, variable("B")?],
            relation: record.at("Relation").choice(&["", "wider", "narrower", "same size", "element"])?,
            commutative: record.at("Commutative").flag(),
            splits_into: record.at("SplitsInto").optional().map(Place::texts).transpose()?,
            optional: record.at("Optional").flag(),
            intrinsic,
        })
    }

    /// The operation that a dag starts with, which must be given all its operands.
    pub(super) fn operation(&self, dag: &crate::records::Dag<'a>, place: Place<'a>) -> Result<OpId> {
        let operator = place.operator(dag)?;
        let op = self.operations.find(operator, "an operation", place)?;
        match (self.operations[op].operands.len(), dag.arguments.len()) {
            (wanted, given) if wanted == given => Ok(op),
            (wanted, given) => {
                Err(place
                    .fault_at(operator.name(), format!("`{}` takes {wanted} operands, not {given}", operator.name())))
            }
        }
    }
}
