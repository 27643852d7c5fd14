//! An expansion does to registers only what its instruction declares, and there is one for every operand.
//!
//! The allocator sees the instructions that patterns name, so only those must declare all. Any other is judged as a
//! part of what uses it.

use super::cuts::{Cutter, asks_about};
use super::findings::{Fault, Findings, Verdict};
use super::run::{Access, Run, mentions};
use super::sample::Samples;
use super::subject::{Domain, Subject};
use super::trial::Operands;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::operands::Kind;
use crate::model::template::{Flags, instructions_of};
use crate::model::tree::Shape;
use rustc_hash::FxHashSet;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Units;
use tablesmith_isa::template::Opcode;

pub(super) fn check<'a>(
    model: &Model<'a>,
    samples: &Samples,
    cutter: &mut Cutter<'_, 'a>,
    findings: &mut Findings<'_>,
) {
    let selected = selected(model);
    let live = model.allocatable() | model.units(model.frame.link.as_slice());
    for (opcode, instruction) in model.instructions.iter() {
        let subject = Subject::new(model, opcode);
        let domain = &subject.domains(samples)[0];
        let usual = subject.usual(domain);
        let numbers = with_each_number(&subject, &usual, domain, cutter);
        findings.add(check_holds(&subject, &numbers));
        if instruction.is_macro() {
            findings.add(check_inputs_arrive(&subject));
        }
        if !instruction.cases.is_empty() && selected.contains(&opcode) {
            let verdict = Expansion { subject, domain, live }.check(usual, numbers);
            findings.add(verdict.map_err(|fault| with_inner_macros(model, opcode, fault)));
        }
    }
}

/// A macro that no pattern names has no check of its own, so its fault shows in those that use it.
fn with_inner_macros(model: &Model<'_>, opcode: Opcode, fault: Fault) -> Fault {
    let Fault::Wrong(error) = fault else { return fault };
    let named = model.instructions[opcode].cases.iter().flat_map(|case| instructions_of(case.body));
    let macros = named.map(|(inner, _)| inner).filter(|&inner| model.instructions[inner].is_macro());
    Fault::Wrong(macros.map(|inner| model.instructions.record(inner).span()).fold(error, Diagnostic::with_macro))
}

/// The instructions that patterns name. Not the last of a call, which destroys what its convention lets it.
fn selected(model: &Model<'_>) -> FxHashSet<Opcode> {
    let mut selected = FxHashSet::default();
    for (_, pattern) in model.patterns.iter() {
        let is_call =
            matches!(pattern.tree.shape, Shape::Op(op) if matches!(model.operations[op].op, Op::Call | Op::Tailcall));
        selected.extend(instructions_of(&pattern.body).rev().skip(is_call.into()).map(|(opcode, _)| opcode));
    }
    selected
}

/// The usual operands, with each immediate in turn at each of the numbers that stand for its range.
fn with_each_number(
    subject: &Subject<'_, '_>,
    usual: &Operands,
    domain: &Domain,
    cutter: &mut Cutter<'_, '_>,
) -> Vec<Operands> {
    let mut all = Vec::new();
    for (index, operand) in subject.instruction.operands.iter().enumerate() {
        let (Kind::Imm(imm) | Kind::Label(imm)) = operand.kind else { continue };
        if domain[index].len() > 1 && (!subject.instruction.cases.is_empty() || subject.asks_about(index)) {
            let members = cutter.of_operand(subject.opcode, index).members(&subject.model.imms[imm]);
            all.extend(members.into_iter().map(|value| subject.with(usual, index, subject.number(index, value))));
        }
    }
    all
}

fn check_holds(subject: &Subject<'_, '_>, all: &[Operands]) -> Verdict {
    let Subject { model, opcode, instruction, .. } = *subject;
    for operands in all.iter().filter(|operands| model.encode(opcode, operands).is_none()) {
        let cause = match instruction.cases.is_empty() {
            true => Some("no encoding applies".to_owned()),
            false => model.try_instruction(opcode, operands).err(),
        };
        if let Some(cause) = cause {
            return Err(Fault::Gap(subject.cannot_hold(operands, &cause)));
        }
    }
    Ok(())
}

