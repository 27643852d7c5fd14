//! Reaches far slots where no scratch register can be the base of an address.
//!
//! A load makes the address in its own result. Any other instruction borrows a register, which waits meanwhile in an
//! *emergency slot*. That is made on the spot, just below the stack pointer, so it is near in a frame of any size.

use super::builder::Builder;
use super::lower::takes_offset;
use crate::error::{Result, fail};
use crate::mir::{Inst, MachineOp, Operand};
use crate::tables::{Constraint, Instruction, ListSave, OperandInfo, OperandKind, Reg, RegisterClass, Role, Template};
use smallvec::SmallVec;

impl<'a> Builder<'a> {
    fn class_of_base(&self, base: &OperandInfo<'_>) -> &'static RegisterClass {
        let OperandKind::Reg(_, Constraint::Class(class)) = base.kind else {
            return self.target.class(self.target.pointer_class());
        };
        self.target.class(class)
    }

    /// Whether the first scratch register is free, and can be this base.
    pub fn scratch_suits(&self, base: &OperandInfo<'_>) -> bool {
        let members = self.class_of_base(base).members;
        self.needs.scratch && self.target.frame.scratch.first().is_some_and(|&scratch| members.contains(scratch))
    }

    /// The register and the offset for an operand that is a slot, if the instruction does not take them.
    fn far_place(&self, operands: &[Operand], infos: &[OperandInfo<'_>], index: usize) -> Option<(Reg, i64)> {
        let at = index + usize::from(infos[index].offset_after?);
        let Operand::Slot(slot, within) = operands[index] else { return None };
        let Operand::Imm(more) = operands[at] else { return None };
        let (base, offset) = self.locate(slot, i64::from(within) + more);
        (!takes_offset(&infos[at], offset)).then_some((base, offset))
    }

    /// Appends an instruction whose slots need a register that the scratch cannot be. Says whether it is one.
    pub fn lower_by_borrowing(&mut self, inst: Inst, instruction: &Instruction<'_>) -> Result<bool> {
        let infos = instruction.operands;
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(self.function.operands_of(&inst));
        let far: SmallVec<[usize; 2]> =
            (0..infos.len()).filter(|&index| self.far_place(&operands, infos, index).is_some()).collect();
        let index = match far[..] {
            [] => return Ok(false),
            [only] if self.scratch_suits(&infos[only]) => return Ok(false),
            [first, ..] => first,
        };
        let class = self.class_of_base(&infos[index]);
        let target = self.target;
        let uses = |reg: Reg| {
            operands
                .iter()
                .filter_map(Operand::reg)
                .filter(move |&other| target.units(other) & target.units(reg) != 0)
                .count()
        };
        let is_usable = |reg: &Reg| {
            class.order.contains(reg) && target.units(*reg) & (self.needs.reserved | instruction.clobbers) == 0
        };
        let is_late_result = matches!(infos[0].kind, OperandKind::Reg(Role::Def, _));
        let result = operands[0].reg().filter(|&reg| is_late_result && uses(reg) == 1).filter(is_usable);
        let Some(reg) = result.or_else(|| class.order.iter().copied().filter(is_usable).find(|&reg| uses(reg) == 0))
        else {
            fail!(inst.at, "this instruction leaves no register with which to reach its slots");
        };
        let size = if result.is_none() { self.lend(reg)? } else { 0 };
        // The emergency slot may have brought it within reach.
        if let Some((base, offset)) = self.far_place(&operands, infos, index) {
            self.address(reg, base, offset)?;
            operands[index] = Operand::Reg(reg);
            operands[index + usize::from(infos[index].offset_after.unwrap_or(0))] = Operand::Imm(0);
        }
        let near = self.function.make(inst.op, operands, inst.at);
        self.lower(near)?;
        if result.is_none() {
            self.take_back(reg, size)?;
        }
        Ok(true)
    }

    /// Puts a register in a new emergency slot, and gives the size of that.
    fn lend(&mut self, reg: Reg) -> Result<i64> {
        let frame = &self.target.frame;
        let moves = self.target.class(self.target.pointer_class()).moves;
        let before = self.state.depth;
        if let Some((list, set)) = self.listed(reg) {
            self.run(list.push, &[set])?;
            self.effect(MachineOp::Allocated, &[Operand::Imm(self.target.pointer.bytes().into())]);
        } else if !moves.push.is_empty() {
            self.run_without_saves(moves.push, reg)?;
        } else {
            self.step(frame.allocate, &[Operand::Imm(frame.alignment.into())])?;
            self.run(moves.spill, &[Operand::Reg(reg), Operand::Reg(frame.stack_pointer), Operand::Imm(0)])?;
        }
        self.borrowed += self.state.depth - before;
        Ok(self.state.depth - before)
    }

    fn take_back(&mut self, reg: Reg, size: i64) -> Result<()> {
        let frame = &self.target.frame;
        let moves = self.target.class(self.target.pointer_class()).moves;
        self.borrowed -= size;
        if let Some((list, set)) = self.listed(reg) {
            self.run(list.pop, &[set])?;
            self.effect(MachineOp::Freed, &[Operand::Imm(size)]);
            Ok(())
        } else if !moves.push.is_empty() {
            self.run_without_saves(moves.pop, reg)
        } else {
            self.run(moves.reload, &[Operand::Reg(reg), Operand::Reg(frame.stack_pointer), Operand::Imm(0)])?;
            self.step(frame.free, &[Operand::Imm(size)])
        }
    }

    /// Runs a push or a pop of a value that is not the caller's.
    fn run_without_saves(&mut self, body: Template, reg: Reg) -> Result<()> {
        let mut insts = SmallVec::<[Inst; 4]>::new();
        self.function.instantiate(self.target, body, &[Operand::Reg(reg)], self.at, |inst| insts.push(inst));
        insts.retain(|inst| !matches!(inst.op, MachineOp::Saved | MachineOp::Restored));
        insts.into_iter().try_for_each(|inst| self.lower(inst))
    }

    /// The list that can save a register, and the set of that alone.
    fn listed(&self, reg: Reg) -> Option<(&'a ListSave, Operand)> {
        let list = self.target.frame.list_save.as_ref()?;
        Some((list, Operand::Imm(1 << list.regs.iter().position(|&member| member == reg)?)))
    }
}
