//! Runs conditions, encodings and templates on sample operands.

use crate::model::Model;
use crate::model::encoding::{Body, Use};
use crate::model::instructions::Kind;
use crate::model::table::{ImmId, InstId, RegId};
use crate::model::template::{Action, Case, Statement};
use crate::model::terms::{Condition, Imm, Term, Test};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sample {
    None,
    Reg(RegId),
    Imm(i64),
    Label(i64),
    Symbol,
}

pub(crate) type Operands = SmallVec<[Sample; 8]>;

/// Numbers worth trying, for each `Imm`.
pub(crate) struct Samples {
    /// Its members at which some condition changes its answer.
    telling: Vec<Vec<i64>>,
    /// Which of the examples of all immediates it accepts.
    accepted: Vec<Accepted>,
}

/// A subset of the examples of all immediates, by their places in order.
struct Accepted {
    /// Those from its least member to its greatest.
    within: Range<usize>,
    /// Which of those it accepts, unless it is all.
    some: Option<Vec<bool>>,
    count: usize,
}

impl Accepted {
    fn of(imm: &Imm, universe: &[i64]) -> Self {
        let within =
            universe.partition_point(|&value| value < imm.min)..universe.partition_point(|&value| value <= imm.max);
        let some: Option<Vec<_>> = (imm.step != 1 || imm.predicate.is_some())
            .then(|| universe[within.clone()].iter().map(|&value| imm.accepts(value)).collect());
        let count = some.as_ref().map_or(within.len(), |some| some.iter().filter(|&&accepted| accepted).count());
        Self { within, some, count }
    }

    fn has(&self, place: usize) -> bool {
        self.within.contains(&place) && self.some.as_ref().is_none_or(|some| some[place - self.within.start])
    }
}

impl Samples {
    pub(super) fn of(model: &Model<'_>) -> Self {
        fn edges(model: &Model<'_>, condition: &Condition, found: &mut BTreeSet<i64>) {
            match condition {
                Condition::All(parts) | Condition::Any(parts) => {
                    parts.iter().for_each(|part| edges(model, part, found))
                }
                Condition::Not(part) => edges(model, part, found),
                Condition::Is(_, Test::Equals(Term::Int(value))) => _ = found.insert(*value),
                Condition::Is(_, Test::Fits(imm)) => {
                    let imm = &model.imms[*imm];
                    found.extend([
                        imm.min.saturating_sub(imm.step),
                        imm.min,
                        imm.max,
                        imm.max.saturating_add(imm.step),
                        imm.examples[imm.examples.len() / 2],
                    ]);
                }
                Condition::Is(..) => {}
            }
        }
        let mut telling = BTreeSet::from([-1, 0, 1]);
        let cases = model.instructions.iter().flat_map(|(_, instruction)| &instruction.cases).map(|case| &case.when);
        model
            .encodings
            .iter()
            .map(|(_, encoding)| &encoding.when)
            .chain(cases)
            .for_each(|condition| edges(model, condition, &mut telling));
        let mut universe: Vec<_> = model.imms.iter().flat_map(|(_, imm)| &imm.examples).copied().collect();
        universe.sort_unstable();
        universe.dedup();
        let own = |(_, imm): (_, &Imm)| {
            let spread = imm.examples.iter().step_by(imm.examples.len().div_ceil(8)).chain(imm.examples.last());
            telling
                .range(imm.min..=imm.max)
                .chain(spread)
                .copied()
                .filter(|&value| imm.accepts(value))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        let accepted = model.imms.iter().map(|(_, imm)| Accepted::of(imm, &universe)).collect();
        Self { telling: model.imms.iter().map(own).collect(), accepted }
    }

    pub fn telling(&self, imm: ImmId) -> &[i64] {
        &self.telling[imm.0]
    }

    /// Grows with the set that an immediate accepts.
    pub(super) fn breadth(&self, imm: ImmId) -> usize {
        self.accepted[imm.0].count
    }

    /// Whether some number is in `a`, and in `b` or outside it as `in_b` says.
    pub(super) fn has(&self, a: ImmId, b: ImmId, in_b: bool) -> bool {
        let (a, b) = (&self.accepted[a.0], &self.accepted[b.0]);
        let mut common = a.within.start.max(b.within.start)..a.within.end.min(b.within.end);
        let mut outside =
            (a.within.start..common.start.min(a.within.end)).chain(common.end.max(a.within.start)..a.within.end);
        match in_b {
            true => common.any(|place| a.has(place) && b.has(place)),
            false => {
                outside.any(|place| a.has(place))
                    || b.some.is_some() && common.any(|place| a.has(place) && !b.has(place))
            }
        }
    }
}

impl Model<'_> {
    pub(crate) fn number(&self, sample: Sample) -> i64 {
        match sample {
            Sample::Reg(reg) => self.registers[reg].encoding.into(),
            Sample::Imm(value) | Sample::Label(value) => value,
            Sample::None | Sample::Symbol => 0,
        }
    }

