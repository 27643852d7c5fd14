//! A template with its macros written out, and the registers that each of its instructions reads and writes.

use super::trial::{MAX_DEPTH, MAX_INSTRUCTIONS, Operands};
use crate::model::Model;
use crate::model::operands::Kind;
use crate::model::registers::Move;
use crate::model::template::{Flags, instructions_of};
use smallvec::SmallVec;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::operand::{Label, Operand};
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::template::{self, Case, Opcode, Statement};
use tablesmith_isa::term::Term;

/// For each operand, the input of the outermost template that it is, or is made from.
type Origins = SmallVec<[Option<usize>; 8]>;

/// A real instruction.
pub(super) struct Action {
    pub opcode: Opcode,
    pub operands: Operands,
    origins: Origins,
}

/// A register that an action reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Access {
    /// The index of the action.
    pub at: usize,
    pub role: Role,
    pub units: Units,
    /// The input that names it. `None` if the template, or the instruction's `Defs`, does.
    pub origin: Option<usize>,
}

impl Access {
    pub fn is_write(&self) -> bool {
        self.role != Role::Use
    }
}

pub(super) struct Run<'m, 'a> {
    model: &'m Model<'a>,
    pub actions: Vec<Action>,
    /// Each label, with the index of the action after it.
    marks: Vec<(Label, usize)>,
    labels: u32,
    flags: Flags,
    /// The instructions so far, macros too.
    count: u32,
}

