//! Applies the expansions and library calls of the description.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Extension, Inst, Op, Type, Value};
use crate::tables::trace::{self, Use};
use crate::tables::{Action, Lowering, Shape, Source, Step};

impl Legalizer<'_> {
    /// Emits what stands for an instruction, and gives its value. Each step is legalized as it is made.
    pub(super) fn apply(&mut self, lowering: Lowering, inst: Inst) -> Value {
        let expansion = match lowering {
            Lowering::Expand(expansion) => expansion,
            Lowering::Call(function) if matches!(inst.op, Op::Powi | Op::Ldexp) => {
                let operands = [inst.args[0], self.clamp_to_int(inst.args[1])];
                return self.library_call(function, inst.ty, &operands, Extension::Zero);
            }
            Lowering::Call(function) => return self.library_call(function, inst.ty, inst.operands(), Extension::Zero),
        };
        trace::note(Use::Expansion(expansion, inst.op));
        let mut steps = Values::new();
        for &Step(action, shape, terms) in expansion.steps {
            let operands: Values = terms.iter().map(|&source| self.source(source, &inst, &steps)).collect();
            let ty = self.shape(shape, &inst);
            steps.push(match action {
                // An expansion that serves many widths may convert a type to itself.
                Action::Op(op) if op.is_resize() && !ty.is_vector() => self.resize(operands[0], ty, op),
                Action::Op(op) => self.emit(op, ty, &operands),
                Action::Intrinsic(number) => {
                    let inst = self.function.intrinsic(number, ty, &operands, self.at);
                    self.build(inst)
                }
                Action::Call(function) => self.library_call(function, ty, &operands, Extension::Zero),
            });
        }
        self.source(expansion.result, &inst, &steps)
    }

    /// The `int` that is nearest to an `i32`.
    fn clamp_to_int(&mut self, value: Value) -> Value {
        let int = self.target.int();
        if int == Type::I32 {
            return value;
        }
        let [low, high] = self.parts(value)[..] else { return self.resize(value, int, Op::Sext) };
        let top = self.function.insts[high];
        if top.op == Op::Ashr && top.args[0] == low && self.function.as_const(top.args[1]) == Some(i16::BITS as i64 - 1)
        {
            return low;
        }
        let value = self.with_constant(Op::Smax, value, i16::MIN);
        let value = self.with_constant(Op::Smin, value, i16::MAX);
        self.resize(value, int, Op::Sext)
    }

    fn shape(&self, shape: Shape, inst: &Inst) -> Type {
        match shape {
            Shape::Exactly(ty) => ty,
            Shape::Result => inst.ty,
            Shape::Operand => self.operand_type(inst),
            Shape::Double => Type::int(2 * self.operand_type(inst).bits()),
        }
    }

    /// The value of a source, given those of the steps so far.
    fn source(&mut self, source: Source, inst: &Inst, steps: &[Value]) -> Value {
        match source {
            Source::Operand(index) => inst.args[usize::from(index)],
            Source::Step(index) => steps[usize::from(index)],
            Source::Const(shape, value) => self.constant(self.shape(shape, inst), value),
            Source::Width(shape, plus) => {
                self.constant(self.shape(shape, inst), i64::from(self.operand_type(inst).element_bits()) + plus)
            }
            Source::SignBit(shape) => {
                let ty = self.shape(shape, inst);
                // A shift, since the type may be wider than a plain constant.
                let one = self.constant(ty, 1);
                self.with_constant(Op::Shl, one, ty.element_bits() - 1)
            }
        }
    }
}
