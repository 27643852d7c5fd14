//! Finds a register for an operand, and evicts what is in it if it must.
//!
//! The operand's home is best, even if it must be emptied. Next is a vacant register that the plan has no use for.
//! Last is the register that is cheapest to empty.

use super::liveness::is_defined;
use super::position::{FAR, POINT, Segment};
use super::registers::{Resident, Residents};
use super::walk::Walk;
use crate::error::{Result, fail};
use crate::mir::Virtual;
use crate::tables::{ClassId, Reg, Units};

/// How many positions ahead a register must be free of homes and calls, at most. Looking takes time in proportion,
/// and a value that is in the way later can still be moved then.
const HORIZON: u32 = 128 * POINT;

// The cost of evicting a value is the product of its claim, its need of a store, and the nearness of its next use.

/// The claim of a constant, which is made again without touching memory.
const CONSTANT_CLAIM: f32 = 0.25;

/// The claim of a value that is not at home. The others are relative to this.
const GUEST_CLAIM: f32 = 1.0;

/// The claim of a value at home. The plan found it among the hottest, and later blocks will want it there.
const HOME_CLAIM: f32 = 4.0;

/// The factor for a value that its slot does not hold yet, and so costs a store as well as a load.
const UNSAVED_FACTOR: f32 = 1.5;

/// The least nearness. However far off the next use is, evicting a value costs more than taking a vacant register.
const MIN_NEARNESS: f32 = 0.01;

/// Uses beyond so many positions count as equally far. [`MIN_NEARNESS`] outweighs the distance there anyway.
const MAX_DISTANCE: u32 = 1 << 10;

/// The cost of the first use of a callee-saved register, in code that runs as often as the prologue.
///
/// The save and the restore are like a store and a distant load, so it is close to the cost of evicting an unsaved
/// guest that is not needed for long. In hotter code it counts for less.
const FIRST_USE_COST: f32 = 0.02;

impl Walk<'_> {
    /// A register of the class, outside `avoid`, emptied for an operand.
    #[inline]
    pub fn free_register(&mut self, operand: Virtual, class: ClassId, avoid: Units) -> Result<Reg> {
        let is_allowed =
            |&home: &Reg| self.target.units(home) & avoid == 0 && self.target.class(class).members.contains(home);
        match self.plan.homes[operand.vreg].filter(is_allowed) {
            Some(home) if self.is_vacant(home) => Ok(home),
            home => self.make_room(operand, class, avoid, home),
        }
    }

    /// The rest of [`Self::free_register`], for an operand whose home is occupied, or that has none to use.
    fn make_room(&mut self, operand: Virtual, class: ClassId, avoid: Units, home: Option<Reg>) -> Result<Reg> {
        // A value that the instruction itself reads is not evicted for the sake of a home.
        if let Some(home) = home
            && self.target.units(home) & self.locked & self.registers.occupied == 0
        {
            self.evict(home, avoid);
            return Ok(home);
        }
        // One that lasts until the next use is best. One that lasts for this instruction will do.
        let busy = avoid | self.registers.occupied;
        let until = if operand.next_use >= FAR { self.position } else { operand.next_use };
        let next_point = self.position + POINT;
        let mut unplanned = self.unplanned_register(class, busy, until);
        if unplanned.is_none() && until > next_point {
            unplanned = self.unplanned_register(class, busy, next_point);
        }
        if let Some(reg) = unplanned {
            return Ok(reg);
        }
        let Some(reg) = self.cheapest_register(class, avoid) else {
            fail!(self.at, "this needs more registers of the class `{}` than there are", self.target.class(class).name);
        };
        self.evict(reg, avoid);
        Ok(reg)
    }

    /// A register that is paid for, that is no value's home from here to `until`, and that no call destroys by then.
    fn unplanned_register(&self, class: ClassId, avoid: Units, until: u32) -> Option<Reg> {
        let class = self.target.class(class);
        let mut avoid = avoid | self.reserved | !self.plan.paid_for;
        if class.units & !avoid == 0 {
            return None;
        }
        let end = until.clamp(self.position + 1, self.position + HORIZON).min(self.boundaries.end);
        let ahead = &[Segment { start: self.position, end }];
        if self.plan.calls_within(ahead) > 0.0 {
            avoid |= self.plan.call_clobbers;
        }
        class.order.iter().copied().find(|&reg| {
            let units = self.target.units(reg);
            units & avoid == 0 && self.plan.taken.is_free(units, ahead)
        })
    }

    /// The register outside `avoid` that costs least to take. Of equals it is the first.
    fn cheapest_register(&self, class: ClassId, avoid: Units) -> Option<Reg> {
        let order = self.target.class(class).order.iter().copied();
        let allowed = order.filter(|&reg| self.target.units(reg) & (avoid | self.reserved) == 0);
        let costs = allowed.map(|reg| (self.cost_of_taking(reg), reg));
        costs.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, reg)| reg)
    }

    #[inline]
    pub fn cost_of_taking(&self, reg: Reg) -> f32 {
        let units = self.target.units(reg);
        let evictions: f32 = self.registers.within(units, self.target).map(|each| self.cost_of_evicting(each)).sum();
        let first_use = if units & !self.plan.paid_for != 0 { FIRST_USE_COST / self.frequency } else { 0.0 };
        evictions + first_use
    }

    #[inline]
    fn cost_of_evicting(&self, resident: Resident) -> f32 {
        let claim = if !is_defined(self.function, resident.vreg) {
            CONSTANT_CLAIM
        } else if self.plan.homes[resident.vreg] == Some(resident.reg) {
            HOME_CLAIM
        } else {
            GUEST_CLAIM
        };
        let store = if resident.is_saved { 1.0 } else { UNSAVED_FACTOR };
        // A next use that lies behind wraps round, and so counts as far.
        let distance = resident.next_use.wrapping_sub(self.position).min(MAX_DISTANCE) as f32;
        claim * store * (MIN_NEARNESS + 1.0 / (distance + 1.0))
    }

    /// Empties a register for an operand. What was in it moves to no part of it, and to none of `avoid`.
    fn evict(&mut self, reg: Reg, avoid: Units) {
        let units = self.target.units(reg);
        let evicted: Residents = self.registers.within(units, self.target).collect();
        let doomed = self.doomed;
        self.doomed |= units | avoid;
        for resident in evicted {
            self.displace(resident);
        }
        self.doomed = doomed;
        self.plan.paid_for |= units;
    }

    /// Empties a value's register. The value goes home, or to another register, or else to its slot.
    pub fn displace(&mut self, resident: Resident) {
        let Resident { vreg, next_use, .. } = resident;
        let avoid = self.registers.occupied | self.locked | self.doomed;
        let refuge = match self.plan.homes[vreg] {
            Some(home) if self.target.units(home) & avoid == 0 && is_defined(self.function, vreg) => Some(home),
            // It can be dropped for nothing, and a copy might be evicted in its turn.
            _ if resident.is_saved => None,
            _ => self.unplanned_register(self.function.vregs[vreg].class, avoid, next_use),
        };
        match refuge {
            Some(reg) => self.bring(vreg, reg, next_use),
            None => {
                self.save(resident);
                self.registers.remove(vreg, self.target);
            }
        }
    }
}
