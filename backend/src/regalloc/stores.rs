//! The walk's stores of values into their slots.

use super::lives::Kind;
use super::registers::Resident;
use super::walk::Walk;
use crate::ir::{Slot, SlotId, SlotKind};
use crate::mir::{MachineOp, Operand, VReg};
use crate::tables::{ClassId, Reg};
use tablesmith_mc::id::List;

impl Walk<'_> {
    /// The slot of a value's web, which is made when it is first asked for.
    pub fn slot_of(&mut self, vreg: VReg) -> SlotId {
        let root = self.registers.values[vreg].root;
        if let Some(slot) = self.spills.slot(root) {
            return slot;
        }
        let life = &self.survey.lives.all[root];
        // After a second return from `setjmp`, a slot may be read beyond the end of its web.
        let is_bounded = matches!(life.kind, Kind::Local | Kind::Global) && !self.function.traits.calls_returns_twice;
        let slot = self.new_slot(life.class, is_bounded.then_some((life.span.start, life.span.end)));
        self.spills.set_slot(root, slot, self.function.vregs.len());
        slot
    }

    /// A new slot that belongs to no web, and shares memory with nothing.
    pub fn temporary_slot(&mut self, class: ClassId) -> SlotId {
        self.new_slot(class, None)
    }

    /// With `live`, its first and last position, it may share memory with others.
    fn new_slot(&mut self, class: ClassId, live: Option<(u32, u32)>) -> SlotId {
        let size = self.target.class(class).size;
        let align = size.next_power_of_two().min(self.target.frame.alignment);
        self.function.slots.add(Slot { size: size.into(), align, kind: SlotKind::Spill, live, at: self.function.at })
    }

    /// Makes sure that a value's slot holds it.
    #[inline]
    pub fn save(&mut self, vreg: VReg) {
        let value = &mut self.registers.values[vreg];
        if let Some(reg) = value.reg
            && !std::mem::replace(&mut value.is_saved, true)
        {
            self.store_late(Resident { vreg, reg, is_saved: false });
        }
    }

    /// Writes a store that one at the value's definition may yet replace.
    pub fn store_late(&mut self, resident: Resident) {
        self.spills.note_late_store(resident.vreg, self.output.len(), self.frequency);
        self.store(resident.vreg, resident.reg);
    }

    fn store(&mut self, vreg: VReg, reg: Reg) {
        let slot = self.slot_of(vreg);
        self.push(MachineOp::Spill(self.registers.values[vreg].class), [Operand::Reg(reg), Operand::Slot(slot, 0)]);
    }

    /// Notes that the latest instruction, or the start of the block, has defined a value.
    #[inline]
    pub fn after_definition(&mut self, vreg: VReg, is_dead: bool) {
        let value = &mut self.registers.values[vreg];
        let Some(reg) = value.reg else { return };
        value.defined_in = Some(reg);
        value.defined_before = self.output.len() as u32;
        if self.lives_in_memory(vreg) {
            // `InMemory` promises this store even for a dead value: it may be what empties the register.
            self.store(vreg, reg);
            self.registers.remove(vreg, self.file);
        } else if is_dead {
            self.registers.remove(vreg, self.file);
        }
    }

    /// Rewrites the allocated function, so that values are stored at their definitions where that is cheaper.
    #[inline(never)]
    pub fn hoist_stores(&mut self) {
        self.spills.choose_early_stores(self.function, &self.survey.lives, self.registers);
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
            let mut copied = insts.start;
            loop {
                // A store may also follow the block's last instruction.
                let early = self.spills.early.get(next_early).filter(|early| early.block == block).copied();
                let dropped = self.spills.dropped.get(next_dropped).map_or(insts.end, |&index| index.min(insts.end));
                let until = early.map_or(dropped, |early| early.index.min(dropped));
                self.output.extend_from_slice(&(*self.function.insts)[copied as usize..until as usize]);
                copied = until;
                if let Some(early) = early.filter(|early| early.index == until) {
                    let before = self.output[start..].last().or(self.function.insts_of(block).first());
                    self.at = before.map_or(self.function.blocks[block].ends_at, |inst| inst.at);
                    self.store(early.vreg, early.reg);
                    next_early += 1;
                } else if until < insts.end {
                    copied += 1;
                    next_dropped += 1;
                } else {
                    break;
                }
            }
            self.function.blocks[block].insts = List::new(start, self.output.len());
        }
        std::mem::swap(&mut *self.function.insts, self.output);
    }
}
