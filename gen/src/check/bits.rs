//! Every value of an operand fits its field, and every bit of it arrives, whichever way the encoding goes.
//!
//! The operands are sorted by the answers that the encoding's conditions give for them. One of each sort, in every
//! combination, reaches every choice. There each operand is varied alone, over numbers among which a lost bit must
//! make two alike. A fault is always shown by real operands, so a choice that nothing reaches is never blamed.

use super::cuts::{Cuts, Cutter, apply, asks_about, for_each_condition, for_each_test, is_linear};
use super::digest::{hash_pieces, hash_test, hash_transforms};
use super::sample::Samples;
use super::subject::{Domain, Subject};
use super::trial::Operands;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::immediates::Imm;
use crate::model::operands::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use tablesmith_isa::encoding::{Choice, Code, Field, Piece};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::term::{Condition, Term};

/// The combinations of operands that one instruction is tried with. Their number is a product, so it needs a bound.
const MAX_COMBINATIONS: usize = 1 << 10;

pub(super) fn check<'a>(
    model: &Model<'a>,
    samples: &Samples,
    cutter: &mut Cutter<'_, 'a>,
    errors: &mut Vec<Diagnostic>,
) {
    let mut shapes = FxHashSet::default();
    let mut varied = FxHashSet::default();
    for (opcode, instruction) in model.instructions.iter().filter(|(_, instruction)| !instruction.is_macro()) {
        // Most instructions differ from another only in their fixed bits.
        let mut shape = DefaultHasher::new();
        hash_pieces(instruction.encoding, &mut shape);
        for operand in &instruction.operands {
            (operand.kind, operand.tied, operand.group.as_ref().map(|group| group.mode)).hash(&mut shape);
        }
        if shapes.insert(shape.finish()) {
            errors.extend(Explorer::new(Subject::new(model, opcode), cutter).check(samples, &mut varied).err());
        }
    }
}

/// The way that an encoding goes for some operands.
#[derive(Default)]
struct Route<'a> {
    /// Which choice of each `OneOf` is taken.
    choices: Vec<usize>,
    /// The words' fields, and what relocations patch, each as a term and the bits of it that arrive.
    fields: Vec<(Term<'a>, u64)>,
}

impl<'a> Route<'a> {
    fn follow(&mut self, model: &Model<'_>, pieces: &[Piece<'a>], operands: &[Operand]) -> bool {
        let mask = |Bits(from, length, _): Bits| u64::MAX >> (64 - length) << from;
        let choices_before = self.choices.len();
        let fields_before = self.fields.len();
        for piece in pieces {
            match *piece {
                Piece::Word(_, _, fields) => {
                    self.fields.extend(fields.iter().map(|&Field(term, bits)| (term, mask(bits))))
                }
                Piece::Ignore(_) => {}
                Piece::Relocate(relocation, index) => {
                    if let Operand::Label(..) = operands[usize::from(index)]
                        && let Some(patch) = relocation.patch
                    {
                        self.fields.extend(patch.bits.iter().map(|&bits| (Term::Input(index), mask(bits))));
                    }
                }
                Piece::OneOf(choices) => {
                    let applies = |Choice(_, when, pieces): &Choice<'a>| {
                        model.holds(when, operands) && self.follow(model, pieces, operands)
                    };
                    let Some(taken) = choices.iter().position(applies) else {
                        self.choices.truncate(choices_before);
                        self.fields.truncate(fields_before);
                        return false;
                    };
                    self.choices.push(taken);
                }
            }
        }
        true
    }

    fn fields_of(&self, index: usize) -> impl Iterator<Item = &(Term<'a>, u64)> {
        self.fields.iter().filter(move |field| field.0.input() == Some(index))
    }
}

struct Explorer<'m, 'a> {
    subject: Subject<'m, 'a>,
    /// For each operand, the tests that are about it alone.
    tests: Vec<Vec<Condition<'a>>>,
    /// The operands that some condition compares.
    compared: Vec<(usize, usize)>,
    /// For each operand, the numbers that stand for all that it may be.
    numbers: Vec<Vec<i64>>,
}

