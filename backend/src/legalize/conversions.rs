//! Conversions of vectors whose lanes change their width. As in `native`, each gives `None` if the target lacks what it
//! needs.

use super::halves::narrow;
use super::legalizer::{Legalizer, Values};
use crate::ir::{Op, Type, Value};

impl Legalizer<'_> {
    /// Extends lanes at once if the target can, and else to twice their width as often as it takes.
    pub fn widen(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        if let Some(vector) = self.lengthen(op, value, to) {
            return Some(vector);
        }
        let from = self.function.ty(value);
        let double = Type::int(2 * from.element_bits()).with_lanes(from.lanes());
        if double.bits() > to.bits() {
            return None;
        }
        let doubled = self.lengthen(op, value, double).or_else(|| self.interleave(op, value, double))?;
        Some(self.resize(doubled, to, op))
    }

    /// Converts to wider lanes. Each part of the result comes from the first lanes of a narrow vector.
    fn lengthen(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let op = op.on_low_lanes()?;
        let source = narrow(self.chunk(self.function.ty(value))?);
        let chunk = self.chunk(to)?;
        let chunk = [chunk, narrow(chunk)].into_iter().find(|&chunk| self.target.legality.allows(op, chunk, source))?;
        let sources = self.narrow_parts(value);
        let zeros = self.constant(source, 0);
        let mut parts = Values::new();
        for first in (0..to.lanes()?).step_by(chunk.lanes()? as usize) {
            let holder = sources[(first / source.lanes()?) as usize];
            let start = first % source.lanes()? * source.element().bytes();
            let lanes = if start == 0 { holder } else { self.slide(holder, zeros, start)? };
            parts.push(self.emit(op, chunk, &[lanes]));
        }
        Some(if self.is_wide(chunk) { self.whole(to, &parts) } else { self.of_narrow_parts(to, &parts) })
    }

    /// Extends lanes to twice their width, by interleaving them with their upper halves.
    fn interleave(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        let chunk = narrow(self.chunk(from)?);
        let wider = narrow(self.chunk(to)?);
        let can_zip = self.has(Op::ZipLow, chunk) && self.has(Op::ZipHigh, chunk);
        if !can_zip || op != Op::Zext && !self.has(Op::LanesSgt, chunk) {
            return None;
        }
        // A short vector has nothing in the high half of its register.
        let zips: &[Op] = if self.is_short(from) { &[Op::ZipLow] } else { &[Op::ZipLow, Op::ZipHigh] };
        let zero = self.constant(chunk, 0);
        let mut parts = Values::new();
        for part in self.narrow_parts(value) {
            let upper = if op == Op::Zext { zero } else { self.binary(Op::LanesSgt, zero, part) };
            for &zip in zips {
                let zipped = self.binary(zip, part, upper);
                parts.push(self.bitcast(zipped, wider));
            }
        }
        Some(self.of_narrow_parts(to, &parts))
    }

    /// Truncates lanes by keeping their lower halves, as often as it takes.
    pub fn narrow(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        if self.chunk(from).is_none() || self.chunk(to).is_none() {
            return None;
        }
        let half = Type::int(from.element_bits() / 2).with_lanes(from.lanes());
        let chunk = self.chunk(half).map(narrow).filter(|&chunk| self.has(Op::UnzipEven, chunk))?;
        let mut parts = Values::new();
        for pair in self.narrow_parts(value).chunks(2) {
            // A part without a partner is paired with itself.
            let low = self.bitcast(pair[0], chunk);
            let high = self.bitcast(pair[pair.len() - 1], chunk);
            parts.push(self.binary(Op::UnzipEven, low, high));
        }
        let halved = self.of_narrow_parts(half, &parts);
        Some(self.resize(halved, to, Op::Trunc))
    }

    /// A conversion from or to floats.
    pub fn convert_floats(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        let dwords = Type::I32.with_lanes(from.lanes());
        // An `i32` holds any narrower number, of either sign.
        if matches!(op, Op::Sitofp | Op::Uitofp) && matches!(from.element(), Type::I8 | Type::I16) {
            self.chunk(from).filter(|_| self.target.legality.allows(Op::Sitofp, Type::V4F32, Type::V4I32))?;
            let extended = self.emit(if op == Op::Sitofp { Op::Sext } else { Op::Zext }, dwords, &[value]);
            return Some(self.emit(Op::Sitofp, to, &[extended]));
        }
        if let Some(carrier) = self.carrier_of_halves(from).filter(|_| op == Op::Fpext) {
            let bits = self.bitcast(value, carrier);
            return self.lengthen(op, bits, to);
        }
        if to.element_bits() > from.element_bits() { self.lengthen(op, value, to) } else { self.shorten(op, value, to) }
    }

    /// Converts to narrower lanes. Each part gives the first lanes of a narrow vector.
    fn shorten(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let op = op.on_low_lanes()?;
        let chunk = narrow(self.chunk(to)?);
        let source = self.chunk(self.function.ty(value)).filter(|source| source.element_bits() > to.element_bits());
        let source = source.filter(|&source| self.target.legality.allows(op, chunk, source))?;
        let mut lanes = Values::new();
        for part in self.parts(value) {
            let converted = self.emit(op, chunk, &[part]);
            lanes.extend(self.lanes(converted).into_iter().take(source.lanes()? as usize));
        }
        Some(self.vector(to, lanes.get(..to.lanes()? as usize)?))
    }
}
