//! Encodings as a description composes them, each a function of the names that it leaves free; and relocations.

use super::terms::{Argument, Scope};
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::encoding::{Body, Encoding, Use, Word};
use crate::records::{Record, ValueKind};
use bumpalo::Bump;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::Field;
use tablesmith_isa::relocation::{Bits, ModifierId, Origin, Patch, Relocation};
use tablesmith_isa::term::{Condition, Term};

/// Encodings share their parts, so a few lines could otherwise flatten to any size.
const MAX_WEIGHT: usize = 1 << 12;

/// Reads a field of `bits`, and joins each run of bits that comes from one operand.
fn word<'a>(place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Word<'a>> {
    let bits = match place.value()?.kind() {
        ValueKind::Bits(bits) if bits.len() <= 64 && bits.len() % 8 == 0 => bits,
        _ => return Err(place.fault("a word is `bits` of up to eight whole bytes")),
    };
    let mut word = Word { size: (bits.len() / 8) as u8, fixed: 0, ignored: 0, fields: Vec::new(), fixups: Vec::new() };
    for (to, bit) in (0..).zip(bits) {
        let (name, from) = match bit.kind() {
            ValueKind::Int(bit) => {
                word.fixed |= (bit as u64 & 1) << to;
                continue;
            }
            ValueKind::Variable(name) => (name, 0),
            ValueKind::BitOf(whole, from @ 0..64) if let ValueKind::Variable(name) = whole.kind() => (name, from as u8),
            ValueKind::BitOf(whole, _) if let Some(misfit) = whole.misfit() => return Err(place.fault(misfit)),
            ValueKind::Unset => return Err(place.fault(format!("bit {to} of {} is not set", place.record.title()))),
            _ => {
                let message = format!("bit {to} is `{bit}`, which is neither a number nor a bit of an operand");
                return Err(place.fault(message));
            }
        };
        add_bit(&mut word, scope(name)?, from, to);
    }
    Ok(word)
}

fn add_bit<'a>(word: &mut Word<'a>, term: Term<'a>, from: u8, to: u8) {
    match word.fields.last_mut() {
        Some(Field(last, Bits(last_from, length, last_to)))
            if *last == term && *last_from + *length == from && *last_to + *length == to =>
        {
            *length += 1;
        }
        _ => word.fields.push(Field(term, Bits(from, 1, to))),
    }
}

fn names_a_part(condition: &Condition<'_>) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(names_a_part),
        Condition::Not(part) => names_a_part(part),
        _ => matches!(condition, Condition::Same(Term::Part(..), _) | Condition::Same(_, Term::Part(..))),
    }
}

/// Reads a word that is drawn with a letter for each bit of an operand.
fn lettered<'a>(place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Word<'a>> {
    let text = place.text()?;
    let bits: Vec<_> = text.matches(|letter| letter != ' ').rev().collect();
    if bits.len() > 64 || bits.len() % 8 != 0 {
        return Err(place.fault(format!("a word has up to eight whole bytes, and `{text}` has {} bits", bits.len())));
    }
    let mut word = Word { size: (bits.len() / 8) as u8, fixed: 0, ignored: 0, fields: Vec::new(), fixups: Vec::new() };
    for (to, &bit) in bits.iter().enumerate() {
        match bit {
            "0" => {}
            "1" => word.fixed |= 1 << to,
            "-" => word.ignored |= 1 << to,
            name => {
                let from = bits[..to].iter().filter(|&&lower| lower == name).count();
                add_bit(&mut word, scope(name)?, from as u8, to as u8);
            }
        }
    }
    Ok(word)
}

fn patch<'a>(arena: &'a Bump, order: ByteOrder, place: Place<'a>) -> Result<Patch<'a>> {
    let mut only_value = |name| match name {
        "value" => Ok(Term::Input(0)),
        _ => Err(place.fault(format!("`{name}` is not `value`"))),
    };
    let Word { size, fixed, fields, .. } = word(place, &mut only_value)?;
    Ok(Patch { size, order, fixed, bits: arena.alloc_slice_fill_iter(fields.iter().map(|field| field.1)) })
}

