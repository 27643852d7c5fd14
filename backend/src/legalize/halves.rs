//! Wide vectors, which are legal where a class holds twice the usual bits. What has no pattern at that width is done
//! on their halves.

use super::legalizer::{Legalizer, Values};
use super::parts::VECTOR_BITS;
use crate::ir::{Inst, Op, Type, Value};

/// How many of a block's latest halves are searched. A shuffle takes its lanes from four.
const RECENT_HALVES: usize = 8;

/// The vector with half as many of the same lanes.
pub(super) fn halved(ty: Type) -> Type {
    ty.with_lanes(ty.lanes().map(|lanes| lanes / 2))
}

/// The vector of the usual width that has the same lanes as a legal one.
pub(super) fn narrow(ty: Type) -> Type {
    if ty.bits() > VECTOR_BITS { halved(ty) } else { ty }
}

impl Legalizer<'_> {
    pub fn is_wide(&self, ty: Type) -> bool {
        ty.is_vector() && ty.bits() > VECTOR_BITS && self.is_legal(ty)
    }

    /// Whether patterns cover an operation on a vector, or else on its halves.
    pub fn has_in_halves(&self, op: Op, ty: Type) -> bool {
        self.has(op, ty) || self.is_wide(ty) && self.has(op, halved(ty))
    }

    /// The `LowHalf` or the `HighHalf` of a wide vector.
    pub fn half(&mut self, which: Op, vector: Value) -> Value {
        let vector = self.operand(vector);
        let inst = self.function.insts[vector];
        match inst.op {
            Op::JoinHalves => return inst.args[usize::from(which == Op::HighHalf)],
            Op::Const => return self.constant(halved(inst.ty), inst.imm),
            _ => {}
        }
        let mut recent = self.halves.iter().rev().take(RECENT_HALVES).copied();
        let known = recent.find(|&half| self.whole_of(which, half) == Some(vector));
        known.unwrap_or_else(|| {
            let half = self.push(Inst::new(which, halved(inst.ty), &[vector], self.at));
            self.halves.push(half);
            half
        })
    }

    /// The wide vector of which a value is this half, if it is one.
    pub fn whole_of(&self, which: Op, half: Value) -> Option<Value> {
        let inst = &self.function.insts[half];
        (inst.op == which).then_some(inst.args[0])
    }

    pub fn join_halves(&mut self, low: Value, high: Value) -> Value {
        let half = self.function.ty(low);
        let ty = half.with_lanes(half.lanes().map(|lanes| 2 * lanes));
        let low = self.operand(low);
        let high = self.operand(high);
        if let Some(whole) = self.whole_of(Op::LowHalf, low)
            && self.whole_of(Op::HighHalf, high) == Some(whole)
        {
            return whole;
        }
        match self.function.as_const(low).filter(|&lane| self.function.as_const(high) == Some(lane)) {
            Some(lane) => self.constant(ty, lane),
            None => self.push(Inst::new(Op::JoinHalves, ty, &[low, high], self.at)),
        }
    }

    /// The parts of a vector, with each wide one as its halves.
    pub fn narrow_parts(&mut self, vector: Value) -> Values {
        let mut all = Values::new();
        for part in self.parts(vector) {
            if self.is_wide(self.function.ty(part)) {
                all.extend([Op::LowHalf, Op::HighHalf].map(|which| self.half(which, part)));
            } else {
                all.push(part);
            }
        }
        all
    }

    /// Undoes [`Self::narrow_parts`].
    pub fn of_narrow_parts(&mut self, ty: Type, parts: &[Value]) -> Value {
        if !self.is_wide(self.layout(ty).0) {
            return self.whole(ty, parts);
        }
        let wide: Values = parts.chunks(2).map(|pair| self.join_halves(pair[0], pair[1])).collect();
        self.whole(ty, &wide)
    }

    /// Does an operation on each half, if it gives a wide vector from such vectors and from scalars.
    pub fn in_halves(&mut self, inst: Inst) -> Option<Value> {
        let divides = |&operand: &Value| {
            let ty = self.function.ty(operand);
            !ty.is_vector() || self.is_wide(ty)
        };
        if !self.is_wide(inst.ty) || !inst.operands().iter().all(divides) {
            return None;
        }
        let [low, high] = [Op::LowHalf, Op::HighHalf].map(|which| {
            let mut half = Inst { ty: halved(inst.ty), ..inst };
            for (index, &operand) in inst.operands().iter().enumerate() {
                if self.function.ty(operand).is_vector() {
                    half.args[index] = self.half(which, operand);
                }
            }
            self.build(half)
        });
        Some(self.join_halves(low, high))
    }

    /// Reads or writes a lane of a wide vector, in the half that holds it.
    pub fn lane_of_half(&mut self, inst: Inst, lane: u32) -> Value {
        let [vector, new, _] = inst.args;
        let half = halved(self.function.ty(vector));
        let count = half.lanes().unwrap_or(1);
        let within = self.constant(Type::I32, (lane % count).into());
        if inst.op == Op::Extractelement {
            let holder = self.half(if lane < count { Op::LowHalf } else { Op::HighHalf }, vector);
            return self.emit(inst.op, inst.ty, &[holder, within]);
        }
        let mut halves = self.narrow_parts(vector);
        let holder = &mut halves[(lane / count) as usize];
        *holder = self.emit(inst.op, half, &[*holder, new, within]);
        self.join_halves(halves[0], halves[1])
    }
}
