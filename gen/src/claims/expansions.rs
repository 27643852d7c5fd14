//! An expansion gives what the operation gives that it stands for.

use super::claim::{Claim, Drafted, Obstacle, Sink, Subject};
use super::processor::Processor;
use super::trees::Computed;
use crate::model::Model;
use crate::model::lowering::{Callee, Expansion, Shape, Source, Typed, Way};
use crate::model::meanings::Meanings;
use crate::model::operations::Signature;
use crate::model::table::LoweringId;
use std::collections::BTreeSet;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::types::Type;

/// Stands for every width that has no name: it is no power of two, and no whole number of bytes.
const ODD_WIDTH: u32 = 13;

pub(super) fn of_lowerings<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    lowered: &BTreeSet<(Signature, LoweringId)>,
    sink: &mut Sink<'_, 'a>,
) {
    for &(signature, id) in lowered {
        let Way::Expand(expansion) = &model.lowerings[id].way else { continue };
        let sized = |ty| if ty == Type::ANY_INT { Type::int(ODD_WIDTH) } else { ty };
        let at = Signature { result: sized(signature.result), operand: sized(signature.operand), ..signature };
        let from = if at.operand == at.result { String::new() } else { format!(" from {}", at.operand) };
        let title = format!("the expansion of `{}`{from} to {}", model.operations.name(at.op), at.result);
        sink(Subject { record: model.lowerings.record(id), field: "", title }, &|| {
            claim(Processor::new(model, meanings), expansion, at)
        });
    }
}

fn claim(mut processor: Processor<'_, '_>, expansion: &Expansion<'_>, at: Signature) -> Drafted<Claim> {
    if at.result.bits().max(at.operand.bits()) > Int::MAX_BITS {
        return Err(Obstacle::WideVector);
    }
    let model = processor.model;
    let operation = &model.operations[at.op];
    let mut operands = Vec::new();
    for (index, &slot) in operation.scheme.operands.iter().enumerate() {
        let ty = match slot {
            Slot::Fixed(ty) => ty,
            _ if slot == operation.scheme.result => at.result,
            Slot::Variable(_) => at.operand,
        };
        operands.push(Computed::any(&mut processor.claim, format!("operand {}", index + 1), ty)?);
    }
    let expected = processor.operation(at.op, at.result, &operands)?;
    expected.assume_defined(&mut processor.claim);

    let type_of = |shape: usize| match expansion.shapes[shape] {
        // `Shape::at` would give `iN` for most.
        Shape::Double => Type::int(2 * at.operand.bits()),
        shape => shape.at(at),
    };
    let mut steps: Vec<Computed> = Vec::new();
    let value = |claim: &mut Claim, steps: &[Computed], Typed(source, shape): Typed| {
        let ty = type_of(shape);
        let bits = ty.element_bits();
        let number = match source {
            Source::Operand(index) => return Ok(operands[index].clone()),
            Source::Step(index) => return Ok(steps[index].clone()),
            _ if !(1..=Int::MAX_BITS).contains(&bits) => return Err(Obstacle::TooLarge),
            Source::Const(number) => number.into(),
            Source::Width(plus) => i128::from(at.operand.element_bits()) + i128::from(plus),
            Source::SignBit => 1 << (bits - 1),
        };
        let constant = Value::splat(ty, claim.formula.constant(bits, number));
        Ok(Computed::plain(claim, constant))
    };
    for step in &expansion.steps {
        let inputs = step.operands.iter().map(|&each| value(&mut processor.claim, &steps, each));
        let inputs = inputs.collect::<Drafted<Vec<_>>>()?;
        let ty = type_of(step.shape);
        let computed = match step.callee {
            Callee::Op(op) => processor.operation(op, ty, &inputs)?,
            Callee::Library(name) => processor.function(processor.meanings.library.get(name), name, ty, &inputs)?,
        };
        let goes_on = processor.claim.formula.not(computed.may_stop);
        processor.claim.demand(goes_on, None, || "it may divide by zero, or overflow a quotient".to_owned());
        steps.push(computed);
    }
    let mut claim = processor.claim;
    let actual = value(&mut claim, &steps, expansion.result)?;
    let actual = claim.formula.pack(&actual.value);
    expected.demand(&mut claim, actual, "it gives another value");
    Ok(claim)
}
