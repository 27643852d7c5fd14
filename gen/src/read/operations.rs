//! Reads the records of operations, and the dags that apply them.

use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operations::Operation;
use crate::model::table::OpId;
use crate::records::{Dag, Record};
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::{Relation, Scheme, Slot};
use tablesmith_isa::types::Type;

impl<'a> Model<'a> {
    pub(super) fn read_operation(&self, record: Record<'a>) -> Result<Operation<'a>> {
        // The prelude's records are written from the tables of `isa`, so they have nothing to add.
        if record.is_in_prelude()
            && let Some(op) = Op::named(record.keyword())
            && let Some(scheme) = op.scheme(self.pointer)
        {
            return Ok(Operation {
                op,
                scheme,
                commutative: op.is_commutative(),
                optional: op.is_optional(),
                intrinsic: None,
                needs: Default::default(),
            });
        }
        self.read_intrinsic(record)
    }

    fn read_intrinsic(&self, record: Record<'a>) -> Result<Operation<'a>> {
        let listed = record.at("Operands");
        let operands = listed.records()?.into_iter().map(|ty| self.slot(ty, listed)).collect::<Result<Vec<_>>>()?;
        let result = self.slot(record.at("Result").record()?, record.at("Result"))?;
        let intrinsic = record.is_a("Intrinsic").then(|| record.at("Name").text()).transpose()?;
        // The legalizer does not know what an intrinsic does, so it can neither split nor widen one.
        let is_legal = |slot: &Slot| matches!(*slot, Slot::Fixed(ty) if self.legal.contains(ty));
        let is_sound = operands.len() <= Op::Intrinsic.operands()
            && operands.iter().all(is_legal)
            && (is_legal(&result) || result == Slot::Fixed(Type::VOID));
        if intrinsic.is_none() || !is_sound {
            return Err(record
                .fault("a description's own operations are `Intrinsic`s, with up to three operands of legal types"));
        }
        Ok(Operation {
            op: Op::Intrinsic,
            scheme: Scheme {
                result,
                operands,
                variables: [self.named_types(record.at("A"))?, self.named_types(record.at("B"))?],
                relation: relation(record.at("Relation"))?,
            },
            commutative: record.at("Commutative").flag(),
            optional: record.at("Optional").flag(),
            intrinsic,
            needs: self.needs_of(record)?,
        })
    }

    fn slot(&self, ty: Record<'a>, place: Place<'a>) -> Result<Slot> {
        match ty.keyword() {
            "TypeA" => Ok(Slot::Variable(0)),
            "TypeB" => Ok(Slot::Variable(1)),
            _ => {
                let only = self.types(ty, place)?.only();
                only.map(Slot::Fixed).ok_or_else(|| place.fault("exactly one type must stand here"))
            }
        }
    }

    /// The operation that a dag starts with, which must be given all its operands.
    pub(super) fn operation(&self, dag: &Dag<'a>, place: Place<'a>) -> Result<OpId> {
        let operator = place.operator(dag)?;
        let op = self.operations.find(operator, "an operation", place)?;
        let wanted = self.operations[op].scheme.operands.len();
        let given = dag.arguments.len();
        if wanted != given {
            let name = operator.name();
            return Err(place.fault_at(name, format!("`{name}` takes {wanted} operands, not {given}")));
        }
        Ok(op)
    }
}

fn relation(place: Place<'_>) -> Result<Relation> {
    let name = place.choice(&Relation::ALL.map(Relation::name))?;
    Ok(Relation::ALL.into_iter().find(|relation| relation.name() == name).unwrap_or(Relation::SameLanes))
}
