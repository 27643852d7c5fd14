//! Reads what intrinsics and the functions of the library give.

use super::reader::Reader;
use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::meanings::{Expression, Function, Meanings};
use crate::read::types::serves_pointer;
use crate::records::Record;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Location, Source};
use tablesmith_isa::types::Type;

const OPERAND_NAMES: [&str; 3] = ["a", "b", "c"];

pub(super) fn read_all<'a>(model: &Model<'a>, meanings: &mut Meanings<'a>, errors: &mut Vec<Diagnostic>) {
    for (op, operation) in model.operations.iter() {
        let record = model.operations.record(op);
        if operation.intrinsic.is_some() && record.at("Means").optional().is_some() {
            match read(model, meanings, record) {
                Ok(function) => _ = meanings.intrinsics.insert(op, function),
                Err(error) => errors.push(error),
            }
        }
    }
    for record in model.records.derived_from("LibraryMeaning").filter(|&record| serves_pointer(model.target, record)) {
        match record.at("Function").text().and_then(|name| Ok((name, read(model, meanings, record)?))) {
            Ok((name, function)) => _ = meanings.library.insert(name, function),
            Err(error) => errors.push(error),
        }
    }
}

fn one_type<'a>(model: &Model<'a>, record: Record<'a>, place: Place<'a>) -> Result<Type> {
    let fits = |&ty: &Type| ty == Type::VOID || (1..=Int::MAX_BITS).contains(&ty.bits());
    model.types(record, place)?.only().filter(fits).ok_or_else(|| place.fault("exactly one type must stand here"))
}

fn read<'a>(model: &Model<'a>, meanings: &Meanings<'a>, record: Record<'a>) -> Result<Function> {
    let listed = record.at("Operands");
    let operands = listed.records()?.into_iter().map(|ty| one_type(model, ty, listed)).collect::<Result<Vec<_>>>()?;
    if operands.len() > OPERAND_NAMES.len() || operands.contains(&Type::VOID) {
        return Err(listed.fault("up to three types of values must stand here"));
    }
    let result = one_type(model, record.at("Result").record()?, record.at("Result"))?;
    let place = record.at("Means");
    if result == Type::VOID {
        let dag = place.dag()?;
        return match place.operator(&dag)?.keyword() == "seq" && dag.arguments.is_empty() {
            true => Ok(Function { operands, result, value: None }),
            false => Err(place.fault("without a value, this can only be `(seq)`")),
        };
    }
    let mut reader = Reader::new(model, meanings, place, &[]);
    for ((index, name), &ty) in (0..).zip(OPERAND_NAMES).zip(&operands) {
        let bits = reader.meaning.input(Source::Read(Location::Operand(index)), ty.bits());
        reader.names.push((name, reader.meaning.formula.unpack(bits, ty)));
    }
    let value = reader.bits_of((place.value()?, None), result)?;
    Ok(Function { operands, result, value: Some(Expression { meaning: reader.meaning, value }) })
}
