//! How instructions make up bundles.

use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use crate::model::template::{Flags, instructions_of};
use crate::records::Record;
use tablesmith_isa::bundle::{BundleSuffix, Bundling, Guard, Issue, MAX_WORDS, Membership, Pairing, Traits};
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::template::{Case, Opcode};
use tablesmith_isa::term::Term;

/// A word as a pattern draws it, the lowest bit first.
struct Pattern(Vec<char>);

impl Pattern {
    fn read(place: Place<'_>, word_bits: usize) -> Result<Self> {
        let bits: Vec<_> = place.text()?.chars().filter(|&letter| letter != ' ').rev().collect();
        if bits.len() != word_bits {
            return Err(place.fault(format!("a word has {word_bits} bits, and this has {}", bits.len())));
        }
        Ok(Self(bits))
    }

    /// The bits that have a letter.
    fn of(&self, letter: char) -> u64 {
        self.0.iter().rev().fold(0, |bits, &each| bits << 1 | u64::from(each == letter))
    }

    fn mask(&self) -> u64 {
        self.of('0') | self.of('1')
    }
}

/// The set of the numbers that a field lists, each below `limit`.
fn small_set(place: Place<'_>, limit: usize) -> Result<u8> {
    place.ints()?.into_iter().try_fold(0, |set, number| match (0..limit as i64).contains(&number) {
        true => Ok(set | 1 << number),
        false => Err(place.fault(format!("these are from 0 to {}", limit as i64 - 1))),
    })
}

/// The traits that have been met, which have their bits in that order.
#[derive(Default)]
struct Numbering<'a>(Vec<Record<'a>>);

impl<'a> Numbering<'a> {
    fn one(&mut self, record: Record<'a>) -> Result<Traits> {
        let index = self.0.iter().position(|each| *each == record).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(record);
        }
        let bit = 1_u32.checked_shl(index as u32);
        bit.map(Traits).ok_or_else(|| record.fault(format!("a target has at most {} of `Trait`", u32::BITS)))
    }

    fn all(&mut self, place: Place<'a>) -> Result<Traits> {
        place.records()?.into_iter().try_fold(Traits::NONE, |all, record| Ok(all.or(self.one(record)?)))
    }

    /// Those of the traits that have been met.
    fn limits(&self) -> Result<Vec<(Traits, u8)>> {
        let mut limits = Vec::new();
        for (index, record) in self.0.iter().enumerate() {
            if let most @ 1.. = record.at("Most").within(0..=MAX_WORDS as i64)? {
                limits.push((Traits(1 << index), most));
            }
        }
        Ok(limits)
    }

    fn issue(&mut self, record: Record<'a>, word_bits: usize) -> Result<Issue> {
        let pattern = Pattern::read(record.at("Bits"), word_bits)?;
        let slots = small_set(record.at("Slots"), MAX_WORDS)?;
        let mut issue = Issue { mask: pattern.mask(), value: pattern.of('1'), slots, ..Issue::default() };
        for each in record.at("Traits").records()? {
            let own = self.one(each)?;
            issue.traits = issue.traits.or(own);
            if each.at("KeepsOrder").flag() {
                issue.keeps_order_with = issue.keeps_order_with.or(own);
            }
            issue.after = issue.after.or(self.all(each.at("After"))?);
            issue.excludes = issue.excludes.or(self.all(each.at("Excludes"))?);
            issue.avoids = issue.avoids.or(self.all(each.at("Avoids"))?);
            issue.is_alone |= each.at("IsAlone").flag();
        }
        Ok(issue)
    }

    fn suffix(&mut self, record: Record<'a>, most_words: u8) -> Result<BundleSuffix<'a>> {
        Ok(BundleSuffix {
            text: some_text(record.at("Text"))?,
            marks: small_set(record.at("Marks"), usize::from(most_words) - 1)?,
            orders: self.all(record.at("Orders"))?,
            excludes: self.all(record.at("Excludes"))?,
        })
    }
}

fn some_text(place: Place<'_>) -> Result<&str> {
    let text = place.text()?;
    if text.is_empty() || text.contains(char::is_whitespace) {
        return Err(place.fault("this is some text without spaces"));
    }
    Ok(text)
}

fn pairing(record: Record<'_>, word_bits: usize) -> Result<Pairing> {
    let pattern = Pattern::read(record.at("Bits"), word_bits)?;
    let half = |letter, group| {
        let run = pattern.of(letter);
        let bits = Bits(0, run.count_ones() as u8, run.trailing_zeros() as u8);
        if run == 0 || bits.place(-1) != run {
            return Err(record.at("Bits").fault(format!("a pair has one run of `{letter}`")));
        }
        Ok((bits, record.at(group).int()? as u64))
    };
    Ok(Pairing { mask: pattern.mask(), value: pattern.of('1'), halves: [half('a', "First")?, half('b', "Second")?] })
}

