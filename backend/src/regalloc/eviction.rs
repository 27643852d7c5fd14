//! Finds a register for an operand, and evicts what is in it if it must.
//!
//! The operand's home is best, and is emptied if the value would have to go there later. Next is a vacant register
//! that the plan has no use for. Last is the register that is cheapest to empty.

use super::lives::Kind;
use super::position::{FAR, Segment, block_end};
use super::registers::{Resident, Value};
use super::survey::Survey;
use super::walk::Walk;
use crate::error::{Result, fail};
use crate::mir::{VReg, Virtual};
use crate::tables::{ClassId, Reg, Units};

/// How many positions ahead a register must be free of homes and calls, at most. Looking takes time in proportion,
/// and a value that is in the way later can still be moved then.
const HORIZON: u32 = 128;

// The cost of evicting a value is the product of its claim, its need of a store, and the nearness of its next use.

/// The claim of a constant, which is made again without touching memory.
const CONSTANT_CLAIM: f32 = 0.25;

/// The claim of a value that is not at home, or that dies in this block. The others are relative to it.
const GUEST_CLAIM: f32 = 1.0;

/// The claim of a value at home. The plan found it among the hottest, and later blocks will want it there.
const HOME_CLAIM: f32 = 4.0;

/// The factor for a value that its slot does not hold yet, and so costs a store as well as a load.
const UNSAVED_FACTOR: f32 = 1.5;

/// The least nearness. However far off the next use is, evicting a value costs more than taking a vacant register.
const MIN_NEARNESS: f32 = 0.01;

/// Uses beyond so many positions count as equally far. [`MIN_NEARNESS`] outweighs the distance there anyway.
const MAX_DISTANCE: u32 = 1 << 9;

/// The cost of the first use of a callee-saved register, in code that runs as often as the prologue.
///
/// The save and the restore are like a store and a distant load, so it is close to the cost of evicting an unsaved
/// guest that is not needed for long. In hotter code it counts for less.
const FIRST_USE_COST: f32 = 0.02;

/// A value that loses its register may take another's only if it is needed within so many positions.
const URGENT: u32 = 24;

/// And only if evicting it would cost this many times as much as evicting the other, since it takes a move too.
const PUSH_MARGIN: f32 = 1.5;

