//! Templates with no instructions, which programs use to hide values and memory from the optimiser.
//!
//! Where their operands are makes no difference, so they need no letters of the target, and no code.

use crate::error::Result;
use crate::ir::inline::{Code, Request, Subject};
use crate::ir::{Op, Type, Value};
use crate::llvm::reader::{BodyReader, Leaves};
use crate::llvm::types::Ty;

/// The output that an input may be tied to.
fn tie_of(input: &Request) -> Option<usize> {
    input.alternatives[0].iter().find_map(|code| if let Code::Tied(output) = *code { Some(output) } else { None })
}

impl BodyReader<'_, '_> {
    /// Makes each output the input that is tied to it, or else 0. It gives `None` if the operands need more than that.
    pub(super) fn empty_assembly(
        &mut self,
        operands: &[Request],
        values: &[Value],
        result: Ty,
    ) -> Result<Option<Leaves>> {
        let leaves = self.parser.types.leaves(result, self.at)?;
        let mut outputs: Leaves = leaves.iter().map(|leaf| self.function.constant(leaf.ty, 0)).collect();
        let mut ties = Vec::new();
        for operand in operands {
            if operand.alternatives.iter().flatten().any(|code| matches!(code, Code::Register(_))) {
                return Ok(None);
            }
            let Some(output) = tie_of(operand).map(|output| operands[output].subject) else { continue };
            let to = match output {
                Subject::Result(index) => outputs.get(index).map(|&output| self.function.ty(output)),
                Subject::Pointee(_, ty) => ty,
                _ => None,
            };
            let (Subject::Argument(index), Some(to)) = (operand.subject, to) else { return Ok(None) };
            let from = self.function.ty(values[index]);
            if from != to && !(from.is_int() && to.is_int()) {
                return Ok(None);
            }
            ties.push((values[index], output, to));
        }
        self.emit(Op::Barrier, Type::VOID, &[]);
        for (input, output, ty) in ties {
            let value = self.resize(input, ty, Op::Zext);
            match output {
                Subject::Pointee(index, _) => drop(self.emit(Op::Store, Type::VOID, &[value, values[index]])),
                Subject::Result(index) => outputs[index] = value,
                _ => {}
            }
        }
        Ok(Some(outputs))
    }
}
