//! How a value of an illegal type is held in others.
//!
//! An integer is one wider register or several words, with anything in the bits above its width.
//! A float is the integer with its bits. A vector is several legal vectors, the low lanes of one
//! with anything in the others, or its lanes.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_mc::id::List;

/// The width of the vectors that registers can hold. Some hold wide ones too, with twice as many bits.
pub(super) const VECTOR_BITS: u32 = 128;

/// The narrowest integer that an odd width is widened to. Arithmetic on it is direct, unless words are narrower.
const WIDENED_BITS: u32 = 32;

impl Legalizer<'_> {
    /// The type of the parts of a type, and their number. A legal type is its own one part.
    pub(super) fn layout(&self, ty: Type) -> (Type, u32) {
        let word = self.target.word();
        match ty.lanes() {
            _ if self.is_legal(ty) => (ty, 1),
            Some(lanes) => {
                let with_bits = |bits: u32| ty.with_lanes(Some(bits / ty.element_bits().min(VECTOR_BITS)));
                let wide = with_bits(2 * VECTOR_BITS);
                if ty.bits().is_multiple_of(2 * VECTOR_BITS) && self.is_legal(wide) {
                    return (wide, ty.bits() / wide.bits());
                }
                let chunk = with_bits(VECTOR_BITS);
                let fills = ty.bits().is_multiple_of(VECTOR_BITS) || lanes > 1 && lanes.is_power_of_two();
                let is_chunked = fills && self.is_legal(chunk);
                if is_chunked { (chunk, ty.bits().div_ceil(VECTOR_BITS)) } else { (ty.element(), lanes) }
            }
            None if ty.is_float() => (ty.as_int(), 1),
            None if ty.bits() > word.bits() => (word, ty.bits().div_ceil(word.bits())),
            None => (Type::int(ty.bits().next_power_of_two().max(WIDENED_BITS).min(word.bits())), 1),
        }
    }

    /// Whether it is an integer that is held in several words.
    pub(super) fn is_split(&self, ty: Type) -> bool {
        ty.is_int() && !ty.is_vector() && !self.is_legal(ty) && ty.bits() > self.target.word().bits()
    }

    /// Whether it is the low lanes of a legal vector.
    pub(super) fn is_short(&self, ty: Type) -> bool {
        ty.is_vector() && ty.bits() < VECTOR_BITS && self.layout(ty).0.is_vector()
    }

    /// The values that hold a value, lowest first. They need not be legal yet: an `f128` may be one `i128`.
    pub(super) fn parts(&mut self, value: Value) -> Values {
        let inst = self.function.insts[value];
        let (part, count) = self.layout(inst.ty);
        match inst.op {
            _ if part == inst.ty => smallvec::smallvec![value],
            Op::Parts => self.function.values[inst.list().range()].into(),
            Op::Mask => {
                self.lanes(inst.args[0]).into_iter().map(|lane| self.with_constant(Op::IcmpNe, lane, 0)).collect()
            }
            Op::Undef => (0..count).map(|_| self.undefined(part)).collect(),
            Op::Const if !inst.ty.is_int() => (0..count).map(|_| self.constant(part, inst.imm)).collect(),
            Op::WideConst if !inst.ty.is_int() => {
                smallvec::smallvec![self.function.insts.add(Inst { ty: part, ..inst })]
            }
            Op::Const | Op::WideConst => {
                let piece = |start: u32| {
                    let word = self.function.word(value, start as usize / 64).unwrap_or(0);
                    self.constant(part, (word >> (start % 64)) as i64)
                };
                (0..count).map(|index| index * part.bits()).map(piece).collect()
            }
            // Another name for a value, or one that floats and is computed now.
            _ => {
                let value = self.operand(value);
                self.parts(value)
            }
        }
    }

    /// The value of type `ty` that has these parts.
    pub(crate) fn whole(&mut self, ty: Type, parts: &[Value]) -> Value {
        if self.is_legal(ty) {
            return parts[0];
        }
        let parts = List::append(&mut self.function.values, parts.iter().copied());
        self.function.insts.add(Inst::new(Op::Parts, ty, &[], self.at).with_list(parts))
    }

    /// Appends the legal values that hold a value, for an edge. An undefined one stays so.
    pub(crate) fn flatten(&mut self, value: Value, legal: &mut Values) {
        let value = self.function.resolve(value);
        let inst = self.function.insts[value];
        if !self.is_legal(inst.ty) {
            for part in self.parts(value) {
                self.flatten(part, legal);
            }
        } else {
            legal.push(self.edge_argument(value));
        }
    }

    /// What an edge carries for a value of a legal type.
    #[inline]
    pub(super) fn edge_argument(&mut self, value: Value) -> Value {
        let value = self.function.resolve(value);
        let Inst { op, ty, .. } = self.function.insts[value];
        // Only 0 and 1 may be in an `i1`, even an undefined one.
        let may_stay = op == Op::Undef && ty != Type::I1 && !self.function.traits.freezes;
        if may_stay { value } else { self.operand(value) }
    }

    /// Appends the legal parameters that hold one of a block, in the order of [`Self::flatten`].
    pub(super) fn split_param(&mut self, param: Value, legal: &mut Values) {
        let ty = self.function.ty(param);
        if self.is_legal(ty) {
            return legal.push(param);
        }
        let (part, count) = self.layout(ty);
        let parts: Values =
            (0..count).map(|_| self.function.insts.add(Inst::new(Op::Param, part, &[], self.at))).collect();
        for &part in &parts {
            self.split_param(part, legal);
        }
        let whole = self.whole(ty, &parts);
        self.replace(param, whole);
    }

    pub(super) fn select_parts(&mut self, inst: Inst) -> Value {
        let chosen = self.parts(inst.args[1]);
        let others = self.parts(inst.args[2]);
        let parts: Values = chosen.into_iter().zip(others).map(|(a, b)| self.select(inst.args[0], a, b)).collect();
        self.whole(inst.ty, &parts)
    }

    /// Between a short vector and something else, which is the first lane of a wider vector.
    fn bitcast_short(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.ty(value);
        let first = self.constant(Type::I32, 0);
        let other = if self.is_short(to) { from } else { to };
        let vector_of = |lane: Type| lane.with_lanes(Some(VECTOR_BITS / lane.bits()));
        let lane = if !other.is_vector() && self.is_legal(vector_of(other)) { other } else { other.as_int() };
        if self.is_short(to) {
            let bits = self.bitcast(value, lane);
            let zero = self.constant(vector_of(lane), 0);
            let vector = self.emit(Op::Insertelement, vector_of(lane), &[zero, bits, first]);
            let part = self.bitcast(vector, self.layout(to).0);
            return self.whole(to, &[part]);
        }
        let part = self.parts(value)[0];
        let vector = self.bitcast(part, vector_of(lane));
        let bits = self.emit(Op::Extractelement, lane, &[vector, first]);
        self.bitcast(bits, to)
    }

    /// The vector of integers in which the lanes of one of `half`s can travel together, if registers hold that.
    pub(super) fn carrier_of_halves(&self, ty: Type) -> Option<Type> {
        let carrier = Type::I16.with_lanes(ty.lanes());
        (ty.element() == Type::F16 && self.chunk(carrier).is_some()).then_some(carrier)
    }

    /// Between a vector of `half`s, which is held as its lanes, and one in registers.
    fn bitcast_halves(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        let (source, target) = match (self.carrier_of_halves(from), self.carrier_of_halves(to)) {
            (Some(carrier), None) if self.chunk(to).is_some() => (from, carrier),
            (None, Some(carrier)) if self.chunk(from).is_some() => (carrier, to),
            _ => return None,
        };
        let value = self.bitcast(value, source);
        let lanes: Values = self.lanes(value).into_iter().map(|lane| self.bitcast(lane, target.element())).collect();
        let vector = self.vector(target, &lanes);
        Some(self.bitcast(vector, to))
    }

    /// Moves the bits in registers where the parts allow it, and else through memory. Lanes lie in a number as
    /// they do in memory, so on a big-endian target the first is the highest.
    pub(super) fn lower_bitcast(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.ty(value);
        let (source, sources) = self.layout(from);
        let (part, count) = self.layout(to);
        // A float that is held as an integer, or a vector that is held as its lanes.
        let is_taken_apart = |ty: Type, part: Type| part != ty && !ty.is_int() && !part.is_vector();
        if let Some(bits) = self.mask_bits(value) {
            self.bitcast(bits, to)
        } else if let Some(cast) = self.bitcast_halves(value, to) {
            cast
        } else if self.is_short(from) != self.is_short(to) {
            self.bitcast_short(value, to)
        } else if source.is_vector() && part.is_vector() && sources == count && source != from {
            let parts: Values = self.parts(value).into_iter().map(|chunk| self.bitcast(chunk, part)).collect();
            self.whole(to, &parts)
        } else if from.lanes() == Some(1) && source == from.element() {
            let only = self.parts(value)[0];
            self.bitcast(only, to)
        } else if to.lanes() == Some(1) && part == to.element() {
            let only = self.bitcast(value, part);
            self.whole(to, &[only])
        } else if is_taken_apart(from, source) {
            let mut parts = self.parts(value);
            self.byte_order().reorder(&mut parts);
            let bits = self.join_bits(&parts);
            self.bitcast(bits, to)
        } else if is_taken_apart(to, part) {
            let bits = self.bitcast(value, to.as_int());
            let mut parts: Values = (0..count).map(|index| self.bit_field(bits, index * part.bits(), part)).collect();
            self.byte_order().reorder(&mut parts);
            self.whole(to, &parts)
        } else {
            let align = to.bytes().next_power_of_two().min(self.target.frame.alignment);
            let slot = self.temporary(to.bytes(), align);
            self.store(value, slot, align.ilog2() as u8);
            self.load(to, slot, align.ilog2() as u8)
        }
    }
}
