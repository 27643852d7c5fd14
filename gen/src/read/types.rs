//! Reads the records that stand for types.

use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::records::Record;
use rustc_hash::FxHashSet;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Whether a record that has `ForPointers` is for this target.
pub(super) fn serves_pointer<'a>(target: Record<'a>, record: Record<'a>) -> bool {
    let wanted = record.at("ForPointers").records().unwrap_or_default();
    wanted.is_empty() || target.at("Pointer").record().is_ok_and(|pointer| wanted.contains(&pointer))
}

impl<'a> Model<'a> {
    /// The types that a record stands for, where `place` names it.
    pub(super) fn types(&self, record: Record<'a>, place: Place<'a>) -> Result<Types> {
        if record.is_a("TypeSet") {
            return self.type_list(record.at("Members"));
        }
        let found = if record.keyword() == "iptr" { Some(self.pointer) } else { Type::named(record.keyword()) };
        found
            .map(Types::of)
            .ok_or_else(|| place.fault_at(record.name(), format!("{} is not a type of the prelude", record.title())))
    }

    /// The types that any record of a list stands for.
    pub(super) fn type_list(&self, place: Place<'a>) -> Result<Types> {
        let mut pending = vec![place];
        // A set may be named many times over, or by itself.
        let mut seen = FxHashSet::default();
        let mut all = Types::EMPTY;
        while let Some(place) = pending.pop() {
            for member in place.records()?.into_iter().filter(|&member| seen.insert(member.id)) {
                match member.is_a("TypeSet") {
                    true => pending.push(member.at("Members")),
                    false => all = all.or(self.types(member, place)?),
                }
            }
        }
        Ok(all)
    }

    /// The types that a field names.
    pub(super) fn named_types(&self, place: Place<'a>) -> Result<Types> {
        self.types(place.record()?, place)
    }

    /// The one type that a field names, which a register could hold.
    pub(super) fn value_type(&self, place: Place<'a>) -> Result<Type> {
        let only = self.named_types(place)?.only();
        only.filter(|ty| ty.bits() != 0).ok_or_else(|| place.fault("exactly one type must stand here"))
    }
}
