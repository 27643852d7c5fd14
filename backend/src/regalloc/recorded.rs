//! The walk, at operands that a stack map describes, which may be in slots.

use super::assign::Virtuals;
use super::liveness::is_defined;
use super::moves::{Move, Moves, Place};
use super::position::DEAD;
use super::walk::Walk;
use crate::mir::{Operand, VReg, Virtual};
use crate::tables::{Constraint, Reg, Role, Units};

impl Walk<'_> {
    /// Settles the recorded operands of a call. The moves that this takes are added to `moves`, to be made together
    /// with those of the arguments.
    ///
    /// `overwritten` is what the instruction changes before the runtime looks.
    pub fn place_recorded(&mut self, operands: &mut Virtuals, overwritten: Units, moves: &mut Moves) {
        for (number, &(index, input)) in operands.iter().enumerate() {
            if input.role != Role::Use {
                continue;
            }
            let from = self.place_of(input.vreg);
            let to = match (input.constraint, from) {
                (Constraint::Class(_) | Constraint::Fixed(_) | Constraint::Tied(_), _) => continue,
                (Constraint::Anywhere, Place::Reg(reg)) if self.target.units(reg) & overwritten == 0 => from,
                (Constraint::Anywhere | Constraint::Slot, _) => self.recorded_slot(input.vreg),
                (Constraint::InPlace { registers }, _) => {
                    let (_, relocated) = operands[number + 1];
                    self.place_pointer(input, relocated.vreg, registers)
                }
            };
            self.move_recorded(Move { vreg: input.vreg, from, to }, moves);
            let operand = match to {
                Place::Reg(reg) => Operand::Reg(reg),
                Place::Slot(slot) => Operand::Slot(slot, 0),
                Place::Nowhere => Operand::None,
            };
            self.function.operands[index] = operand;
            if let Constraint::InPlace { .. } = input.constraint {
                self.function.operands[index + 1] = operand;
            }
        }
        // A result that comes back in its slot needs no register.
        operands.retain(|(index, operand)| {
            operand.role == Role::Use || !matches!(self.function.operands[*index], Operand::Slot(..))
        });
    }

    /// The slot in which the runtime finds a value. A constant has none of its own.
    fn recorded_slot(&mut self, vreg: VReg) -> Place {
        if is_defined(self.function, vreg) {
            Place::Slot(self.slot_of(vreg))
        } else {
            Place::Slot(self.temporary_slot(self.function.vregs[vreg].class))
        }
    }

    /// The place of a pointer that a collector may change, where it is then the value `relocated`.
    fn place_pointer(&mut self, input: Virtual, relocated: VReg, may_use_register: bool) -> Place {
        if may_use_register && let Some(reg) = self.lasting_register(input, relocated) {
            self.plan.paid_for |= self.target.units(reg);
            Place::Reg(reg)
        } else if self.webs.root(input.vreg) != self.webs.root(relocated) {
            Place::Slot(self.slot_of(relocated))
        } else {
            self.recorded_slot(input.vreg)
        }
    }

    /// A register that the call preserves, and that holds nothing else of use afterwards.
    fn lasting_register(&self, input: Virtual, relocated: VReg) -> Option<Reg> {
        let avoid = self.doomed | self.reserved;
        if let Some(own) = self.registers.location(input.vreg)
            && input.next_use == DEAD
            && self.target.units(own) & avoid == 0
        {
            return Some(own);
        }
        let avoid = avoid | self.locked | self.registers.occupied;
        let order = self.target.class(self.function.vregs[relocated].class).order;
        self.plan.homes[relocated].iter().chain(order).copied().find(|&reg| self.target.units(reg) & avoid == 0)
    }

    /// Adds a move to the list. One into the value's own slot is made at once, as a store that may be hoisted.
    fn move_recorded(&mut self, step: Move, moves: &mut Moves) {
        if let (Place::Reg(reg), Place::Slot(slot)) = (step.from, step.to)
            && is_defined(self.function, step.vreg)
            && slot == self.slot_of(step.vreg)
        {
            let resident = *self.registers.resident(reg);
            self.save(resident);
            self.registers.resident(reg).is_saved = true;
        } else {
            moves.push(step);
        }
        self.locked |= self.units_at(step.from) | self.units_at(step.to);
    }
}
