//! The walk, at operands that a stack map describes, which may be in slots.

use super::walk::{Move, Place, Walk};
use crate::mir::{Operand, VReg, Virtual};
use crate::tables::{Constraint, Reg, Units};

impl Walk<'_> {
    /// Settles the recorded operands of a call. The moves that this takes are listed, to be made together with those
    /// of the arguments.
    ///
    /// `overwritten` is what the instruction changes before the runtime looks.
    pub fn place_recorded(&mut self, overwritten: Units) {
        for number in 0..self.inputs.len() {
            let (index, input) = self.inputs[number];
            let from = self.place_of(input.vreg);
            let to = match (input.constraint, from) {
                (Constraint::Class(_) | Constraint::Fixed(_) | Constraint::Tied(_), _) => continue,
                (Constraint::Anywhere, Place::Reg(reg)) if self.file.units(reg) & overwritten == 0 => from,
                (Constraint::Anywhere | Constraint::Slot, _) => self.recorded_slot(input.vreg),
                (Constraint::InPlace { registers }, _) => {
                    let Operand::Virtual(relocated) = self.function.operands[index + 1] else { continue };
                    self.place_pointer(input, relocated.vreg, registers)
                }
            };
            self.move_recorded(Move { vreg: input.vreg, from, to });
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
    }

    /// The slot in which the runtime finds a value. A constant has none of its own.
    fn recorded_slot(&mut self, vreg: VReg) -> Place {
        if self.is_defined(vreg) {
            Place::Slot(self.slot_of(vreg))
        } else {
            Place::Slot(self.temporary_slot(self.function.vregs[vreg].class))
        }
    }

    /// The place of a pointer that a collector may change, where it is then the value `relocated`.
    fn place_pointer(&mut self, input: Virtual, relocated: VReg, may_use_register: bool) -> Place {
        if may_use_register && let Some(reg) = self.lasting_register(input, relocated) {
            self.plan.paid_for |= self.file.units(reg);
            Place::Reg(reg)
        } else if self.registers.values[input.vreg].root != self.registers.values[relocated].root {
            Place::Slot(self.slot_of(relocated))
        } else {
            self.recorded_slot(input.vreg)
        }
    }

    /// A register that the call preserves, and that holds nothing else of use afterwards.
    fn lasting_register(&self, input: Virtual, relocated: VReg) -> Option<Reg> {
        let avoid = self.doomed | self.reserved;
        if let Some(own) = self.registers.location(input.vreg)
            && input.dies
            && self.file.units(own) & avoid == 0
        {
            return Some(own);
        }
        let avoid = avoid | self.locked | self.registers.occupied;
        let order = self.target.class(self.function.vregs[relocated].class).order;
        self.home(relocated).iter().chain(order).copied().find(|&reg| self.file.units(reg) & avoid == 0)
    }

    /// Adds a move to the list. One into the value's own slot is made at once, as a store that may be hoisted.
    #[inline]
    fn move_recorded(&mut self, step: Move) {
        if let (Place::Reg(_), Place::Slot(slot)) = (step.from, step.to)
            && self.is_defined(step.vreg)
            && slot == self.slot_of(step.vreg)
        {
            self.save(step.vreg);
        } else if step.from != step.to {
            self.moves.push(step);
        }
        self.locked |= self.units_at(step.from) | self.units_at(step.to);
    }
}
