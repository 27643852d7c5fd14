//! Runs templates and macros, with all their cases at once.

use super::claim::{Drafted, Obstacle};
use super::numbers::{self, BITS};
use super::processor::{Argument, Label, Processor};
use crate::model::operands::{Kind, Operand};
use tablesmith_isa::encoding::Piece;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::op::Op;
use tablesmith_isa::template::{Case, Opcode, Statement, label_count};
use tablesmith_isa::term::{Condition, Term};

/// A macro that names itself in one case has no end here, since every case is followed.
const MAX_INSTRUCTIONS: u32 = 256;

impl Processor<'_, '_> {
    fn number(&mut self, argument: Argument) -> NodeId {
        match argument {
            Argument::Number(number) => number,
            Argument::Register(reg) => self.claim.formula.constant(BITS, self.model.registers[reg].encoding.into()),
            _ => self.claim.formula.constant(BITS, 0),
        }
    }

    /// The operand for a term of a template, whose labels start at `first_label`.
    pub fn term(&mut self, term: &Term<'_>, inputs: &[Argument], first_label: usize) -> Argument {
        match *term {
            Term::Input(index) => inputs[usize::from(index)],
            Term::Int(number) => Argument::Number(self.claim.formula.constant(BITS, number.into())),
            Term::Reg(reg) => Argument::Register(reg),
            Term::Apply(transform, inner) => {
                let argument = self.term(inner, inputs, first_label);
                let number = self.number(argument);
                let place = self.model.place_of(transform);
                let known = &mut self.claim.transforms;
                known.extend(place.filter(|place| !known.contains(place)));
                Argument::Number(numbers::apply(&mut self.claim.formula, &transform.body, number))
            }
            Term::Sum(a, b) => {
                let [a, b] = [a, b].map(|index| self.number(inputs[usize::from(index)]));
                Argument::Number(self.claim.formula.binary(Op::Add, a, b))
            }
            Term::Part(index, part) => {
                let Argument::Register(whole) = inputs[usize::from(index)] else { return Argument::Absent };
                self.model.registers[whole]
                    .parts
                    .get(usize::from(part))
                    .map_or(Argument::Absent, |&reg| Argument::Register(reg))
            }
            Term::Label(label) => Argument::Target(self.run.labels[first_label + usize::from(label)].address),
            Term::LabelSymbol(label) => Argument::Partner(first_label + usize::from(label)),
            Term::Library(number) => Argument::Symbol(self.address_of(self.model.library.name(number))),
            Term::Absent | Term::Temp(_) => Argument::Absent,
        }
    }

    pub fn holds(&mut self, condition: &Condition<'_>, inputs: &[Argument]) -> NodeId {
        let is_known = match *condition {
            Condition::Always => true,
            Condition::All(parts) | Condition::Any(parts) => {
                let needs_all = matches!(condition, Condition::All(_));
                return parts.iter().fold(self.claim.formula.truth(needs_all), |others, part| {
                    let own = self.holds(part, inputs);
                    self.claim.formula.binary(if needs_all { Op::And } else { Op::Or }, others, own)
                });
            }
            Condition::Not(part) => {
                let holds = self.holds(part, inputs);
                return self.claim.formula.not(holds);
            }
            Condition::Same(a, b) => match [a, b].map(|term| self.term(&term, inputs, 0)) {
                [Argument::Number(a), Argument::Number(b)] => return self.claim.formula.equal(a, b),
                [a, b] => a == b,
            },
            Condition::In(term, set) => {
                matches!(self.term(&term, inputs, 0), Argument::Register(reg) if set.contains(reg))
            }
            Condition::Fits(term, range) => match self.term(&term, inputs, 0) {
                Argument::Number(number) => return numbers::accepts(&mut self.claim.formula, range, number),
                // Only the layout knows the distance.
                Argument::Target(_) => return self.open_bits(1),
                Argument::Symbol(_) | Argument::Partner(_) => range.or_symbol,
                _ => false,
            },
            Condition::IsSymbol(term) => {
                matches!(self.term(&term, inputs, 0), Argument::Symbol(_) | Argument::Partner(_))
            }
        };
        self.claim.formula.truth(is_known)
    }

