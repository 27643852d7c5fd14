//! What the walk tells a function's trace: where the values are as each block starts.

use super::walk::{Join, Walk};
use crate::mir::trace::{Action, Place};

impl Walk<'_> {
    /// Notes what the registers hold as the current block starts.
    pub fn trace_registers(&mut self) {
        let params = self.function.blocks[self.block].params;
        for resident in self.registers.all(self.file) {
            let place = Place::Reg(resident.reg);
            let action = if self.function.values[params.range()].contains(&resident.vreg) {
                Action::Defines(resident.vreg, place)
            } else if self.is_defined(resident.vreg) && self.target.scheduling.is_none() {
                // A scheduler may give the register to something else, if the value is in its slot too.
                Action::Finds(resident.vreg, place)
            } else {
                continue;
            };
            self.function.trace.entries.push((self.block, action));
        }
    }

    /// Notes the parameters that arrive in their slots, once the edges are connected.
    pub fn trace_slots(&mut self) {
        for &Join { block, .. } in &self.boundaries.joins {
            for index in self.function.blocks[block].params.range() {
                let param = self.function.values[index];
                let value = &self.registers.values[param];
                if value.defined_in.is_none()
                    && !self.survey.lives.is_dead_param(param)
                    && let Some(slot) = self.spills.slot(value.root)
                {
                    let size = self.target.class(self.function.vregs[param].class).size;
                    self.function.trace.entries.push((block, Action::Defines(param, Place::Slot(slot, size))));
                }
            }
        }
    }
}
