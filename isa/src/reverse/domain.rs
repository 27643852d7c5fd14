//! The values that each operand of an instruction may have in assembly.

use crate::immediate::Immediate;
use crate::instruction::{Constraint, OperandInfo, OperandKind};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::{Reg, RegSet};
use crate::template::Opcode;
use crate::term::Term;
use std::rc::Rc;

pub(super) struct Domain<'a> {
    pub values: Values<'a>,
    /// For a part of an address, the constants that the forms give it, those of the plainest form first.
    pub constants: Vec<Operand>,
}

pub(super) enum Values<'a> {
    /// With the number of each, in the order of those.
    Registers(RegSet, Vec<(u16, Reg)>),
    Numbers(&'a Immediate<'a>),
    /// A label in a range, or a symbol.
    Target(Option<&'a Immediate<'a>>),
    /// Whatever the operand at this index has.
    Tied(usize),
}

/// The domains of the instructions that have been asked about.
#[derive(Default)]
pub(super) struct Domains<'a>(Vec<Option<Rc<[Domain<'a>]>>>);

impl<'a> Domains<'a> {
    pub fn of(&mut self, machine: &Machine<'a>, opcode: Opcode) -> Rc<[Domain<'a>]> {
        let index = usize::from(opcode.0);
        if self.0.len() <= index {
            self.0.resize(index + 1, None);
        }
        let infos = machine.instruction(opcode).operands;
        let all = || (0..infos.len()).map(|operand| Domain::of(machine, infos, operand)).collect();
        Rc::clone(self.0[index].get_or_insert_with(all))
    }
}

impl<'a> Domain<'a> {
    fn of(machine: &Machine<'a>, infos: &[OperandInfo<'a>], index: usize) -> Self {
        let constants = constants(machine, infos, index);
        let values = match infos[index].kind {
            OperandKind::Reg(_, Constraint::Tied(result)) => Values::Tied(result.into()),
            OperandKind::Reg(_, constraint) => registers(machine, constraint, infos[index].width, &constants),
            OperandKind::Imm(range) => Values::Numbers(range),
            OperandKind::Label(range) => Values::Target(Some(range)),
            OperandKind::Symbol => Values::Target(None),
        };
        Self { values, constants }
    }

    /// Whether an operand that is no symbol is one of its values.
    pub fn has(&self, operand: Operand) -> bool {
        match (&self.values, operand) {
            (Values::Registers(set, _), Operand::Reg(reg)) => set.contains(reg),
            (Values::Numbers(range), Operand::Imm(number)) => range.accepts(number),
            (Values::Tied(_), _) => true,
            _ => self.constants.contains(&operand),
        }
    }

    /// Its value, if it has only one.
    pub fn only(&self) -> Option<Operand> {
        match &self.values {
            Values::Registers(_, all) if all.len() == 1 => Some(Operand::Reg(all[0].1)),
            Values::Numbers(range) if range.min == range.max => Some(Operand::Imm(range.min)),
            _ => None,
        }
    }
}

fn constants(machine: &Machine<'_>, infos: &[OperandInfo<'_>], index: usize) -> Vec<Operand> {
    let mut constants = Vec::new();
    for (first, info) in infos[..=index].iter().enumerate() {
        let forms = info.address.iter().flat_map(|(_, mode)| mode.forms.iter().rev());
        for part in forms.filter_map(|form| form.get(index - first)) {
            if let Term::Int(_) | Term::Reg(_) | Term::Absent = part {
                let constant = part.evaluate::<Operand>(&[], machine.registers);
                if !constants.contains(&constant) {
                    constants.push(constant);
                }
            }
        }
    }
    constants
}

fn registers<'a>(machine: &Machine<'a>, constraint: Constraint, width: u16, constants: &[Operand]) -> Values<'a> {
    let mut all = Vec::new();
    match constraint {
        Constraint::Class(class) => {
            all.extend(machine.language.classes[usize::from(class.0)].iter());
            let also = machine.language.also.iter().filter(|also| also.0 == class && also.1 == width);
            all.extend(also.flat_map(|also| also.2));
        }
        Constraint::Fixed(reg) => all.push(reg),
        _ => {}
    }
    for reg in constants.iter().filter_map(|constant| constant.reg()) {
        if !all.contains(&reg) {
            all.push(reg);
        }
    }
    let mut numbered: Vec<_> = all.iter().map(|&reg| (machine.register(reg).encoding, reg)).collect();
    numbered.sort_by_key(|entry| entry.0);
    Values::Registers(RegSet::of(&all), numbered)
}
