//! Moves between registers and slots, one at a time or all at once.
//!
//! These write instructions. Only [`Walk::bring`] also changes what the walk takes the registers to hold.

use super::registers::Resident;
use super::walk::{Move, Place, Walk};
use crate::mir::{Inst, MachineOp, Operand, Origin, VReg};
use crate::tables::{ClassId, Reg, Units};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// The most moves that are ordered by comparing each with all others, which takes cubic time at worst. Only moves
/// into slots can be very many, and beyond this those are ordered in linear time.
const MAX_COMPARED_MOVES: usize = 64;

impl Walk<'_> {
    /// Where a live value is now.
    #[inline]
    pub fn place_of(&mut self, vreg: VReg) -> Place {
        self.registers.location(vreg).map_or_else(|| self.place_outside_registers(vreg), Place::Reg)
    }

    /// Where a live value is when it is in no register.
    #[inline]
    pub fn place_outside_registers(&mut self, vreg: VReg) -> Place {
        if self.is_defined(vreg) { Place::Slot(self.slot_of(vreg)) } else { Place::Nowhere }
    }

    #[inline]
    pub fn units_at(&self, place: Place) -> Units {
        if let Place::Reg(reg) = place { self.file.units(reg) } else { 0 }
    }

    /// Writes a value to a register, and leaves it where it is too.
    pub fn copy_into(&mut self, vreg: VReg, reg: Reg) {
        let from = self.place_of(vreg);
        self.emit_move(Move { vreg, from, to: Place::Reg(reg) }, 0);
    }

    /// Makes a vacant register the one that holds a value.
    pub fn bring(&mut self, vreg: VReg, reg: Reg) {
        let value = &self.registers.values[vreg];
        let is_saved = value.reg.is_none() || value.is_saved;
        self.copy_into(vreg, reg);
        self.registers.remove(vreg, self.file);
        self.lodge(Resident { vreg, reg, is_saved });
    }

    /// Writes one move. One into a slot may need a register on the way, and leaves those in `busy` as they were.
    fn emit_move(&mut self, step: Move, busy: Units) {
        let info = &self.function.vregs[step.vreg];
        let class = info.class;
        if step.from == step.to || matches!(info.origin, Origin::Undefined) {
            return;
        }
        match (step.from, step.to) {
            (Place::Reg(from), Place::Reg(to)) => {
                self.push(MachineOp::Copy(class), [Operand::Reg(to), Operand::Reg(from)]);
            }
            (Place::Reg(from), Place::Slot(to)) => {
                self.push(MachineOp::Spill(class), [Operand::Reg(from), Operand::Slot(to, 0)]);
            }
            (Place::Slot(from), Place::Reg(to)) => {
                self.push(MachineOp::Reload(class), [Operand::Reg(to), Operand::Slot(from, 0)]);
            }
            (Place::Nowhere, Place::Reg(to)) => self.make_constant(step.vreg, to),
            (Place::Slot(_) | Place::Nowhere, Place::Slot(_)) => self.move_through_register(step, busy),
            (_, Place::Nowhere) => {}
        }
    }

    /// Writes a copy of the instruction that makes a constant, with `to` as its result.
    fn make_constant(&mut self, vreg: VReg, to: Reg) {
        let Origin::Constant(inst) = self.function.vregs[vreg].origin else { return };
        let pool = &mut self.function.operands;
        let start = pool.len();
        pool.push(Operand::Reg(to));
        for index in inst.operands.range().skip(1) {
            pool.push(pool[index]);
        }
        self.output.push(Inst { operands: List::new(start, pool.len()), at: self.at, ..inst });
    }

    /// Fills a slot from another, or with a constant. With no register to spare, one is borrowed.
    fn move_through_register(&mut self, step: Move, busy: Units) {
        let id = self.function.vregs[step.vreg].class;
        let class = self.target.class(id);
        // `InMemory` promises that such a value passes through the first member.
        let spare = if class.lives_in_memory() { class.members.iter().next() } else { self.spare_register(id, busy) };
        if let Some(via) = spare {
            return self.move_via(step, via);
        }
        let Some(&via) = class.order.iter().find(|&&reg| self.file.units(reg) & self.reserved == 0) else { return };
        // A wider value may be in it, so all that contains it is kept.
        let (whole, whole_class) = self.widest_around(via).unwrap_or((via, id));
        let operands = [Operand::Reg(whole), Operand::Slot(self.temporary_slot(whole_class), 0)];
        self.push(MachineOp::Spill(whole_class), operands);
        self.move_via(step, via);
        self.push(MachineOp::Reload(whole_class), operands);
    }

    fn move_via(&mut self, step: Move, via: Reg) {
        self.emit_move(Move { to: Place::Reg(via), ..step }, 0);
        self.emit_move(Move { from: Place::Reg(via), ..step }, 0);
    }

    /// A register of a class that is not busy, and costs the prologue nothing. A class in memory has none.
    fn spare_register(&self, class: ClassId, busy: Units) -> Option<Reg> {
        let avoid = busy | self.reserved | !self.plan.paid_for;
        self.file.first_outside(self.target.class(class), avoid)
    }

    /// The largest register that contains `reg` and can be stored, with the class whose moves carry all of it.
    fn widest_around(&self, reg: Reg) -> Option<(Reg, ClassId)> {
        let units = self.file.units(reg);
        (0..=u8::MAX)
            .zip(self.target.machine.registers)
            .filter(|(_, whole)| whole.units & units == units && whole.units & self.reserved == 0)
            .filter_map(|(number, whole)| Some((Reg(number), whole.class?)))
            .max_by_key(|&(_, class)| self.target.class(class).size)
    }

    /// Makes the listed moves as if all at once. `live` are the other registers that hold something.
    ///
    /// Moves that do not wait for each other are made in the order of the list. No two may write one place.
    pub fn parallel_move(&mut self, live: Units) {
        let mut moves = std::mem::take(self.moves);
        // Mostly, all go into registers, and none reads what an earlier one has written.
        let mut written = 0;
        let is_in_order = moves.iter().all(|each| {
            let is_intact = self.units_at(each.from) & written == 0;
            written |= self.units_at(each.to);
            is_intact && matches!(each.to, Place::Reg(_))
        });
        if is_in_order {
            for &each in &moves {
                self.emit_move(each, 0);
            }
        } else {
            self.order_moves(&mut moves, live);
        }
        moves.clear();
        *self.moves = moves;
    }

    fn order_moves(&mut self, moves: &mut Vec<Move>, live: Units) {
        let mut busy = moves.iter().fold(live, |all, each| all | self.units_at(each.from) | self.units_at(each.to));
        moves.retain(|each| each.from != each.to);
        if moves.len() > MAX_COMPARED_MOVES {
            self.fill_slots(moves, busy);
        }
        while !moves.is_empty() {
            match (0..moves.len()).find(|&index| self.blocker(moves, index).is_none()) {
                Some(ready) => self.emit_move(moves.remove(ready), busy),
                None => busy |= self.break_cycle(moves, busy),
            }
        }
    }

    /// The first other move that has yet to read what the one at `index` overwrites.
    #[inline]
    fn blocker(&self, moves: &[Move], index: usize) -> Option<Move> {
        let to = moves[index].to;
        let written = self.units_at(to);
        let reads_it = |reader: &Move| reader.from == to || self.units_at(reader.from) & written != 0;
        moves.iter().enumerate().find(|&(other, reader)| other != index && reads_it(reader)).map(|(_, &reader)| reader)
    }

    /// Sets aside the source that blocks the first move, when all wait on a cycle. Returns the units that it takes.
    fn break_cycle(&mut self, moves: &mut [Move], busy: Units) -> Units {
        let blocker = self.blocker(moves, 0).unwrap_or(moves[0]);
        let class = self.function.vregs[blocker.vreg].class;
        let aside = match self.spare_register(class, busy) {
            Some(reg) => Place::Reg(reg),
            None => Place::Slot(self.temporary_slot(class)),
        };
        self.emit_move(Move { to: aside, ..blocker }, busy);
        for reader in moves.iter_mut().filter(|each| each.from == blocker.from) {
            reader.from = aside;
        }
        self.units_at(aside)
    }

    /// Makes the moves into slots in linear time, and leaves those into registers.
    fn fill_slots(&mut self, moves: &mut Vec<Move>, busy: Units) {
        let is_store = |each: &Move| matches!(each.to, Place::Slot(_));
        let mut stores: Vec<Move> = moves.iter().copied().filter(is_store).collect();
        moves.retain(|each| !is_store(each));
        // For each slot that is still to be written, the index of the store that does it.
        let mut writers: FxHashMap<Place, usize> =
            stores.iter().enumerate().map(|(index, store)| (store.to, index)).collect();
        for load in moves.iter_mut().filter(|each| writers.contains_key(&each.from)) {
            load.from = self.set_aside(*load, busy);
        }
        // For each store, how many others must read its slot first.
        let mut readers = vec![0u32; stores.len()];
        for &writer in stores.iter().filter_map(|store| writers.get(&store.from)) {
            readers[writer] += 1;
        }
        // First the chains, each from the slot that nothing reads. All that is left then is cycles.
        let ends: Vec<usize> = (0..stores.len()).filter(|&index| readers[index] == 0).collect();
        for start in ends.into_iter().chain(0..stores.len()) {
            if !writers.contains_key(&stores[start].to) {
                continue;
            }
            let mut next = Some(start);
            if readers[start] != 0 {
                next = writers.get(&stores[start].from).copied();
                stores[start].from = self.set_aside(stores[start], busy);
            }
            while let Some(index) = next.take() {
                let store = stores[index];
                self.emit_move(store, busy);
                writers.remove(&store.to);
                if let Some(&writer) = writers.get(&store.from) {
                    readers[writer] -= 1;
                    if readers[writer] == 0 {
                        next = Some(writer);
                    }
                }
            }
        }
    }

    /// Copies the source of a move to a new slot.
    fn set_aside(&mut self, waiting: Move, busy: Units) -> Place {
        let aside = Place::Slot(self.temporary_slot(self.function.vregs[waiting.vreg].class));
        self.emit_move(Move { to: aside, ..waiting }, busy);
        aside
    }
}
