//! Joins two loads or two stores of neighbouring bytes, where the target has one instruction for both.

use super::builder::Builder;
use crate::mir::{Flow, Inst, MachineOp, Operand};
use crate::tables::{OperandKind, Reg, Role};

impl Builder<'_> {
    /// The register, the base and the offset of an access that has no index.
    fn access(&self, inst: &Inst) -> Option<(Reg, Reg, i64)> {
        match *self.function.operands_of(inst) {
            [Operand::Reg(reg), Operand::Reg(base), Operand::Imm(offset), ref rest @ ..] => {
                rest.iter().all(|&part| part == Operand::None).then_some((reg, base, offset))
            }
            _ => None,
        }
    }

    /// One instruction for this one and an earlier one, which is then taken out of the output.
    ///
    /// Only the making of a constant may stand between the two.
    pub(super) fn pair_with_earlier(&mut self, second: &Inst) -> Option<Inst> {
        let (target, MachineOp::Inst(opcode)) = (self.target, second.op) else { return None };
        let (pair, size) = target.instruction(opcode).pair.filter(|_| !self.function.traits.has_volatile)?;
        let (mut place, mut written) = (self.output.len().checked_sub(1)?, 0);
        if let between @ Inst { flow: Flow::Constant(_), .. } = &self.output[place] {
            let made = self.function.operands_of(between)[0].reg()?;
            (place, written) = (place.checked_sub(1)?, target.units(made) | target.units(target.frame.scratch[0]));
        }
        let first = Some(&self.output[place]).filter(|first| place >= self.block_start && first.op == second.op)?;
        let ((a, base, at_a), (b, second_base, at_b)) = (self.access(first)?, self.access(second)?);
        let [result, _, _, offset] = target.instruction(pair).operands else { return None };
        let is_load = !matches!(result.kind, OperandKind::Reg(Role::Use, _));
        let is_joinable = base == second_base
            && at_a.abs_diff(at_b) == size.into()
            && matches!(offset.kind, OperandKind::Imm(range) if (range.accepts)(at_a.min(at_b)))
            && written & target.units_of(&[a, base]) == 0
            && !(is_load && target.units(a) & target.units_of(&[b, base]) != 0);
        is_joinable.then(|| {
            self.output.remove(place);
            let regs = if at_a < at_b { [a, b, base] } else { [b, a, base] };
            let operands = regs.map(Operand::Reg).into_iter().chain([Operand::Imm(at_a.min(at_b))]);
            self.function.make(MachineOp::Inst(pair), operands, second.at)
        })
    }
}
