//! What intrinsics and the functions of the library give.

use super::claim::{Drafted, Obstacle};
use super::processor::{Argument, Processor};
use super::trees::Computed;
use crate::model::meanings::Function;
use crate::model::table::OpId;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

impl Processor<'_, '_> {
    /// The value of an operation, be it of the core IR or an intrinsic.
    pub fn operation(&mut self, id: OpId, ty: Type, operands: &[Computed]) -> Drafted<Computed> {
        let name = self.model.operations.name(id);
        match self.model.operations[id].op {
            Op::Intrinsic => self.function(self.meanings.intrinsics.get(&id), name, ty, operands),
            Op::Stepping => Ok(operands[0].clone()),
            op if op.is_link() => Ok(self.link(op, operands)?.value),
            op => Computed::of(&mut self.claim, op, name, ty, operands),
        }
    }

    /// Whatever memory it reads, instructions may read too.
    pub fn function(
        &mut self,
        function: Option<&Function>,
        name: &str,
        ty: Type,
        operands: &[Computed],
    ) -> Drafted<Computed> {
        let given = operands.iter().map(|operand| operand.value.ty);
        let fitting = function.filter(|function| function.result == ty && given.eq(function.operands.iter().copied()));
        let expression = fitting.and_then(|function| function.value.as_ref());
        let expression = expression.ok_or_else(|| Obstacle::NoMeaning(format!("`{name}`")))?;
        let arguments: Vec<_> =
            operands.iter().map(|operand| Argument::Number(self.claim.formula.pack(&operand.value))).collect();
        let address = self.claim.noise(self.model.pointer.bits());
        let bits = self.reading_anywhere(|this| this.evaluate(expression, &arguments, address));
        let value = self.claim.formula.unpack(bits, ty);
        Ok(Computed::depending_on(&mut self.claim, value, operands))
    }
}
