//! Encodings, each a function of the names that it leaves free, and relocations.

use super::Model;
use super::fields::Place;
use super::table::{EncodingId, RelocationId};
use super::terms::{Condition, Scope, Term};
use crate::diagnostic::Result;
use crate::records::{Record, ValueKind};

/// `length` bits of `source`, from bit `from`, that go to bit `to` of a word.
pub(crate) struct Slice<T> {
    pub source: T,
    pub from: u32,
    pub length: u32,
    pub to: u32,
}

impl<T> Slice<T> {
    pub fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.length)
    }

    pub fn place(&self, value: i64) -> u64 {
        (value as u64 >> self.from & self.mask()) << self.to
    }
}

pub(crate) struct Word<T> {
    /// In bytes.
    pub size: usize,
    pub fixed: u64,
    pub slices: Vec<Slice<T>>,
}

pub(crate) struct Relocation {
    pub elf_type: u32,
    pub from_end: bool,
    pub bias: i64,
    pub bits: Option<Word<()>>,
}

/// An encoding, with a term for each of its parameters.
pub(crate) struct Use(pub EncodingId, pub Vec<Term>);

pub(crate) enum Body {
    Word(Word<Term>, Vec<(RelocationId, Term)>),
    Concat(Vec<Use>),
    OneOf(Vec<Use>),
}

pub(crate) struct Encoding<'a> {
    pub parameters: Vec<&'a str>,
    pub when: Condition,
    pub body: Body,
    /// How many words it has, with all that it uses written out.
    pub weight: usize,
}

const MAX_WEIGHT: usize = 1 << 12;

fn word<'a, T: PartialEq>(place: Place<'a>, mut source: impl FnMut(&'a str) -> Result<T>) -> Result<Word<T>> {
    let bits = match place.value()?.kind() {
        ValueKind::Bits(bits) if bits.len() <= 64 && bits.len() % 8 == 0 => bits,
        _ => return Err(place.fault("a word is `bits` of up to eight whole bytes")),
    };
    let mut word = Word { size: bits.len() / 8, fixed: 0, slices: Vec::<Slice<T>>::new() };
    for (to, bit) in (0..).zip(bits) {
        let (name, from) = match bit.kind() {
            ValueKind::Int(bit) => {
                word.fixed |= (bit as u64 & 1) << to;
                continue;
            }
            ValueKind::Variable(name) => (name, 0),
            ValueKind::BitOf(whole, from @ 0..64) if let ValueKind::Variable(name) = whole.kind() => (name, from),
            ValueKind::BitOf(whole, _) if let Some(misfit) = whole.misfit() => return Err(place.fault(misfit)),
            ValueKind::Unset => return Err(place.fault(format!("bit {to} of {} is not set", place.record.title()))),
            _ => {
                return Err(
                    place.fault(format!("bit {to} is `{bit}`, which is neither a number nor a bit of an operand"))
                );
            }
        };
        let source = source(name)?;
        match word.slices.last_mut() {
            Some(last) if last.source == source && (last.from + last.length, last.to + last.length) == (from, to) => {
                last.length += 1
            }
            _ => word.slices.push(Slice { source, from, length: 1, to }),
        }
    }
    Ok(word)
}

impl Relocation {
    pub(super) fn read(record: Record<'_>) -> Result<Self> {
        let only_value = |name| {
            if name == "value" { Ok(()) } else { Err(record.at("Bits").fault(format!("`{name}` is not `value`"))) }
        };
        let bits = record.at("Bits").optional().map(|place| word(place, only_value)).transpose()?;
        Ok(Self {
            elf_type: record.at("ElfType").within(0..=u32::MAX.into())?,
            from_end: record.at("FromEnd").flag(),
            bias: record.at("Bias").int()?,
            bits,
        })
    }
}

impl<'a> Model<'a> {
    pub(super) fn read_encoding(&self, record: Record<'a>) -> Result<Encoding<'a>> {
        let mut parameters = Vec::new();
        let mut free = |name: &'a str| {
            parameters.extend((!parameters.contains(&name)).then_some(name));
            Ok(Term::Input(parameters.iter().position(|&each| each == name).unwrap_or(0)))
        };
        let (place, derived) = (record.at("Derived"), record.at("Derived").dag()?.arguments);
        // The terms of derived names see only what is outside, so that two names can be swapped.
        let mut scope =
            |name: &'a str| match derived.iter().find(|(value, own)| *own == Some(name) && !value.is_unset()) {
                Some(&(value, _)) => self.plain_term((value, None), place, &mut free),
                None => free(name),
            };
        let when = self.condition(record.at("When"), &mut scope)?;
        let body = if record.is_a("Word") {
            let place = record.at("Fixups");
            let word = word(record.at("Inst"), &mut scope)?;
            let fixup = |(relocation, name): super::terms::Argument<'a>| match relocation.as_record().zip(name) {
                Some((relocation, name)) => {
                    Ok((self.relocations.find(relocation, "a relocation", place)?, scope(name)?))
                }
                None => Err(place.fault("a fixup is a relocation with the name of an operand")),
            };
            Body::Word(word, place.dag()?.arguments.into_iter().map(fixup).collect::<Result<_>>()?)
        } else if record.is_a("OneOf") {
            Body::OneOf(self.uses(record.at("Choices"), &mut scope)?)
        } else {
            Body::Concat(self.uses(record.at("Pieces"), &mut scope)?)
        };
        let weight = match &body {
            Body::Word(..) => 1,
            Body::Concat(uses) | Body::OneOf(uses) => {
                1 + uses.iter().map(|used| self.encodings[used.0].weight).sum::<usize>()
            }
        };
        if weight > MAX_WEIGHT {
            return Err(record.fault(format!("an encoding has at most {MAX_WEIGHT} pieces")));
        }
        Ok(Encoding { parameters, when, body, weight })
    }

    pub(super) fn uses(&self, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Vec<Use>> {
        let used = |record| {
            let id = self.encodings.find(record, "an earlier encoding", place)?;
            Ok(Use(id, self.encodings[id].parameters.iter().map(|name| scope(name)).collect::<Result<_>>()?))
        };
        place.records()?.into_iter().map(used).collect()
    }
}
