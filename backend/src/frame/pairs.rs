//! Joins two loads or two stores of neighbouring bytes, where the target has one instruction for both.

use super::builder::Builder;
use super::lower::takes_offset;
use crate::mir::{Flow, Inst, MachineOp, Operand};
use crate::tables::{Opcode, OperandKind, Reg, Role, Units};

/// A load or a store whose address has no index.
#[derive(Clone, Copy)]
struct Access {
    reg: Reg,
    base: Reg,
    offset: i64,
}

impl Access {
    fn of(operands: &[Operand]) -> Option<Self> {
        let [Operand::Reg(reg), Operand::Reg(base), Operand::Imm(offset), ref rest @ ..] = *operands else {
            return None;
        };
        rest.iter().all(|&part| part == Operand::None).then_some(Self { reg, base, offset })
    }
}

impl Builder<'_> {
    /// Appends a real instruction, or one that does the work of both it and an earlier one.
    #[inline(always)]
    pub fn push_or_pair(&mut self, inst: Inst) {
        if let MachineOp::Inst(opcode) = inst.op
            && let Some((pair, size)) = self.target.instruction(opcode).pair
            && !self.function.traits.has_volatile
            && !self.function.traits.is_unoptimized
            && let Some(joined) = self.join_with_earlier(inst, pair, size)
        {
            return self.output.push(joined);
        }
        self.output.push(inst);
    }

    /// The index of the instruction that the next may be joined with, and the registers that are written after it.
    ///
    /// Only the making of a constant may stand between the two, which may use the scratch register too.
    fn earlier(&self) -> Option<(usize, Units)> {
        let mut index = self.output.len().checked_sub(1)?;
        let mut written = 0;
        if let Flow::Constant(_) = self.output[index].flow {
            let made = self.function.operands_of(&self.output[index])[0].reg()?;
            written =
                self.target.units(made) | self.target.frame.scratch.first().map_or(0, |&reg| self.target.units(reg));
            index = index.checked_sub(1)?;
        }
        (index >= self.block_start).then_some((index, written))
    }

    /// A `pair` for this access of `size` bytes and an earlier one, which is then taken out of the output.
    #[inline(never)]
    fn join_with_earlier(&mut self, inst: Inst, pair: Opcode, size: u8) -> Option<Inst> {
        let target = self.target;
        let (index, written) = self.earlier()?;
        let is_private = inst.flow == Flow::Private;
        if self.output[index].op != inst.op || (self.output[index].flow == Flow::Private) != is_private {
            return None;
        }
        let first = Access::of(self.function.operands_of(&self.output[index]))?;
        let second = Access::of(self.function.operands_of(&inst))?;
        let mut both = [first, second];
        if second.offset < first.offset {
            both.reverse();
        }
        let [lower, upper] = both;
        let [reg_info, _, _, offset_info] = target.instruction(pair).operands else { return None };
        let is_store = matches!(reg_info.kind, OperandKind::Reg(Role::Use, _));
        let are_neighbours = first.base == second.base && first.offset.abs_diff(second.offset) == size.into();
        // The first access moves down to the second, past the constant.
        let can_move = written & target.units_of(&[first.reg, first.base]) == 0;
        let are_independent = is_store || target.units(first.reg) & target.units_of(&[second.reg, second.base]) == 0;
        if !(are_neighbours && can_move && are_independent && takes_offset(offset_info, lower.offset)) {
            return None;
        }
        let at = self.function.trace.join(self.output.remove(index).at, inst.at);
        let operands =
            [Operand::Reg(lower.reg), Operand::Reg(upper.reg), Operand::Reg(lower.base), Operand::Imm(lower.offset)];
        let flow = if is_private { Flow::Private } else { Flow::Plain };
        Some(Inst { flow, ..self.function.make(MachineOp::Inst(pair), operands, at) })
    }
}
