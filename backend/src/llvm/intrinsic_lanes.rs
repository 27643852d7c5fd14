//! The intrinsics that move or number the lanes of vectors. As for a shuffle, each result is built from single lanes.

use super::intrinsic::Intrinsic;
use super::reader::{BodyReader, Leaves};
use crate::ir::{Op, Type, Value};

impl BodyReader<'_, '_> {
    pub(super) fn lane_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Value> {
        let Intrinsic { name, ty, values, types } = call;
        if name == "experimental.vector.extract.last.active"
            && let &[data, mask, other] = types
        {
            let fits = other == ty && data.element() == ty && mask == Type::I1.with_lanes(Some(data.lanes()?));
            return fits.then(|| self.last_active(values[0], values[1], values[2]));
        }
        let count = ty.lanes()? as usize;
        let is_kin = |other: Type| other.is_vector() && other.element() == ty.element();
        let lanes = match (name, types) {
            ("vector.reverse", &[a]) if a == ty => self.all_lanes(values).into_iter().rev().collect(),
            ("vector.splice.left" | "vector.splice.right", &[a, b, Type::I32]) if a == ty && b == ty => {
                let by = self.lane_number(values[2]).filter(|&by| by <= count)?;
                let first = if name.ends_with("left") { by } else { count - by };
                self.all_lanes(&values[..2])[first..][..count].to_vec()
            }
            ("vector.extract", &[whole, Type::I64]) if is_kin(whole) => {
                let first = self.lane_number(values[1])?;
                self.all_lanes(&values[..1]).get(first..)?.get(..count)?.to_vec()
            }
            ("vector.insert", &[whole, part, Type::I64]) if whole == ty && is_kin(part) => {
                let first = self.lane_number(values[2])?;
                let mut lanes = self.all_lanes(&values[..1]);
                let new = self.all_lanes(&values[1..2]);
                lanes.get_mut(first..)?.get_mut(..new.len())?.copy_from_slice(&new);
                lanes
            }
            (_, &[part, ..]) if name.strip_prefix("vector.interleave") == Some(&values.len().to_string()) => {
                let each = part.lanes()? as usize;
                if !is_kin(part) || types.iter().any(|&other| other != part) || each * values.len() != count {
                    return None;
                }
                let all = self.all_lanes(values);
                (0..count).map(|lane| all[lane % values.len() * each + lane / values.len()]).collect()
            }
            ("stepvector", []) if !ty.is_float() => {
                (0..count).map(|lane| self.function.constant(ty.element(), lane as i64)).collect()
            }
            ("get.active.lane.mask", &[a, b]) if a == b && a.is_int() && ty.element() == Type::I1 => {
                self.active_lanes(values[0], values[1], count)
            }
            ("experimental.vector.compress", &[data, mask, other])
                if data == ty && other == ty && mask == Type::I1.with_lanes(ty.lanes()) =>
            {
                return Some(self.compress(values[0], values[1], values[2]));
            }
            ("vector.partial.reduce.add" | "vector.partial.reduce.fadd", &[sums, terms])
                if sums == ty && is_kin(terms) && ty.is_float() == name.ends_with("fadd") =>
            {
                let op = if ty.is_float() { Op::Fadd } else { Op::Add };
                let mut sums = self.all_lanes(&values[..1]);
                for (lane, term) in self.all_lanes(&values[1..]).into_iter().enumerate() {
                    sums[lane % count] = self.emit(op, ty.element(), &[sums[lane % count], term]);
                }
                sums
            }
            _ => return None,
        };
        Some(self.vector_of(ty, lanes))
    }

    /// `llvm.vector.deinterleaveN`, which deals the lanes of one vector out to `N`.
    pub(super) fn deinterleave(&mut self, name: &str, results: &[Type], values: &[Value]) -> Option<Leaves> {
        let ways = results.len();
        let &[whole] = values else { return None };
        let part = *results.first()?;
        let fits = name.strip_prefix("vector.deinterleave")? == ways.to_string()
            && results.iter().all(|&other| other == part)
            && self.function.ty(whole).element() == part.element()
            && self.function.ty(whole).lanes()? as usize == part.lanes()? as usize * ways;
        if !fits {
            return None;
        }
        let all = self.all_lanes(values);
        Some((0..ways).map(|first| self.vector_of(part, all[first..].iter().copied().step_by(ways))).collect())
    }

    /// The lanes of some vectors, one after the other.
    fn all_lanes(&mut self, vectors: &[Value]) -> Vec<Value> {
        let mut lanes = Vec::new();
        for &vector in vectors {
            for lane in 0..self.function.ty(vector).lanes().unwrap_or(0) {
                lanes.push(self.extract(vector, lane));
            }
        }
        lanes
    }

    fn lane_number(&self, value: Value) -> Option<usize> {
        usize::try_from(self.function.as_const(value)?).ok()
    }

    /// For each lane, whether `base` plus its number is below `limit`. The sum does not wrap.
    fn active_lanes(&mut self, base: Value, limit: Value, count: usize) -> Vec<Value> {
        let ty = self.function.ty(base);
        let left = self.emit(Op::UsubSat, ty, &[limit, base]);
        // Wide enough for the number of any lane.
        let wide = Type::int(ty.bits().max(Type::I32.bits()));
        let left = self.resize(left, wide, Op::Zext);
        let is_active = |lane: usize| {
            let lane = self.function.constant(wide, lane as i64);
            self.emit(Op::IcmpUgt, Type::I1, &[left, lane])
        };
        (0..count).map(is_active).collect()
    }

    /// The last lane that the mask picks, or `other` if it picks none.
    fn last_active(&mut self, data: Value, mask: Value, other: Value) -> Value {
        let ty = self.function.ty(other);
        let mut found = other;
        for (lane, is_on) in self.all_lanes(&[data]).into_iter().zip(self.all_lanes(&[mask])) {
            found = self.emit(Op::Select, ty, &[is_on, lane, found]);
        }
        found
    }

    /// `other`, with the lanes that the mask picks in place of its first ones.
    fn compress(&mut self, data: Value, mask: Value, other: Value) -> Value {
        let ty = self.function.ty(data);
        let mut result = other;
        let mut next = self.function.constant(Type::I32, 0);
        for (lane, is_on) in self.all_lanes(&[data]).into_iter().zip(self.all_lanes(&[mask])) {
            let with_it = self.emit(Op::Insertelement, ty, &[result, lane, next]);
            result = self.emit(Op::Select, ty, &[is_on, with_it, result]);
            let step = self.emit(Op::Zext, Type::I32, &[is_on]);
            next = self.emit(Op::Add, Type::I32, &[next, step]);
        }
        result
    }
}
