//! Finds the instructions that stand for others.

use super::member::Borrowed;
use crate::instruction::{Constraint, OperandInfo, OperandKind};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::template::{Case, Opcode, Statement};
use crate::term::Term;

/// An instruction with more than these stands for no other. A word has no room for their fields.
pub(super) const MAX_OPERANDS: usize = 12;

pub(super) struct Substitutes<'a> {
    machine: &'a Machine<'a>,
    /// By the opcode of the last member that they replace.
    by_last: Vec<Vec<Substitute<'a>>>,
    /// The `first` of each of those, once and in order.
    firsts: Vec<Vec<Option<Opcode>>>,
}

struct Substitute<'a> {
    opcode: Opcode,
    case: &'a Case<'a>,
    /// If it replaces two members, the opcode of the first.
    first: Option<Opcode>,
}

impl<'a> Substitutes<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        let mut by_last: Vec<Vec<Substitute<'a>>> = machine.opcodes().map(|_| Vec::new()).collect();
        for opcode in machine.opcodes() {
            for case in machine.instruction(opcode).reading.membership.stands_for {
                let (first, last) = match *case.body {
                    [Statement::Inst(only, _)] => (None, only),
                    [Statement::Inst(first, _), Statement::Inst(last, _)] => (Some(first), last),
                    _ => continue,
                };
                by_last[usize::from(last.0)].push(Substitute { opcode, case, first });
            }
        }
        let mut firsts = vec![Vec::new(); by_last.len()];
        for (firsts, all) in firsts.iter_mut().zip(&by_last) {
            firsts.extend(all.iter().map(|each| each.first));
            firsts.sort_unstable();
            firsts.dedup();
        }
        Self { machine, by_last, firsts }
    }

    /// Whether some instruction stands for two, of which this is the second.
    pub fn may_fuse(&self, last: Opcode) -> bool {
        matches!(self.firsts[usize::from(last.0)][..], [.., Some(_)])
    }

    /// Whether some instruction stands for two with these opcodes.
    #[inline]
    pub fn may_join(&self, first: Opcode, last: Opcode) -> bool {
        self.firsts[usize::from(last.0)].contains(&Some(first))
    }

    /// Whether some instruction stands for this one alone.
    pub fn may_halve(&self, opcode: Opcode) -> bool {
        matches!(self.firsts[usize::from(opcode.0)][..], [None, ..])
    }

    /// The next instruction that stands for just these members, of which there is at least one, and how many operands
    /// it has in `room`. `tried` counts the candidates so far.
    pub fn next(
        &self,
        members: &[Borrowed<'_>],
        tried: &mut usize,
        room: &mut [Operand; MAX_OPERANDS],
    ) -> Option<(Opcode, usize)> {
        let first = (members.len() > 1).then(|| members[0].opcode);
        for each in &self.by_last[usize::from(members[members.len() - 1].opcode.0)][*tried..] {
            *tried += 1;
            if each.first == first
                && let Some(count) = self.bind(each, members, room)
            {
                return Some((each.opcode, count));
            }
        }
        None
    }

    /// Finds the operands for which a substitute gives some members, which have the opcodes of its lines.
    #[inline]
    fn bind(&self, substitute: &Substitute<'_>, members: &[Borrowed<'_>], room: &mut [Operand]) -> Option<usize> {
        let Substitute { opcode, case, .. } = *substitute;
        let registers = self.machine.registers;
        let infos = self.machine.instruction(opcode).operands;
        let operands = room.get_mut(..infos.len())?;
        operands.fill(Operand::None);
        for (line, member) in case.body.iter().zip(members) {
            let Statement::Inst(_, terms) = *line else { return None };
            for (term, &given) in terms.iter().zip(member.operands) {
                if let Term::Input(index) = *term
                    && operands[usize::from(index)] == Operand::None
                {
                    operands[usize::from(index)] = given;
                } else if term.evaluate(operands, registers) != given {
                    return None;
                }
            }
        }
        let are_taken = infos.iter().zip(&*operands).all(|(info, &operand)| takes(self.machine, info, operand));
        (are_taken && case.when.holds(operands, registers)).then_some(infos.len())
    }
}

/// Whether an operand is of the right kind. Its encoding is the judge of a number.
#[inline]
pub(super) fn takes(machine: &Machine<'_>, info: &OperandInfo<'_>, operand: Operand) -> bool {
    match (info.kind, operand) {
        (OperandKind::Reg(_, Constraint::Class(class)), Operand::Reg(reg)) => {
            machine.language.classes[usize::from(class.0)].contains(reg)
        }
        (OperandKind::Reg(_, Constraint::Fixed(fixed)), Operand::Reg(reg)) => reg == fixed,
        (OperandKind::Imm(_), Operand::Imm(_) | Operand::Symbol(..)) => true,
        (OperandKind::Label(_), Operand::Label(..)) => true,
        _ => false,
    }
}
