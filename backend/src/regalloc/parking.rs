//! Keeps liveness linear where very many values are live across very many blocks.
//!
//! Such a value is *parked*: stored once where it is defined, and loaded before each use in another block.

use super::moves::spill_slot;
use crate::ir::{BlockId, SlotId};
use crate::mir::{Exit, Function, Inst, MachineOp, Operand, VReg};
use crate::tables::{Constraint, Role, Tables};
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy)]
enum State {
    Free,
    /// Its definition is still to come.
    Chosen,
    Parked(BlockId, SlotId),
}

struct Parking<'a> {
    function: &'a mut Function,
    target: &'a Tables,
    states: IdVec<VReg, State>,
    output: Vec<Inst>,
    block: BlockId,
    at: u32,
}

pub(super) fn park(function: &mut Function, target: &Tables, values: &[VReg]) {
    let mut states = IdVec::default();
    states.reset(function.vregs.len(), State::Free);
    let has_registers = |&&vreg: &&VReg| target.class(function.vregs[vreg].class).units != 0;
    values.iter().filter(has_registers).for_each(|&vreg| states[vreg] = State::Chosen);
    let mut parking = Parking { at: function.at, function, target, states, output: Vec::new(), block: BlockId::ENTRY };
    parking.function.blocks.ids().for_each(|block| parking.rewrite(block));
    *parking.function.insts = parking.output;
}

impl Parking<'_> {
    fn rewrite(&mut self, block: BlockId) {
        let (data, start) = (self.function.blocks[block], self.output.len());
        // Nothing can follow a branch, or a call that may unwind.
        let is_closed = data.exit != Exit::Jump || data.edges.len() > 1;
        let body =
            data.insts.start as usize..(data.insts.end - u32::from(is_closed && !data.insts.is_empty())) as usize;
        self.block = block;
        data.params.range().for_each(|index| self.store(self.function.values[index]));
        for index in body.clone() {
            for operand in self.append(index).range() {
                if let Operand::Virtual(operand) = self.function.operands[operand]
                    && operand.role != Role::Use
                {
                    self.store(operand.vreg);
                }
            }
        }
        for edge in data.edges.range() {
            for arg in (*self.function.edges)[edge].args.range() {
                self.function.values[arg] = self.load(self.function.values[arg]);
            }
        }
        (body.end..data.insts.end as usize).for_each(|last| _ = self.append(last));
        self.function.blocks[block].insts = List::new(start, self.output.len());
    }

    /// Copies an instruction, after the loads that it needs, and gives its operands.
    fn append(&mut self, index: usize) -> List {
        let inst = (*self.function.insts)[index];
        self.at = inst.at;
        for index in inst.operands.range() {
            if let Operand::Virtual(mut operand) = self.function.operands[index] {
                operand.vreg = self.load(operand.vreg);
                self.function.operands[index] = Operand::Virtual(operand);
            }
        }
        self.output.push(inst);
        inst.operands
    }

    fn store(&mut self, vreg: VReg) {
        if let State::Chosen = self.states[vreg] {
            let slot = spill_slot(self.function, self.target, self.function.vregs[vreg].class, None);
            self.states[vreg] = State::Parked(self.block, slot);
            self.transfer(vreg, Role::Use, slot);
        }
    }

    /// The value to use for this one in the current block.
    fn load(&mut self, vreg: VReg) -> VReg {
        match self.states[vreg] {
            State::Parked(home, slot) if home != self.block => {
                let info = self.function.vregs[vreg];
                let copy = self.function.vregs.add(info);
                self.states.add(State::Free);
                self.transfer(copy, Role::Def, slot);
                copy
            }
            _ => vreg,
        }
    }

    fn transfer(&mut self, vreg: VReg, role: Role, slot: SlotId) {
        let class = self.function.vregs[vreg].class;
        let op = if role == Role::Use { MachineOp::Spill(class) } else { MachineOp::Reload(class) };
        let operands = [Operand::virtual_reg(vreg, role, Constraint::Class(class)), Operand::Slot(slot, 0)];
        self.output.push(self.function.make(op, operands, self.at));
    }
}