impl<'m, 'a> Explorer<'m, 'a> {
    fn new(subject: Subject<'m, 'a>, cutter: &mut Cutter<'_, 'a>) -> Self {
        let operands = &subject.instruction.operands;
        let mut tests = vec![Vec::new(); operands.len()];
        let mut compared = Vec::new();
        let mut add = |test: &Condition<'a>| {
            let mut inputs = (0..operands.len()).filter(|&index| asks_about(test, index));
            match (inputs.next(), inputs.next()) {
                (Some(only), None) if !tests[only].contains(test) => tests[only].push(*test),
                (Some(a), Some(b)) if !compared.contains(&(a, b)) => compared.push((a, b)),
                _ => {}
            }
        };
        for_each_condition(subject.instruction.encoding, &mut |condition| for_each_test(condition, &mut add));
        let numbers = |index: usize| match operands[index].kind {
            Kind::Imm(imm) | Kind::Label(imm) => {
                cutter.of_operand(subject.opcode, index).members(&subject.model.imms[imm])
            }
            _ => Vec::new(),
        };
        Self { numbers: (0..operands.len()).map(numbers).collect(), subject, tests, compared }
    }

    /// `varied` has a digest of each operand, with its fields, that has been varied in any instruction.
    fn check(&self, samples: &Samples, varied: &mut FxHashSet<u64>) -> Result<()> {
        if let Some((label, other)) = patched_field(self.subject.instruction.encoding) {
            let name = &self.subject.instruction.operands[other].name;
            return Err(self.misfit(label, &format!("its relocation patches those of `${name}`")));
        }
        for mut domain in self.subject.domains(samples) {
            for (index, values) in domain.iter_mut().enumerate() {
                if values.len() > 1 && values[0].imm().is_some() {
                    *values = self.numbers[index].iter().map(|&value| self.subject.number(index, value)).collect();
                }
            }
            for operands in self.combinations(&domain) {
                let Some(route) = self.route(&operands) else { continue };
                for (index, values) in domain.iter().enumerate() {
                    let is_free = values.len() > 1 && self.subject.instruction.operands[index].tied.is_none();
                    if is_free && varied.insert(self.digest(&operands, index, &route)) {
                        self.vary(&operands, index, values, &route)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn route(&self, operands: &[Operand]) -> Option<Route<'a>> {
        let mut route = Route::default();
        route.follow(self.subject.model, self.subject.instruction.encoding, operands).then_some(route)
    }

    /// What the tests on one operand say.
    fn answers(&self, operands: &[Operand], index: usize) -> impl Iterator<Item = bool> {
        self.tests[index].iter().map(move |test| self.subject.model.holds(test, operands))
    }

    /// One value of each sort that the tests tell apart.
    fn sorts(&self, usual: &Operands, index: usize, values: &[Operand]) -> Vec<Operand> {
        let mut seen = FxHashSet::default();
        let mut operands = usual.clone();
        let mut sorts = Vec::new();
        // Each operand starts elsewhere, so that registers are the same only where that is meant.
        for &value in
            values.iter().cycle().skip(index).take(if self.tests[index].is_empty() { 1 } else { values.len() })
        {
            operands[index] = value;
            if seen.insert(self.answers(&operands, index).collect::<Vec<_>>()) {
                sorts.push(value);
            }
        }
        sorts
    }

    fn combinations(&self, domain: &Domain) -> Vec<Operands> {
        let usual = self.subject.usual(domain);
        let mut all = vec![usual.clone()];
        for (index, values) in domain.iter().enumerate() {
            if self.subject.instruction.operands[index].tied.is_some() {
                continue;
            }
            let sorts = self.sorts(&usual, index, values);
            let each = sorts
                .iter()
                .flat_map(|&value| all.iter().map(move |operands| self.subject.with(operands, index, value)));
            all = each.take(MAX_COMBINATIONS).collect();
        }
        for &(a, b) in &self.compared {
            let possible = all.iter().filter(|operands| domain[b].contains(&operands[a]));
            let alike: Vec<_> = possible.map(|operands| self.subject.with(operands, b, operands[a])).collect();
            all.extend(alike.into_iter().take(MAX_COMBINATIONS.saturating_sub(all.len())));
        }
        all
    }

    /// The operands that a condition compares with one, and that are the same as it.
    fn twins(&self, operands: &[Operand], index: usize) -> impl Iterator<Item = usize> {
        let others =
            self.compared.iter().filter(move |&&(a, b)| a == index || b == index).map(move |&(a, b)| a + b - index);
        others.filter(move |&other| operands[other] == operands[index])
    }

    /// All that the variation of an operand depends on.
    fn digest(&self, operands: &[Operand], index: usize, route: &Route<'_>) -> u64 {
        let mut digest = DefaultHasher::new();
        self.subject.instruction.operands[index].kind.hash(&mut digest);
        for (test, answer) in self.tests[index].iter().zip(self.answers(operands, index)) {
            hash_test(test, &mut digest);
            answer.hash(&mut digest);
        }
        for (term, mask) in self.twins(operands, index).chain([index]).flat_map(|each| route.fields_of(each)) {
            hash_transforms(term, &mut digest);
            mask.hash(&mut digest);
        }
        self.twins(operands, index).count().hash(&mut digest);
        digest.finish()
    }

    fn vary(&self, operands: &[Operand], index: usize, values: &[Operand], route: &Route<'a>) -> Result<()> {
        let subject = &self.subject;
        let info = &subject.instruction.operands[index];
        let with = |value: Operand| {
            let twins = self.twins(operands, index);
            twins.fold(subject.with(operands, index, value), |operands, twin| subject.with(&operands, twin, value))
        };
        let stays = |value: &Operand| self.route(&with(*value)).is_some_and(|other| other.choices == route.choices);
        let mut values: Vec<_> = values.iter().copied().filter(stays).collect();
        let mut ends = None;
        if let Kind::Imm(imm) | Kind::Label(imm) = info.kind
            && let Some(least) = values.first().and_then(|first| first.imm())
            && let Some(greatest) = values.last().and_then(|last| last.imm())
        {
            let is_plain = route.fields_of(index).all(|field| is_linear(&field.0));
            let probes = probes(&subject.model.imms[imm], least, greatest, is_plain);
            values.extend(probes.into_iter().map(|value| subject.number(index, value)));
            ends = Some([least, greatest]);
        }
        let mut meanings = FxHashMap::default();
        for value in values {
            let Some(bytes) = subject.model.encode(subject.opcode, &with(value)) else { continue };
            let other = *meanings.entry(bytes).or_insert(value);
            if other != value && !subject.may_coincide(info, other, value) {
                let model = subject.model;
                return Err(
                    self.misfit(index, &format!("{} is encoded as {} is", model.show(value), model.show(other)))
                );
            }
        }
        ends.map_or(Ok(()), |ends| self.check_sign(operands, index, ends, route))
    }

    /// A field that takes numbers of both signs has half of its patterns for each, unless it takes all unsigned ones too.
    fn check_sign(&self, operands: &[Operand], index: usize, ends: [i64; 2], route: &Route<'a>) -> Result<()> {
        let Some(&(term, _)) = route.fields_of(index).next() else { return Ok(()) };
        if !is_linear(&term) || route.fields_of(index).any(|field| field.0 != term) {
            return Ok(());
        }
        let width = u64::BITS - route.fields_of(index).fold(0, |all, field| all | field.1).leading_zeros();
        let half = 1i128 << (width - 1);
        let start = if let Term::Input(_) = term { self.start_of_distance(operands, index) } else { 0 };
        let held = ends.map(|end| i128::from(apply(&term, end)) - i128::from(start));
        let least = held[0].min(held[1]);
        let greatest = held[0].max(held[1]);
        if least >= 0 || greatest <= 0 || least == -half && greatest == 2 * half - 1 {
            return Ok(());
        }
        let Some(end) = held.iter().position(|value| !(-half..half).contains(value)) else { return Ok(()) };
        let shown = self.subject.model.show(self.subject.number(index, ends[end]));
        Err(self.misfit(index, &format!("{shown} needs more than {width} bits with its sign")))
    }

    /// Where in the instruction the relocation of a label counts from. It is 0 for any other operand.
    fn start_of_distance(&self, operands: &[Operand], index: usize) -> i64 {
        let mut code = Code::default();
        let model = self.subject.model;
        code.encode(self.subject.instruction.encoding, operands, model.registers.as_slice(), model.instruction_order);
        let fixup = code.fixups.iter().find(|fixup| fixup.operand == operands[index]);
        fixup.map_or(0, |fixup| fixup.relocation.value(fixup.bias, fixup.offset.into()).wrapping_neg())
    }

    fn misfit(&self, index: usize, cause: &str) -> Diagnostic {
        let record = self.subject.record;
        let name = &self.subject.instruction.operands[index].name;
        let message = format!("`${name}` of {} does not fit its bits: {cause}", record.title());
        record.at("Ins").fault_at(&format!("${name}"), message).suspecting([record.as_suspect()])
    }
}

/// An operand whose relocation puts bits in the field of another, and that other.
fn patched_field(pieces: &[Piece<'_>]) -> Option<(usize, usize)> {
    pieces.iter().enumerate().find_map(|(at, piece)| match *piece {
        Piece::Word(..) | Piece::Ignore(_) => None,
        Piece::OneOf(choices) => choices.iter().find_map(|choice| patched_field(choice.2)),
        Piece::Relocate(relocation, label) => {
            let patched = relocation.patch?.bits.iter().fold(0, |all, bits| all | bits.place(-1));
            let Piece::Word(_, _, fields) = pieces[at..].iter().find(|piece| matches!(piece, Piece::Word(..)))? else {
                return None;
            };
            let mut others =
                fields.iter().filter(|field| field.1.place(-1) & patched != 0).filter_map(|field| field.0.input());
            Some((label.into(), others.find(|&other| other != usize::from(label))?))
        }
    })
}

/// Members from `least` to `greatest`, of which two differ by any one bit that two members can differ by.
///
/// Fields that are not plain may lose a number in other ways, so they get all of a small range.
fn probes(imm: &Imm<'_>, least: i64, greatest: i64, is_plain: bool) -> Vec<i64> {
    let mut probes = Vec::new();
    for power in (0..i64::BITS).map(|bit| 1i64 << bit).take_while(|&power| power as u64 <= greatest.abs_diff(least)) {
        let next_multiple = (least | power.wrapping_sub(1)).wrapping_add(1);
        probes.extend([
            least.wrapping_add(power),
            greatest.wrapping_sub(power),
            next_multiple,
            next_multiple.wrapping_add(power),
            power,
        ]);
    }
    if !is_plain {
        probes.extend(Cuts::inexact().members(imm));
    }
    probes.retain(|&value| (least..=greatest).contains(&value) && imm.accepts(value));
    probes
}