impl<'m, 'a> Run<'m, 'a> {
    /// What a template comes to, or why it cannot be encoded.
    pub fn of(model: &'m Model<'a>, body: &[Statement<'_>], inputs: &[Operand], flags: Flags) -> Result<Self, String> {
        // Label 0 is that of an operand.
        let mut run = Self { model, actions: Vec::new(), marks: Vec::new(), labels: 1, flags, count: 0 };
        run.template(body, inputs, &(0..inputs.len()).map(Some).collect::<Origins>(), 0)?;
        Ok(run)
    }

    /// The same, for the first of some cases that applies.
    pub fn of_cases(
        model: &'m Model<'a>,
        cases: &[Case<'_>],
        inputs: &[Operand],
        flags: Flags,
    ) -> Result<Self, String> {
        Self::of(model, choose(model, cases, inputs, flags)?, inputs, flags)
    }

    fn template(
        &mut self,
        body: &[Statement<'_>],
        inputs: &[Operand],
        origins: &[Option<usize>],
        depth: u32,
    ) -> Result<(), String> {
        let first_label = self.labels;
        self.labels += template::label_count(body);
        let registers = self.model.registers.as_slice();
        for statement in body {
            match *statement {
                Statement::Inst(opcode, terms) => {
                    let operands =
                        terms.iter().map(|term| template::fill(term, inputs, first_label, registers)).collect();
                    let origins = terms.iter().map(|term| origins[term.input()?]).collect();
                    self.add(Action { opcode, operands, origins }, depth)?;
                }
                Statement::Mark(label) => self.marks.push((Label(first_label + u32::from(label)), self.actions.len())),
                Statement::Declare(..) => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, action: Action, depth: u32) -> Result<(), String> {
        let model = self.model;
        let instruction = &model.instructions[action.opcode];
        let name = model.instructions.name(action.opcode);
        self.count += 1;
        let mut given = instruction.operands.iter().zip(&action.operands);
        let wrong = given.find(|&(info, &operand)| model.is_wrong(info.kind, operand));
        match wrong {
            Some((info, &operand)) if instruction.is_macro() || instruction.cases.is_empty() => {
                Err(format!("{} does not fit `${}` of `{name}`", model.show(operand), info.name))
            }
            None if !instruction.is_macro() && model.encode(action.opcode, &action.operands).is_some() => {
                self.actions.push(action);
                Ok(())
            }
            _ if instruction.cases.is_empty() => Err(format!("no encoding of `{name}` applies")),
            _ if depth == MAX_DEPTH || self.count > MAX_INSTRUCTIONS => Err(format!("`{name}` expands without end")),
            _ => {
                let body = choose(model, &instruction.cases, &action.operands, self.flags)?;
                self.template(body, &action.operands, &action.origins, depth + 1)
            }
        }
    }

    pub fn name(&self, at: usize) -> &'a str {
        self.model.instructions.name(self.actions[at].opcode)
    }

    /// All that it reads and writes. Of each action the early results come first, and the other results last.
    pub fn accesses(&self) -> Vec<Access> {
        let mut all = Vec::new();
        for (at, action) in self.actions.iter().enumerate() {
            let instruction = &self.model.instructions[action.opcode];
            for role in [Role::EarlyDef, Role::Use, Role::Def] {
                for (index, info) in instruction.operands.iter().enumerate().filter(|(_, info)| info.role == role) {
                    let reg = if let Kind::Fixed(reg) = info.kind { Some(reg) } else { action.operands[index].reg() };
                    let Some(reg) = reg else { continue };
                    all.push(Access {
                        at,
                        role,
                        units: self.model.registers[reg].units,
                        origin: action.origins[index],
                    });
                }
            }
            if instruction.clobbers != 0 {
                all.push(Access { at, role: Role::Def, units: instruction.clobbers, origin: None });
            }
        }
        all
    }

    /// The first action that may read an input after a write that `spoils` it.
    pub fn stale_read(&self, input: usize, spoils: impl Fn(&Access) -> bool) -> Option<usize> {
        let accesses = self.accesses();
        let by_action: Vec<_> = accesses.chunk_by(|a, b| a.at == b.at).collect();
        // What may have been overwritten before each action.
        let mut spoilt: Vec<Units> = vec![0; self.actions.len() + 1];
        let mut pending: Vec<_> = (0..self.actions.len()).rev().collect();
        while let Some(at) = pending.pop() {
            let mut units = spoilt[at];
            let own = by_action.binary_search_by_key(&at, |own| own[0].at).map_or(&[][..], |index| by_action[index]);
            // Moves under opposite conditions never both happen.
            let is_conditional = self.model.instructions[self.actions[at].opcode].reads_flags
                && own.iter().any(|access| access.is_write() && spoils(access));
            for access in own {
                if access.is_write() && spoils(access) && !self.is_idle_copy(at) {
                    units |= access.units;
                } else if !access.is_write()
                    && access.origin == Some(input)
                    && access.units & units != 0
                    && !is_conditional
                {
                    return Some(at);
                }
            }
            for next in self.successors(at) {
                if units & !spoilt[next] != 0 {
                    spoilt[next] |= units;
                    if next < self.actions.len() {
                        pending.push(next);
                    }
                }
            }
        }
        None
    }

    fn successors(&self, at: usize) -> Vec<usize> {
        let action = &self.actions[at];
        let is_named = |label: Label| {
            action.operands.iter().any(|operand| matches!(*operand, Operand::Label(own, _) if own == label))
        };
        let mut next: Vec<_> = self.marks.iter().filter(|mark| is_named(mark.0)).map(|mark| mark.1).collect();
        if self.model.target.at("Jump").record().ok() != Some(self.model.instructions.record(action.opcode)) {
            next.push(at + 1);
        }
        next
    }

    /// Whether an action copies a register to itself, as some class's `Copy` would.
    fn is_idle_copy(&self, at: usize) -> bool {
        let action = &self.actions[at];
        let Some(&first) = action.operands.first() else { return false };
        let is_same = |(opcode, terms): (Opcode, &[Term<'_>])| {
            opcode == action.opcode
                && terms
                    .iter()
                    .map(|term| self.model.evaluate(term, &[first, first]))
                    .eq(action.operands.iter().copied())
        };
        let mut all = self.model.classes.iter().filter_map(|(_, class)| class.moves.as_ref());
        all.any(|moves| moves.of(Move::Copy).len() == 1 && instructions_of(moves.of(Move::Copy)).all(is_same))
    }

    /// Says which instruction is given a register that its bits would take for another, if one is.
    pub fn misread_register(&self) -> Option<(usize, String)> {
        let model = self.model;
        for (at, action) in self.actions.iter().enumerate() {
            for (index, info) in model.instructions[action.opcode].operands.iter().enumerate() {
                let Operand::Reg(given) = action.operands[index] else { continue };
                let is_other = |&reg: &Reg| model.units(&[reg]) & model.units(&[given]) == 0;
                let has_its_bits = |&reg: &Reg| {
                    let mut operands = action.operands.clone();
                    operands[index] = Operand::Reg(reg);
                    model.encode(action.opcode, &operands) == model.encode(action.opcode, &action.operands)
                };
                let taken = match info.kind {
                    _ if info.tied.is_some() => None,
                    Kind::Fixed(reg) => Some(reg).filter(is_other),
                    Kind::Class(class)
                        if !model.classes[class].in_memory && model.classes[class].members.iter().all(is_other) =>
                    {
                        model.classes[class].members.iter().copied().find(has_its_bits)
                    }
                    _ => None,
                };
                if let Some(taken) = taken {
                    let given = model.registers.name(given);
                    let taken = model.registers.name(taken);
                    return Some((
                        at,
                        format!("`${}` of `{}` cannot be `{given}`, and would be `{taken}`", info.name, self.name(at)),
                    ));
                }
            }
        }
        None
    }

    /// The first write of one of `kept` by name, unless the template saves that register and then restores it.
    pub fn stray_write(&self, kept: Units) -> Option<Access> {
        let accesses = self.accesses();
        let is_stray = |write: &&Access| {
            let same: Vec<_> =
                accesses.iter().filter(|other| other.origin.is_none() && other.units & write.units != 0).collect();
            write.is_write() && write.origin.is_none() && write.units & kept != 0 && !is_restored(&same)
        };
        accesses.iter().find(is_stray).map(|write| Access { units: write.units & kept, ..*write })
    }

    /// The first write of an input, unless the template then restores it.
    pub fn destroys(&self, input: usize) -> Option<Access> {
        let accesses = self.accesses();
        let own: Vec<_> = accesses.iter().filter(|access| access.origin == Some(input)).collect();
        own.iter().find(|access| access.is_write() && !is_restored(&own)).map(|&&write| write)
    }

    pub fn writes(&self, input: usize) -> bool {
        self.accesses().iter().any(|access| access.is_write() && access.origin == Some(input))
    }

    pub fn reads(&self, input: usize) -> bool {
        self.accesses().iter().any(|access| !access.is_write() && access.origin == Some(input))
    }
}

/// Whether these accesses to one register could leave it as it was: a read comes first, and a second write last.
fn is_restored(accesses: &[&Access]) -> bool {
    matches!(accesses, [first, between @ .., last] if !first.is_write() && last.is_write() && between.iter().any(|access| access.is_write()))
}

fn choose<'a>(
    model: &Model<'_>,
    cases: &[Case<'a>],
    inputs: &[Operand],
    flags: Flags,
) -> Result<&'a [Statement<'a>], String> {
    let case = template::choose(cases, inputs, model.registers.as_slice(), || flags == Flags::Free);
    case.map(|case| case.body).ok_or_else(|| "no case applies".to_owned())
}

/// Whether some instruction of a template has an input among its operands.
pub(super) fn mentions(body: &[Statement<'_>], input: usize) -> bool {
    instructions_of(body).any(|(_, terms)| terms.iter().any(|term| term.input() == Some(input)))
}

impl<'a> Model<'a> {
    /// The name of the first register that has one of some units.
    pub(super) fn name_of_units(&self, units: Units) -> &'a str {
        self.registers
            .ids()
            .find(|&reg| self.registers[reg].units & units != 0)
            .map_or("", |reg| self.registers.name(reg))
    }
}
