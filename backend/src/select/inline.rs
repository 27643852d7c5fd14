//! The instruction of inline assembly, whose operands the legalizer has chosen.

use super::selector::Selector;
use crate::error::Result;
use crate::ir::EdgeId;
use crate::ir::inline::Argument;
use crate::mir::{Flow, Inst, MachineOp, Operand};
use crate::tables::Role;

impl Selector<'_> {
    pub(super) fn assembly(&mut self, index: u32) -> Result<()> {
        let assembly = self.source.assemblies[index as usize].clone();
        let mut operands = Vec::new();
        for (number, &argument) in assembly.arguments.iter().enumerate() {
            operands.push(match argument {
                // A relay that nothing waits for would only take a register.
                Argument::Value(value, Role::Def, _)
                    if self.state.vregs[value].is_none()
                        && assembly.after.iter().any(|relay| relay.argument == number)
                        && !self.target.class(self.class_of(value)?).lives_in_memory() =>
                {
                    Operand::None
                }
                Argument::Value(value, role, constraint) => Operand::virtual_reg(self.vreg(value)?, role, constraint),
                Argument::Slot(slot) => Operand::Slot(slot, 0),
                Argument::Symbol(symbol, addend) => Operand::Symbol(symbol, addend),
                Argument::Edge(edge) => Operand::Edge(EdgeId(self.edge.0 + edge)),
            });
        }
        let inst = self.output.make(MachineOp::Assembly, operands, self.at);
        self.state.reversed.push(Inst { flow: Flow::Assembly(index), ..inst });
        Ok(())
    }
}