impl Walk<'_> {
    /// A register of the class, outside `avoid`, emptied for an operand.
    #[inline]
    pub fn free_register(&mut self, operand: Virtual, class: ClassId, avoid: Units) -> Result<Reg> {
        let is_allowed =
            |&home: &Reg| self.file.units(home) & avoid == 0 && self.target.class(class).members.contains(home);
        match self.home(operand.vreg).filter(is_allowed) {
            Some(home) if self.is_vacant(home) => Ok(home),
            home => self.make_room(operand, class, avoid, home),
        }
    }

    /// The rest of [`Self::free_register`], for an operand whose home is occupied, or that has none to use.
    fn make_room(&mut self, operand: Virtual, class: ClassId, avoid: Units, home: Option<Reg>) -> Result<Reg> {
        // A value that the instruction itself reads is not evicted for the sake of a home.
        let home = home.filter(|&home| self.file.units(home) & self.locked & self.registers.occupied == 0);
        if let Some(home) = home
            && self.needs_home(operand.vreg)
        {
            self.evict(home, avoid);
            return Ok(home);
        }
        // One that lasts until the next use is best. One that lasts for this instruction will do.
        let busy = avoid | self.registers.occupied;
        let until = if operand.dies || operand.next_use == FAR { self.position } else { operand.next_use };
        let next_point = self.position + 1;
        let mut unplanned = self.unplanned_register(operand.vreg, class, busy, until);
        if unplanned.is_none() && until > next_point {
            unplanned = self.unplanned_register(operand.vreg, class, busy, next_point);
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

    /// Whether a value would have to go home later if it does not now: for a call, a fixed operand or an edge.
    pub fn needs_home(&self, vreg: VReg) -> bool {
        let Survey { lives, demands, .. } = self.survey;
        let web = &lives.all[self.registers.values[vreg].root];
        self.outlives_block(vreg)
            || web.hint.is_some() && web.hint == self.home(vreg)
            || demands.calls_within(&[Segment { start: self.position, end: web.span.end.max(self.position + 1) }]) > 0.0
    }

    /// Whether a value's web may be live at the end of the current block, or later.
    #[inline]
    fn outlives_block(&self, vreg: VReg) -> bool {
        let web = &self.survey.lives.all[self.registers.values[vreg].root];
        web.kind == Kind::Made || web.span.end >= block_end(self.function, self.block)
    }

    /// A register that is paid for, that is no value's home from here to `until`, and that no call destroys by then.
    fn unplanned_register(&self, vreg: VReg, class: ClassId, avoid: Units, until: u32) -> Option<Reg> {
        let class = self.target.class(class);
        let mut avoid = avoid | self.reserved | !self.plan.paid_for;
        if class.units & !avoid == 0 {
            return None;
        }
        let end = until.clamp(self.position + 1, self.position + HORIZON).min(self.end);
        let ahead = Segment { start: self.position, end };
        if self.survey.demands.calls_within(&[ahead]) > 0.0 {
            avoid |= self.survey.demands.call_clobbers;
        }
        avoid |= self.plan.taken.within(ahead);
        let demanded =
            self.survey.demands.units_against(self.registers.values[vreg].root, &[ahead], &self.survey.lives);
        self.file.first_outside(class, avoid | demanded)
    }

    /// The register outside `avoid` that costs least to take. Of equals it is the first.
    fn cheapest_register(&self, class: ClassId, avoid: Units) -> Option<Reg> {
        let order = self.target.class(class).order.iter().copied();
        let allowed = order.filter(|&reg| self.file.units(reg) & (avoid | self.reserved) == 0);
        let costs = allowed.map(|reg| (self.cost_of_taking(reg), reg));
        costs.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, reg)| reg)
    }

    #[inline]
    pub fn cost_of_taking(&self, reg: Reg) -> f32 {
        let units = self.file.units(reg);
        let evictions: f32 = self.registers.within(units, self.file).map(|each| self.cost_of_evicting(each)).sum();
        let first_use = if units & !self.plan.paid_for != 0 { FIRST_USE_COST / self.frequency } else { 0.0 };
        evictions + first_use
    }

    #[inline]
    fn cost_of_evicting(&self, resident: Resident) -> f32 {
        let claim = if !self.is_defined(resident.vreg) {
            CONSTANT_CLAIM
        } else if self.home(resident.vreg) == Some(resident.reg) && self.outlives_block(resident.vreg) {
            HOME_CLAIM
        } else {
            GUEST_CLAIM
        };
        let store = if resident.is_saved { 1.0 } else { UNSAVED_FACTOR };
        // A next use that lies behind wraps round, and so counts as far.
        let next_use = self.registers.values[resident.vreg].next_use;
        let distance = next_use.wrapping_sub(self.position).min(MAX_DISTANCE) as f32;
        claim * store * (MIN_NEARNESS + 1.0 / (2.0 * distance + 1.0))
    }

    /// Empties a register for an operand. What was in it moves to no part of it, and to none of `avoid`.
    fn evict(&mut self, reg: Reg, avoid: Units) {
        let units = self.file.units(reg);
        let doomed = self.doomed;
        self.doomed |= units | avoid;
        self.rescue(units);
        self.doomed = doomed;
        self.plan.paid_for |= units;
    }

    /// Takes the values out of some registers. Those keep their bits, so the listed moves can still read them.
    #[inline]
    pub fn rescue(&mut self, mut endangered: Units) {
        while endangered & self.registers.occupied != 0
            && let Some(resident) = self.registers.next_within(&mut endangered, self.file)
        {
            self.displace(resident);
        }
    }

    /// A register for a value that must leave its own and is soon needed, taken from one that is not.
    fn push_aside(&mut self, resident: Resident) -> Option<Reg> {
        let Value { next_use, class, .. } = self.registers.values[resident.vreg];
        if next_use.wrapping_sub(self.position) > URGENT {
            return None;
        }
        let until_use = Segment { start: self.position - 1, end: next_use };
        if self.survey.demands.calls_within(&[until_use]) > 0.0 {
            return None;
        }
        let demanded = self.survey.demands.units_against(resident.vreg, &[until_use], &self.survey.lives);
        let reg = self.cheapest_register(class, self.locked | self.doomed | demanded)?;
        if PUSH_MARGIN * self.cost_of_taking(reg) >= self.cost_of_evicting(resident) {
            return None;
        }
        let mut units = self.file.units(reg);
        self.plan.paid_for |= units;
        while let Some(other) = self.registers.next_within(&mut units, self.file) {
            self.save(other.vreg);
            self.registers.remove(other.vreg, self.file);
        }
        Some(reg)
    }

    /// Empties a value's register. The value goes home, or to another register, or else to its slot.
    fn displace(&mut self, resident: Resident) {
        let vreg = resident.vreg;
        let avoid = self.registers.occupied | self.locked | self.doomed;
        let value = &self.registers.values[vreg];
        let refuge = match self.home(vreg) {
            Some(home) if self.file.units(home) & avoid == 0 && self.is_defined(vreg) => Some(home),
            // It can be dropped for nothing, and a copy might be evicted in its turn.
            _ if resident.is_saved => None,
            _ => {
                self.unplanned_register(vreg, value.class, avoid, value.next_use).or_else(|| self.push_aside(resident))
            }
        };
        match refuge {
            Some(reg) => self.bring(vreg, reg),
            None => {
                self.save(vreg);
                self.registers.remove(vreg, self.file);
            }
        }
    }
}
