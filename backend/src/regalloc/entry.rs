//! The walk, at the start and the end of a block: what the registers hold there.
//!
//! A block may start with any values in any registers, since its edges are made to fit once all blocks are walked.

use super::lives::Kind;
use super::position::{Segment, block_start};
use super::registers::Resident;
use super::walk::{Join, Tally, Walk};
use crate::ir::BlockId;
use crate::mir::{Exit, VReg};
use crate::tables::Reg;
use tablesmith_mc::id::List;

/// Where edges join, a value starts in a register if it comes in one at least this share of the time. The other
/// edges must load it, so they should be the rarer.
const MAJORITY: f32 = 0.5;

/// With this share, it does so even without a home, rather than be stored on each edge.
const NEARLY_ALWAYS: f32 = 0.999;

/// A cycle that calls more than once in so many turns is no place for a value that it does not use, if calls destroy
/// that value's home. The value would be loaded again after each call, for nothing.
const TURNS_PER_CALL: f32 = 32.0;

/// How many blocks count as the start of a function, where tests that return at once are to be expected.
const EARLY_BLOCKS: u32 = 3;

impl Walk<'_> {
    /// Fills the registers for the start of a block. They are as the block before has left them.
    #[inline]
    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        self.frequency = self.function.blocks[block].frequency;
        self.position = block_start(self.function, block);
        self.loop_homes.switch_to(block, self.plan);
        let mut arrivals = self.survey.arrivals.of(block);
        match (arrivals.next(), arrivals.next()) {
            (None, _) => self.forget_exit(),
            // A parked value may have to be stored on any edge.
            (Some((_, from)), None) if self.function.blocks[block].params.is_empty() && !self.liveness.has_parked => {
                self.take_over(from);
            }
            _ => self.merge(),
        }
    }

    /// Notes what the registers hold at the end of the current block.
    #[inline]
    pub fn leave(&mut self) {
        let start = self.boundaries.residents.len();
        self.registers.note_all(&mut self.boundaries.residents, self.file);
        self.boundaries.exits.push(List::new(start, self.boundaries.residents.len()));
        self.boundaries.astray.push(self.astray);
    }

    /// Empties the registers of what the latest block has left in them.
    #[inline]
    pub fn forget_exit(&mut self) {
        let latest = self.boundaries.exits.last().copied().unwrap_or_default();
        self.registers.clear(&self.boundaries.residents[latest.range()]);
        self.astray = 0;
    }

    /// Whether a value may be wanted in a register in the current block. A constant may be wanted anywhere.
    #[inline]
    fn may_be_used(&self, vreg: VReg) -> bool {
        let value = &self.registers.values[vreg];
        self.liveness.is_live_in(value.number, self.block) || value.kind == Kind::Made
    }

    /// Starts as the only predecessor ends, so that the edge needs no moves.
    #[inline]
    fn take_over(&mut self, predecessor: BlockId) {
        let is_previous = predecessor.0 + 1 == self.block.0;
        if !is_previous {
            self.forget_exit();
            self.astray = self.boundaries.astray[predecessor];
        }
        let Self { registers, liveness, file, .. } = self;
        for &resident in &self.boundaries.residents[self.boundaries.exits[predecessor].range()] {
            let value = &mut registers.values[resident.vreg];
            if liveness.is_live_in(value.number, self.block) || value.kind == Kind::Made {
                if !is_previous {
                    registers.insert(resident, file);
                }
            } else if is_previous {
                value.reg = None;
                registers.occupied &= !file.units(resident.reg);
            }
        }
    }

    /// Chooses the registers for a block that has parameters, or that several edges lead to.
    #[inline(never)]
    fn merge(&mut self) {
        self.forget_exit();
        self.boundaries.tallies.clear();
        let mut walked = 0;
        let mut frequency = 0.0;
        let mut is_cycle = false;
        for (edge, from) in self.survey.arrivals.of(self.block) {
            if from >= self.block {
                is_cycle = true;
                break;
            }
            walked += 1;
            frequency += self.function.edges[edge].frequency;
            self.tally(from, self.function.edges[edge].frequency);
        }
        for index in self.function.blocks[self.block].params.range() {
            let vreg = self.function.values[index];
            if let Some(reg) = self.home(vreg).filter(|&home| self.is_vacant(home))
                && !self.survey.lives.is_dead_param(vreg)
            {
                self.registers.insert(Resident { vreg, reg, is_saved: false }, self.file);
                self.after_definition(vreg, false);
            }
        }
        let start = self.boundaries.residents.len();
        let mut is_agreed = false;
        if is_cycle {
            self.enter_cycle();
        } else {
            is_agreed = self.admit_majority(walked, frequency) && !self.liveness.has_parked;
        }
        if is_agreed && self.function.blocks[self.block].params.is_empty() {
            self.boundaries.residents.truncate(start);
        } else {
            let entry = List::new(start, self.boundaries.residents.len());
            self.boundaries.joins.push(Join { block: self.block, entry, is_agreed });
        }
    }

    /// Counts the values that an edge brings in registers.
    #[inline]
    fn tally(&mut self, from: BlockId, frequency: f32) {
        let boundaries = &mut *self.boundaries;
        for &resident in &boundaries.residents[boundaries.exits[from].range()] {
            let index = &mut self.registers.values[resident.vreg].listed;
            match boundaries.tallies.get_mut(*index as usize).filter(|tally| tally.resident.vreg == resident.vreg) {
                Some(tally) => {
                    tally.agreeing += u32::from(tally.resident.reg == resident.reg);
                    tally.frequency += frequency;
                    tally.resident.is_saved &= resident.is_saved;
                }
                None => {
                    *index = boundaries.tallies.len() as u32;
                    boundaries.tallies.push(Tally { resident, frequency, agreeing: 1 });
                }
            }
        }
    }

    /// Starts a value that has no register yet in one, if that is vacant. Says whether it did.
    #[inline(always)]
    fn admit(&mut self, vreg: VReg, reg: Reg, is_saved: bool) -> bool {
        let is_vacant = self.is_vacant(reg);
        if is_vacant {
            self.lodge(Resident { vreg, reg, is_saved });
            self.boundaries.residents.push(Resident { vreg, reg, is_saved });
        }
        is_vacant
    }

    /// Admits the values that mostly come in registers, along so many edges that together run so often.
    ///
    /// Those that the edges disagree about go home, and choose first. The others stay where they are, if they can.
    /// It says whether no edge need move, load or store any value.
    fn admit_majority(&mut self, edges: u32, frequency: f32) -> bool {
        let mut is_agreed = true;
        let mut kept = 0;
        for index in 0..self.boundaries.tallies.len() {
            let tally = self.boundaries.tallies[index];
            let Resident { vreg, reg, is_saved } = tally.resident;
            if !self.may_be_used(vreg) {
                continue;
            } else if tally.frequency < MAJORITY * frequency {
                is_agreed &= is_saved;
                continue;
            }
            let is_unanimous = tally.agreeing == edges;
            let home = self.home(vreg).filter(|&home| !is_unanimous || home == reg);
            if home.is_some_and(|home| self.admit(vreg, home, is_saved)) {
                is_agreed &= is_unanimous;
            } else if is_unanimous || !is_saved && tally.frequency >= NEARLY_ALWAYS * frequency {
                is_agreed &= is_unanimous;
                self.boundaries.tallies[kept] = tally;
                kept += 1;
            } else {
                is_agreed &= is_saved;
            }
        }
        for index in 0..kept {
            let Resident { vreg, reg, is_saved } = self.boundaries.tallies[index].resident;
            if !self.admit(vreg, reg, is_saved) {
                is_agreed = false;
                if let Some(home) = self.home(vreg) {
                    self.admit(vreg, home, is_saved);
                }
            }
        }
        is_agreed
    }

    /// At the head of a cycle, values start at home, but for those that would only be in the way.
    fn enter_cycle(&mut self) {
        let end = match self.function.blocks[self.block].heads {
            Some((after, _)) => block_start(self.function, after),
            None => self.end,
        };
        let demands = &self.survey.demands;
        let calls = demands.calls_within(&[Segment { start: self.position, end }]);
        let clobbered = if calls > self.frequency / TURNS_PER_CALL { demands.call_clobbers } else { 0 };
        for vreg in self.liveness.live_into_cycle(self.block, self.survey) {
            let Some(home) = self.home(vreg) else { continue };
            let value = &self.registers.values[vreg];
            let tally = self.boundaries.tallies.get(value.listed as usize).filter(|tally| tally.resident.vreg == vreg);
            let passes_for_free = tally.is_some() && self.file.units(home) & clobbered == 0;
            if (self.position..end).contains(&value.next_use) || passes_for_free {
                self.admit(vreg, home, tally.is_none_or(|tally| tally.resident.is_saved));
            }
        }
        // This is what hoists constants: the edges into the loop will make them.
        for index in 0..self.loop_homes.in_force() {
            let root = self.loop_homes.changed(index);
            if let Some(home) = self.home(root)
                && !self.is_defined(root)
                && self.registers.location(root).is_none()
            {
                self.admit(root, home, true);
            }
        }
    }

    /// Sends values home before control forks, so that each way need not do it for itself.
    ///
    /// At the start of the function, arguments stay out of callee-saved homes: a way that returns early then needs no
    /// prologue.
    #[inline(never)]
    pub fn before_branch(&mut self) {
        let data = &self.function.blocks[self.block];
        let forks = data.exit != Exit::Jump && !data.edges.is_empty();
        if !forks || self.block.0 < EARLY_BLOCKS && !self.survey.demands.has_call_before(self.position) {
            return;
        }
        let mut suspects = std::mem::take(&mut self.astray);
        while let Some(Resident { vreg, reg, .. }) = self.registers.next_within(&mut suspects, self.file) {
            let Some(home) = self.home(vreg).filter(|&home| home != reg) else { continue };
            if self.is_vacant(home) && self.registers.values[vreg].next_use != self.position {
                self.bring(vreg, home);
            } else {
                self.astray |= self.file.units(reg);
            }
        }
    }
}
