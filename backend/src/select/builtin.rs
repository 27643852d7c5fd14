//! The operations that selection knows itself: transfers, and those on the stack pointer and the frame pointer.
//!
//! Most become pseudo-instructions, which frame lowering replaces with the description's steps.

use super::selector::Selector;
use crate::error::Result;
use crate::ir::site::Callee;
use crate::ir::{self, Extended, Op, SlotId, Value};
use crate::mir::{self, Flow, MachineOp, Operand, VReg};
use crate::tables::{Constraint, Role};
use tablesmith_mc::id::List;

impl Selector<'_> {
    /// Appends the instructions for a value of a block: by a pattern, unless its operation is one of these.
    #[inline]
    pub fn instruction(&mut self, value: Value) -> Result<()> {
        let inst = self.source.insts[value];
        let frame = &self.target.frame;
        match inst.op {
            // Its transfer defines it.
            Op::Result => {
                if let Some(vreg) = self.state.vregs[value] {
                    self.state.extensions.note_result(vreg, Extended::from_imm(inst.imm));
                }
            }
            // Jumps are made once the order of the blocks is known, and the others need no code.
            Op::Jump | Op::Invoke | Op::Unreachable | Op::Barrier | Op::LifetimeStart | Op::LifetimeEnd => {}
            Op::Entry | Op::Ret => {
                self.append(if inst.op == Op::Entry { MachineOp::Entry } else { MachineOp::Return }, []);
                self.add_transfer(inst.imm as u32, Flow::Plain)?;
            }
            Op::Call if let Some(assembly) = self.source.transfers[inst.imm as usize].assembly => {
                self.assembly(assembly)?
            }
            Op::Call => self.call(value, inst.imm as u32, Flow::Call(inst.imm as u32))?,
            Op::Tailcall => self.call(value, inst.imm as u32, Flow::TailCall(inst.imm as u32))?,
            Op::Direct | Op::DirectEffect => self.direct(value)?,
            Op::Add | Op::Sub if inst.ty.is_vector() && self.accumulate(value)? => {}
            Op::FrameAddress => {
                let result = self.vreg(value)?;
                let operands = [self.pointer(result, Role::Def), Operand::Reg(frame.frame_pointer)];
                self.append(MachineOp::Copy(self.target.pointer_class()), operands);
            }
            Op::StackSave => {
                let result = self.vreg(value)?;
                let result = self.pointer(result, Role::Def);
                let offset = if inst.imm == ir::Inst::BELOW_ARGUMENTS { 0 } else { self.outgoing_size() };
                let operands = [result, Operand::Reg(frame.stack_pointer), Operand::Imm(offset)];
                self.append(MachineOp::Address, operands);
            }
            Op::StackRestore => {
                let bottom = self.below_outgoing(inst.args[0])?;
                self.append(MachineOp::Copy(self.target.pointer_class()), [Operand::Reg(frame.stack_pointer), bottom]);
            }
            Op::ProbeStack => {
                let bottom = self.below_outgoing(inst.args[0])?;
                self.append(MachineOp::ProbeDownTo, [bottom]);
            }
            Op::HandlerReturn => {
                let step = frame.handler_return.as_ref().expect("the legalizer refuses it on other targets");
                let offset = Operand::virtual_reg(self.vreg(inst.args[0])?, Role::Use, Constraint::Fixed(step.offset));
                let handler =
                    Operand::virtual_reg(self.vreg(inst.args[1])?, Role::Use, Constraint::Fixed(step.handler));
                self.append(MachineOp::HandlerReturn, [offset, handler]);
            }
            _ => self.select(value, self.state.vregs[value])?,
        }
        Ok(())
    }

    /// An operand in any register that holds pointers.
    fn pointer(&self, vreg: VReg, role: Role) -> Operand {
        Operand::virtual_reg(vreg, role, Constraint::Class(self.target.pointer_class()))
    }

    /// The bytes of outgoing arguments. They stay at the bottom of the stack, so the IR's stack pointer is so far above
    /// the real one.
    fn outgoing_size(&self) -> i64 {
        self.output.slots[SlotId::OUTGOING].size as i64
    }

    /// An operand that reads the real stack pointer for one of the IR.
    fn below_outgoing(&mut self, top: Value) -> Result<Operand> {
        let top = self.vreg(top)?;
        let top = self.pointer(top, Role::Use);
        let size = self.outgoing_size();
        if size == 0 {
            return Ok(top);
        }
        let bottom = self.new_vreg(self.target.pointer_class());
        self.append(MachineOp::Address, [self.pointer(bottom, Role::EarlyDef), top, Operand::Imm(-size)]);
        Ok(self.pointer(bottom, Role::Use))
    }

    /// A call, by the description's pattern unless it is a site that has other code.
    fn call(&mut self, value: Value, transfer: u32, flow: Flow) -> Result<()> {
        let site = self.source.transfers[transfer as usize].site;
        match site.map(|site| self.source.recordings[site as usize].callee) {
            None | Some(Callee::Selected) => self.select(value, None)?,
            Some(Callee::Absolute(_) | Callee::None) => self.append(MachineOp::Site, []),
        }
        self.add_transfer(transfer, flow)
    }

    /// Adds the registers of a call, the entry or a return to the latest instruction, and last those of its site.
    fn add_transfer(&mut self, transfer: u32, flow: Flow) -> Result<()> {
        let ir::Transfer { uses, defs, site, .. } = self.source.transfers[transfer as usize];
        let last = self.state.reversed.len() - 1;
        let own = self.state.reversed[last].operands;
        let recorded = site.map_or(0, |site| self.source.recordings[site as usize].operands.len());
        let mut start = own.start as usize;
        if own.end as usize != self.output.operands.len() {
            start = self.output.operands.len();
            self.output.operands.extend_from_within(own.range());
        }
        let mut places = self.make_room(uses.len() + defs.len() + recorded);
        let operands = List::new(start, places.end);
        for (list, role) in [(uses, Role::Use), (defs, Role::Def)] {
            for (position, place) in list.range().zip(&mut places) {
                let (value, reg) = self.source.placed[position];
                self.output.operands[place] = Operand::virtual_reg(self.vreg(value)?, role, Constraint::Fixed(reg));
            }
        }
        if let Some(site) = site {
            for (index, place) in places.enumerate() {
                let operand = self.source.recordings[site as usize].operands[index];
                let vreg = self.vreg(operand.value)?;
                self.output.operands[place] = Operand::virtual_reg(vreg, operand.role, operand.constraint);
            }
        }
        self.state.reversed[last] = mir::Inst { flow, operands, ..self.state.reversed[last] };
        Ok(())
    }
}
