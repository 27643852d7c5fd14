//! Writes frame code, and follows its declared effects. Unwind data and the address of every slot
//! come from that one account of where the stack pointer is.

use super::Needs;
use super::layout::Layout;
use super::sequences::Then;
use crate::error::{Fault, Result};
use crate::ir::SlotId;
use crate::mir::template::choose;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{OperandKind, Reg, Steps, Tables, Template};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct State {
    /// How far the stack pointer is below the CFA, leaving aside realignment and `alloca`.
    pub depth: i64,
    /// How far the frame pointer is below the CFA, once it is set.
    pub frame_depth: Option<i64>,
    /// The prologue is complete, and no epilogue has begun.
    pub is_whole: bool,
}

pub(super) struct Builder<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub layout: &'a Layout,
    pub needs: Needs,
    pub output: &'a mut Vec<Inst>,
    /// Where the current block starts in the output.
    pub block_start: usize,
    pub state: State,
    bare: State,
    /// As the prologue leaves things.
    pub framed: State,
    /// The registers that the prologue saves, each with its offset from the CFA.
    saved: Vec<(Reg, i64)>,
    pub at: u32,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, target: &'a Tables, layout: &'a Layout, output: &'a mut Vec<Inst>) -> Self {
        let bare = State { depth: layout.entry as i64, frame_depth: None, is_whole: false };
        let (at, needs) = (function.at, layout.needs.expect("the layout is computed first"));
        Self {
            function,
            target,
            layout,
            needs,
            output,
            block_start: 0,
            state: bare,
            bare,
            framed: bare,
            saved: Vec::new(),
            at,
        }
    }

    pub fn start_block(&mut self, is_framed: bool) {
        self.block_start = self.output.len();
        self.state = if is_framed { self.framed } else { self.bare };
    }

    /// Whether the frame is there, unless it is partly so.
    pub fn is_framed(&self) -> Option<bool> {
        (self.state.is_whole || self.state == self.bare).then_some(self.state.is_whole)
    }

    /// Appends the real instructions for one that may be a pseudo-instruction, or name a slot.
    pub fn lower(&mut self, inst: Inst) -> Result<()> {
        self.at = inst.at;
        let infos = match inst.op {
            MachineOp::Inst(opcode) => {
                let (instruction, operands) = (self.target.instruction(opcode), self.function.operands_of(&inst));
                let is_slot = |input: u8| matches!(operands[usize::from(input)], Operand::Slot(..));
                if let Some(&(_, cases)) = instruction.folds.iter().find(|fold| is_slot(fold.0)) {
                    return self.step(cases, &SmallVec::<[Operand; 8]>::from(operands));
                }
                instruction.operands
            }
            MachineOp::Site => &[],
            _ => return self.lower_pseudo(inst),
        };
        let mut scratch_is_free = self.needs.scratch;
        for (index, info) in inst.operands.range().zip(infos) {
            let Some(distance) = info.offset_after.map(usize::from) else { continue };
            let (Operand::Slot(slot, within), Operand::Imm(more)) =
                (self.function.operands[index], self.function.operands[index + distance])
            else {
                continue;
            };
            let (mut base, mut offset) = self.locate(slot, i64::from(within) + more);
            if !matches!(infos[index - inst.operands.start as usize + distance].kind, OperandKind::Imm(range) if (range.accepts)(offset))
            {
                if !std::mem::take(&mut scratch_is_free) {
                    return Err(Fault::new(inst.at, "this instruction cannot reach its slots in so large a frame"));
                }
                self.address(self.target.frame.scratch[0], base, offset)?;
                (base, offset) = (self.target.frame.scratch[0], 0);
            }
            (self.function.operands[index], self.function.operands[index + distance]) =
                (Operand::Reg(base), Operand::Imm(offset));
        }
        if let Flow::TailCall(transfer) = inst.flow {
            self.epilogue(Then::GoOn(self.function.transfers[transfer as usize].pops.into()))?;
        }
        match inst.flow {
            Flow::Call(transfer) if let Some(site) = self.function.transfers[transfer as usize].site => {
                self.lower_site(inst, site)?
            }
            _ => {
                let made = self.pair_with_earlier(&inst).unwrap_or(inst);
                self.output.push(made);
            }
        }
        if let Flow::Call(transfer) = inst.flow
            && let pops @ 1.. = i64::from(self.function.transfers[transfer as usize].pops)
        {
            self.effect(MachineOp::Freed, &[Operand::Imm(pops)]);
            self.step(self.target.frame.allocate, &[Operand::Imm(pops)])?;
        }
        Ok(())
    }

    fn lower_pseudo(&mut self, inst: Inst) -> Result<()> {
        let operands: SmallVec<[Operand; 4]> = self.function.operands_of(&inst).into();
        match (inst.op, &operands[..]) {
            (MachineOp::Entry, _) => Ok(()),
            (MachineOp::Copy(class), _) => self.run(self.target.class(class).moves.copy, &operands),
            (MachineOp::Spill(class), &[reg, slot]) => {
                self.run(self.target.class(class).moves.spill, &[reg, slot, Operand::Imm(0)])
            }
            (MachineOp::Reload(class), &[reg, slot]) => {
                self.run(self.target.class(class).moves.reload, &[reg, slot, Operand::Imm(0)])
            }
            (MachineOp::Address, &[Operand::Reg(to), Operand::Reg(base), Operand::Imm(offset)]) => {
                self.address(to, base, offset)
            }
            (MachineOp::Address, &[Operand::Reg(to), Operand::Slot(slot, within), _]) => {
                let (base, offset) = self.locate(slot, within.into());
                self.address(to, base, offset)
            }
            (MachineOp::ProbeDownTo, &[limit]) => self.probe_down_to(limit),
            (MachineOp::Return, _) => self.epilogue(Then::Return),
            (MachineOp::HandlerReturn, _) => {
                self.epilogue(Then::GoOn(0))?;
                self.run(self.target.frame.handler_return.as_ref().map_or(&[], |step| step.body), &operands)
            }
            (MachineOp::Label, _) => {
                self.output.push(inst);
                Ok(())
            }
            (effect, _) => {
                self.effect(effect, &operands);
                Ok(())
            }
        }
    }

    pub fn run(&mut self, body: &[Template], inputs: &[Operand]) -> Result<()> {
        let mut insts = SmallVec::<[Inst; 4]>::new();
        self.function.instantiate(self.target, body, inputs, self.at, |inst| insts.push(inst));
        insts.into_iter().try_for_each(|inst| self.lower(inst))
    }

    pub fn step(&mut self, alternatives: Steps, inputs: &[Operand]) -> Result<()> {
        match choose(alternatives, inputs, || true) {
            Some(body) => self.run(body, inputs),
            None => Err(Fault::new(
                self.at,
                format!(
                    "the target's frame steps cannot handle {:?}",
                    inputs.iter().filter_map(Operand::imm).collect::<Vec<_>>()
                ),
            )),
        }
    }

    pub fn address(&mut self, to: Reg, base: Reg, offset: i64) -> Result<()> {
        match offset {
            0 => self.run(
                self.target.class(self.target.pointer_class()).moves.copy,
                &[Operand::Reg(to), Operand::Reg(base)],
            ),
            _ => self.step(self.target.frame.address, &[Operand::Reg(to), Operand::Reg(base), Operand::Imm(offset)]),
        }
    }

    /// The register and the offset that reach a place in a slot now.
    pub fn locate(&self, slot: SlotId, within: i64) -> (Reg, i64) {
        let (frame, State { depth, frame_depth, is_whole }) = (&self.target.frame, self.state);
        let (offset, is_dynamic) =
            (self.layout.offsets[slot] as i64 + within, self.function.traits.moves_stack_pointer);
        match (slot, frame_depth) {
            (SlotId::INCOMING, Some(frame_depth)) if is_whole || frame.leave_frees_all => {
                (frame.frame_pointer, frame_depth + within)
            }
            (SlotId::INCOMING, _) => (frame.stack_pointer, depth + within),
            (SlotId::OUTGOING, _) => (frame.stack_pointer, within),
            _ if self.needs.base_pointer => (frame.base_pointer, offset),
            (_, Some(frame_depth)) if is_dynamic => (frame.frame_pointer, offset - (depth - frame_depth)),
            _ => (frame.stack_pointer, offset),
        }
    }

    pub fn effect(&mut self, effect: MachineOp, operands: &[Operand]) {
        let (before, number) = (self.cfa(self.state), operands.last().and_then(Operand::imm).unwrap_or(0));
        match (effect, operands.first()) {
            (MachineOp::Allocated, _) => self.state.depth += number,
            (MachineOp::Freed, _) => self.state.depth -= number,
            (MachineOp::FrameSet, _) => self.state.frame_depth = Some(self.state.depth - number),
            (MachineOp::FrameLeft, _) => {
                (self.state.frame_depth, self.state.depth) = (None, self.layout.below_gap as i64 + number)
            }
            (MachineOp::Saved, Some(&Operand::Reg(reg))) => {
                self.saved.push((reg, number - self.state.depth));
                self.rule(MachineOp::CfaSaved, reg, number - self.state.depth);
            }
            (MachineOp::Restored, Some(&Operand::Reg(reg))) => self.rule(MachineOp::CfaRestored, reg, 0),
            _ => {}
        }
        let (reg, offset) = self.cfa(self.state);
        if (reg, offset) != before {
            self.rule(MachineOp::CfaIs, reg, offset);
        }
    }

    fn cfa(&self, state: State) -> (Reg, i64) {
        let frame = &self.target.frame;
        state.frame_depth.map_or((frame.stack_pointer, state.depth), |depth| (frame.frame_pointer, depth))
    }

    /// Appends an unwind rule. A register that DWARF does not number is described by its parts.
    fn rule(&mut self, op: MachineOp, reg: Reg, offset: i64) {
        let register = self.target.register(reg);
        if register.dwarf.is_some() && self.function.traits.unwind_table {
            let rule = self.function.make(op, [Operand::Reg(reg), Operand::Imm(offset)], self.at);
            self.output.push(rule);
        }
        let part_size =
            register.class.map_or(0, |class| self.target.class(class).size as usize / register.parts.len().max(1));
        for (index, &part) in register.parts.iter().enumerate().filter(|_| register.dwarf.is_none()) {
            self.rule(op, part, offset + (index * part_size) as i64);
        }
    }

    /// Gives the function the rules for a block that does not follow one in the same state.
    pub fn describe_states(&mut self) {
        for (index, state, op) in [(0, self.bare, MachineOp::CfaRestored), (1, self.framed, MachineOp::CfaSaved)] {
            let (start, (reg, offset)) = (self.output.len(), self.cfa(state));
            self.rule(MachineOp::CfaIs, reg, offset);
            for (reg, offset) in self.saved.clone() {
                self.rule(op, reg, offset);
            }
            self.function.frame_rules[index].clear();
            self.function.frame_rules[index].extend(self.output.drain(start..));
        }
    }
}
