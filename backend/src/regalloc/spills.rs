//! The slots of values, and the account of their stores.
//!
//! The walk stores a value *late*: where it loses its register. Afterwards, where those stores would run more often
//! than the value's definition, one *early* store at the definition replaces them.

use super::lives::Lives;
use super::registers::Registers;
use crate::ir::{BlockId, SlotId};
use crate::mir::{Function, VReg};
use crate::tables::Reg;
use tablesmith_mc::id::{Id, IdVec};

/// Fewer stores are worth a little time, so the cost of a value's late stores counts once for each of them. This
/// limit keeps many cold stores from moving to a hot definition.
const MAX_SIZE_FACTOR: f32 = 4.0;

/// A store right after a value's definition. They sort into the order of the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EarlyStore {
    pub block: BlockId,
    /// The index in the output before which it goes.
    pub index: u32,
    pub vreg: VReg,
    pub reg: Reg,
}

#[derive(Clone, Copy)]
struct LateStore {
    vreg: VReg,
    /// Its index in the output.
    index: u32,
    frequency: f32,
}

#[derive(Default)]
pub(super) struct Spills {
    /// For each root, the slot of its web. Empty until one is needed.
    slots: IdVec<VReg, Option<SlotId>>,
    late: Vec<LateStore>,
    /// What [`Self::choose_early_stores`] has chosen: the stores to add, and the indexes of those to drop.
    /// Each list is in order.
    pub early: Vec<EarlyStore>,
    pub dropped: Vec<u32>,
}

impl Spills {
    pub fn reset(&mut self) {
        self.slots.clear();
        self.late.clear();
        self.early.clear();
        self.dropped.clear();
    }

    /// The slot of a web, if it has one yet.
    #[inline]
    pub fn slot(&self, root: VReg) -> Option<SlotId> {
        *self.slots.get(root.index())?
    }

    pub fn set_slot(&mut self, root: VReg, slot: SlotId, vregs: usize) {
        self.slots.resize(vregs, None);
        self.slots[root] = Some(slot);
    }

    /// Notes that the output's instruction `index` stores a value.
    pub fn note_late_store(&mut self, vreg: VReg, index: usize, frequency: f32) {
        self.late.push(LateStore { vreg, index: index as u32, frequency });
    }

    /// Decides which values are better stored at their definitions.
    pub fn choose_early_stores(&mut self, function: &Function, lives: &Lives, registers: &Registers) {
        self.late.sort_unstable_by_key(|store| (store.vreg, store.index));
        for stores in self.late.chunk_by(|a, b| a.vreg == b.vreg) {
            let vreg = stores[0].vreg;
            let value = &registers.values[vreg];
            let Some(reg) = value.defined_in else { continue };
            let block = lives.all[vreg].block;
            let frequency: f32 = stores.iter().map(|store| store.frequency).sum();
            if frequency * (stores.len() as f32).min(MAX_SIZE_FACTOR) > function.blocks[block].frequency {
                self.dropped.extend(stores.iter().map(|store| store.index));
                self.early.push(EarlyStore { block, index: value.defined_before, vreg, reg });
            }
        }
        self.early.sort_unstable();
        self.dropped.sort_unstable();
    }
}
