//! The members of aggregates, and the lanes of vectors.

use super::reader::{BodyReader, Leaves, Outcome, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Op, Type, Value};
use std::ops::Range;

impl BodyReader<'_, '_> {
    /// It makes no code: it only picks some of the aggregate's leaves.
    pub(super) fn extract_value(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let leaves = self.operands(ty)?;
        let (member, range) = self.member_path(ty)?;
        Ok((member, leaves[range].into()))
    }

    pub(super) fn insert_value(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let mut leaves = self.operands(ty)?;
        self.parser.lex.expect(b',')?;
        let inserted_type = self.parser.sized_type()?;
        let inserted = self.operands(inserted_type)?;
        let (member, range) = self.member_path(ty)?;
        if inserted_type != member {
            fail!(
                self.at,
                "this member is a `{}`, not a `{}`",
                self.parser.types.show(member),
                self.parser.types.show(inserted_type)
            );
        }
        leaves[range].copy_from_slice(&inserted);
        Ok((ty, leaves))
    }

    /// Reads indices into an aggregate. Gives the type that they lead to, and which leaves of the whole it has.
    fn member_path(&mut self, mut ty: Ty) -> Result<(Ty, Range<usize>)> {
        let mut first = 0;
        while self.more() {
            let at = self.parser.lex.at();
            let index = self.parser.lex.number()?;
            let Some(member) = self.parser.types.member(ty, index) else {
                fail!(at, "`{}` has no member {index}", self.parser.types.show(ty))
            };
            ty = member.ty;
            first += member.first_leaf as usize;
        }
        Ok((ty, first..first + self.parser.types.leaf_count(ty) as usize))
    }

    /// Reads a vector with its type, and the comma after it.
    fn vector_operand(&mut self) -> Result<(Ty, Value)> {
        let at = self.parser.lex.at();
        let (ty, vector) = self.typed_operand()?;
        if !self.function.ty(vector).is_vector() {
            fail!(at, "expected a vector");
        }
        self.parser.lex.expect(b',')?;
        Ok((ty, vector))
    }

    /// Reads the number of a lane, of any width, as the `i32` that the IR takes.
    fn lane_operand(&mut self) -> Result<Value> {
        let at = self.parser.lex.at();
        let (_, index) = self.typed_operand()?;
        let ty = self.function.ty(index);
        if !ty.is_int() {
            fail!(at, "a lane is an integer");
        }
        Ok(match self.function.as_const(index) {
            Some(lane) => self.function.constant(Type::I32, ty.unsigned(lane) as i64),
            None => self.resize(index, Type::I32, Op::Zext),
        })
    }

    pub(super) fn extract_element(&mut self) -> Outcome {
        let (ty, vector) = self.vector_operand()?;
        let lane = self.lane_operand()?;
        let element = self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane]);
        one(ty.with_lanes(None), element)
    }

    pub(super) fn insert_element(&mut self) -> Outcome {
        let (ty, vector) = self.vector_operand()?;
        let element_type = ty.with_lanes(None);
        self.parser.expect_type(element_type)?;
        let element = self.operand(element_type)?;
        self.parser.lex.expect(b',')?;
        let lane = self.lane_operand()?;
        one(ty, self.emit(Op::Insertelement, self.function.ty(vector), &[vector, element, lane]))
    }

    /// The IR has no shuffle, so the result is built from single lanes.
    pub(super) fn shuffle(&mut self) -> Outcome {
        let (ty, first) = self.vector_operand()?;
        self.parser.expect_type(ty)?;
        let second = self.operand(ty)?;
        self.parser.lex.expect(b',')?;
        let vector_type = self.function.ty(first);
        let lanes = vector_type.lanes().unwrap_or(1);
        let picks = self.mask(2 * lanes)?;
        let mut picked = Leaves::new();
        for &pick in &picks {
            picked.push(self.extract(if pick < lanes { first } else { second }, pick % lanes));
        }
        let count = Some(picks.len() as u32);
        one(ty.with_lanes(count), self.vector_of(vector_type.with_lanes(count), picked))
    }

    /// Reads the mask of a shuffle, whose numbers are below `limit`. An undefined one is taken for 0.
    fn mask(&mut self, limit: u32) -> Result<Vec<u32>> {
        let at = self.parser.lex.at();
        let (_, mask) = self.typed_operand()?;
        let mask = self.function.insts[mask];
        let picks: Option<Vec<_>> = match (mask.op, mask.ty.lanes()) {
            (Op::Const | Op::Undef, Some(count)) => Some(vec![mask.imm; count as usize]),
            (Op::BuildVector, _) => {
                self.function.values[mask.list().range()].iter().map(|&pick| self.function.as_const(pick)).collect()
            }
            _ => None,
        };
        match picks {
            Some(picks) if picks.iter().all(|pick| (0..i64::from(limit)).contains(pick)) => {
                Ok(picks.into_iter().map(|pick| pick as u32).collect())
            }
            _ => fail!(at, "a mask is a constant vector of lane numbers"),
        }
    }
}
