//! How the checker follows parked values, without carrying a fact about each through every block.
//!
//! It proves that such a value is in its slot when its own block is left, and that nothing else writes there. Since
//! that block comes before every use, the slot may then be taken to hold it wherever an instruction names the slot.

use super::facts::{Facts, Place};
use super::lives::{Kind, Lives};
use super::spills::Spills;
use crate::ir::{BlockId, SlotId};
use crate::mir::{Operand, VReg};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Lodger {
    vreg: VReg,
    slot: SlotId,
    defined_in: BlockId,
}

#[derive(Default)]
pub(super) struct Parked {
    by_slot: FxHashMap<SlotId, Lodger>,
    by_block: FxHashMap<BlockId, Vec<Lodger>>,
}

impl Parked {
    pub fn of(lives: &Lives, spills: &Spills) -> Self {
        let mut parked = Self::default();
        for vreg in lives.all.ids().filter(|&vreg| lives.all[vreg].kind == Kind::Parked) {
            // Without a slot it is found nowhere, which its first use will show.
            let Some(slot) = spills.slot(vreg) else { continue };
            let lodger = Lodger { vreg, slot, defined_in: lives.all[vreg].block };
            parked.by_slot.insert(slot, lodger);
            parked.by_block.entry(lodger.defined_in).or_default().push(lodger);
        }
        parked
    }

    /// The facts that some operands may rely on and must leave true, outside the blocks that define their values.
    pub fn named_by(&self, operands: &[Operand], own: [BlockId; 2]) -> Vec<(Place, VReg)> {
        let lodgers = operands.iter().filter_map(|operand| match operand {
            Operand::Slot(slot, _) => self.by_slot.get(slot),
            _ => None,
        });
        lodgers.filter(|each| !own.contains(&each.defined_in)).map(|each| (Place::Slot(each.slot), each.vreg)).collect()
    }

    /// That each value of a block is in its slot.
    pub fn defined_in(&self, block: BlockId) -> impl Iterator<Item = (Place, VReg)> {
        self.by_block.get(&block).into_iter().flatten().map(|each| (Place::Slot(each.slot), each.vreg))
    }

    /// A value of a block that is not in its slot.
    pub fn missing(&self, block: BlockId, facts: &Facts) -> Option<VReg> {
        self.defined_in(block).find(|&(place, vreg)| !facts.finds(place, vreg)).map(|(_, vreg)| vreg)
    }
}
