//! The members of aggregates, and the lanes of vectors.

use super::body::{BodyReader, Leaves};
use super::instruction::{Outcome, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_mc::id::List;

impl BodyReader<'_, '_> {
    /// `extractvalue` or `insertvalue`.
    pub(super) fn member(&mut self, inserts: bool) -> Outcome {
        let ty = self.parser.sized_type()?;
        let mut leaves = self.operands(ty)?;
        let mut inserted = None;
        if inserts {
            self.parser.lex.expect(b',')?;
            let ty = self.parser.sized_type()?;
            inserted = Some((ty, self.operands(ty)?));
        }
        let (mut member, mut first) = (ty, 0);
        while self.more() {
            let (at, index) = (self.parser.lex.at(), self.parser.lex.number()?);
            let Some((inner, _, before)) = self.parser.member(member, index) else {
                fail!(at, "`{}` has no member {index}", self.parser.show(member))
            };
            (member, first) = (inner, first + before as usize);
        }
        let part = &mut leaves[first..][..self.parser.leaf_count(member) as usize];
        match inserted {
            None => return Ok((member, (&*part).into())),
            Some((ty, values)) if ty == member => part.copy_from_slice(&values),
            Some((ty, _)) => {
                fail!(self.at, "this member is a `{}`, not a `{}`", self.parser.show(member), self.parser.show(ty))
            }
        }
        Ok((ty, leaves))
    }

    pub(super) fn vector_of(&mut self, ty: Type, lanes: impl IntoIterator<Item = Value>) -> Value {
        let lanes = List::append(&mut self.function.values, lanes);
        self.append(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
    }

    fn vector_operand(&mut self) -> Result<(Ty, Value, u32)> {
        let (at, (ty, vector)) = (self.parser.lex.at(), self.typed_operand()?);
        match self.function.ty(vector).lanes() {
            Some(lanes) => self.parser.lex.expect(b',').map(|()| (ty, vector, lanes)),
            None => fail!(at, "expected a vector"),
        }
    }

    /// `extractelement` or `insertelement`.
    pub(super) fn lane(&mut self, inserts: bool) -> Outcome {
        let (ty, vector, _) = self.vector_operand()?;
        let (vector_type, mut operands) = (self.function.ty(vector), Leaves::from_slice(&[vector]));
        let element = with_lanes(ty, None);
        if inserts {
            self.parser.expect_type(element)?;
            operands.push(self.operand(element)?);
            self.parser.lex.expect(b',')?;
        }
        let (at, (_, index)) = (self.parser.lex.at(), self.typed_operand()?);
        operands.push(match (self.function.ty(index), self.function.as_const(index)) {
            (int, _) if !int.is_int() => fail!(at, "a lane is an integer"),
            (int, Some(lane)) => self.function.constant(Type::I32, int.unsigned(lane) as i64),
            _ => self.resize(index, Type::I32, Op::Zext),
        });
        match inserts {
            true => one(ty, self.emit(Op::Insertelement, vector_type, &operands)),
            false => one(element, self.emit(Op::Extractelement, vector_type.element(), &operands)),
        }
    }

    pub(super) fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.function.constant(Type::I32, lane.into());
        self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane])
    }

    pub(super) fn shuffle(&mut self) -> Outcome {
        let (ty, first, lanes) = self.vector_operand()?;
        self.parser.expect_type(ty)?;
        let second = self.operand(ty)?;
        self.parser.lex.expect(b',')?;
        let (at, (_, mask)) = (self.parser.lex.at(), self.typed_operand()?);
        let mask = self.function.insts[mask];
        let picks: Option<Vec<_>> = match (mask.op, mask.ty.lanes()) {
            (Op::Const | Op::Undef, Some(count)) => Some(vec![mask.imm; count as usize]),
            (Op::BuildVector, _) => {
                self.function.values[mask.list().range()].iter().map(|&pick| self.function.as_const(pick)).collect()
            }
            _ => None,
        };
        let Some(picks) = picks.filter(|picks| picks.iter().all(|pick| (0..2 * i64::from(lanes)).contains(pick)))
        else {
            fail!(at, "a mask is a constant vector of lane numbers")
        };
        let picked: Leaves = picks
            .iter()
            .map(|&pick| self.extract(if pick < lanes.into() { first } else { second }, pick as u32 % lanes))
            .collect();
        one(
            with_lanes(ty, mask.ty.lanes()),
            self.vector_of(self.function.ty(first).with_lanes(mask.ty.lanes()), picked),
        )
    }
}

fn with_lanes(ty: Ty, lanes: Option<u32>) -> Ty {
    match ty {
        Ty::Pointer(int) => Ty::Pointer(int.with_lanes(lanes)),
        Ty::Value(value) => Ty::Value(value.with_lanes(lanes)),
        other => other,
    }
}
