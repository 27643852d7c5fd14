//! Uses of the instructions that do an intrinsic by themselves.
//!
//! An `Op::Direct` is its own one value. An `Op::DirectEffect` has none, and an `Op::Result` follows it for each
//! result. The list of either has a value for each input of the instruction.

use super::function::Function;
use crate::node::{Inst, Value};
use std::ops::Range;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;

/// What the spare operands of such an instruction hold.
#[derive(Clone)]
pub(crate) struct DirectUse {
    /// An index into `Tables::directs`.
    pub row: usize,
    /// The numbers of its `Op::Result`s.
    results: Range<u32>,
}

impl DirectUse {
    pub fn pure(row: usize) -> Self {
        Self { row, results: 0..0 }
    }

    /// The results were made one after the other.
    pub fn with_results(row: usize, results: &[Value]) -> Self {
        let first = results.first().map_or(0, |first| first.0);
        Self { row, results: first..first + results.len() as u32 }
    }

    pub fn of(inst: &Inst) -> Self {
        let [row, start, end] = inst.args;
        Self { row: row.0 as usize, results: start.0..end.0 }
    }

    pub fn results(&self) -> impl Iterator<Item = Value> + use<> {
        self.results.clone().map(Value)
    }
}

impl Function {
    /// An `Op::Direct` of a type, or for `VOID` an `Op::DirectEffect`.
    pub fn direct(&mut self, used: DirectUse, ty: Type, inputs: &[Value], at: u32) -> Inst {
        let op = if ty == Type::VOID { Op::DirectEffect } else { Op::Direct };
        let inputs = List::append(&mut self.values, inputs.iter().copied());
        Inst::new(op, ty, &[used.row as u32, used.results.start, used.results.end].map(Value), at).with_list(inputs)
    }

    /// The input for an immediate operand. No register ever holds it, so it need not fit the legal type that it has.
    pub fn immediate(&mut self, number: i64, ty: Type) -> Value {
        self.insts.add(Inst::new(Op::Const, ty, &[], self.at).with_imm(number))
    }
}
