//! The members of aggregates, and the lanes of vectors.

use super::reader::{BodyReader, Leaves, Outcome, one};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Inst, Op, Type, Value};
use std::ops::Range;

/// Where some indices into an aggregate lead.
#[derive(Clone, Copy)]
pub(super) struct Path {
    ty: Ty,
    /// How many leaves of the whole come before it.
    first_leaf: usize,
}

impl Path {
    /// With no index yet.
    pub fn whole(ty: Ty) -> Self {
        Self { ty, first_leaf: 0 }
    }
}

impl BodyReader<'_, '_> {
    pub(super) fn extract_value(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let leaves = self.operands(ty)?;
        let path = self.member_path(ty)?;
        self.take_member(&leaves, path)
    }

    /// It makes no code: it only picks some of the aggregate's leaves.
    pub(super) fn take_member(&self, leaves: &[Value], path: Path) -> Outcome {
        Ok((path.ty, leaves[self.leaves_at(path)].into()))
    }

    pub(super) fn insert_value(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let mut leaves = self.operands(ty)?;
        self.parser.lex.expect(b',')?;
        let inserted_type = self.parser.sized_type()?;
        let inserted = self.operands(inserted_type)?;
        let path = self.member_path(ty)?;
        self.replace_member(&mut leaves, path, inserted_type, &inserted)?;
        Ok((ty, leaves))
    }

    pub(super) fn replace_member(&self, leaves: &mut [Value], path: Path, ty: Ty, inserted: &[Value]) -> Result<()> {
        if ty != path.ty {
            let types = &self.parser.types;
            fail!(self.at, "this member is a `{}`, not a `{}`", types.show(path.ty), types.show(ty));
        }
        leaves[self.leaves_at(path)].copy_from_slice(inserted);
        Ok(())
    }

    /// Reads indices into an aggregate.
    fn member_path(&mut self, ty: Ty) -> Result<Path> {
        let mut path = Path::whole(ty);
        while self.more() {
            let at = self.parser.lex.at();
            let index = self.parser.lex.number()?;
            path = self.follow(path, index, at)?;
        }
        Ok(path)
    }

    pub(super) fn follow(&self, path: Path, index: u64, at: u32) -> Result<Path> {
        let Some(member) = self.parser.types.member(path.ty, index) else {
            fail!(at, "`{}` has no member {index}", self.parser.types.show(path.ty))
        };
        Ok(Path { ty: member.ty, first_leaf: path.first_leaf + member.first_leaf as usize })
    }

    fn leaves_at(&self, path: Path) -> Range<usize> {
        path.first_leaf..path.first_leaf + self.parser.types.leaf_count(path.ty) as usize
    }

    /// Reads a vector with its type, and the comma after it.
    fn vector_operand(&mut self) -> Result<(Ty, Value)> {
        let at = self.parser.lex.at();
        let (ty, vector) = self.typed_operand()?;
        self.check_is_vector(vector, at)?;
        self.parser.lex.expect(b',')?;
        Ok((ty, vector))
    }

    pub(super) fn check_is_vector(&self, value: Value, at: u32) -> Result<()> {
        if !self.function.ty(value).is_vector() {
            fail!(at, "expected a vector");
        }
        Ok(())
    }

    fn lane_operand(&mut self) -> Result<Value> {
        let at = self.parser.lex.at();
        let (_, index) = self.typed_operand()?;
        self.as_lane(index, at)
    }

    /// The number of a lane, of any width, as the `i32` that the IR takes.
    pub(super) fn as_lane(&mut self, index: Value, at: u32) -> Result<Value> {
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
        self.take_lane(ty, vector, lane)
    }

    pub(super) fn take_lane(&mut self, ty: Ty, vector: Value, lane: Value) -> Outcome {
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
        self.replace_lane(ty, [vector, element, lane])
    }

    pub(super) fn replace_lane(&mut self, ty: Ty, [vector, element, lane]: [Value; 3]) -> Outcome {
        one(ty, self.emit(Op::Insertelement, self.function.ty(vector), &[vector, element, lane]))
    }

    pub(super) fn shuffle(&mut self) -> Outcome {
        let (ty, first) = self.vector_operand()?;
        self.parser.expect_type(ty)?;
        let second = self.operand(ty)?;
        self.parser.lex.expect(b',')?;
        let at = self.parser.lex.at();
        let (_, mask) = self.typed_operand()?;
        self.pick_lanes(ty, [first, second], mask, at)
    }

    /// The IR has no shuffle, so the result is built from single lanes. The mask stands at `at`.
    pub(super) fn pick_lanes(&mut self, ty: Ty, [first, second]: [Value; 2], mask: Value, at: u32) -> Outcome {
        let vector_type = self.function.ty(first);
        let lanes = vector_type.lanes().unwrap_or(1);
        let picks = self.picks(mask, 2 * lanes, at)?;
        let mut picked = Leaves::new();
        for &pick in &picks {
            picked.push(match pick {
                Some(pick) => self.extract(if pick < lanes { first } else { second }, pick % lanes),
                None => self.function.insts.add(Inst::new(Op::Undef, vector_type.element(), &[], self.at)),
            });
        }
        let count = Some(picks.len() as u32);
        one(ty.with_lanes(count), self.vector_of(vector_type.with_lanes(count), picked))
    }

    /// The numbers in the mask of a shuffle, which are below `limit` or undefined.
    fn picks(&self, mask: Value, limit: u32, at: u32) -> Result<Vec<Option<u32>>> {
        let pick = |value: Value| match &self.function.insts[value] {
            Inst { op: Op::Undef, .. } => Some(None),
            inst => u32::try_from(inst.as_const()?).ok().filter(|&pick| pick < limit).map(Some),
        };
        let inst = self.function.insts[mask];
        let picks = match (inst.op, inst.ty.lanes()) {
            (Op::BuildVector, _) => self.function.values[inst.list().range()].iter().copied().map(pick).collect(),
            (_, Some(count)) => pick(mask).map(|each| vec![each; count as usize]),
            _ => None,
        };
        match picks {
            Some(picks) => Ok(picks),
            None => fail!(at, "a mask is a constant vector of lane numbers"),
        }
    }
}