impl<'a> Model<'a> {
    pub(super) fn bundling(&self, record: Record<'a>) -> Result<&'a Bundling<'a>> {
        let word_bits = 8 * self.target.at("InstructionAlignment").within::<usize>(1..=8)?;
        let most_words = record.at("MostWords").within(1..=MAX_WORDS as i64)?;
        let long_mark = record.at("LongMark").text()?;
        if !matches!(long_mark.as_bytes(), [] | [_, _]) || long_mark.bytes().min() != long_mark.bytes().max() {
            return Err(record.at("LongMark").fault("this is one mark twice, or nothing"));
        }
        let bits = |field| record.at(field).int().map(|bits| bits as u64);
        let mut traits = Numbering::default();
        Ok(self.arena.alloc(Bundling {
            open: some_text(record.at("Open"))?,
            close: some_text(record.at("Close"))?,
            long_mark,
            most_words,
            place_bits: bits("PlaceBits")?,
            last: bits("Last")?,
            inner: bits("Inner")?,
            marked: bits("Marked")?,
            issues: self.each(record.at("Issues").records()?, |issue| traits.issue(issue, word_bits))?,
            limits: self.arena.alloc_slice_copy(&traits.limits()?),
            suffixes: self.each(record.at("Suffixes").records()?, |suffix| traits.suffix(suffix, most_words))?,
            pairings: self.each(record.at("Pairings").records()?, |each| pairing(each, word_bits))?,
            from_start: self
                .each(record.at("FromStart").records()?, |each| each.at("ElfType").within(0..=u32::MAX.into()))?,
            merged: self.arena.alloc_slice_copy(&self.register_list(record.at("Merged"))?),
        }))
    }

    pub(super) fn membership(&self, record: Record<'a>, operands: &[Operand]) -> Result<&'a Membership<'a>> {
        if !record.is_a("InBundle") {
            return Ok(&Membership::PLAIN);
        }
        let inputs = &Inputs::of(operands);
        let operand = |field| match record.at(field).text()? {
            "" => Ok(None),
            name => inputs.find(name, record.at(field)).map(|range| Some(range.start as u8)),
        };
        let stands_for = self.cases(record.at("StandsFor"), inputs, Flags::Free)?;
        if stands_for.iter().any(|case| !matches!(case.body.len(), 1 | 2)) {
            return Err(record.at("StandsFor").fault("an instruction stands for one other, or for two"));
        }
        stands_for.iter().try_for_each(|case| self.check_classes(record.at("StandsFor"), case, operands))?;
        let acts_as = self.cases(record.at("ActsAs"), inputs, Flags::Free)?;
        acts_as.iter().try_for_each(|case| self.check_acting(record, case))?;
        acts_as.iter().try_for_each(|case| self.check_classes(record.at("ActsAs"), case, operands))?;
        let sense = operand("GuardSense")?;
        let is_new = operand("GuardIsNew")?;
        Ok(self.arena.alloc(Membership {
            forwarded: operand("Forwarded")?,
            guard: operand("Guard")?.map(|register| Guard { register, sense, is_new }),
            stands_for: self.arena.alloc_slice_copy(&stands_for),
            acts_as: self.arena.alloc_slice_copy(&acts_as),
        }))
    }

    /// A case whose operands no member can have would never apply.
    fn check_classes(&self, place: Place<'a>, case: &Case<'a>, operands: &[Operand]) -> Result<()> {
        let is_register = |kind| matches!(kind, Kind::Class(_) | Kind::Fixed(_));
        for (opcode, terms) in instructions_of(case.body) {
            for (term, theirs) in terms.iter().zip(&self.instructions[opcode].operands) {
                let Term::Input(index) = *term else { continue };
                let own = &operands[usize::from(index)];
                let can_be = match [own.kind, theirs.kind] {
                    [Kind::Class(class), Kind::Class(wanted)] => {
                        self.classes[class].members.iter().any(|reg| self.classes[wanted].members.contains(reg))
                    }
                    kinds => is_register(kinds[0]) == is_register(kinds[1]),
                };
                if !can_be {
                    let name = self.instructions.name(opcode);
                    return Err(
                        place.fault(format!("no register can be `${}` and `${}` of `{name}`", own.name, theirs.name))
                    );
                }
            }
        }
        Ok(())
    }

    fn check_acting(&self, record: Record<'a>, case: &Case<'a>) -> Result<()> {
        let place = record.at("ActsAs");
        let lines: Vec<_> = instructions_of(case.body).collect();
        let is_plain = |&(opcode, _): &(Opcode, _)| {
            !self.instructions[opcode].is_macro() && !self.instructions.record(opcode).at("AssemblyOnly").flag()
        };
        if record.at("Does").optional().is_some() {
            Err(place.fault("an instruction has a `Does` or `ActsAs`, and not both"))
        } else if !matches!(lines.len(), 1 | 2) || lines.len() != case.body.len() || !lines.iter().all(is_plain) {
            Err(place.fault("an instruction acts as one or two of the compiler's, which are no macros"))
        } else if let [(first, terms), (_, readers)] = lines[..]
            && !(self.instructions[first].has_result && matches!(terms[0], Term::Reg(_)) && readers.contains(&terms[0]))
        {
            Err(place.fault("the result of the first of two is a register by its name, which the second reads"))
        } else {
            Ok(())
        }
    }
}