/// Each input of a macro that does something has a say in what it does.
fn check_inputs_arrive(subject: &Subject<'_, '_>) -> Verdict {
    let Subject { instruction, record, .. } = *subject;
    if instruction.cases.iter().all(|case| case.body.is_empty()) {
        return Ok(());
    }
    for (index, operand) in instruction.operands.iter().enumerate().skip(instruction.first_input) {
        // An instruction may read a fixed register without naming it.
        let is_implied = operand.tied.is_some() || matches!(operand.kind, Kind::Fixed(_));
        if !is_implied
            && !instruction.cases.iter().any(|case| mentions(case.body, index) || asks_about(&case.when, index))
        {
            let message = format!("`${}` of {} reaches no instruction", operand.name, record.title());
            return Err(Fault::Wrong(record.at("Ins").fault_at(&format!("${}", operand.name), message)));
        }
    }
    Ok(())
}

struct Expansion<'d, 'm, 'a> {
    subject: Subject<'m, 'a>,
    domain: &'d Domain,
    /// The registers that may hold something of the code round it.
    live: Units,
}

impl<'m, 'a> Expansion<'_, 'm, 'a> {
    fn check(&self, usual: Operands, numbers: Vec<Operands>) -> Verdict {
        let mut all = vec![usual.clone()];
        all.extend(numbers);
        for (index, values) in self.domain.iter().enumerate().filter(|(_, values)| values[0].reg().is_some()) {
            all.extend(values.iter().map(|&value| self.subject.with(&usual, index, value)));
        }
        let mut seen = FxHashSet::default();
        for operands in &all {
            for flags in [Flags::Kept, Flags::Free] {
                let Some(run) = self.run(operands, flags) else { continue };
                if let Some((at, message)) = run.misread_register() {
                    return Err(self.fault(
                        &run,
                        at,
                        message,
                        "give the operand a narrower class, or use another instruction",
                    ));
                }
                if seen.insert(run.actions.iter().map(|action| action.opcode).collect::<Vec<_>>()) {
                    self.check_named(&run)?;
                    self.check_operands(&run, operands)?;
                    self.check_sharing(operands, flags)?;
                }
            }
        }
        Ok(())
    }

    fn run(&self, operands: &[Operand], flags: Flags) -> Option<Run<'m, 'a>> {
        Run::of_cases(self.subject.model, &self.subject.instruction.cases, operands, flags).ok()
    }

    fn fault(&self, run: &Run<'_, '_>, at: usize, message: String, help: &str) -> Fault {
        Fault::Wrong(self.subject.record.at("Expansion").fault_at(run.name(at), message).help(help))
    }

    /// The registers of its fixed operands that have one of some roles.
    fn fixed(&self, roles: &[Role]) -> Units {
        let operands = self.subject.instruction.operands.iter().filter(|operand| roles.contains(&operand.role));
        operands.fold(0, |all, operand| match operand.kind {
            Kind::Fixed(reg) => all | self.subject.model.registers[reg].units,
            _ => all,
        })
    }

    /// The registers that the expansion names itself are its own to write, and hold something where it reads them.
    fn check_named(&self, run: &Run<'_, '_>) -> Verdict {
        let Subject { model, instruction, record, .. } = self.subject;
        let own = instruction.clobbers | self.fixed(&[Role::Def, Role::EarlyDef]);
        if let Some(write) = run.stray_write(self.live & !own) {
            let message =
                format!("{} destroys `{}`, and does not say so", record.title(), model.name_of_units(write.units));
            return Err(self.fault(run, write.at, message, "list it in `Defs`, or take a register from `Temps`"));
        }
        let accesses = run.accesses();
        let written = accesses
            .iter()
            .filter(|access| access.is_write() && access.origin.is_none())
            .fold(0, |all, write| all | write.units);
        let frame = &model.frame;
        let known = model.units(&[frame.frame_pointer, frame.base_pointer])
            | model.units(frame.link.as_slice())
            | instruction.uses;
        let unset = self.live & !(written | own | known | self.fixed(&[Role::Use]));
        match accesses.iter().find(|access| access.origin.is_none() && access.units & unset != 0) {
            Some(read) => {
                let message = format!(
                    "{} reads `{}`, which nothing has set",
                    record.title(),
                    model.name_of_units(read.units & unset)
                );
                Err(self.fault(run, read.at, message, "make it an input"))
            }
            None => Ok(()),
        }
    }

    /// Results are written, and inputs are not.
    fn check_operands(&self, run: &Run<'_, '_>, operands: &[Operand]) -> Verdict {
        let Subject { model, instruction, record, .. } = self.subject;
        for (index, operand) in instruction.operands.iter().enumerate() {
            let Kind::Class(class) = operand.kind else { continue };
            let name = &operand.name;
            // A case for operands that are the same may use either's name.
            let is_shared = operands.iter().filter(|&&other| other == operands[index]).count() > 1;
            if is_shared || model.classes[class].in_memory {
                continue;
            } else if operand.role == Role::Use
                && let Some(write) = run.destroys(index)
            {
                let message = format!("{} destroys its input `${name}`", record.title());
                return Err(self.fault(
                    run,
                    write.at,
                    message,
                    "tie it to a result with `Constraints`, or take a register from `Temps`",
                ));
            } else if index == 0
                && instruction.has_result
                && instruction.is_macro()
                && !run.actions.is_empty()
                && !run.writes(index)
            {
                let message = format!("{} does not write its result `${name}`", record.title());
                return Err(Fault::Wrong(record.at("Expansion").fault_at(run.name(run.actions.len() - 1), message)));
            }
        }
        Ok(())
    }

    /// A result that is not early may get the register of an input, so all reads of that input must come first.
    fn check_sharing(&self, operands: &[Operand], flags: Flags) -> Verdict {
        let Subject { model, instruction, .. } = self.subject;
        let units = |operand: Operand| model.units(operand.reg().as_slice()) & self.live & !instruction.clobbers;
        let with_role = |role| {
            instruction.operands.iter().enumerate().filter(move |(_, operand)| {
                operand.role == role && operand.tied.is_none() && matches!(operand.kind, Kind::Class(_))
            })
        };
        // The allocator keeps the inputs out of a fixed result's register.
        for (result, _) in with_role(Role::Def) {
            for (input, _) in with_role(Role::Use) {
                let overlapping =
                    |own: Operand| self.domain[input].iter().filter(move |&&other| units(own) & units(other) != 0);
                let Some(&own) = self.domain[result].iter().find(|&&own| overlapping(own).next().is_some()) else {
                    continue;
                };
                for &other in overlapping(own) {
                    let shared = self.subject.with(&self.subject.with(operands, result, own), input, other);
                    self.check_order(&shared, result, input, flags)?;
                }
            }
        }
        Ok(())
    }

    fn check_order(&self, operands: &[Operand], result: usize, input: usize, flags: Flags) -> Verdict {
        let Subject { instruction, record, .. } = self.subject;
        let Some(run) = self.run(operands, flags) else { return Ok(()) };
        let infos = &instruction.operands;
        let is_result =
            |write: &Access| write.origin.is_some_and(|origin| infos[origin].tied.unwrap_or(origin) == result);
        let Some(at) = run.stale_read(input, is_result) else { return Ok(()) };
        let message = format!(
            "{} reads `${}` after it has written `${}`, and they may be one register",
            record.title(),
            infos[input].name,
            infos[result].name
        );
        Err(self.fault(&run, at, message, "write `let EarlyResult = 1;`"))
    }
}
