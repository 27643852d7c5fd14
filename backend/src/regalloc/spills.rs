//! The slots of values, and the account of their stores.
//!
//! The walk stores a value *late*: where it loses its register. Afterwards, where those stores would run more often
//! than the value's definition, one *early* store at the definition replaces them.

use crate::ir::{BlockId, Slot, SlotId, SlotKind};
use crate::mir::{Function, VReg};
use crate::tables::{ClassId, Reg, Tables};
use tablesmith_mc::id::IdVec;

/// Fewer stores are worth a little time, so the cost of a value's late stores counts once for each of them. This
/// limit keeps many cold stores from moving to a hot definition.
const MAX_SIZE_FACTOR: f32 = 4.0;

/// Adds a slot for a value of a class. With `live`, its first and last position, it may share memory with others.
pub(super) fn spill_slot(function: &mut Function, target: &Tables, class: ClassId, live: Option<(u32, u32)>) -> SlotId {
    let size = target.class(class).size;
    let align = size.next_power_of_two().min(target.frame.alignment);
    function.slots.add(Slot { size: size.into(), align, kind: SlotKind::Spill, live, at: function.at })
}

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
    /// Its index in the output.
    index: u32,
    vreg: VReg,
}

/// Where a value is defined in a register.
#[derive(Clone, Copy)]
struct Definition {
    block: BlockId,
    /// The index in the output of the instruction after it.
    next: u32,
    reg: Reg,
}

#[derive(Clone, Copy, Default)]
struct Value {
    definition: Option<Definition>,
    /// In a root, the slot of its web, once that is needed.
    slot: Option<SlotId>,
    /// How often its late stores run, and how many they are.
    frequency: f32,
    count: u32,
}

#[derive(Default)]
pub(super) struct Spills {
    values: IdVec<VReg, Value>,
    /// In the order of the output.
    late: Vec<LateStore>,
    /// What [`Self::choose_early_stores`] has chosen: the stores to add, and the indexes of those to drop.
    /// Each list is in order.
    pub early: Vec<EarlyStore>,
    pub dropped: Vec<u32>,
}

impl Spills {
    pub fn reset(&mut self, vregs: usize) {
        self.values.reset(vregs, Value::default());
        self.late.clear();
        self.early.clear();
        self.dropped.clear();
    }

    /// The slot of a web, if it has one yet.
    #[inline]
    pub fn slot(&mut self, root: VReg) -> &mut Option<SlotId> {
        &mut self.values[root].slot
    }

    /// Notes that a value is in a register from just before the output's instruction `next`.
    #[inline]
    pub fn note_definition(&mut self, vreg: VReg, reg: Reg, block: BlockId, next: usize) {
        self.values[vreg].definition = Some(Definition { block, next: next as u32, reg });
    }

    /// Leaves a value to its late stores.
    pub fn forget_definition(&mut self, vreg: VReg) {
        self.values[vreg].definition = None;
    }

    /// Notes that the output's instruction `index` stores a value.
    pub fn note_late_store(&mut self, vreg: VReg, index: usize, frequency: f32) {
        self.late.push(LateStore { index: index as u32, vreg });
        self.values[vreg].frequency += frequency;
        self.values[vreg].count += 1;
    }

    /// Decides which values are better stored at their definitions.
    pub fn choose_early_stores(&mut self, function: &Function) {
        for &LateStore { index, vreg } in &self.late {
            let value = &self.values[vreg];
            let Some(Definition { block, next, reg }) = value.definition else { continue };
            if value.frequency * (value.count as f32).min(MAX_SIZE_FACTOR) > function.blocks[block].frequency {
                self.dropped.push(index);
                self.early.push(EarlyStore { block, index: next, vreg, reg });
            }
        }
        self.early.sort_unstable();
        self.early.dedup();
    }
}
