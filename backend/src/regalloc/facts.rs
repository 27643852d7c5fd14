//! What the checker knows at one point: which places hold which values.

use crate::ir::SlotId;
use crate::mir::{Operand, VReg};
use crate::tables::{Reg, Tables, Units};
use std::collections::BTreeSet;

/// The queries of [`Facts`] are ranges, which rely on the order of these variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Reg(Reg),
    Slot(SlotId),
    /// Where a slot has one of the parts of the register that was stored in it.
    Part(SlotId, usize),
    /// An undefined value is wherever one looks for it.
    Everywhere,
}

impl Place {
    const FIRST: Self = Self::Reg(Reg(0));

    pub fn of(operand: Operand) -> Option<Self> {
        match operand {
            Operand::Reg(reg) => Some(Self::Reg(reg)),
            Operand::Slot(slot, _) => Some(Self::Slot(slot)),
            _ => None,
        }
    }
}

/// That a place holds a value. A value may be in many places, and a place may hold many values that are equal.
pub(super) type Fact = (Place, VReg);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts(pub BTreeSet<Fact>);

impl Facts {
    /// Whether a value has been put in a place.
    pub fn contains(&self, place: Place, vreg: VReg) -> bool {
        self.0.contains(&(place, vreg))
    }

    /// Whether a value can be read from a place, which an undefined one always can.
    pub fn finds(&self, place: Place, vreg: VReg) -> bool {
        self.contains(place, vreg) || self.contains(Place::Everywhere, vreg)
    }

    pub fn values_in(&self, place: Place) -> impl Iterator<Item = VReg> {
        self.between(place, place).map(|(_, vreg)| vreg)
    }

    /// The facts about the places from `first` to `last`.
    fn between(&self, first: Place, last: Place) -> impl Iterator<Item = Fact> {
        self.0.range((first, VReg(0))..=(last, VReg(u32::MAX))).copied()
    }

    /// What holds on both of two paths.
    pub fn meet(&self, other: &Self) -> Self {
        let holds_in_both = |&(place, vreg): &Fact| self.finds(place, vreg) && other.finds(place, vreg);
        Self(self.0.union(&other.0).copied().filter(holds_in_both).collect())
    }

    /// Forgets what is in the registers that have any of these units.
    pub fn destroy(&mut self, units: Units, target: &Tables) {
        let is_hit = |&(place, _): &Fact| matches!(place, Place::Reg(reg) if target.units(reg) & units != 0);
        let lost = self.between(Place::FIRST, Place::Reg(Reg(u8::MAX))).filter(is_hit).collect();
        self.forget(lost);
    }

    /// Makes a place hold these values and no others, and forgets what overlaps it.
    pub fn write(&mut self, place: Place, values: &[VReg], target: &Tables) {
        match place {
            Place::Reg(reg) => self.destroy(target.units(reg), target),
            Place::Slot(slot) => {
                let parts = self.between(Place::Part(slot, 0), Place::Part(slot, usize::MAX));
                let lost = parts.chain(self.between(place, place)).collect();
                self.forget(lost);
            }
            Place::Part(..) | Place::Everywhere => {}
        }
        self.0.extend(values.iter().map(|&vreg| (place, vreg)));
    }

    fn forget(&mut self, lost: Vec<Fact>) {
        for fact in &lost {
            self.0.remove(fact);
        }
    }
}