impl<'a> Model<'a> {
    pub(super) fn read_relocation(&self, record: Record<'a>) -> Result<&'a Relocation<'a>> {
        let patch =
            record.at("Bits").optional().map(|place| patch(self.arena, self.instruction_order, place)).transpose()?;
        let modifier = |place: Place<'a>| self.modifiers.find(place.record()?, "a modifier", place);
        let modifier = record.at("WrittenAs").optional().map(modifier).transpose()?;
        let kin =
            |other| Ok(self.relocations[self.relocations.find(other, "an earlier relocation", record.at("Kin"))?]);
        let kin = record.at("Kin").records()?.into_iter().map(kin).collect::<Result<Vec<_>>>()?;
        let origin = match record.at("PageBits").within(0..=32)? {
            0 if record.at("FromEnd").flag() => Origin::InstructionEnd,
            0 => match record.at("Ahead").within(0..=u8::MAX.into())? {
                0 => Origin::Place,
                bytes => Origin::Ahead(bytes),
            },
            bits => Origin::Page(bits),
        };
        Ok(self.arena.alloc(Relocation {
            name: record.kind_name(),
            elf_type: record.at("ElfType").within(0..=u32::MAX.into())?,
            origin,
            bias: record.at("Bias").int()?,
            patch,
            modifier: modifier.map(|index| ModifierId(index.0 as u8)),
            kin: self.arena.alloc_slice_copy(&kin),
            is_plain_distance: record.at("IsDistance").flag(),
            is_thread_local: record.at("IsThreadLocal").flag(),
        }))
    }

    pub(super) fn read_encoding(&self, record: Record<'a>) -> Result<Encoding<'a>> {
        let mut parameters = Vec::new();
        let mut free = |name: &'a str| {
            let index = parameters.iter().position(|&known| known == name).unwrap_or(parameters.len());
            if index == parameters.len() {
                parameters.push(name);
            }
            let index = u8::try_from(index).map_err(|_| record.fault("an encoding names at most 256 operands"))?;
            Ok(Term::Input(index))
        };
        let derived = record.at("Derived").dag()?.arguments;
        // The terms of derived names see only what is outside, so that two names can be swapped.
        let mut scope =
            |name: &'a str| match derived.iter().find(|(value, own)| *own == Some(name) && !value.is_unset()) {
                Some(&(value, _)) => self.plain_term((value, None), record.at("Derived"), &mut free),
                None => free(name),
            };
        let when = self.condition(record.at("When"), &mut scope)?;
        if names_a_part(&when) {
            return Err(record.at("When").fault("the condition of an encoding has no `part`"));
        }
        let body = if record.is_a("Word") {
            Body::Word(self.read_word(record, &mut scope)?)
        } else if record.is_a("OneOf") {
            Body::OneOf(self.uses(record.at("Choices"), &mut scope)?)
        } else {
            Body::Concat(self.uses(record.at("Pieces"), &mut scope)?)
        };
        let weight = match &body {
            Body::Word(_) => 1,
            Body::Concat(uses) | Body::OneOf(uses) => 1 + self.weight(uses),
        };
        if weight > MAX_WEIGHT {
            return Err(record.fault(format!("an encoding has at most {MAX_WEIGHT} pieces")));
        }
        Ok(Encoding { parameters, when, body, weight })
    }

    fn read_word(&self, record: Record<'a>, scope: &mut Scope<'_, 'a>) -> Result<Word<'a>> {
        let mut word = match record.is_a("Lettered") {
            true => lettered(record.at("Letters"), scope)?,
            false => word(record.at("Inst"), scope)?,
        };
        word.ignored |= record.at("Ignored").int()? as u64;
        let place = record.at("Fixups");
        for argument in place.dag()?.arguments {
            let (relocation, name): Argument<'a> = argument;
            let Some((relocation, name)) = relocation.as_record().zip(name) else {
                return Err(place.fault("a fixup is a relocation with the name of an operand"));
            };
            let relocation = self.relocations[self.relocations.find(relocation, "a relocation", place)?];
            word.fixups.push((relocation, scope(name)?));
        }
        Ok(word)
    }

    /// The encodings that a field lists, with their parameters bound by name.
    pub(super) fn uses(&self, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Vec<Use<'a>>> {
        let mut uses = Vec::new();
        for record in place.records()? {
            let id = self.encodings.find(record, "an earlier encoding", place)?;
            let arguments = self.encodings[id].parameters.iter().map(|name| scope(name));
            uses.push(Use(id, arguments.collect::<Result<_>>()?));
        }
        Ok(uses)
    }
}
