//! The instructions that move the lanes of vectors. Lane 0 is the one at the lowest address.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Convert, Type, Value};
use crate::ir::{self, Inst, Op, Values};
use crate::tables::ByteOrder;
use tablesmith_mc::id::List;

impl Function<'_> {
    fn lanes_of(&self, ty: ir::Type) -> Result<u32> {
        ty.lanes().ok_or_else(|| self.refuse(format_args!("a `{ty}` is no vector")))
    }

    fn lane_number(&mut self, ty: ir::Type, lane: u32) -> Result<ir::Value> {
        require!(self, lane < self.lanes_of(ty)?, "a `{ty}` has no lane {lane}");
        Ok(self.body.constant(ir::Type::I32, lane.into()))
    }

    fn lane(&mut self, vector: ir::Value, lane: u32) -> ir::Value {
        let lane = self.body.constant(ir::Type::I32, lane.into());
        self.emit(Op::Extractelement, self.body.ty(vector).element(), &[vector, lane])
    }

    fn vector_of(&mut self, ty: ir::Type, lanes: List) -> ir::Value {
        self.append(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
    }

    /// Some lanes of two vectors in a row. The IR has no shuffle, and the legalizer finds it in the single lanes.
    fn pick(&mut self, vectors: [ir::Value; 2], count: u32, picks: impl Iterator<Item = u32>) -> ir::Value {
        let picked: Values = picks.map(|pick| self.lane(vectors[(pick / count) as usize], pick % count)).collect();
        let ty = self.body.ty(vectors[0]).with_lanes(Some(picked.len() as u32));
        let lanes = List::append(&mut self.body.values, picked);
        self.vector_of(ty, lanes)
    }

    /// A vector of these lanes.
    pub fn vector(&mut self, ty: Type, lanes: &[Value]) -> Result<Value> {
        self.start_in_block("vector")?;
        let ty = self.ty(ty);
        let lanes = self.list(lanes, self.lanes_of(ty)? as usize, |_, _| ty.element())?;
        let vector = self.vector_of(ty, lanes);
        Ok(self.handle(vector))
    }

    /// A vector with one value in each lane.
    pub fn splat(&mut self, ty: Type, value: Value) -> Result<Value> {
        self.start_in_block("splat")?;
        let ty = self.ty(ty);
        let count = self.lanes_of(ty)?;
        let value = self.typed(value, ty.element())?;
        let lanes = List::append(&mut self.body.values, std::iter::repeat_n(value, count as usize));
        let vector = self.vector_of(ty, lanes);
        Ok(self.handle(vector))
    }

    /// One lane of a vector.
    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Result<Value> {
        self.start_in_block("extract_lane")?;
        let (vector, ty) = self.own(vector)?;
        let lane = self.lane_number(ty, lane)?;
        Ok(self.give(Op::Extractelement, ty.element(), &[vector, lane]))
    }

    /// A vector with one lane replaced.
    pub fn insert_lane(&mut self, vector: Value, lane: u32, value: Value) -> Result<Value> {
        self.start_in_block("insert_lane")?;
        let (vector, ty) = self.own(vector)?;
        let lane = self.lane_number(ty, lane)?;
        let value = self.typed(value, ty.element())?;
        Ok(self.give(Op::Insertelement, ty, &[vector, value, lane]))
    }

    /// A vector of the same type, of the lanes with these numbers. Those of `b` count on from those of `a`.
    pub fn shuffle(&mut self, a: Value, b: Value, lanes: &[u32]) -> Result<Value> {
        self.start_in_block("shuffle")?;
        let (a, ty) = self.own(a)?;
        let b = self.typed(b, ty)?;
        let count = self.lanes_of(ty)?;
        require!(self, lanes.len() == count as usize, "it is given {} lanes, and takes {count}", lanes.len());
        for lane in lanes {
            require!(self, *lane < 2 * count, "two of `{ty}` have no lane {lane}");
        }
        let shuffled = self.pick([a, b], count, lanes.iter().copied());
        Ok(self.handle(shuffled))
    }

    /// The first and the second half of the lanes, each made twice as wide by `Zext`, `Sext` or `Fpext`.
    pub fn widen(&mut self, how: Convert, vector: Value) -> Result<[Value; 2]> {
        self.start_in_block("widen")?;
        let (vector, ty) = self.own(vector)?;
        let count = self.lanes_of(ty)?;
        let element = match how {
            Convert::Zext | Convert::Sext if !ty.is_float() && count > 2 => ir::Type::int(2 * ty.element_bits()),
            Convert::Fpext if ty == ir::Type::V4F32 => ir::Type::F64,
            _ => return Err(self.refuse(format_args!("`{}` cannot widen a `{ty}`", how.op().name()))),
        };
        let half = count / 2;
        Ok([0..half, half..count].map(|lanes| {
            let narrow = self.pick([vector; 2], count, lanes);
            self.give(how.op(), element.with_lanes(Some(half)), &[narrow])
        }))
    }

    /// The lanes of `a` and then those of `b`, each cut or rounded to half its width.
    pub fn narrow(&mut self, a: Value, b: Value) -> Result<Value> {
        self.start_in_block("narrow")?;
        let (a, ty) = self.own(a)?;
        let b = self.typed(b, ty)?;
        let count = self.lanes_of(ty)?;
        let (op, element) = match ty {
            ir::Type::V2F64 => (Op::Fptrunc, ir::Type::F32),
            ir::Type::V8I16 | ir::Type::V4I32 | ir::Type::V2I64 => (Op::Trunc, ir::Type::int(ty.element_bits() / 2)),
            _ => return Err(self.refuse(format_args!("it cannot take a `{ty}`"))),
        };
        let both = self.pick([a, b], count, 0..2 * count);
        Ok(self.give(op, element.with_lanes(Some(2 * count)), &[both]))
    }

    /// An `I32` with a bit for each lane of a vector of integers, from bit 0, which is set if the lane is negative.
    pub fn sign_bits(&mut self, vector: Value) -> Result<Value> {
        self.start_in_block("sign_bits")?;
        let (vector, ty) = self.own(vector)?;
        let count = self.lanes_of(ty)?;
        require!(self, !ty.is_float(), "it cannot take a `{ty}`");
        let mut signs = self.signs(vector);
        if self.module.target.tables.machine.data_order != ByteOrder::Little {
            // There a cast makes the first lane the highest bit.
            signs = self.pick([signs; 2], count, (0..count).rev());
        }
        let bits = self.emit(Op::Bitcast, ir::Type::int(count), &[signs]);
        Ok(self.give(Op::Zext, ir::Type::I32, &[bits]))
    }
}
