//! Operands that a stack map describes, which may be in slots.

use super::assign::{Virtuals, Walk};
use super::liveness::{DEAD, is_defined};
use super::moves::{Move, Moves, Place};
use crate::mir::{Operand, VReg, Virtual};
use crate::tables::{Constraint, Reg, Role, Units};

impl Walk<'_> {
    /// Places them, but for the moves that it returns, which go with those of the arguments.
    ///
    /// `overwritten` is what the instruction changes before the runtime looks.
    pub fn place_recorded(&mut self, operands: &mut Virtuals, overwritten: Units) -> Moves {
        let mut moves = Moves::new();
        for (position, &(index, input)) in
            operands.iter().enumerate().filter(|(_, (_, operand))| operand.role == Role::Use)
        {
            let from = self.place_of(input.vreg);
            let to = match (input.constraint, from) {
                (Constraint::Anywhere, Place::Reg(reg)) if self.target.units(reg) & overwritten == 0 => from,
                (Constraint::InPlace { registers: true }, _)
                    if let Some(reg) = self.lasting_register(input, operands[position + 1].1.vreg) =>
                {
                    Place::Reg(reg)
                }
                (Constraint::InPlace { .. }, _)
                    if self.webs.root(input.vreg) != self.webs.root(operands[position + 1].1.vreg) =>
                {
                    Place::Slot(self.slot_of(operands[position + 1].1.vreg))
                }
                (Constraint::Class(_) | Constraint::Fixed(_) | Constraint::Tied(_), _) => continue,
                _ if !is_defined(self.function, input.vreg) => {
                    Place::Slot(self.new_slot(self.function.vregs[input.vreg].class, None))
                }
                _ => Place::Slot(self.slot_of(input.vreg)),
            };
            match (from, to) {
                (Place::Reg(reg), Place::Slot(slot))
                    if is_defined(self.function, input.vreg) && slot == self.slot_of(input.vreg) =>
                {
                    let resident = *self.registers.resident(reg);
                    self.save(resident);
                    self.registers.resident(reg).is_saved = true;
                }
                _ => moves.push(Move { vreg: input.vreg, from, to }),
            }
            self.locked |= self.units_at(from) | self.units_at(to);
            let count = if matches!(input.constraint, Constraint::InPlace { .. }) { 2 } else { 1 };
            self.function.operands[index..][..count].fill(match to {
                Place::Reg(reg) => Operand::Reg(reg),
                Place::Slot(slot) => Operand::Slot(slot, 0),
                Place::Nowhere => Operand::None,
            });
        }
        operands.retain(|(index, operand)| {
            operand.role == Role::Use || !matches!(self.function.operands[*index], Operand::Slot(..))
        });
        moves
    }

    /// A register that the call preserves, and that holds nothing else of use afterwards.
    fn lasting_register(&mut self, input: Virtual, result: VReg) -> Option<Reg> {
        let (target, avoid) = (self.target, self.doomed | self.reserved);
        let own =
            self.registers.location(input.vreg).filter(|&reg| input.next_use == DEAD && target.units(reg) & avoid == 0);
        let choices = self.plan.homes[result]
            .into_iter()
            .chain(target.class(self.function.vregs[result].class).order.iter().copied());
        let reg = own.or_else(|| {
            choices.into_iter().find(|&reg| target.units(reg) & (avoid | self.locked | self.registers.occupied) == 0)
        })?;
        self.plan.paid_for |= target.units(reg);
        Some(reg)
    }
}
