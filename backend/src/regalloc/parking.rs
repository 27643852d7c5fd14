//! Keeps liveness linear where very many values are live across very many blocks.
//!
//! Such a value is *parked*: stored once where it is defined, and loaded into a new value before each use in another
//! block. It is then live in one block only.

use super::spills::spill_slot;
use crate::ir::{BlockId, EdgeId, SlotId};
use crate::mir::{Exit, Function, Inst, MachineOp, Operand, VReg};
use crate::tables::{Constraint, Role, Tables};
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy)]
enum State {
    /// It is left as it is.
    Free,
    /// It is to be parked, and its definition is still to come.
    Chosen,
    Parked {
        defined_in: BlockId,
        slot: SlotId,
    },
}

struct Parking<'a> {
    function: &'a mut Function,
    target: &'a Tables,
    states: IdVec<VReg, State>,
    output: Vec<Inst>,
    block: BlockId,
    at: u32,
}

/// Parks these values, but for those that live in memory, which have no register to be stored from.
pub(super) fn park(function: &mut Function, target: &Tables, values: &[VReg]) {
    let mut states = IdVec::default();
    states.reset(function.vregs.len(), State::Free);
    for &vreg in values {
        if !target.class(function.vregs[vreg].class).lives_in_memory() {
            states[vreg] = State::Chosen;
        }
    }
    let mut parking = Parking { at: function.at, function, target, states, output: Vec::new(), block: BlockId::ENTRY };
    for block in parking.function.blocks.ids() {
        parking.rewrite(block);
    }
    *parking.function.insts = parking.output;
}

impl Parking<'_> {
    fn rewrite(&mut self, block: BlockId) {
        let data = self.function.blocks[block];
        let start = self.output.len();
        self.block = block;
        // Nothing can follow a branch, or a call that may unwind, so the edges' arguments are loaded before it.
        let must_stay_last = data.exit != Exit::Jump || data.edges.len() > 1;
        let mut body = data.insts.range();
        let last = if must_stay_last { body.next_back() } else { None };
        for index in data.params.range() {
            self.store(self.function.values[index]);
        }
        for index in body {
            let inst = self.append(index);
            self.store_results(inst);
        }
        for edge in data.edges.ids::<EdgeId>() {
            for arg in self.function.edges[edge].args.range() {
                self.function.values[arg] = self.load(self.function.values[arg]);
            }
        }
        if let Some(index) = last {
            self.append(index);
        }
        self.function.blocks[block].insts = List::new(start, self.output.len());
    }

    /// Copies an instruction to the output, after the loads that it needs.
    fn append(&mut self, index: usize) -> Inst {
        let inst = (*self.function.insts)[index];
        self.at = inst.at;
        for index in inst.operands.range() {
            if let Operand::Virtual(mut operand) = self.function.operands[index] {
                operand.vreg = self.load(operand.vreg);
                self.function.operands[index] = Operand::Virtual(operand);
            }
        }
        self.output.push(inst);
        inst
    }

    fn store_results(&mut self, inst: Inst) {
        for index in inst.operands.range() {
            if let Operand::Virtual(operand) = self.function.operands[index]
                && operand.role != Role::Use
            {
                self.store(operand.vreg);
            }
        }
    }

    /// Parks a value that has just been defined, if it is one of the chosen.
    fn store(&mut self, vreg: VReg) {
        if let State::Chosen = self.states[vreg] {
            let slot = spill_slot(self.function, self.target, self.function.vregs[vreg].class, None);
            self.states[vreg] = State::Parked { defined_in: self.block, slot };
            self.transfer(vreg, Role::Use, slot);
        }
    }

    /// The value to use for this one in the current block.
    fn load(&mut self, vreg: VReg) -> VReg {
        match self.states[vreg] {
            State::Parked { defined_in, slot } if defined_in != self.block => {
                let info = self.function.vregs[vreg];
                let copy = self.function.vregs.add(info);
                self.states.add(State::Free);
                self.transfer(copy, Role::Def, slot);
                copy
            }
            _ => vreg,
        }
    }

    /// Appends a store, which uses the value, or a load, which defines it.
    fn transfer(&mut self, vreg: VReg, role: Role, slot: SlotId) {
        let class = self.function.vregs[vreg].class;
        let op = if role == Role::Use { MachineOp::Spill(class) } else { MachineOp::Reload(class) };
        let operands = [Operand::virtual_reg(vreg, role, Constraint::Class(class)), Operand::Slot(slot, 0)];
        self.output.push(self.function.make(op, operands, self.at));
    }
}
