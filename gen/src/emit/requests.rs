//! What a target does about the features, attributes and module flags that only it knows.

use super::code::{Code, Struct, atom, rows, text, texts};
use super::emitter::Emitter;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::table::OpId;
use crate::records::Record;

/// The reader keeps the requests that a function's features make as the bits of a `u128`.
const MAX_REQUESTS: usize = u128::BITS as usize;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn requests(&self) -> Result<Code> {
        let place = self.model.target.at("Requests");
        let records = place.records()?;
        if records.len() > MAX_REQUESTS {
            return Err(place.fault(format!("a target has at most {MAX_REQUESTS} requests")));
        }
        Ok(rows(records.into_iter().map(|record| self.request(record)).collect::<Result<_>>()?))
    }

    fn request(&self, record: Record<'a>) -> Result<Code> {
        let model = self.model;
        let place = record.at("Names");
        let names = place.texts()?;
        let explained = |variant: &str| Ok(format!("{variant}({:?})", record.at("Reason").text()?));
        // The engines honour these by function, and know them only as features.
        let honoured = |answer: String| match names.iter().find(|name| !name.starts_with(['+', '-'])) {
            Some(name) => Err(place.fault(format!("`{name}` must be a feature, with its `+` or `-`"))),
            None => Ok(answer),
        };
        let answer = if record.is_a("HarmlessRequest") {
            Ok("Harmless".to_owned())
        } else if record.is_a("WarnedRequest") {
            explained("Warned")
        } else if record.is_a("RefusedRequest") {
            explained("Refused")
        } else if record.is_a("ReservingRequest") {
            let place = record.at("Reserved");
            let register = model.registers.find(place.record()?, "a register", place)?;
            honoured(format!("Reserves({:#x})", model.units(&[register])))
        } else if record.is_a("RemovingRequest") {
            let place = record.at("Removed");
            let list = model.lists.find(place.record()?, "a list of registers", place)?;
            honoured(format!("Removes({:#x})", model.units(&model.lists[list])))
        } else if record.is_a("EnablingRequest") {
            let enabled = model.feature(record.at("Enabled").record()?, record.at("Enabled"))?;
            match names.iter().find(|name| name.starts_with(['+', '-'])) {
                Some(name) => Err(place.fault(format!("`{name}` must be a module flag"))),
                None => Ok(format!("Enables({})", self.features(enabled))),
            }
        } else if record.is_a("AligningRequest") {
            honoured("Aligns".to_owned())
        } else if record.is_a("PairExchangeRequest") {
            honoured("ExchangesPairs".to_owned())
        } else {
            Err(record.fault("a `Request` must be of one of the classes that say what to do about it"))
        }?;
        Ok(Struct::new("Request")
            .field("names", texts(&names))
            .field("answer", atom(format!("Answer::{answer}")))
            .end())
    }

    pub(super) fn guard_bases(&self) -> Result<Code> {
        let records = self.model.target.at("GuardBases").records()?;
        Ok(rows(records.into_iter().map(|record| self.guard_base(record)).collect::<Result<_>>()?))
    }

    /// The index of an intrinsic that the engines use by themselves, from one pointer to another.
    pub(super) fn intrinsic_on_pointer(&self, id: OpId, place: Place<'_>) -> Result<usize> {
        let takes_word = self.model.operations[id].scheme.typings().eq([vec![self.model.pointer; 2]]);
        let index = self.intrinsic_index(id).filter(|_| takes_word);
        index.ok_or_else(|| place.fault("it must take one integer as wide as a pointer, and give one"))
    }

    fn guard_base(&self, record: Record<'a>) -> Result<Code> {
        let place = record.at("Load");
        let load = self.model.operations.find(place.record()?, "an intrinsic", place)?;
        let index = self.intrinsic_on_pointer(load, place)?;
        Ok(Struct::new("GuardBase")
            .field("kind", text(record.at("Kind").text()?))
            .field("name", text(record.at("Name").text()?))
            .field("load", atom(index))
            .field("offset", atom(record.at("Offset").int()?))
            .field("in_kernel", atom(record.at("InKernel").flag()))
            .end())
    }
}
