//! Where each value is at one point of the walk, and what each register holds.

use super::file::RegisterFile;
use super::liveness::each_bit;
use super::lives::{Kind, Lives, NONE};
use crate::mir::VReg;
use crate::tables::{ClassId, Reg, Units};
use tablesmith_mc::id::IdVec;

/// A value in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resident {
    pub vreg: VReg,
    pub reg: Reg,
    /// Its slot holds it too, or it can be made again.
    pub is_saved: bool,
}

/// All that the walk often needs of a value, close together.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Value {
    pub reg: Option<Reg>,
    /// As in [`Resident`], while it has a register.
    pub is_saved: bool,
    pub next_use: u32,
    /// The register that its definition has put it in, and the index in the output of the instruction after that.
    pub defined_in: Option<Reg>,
    pub defined_before: u32,
    /// Where it may be in the list that the current join or edge has of values. What is there confirms it.
    pub listed: u32,
    // These are as in its `Life`.
    pub kind: Kind,
    pub class: ClassId,
    pub root: VReg,
    pub number: u32,
}

/// Maps registers to values and back. No two residents share a unit, and no value is in two registers.
pub(super) struct Registers {
    pub occupied: Units,
    /// For each occupied unit, the value that is there. The other entries are stale.
    holders: [VReg; Units::BITS as usize],
    /// Some register of several units has held a value.
    has_wide: bool,
    pub values: IdVec<VReg, Value>,
}

impl Default for Registers {
    fn default() -> Self {
        Self { occupied: 0, holders: [VReg(0); Units::BITS as usize], has_wide: false, values: IdVec::default() }
    }
}

impl Registers {
    /// Empties all registers, for a function with these values.
    pub fn reset(&mut self, lives: &Lives) {
        self.occupied = 0;
        self.has_wide = false;
        self.values.clear();
        self.values.extend(lives.all.iter().map(|life| Value {
            reg: None,
            is_saved: false,
            next_use: life.next_use,
            defined_in: None,
            defined_before: 0,
            listed: NONE,
            kind: life.kind,
            class: life.class,
            root: life.root,
            number: life.number,
        }));
    }

    #[inline]
    pub fn location(&self, vreg: VReg) -> Option<Reg> {
        self.values[vreg].reg
    }

    /// Puts a value that is in no register into one that is free.
    #[inline(always)]
    pub fn insert(&mut self, resident: Resident, file: &RegisterFile) -> &mut Value {
        let entry = file.entry(resident.reg);
        self.occupied |= entry.units;
        self.holders[usize::from(entry.lowest) % Units::BITS as usize] = resident.vreg;
        if entry.is_wide {
            self.cover(entry.units, resident.vreg);
        }
        let value = &mut self.values[resident.vreg];
        value.reg = Some(resident.reg);
        value.is_saved = resident.is_saved;
        value
    }

    #[inline(never)]
    fn cover(&mut self, mut units: Units, vreg: VReg) {
        self.has_wide = true;
        while units != 0 {
            self.holders[units.trailing_zeros() as usize] = vreg;
            units &= units - 1;
        }
    }

    /// Frees a value's register, if it has one.
    #[inline]
    pub fn remove(&mut self, vreg: VReg, file: &RegisterFile) {
        if let Some(reg) = self.values[vreg].reg.take() {
            self.occupied &= !file.units(reg);
        }
    }

    /// The value in the lowest of some units that is occupied. Its own units are taken out of them.
    #[inline]
    pub fn next_within(&self, units: &mut Units, file: &RegisterFile) -> Option<Resident> {
        *units &= self.occupied;
        let vreg = *self.holders.get(units.trailing_zeros() as usize)?;
        let Value { reg, is_saved, .. } = self.values[vreg];
        let reg = reg?;
        *units &= !file.units(reg);
        Some(Resident { vreg, reg, is_saved })
    }

    /// The values that are wholly or partly in these units, from the lowest unit.
    #[inline]
    pub fn within<'a>(&'a self, mut units: Units, file: &'a RegisterFile) -> impl Iterator<Item = Resident> + 'a {
        std::iter::from_fn(move || self.next_within(&mut units, file))
    }

    /// All values that are in registers.
    #[inline]
    pub fn all<'a>(&'a self, file: &'a RegisterFile) -> impl Iterator<Item = Resident> + 'a {
        self.within(Units::MAX, file)
    }

    /// Appends what the registers hold to a pool.
    #[inline]
    pub fn note_all(&self, pool: &mut Vec<Resident>, file: &RegisterFile) {
        if self.has_wide {
            return pool.extend(self.all(file));
        }
        let halves = [self.occupied as u64, (self.occupied >> u64::BITS) as u64];
        for (half, holders) in halves.into_iter().zip(self.holders.chunks_exact(u64::BITS as usize)) {
            for unit in each_bit(half) {
                let vreg = holders[unit];
                let value = &self.values[vreg];
                pool.push(Resident { vreg, reg: value.reg.unwrap_or_default(), is_saved: value.is_saved });
            }
        }
    }

    /// Empties all registers, which hold these.
    #[inline]
    pub fn clear(&mut self, residents: &[Resident]) {
        self.occupied = 0;
        let values = self.values.as_mut_slice();
        for resident in residents {
            values[resident.vreg.0 as usize].reg = None;
        }
    }
}
