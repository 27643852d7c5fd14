//! What only the assembler and the disassembler read of instructions and address modes.

use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::patterns::{Bound, Form};
use crate::model::table::ModeId;
use crate::records::Record;
use tablesmith_isa::instruction::AddressMode;
use tablesmith_isa::reading::{Prefixes, Reading, Settings};
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// The records that sets have a bit for each of.
pub(super) struct Numbered<'a> {
    pub prefixes: Vec<Record<'a>>,
    pub settings: Vec<Record<'a>>,
}

/// The bits of the records that a field lists.
fn bits<'a>(place: Place<'a>, all: &[Record<'a>]) -> Result<u32> {
    let bit = |record: &Record<'a>| all.iter().position(|each| each == record).map_or(0, |index| 1 << index);
    Ok(place.records()?.iter().map(bit).fold(0, |set, bit| set | bit))
}

impl<'a> Model<'a> {
    fn syntaxes(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<&'a [Syntax<'a>]> {
        Ok(self.arena.alloc_slice_copy(&self.syntax(place, inputs)?))
    }

    pub(super) fn address_mode(&self, id: ModeId, numbered: &Numbered<'a>) -> Result<&'a AddressMode<'a>> {
        let mode = &self.modes[id];
        let record = self.modes.record(id);
        let inputs = Inputs::of(&mode.parts);
        let form = |form: &Form<'a>| {
            let part = |part: &Term<'a>| match part.input() {
                Some(binding) if form.bindings[binding].1 == Bound::Symbol => Term::Library(0),
                Some(_) => Term::Input(0),
                None => *part,
            };
            &*self.arena.alloc_slice_fill_iter(form.parts.iter().map(part))
        };
        Ok(self.arena.alloc(AddressMode {
            syntax: self.arena.alloc_slice_copy(&mode.syntax),
            forms: self.arena.alloc_slice_copy(&mode.forms.iter().map(form).collect::<Vec<_>>()),
            spellings: self.syntaxes(record.at("Spellings"), &inputs)?,
            in_dialect: self.syntaxes(record.at("InDialect"), &inputs)?,
            prefixes: Prefixes(bits(record.at("AddressPrefixes"), &numbered.prefixes)?),
        }))
    }

    pub(super) fn reading(&self, opcode: Opcode, numbered: &Numbered<'a>) -> Result<&'a Reading<'a>> {
        let instruction = &self.instructions[opcode];
        let record = self.instructions.record(opcode);
        let inputs = Inputs::of(&instruction.operands);
        let own_text = record.at("Asm").text()?;
        let mut spellings = self.syntax(record.at("Spellings"), &inputs)?;
        if instruction.is_macro() && record.at("AssemblyOnly").flag() {
            spellings.insert(0, Syntax(Condition::Always, own_text));
        }
        let others = record.at("OtherEncodings");
        let others = self.uses(others, &mut |name| inputs.single(name, others))?;
        let others: Vec<_> = others.chunks(1).map(|one| self.flatten(one, instruction.operands.len())).collect();
        let preference = match record.at("Preference").optional() {
            Some(place) => place.within(i8::MIN.into()..=i8::MAX.into())?,
            None => record.at("AliasOf").optional().is_some().into(),
        };
        // A description that only makes objects may give no text.
        let is_one_line = instruction.is_macro() || !own_text.is_empty() && !own_text.contains('\n');
        Ok(self.arena.alloc(Reading {
            decodes: is_one_line && record.at("Decodes").flag(),
            parses: is_one_line && record.at("Parses").flag(),
            is_opaque: record.is_a("Opaque"),
            preference,
            spellings: self.arena.alloc_slice_copy(&spellings),
            mnemonics: self.texts(record.at("Mnemonics"))?,
            in_dialect: self.syntaxes(record.at("InDialect"), &inputs)?,
            access: record.at("Access").text()?,
            other_encodings: self.arena.alloc_slice_copy(&others),
            prefixes: Prefixes(bits(record.at("ListedPrefixes"), &numbered.prefixes)?),
            under: Settings(bits(record.at("Under"), &numbered.settings)?),
            not_under: Settings(bits(record.at("NotUnder"), &numbered.settings)?),
            membership: self.membership(record, &instruction.operands)?,
            pooled: record.at("Pooled").within(0..=8)?,
        }))
    }
}
