//! Decodes what a body says for debuggers: the locations of instructions, and debug records.
//!
//! As in text, what is malformed is left out.

use super::codes::{function, metadata};
use super::constant_table::{Form, Referent};
use super::function_table::Location;
use super::module::Metadata;
use super::state::StoredRecord;
use crate::ir::debug::{Operand, Record, RecordKind};
use crate::ir::metadata::NodeId;
use crate::llvm::locals::Meaning;
use crate::llvm::reader::BodyReader;
use smallvec::{SmallVec, smallvec};

impl BodyReader<'_, '_> {
    /// Takes the location that is ahead, which is the current instruction's.
    pub(super) fn note_location(&mut self) {
        let decoding = &mut self.decoding;
        if let [line, column, scope, inlined_at, ..] = decoding.ahead.fields[..] {
            let [line, column, scope, inlined_at] = [line, column, scope, inlined_at].map(|field| field as u32);
            decoding.annotations.locations.push(Location { line, column, scope, inlined_at });
        }
        decoding.has_location = true;
    }

    /// Keeps the debug record that is ahead until all values have their names.
    pub(super) fn note_record(&mut self, at: u32) {
        let decoding = &mut self.decoding;
        let code = decoding.ahead.code;
        let mut fields = std::array::from_fn(|index| decoding.ahead.fields.get(index).copied().unwrap_or(u64::MAX));
        if code == function::DEBUG_PLAIN_VALUE {
            // It counts back from after the current instruction.
            let next_value = decoding.next_value + u64::from(self.parser.bitcode().gives_value(&decoding.record));
            fields[3] = next_value.wrapping_sub(fields[3]);
        }
        decoding.records.push(StoredRecord { code, at, block: self.block, fields });
    }

    /// Gives the function its records, and leaves the rest where any thread finds it.
    pub(super) fn finish_annotations(&mut self) {
        for index in 0..self.decoding.records.len() {
            let record = self.decode_record(self.decoding.records[index]);
            self.records.extend(record);
        }
        // A second reading finds the same.
        _ = self.stored_body().annotations.set(std::mem::take(&mut self.decoding.annotations));
    }

    fn decode_record(&mut self, stored: StoredRecord) -> Option<Record> {
        let StoredRecord { code, at, block, fields } = stored;
        let [location, variable, expression, value, id, address_expression, address] = fields;
        let bitcode = self.parser.bitcode();
        let body = self.decoding.body;
        let node = |number| NodeId(bitcode.metadata_id(Some(body), number).0);
        let kind = match code {
            function::DEBUG_VALUE | function::DEBUG_PLAIN_VALUE => RecordKind::Value,
            function::DEBUG_DECLARE => RecordKind::Declare,
            function::DEBUG_ASSIGN => RecordKind::Assign {
                id: node(id),
                address: self.wrapped_operand(address),
                expression: node(address_expression),
            },
            function::DEBUG_LABEL => RecordKind::Label,
            _ => return None,
        };
        let operands = match code {
            function::DEBUG_LABEL => SmallVec::new(),
            function::DEBUG_PLAIN_VALUE => {
                smallvec![
                    self.described_value(self.stored_body().numbering.referent(value)).unwrap_or(Operand::Missing)
                ]
            }
            _ => match bitcode.item(bitcode.metadata_id(Some(body), value)) {
                Metadata::Node(metadata::ARGUMENTS, all) => {
                    all.iter().map(|&each| self.wrapped_operand(each)).collect()
                }
                _ => smallvec![self.wrapped_operand(value)],
            },
        };
        let expression = (code != function::DEBUG_LABEL).then(|| node(expression));
        Some(Record { kind, at, block, operands, variable: node(variable), expression, location: node(location) })
    }

    /// The operand that an item of metadata holds.
    fn wrapped_operand(&mut self, number: u64) -> Operand {
        let bitcode = self.parser.bitcode();
        match bitcode.item(bitcode.metadata_id(Some(self.decoding.body), number)) {
            Metadata::Value(value) => self.described_value(value).unwrap_or(Operand::Missing),
            _ => Operand::Missing,
        }
    }

    fn described_value(&mut self, value: Referent) -> Option<Operand> {
        match value {
            Referent::Local(local) => match self.locals.meaning(self.stored_body().value_name(local)) {
                Meaning::Value(ty, value) => ty.single().map(|_| Operand::Value(value)),
                _ => None,
            },
            _ if matches!(self.parser.bitcode().as_constant(value)?.form, Form::Undefined) => None,
            Referent::Constant(id) => {
                let (ty, scalar) = self.parser.stored_scalar(id)?;
                self.described_constant(ty, scalar)
            }
        }
    }
}
