//! Inline assembly, once registers and slots have their places: its addresses, and the relays beside its text.

use super::builder::Builder;
use crate::error::{Result, fail};
use crate::ir::inline::{Form, Relay, Shadow, Way};
use crate::mir::record::{Entry, Purpose};
use crate::mir::{Inst, MachineOp, Operand};

impl Builder<'_> {
    pub fn lower_assembly(&mut self, inst: Inst, index: u32) -> Result<()> {
        let operands = self.function.operands_of(&inst).to_vec();
        if let Some(shadow) = self.function.assemblies[index as usize].shadow {
            self.lower_shadow(shadow, operands[0]);
            return Ok(());
        }
        self.locate_memory(inst, index)?;
        let assembly = &self.function.assemblies[index as usize];
        let before = assembly.before.clone();
        let mut after = assembly.after.clone();
        after.retain(|relay| operands[relay.argument] != Operand::None);

        self.relay(&before, &operands, true)?;
        self.output.push(inst);
        self.relay(&after, &operands, false)?;
        let labels: Vec<_> =
            inst.operands.range().zip(&operands).filter(|(_, each)| matches!(each, Operand::Edge(_))).collect();
        if after.is_empty() || labels.is_empty() {
            return Ok(());
        }
        // The text jumps to copies of the relays, which go on along the edges.
        let jump = MachineOp::Inst(self.target.machine.jump);
        let end = Operand::Label(self.function.new_label());
        self.push(jump, &[end]);
        for (place, &edge) in labels {
            let landing = Operand::Label(self.function.new_label());
            self.function.operands[place] = landing;
            self.push(MachineOp::Label, &[landing]);
            self.relay(&after, &operands, false)?;
            self.push(jump, &[edge]);
        }
        self.push(MachineOp::Label, &[end]);
        Ok(())
    }

    fn lower_shadow(&mut self, Shadow { id, alignment }: Shadow, edge: Operand) {
        if alignment > self.target.machine.object.instruction_alignment {
            self.push(MachineOp::Align, &[Operand::Imm(alignment.into())]);
        }
        let place = self.function.new_label();
        self.push(MachineOp::Label, &[Operand::Label(place)]);
        self.push(MachineOp::Inst(self.target.machine.jump), &[edge]);
        let entry = Entry { id, place, purpose: Purpose::Invalidation, locations: Vec::new(), live_outs: Vec::new() };
        self.function.records.push(entry);
    }

    /// Gives each operand in a slot its register and its offset.
    fn locate_memory(&mut self, inst: Inst, index: u32) -> Result<()> {
        for number in 0..self.function.assemblies[index as usize].shown.len() {
            let assembly = &self.function.assemblies[index as usize];
            let Form::Memory(argument, within) = assembly.shown[number].form else { continue };
            let place = inst.operands.start as usize + argument;
            let Operand::Slot(slot, _) = self.function.operands[place] else { continue };
            let (base, offset) = self.locate(slot, within);
            if !assembly.template.dialect.offsets.is_some_and(|range| range.accepts(offset)) {
                fail!(inst.at, "this assembly cannot reach its slots in so large a frame");
            }
            self.function.operands[place] = Operand::Reg(base);
            self.function.assemblies[index as usize].shown[number].form = Form::Memory(argument, offset);
        }
        Ok(())
    }

    fn relay(&mut self, relays: &[Relay], operands: &[Operand], are_inputs: bool) -> Result<()> {
        for relay in relays {
            let place = operands[relay.argument];
            let (op, operands) = match (relay.way, place) {
                (Way::Flag(read), _) => (MachineOp::Inst(read), vec![place]),
                (Way::Register(reg, class), Operand::Slot(..)) => {
                    let op = if are_inputs { MachineOp::Reload(class) } else { MachineOp::Spill(class) };
                    (op, vec![Operand::Reg(reg), place])
                }
                (Way::Register(reg, class), _) if are_inputs => {
                    (MachineOp::Copy(class), vec![Operand::Reg(reg), place])
                }
                (Way::Register(reg, class), _) => (MachineOp::Copy(class), vec![place, Operand::Reg(reg)]),
            };
            let inst = self.function.make(op, operands, self.at);
            self.lower(inst)?;
        }
        Ok(())
    }
}
