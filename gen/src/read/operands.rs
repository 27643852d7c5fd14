//! The operands that an instruction or an address mode declares, and the formats that print them.

use super::template::Inputs;
use super::terms::Argument;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operands::{Group, Kind, Operand};
use crate::records::Record;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::syntax::{Segment, Syntax, segments};

/// A call of an intrinsic has names for so many arguments.
const MAX_RUN: i64 = 8;

impl<'a> Model<'a> {
    /// Appends the operands that a field declares.
    pub(super) fn operands(&self, place: Place<'a>, role: Role, operands: &mut Vec<Operand>) -> Result<()> {
        for argument in place.dag()?.arguments {
            let new = self.operand(argument, place, role)?;
            if let Some(twice) = new.iter().find(|new| operands.iter().any(|old| old.name == new.name)) {
                let message = format!("two operands of {} are called `${}`", place.record.title(), twice.name);
                return Err(place.fault_at(&format!("${}", twice.name), message));
            }
            operands.extend(new);
        }
        // These two names make an address whose base may be a frame slot. A second address has them after `to_`.
        for [base, offset] in [["base", "offset"], ["to_base", "to_offset"]] {
            let position = |name: &str| operands.iter().position(|operand| operand.name == name);
            if let Some((base, offset)) = position(base).zip(position(offset)).filter(|(base, offset)| base < offset) {
                operands[base].offset_after = Some(offset - base);
            }
        }
        Ok(())
    }

    /// The operands that one declaration stands for: several for an address, or for a value that lives in memory.
    fn operand(&self, (value, name): Argument<'a>, place: Place<'a>, role: Role) -> Result<Vec<Operand>> {
        let (record, name) =
            value.as_record().zip(name).ok_or_else(|| place.fault("an operand is written `Type:$name`"))?;
        let (run, mut record) = run_of(record, place)?;
        let mut width = 0;
        if record.is_a("RegisterView") {
            width = record.at("Width").within(1..=u16::MAX.into())?;
            record = record.at("Of").record()?;
        }
        if run > 1 && !record.is_a("RegisterClass") {
            return Err(place.fault("a `RegisterRun` is of a class"));
        }
        let group = |length, mode| Some(Group { name: name.to_owned(), length, mode });
        if record.is_a("AddressMode") && role == Role::Use {
            let mode = self.modes.find(record, "an earlier address mode", place)?;
            let mut parts = self.modes[mode].parts.clone();
            parts[0].group = group(parts.len(), Some(mode));
            return Ok(parts);
        }
        let new =
            |name: String, kind| Operand { name, kind, role, width, run, tied: None, offset_after: None, group: None };
        Ok(match self.operand_kind(record, place, role)? {
            kind @ Kind::Class(class) if self.classes[class].in_memory => {
                let base =
                    Operand { offset_after: Some(1), group: group(2, None), ..new(format!("{name}_base"), kind) };
                let offset = self.imms.named("slot_offset").map_or(Kind::Symbol, Kind::Imm);
                vec![base, new(format!("{name}_offset"), offset)]
            }
            kind => vec![new(name.to_owned(), kind)],
        })
    }

    fn operand_kind(&self, record: Record<'a>, place: Place<'a>, role: Role) -> Result<Kind> {
        Ok(if record.is_a("RegisterClass") {
            Kind::Class(self.classes.find(record, "a class", place)?)
        } else if record.is_a("Types") {
            let homeless = || place.fault_at(record.name(), format!("no one class holds {}", record.title()));
            Kind::Class(self.types(record, place)?.only().and_then(|ty| self.home(ty)).ok_or_else(homeless)?)
        } else if record.is_a("Register") || role != Role::Use {
            Kind::Fixed(self.registers.find(record, "a register or a class", place)?)
        } else if record.is_a("Label") {
            Kind::Label(self.imms.find(record.at("Range").record()?, "an immediate", place)?)
        } else if record.is_a("Symbol") {
            Kind::Symbol
        } else {
            Kind::Imm(self.imms.find(record, "a type of operand", place)?)
        })
    }

    /// The `Syntax` records that a field lists.
    pub(super) fn syntax(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Vec<Syntax<'a>>> {
        let read = |record: Record<'a>| {
            let when = self.condition(record.at("When"), &mut |name| inputs.single(name, record.at("When")))?;
            Ok(Syntax(when, format(record.at("Text"), inputs)?))
        };
        place.records()?.into_iter().map(read).collect()
    }
}

/// A format, all of whose names are among the inputs.
pub(super) fn format<'a>(place: Place<'a>, inputs: &Inputs<'_>) -> Result<&'a str> {
    let text = place.text()?;
    for segment in segments(text) {
        if let Segment::Operand { name, .. } = segment {
            inputs.find(name, place)?;
        }
    }
    Ok(text)
}

/// Applies the `Constraints` of an instruction.
pub(super) fn tie(place: Place<'_>, operands: &mut [Operand]) -> Result<()> {
    for constraint in place.text()?.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        let find = |name: &str| {
            let name = name.trim().strip_prefix('$')?;
            operands.iter().position(|operand| operand.is_register() && operand.name == name)
        };
        let sides = constraint.split_once('=').and_then(|(a, b)| find(a).zip(find(b)));
        // Results come first among the operands, whichever side names them.
        let ordered = sides.map(|(a, b)| (a.min(b), a.max(b)));
        let Some((result, input)) =
            ordered.filter(|&(result, input)| operands[result].role != Role::Use && operands[input].role == Role::Use)
        else {
            return Err(place.fault(format!("`{constraint}` does not tie an input register to a result")));
        };
        if operands[result].run != operands[input].run {
            return Err(place.fault(format!("`{constraint}` ties runs of different lengths")));
        }
        match operands[result].kind {
            // Two operands that are fixed to one register need no tie.
            fixed @ Kind::Fixed(_) => operands[input].kind = fixed,
            _ => operands[input].tied = Some(result),
        }
    }
    Ok(())
}

/// The length of the run that the type of an operand is, and the type of its registers.
fn run_of<'a>(record: Record<'a>, place: Place<'a>) -> Result<(u8, Record<'a>)> {
    if !record.is_a("RegisterRun") {
        return Ok((1, record));
    } else if !place.record.at("AssemblyOnly").flag() {
        let fault = place.fault("no pattern or template can fill a `RegisterRun`");
        return Err(fault.help("write `let AssemblyOnly = 1;`, and use the instruction through a `DirectIntrinsic`"));
    }
    Ok((record.at("Length").within(1..=MAX_RUN)?, record.at("Of").record()?))
}
