//! The walk's stores of values into their slots.

use super::registers::Resident;
use super::spills::spill_slot;
use super::walk::Walk;
use crate::ir::SlotId;
use crate::mir::{MachineOp, Operand, VReg};
use crate::tables::{ClassId, Reg};
use tablesmith_mc::id::List;

impl Walk<'_> {
    /// The slot of a value's web, which is made when it is first asked for.
    pub fn slot_of(&mut self, vreg: VReg) -> SlotId {
        let root = self.webs.root(vreg);
        if let Some(slot) = *self.spills.slot(root) {
            return slot;
        }
        let segments = self.webs.segments(root);
        let live = match (segments.first(), segments.last()) {
            // After a second return from `setjmp`, a slot may be read beyond the end of its web.
            (Some(first), Some(last)) if !self.function.traits.calls_returns_twice => Some((first.start, last.end)),
            _ => None,
        };
        let slot = spill_slot(self.function, self.target, self.function.vregs[vreg].class, live);
        *self.spills.slot(root) = Some(slot);
        slot
    }

    /// A new slot that belongs to no web, and shares memory with nothing.
    pub fn temporary_slot(&mut self, class: ClassId) -> SlotId {
        spill_slot(self.function, self.target, class, None)
    }

    /// Makes sure that a value's slot holds it. The caller marks it as saved, or frees its register.
    pub fn save(&mut self, resident: Resident) {
        if !resident.is_saved {
            self.spills.note_late_store(resident.vreg, self.output.len(), self.frequency);
            self.store(resident.vreg, resident.reg);
        }
    }

    fn store(&mut self, vreg: VReg, reg: Reg) {
        let slot = self.slot_of(vreg);
        self.push(MachineOp::Spill(self.function.vregs[vreg].class), [Operand::Reg(reg), Operand::Slot(slot, 0)]);
    }

    /// Notes that the latest instruction, or the start of the block, has defined a value.
    #[inline]
    pub fn after_definition(&mut self, vreg: VReg, is_dead: bool) {
        let Some(reg) = self.registers.location(vreg) else { return };
        self.spills.note_definition(vreg, reg, self.block, self.output.len());
        if self.lives_in_memory(vreg) {
            // `InMemory` promises this store even for a dead value: it may be what empties the register.
            self.store(vreg, reg);
            self.registers.remove(vreg, self.target);
        } else if is_dead {
            self.registers.remove(vreg, self.target);
        }
    }

    /// Rewrites the allocated function, so that values are stored at their definitions where that is cheaper.
    pub fn hoist_stores(&mut self) {
        self.spills.choose_early_stores(self.function);
        if self.spills.dropped.is_empty() {
            return;
        }
        // Blocks are in the order of their instructions, so each list is read once from its start.
        let mut next_early = 0;
        let mut next_dropped = 0;
        self.output.clear();
        for block in self.function.blocks.ids() {
            let start = self.output.len();
            let insts = self.function.blocks[block].insts;
            self.at =
                self.function.insts_of(block).first().map_or(self.function.blocks[block].ends_at, |first| first.at);
            // A store may also follow the block's last instruction.
            for index in insts.start..insts.end + 1 {
                while let Some(&early) = self.spills.early.get(next_early)
                    && early.block == block
                    && early.index == index
                {
                    self.store(early.vreg, early.reg);
                    next_early += 1;
                }
                if index == insts.end {
                    break;
                }
                if self.spills.dropped.get(next_dropped) == Some(&index) {
                    next_dropped += 1;
                } else {
                    let inst = (*self.function.insts)[index as usize];
                    self.at = inst.at;
                    self.output.push(inst);
                }
            }
            self.function.blocks[block].insts = List::new(start, self.output.len());
        }
        std::mem::swap(&mut *self.function.insts, self.output);
    }
}
