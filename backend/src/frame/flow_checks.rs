//! The steps by which a processor checks calls and returns: the guard of the link, and what landing pads need of calls.

use super::builder::Builder;
use crate::error::{Result, fail};
use crate::ir::CallMarks;
use crate::mir::{Inst, MachineOp, Operand};
use crate::tables::{ReturnGuard, Template};

impl Builder<'_> {
    /// Starts a prologue.
    pub fn protect_link(&mut self) -> Result<()> {
        let Some(guard) = self.function.traits.safeguards.guard(self.target) else { return Ok(()) };
        self.change_link(guard, guard.protect)
    }

    /// Ends an epilogue, which is to leave the stack pointer at this depth.
    pub fn check_link(&mut self, depth: i64) -> Result<()> {
        let Some(guard) = self.function.traits.safeguards.guard(self.target) else { return Ok(()) };
        let entry = self.layout.entry as i64;
        if depth > entry {
            // They would lie below the stack pointer meanwhile.
            fail!(self.at, "a function that guards its return address cannot pass more stack arguments in a tail call");
        }
        self.move_to(entry)?;
        // An unwinder has written another frame's address where the link is saved.
        self.change_link(guard, if self.goes_to_handler { &[] } else { guard.check })
    }

    fn change_link(&mut self, guard: &ReturnGuard, step: Template) -> Result<()> {
        self.run(step, &[])?;
        self.function.toggle_link(guard, self.at, self.output);
        Ok(())
    }

    /// Appends what must come just before a call or a tail call, and gives the instruction for that.
    #[inline]
    pub fn aim_at_pad(&mut self, mut inst: Inst, marks: CallMarks, is_jump: bool) -> Result<Inst> {
        let target = self.target;
        let Some(pads) = self.function.traits.safeguards.pads(target) else { return Ok(inst) };
        let MachineOp::Inst(opcode) = inst.op else { return Ok(inst) };
        if marks.returns_twice && pads.alignment > target.machine.object.instruction_alignment {
            self.push(MachineOp::Align, &[Operand::Imm(pads.alignment.into())]);
        }
        if marks.is_unchecked
            && let Some(&(_, twin)) = pads.twins.iter().find(|pair| pair.0 == opcode)
        {
            inst.op = MachineOp::Inst(twin);
        } else if let Some(through) = pads.tail_call_register.filter(|_| is_jump) {
            let mut own = inst.operands.range().take(target.instruction(opcode).operands.len());
            if let Some((index, callee)) = own.find_map(|index| Some((index, self.function.operands[index].reg()?))) {
                self.address(through, callee, 0)?;
                self.function.operands[index] = Operand::Reg(through);
            }
        }
        Ok(inst)
    }

    /// Follows a call that `longjmp` or the like comes back from by a jump.
    pub fn pad_second_return(&mut self) -> Result<()> {
        let Some(pads) = self.function.traits.safeguards.pads(self.target) else { return Ok(()) };
        // Else the pad might be shared with another block, and so be parted from its call.
        self.function.traits.keeps_tails_apart = true;
        self.run(pads.for_jumps, &[])
    }
}
