//! The walk, between blocks: what the registers hold on entry, and the moves on each edge.
//!
//! A block may start with any values in any registers, since its edges are made to fit once all blocks are walked.

use super::boundaries::Tally;
use super::liveness::{LiveIn, is_defined};
use super::moves::{Move, Moves, Place};
use super::position::{Segment, block_end, block_start};
use super::registers::{Resident, Residents};
use super::walk::Walk;
use crate::ir::BlockId;
use crate::mir::{Edge, Exit, VReg};
use crate::tables::Reg;
use tablesmith_mc::id::List;

/// Where edges join, a value starts in a register if it comes in one at least this share of the time. The other
/// edges must load it, so they should be the rarer.
const MAJORITY: f32 = 0.5;

/// A cycle that calls more than once in so many turns is no place for a value that it does not use, if calls destroy
/// that value's home. The value would be loaded again after each call, for nothing.
const TURNS_PER_CALL: f32 = 32.0;

/// How many blocks count as the start of a function, where tests that return at once are to be expected.
const EARLY_BLOCKS: u32 = 3;

impl Walk<'_> {
    /// Fills the registers for the start of a block. They must be empty.
    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        self.frequency = self.function.blocks[block].frequency;
        self.position = block_start(self.function, block);
        self.switch_loop_homes();
        self.mark_live_in(block);
        match *self.liveness.edges_into.of(block) {
            [] => {}
            [only] if self.function.blocks[block].params.is_empty() => self.take_over(self.function.edges[only].from),
            _ => self.merge(),
        }
    }

    /// Notes what the registers hold at the end of the current block, and empties them.
    pub fn leave(&mut self) {
        self.boundaries.exits[self.block] = self.registers.drain(self.target, &mut self.boundaries.residents);
    }

    /// Ends the homes of a loop that has just been left, and starts those of one that the current block heads.
    fn switch_loop_homes(&mut self) {
        let Self { boundaries, plan, .. } = self;
        if boundaries.after_loop == Some(self.block) {
            for home in &plan.loop_homes[boundaries.loop_homes.range()] {
                plan.homes[home.vreg] = None;
            }
            boundaries.loop_homes.start = boundaries.loop_homes.end;
            boundaries.after_loop = None;
        }
        while let Some(home) = plan.loop_homes.get(boundaries.loop_homes.end as usize)
            && home.header == self.block
        {
            plan.homes[home.vreg] = Some(home.reg);
            boundaries.loop_homes.end += 1;
            boundaries.after_loop = self.function.blocks[self.block].heads.map(|(after, _)| after);
        }
    }

    fn mark_live_in(&mut self, block: BlockId) {
        for &LiveIn { vreg, next_use } in self.liveness.live_in.of(block) {
            self.boundaries.tallies[vreg] = Tally { live_into: block, next_use, ..Tally::UNSEEN };
        }
    }

    /// Whether a value may be wanted in the block that was marked last. A constant may be wanted anywhere.
    #[inline]
    fn may_be_used_in(&self, vreg: VReg, block: BlockId) -> bool {
        self.boundaries.tallies[vreg].live_into == block || !is_defined(self.function, vreg)
    }

    /// Starts as the only predecessor ends, so that the edge needs no moves.
    fn take_over(&mut self, predecessor: BlockId) {
        for &resident in &self.boundaries.residents[self.boundaries.exits[predecessor].range()] {
            if self.may_be_used_in(resident.vreg, self.block) {
                let next_use = self.boundaries.tallies[resident.vreg].next_use;
                self.registers.insert(Resident { next_use, ..resident }, self.target);
            }
        }
    }

    /// Chooses the registers for a block that has parameters, or that several edges lead to.
    fn merge(&mut self) {
        let params = self.function.blocks[self.block].params;
        let edges = self.liveness.edges_into.of(self.block);
        let mut walked = 0;
        let mut frequency = 0.0;
        self.boundaries.arriving.clear();
        for &edge in edges {
            let edge = self.function.edges[edge];
            if edge.from < self.block {
                walked += 1;
                frequency += edge.frequency;
                self.tally(&edge);
            }
        }
        for index in params.range() {
            let param = self.function.values[index];
            self.admit(param, self.plan.homes[param], false, self.position);
            self.after_definition(param, false);
        }
        if walked < edges.len() {
            self.enter_cycle();
        } else {
            self.admit_majority(walked, frequency);
        }
        let entry = List::append(&mut self.boundaries.residents, self.registers.all(self.target));
        self.boundaries.entries[self.block] = Some(entry);
        // A parameter that nothing reads gives up its register at once.
        for &param in &self.function.values[params.range()] {
            if self.liveness.is_dead_param(param) {
                self.registers.remove(param, self.target);
            }
        }
    }

    /// Counts the values that an edge brings in registers.
    fn tally(&mut self, edge: &Edge) {
        let boundaries = &mut *self.boundaries;
        for resident in &boundaries.residents[boundaries.exits[edge.from].range()] {
            let tally = &mut boundaries.tallies[resident.vreg];
            if tally.live_into != edge.to {
                if is_defined(self.function, resident.vreg) {
                    continue;
                }
                *tally = Tally { live_into: edge.to, ..Tally::UNSEEN };
            }
            if tally.reg.is_none() {
                boundaries.arriving.push(resident.vreg);
            }
            tally.count(resident, edge.frequency);
        }
    }

    /// Starts a value in a register, if there is one, and it is vacant, and the value has none yet.
    #[inline]
    fn admit(&mut self, vreg: VReg, reg: Option<Reg>, is_saved: bool, next_use: u32) {
        if let Some(reg) = reg
            && self.is_vacant(reg)
            && self.registers.location(vreg).is_none()
        {
            self.registers.insert(Resident { vreg, reg, is_saved, next_use }, self.target);
        }
    }

    /// Admits the values that mostly come in registers, along so many edges that together run so often.
    ///
    /// Those that the edges disagree about go home, and choose first. The others stay where they are, if they can.
    fn admit_majority(&mut self, edges: usize, frequency: f32) {
        for unanimous in [false, true] {
            for index in 0..self.boundaries.arriving.len() {
                let vreg = self.boundaries.arriving[index];
                let tally = self.boundaries.tallies[vreg];
                if (tally.agreeing as usize == edges) == unanimous && tally.frequency >= MAJORITY * frequency {
                    if unanimous {
                        self.admit(vreg, tally.reg, tally.is_saved, tally.next_use);
                    }
                    self.admit(vreg, self.plan.homes[vreg], tally.is_saved, tally.next_use);
                }
            }
        }
    }

    /// At the head of a cycle, values start at home, but for those that would only be in the way.
    fn enter_cycle(&mut self) {
        let end = match self.function.blocks[self.block].heads {
            Some((after, _)) => block_start(self.function, after),
            None => self.boundaries.end,
        };
        let calls = self.plan.calls_within(&[Segment { start: self.position, end }]);
        let clobbered = if calls > self.frequency / TURNS_PER_CALL { self.plan.call_clobbers } else { 0 };
        for &LiveIn { vreg, next_use } in self.liveness.live_in.of(self.block) {
            let Some(home) = self.plan.homes[vreg] else { continue };
            let tally = self.boundaries.tallies[vreg];
            let passes_for_free = tally.reg.is_some() && self.target.units(home) & clobbered == 0;
            if next_use < end || passes_for_free {
                self.admit(vreg, Some(home), tally.is_saved, next_use);
            }
        }
        // This is what hoists constants: the edges into the loop will make them.
        for index in self.boundaries.loop_homes.range() {
            let home = self.plan.loop_homes[index];
            if !is_defined(self.function, home.vreg) {
                self.admit(home.vreg, Some(home.reg), true, self.position);
            }
        }
    }

    /// Sends values home before control forks, so that each way need not do it for itself.
    ///
    /// At the start of the function, arguments stay out of callee-saved homes: a way that returns early then needs no
    /// prologue.
    pub fn before_branch(&mut self) {
        let data = &self.function.blocks[self.block];
        let forks = data.exit != Exit::Jump && !data.edges.is_empty();
        let so_far = Segment { start: 0, end: self.position };
        if !forks || self.block.0 < EARLY_BLOCKS && self.plan.calls_within(&[so_far]) == 0.0 {
            return;
        }
        let is_stray = |resident: &Resident| {
            resident.next_use != self.position
                && self.plan.homes[resident.vreg].is_some_and(|home| home != resident.reg)
        };
        let strays: Residents = self.registers.all(self.target).filter(is_stray).collect();
        for stray in strays {
            if let Some(home) = self.plan.homes[stray.vreg]
                && self.is_vacant(home)
            {
                self.bring(stray.vreg, home, stray.next_use);
            }
        }
    }

    /// Makes the two ends of each edge agree. An edge that needs moves gets a block for them.
    pub fn connect_edges(&mut self) {
        for block in self.function.blocks.ids() {
            let Some(entry) = self.boundaries.entries[block] else { continue };
            let entry = Residents::from_slice(&self.boundaries.residents[entry.range()]);
            self.mark_live_in(block);
            for &edge in self.liveness.edges_into.of(block) {
                let start = self.output.len();
                self.connect(self.function.edges[edge], &entry);
                if self.output.len() > start {
                    self.function.split_edge(edge, List::new(start, self.output.len()));
                }
            }
        }
    }

    /// Writes what must happen on an edge for the registers to hold `entry`, and the slots all else that is live.
    fn connect(&mut self, edge: Edge, entry: &[Resident]) {
        self.at = self.function.blocks[edge.from].ends_at;
        self.frequency = edge.frequency;
        self.resume_from(&edge, entry);
        let mut moves = Moves::new();
        self.pass_arguments(&edge, entry, &mut moves);
        for &Resident { vreg, reg, .. } in entry {
            if self.may_be_used_in(vreg, edge.to) {
                moves.push(Move { vreg, from: self.place_of(vreg), to: Place::Reg(reg) });
            }
        }
        self.parallel_move(&mut moves, 0);
        for resident in &self.boundaries.residents[self.boundaries.exits[edge.from].range()] {
            self.registers.remove(resident.vreg, self.target);
        }
    }

    /// Fills the registers as an edge finds them, and stores the values that its destination expects in their slots.
    fn resume_from(&mut self, edge: &Edge, entry: &[Resident]) {
        for index in self.boundaries.exits[edge.from].range() {
            let mut resident = self.boundaries.residents[index];
            if !resident.is_saved
                && self.boundaries.tallies[resident.vreg].live_into == edge.to
                && find(entry, resident.vreg).is_none_or(|wanted| wanted.is_saved)
            {
                self.save(resident);
                resident.is_saved = true;
            }
            self.registers.insert(resident, self.target);
        }
    }

    /// Adds the moves from an edge's arguments to the parameters of its destination.
    fn pass_arguments(&mut self, edge: &Edge, entry: &[Resident], moves: &mut Moves) {
        for (arg, param) in edge.args.range().zip(self.function.blocks[edge.to].params.range()) {
            let vreg = self.function.values[arg];
            let param = self.function.values[param];
            if self.liveness.is_dead_param(param) {
                continue;
            }
            let to = match find(entry, param) {
                Some(resident) => Place::Reg(resident.reg),
                None => Place::Slot(self.slot_of(param)),
            };
            match (self.place_of(vreg), to) {
                // The parameter's slot is the argument's own, which may hold it already.
                (Place::Reg(reg), Place::Slot(_)) if self.webs.root(vreg) == self.webs.root(param) => {
                    let resident = *self.registers.resident(reg);
                    self.save(resident);
                }
                (from, _) => moves.push(Move { vreg, from, to }),
            }
            // The slot is written here, so it must share memory with nothing that is read here.
            if let Place::Slot(slot) = to
                && let Some((first, last)) = self.function.slots[slot].live
            {
                let here = block_end(self.function, edge.from) - 1;
                self.function.slots[slot].live = Some((first.min(here), last.max(here)));
            }
        }
    }
}

fn find(residents: &[Resident], vreg: VReg) -> Option<&Resident> {
    residents.iter().find(|resident| resident.vreg == vreg)
}
