//! What each register holds at one point of the walk.

use super::occupancy::each_unit;
use crate::mir::VReg;
use crate::tables::{Reg, Tables, Units};
use tablesmith_mc::id::IdVec;

/// A value in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resident {
    pub vreg: VReg,
    pub reg: Reg,
    /// Its slot holds it too, or it can be made again.
    pub is_saved: bool,
    pub next_use: u32,
}

pub(super) type Residents = smallvec::SmallVec<[Resident; 16]>;

pub(super) struct Registers {
    pub occupied: Units,
    /// For each occupied unit, the register that covers it.
    covering: [Reg; Units::BITS as usize],
    residents: [Resident; 256],
    locations: IdVec<VReg, Option<Reg>>,
}

impl Default for Registers {
    fn default() -> Self {
        let nobody = Resident { vreg: VReg(0), reg: Reg(0), is_saved: false, next_use: 0 };
        Self {
            occupied: 0,
            covering: [Reg(0); Units::BITS as usize],
            residents: [nobody; 256],
            locations: IdVec::default(),
        }
    }
}

impl Registers {
    pub fn reset(&mut self, vregs: usize) {
        self.occupied = 0;
        self.locations.reset(vregs, None);
    }

    #[inline]
    pub fn location(&self, vreg: VReg) -> Option<Reg> {
        self.locations[vreg]
    }

    #[inline]
    pub fn resident(&mut self, reg: Reg) -> &mut Resident {
        &mut self.residents[usize::from(reg.0)]
    }

    #[inline]
    pub fn insert(&mut self, resident: Resident, target: &Tables) {
        let units = target.units(resident.reg);
        self.occupied |= units;
        each_unit(units).for_each(|unit| self.covering[unit] = resident.reg);
        self.residents[usize::from(resident.reg.0)] = resident;
        self.locations[resident.vreg] = Some(resident.reg);
    }

    #[inline]
    pub fn remove(&mut self, vreg: VReg, target: &Tables) {
        if let Some(reg) = self.locations[vreg].take() {
            self.occupied &= !target.units(reg);
        }
    }

    /// The values that are wholly or partly in these units.
    #[inline]
    pub fn within<'a>(&'a self, units: Units, target: &'a Tables) -> impl Iterator<Item = Resident> + 'a {
        let mut left = self.occupied & units;
        std::iter::from_fn(move || {
            let reg = self.covering[each_unit(left).next()?];
            left &= !target.units(reg);
            Some(self.residents[usize::from(reg.0)])
        })
    }

    /// Empties all registers, and appends what they held to `saved`.
    pub fn drain(&mut self, target: &Tables, saved: &mut Vec<Resident>) {
        let start = saved.len();
        saved.extend(self.within(Units::MAX, target));
        saved[start..].iter().for_each(|resident| self.locations[resident.vreg] = None);
        self.occupied = 0;
    }
}
