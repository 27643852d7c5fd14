//! Reads immediates and transforms.

use super::snippet::{self, Purpose};
use crate::diagnostic::Result;
use crate::model::immediates::Imm;
use crate::records::Record;
use bumpalo::Bump;
use tablesmith_isa::immediate::{Immediate, Transform};

pub(super) fn read_imm<'a>(arena: &'a Bump, record: Record<'a>) -> Result<Imm<'a>> {
    let predicate = match record.at("Predicate").optional() {
        Some(place) => Some(snippet::read(arena, place, Purpose::Predicate)?),
        None => None,
    };
    let min = record.at("Min").int()?;
    let max = record.at("Max").int()?;
    let range: &Immediate<'_> = arena.alloc(Immediate {
        name: name(arena, record, min, max),
        min,
        max,
        step: record.at("Step").within(1..=i64::MAX)?,
        predicate,
        or_symbol: record.at("OrSymbol").flag(),
        examples: arena.alloc_slice_copy(&record.at("Examples").ints()?),
    });
    if let Some(stray) = range.examples.iter().find(|&&example| !range.accepts(example)) {
        let message = format!("{} does not accept its own example {stray}", record.title());
        return Err(record.at("Examples").fault(message));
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
    Ok(arena.alloc(Transform { name: record.kind_name(), body }))
}
