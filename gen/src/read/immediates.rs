//! Reads immediates and transforms.

use super::snippet::{self, Purpose};
use crate::diagnostic::Result;
use crate::model::immediates::Imm;
use crate::records::Record;
use bumpalo::Bump;
use tablesmith_isa::immediate::{Immediate, Inverse, Transform};
use tablesmith_isa::register::Reg;

/// The period of a number that wraps must fit in an `i64`.
const MAX_WRAP: i64 = 62;

/// `registers` are those of a `RegisterSet`.
pub(super) fn read_imm<'a>(arena: &'a Bump, record: Record<'a>, registers: &[Reg]) -> Result<Imm<'a>> {
    let predicate = match record.at("Predicate").optional() {
        Some(place) => Some(snippet::read(arena, place, Purpose::Predicate)?),
        None => None,
    };
    let min = record.at("Min").int()?;
    let max = record.at("Max").int()?;
    let named = |name: Record<'a>| Ok((name.at("Number").int()?, name.at("Name").text()?));
    let names = record.at("NumberNames").records()?.into_iter().map(named).collect::<Result<Vec<_>>>()?;
    let range: &Immediate<'_> = arena.alloc(Immediate {
        name: name(arena, record, min, max),
        min,
        max,
        step: record.at("Step").within(1..=i64::MAX)?,
        predicate,
        or_symbol: record.at("OrSymbol").flag(),
        examples: arena.alloc_slice_copy(&record.at("Examples").ints()?),
        names: arena.alloc_slice_copy(&names),
        is_named_only: record.at("IsNamedOnly").flag(),
        wraps: record.at("Wraps").within(0..=MAX_WRAP)?,
        is_listed_unsigned: record.at("IsListedUnsigned").flag() && record.at("Wraps").flag(),
        registers: arena.alloc_slice_copy(registers),
    });
    if let Some((number, name)) = range.names.iter().find(|name| !range.accepts(name.0)) {
        let message = format!("{} does not accept {number}, which it calls `{name}`", record.title());
        return Err(record.at("NumberNames").fault(message));
    }
    if let Some(stray) = range.examples.iter().find(|&&example| !range.accepts(example)) {
        let message = format!("{} does not accept its own example {stray}", record.title());
        let predicate = record.at("Predicate").optional().into_iter();
        let fault = record.at("Examples").fault(message);
        return Err(predicate.fold(fault, |fault, field| fault.note(field.span(), "this is its predicate")));
    }
    let members = range.edge_members();
    if members.is_empty() {
        let fault = record.fault(format!("{} accepts none of the usual edge values", record.title()));
        return Err(fault.help("list some members in `Examples`"));
    }
    Ok(Imm { range, members })
}

/// One without a name is called after its class and its bounds.
fn name<'a>(arena: &'a Bump, record: Record<'a>, min: i64, max: i64) -> &'a str {
    if !record.is_anonymous() {
        return record.name();
    }
    let spell = |value: i64| value.to_string().replace('-', "minus_");
    arena.alloc_str(&format!("{}_{}_to_{}", record.kind_name().to_lowercase(), spell(min), spell(max)))
}

pub(super) fn read_transform<'a>(arena: &'a Bump, record: Record<'a>) -> Result<&'a Transform<'a>> {
    let body = snippet::read(arena, record.at("Body"), Purpose::Transform)?;
    let inverse = match record.at("Undo").optional() {
        Some(place) => Inverse::Stated(snippet::read(arena, place, Purpose::Transform)?),
        None => Inverse::Derived,
    };
    Ok(arena.alloc(Transform { name: record.kind_name(), body, inverse }))
}