    pub(crate) fn evaluate(&self, term: &Term, inputs: &[Sample]) -> Sample {
        match *term {
            Term::Input(index) => inputs[index],
            Term::Int(value) => Sample::Imm(value),
            Term::Reg(reg) => Sample::Reg(reg),
            Term::Apply(transform, ref inner) => {
                Sample::Imm(self.transforms[transform].evaluate(self.number(self.evaluate(inner, inputs))))
            }
            Term::Part(index, part) if let Sample::Reg(whole) = inputs[index] => {
                self.registers[whole].parts.get(usize::from(part)).map_or(Sample::None, |&part| Sample::Reg(part))
            }
            Term::Function(_) => Sample::Symbol,
            Term::Label(_) => Sample::Label(0),
            _ => Sample::None,
        }
    }

    pub(crate) fn holds(&self, condition: &Condition, inputs: &[Sample]) -> bool {
        match condition {
            Condition::All(parts) => parts.iter().all(|part| self.holds(part, inputs)),
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part, inputs)),
            Condition::Not(part) => !self.holds(part, inputs),
            Condition::Is(term, test) => match (self.evaluate(term, inputs), test) {
                (sample, Test::Equals(other)) => sample == self.evaluate(other, inputs),
                (Sample::Reg(reg), Test::In(list)) => self.lists[*list].contains(&reg),
                (Sample::Imm(value) | Sample::Label(value), Test::Fits(imm)) => self.imms[*imm].accepts(value),
                (Sample::Symbol, Test::Fits(imm)) => self.imms[*imm].or_symbol,
                (sample, test) => sample == Sample::Symbol && *test == Test::Symbol,
            },
        }
    }

    /// The bytes of the first encoding that applies, with a marker after each that a symbol patches.
    pub(crate) fn encode(&self, choices: &[Use], inputs: &[Sample], bytes: &mut Vec<u16>) -> bool {
        let start = bytes.len();
        choices.iter().any(|choice| {
            bytes.truncate(start);
            self.write(choice, inputs, bytes)
        })
    }

    fn write(&self, Use(id, terms): &Use, inputs: &[Sample], bytes: &mut Vec<u16>) -> bool {
        let (encoding, inputs) =
            (&self.encodings[*id], &terms.iter().map(|term| self.evaluate(term, inputs)).collect::<Operands>());
        match &encoding.body {
            _ if !self.holds(&encoding.when, inputs) => false,
            Body::OneOf(choices) => self.encode(choices, inputs, bytes),
            Body::Concat(pieces) => pieces.iter().all(|piece| self.write(piece, inputs, bytes)),
            Body::Word(word, fixups) => {
                let field = |term: &Term| {
                    Some(self.evaluate(term, inputs))
                        .filter(|sample| !matches!(sample, Sample::Label(_)))
                        .map_or(0, |sample| self.number(sample))
                };
                let mut bits =
                    word.slices.iter().fold(word.fixed, |bits, slice| bits | slice.place(field(&slice.source)));
                for (relocation, term) in fixups {
                    match (self.evaluate(term, inputs), &self.relocations[*relocation].bits) {
                        (Sample::Label(distance), Some(patch)) => {
                            bits |= patch.slices.iter().fold(patch.fixed, |bits, slice| bits | slice.place(distance))
                        }
                        (Sample::Symbol, _) => bytes.push(SYMBOL_MARK + relocation.0 as u16),
                        _ => {}
                    }
                }
                bytes.extend(bits.to_le_bytes()[..word.size].iter().map(|&byte| u16::from(byte)));
                true
            }
        }
    }

    pub(crate) fn show(&self, sample: Sample) -> String {
        match sample {
            Sample::None => "none".to_owned(),
            Sample::Reg(reg) => self.registers.name(reg).to_owned(),
            Sample::Imm(value) => value.to_string(),
            Sample::Label(distance) => format!("a label {distance} bytes away"),
            Sample::Symbol => "a symbol".to_owned(),
        }
    }

    /// Says why these operands cannot be those of an instruction, if they cannot.
    pub(crate) fn try_instruction(&self, id: InstId, operands: &[Sample], depth: u32) -> Result<(), String> {
        const MAX_DEPTH: u32 = 16;
        const MAX_INSTRUCTIONS: u32 = 1 << 12;
        self.tried.set(if depth == 0 { 1 } else { self.tried.get() + 1 });
        let (instruction, name) = (&self.instructions[id], self.instructions.name(id));
        let is_wrong =
            |&(operand, &sample): &(&crate::model::instructions::Operand, &Sample)| match (operand.kind, sample) {
                (Kind::Imm(imm), Sample::Imm(value)) => !self.imms[imm].accepts(value),
                (Kind::Imm(imm), Sample::Symbol) => !self.imms[imm].or_symbol,
                (Kind::Imm(_) | Kind::Label(_) | Kind::Symbol, Sample::Reg(_))
                | (Kind::Class(_) | Kind::Fixed(_), Sample::Imm(_) | Sample::Symbol) => true,
                _ => false,
            };
        let is_real = !instruction.encodings.is_empty();
        match instruction.operands.iter().zip(operands).find(is_wrong) {
            _ if !instruction.is_linked => Ok(()),
            Some((operand, &sample)) if !is_real || instruction.cases.is_empty() => {
                Err(format!("{} does not fit `${}` of `{name}`", self.show(sample), operand.name))
            }
            None if is_real
                && (instruction.cases.is_empty() || self.encode(&instruction.encodings, operands, &mut Vec::new())) =>
            {
                Ok(())
            }
            _ if depth == MAX_DEPTH => Err(format!("`{name}` expands without end")),
            _ if self.tried.get() > MAX_INSTRUCTIONS => {
                Err(format!("it expands to more than {MAX_INSTRUCTIONS} instructions"))
            }
            _ => self.try_cases(&instruction.cases, operands, !instruction.sets_flags, depth + 1).map(drop),
        }
    }

    /// Tries each case that might be taken, and gives the last. One that changes `kept_flags` may be passed over.
    pub(crate) fn try_cases<'c>(
        &self,
        cases: &'c [Case],
        inputs: &[Sample],
        keeps_flags: bool,
        depth: u32,
    ) -> Result<&'c Case, String> {
        for case in cases.iter().filter(|case| self.holds(&case.when, inputs)) {
            self.try_template(&case.body, inputs, depth)?;
            if !(keeps_flags && self.sets_flags(&case.body)) {
                return Ok(case);
            }
        }
        Err(if cases.iter().any(|case| self.holds(&case.when, inputs)) {
            "every case that applies changes the flags"
        } else {
            "no case applies"
        }
        .to_owned())
    }

    pub(crate) fn try_template(&self, body: &[Statement], inputs: &[Sample], depth: u32) -> Result<(), String> {
        body.iter().try_for_each(|Statement(action, terms)| match *action {
            Action::Inst(id) => self.try_instruction(
                id,
                &terms.iter().map(|term| self.evaluate(term, inputs)).collect::<Operands>(),
                depth,
            ),
            _ => Ok(()),
        })
    }
}

/// Above any byte.
pub(super) const SYMBOL_MARK: u16 = 0x100;
