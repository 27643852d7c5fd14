//! The walk, between blocks: what the registers hold on entry, and the moves on each edge.

use super::assign::Walk;
use super::liveness::{FAR, Segment, block_start, is_defined};
use super::moves::{Move, Place};
use super::registers::{Resident, Residents};
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Exit, Function, VReg};
use crate::tables::{Reg, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::{IdVec, List};

/// What the predecessors of one block do with a value.
#[derive(Clone, Copy)]
struct Tally {
    /// The block that it is live into. For another block the rest means nothing.
    live_into: BlockId,
    next_use: u32,
    /// How often it comes in a register, and along how many edges it comes in `reg`.
    frequency: f32,
    agreeing: u32,
    reg: Option<Reg>,
    is_saved: bool,
}

const UNSEEN: Tally =
    Tally { live_into: BlockId::NONE, next_use: FAR, frequency: 0.0, agreeing: 0, reg: None, is_saved: true };

#[derive(Default)]
pub(super) struct Boundaries {
    /// The position after the last.
    pub end: u32,
    residents: Vec<Resident>,
    /// `None` for a block that takes over the registers of its only predecessor.
    entries: IdVec<BlockId, Option<List>>,
    exits: IdVec<BlockId, List>,
    tallies: IdVec<VReg, Tally>,
    /// The loop homes in force, and the block at which they end.
    loop_homes: (List, Option<BlockId>),
}

impl Boundaries {
    pub fn reset(&mut self, function: &Function) {
        self.end = block_start(function, function.blocks.next_id());
        self.residents.clear();
        self.entries.reset(function.blocks.len(), None);
        self.exits.reset(function.blocks.len(), List::default());
        self.tallies.reset(function.vregs.len(), UNSEEN);
        self.loop_homes = Default::default();
    }
}

impl Walk<'_> {
    fn mark_live_in(&mut self, block: BlockId) {
        for &(vreg, next_use) in self.liveness.live_in.of(block) {
            self.boundaries.tallies[vreg] = Tally { live_into: block, next_use, ..UNSEEN };
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        let data = self.function.blocks[block];
        (self.block, self.frequency, self.position) = (block, data.frequency, block_start(self.function, block));
        self.switch_loop_homes();
        self.mark_live_in(block);
        match *self.liveness.edges_into.of(block) {
            [] => {}
            [only] if data.params.is_empty() => {
                for index in self.boundaries.exits[self.function.edges[only].from].range() {
                    let resident = self.boundaries.residents[index];
                    let tally = self.boundaries.tallies[resident.vreg];
                    if tally.live_into == block || !is_defined(self.function, resident.vreg) {
                        self.registers.insert(Resident { next_use: tally.next_use, ..resident }, self.target);
                    }
                }
            }
            _ => self.merge(block),
        }
    }

    fn switch_loop_homes(&mut self) {
        let (homes, end) = &mut self.boundaries.loop_homes;
        if end.take_if(|end| *end == self.block).is_some() {
            self.plan.loop_homes[homes.range()].iter().for_each(|home| self.plan.homes[home.vreg] = None);
            homes.start = homes.end;
        }
        while let Some(home) = self.plan.loop_homes.get(homes.end as usize).filter(|home| home.header == self.block) {
            self.plan.homes[home.vreg] = Some(home.reg);
            (homes.end, *end) = (homes.end + 1, self.function.blocks[self.block].heads.map(|(end, _)| end));
        }
    }

    /// Puts a value in the first of these registers that is free, if any.
    fn admit(&mut self, vreg: VReg, choices: [Option<Reg>; 2], is_saved: bool, next_use: u32) {
        let free = choices.into_iter().flatten().find(|&reg| self.target.units(reg) & self.registers.occupied == 0);
        if let Some(reg) = free.filter(|_| self.registers.location(vreg).is_none()) {
            self.registers.insert(Resident { vreg, reg, is_saved, next_use }, self.target);
        }
    }

    /// Chooses the registers for a block that several edges lead to.
    fn merge(&mut self, block: BlockId) {
        let (data, edges) = (self.function.blocks[block], self.liveness.edges_into.of(block));
        let (mut walked, mut total, mut seen) = (0, 0.0, SmallVec::<[VReg; 32]>::new());
        for edge in edges.iter().map(|&edge| self.function.edges[edge]).filter(|edge| edge.from < block) {
            (walked, total) = (walked + 1, total + edge.frequency);
            for resident in &self.boundaries.residents[self.boundaries.exits[edge.from].range()] {
                let tally = &mut self.boundaries.tallies[resident.vreg];
                if tally.live_into != block && !is_defined(self.function, resident.vreg) {
                    *tally = Tally { live_into: block, ..UNSEEN };
                }
                if tally.live_into == block {
                    seen.extend(tally.reg.is_none().then_some(resident.vreg));
                    tally.agreeing += u32::from(*tally.reg.get_or_insert(resident.reg) == resident.reg);
                    (tally.frequency, tally.is_saved) =
                        (tally.frequency + edge.frequency, tally.is_saved && resident.is_saved);
                }
            }
        }
        for index in data.params.range() {
            let param = self.function.values[index];
            self.admit(param, [self.plan.homes[param], None], false, self.position);
            self.after_definition(param, false);
        }
        if walked < edges.len() {
            self.enter_cycle(block);
        } else {
            // Values that the edges disagree about go home. The others stay where they are, if they can.
            for unanimous in [false, true] {
                for &vreg in &seen {
                    let (tally, home) = (self.boundaries.tallies[vreg], self.plan.homes[vreg]);
                    if (tally.agreeing as usize == walked) == unanimous && tally.frequency >= 0.5 * total {
                        self.admit(vreg, [tally.reg.filter(|_| unanimous), home], tally.is_saved, tally.next_use);
                    }
                }
            }
        }
        let entry = List::append(&mut self.boundaries.residents, self.registers.within(Units::MAX, self.target));
        self.boundaries.entries[block] = Some(entry);
        // A parameter that nothing reads gives up its register at once.
        for index in data.params.range() {
            if self.liveness.is_dead_param(self.function.values[index]) {
                self.registers.remove(self.function.values[index], self.target);
            }
        }
    }

    /// At the head of a cycle, values start at home, but for those that would only be in the way.
    fn enter_cycle(&mut self, block: BlockId) {
        let end =
            self.function.blocks[block].heads.map_or(self.boundaries.end, |(end, _)| block_start(self.function, end));
        let has_calls = self.plan.calls_within(&[Segment { start: self.position, end }]) > self.frequency / 32.0;
        for &(vreg, next_use) in self.liveness.live_in.of(block) {
            let (tally, home) = (self.boundaries.tallies[vreg], self.plan.homes[vreg]);
            let is_clobbered =
                has_calls && home.is_some_and(|home| self.target.units(home) & self.plan.call_clobbers != 0);
            if next_use < end || tally.reg.is_some() && !is_clobbered {
                self.admit(vreg, [home, None], tally.is_saved, next_use);
            }
        }
        for index in self.boundaries.loop_homes.0.range() {
            let home = self.plan.loop_homes[index];
            if !is_defined(self.function, home.vreg) {
                self.admit(home.vreg, [Some(home.reg), None], true, self.position);
            }
        }
    }

    /// Sends values home before control forks, so that each way need not do it for itself.
    ///
    /// At the start of the function, arguments stay out of callee-saved homes: a way that returns
    /// early then needs no prologue.
    pub fn before_branch(&mut self) {
        const EARLY_BLOCKS: u32 = 3;
        let data = &self.function.blocks[self.block];
        if data.exit == Exit::Jump || data.edges.is_empty() {
            return;
        }
        let is_early =
            self.block.0 < EARLY_BLOCKS && self.plan.calls_within(&[Segment { start: 0, end: self.position }]) == 0.0;
        let strays: Residents = self
            .registers
            .within(Units::MAX, self.target)
            .filter(|resident| self.plan.homes[resident.vreg].is_some_and(|home| home != resident.reg))
            .collect();
        let position = self.position;
        for stray in strays.into_iter().filter(|stray| !is_early && stray.next_use != position) {
            if let Some(home) =
                self.plan.homes[stray.vreg].filter(|&home| self.target.units(home) & self.registers.occupied == 0)
            {
                self.bring(stray.vreg, home, stray.next_use);
            }
        }
    }

    pub fn leave(&mut self) {
        let start = self.boundaries.residents.len();
        self.registers.drain(self.target, &mut self.boundaries.residents);
        self.boundaries.exits[self.block] = List::new(start, self.boundaries.residents.len());
    }

    pub fn connect_edges(&mut self) {
        for block in self.function.blocks.ids() {
            let Some(entry) = self.boundaries.entries[block] else { continue };
            self.mark_live_in(block);
            let entry: Residents = self.boundaries.residents[entry.range()].into();
            for &edge in self.liveness.edges_into.of(block) {
                let start = self.output.len();
                self.connect(edge, &entry);
                if self.output.len() > start {
                    self.function.split_edge(edge, List::new(start, self.output.len()));
                }
            }
        }
    }

    fn connect(&mut self, id: EdgeId, entry: &[Resident]) {
        let edge = self.function.edges[id];
        let wanted = |vreg: VReg| entry.iter().find(|resident| resident.vreg == vreg);
        self.frequency = edge.frequency;
        let neighbour = self.function.insts_of(edge.from).last().or(self.function.insts_of(edge.to).first());
        self.at = neighbour.map_or(self.function.at, |inst| inst.at);
        for index in self.boundaries.exits[edge.from].range() {
            let mut resident = self.boundaries.residents[index];
            let is_live = !resident.is_saved && self.boundaries.tallies[resident.vreg].live_into == edge.to;
            if is_live && wanted(resident.vreg).is_none_or(|wanted| wanted.is_saved) {
                self.save(resident);
                resident.is_saved = true;
            }
            self.registers.insert(resident, self.target);
        }
        let mut moves = SmallVec::<[Move; 8]>::new();
        let params = self.function.blocks[edge.to].params;
        let end = block_start(self.function, edge.from) + 2 * self.function.blocks[edge.from].insts.len() as u32 + 1;
        for (arg, param) in edge.args.range().zip(params.range()) {
            let (vreg, param) = (self.function.values[arg], self.function.values[param]);
            let to = match wanted(param) {
                _ if self.liveness.is_dead_param(param) => continue,
                Some(resident) => Place::Reg(resident.reg),
                None => Place::Slot(self.slot_of(param)),
            };
            match (self.place_of(vreg), to) {
                (Place::Reg(reg), Place::Slot(_)) if self.webs.root(vreg) == self.webs.root(param) => {
                    let resident = *self.registers.resident(reg);
                    self.save(resident);
                }
                (from, _) => moves.push(Move { vreg, from, to }),
            }
            // The slot is written here, so it must share memory with nothing that is read here.
            if let Place::Slot(slot) = to
                && let Some(live) = &mut self.function.slots[slot].live
            {
                *live = (live.0.min(end), live.1.max(end));
            }
        }
        for resident in entry {
            if self.boundaries.tallies[resident.vreg].live_into == edge.to || !is_defined(self.function, resident.vreg)
            {
                moves.push(Move {
                    vreg: resident.vreg,
                    from: self.place_of(resident.vreg),
                    to: Place::Reg(resident.reg),
                });
            }
        }
        self.parallel_move(&mut moves, 0);
        for index in self.boundaries.exits[edge.from].range() {
            self.registers.remove(self.boundaries.residents[index].vreg, self.target);
        }
    }
}
