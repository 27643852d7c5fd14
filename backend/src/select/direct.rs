//! The instruction of an intrinsic that a row of the table names, whose values the legalizer has put in its classes.

use super::selector::Selector;
use crate::error::Result;
use crate::ir::direct::DirectUse;
use crate::ir::{Inst, Op, Value, Values};
use crate::mir::{MachineOp, Operand};
use crate::tables::{Bound, Constraint, Opcode, OperandInfo, OperandKind, Term};
use smallvec::{SmallVec, smallvec};

impl Selector<'_> {
    pub(super) fn direct(&mut self, value: Value) -> Result<()> {
        let inst = self.source.insts[value];
        let used = DirectUse::of(&inst);
        let results: Values = if inst.op == Op::Direct { smallvec![value] } else { used.results().collect() };
        self.append_direct(self.target.directs[used.row].opcode, &results, self.direct_inputs(value).collect())
    }

    /// Selects a sum or a difference together with the intrinsic that is its operand, if one instruction does both.
    pub(super) fn accumulate(&mut self, value: Value) -> Result<bool> {
        let Inst { op, args: [a, b, _], .. } = self.source.insts[value];
        for (other, inner) in [(a, b), (b, a)].into_iter().take(if op.is_commutative() { 2 } else { 1 }) {
            let inst = &self.source.insts[inner];
            let usage = self.state.usage[inner];
            if inst.op == Op::Direct
                && usage.uses == 1
                && usage.block == self.state.usage[value].block
                && let accumulators = self.target.directs[DirectUse::of(inst).row].accumulators
                && let Some(&(_, opcode)) = accumulators.iter().find(|own| own.0 == op)
            {
                let inputs = std::iter::once((other, Term::Input(0))).chain(self.direct_inputs(inner)).collect();
                return self.append_direct(opcode, &[value], inputs).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Each input of an intrinsic's instruction, with the term that the row has for it.
    fn direct_inputs(&self, value: Value) -> impl Iterator<Item = (Value, Term<'static>)> {
        let inst = &self.source.insts[value];
        let terms = self.target.directs[DirectUse::of(inst).row].inputs;
        self.source.values[inst.list().range()].iter().copied().zip(terms.iter().copied())
    }

    fn append_direct(
        &mut self,
        opcode: Opcode,
        results: &[Value],
        inputs: SmallVec<[(Value, Term<'static>); 8]>,
    ) -> Result<()> {
        let instruction = self.target.instruction(opcode);
        let mut results = results.iter().copied();
        // A run has an entry for each of its registers.
        let mut made = SmallVec::<[(Operand, &OperandInfo<'_>); 8]>::new();
        for info in instruction.outputs() {
            let (OperandKind::Reg(role, constraint), Some(home)) =
                (info.kind, self.target.home_of_operand(instruction, info))
            else {
                unreachable!("the generator checks that a class holds each result");
            };
            let vreg = match results.next() {
                Some(result) => self.vreg(result)?,
                None => self.new_vreg(home),
            };
            made.push((Operand::virtual_reg(vreg, role, constraint), info));
        }
        let mut bindings = [Bound::None; 16];
        let mut terms = SmallVec::<[Term<'_>; 8]>::new();
        for (index, ((input, term), info)) in inputs.into_iter().zip(instruction.inputs()).enumerate() {
            bindings[index] = Bound::Value(input);
            terms.push(match (term, info.kind) {
                (Term::Reg(_) | Term::Absent, _) => term,
                (_, OperandKind::Imm(_)) => Term::Int(self.source.insts[input].imm),
                _ => Term::Input(index as u8),
            });
        }
        for (index, info) in instruction.inputs().enumerate() {
            let operand = match (info.kind, bindings[index]) {
                // A register that reads as zero is no member of a run.
                (OperandKind::Reg(role, constraint), Bound::Value(input)) if info.run > 1 => {
                    Operand::virtual_reg(self.vreg(input)?, role, constraint)
                }
                _ => self.operand(&terms[index..], info, &bindings, &[])?,
            };
            made.push((operand, info));
        }

        let runs = || made.chunk_by(|a, b| std::ptr::eq(a.1, b.1));
        let mut operands: SmallVec<[Operand; 12]> = runs().map(|run| run[0].0).collect();
        operands.extend(runs().flat_map(|run| &run[1..]).map(|&(operand, _)| operand));
        // Each later register of a tied run goes with that of the result.
        for (first, later) in instruction.runs() {
            if let OperandKind::Reg(_, Constraint::Tied(result)) = instruction.operands[first].kind
                && let Some((_, partners)) = instruction.runs().find(|run| run.0 == usize::from(result))
            {
                for (index, partner) in later.zip(partners) {
                    if let Operand::Virtual(input) = &mut operands[index] {
                        input.constraint = Constraint::Tied(partner as u8);
                    }
                }
            }
        }
        self.append(MachineOp::Inst(opcode), operands);
        Ok(())
    }
}
