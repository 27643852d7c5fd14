//! Reads a function's debug records, such as `#dbg_value(...)`, once all its values have their names.
//!
//! A record adds nothing to the function. One that is malformed is left out.

use super::locals::Meaning;
use super::reader::BodyReader;
use super::scalar::Scalar;
use crate::ir::debug::{Operand, Record, RecordKind};
use crate::ir::metadata::NodeId;
use crate::ir::{BlockId, Type};
use smallvec::{SmallVec, smallvec};

impl BodyReader<'_, '_> {
    /// Reads the records at `record_places` into `records`.
    pub(super) fn read_records(&mut self) {
        for index in 0..self.record_places.len() {
            let (at, block) = self.record_places[index];
            let record = self.record(at, block);
            self.records.extend(record);
        }
    }

    fn record(&mut self, at: u32, block: BlockId) -> Option<Record> {
        self.parser.jump(at);
        let name = self.parser.lex.name(b'#').ok()?;
        self.parser.lex.expect(b'(').ok()?;
        if name == b"dbg_label" {
            let variable = self.record_node()?;
            let location = self.record_node()?;
            let operands = SmallVec::new();
            return Some(Record { kind: RecordKind::Label, at, block, operands, variable, expression: None, location });
        }
        let operands = self.record_operands()?;
        let variable = self.record_node()?;
        let expression = Some(self.record_node()?);
        let kind = match name {
            b"dbg_value" => RecordKind::Value,
            b"dbg_declare" => RecordKind::Declare,
            b"dbg_assign" => RecordKind::Assign {
                id: self.record_node()?,
                address: self.record_operand()?,
                expression: self.record_node()?,
            },
            _ => return None,
        };
        Some(Record { kind, at, block, operands, variable, expression, location: self.record_node()? })
    }

    /// Reads a node, and any comma after it.
    fn record_node(&mut self) -> Option<NodeId> {
        let id = self.unit.source.node_id(&mut self.parser.lex);
        self.parser.lex.eat(b',');
        id
    }

    /// Reads one operand, or a `!DIArgList`.
    fn record_operands(&mut self) -> Option<SmallVec<[Operand; 1]>> {
        let mut ahead = self.parser.lex;
        if !(ahead.eat(b'!') && ahead.eat_word("DIArgList") && ahead.eat(b'(')) {
            return Some(smallvec![self.record_operand()?]);
        }
        self.parser.lex = ahead;
        let mut operands = SmallVec::new();
        while !self.parser.lex.eat(b')') {
            operands.push(self.record_operand()?);
        }
        self.parser.lex.eat(b',');
        Some(operands)
    }

    /// Reads an operand with its type, and any comma after it.
    fn record_operand(&mut self) -> Option<Operand> {
        let start = self.parser.lex;
        let described = self.described_operand();
        let lex = &mut self.parser.lex;
        if described.is_some() && lex.eat(b',') {
            return described;
        }
        *lex = start;
        // The lanes of a vector have commas between them, and `skip` knows no such brackets.
        let mut depth = 0u32;
        while depth > 0 || lex.peek() != b')' && !lex.eat(b',') {
            match lex.peek() {
                b'<' => depth += 1,
                b'>' => depth = depth.saturating_sub(1),
                b')' => return None,
                _ => {}
            }
            lex.skip().ok()?;
        }
        Some(described.unwrap_or(Operand::Missing))
    }

    fn described_operand(&mut self) -> Option<Operand> {
        if self.parser.lex.peek() == b'!' {
            return None;
        }
        let ty = self.parser.ty().ok()?;
        let single = ty.single()?;
        if self.parser.lex.peek() == b'%' {
            let name = self.parser.lex.identifier(b'%').ok()?;
            let Meaning::Value(found, value) = self.locals.meaning(name) else { return None };
            return (found == ty).then_some(Operand::Value(value));
        }
        if matches!(self.parser.lex.peek_word(), b"undef" | b"poison") {
            return None;
        }
        let scalar = self.parser.scalar(ty).ok()?;
        self.described_constant(single, scalar)
    }

    pub(super) fn described_constant(&self, single: Type, scalar: Scalar) -> Option<Operand> {
        match scalar.plus {
            _ if scalar.minus.is_some() || scalar.mixed.is_some() => None,
            Some(global) => (single == self.pointer_int()).then(|| Operand::Global(global, scalar.words[0] as i64)),
            None => Some(Operand::Number(single, scalar.words)),
        }
    }
}
