//! What each register holds at one point of the walk.

use super::occupancy::each_unit;
use crate::mir::VReg;
use crate::tables::{Reg, Tables, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::{IdVec, List};

/// As many as a [`Reg`] can name, so that indexing by one needs no check.
const REGISTERS: usize = 1 << u8::BITS;

/// A value in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resident {
    pub vreg: VReg,
    pub reg: Reg,
    /// Its slot holds it too, or it can be made again.
    pub is_saved: bool,
    pub next_use: u32,
}

pub(super) type Residents = SmallVec<[Resident; 16]>;

/// Maps registers to values and back. No two residents share a unit, and no value is in two registers.
pub(super) struct Registers {
    pub occupied: Units,
    /// For each occupied unit, the register that covers it.
    covering: [Reg; Units::BITS as usize],
    /// For each register that holds a value, that value. The other entries are stale.
    residents: [Resident; REGISTERS],
    locations: IdVec<VReg, Option<Reg>>,
}

impl Default for Registers {
    fn default() -> Self {
        let nobody = Resident { vreg: VReg(0), reg: Reg(0), is_saved: false, next_use: 0 };
        Self {
            occupied: 0,
            covering: [Reg(0); Units::BITS as usize],
            residents: [nobody; REGISTERS],
            locations: IdVec::default(),
        }
    }
}

impl Registers {
    /// Empties all registers, for a function with so many values.
    pub fn reset(&mut self, vregs: usize) {
        self.occupied = 0;
        self.locations.reset(vregs, None);
    }

    #[inline]
    pub fn location(&self, vreg: VReg) -> Option<Reg> {
        self.locations[vreg]
    }

    /// The value in a register that holds one.
    #[inline]
    pub fn resident(&mut self, reg: Reg) -> &mut Resident {
        &mut self.residents[usize::from(reg.0)]
    }

    /// Puts a value that is in no register into one that is free.
    #[inline]
    pub fn insert(&mut self, resident: Resident, target: &Tables) {
        let units = target.units(resident.reg);
        self.occupied |= units;
        for unit in each_unit(units) {
            self.covering[unit] = resident.reg;
        }
        self.residents[usize::from(resident.reg.0)] = resident;
        self.locations[resident.vreg] = Some(resident.reg);
    }

    /// Frees a value's register, if it has one.
    #[inline]
    pub fn remove(&mut self, vreg: VReg, target: &Tables) {
        if let Some(reg) = self.locations[vreg].take() {
            self.occupied &= !target.units(reg);
        }
    }

    /// The values that are wholly or partly in these units, from the lowest unit.
    #[inline]
    pub fn within<'a>(&'a self, units: Units, target: &'a Tables) -> impl Iterator<Item = Resident> + 'a {
        let mut left = self.occupied & units;
        std::iter::from_fn(move || {
            let reg = self.covering[each_unit(left).next()?];
            left &= !target.units(reg);
            Some(self.residents[usize::from(reg.0)])
        })
    }

    /// All values that are in registers.
    #[inline]
    pub fn all<'a>(&'a self, target: &'a Tables) -> impl Iterator<Item = Resident> + 'a {
        self.within(Units::MAX, target)
    }

    /// Empties all registers, and appends what they held to a pool.
    pub fn drain(&mut self, target: &Tables, pool: &mut Vec<Resident>) -> List {
        let held = List::append(pool, self.all(target));
        for resident in &pool[held.range()] {
            self.locations[resident.vreg] = None;
        }
        self.occupied = 0;
        held
    }
}
