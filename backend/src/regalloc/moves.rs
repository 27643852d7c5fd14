//! Moves between registers and slots, one at a time or all at once.

use super::assign::Walk;
use crate::ir::{Slot, SlotId, SlotKind};
use crate::mir::{Function, Inst, MachineOp, Operand, Origin, VReg};
use crate::tables::{ClassId, Reg, Tables, Units};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Reg(Reg),
    Slot(SlotId),
    /// A constant that must be made, or an undefined value.
    Nowhere,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub vreg: VReg,
    pub from: Place,
    pub to: Place,
}

pub(super) type Moves = SmallVec<[Move; 8]>;

/// From here on, comparing each move with all others takes too long.
const MANY: usize = 64;

pub(super) fn spill_slot(function: &mut Function, target: &Tables, class: ClassId, live: Option<(u32, u32)>) -> SlotId {
    let size = target.class(class).size;
    let align = size.next_power_of_two().min(target.frame.alignment);
    function.slots.add(Slot { size: size.into(), align, kind: SlotKind::Spill, live, at: function.at })
}

impl Walk<'_> {
    pub fn place_of(&mut self, vreg: VReg) -> Place {
        match (self.registers.location(vreg), self.function.vregs[vreg].origin) {
            (Some(reg), _) => Place::Reg(reg),
            (None, Origin::Defined) => Place::Slot(self.slot_of(vreg)),
            (None, _) => Place::Nowhere,
        }
    }

    pub fn copy_into(&mut self, vreg: VReg, reg: Reg) {
        let from = self.place_of(vreg);
        self.emit_move(Move { vreg, from, to: Place::Reg(reg) }, 0);
    }

    pub fn push(&mut self, op: MachineOp, operands: [Operand; 2]) {
        let inst = self.function.make(op, operands, self.at);
        self.output.push(inst);
    }

    pub fn new_slot(&mut self, class: ClassId, live: Option<(u32, u32)>) -> SlotId {
        spill_slot(self.function, self.target, class, live)
    }

    pub fn units_at(&self, place: Place) -> Units {
        if let Place::Reg(reg) = place { self.target.units(reg) } else { 0 }
    }

    fn spare_register(&self, class: ClassId, busy: Units) -> Option<Reg> {
        let (class, busy) = (self.target.class(class), busy | self.reserved | !self.plan.paid_for);
        if class.units == 0 {
            class.members.iter().next()
        } else {
            class.order.iter().copied().find(|&reg| self.target.units(reg) & busy == 0)
        }
    }

    /// A move into a slot may need a register on the way, which is none of `busy`.
    pub fn emit_move(&mut self, Move { vreg, from, to }: Move, busy: Units) {
        let info = self.function.vregs[vreg];
        let slot = |slot| Operand::Slot(slot, 0);
        match (from, to, info.origin) {
            _ if from == to => {}
            (_, _, Origin::Undefined) | (_, Place::Nowhere, _) => {}
            (Place::Reg(from), Place::Reg(to), _) => {
                self.push(MachineOp::Copy(info.class), [Operand::Reg(to), Operand::Reg(from)])
            }
            (Place::Reg(from), Place::Slot(to), _) => {
                self.push(MachineOp::Spill(info.class), [Operand::Reg(from), slot(to)])
            }
            (Place::Slot(from), Place::Reg(to), _) => {
                self.push(MachineOp::Reload(info.class), [Operand::Reg(to), slot(from)])
            }
            (Place::Nowhere, Place::Reg(to), origin) => {
                let Origin::Constant(inst) = origin else { return };
                let start = self.function.operands.len();
                self.function.operands.extend_from_within(inst.operands.range());
                self.function.operands[start] = Operand::Reg(to);
                self.output.push(Inst {
                    operands: tablesmith_mc::id::List::new(start, self.function.operands.len()),
                    at: self.at,
                    ..inst
                });
            }
            (_, Place::Slot(_), _) => {
                let spare = self.spare_register(info.class, busy);
                let usable = |&&reg: &&Reg| self.target.units(reg) & self.reserved == 0;
                let Some(via) = spare.or_else(|| self.target.class(info.class).order.iter().find(usable).copied())
                else {
                    return;
                };
                // With no register to spare, one is borrowed, in the widest class that has it.
                let widest = self.target.register(via).class.unwrap_or(info.class);
                let parked = spare.is_none().then(|| self.borrow(via, widest));
                self.emit_move(Move { vreg, from, to: Place::Reg(via) }, busy);
                self.emit_move(Move { vreg, from: Place::Reg(via), to }, busy);
                if let Some((whole, class, parked)) = parked {
                    self.push(MachineOp::Reload(class), [Operand::Reg(whole), slot(parked)]);
                }
            }
        }
    }

    /// Parks the largest register that contains `reg`, since a wider value may be in it.
    fn borrow(&mut self, reg: Reg, class: ClassId) -> (Reg, ClassId, SlotId) {
        let units = self.target.units(reg);
        let registers = (0..).map(Reg).zip(self.target.registers);
        let containing =
            registers.filter(|(_, whole)| whole.units & units == units && whole.units & self.reserved == 0);
        let widest = containing
            .filter_map(|(reg, whole)| Some((reg, whole.class?)))
            .max_by_key(|&(_, class)| self.target.class(class).size);
        let (whole, class) = widest.unwrap_or((reg, class));
        let parked = self.new_slot(class, None);
        self.push(MachineOp::Spill(class), [Operand::Reg(whole), Operand::Slot(parked, 0)]);
        (whole, class, parked)
    }

    /// Makes the moves into slots in linear time, and leaves those into registers.
    fn fill_slots(&mut self, moves: &mut Moves, busy: Units) {
        let is_store = |each: &Move| matches!(each.to, Place::Slot(_));
        let mut stores: Vec<_> = moves.iter().copied().filter(is_store).collect();
        moves.retain(|each| !is_store(each));
        let mut writers: FxHashMap<_, _> = stores.iter().enumerate().map(|(index, store)| (store.to, index)).collect();
        for each in moves.iter_mut().filter(|each| writers.contains_key(&each.from)) {
            each.from = self.set_aside(*each, busy);
        }
        let mut readers = vec![0u32; stores.len()];
        stores.iter().filter_map(|store| writers.get(&store.from)).for_each(|&writer| readers[writer] += 1);
        // First the chains, each from the slot that nothing reads. All that is left then is cycles.
        let ends: Vec<_> = (0..stores.len()).filter(|&index| readers[index] == 0).collect();
        for start in ends.into_iter().chain(0..stores.len()) {
            let mut next = Some(start).filter(|_| writers.contains_key(&stores[start].to));
            if next.is_some() && readers[start] != 0 {
                next = writers.get(&stores[start].from).copied();
                stores[start].from = self.set_aside(stores[start], busy);
            }
            while let Some(store) = next.map(|index| stores[index]) {
                self.emit_move(store, busy);
                writers.remove(&store.to);
                next = writers.get(&store.from).copied().inspect(|&writer| readers[writer] -= 1);
                next.take_if(|&mut writer| readers[writer] != 0);
            }
        }
    }

    /// Copies the source of a move to a new slot.
    fn set_aside(&mut self, waiting: Move, busy: Units) -> Place {
        let aside = Place::Slot(self.new_slot(self.function.vregs[waiting.vreg].class, None));
        self.emit_move(Move { to: aside, ..waiting }, busy);
        aside
    }

    /// Makes moves as if all at once. `live` are the other registers that hold something.
    pub fn parallel_move(&mut self, moves: &mut Moves, live: Units) {
        let mut busy = moves.iter().fold(live, |all, each| all | self.units_at(each.from) | self.units_at(each.to));
        moves.retain(|each| each.from != each.to);
        if moves.len() > MANY {
            self.fill_slots(moves, busy);
        }
        while !moves.is_empty() {
            let blocks = |reader: &Move, writer: &Move| {
                reader.from == writer.to || self.units_at(reader.from) & self.units_at(writer.to) != 0
            };
            let is_ready = |index: &usize| {
                moves.iter().enumerate().all(|(other, reader)| other == *index || !blocks(reader, &moves[*index]))
            };
            if let Some(ready) = (0..moves.len()).find(is_ready) {
                let next = moves.remove(ready);
                self.emit_move(next, busy);
                continue;
            }
            // All that is left waits on a cycle. The source that blocks the first move is set aside.
            let blocker = moves[1..].iter().copied().find(|reader| blocks(reader, &moves[0])).unwrap_or(moves[0]);
            let class = self.function.vregs[blocker.vreg].class;
            let aside = match self.spare_register(class, busy).filter(|_| !self.lives_in_memory(blocker.vreg)) {
                Some(reg) => Place::Reg(reg),
                None => Place::Slot(self.new_slot(class, None)),
            };
            self.emit_move(Move { to: aside, ..blocker }, busy);
            busy |= self.units_at(aside);
            moves.iter_mut().filter(|each| each.from == blocker.from).for_each(|each| each.from = aside);
        }
    }
}
