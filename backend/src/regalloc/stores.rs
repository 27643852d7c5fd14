//! Slots, and where values are stored into them.
//!
//! The walk stores a value when it loses its register. Afterwards, where those stores would run
//! more often than the value's definition, one store at the definition replaces them.

use super::assign::Walk;
use super::registers::Resident;
use crate::ir::{BlockId, SlotId};
use crate::mir::{MachineOp, Operand, VReg};
use crate::tables::Reg;
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy)]
struct Definition {
    block: BlockId,
    /// The index in the output before which a store would go.
    index: u32,
    reg: Reg,
}

#[derive(Clone, Copy, Default)]
struct Value {
    definition: Option<Definition>,
    /// The slot of the web that it names.
    slot: Option<SlotId>,
    /// How often its late stores run, and how many they are.
    cost: f32,
    count: u32,
}

#[derive(Default)]
pub(super) struct Stores {
    values: IdVec<VReg, Value>,
    /// The index in the output of each late store, with its value.
    late: Vec<(u32, VReg)>,
}

impl Stores {
    pub fn reset(&mut self, vregs: usize) {
        self.values.reset(vregs, Value::default());
        self.late.clear();
    }
}

impl Walk<'_> {
    pub fn slot_of(&mut self, vreg: VReg) -> SlotId {
        let root = self.webs.root(vreg);
        if let Some(slot) = self.stores.values[root].slot {
            return slot;
        }
        let segments = self.webs.segments(root);
        let live = segments.first().zip(segments.last()).map(|(first, last)| (first.start, last.end));
        let slot =
            self.new_slot(self.function.vregs[vreg].class, live.filter(|_| !self.function.traits.calls_returns_twice));
        *self.stores.values[root].slot.insert(slot)
    }

    /// Makes sure that a value's slot holds it.
    pub fn save(&mut self, resident: Resident) {
        if !resident.is_saved {
            self.stores.late.push((self.output.len() as u32, resident.vreg));
            let value = &mut self.stores.values[resident.vreg];
            (value.cost, value.count) = (value.cost + self.frequency, value.count + 1);
            self.store(resident.vreg, resident.reg);
        }
    }

    fn store(&mut self, vreg: VReg, reg: Reg) {
        let slot = self.slot_of(vreg);
        self.push(MachineOp::Spill(self.function.vregs[vreg].class), [Operand::Reg(reg), Operand::Slot(slot, 0)]);
    }

    /// Notes that the latest instruction, or the start of the block, has defined a value in its register.
    #[inline]
    pub fn after_definition(&mut self, vreg: VReg, is_dead: bool) {
        let Some(reg) = self.registers.location(vreg) else { return };
        self.stores.values[vreg].definition =
            Some(Definition { block: self.block, index: self.output.len() as u32, reg });
        let in_memory = self.lives_in_memory(vreg);
        if in_memory {
            self.store(vreg, reg);
        }
        if in_memory || is_dead {
            self.registers.remove(vreg, self.target);
        }
    }

    /// Decides where each value is stored, and gives the function its new instructions.
    pub fn place_stores(&mut self) {
        let (mut dropped, mut early) = (Vec::new(), Vec::new());
        for &(index, vreg) in &self.stores.late {
            let Value { definition: Some(definition), cost, count, .. } = self.stores.values[vreg] else { continue };
            // Fewer stores are worth a little time.
            if cost * (count as f32).min(4.0) > self.function.blocks[definition.block].frequency {
                dropped.push(index as usize);
                early.push((definition.block, definition.index as usize, vreg, definition.reg));
            }
        }
        if dropped.is_empty() {
            return std::mem::swap(&mut *self.function.insts, self.output);
        }
        early.sort_unstable();
        early.dedup();
        let (mut dropped, mut early) = (dropped.into_iter().peekable(), early.into_iter().peekable());
        std::mem::swap(&mut *self.function.insts, self.output);
        self.output.clear();
        for block in self.function.blocks.ids() {
            let (start, insts) = (self.output.len(), self.function.blocks[block].insts);
            for index in insts.start as usize..=insts.end as usize {
                while let Some((.., vreg, reg)) = early.next_if(|store| (store.0, store.1) == (block, index)) {
                    self.store(vreg, reg);
                }
                if index < insts.end as usize && dropped.next_if_eq(&index).is_none() {
                    self.at = (*self.function.insts)[index].at;
                    self.output.push((*self.function.insts)[index]);
                }
            }
            self.function.blocks[block].insts = List::new(start, self.output.len());
        }
        std::mem::swap(&mut *self.function.insts, self.output);
    }
}
