//! Applies the expansions and library calls of the description.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Extension, Inst, Op, Type, Value};
use crate::tables::trace::{self, Use};
use crate::tables::{Action, Lowering, Shape, Step, Term};

impl Legalizer<'_> {
    /// Emits what stands for an instruction, and gives its value. Each step is legalized as it is made.
    pub(super) fn apply(&mut self, lowering: Lowering, inst: Inst) -> Value {
        let expansion = match lowering {
            Lowering::Expand(expansion) => expansion,
            Lowering::Call(function) => return self.library_call(function, inst.ty, inst.operands(), Extension::Zero),
        };
        trace::note(Use::Expansion(expansion, inst.op));
        let mut steps = Values::new();
        for &Step(action, shape, terms) in expansion.steps {
            let operands: Values = terms.iter().map(|&term| self.term(term, &inst, &steps)).collect();
            let ty = self.shape(shape, &inst);
            steps.push(match action {
                // An expansion that serves many widths may convert a type to itself.
                Action::Op(op) if op.is_resize() && !ty.is_vector() => self.resize(operands[0], ty, op),
                Action::Op(op) => self.emit(op, ty, &operands),
                Action::Call(function) => self.library_call(function, ty, &operands, Extension::Zero),
            });
        }
        self.term(expansion.result, &inst, &steps)
    }

    fn shape(&self, shape: Shape, inst: &Inst) -> Type {
        match shape {
            Shape::Exactly(ty) => ty,
            Shape::Result => inst.ty,
            Shape::Operand => self.operand_type(inst),
            Shape::Double => Type::int(2 * self.operand_type(inst).bits()),
        }
    }

    /// The value of a term, given those of the steps so far.
    fn term(&mut self, term: Term, inst: &Inst, steps: &[Value]) -> Value {
        match term {
            Term::Operand(index) => inst.args[usize::from(index)],
            Term::Step(index) => steps[usize::from(index)],
            Term::Const(shape, value) => self.constant(self.shape(shape, inst), value),
            Term::Width(shape, plus) => {
                self.constant(self.shape(shape, inst), i64::from(self.operand_type(inst).element_bits()) + plus)
            }
            Term::SignBit(shape) => {
                let ty = self.shape(shape, inst);
                // A shift, since the type may be wider than a plain constant.
                let one = self.constant(ty, 1);
                self.with_constant(Op::Shl, one, ty.element_bits() - 1)
            }
        }
    }
}