    pub fn template(&mut self, body: &[Statement<'_>], inputs: &[Argument]) -> Drafted<()> {
        let first_label = self.run.labels.len();
        for _ in 0..label_count(body) {
            let address = self.open_bits(self.model.pointer.bits());
            let is_reached = self.claim.formula.truth(false);
            self.run.labels.push(Label { address, is_reached, is_passed: false, refers: None });
        }
        for statement in body {
            match *statement {
                Statement::Inst(opcode, terms) => {
                    let arguments: Vec<_> = terms.iter().map(|term| self.term(term, inputs, first_label)).collect();
                    self.instruction(opcode, &arguments)?;
                }
                Statement::Mark(label) => {
                    let index = first_label + usize::from(label);
                    self.run.labels[index].is_passed = true;
                    self.run.live = self.claim.formula.or(self.run.live, self.run.labels[index].is_reached);
                    self.run.here = Some(index);
                }
                Statement::Declare(..) => {}
            }
        }
        Ok(())
    }

    /// Runs the first case that applies. Where none does, the engines refuse the program.
    pub fn cases(&mut self, cases: &[Case<'_>], inputs: &[Argument]) -> Drafted<()> {
        let entry = self.run.live;
        let mut waiting = entry;
        let mut finished = self.claim.formula.truth(false);
        let mut all_finish = true;
        for case in cases {
            let mut applies = self.holds(&case.when, inputs);
            if case.needs_dead_flags {
                applies = self.claim.formula.and(applies, self.flags_are_dead);
            }
            let chosen = self.claim.formula.and(waiting, applies);
            let is_passed_over = self.claim.formula.not(applies);
            waiting = self.claim.formula.and(waiting, is_passed_over);
            if !self.claim.formula.is(chosen, 0) {
                self.run.live = chosen;
                self.template(case.body, inputs)?;
                all_finish &= self.run.live == chosen;
                finished = self.claim.formula.or(finished, self.run.live);
            }
        }
        let has_case = self.claim.formula.not(waiting);
        self.claim.assume(has_case);
        self.run.live = if all_finish { entry } else { finished };
        Ok(())
    }

    /// Runs an instruction or a macro.
    pub fn instruction(&mut self, opcode: Opcode, arguments: &[Argument]) -> Drafted<()> {
        let model = self.model;
        let instruction = &model.instructions[opcode];
        self.run.count += 1;
        if self.run.count > MAX_INSTRUCTIONS {
            return Err(Obstacle::TooLarge);
        }
        self.check_operands(opcode)?;
        for (operand, &argument) in instruction.operands.iter().zip(arguments) {
            let (Kind::Imm(imm), Argument::Number(number)) = (operand.kind, argument) else { continue };
            let fits = numbers::accepts(&mut self.claim.formula, model.imms[imm].range, number);
            let holds = self.claim.formula.implies(self.run.live, fits);
            match self.trusts_immediates {
                true => self.claim.assume(holds),
                false => self.claim.demand(holds, None, || {
                    format!(
                        "`${}` of `{}` gets a number that it cannot hold",
                        operand.name,
                        model.instructions.name(opcode)
                    )
                }),
            }
        }
        let suspect = model.instructions.record(opcode).as_suspect();
        let is_new = !self.claim.instructions.contains(&suspect);
        self.claim.instructions.extend(is_new.then_some(suspect));
        if !instruction.is_macro() {
            return self.execute(opcode, arguments);
        }
        if !self.claim.macros.contains(&suspect.name) {
            self.claim.macros.push(suspect.name);
        }
        self.cases(&instruction.cases, arguments)
    }

    fn encodes(&mut self, pieces: &[Piece<'_>], arguments: &[Argument]) -> NodeId {
        pieces.iter().fold(self.claim.formula.truth(true), |all, piece| {
            let Piece::OneOf(choices) = piece else { return all };
            let any = choices.iter().fold(self.claim.formula.truth(false), |any, choice| {
                let holds = self.holds(&choice.1, arguments);
                let rest = self.encodes(choice.2, arguments);
                let applies = self.claim.formula.and(holds, rest);
                self.claim.formula.or(any, applies)
            });
            self.claim.formula.and(all, any)
        })
    }

    /// The expansion of a real instruction serves only where no encoding does. Any label may be too far for those.
    pub fn assume_no_encoding(&mut self, opcode: Opcode, arguments: &[Argument]) -> Drafted<()> {
        if arguments.iter().any(|argument| matches!(argument, Argument::Target(_))) {
            return Ok(());
        }
        let encodes = self.encodes(self.model.instructions[opcode].encoding, arguments);
        if self.claim.formula.is(encodes, 1) {
            return Err(Obstacle::NoMeaning("an expansion for particular registers".to_owned()));
        }
        let has_none = self.claim.formula.not(encodes);
        self.claim.assume(has_none);
        Ok(())
    }

    /// Refuses an instruction whose registers no formula holds.
    pub fn check_operands(&self, opcode: Opcode) -> Drafted<()> {
        let is_too_wide = |operand: &Operand| self.model.operand_bits(operand.kind) > Int::MAX_BITS;
        if self.model.instructions[opcode].operands.iter().any(is_too_wide) { Err(Obstacle::TooLarge) } else { Ok(()) }
    }
}

/// What an instruction is given before registers are allocated.
#[derive(Clone, Copy)]
pub(super) enum Input {
    /// The low bits of some register.
    Held(NodeId),
    Plain(Argument),
}
