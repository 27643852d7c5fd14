//! The moves on each edge, which make its two ends agree once all blocks are walked.

use super::lives::Kind;
use super::position::block_end;
use super::registers::Resident;
use super::walk::{Join, Move, Place, Walk};
use crate::ir::EdgeId;
use crate::mir::{Edge, VReg};
use crate::tables::Units;
use tablesmith_mc::id::List;

impl Walk<'_> {
    /// Gives each edge that needs moves a block for them.
    ///
    /// Meanwhile, the values say where they are as the edge's destination starts. No register counts as occupied.
    #[inline(never)]
    pub fn connect_edges(&mut self) {
        self.forget_exit();
        for index in 0..self.boundaries.joins.len() {
            let join = self.boundaries.joins[index];
            let compared = if join.is_agreed { List::default() } else { join.entry };
            for resident in &self.boundaries.residents[compared.range()] {
                let value = &mut self.registers.values[resident.vreg];
                value.reg = Some(resident.reg);
                value.is_saved = resident.is_saved;
            }
            for (edge, _) in self.survey.arrivals.of(join.block) {
                self.connect(edge, join);
            }
            self.registers.clear(&self.boundaries.residents[compared.range()]);
        }
    }

    /// Writes what must happen on an edge for the registers to hold `entry`, and the slots all else that is live.
    #[inline]
    fn connect(&mut self, id: EdgeId, Join { entry, is_agreed, .. }: Join) {
        let edge = self.function.edges[id];
        let exit = self.boundaries.exits[edge.from];
        let start = self.output.len();
        self.at = self.function.blocks[edge.from].ends_at;
        self.frequency = edge.frequency;
        let mut found = entry.len();
        if is_agreed {
            self.list_exit(exit);
        } else {
            found = self.compare_exit(&edge, exit);
            for index in 0..self.boundaries.unsaved.len() {
                self.store_late(self.boundaries.unsaved[index]);
            }
        }
        let staying = self.pass_arguments(&edge, exit);
        if found < entry.len() {
            for index in entry.range() {
                let Resident { vreg, reg, .. } = self.boundaries.residents[index];
                if self.at_exit(vreg, exit).is_none() {
                    let from = self.place_outside_registers(vreg);
                    self.moves.push(Move { vreg, from, to: Place::Reg(reg) });
                }
            }
        }
        if !self.moves.is_empty() {
            let entry = &self.boundaries.residents[entry.range()];
            self.parallel_move(entry.iter().fold(staying, |all, resident| all | self.file.units(resident.reg)));
        }
        if self.output.len() > start {
            self.function.split_edge(id, List::new(start, self.output.len()));
        }
    }

    /// Lets [`Self::at_exit`] find the values of an exit.
    #[inline]
    fn list_exit(&mut self, exit: List) {
        let values = self.registers.values.as_mut_slice();
        for (resident, index) in self.boundaries.residents[exit.range()].iter().zip(exit.start..) {
            values[resident.vreg.0 as usize].listed = index;
        }
    }

    /// Does the same, and lists the moves and the stores of the values that an edge finds in registers.
    ///
    /// It returns how many of them its destination wants in registers.
    #[inline]
    fn compare_exit(&mut self, edge: &Edge, exit: List) -> usize {
        let Self { boundaries, registers, liveness, moves, .. } = self;
        let values = registers.values.as_mut_slice();
        let mut found = 0;
        boundaries.unsaved.clear();
        for (&resident, index) in boundaries.residents[exit.range()].iter().zip(exit.start..) {
            let value = &mut values[resident.vreg.0 as usize];
            value.listed = index;
            let is_wanted_in_slot = match value.reg {
                Some(reg) => {
                    found += 1;
                    if reg != resident.reg {
                        moves.push(Move { vreg: resident.vreg, from: Place::Reg(resident.reg), to: Place::Reg(reg) });
                    }
                    value.is_saved
                }
                None => liveness.is_live_in(value.number, edge.to) || value.kind == Kind::Parked,
            };
            if is_wanted_in_slot & !resident.is_saved {
                boundaries.unsaved.push(resident);
            }
        }
        found
    }

    /// How a value leaves a block, if that is in a register. The exit must be the latest that was listed.
    #[inline]
    fn at_exit(&self, vreg: VReg, exit: List) -> Option<Resident> {
        let offset = self.registers.values[vreg].listed.wrapping_sub(exit.start);
        self.boundaries.residents[exit.range()].get(offset as usize).copied().filter(|resident| resident.vreg == vreg)
    }

    /// Adds the moves from an edge's arguments to the parameters of its destination.
    ///
    /// It returns the registers of the parameters that need none.
    #[inline]
    fn pass_arguments(&mut self, edge: &Edge, exit: List) -> Units {
        let mut staying = 0;
        for (arg, param) in edge.args.range().zip(self.function.blocks[edge.to].params.range()) {
            let vreg = self.function.values[arg];
            let param = self.function.values[param];
            let resident = self.at_exit(vreg, exit);
            let to = match self.registers.values[param].defined_in {
                Some(reg) if resident.is_some_and(|resident| resident.reg == reg) => {
                    staying |= self.file.units(reg);
                    continue;
                }
                Some(reg) => Place::Reg(reg),
                None if self.survey.lives.is_dead_param(param) => continue,
                None => {
                    let slot = self.slot_of(param);
                    // The slot is written here, so it must share memory with nothing that is read here.
                    if let Some((first, last)) = self.function.slots[slot].live {
                        let here = block_end(self.function, edge.from) - 1;
                        self.function.slots[slot].live = Some((first.min(here), last.max(here)));
                    }
                    // It may be the argument's own, and hold it already.
                    if self.registers.values[vreg].root == self.registers.values[param].root {
                        resident.into_iter().filter(|own| !own.is_saved).for_each(|own| self.store_late(own));
                        continue;
                    }
                    Place::Slot(slot)
                }
            };
            let from = resident.map_or_else(|| self.place_outside_registers(vreg), |resident| Place::Reg(resident.reg));
            self.moves.push(Move { vreg, from, to });
        }
        staying
    }
}
