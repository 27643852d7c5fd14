//! Turns pseudo-instructions and slots into real instructions and addresses.

use super::builder::Builder;
use super::layout::named_units;
use super::sequences::Then;
use crate::error::{Result, fail};
use crate::ir::{SlotId, SlotKind, Transfer};
use crate::mir::template::choose;
use crate::mir::{Flow, Inst, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{ClassId, Opcode, OperandInfo, OperandKind, Reg, Statement, Steps, Tables, Template, Term};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// Whether an operand of an instruction can hold this offset.
pub(super) fn takes_offset(operand: &OperandInfo, offset: i64) -> bool {
    matches!(operand.kind, OperandKind::Imm(range) if range.accepts(offset))
}

#[inline]
fn names_slot(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Slot(..)))
}

/// The one instruction of a class's copy, if that has the very same operands.
#[inline]
fn plain_copy(class: ClassId, target: &Tables) -> Option<Opcode> {
    let body = target.class(class).moves.copy;
    let &[Statement::Inst(opcode, [Term::Input(0), Term::Input(1)])] = body else { return None };
    trace::note(Use::Template(body));
    Some(opcode)
}

impl Builder<'_> {
    /// Lowers the instructions of a block. With `leaves_at_end`, nothing may follow the last.
    #[inline]
    pub fn lower_all(&mut self, insts: List, leaves_at_end: bool) -> Result<()> {
        let mut rest = insts;
        loop {
            rest.start += self.copy_real(rest) as u32;
            if rest.is_empty() {
                return Ok(());
            }
            self.may_leave = leaves_at_end && rest.len() == 1;
            self.lower((*self.function.insts)[rest.start as usize])?;
            rest.start += 1;
        }
    }

    /// Appends the first of some instructions, for as long as they need at most an opcode. Says how many it has.
    #[inline]
    fn copy_real(&mut self, insts: List) -> usize {
        let target = self.target;
        let pool = self.function.operands.as_slice();
        let output = &mut *self.output;
        let first = output.len();
        for inst in &(*self.function.insts)[insts.range()] {
            let operands = &pool[inst.operands.range()];
            match (inst.op, inst.flow, operands) {
                (MachineOp::Inst(opcode), Flow::Plain | Flow::Constant(_), _) if !names_slot(operands) => {
                    // It can be joined only with one like it, which a constant may have followed.
                    let may_join = |latest: &Inst| latest.op == inst.op || matches!(latest.flow, Flow::Constant(_));
                    if target.instruction(opcode).pair.is_some() && output.last().is_some_and(may_join) {
                        break;
                    }
                    output.push(*inst);
                }
                (MachineOp::Copy(class), _, [Operand::Reg(_), Operand::Reg(_)])
                    if let Some(opcode) = plain_copy(class, target) =>
                {
                    output.push(Inst { op: MachineOp::Inst(opcode), flow: Flow::Plain, ..*inst })
                }
                _ => break,
            }
        }
        output.len() - first
    }

    /// Appends the real instructions for one that may be a pseudo-instruction, or name a slot.
    #[inline]
    pub fn lower(&mut self, inst: Inst) -> Result<()> {
        self.at = inst.at;
        match (inst.op, inst.flow) {
            (MachineOp::Inst(_), Flow::Plain | Flow::Constant(_)) if !names_slot(self.function.operands_of(&inst)) => {
                self.push_or_pair(inst);
                Ok(())
            }
            _ => self.lower_other(inst),
        }
    }

    fn lower_other(&mut self, mut inst: Inst) -> Result<()> {
        match inst.op {
            MachineOp::Inst(opcode) => {
                let instruction = self.target.instruction(opcode);
                let operands = self.function.operands_of(&inst);
                // The allocator has left an input in its slot, which takes another instruction.
                for &(input, cases) in instruction.folds {
                    if let Operand::Slot(..) = operands[usize::from(input)] {
                        return self.step(cases, &SmallVec::<[Operand; 8]>::from_slice(operands));
                    }
                }
                if self.target.frame.borrows
                    && inst.flow == Flow::Plain
                    && !self.may_leave
                    && self.lower_by_borrowing(inst, instruction)?
                {
                    return Ok(());
                }
                if self.target.scheduling.is_some()
                    && inst.flow == Flow::Plain
                    && self.is_private(&inst, instruction.operands)
                {
                    inst.flow = Flow::Private;
                }
                self.resolve_slots(inst, instruction.operands)?;
            }
            MachineOp::Site | MachineOp::Assembly => {}
            _ => return self.lower_pseudo(inst),
        }
        match inst.flow {
            Flow::Call(transfer) => return self.lower_call(inst, transfer),
            Flow::Assembly(assembly) => return self.lower_assembly(inst, assembly),
            Flow::TailCall(transfer) => {
                let Transfer { pops, marks, .. } = self.function.transfers[transfer as usize];
                self.epilogue(Then::GoOn { freed: pops.into() })?;
                self.live_out = named_units(self.function.operands_of(&inst), self.target);
                self.clear_registers()?;
                inst = self.aim_at_pad(inst, marks, true)?;
            }
            Flow::Plain | Flow::Constant(_) | Flow::Return | Flow::Private => {}
        }
        self.push_or_pair(inst);
        Ok(())
    }

    /// Whether an instruction names a spill slot, or the place of a saved register that no frame record has.
    fn is_private(&self, inst: &Inst, infos: &[OperandInfo]) -> bool {
        let frame = &self.target.frame;
        let operands = self.function.operands_of(inst);
        let is_of_record = |reg| reg == frame.frame_pointer || Some(reg) == frame.link;
        operands.iter().zip(infos).enumerate().any(|(index, (operand, info))| match (*operand, info.offset_after) {
            (Operand::Slot(SlotId::INCOMING, within), Some(distance)) => {
                let offset = operands[index + usize::from(distance)].imm().map(|more| more + i64::from(within));
                offset.is_some_and(|offset| offset < -(self.layout.below_gap as i64))
                    && !operands.iter().filter_map(Operand::reg).any(is_of_record)
            }
            (Operand::Slot(slot, _), _) => self.function.slots[slot].kind == SlotKind::Spill,
            _ => false,
        })
    }

    fn lower_return(&mut self, results: &[Operand]) -> Result<()> {
        self.live_out = named_units(results, self.target);
        self.epilogue(Then::Return)?;
        if self.target.scheduling.is_some() {
            self.function.traits.returned |= self.live_out;
            let mut insts = self.output[self.block_start..].iter_mut();
            if let Some(last) = insts.rfind(|inst| matches!(inst.op, MachineOp::Inst(_))) {
                last.flow = Flow::Return;
            }
        }
        Ok(())
    }

    /// Gives each address whose base is a slot a register and an offset. One that is out of reach may use the scratch.
    #[inline]
    fn resolve_slots(&mut self, inst: Inst, infos: &[OperandInfo]) -> Result<()> {
        let mut scratch_is_free = self.needs.scratch;
        for (number, (index, info)) in inst.operands.range().zip(infos).enumerate() {
            let Some(distance) = info.offset_after.map(usize::from) else { continue };
            let Operand::Slot(slot, within) = self.function.operands[index] else { continue };
            let Operand::Imm(more) = self.function.operands[index + distance] else { continue };
            let (mut base, mut offset) = self.locate(slot, i64::from(within) + more);
            if !takes_offset(&infos[number + distance], offset) {
                if !scratch_is_free || self.target.frame.borrows && !self.scratch_suits(info) {
                    fail!(inst.at, "this instruction cannot reach its slots in so large a frame");
                }
                scratch_is_free = false;
                let scratch = self.target.frame.scratch[0];
                self.address(scratch, base, offset)?;
                base = scratch;
                offset = 0;
            }
            self.function.operands[index] = Operand::Reg(base);
            self.function.operands[index + distance] = Operand::Imm(offset);
        }
        Ok(())
    }

    fn lower_call(&mut self, inst: Inst, transfer: u32) -> Result<()> {
        let transfer = self.function.transfers[transfer as usize];
        let pops = i64::from(transfer.pops);
        let inst = self.aim_at_pad(inst, transfer.marks, false)?;
        match transfer.site {
            Some(site) => self.lower_site(inst, site)?,
            None => self.push_or_pair(inst),
        }
        if transfer.marks.returns_twice {
            self.pad_second_return()?;
        }
        // The callee has freed its arguments. The room is taken back, since slots are addressed across it.
        if pops > 0 {
            self.effect(MachineOp::Freed, &[Operand::Imm(pops)]);
            self.step(self.target.frame.allocate, &[Operand::Imm(pops)])?;
        }
        Ok(())
    }

    fn lower_pseudo(&mut self, inst: Inst) -> Result<()> {
        let target = self.target;
        let operands = SmallVec::<[Operand; 4]>::from_slice(self.function.operands_of(&inst));
        match (inst.op, &operands[..]) {
            (MachineOp::Entry, _) => {}
            (MachineOp::Copy(class), _) => self.run(target.class(class).moves.copy, &operands)?,
            (MachineOp::Spill(class), &[reg, slot]) => {
                self.run(target.class(class).moves.spill, &[reg, slot, Operand::Imm(0)])?;
            }
            (MachineOp::Reload(class), &[reg, slot]) => {
                self.run(target.class(class).moves.reload, &[reg, slot, Operand::Imm(0)])?;
            }
            (MachineOp::Address, &[Operand::Reg(to), Operand::Reg(base), Operand::Imm(offset)]) => {
                self.address(to, base, offset)?;
            }
            (MachineOp::Address, &[Operand::Reg(to), Operand::Slot(slot, within), _]) => {
                let (base, offset) = self.locate(slot, within.into());
                self.address(to, base, offset)?;
            }
            (MachineOp::ProbeDownTo, &[limit]) => self.probe_down_to(limit)?,
            (MachineOp::Return, _) => self.lower_return(&operands)?,
            (MachineOp::HandlerReturn, _) => {
                self.goes_to_handler = true;
                self.epilogue(Then::GoOn { freed: 0 })?;
                self.goes_to_handler = false;
                self.run(target.frame.handler_return.as_ref().map_or(&[], |step| step.body), &operands)?;
            }
            (MachineOp::Label, _) => self.output.push(inst),
            (effect, _) => self.effect(effect, &operands),
        }
        Ok(())
    }

    /// Fills a template, and lowers what it makes.
    pub fn run(&mut self, body: Template, inputs: &[Operand]) -> Result<()> {
        let at = self.at;
        let filler = self.function.start_template(self.target, body, inputs, at);
        for statement in body {
            self.at = at;
            match *statement {
                Statement::Declare(effect, [only]) => self.effect(effect.into(), &[filler.operand(only)]),
                Statement::Declare(effect, [reg, offset]) => {
                    self.effect(effect.into(), &[filler.operand(reg), filler.operand(offset)])
                }
                _ => {
                    let inst = filler.inst(statement, self.function);
                    self.lower(inst)?;
                }
            }
        }
        Ok(())
    }

    /// Runs the first alternative of a step that applies, taking the flags to be dead.
    pub fn step(&mut self, cases: Steps, inputs: &[Operand]) -> Result<()> {
        let Some(body) = choose(self.target, cases, inputs) else {
            let numbers: Vec<i64> = inputs.iter().filter_map(Operand::imm).collect();
            fail!(self.at, "the target's frame steps cannot handle {numbers:?}");
        };
        self.run(body, inputs)
    }

    /// Sets `to` to `base + offset`.
    pub fn address(&mut self, to: Reg, base: Reg, offset: i64) -> Result<()> {
        if offset == 0 {
            let copy = self.target.class(self.target.pointer_class()).moves.copy;
            return self.run(copy, &[Operand::Reg(to), Operand::Reg(base)]);
        }
        self.step(self.target.frame.address, &[Operand::Reg(to), Operand::Reg(base), Operand::Imm(offset)])
    }
}
