//! The arithmetic intrinsics that are a few operations rather than one.

use super::reader::{BodyReader, Leaves};
use crate::ir::float::Format;
use crate::ir::{Op, Type, Value};
use smallvec::{SmallVec, smallvec};
use std::ops::RangeInclusive;

/// Room for the second result of `frexp` or `modf`, which may be the widest float.
const SECOND_RESULT_SIZE: u64 = 16;

/// `llvm.clmul` takes a multiplication for each bit, so its code grows with the cube of the width.
const MAX_CARRYLESS_BITS: u32 = 128;

/// A class of floats, which is a range of their bits without the sign.
struct Class {
    /// It ends where the next begins.
    first: u128,
    /// The numbers of its bits in the mask of `llvm.is.fpclass`.
    positive: u32,
    negative: u32,
}

/// The ranges of bits that hold the floats of the classes in `mask`, in order. Neighbours are joined.
fn class_ranges(ty: Type, mask: i64) -> Vec<RangeInclusive<u128>> {
    let sign = 1u128 << (ty.bits() - 1);
    let format = Format::of(ty);
    let least_normal = 1 << format.fraction_bits;
    let infinity = (sign - least_normal) | format.explicit_one;
    let quiet_bit = 1 << (format.point() - 1);
    // Zeros, subnormals, normals, infinities, signalling NaNs and quiet NaNs.
    let classes = [
        Class { first: 0, positive: 6, negative: 5 },
        Class { first: 1, positive: 7, negative: 4 },
        Class { first: least_normal, positive: 8, negative: 3 },
        Class { first: infinity, positive: 9, negative: 2 },
        Class { first: infinity + 1, positive: 0, negative: 0 },
        Class { first: infinity | quiet_bit, positive: 1, negative: 1 },
    ];
    let mut ranges: Vec<RangeInclusive<u128>> = Vec::new();
    for base in [0, sign] {
        for (index, class) in classes.iter().enumerate() {
            let bit = if base == 0 { class.positive } else { class.negative };
            if mask >> bit & 1 == 0 {
                continue;
            }
            let first = base + class.first;
            let last = base + (classes.get(index + 1).map_or(sign, |next| next.first) - 1);
            match ranges.last_mut() {
                Some(earlier) if earlier.end() + 1 == first => *earlier = *earlier.start()..=last,
                _ => ranges.push(first..=last),
            }
        }
    }
    ranges
}

/// The least and the greatest integer of a type.
struct Bounds {
    least: Value,
    greatest: Value,
}

impl BodyReader<'_, '_> {
    /// The results of an intrinsic whose own are of these types. One on vectors is done lane by lane.
    pub(super) fn compound_intrinsic(&mut self, name: &str, results: &[Type], values: &[Value]) -> Option<Leaves> {
        let lanes = self.function.ty(*values.first()?).lanes();
        // A scalar operand serves every lane.
        let fits = |ty: Type| !ty.is_vector() || ty.lanes() == lanes;
        if results.iter().any(|ty| ty.lanes() != lanes) || !values.iter().all(|&value| fits(self.function.ty(value))) {
            return None;
        }
        let Some(lanes) = lanes else { return self.scalar_compound(name, results, values) };
        let elements: Vec<_> = results.iter().map(|ty| ty.element()).collect();
        let mut by_lane = Vec::new();
        for lane in 0..lanes {
            let scalars = self.scalars_at(values, lane);
            by_lane.push(self.scalar_compound(name, &elements, &scalars)?);
        }
        let mut vectors = Leaves::new();
        for (index, &ty) in results.iter().enumerate() {
            vectors.push(self.vector_of(ty, by_lane.iter().map(|lane| lane[index])));
        }
        Some(vectors)
    }

    fn scalar_compound(&mut self, name: &str, results: &[Type], values: &[Value]) -> Option<Leaves> {
        let types: SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        Some(match (name, results, &types[..]) {
            ("fptosi.sat" | "fptoui.sat", &[to], &[from]) if to.is_int() && from.is_float() => {
                smallvec![self.saturate(values[0], to, name == "fptosi.sat")]
            }
            ("lround" | "llround" | "lrint" | "llrint", &[to], &[from]) if to.is_int() && from.is_float() => {
                let rounded = self.emit(if name.ends_with("rint") { Op::Rint } else { Op::Round }, from, values);
                smallvec![self.emit(Op::Fptosi, to, &[rounded])]
            }
            ("powi", &[ty], &[base, power]) if ty == base && ty.is_float() && power.is_int() => {
                smallvec![self.integer_power(values[0], values[1])]
            }
            ("ldexp", &[ty], &[base, power]) if ty == base && ty.is_float() && power.is_int() => {
                // Every float has overflowed or underflowed long before the bounds of an `i32`.
                let power = self.clamp(values[1], Type::I32, true);
                smallvec![self.emit(Op::Ldexp, ty, &[values[0], power])]
            }
            ("frexp", &[ty, power], &[from]) if ty == from && ty.is_float() && power.is_int() => {
                let parts = self.with_second_result(Op::Frexp, values[0], self.unit.source.target.int());
                smallvec![parts[0], self.resize(parts[1], power, Op::Sext)]
            }
            // The library has none for halves. Both parts of one are halves again, so nothing is rounded.
            ("modf", [Type::F16, Type::F16], [Type::F16]) => {
                let wide = self.emit(Op::Fpext, Type::F32, values);
                let parts = self.with_second_result(Op::Modf, wide, Type::F32);
                parts.into_iter().map(|part| self.emit(Op::Fptrunc, Type::F16, &[part])).collect()
            }
            ("modf", &[ty, second], &[from]) if ty == from && second == ty && ty.is_float() => {
                self.with_second_result(Op::Modf, values[0], ty)
            }
            ("sincos", &[ty, other], &[from]) if ty == from && other == ty && ty.is_float() => {
                smallvec![self.emit(Op::Sin, ty, values), self.emit(Op::Cos, ty, values)]
            }
            ("canonicalize", &[ty], &[from]) if ty == from && ty.is_float() => {
                let one = self.power_of_two(ty, 0, false);
                smallvec![self.emit(Op::Fmul, ty, &[values[0], one])]
            }
            ("minimumnum" | "maximumnum", &[ty], &[a, b]) if ty == a && ty == b && ty.is_float() => {
                let a = self.unless_nan(values[0], values[1]);
                let b = self.unless_nan(values[1], values[0]);
                smallvec![self.emit(if name == "minimumnum" { Op::Minimum } else { Op::Maximum }, ty, &[a, b])]
            }
            ("ushl.sat" | "sshl.sat", &[ty], &[a, b]) if ty == a && ty == b && ty.is_int() => {
                smallvec![self.shift_saturating(values[0], values[1], name == "sshl.sat")]
            }
            ("is.fpclass", [Type::I1], &[from, Type::I32]) if from.is_float() => {
                smallvec![self.classify(values[0], self.function.as_const(values[1])?)]
            }
            ("convert.to.fp16", [Type::I16], &[from]) if from.is_float() && from != Type::F16 => {
                let half = self.emit(Op::Fptrunc, Type::F16, values);
                smallvec![self.emit(Op::Bitcast, Type::I16, &[half])]
            }
            ("convert.from.fp16", &[to], [Type::I16]) if to.is_float() && to != Type::F16 => {
                let half = self.emit(Op::Bitcast, Type::F16, values);
                smallvec![self.emit(Op::Fpext, to, &[half])]
            }
            ("clmul", &[ty], &[a, b]) if ty == a && ty == b && ty.is_int() && ty.bits() <= MAX_CARRYLESS_BITS => {
                smallvec![self.carryless_product(values[0], values[1])]
            }
            (_, &[ty], &[a, b, Type::I32]) if ty == a && ty == b && ty.is_int() => {
                smallvec![self.fixed_point(name, values)?]
            }
            _ => return None,
        })
    }

    /// `llvm.powi`. The library takes an `int`, so a wider power goes to `pow`, without the sign that its lowest bit
    /// decides: as a float it may lose that bit.
    fn integer_power(&mut self, base: Value, power: Value) -> Value {
        let ty = self.function.ty(base);
        if self.function.ty(power).bits() <= self.unit.source.target.int().bits() {
            let power = self.resize(power, Type::I32, Op::Sext);
            return self.emit(Op::Powi, ty, &[base, power]);
        }
        if ty == Type::F16 {
            // A half would round powers at which its neighbours of 1 are still in range.
            let wide = self.emit(Op::Fpext, Type::F32, &[base]);
            let result = self.integer_power(wide, power);
            return self.emit(Op::Fptrunc, ty, &[result]);
        }
        let magnitude = self.emit(Op::Fabs, ty, &[base]);
        let exponent = self.emit(Op::Sitofp, ty, &[power]);
        let if_even = self.emit(Op::Pow, ty, &[magnitude, exponent]);
        let if_odd = self.emit(Op::Copysign, ty, &[if_even, base]);
        let is_odd = self.emit(Op::Trunc, Type::I1, &[power]);
        self.emit(Op::Select, ty, &[is_odd, if_odd, if_even])
    }

    /// The low half of a product whose rows are joined by `xor`.
    fn carryless_product(&mut self, a: Value, b: Value) -> Value {
        let ty = self.function.ty(a);
        let mut product = self.function.constant(ty, 0);
        for place in 0..ty.bits() {
            let only = self.bits_constant(ty, 1 << place);
            let bit = self.emit(Op::And, ty, &[b, only]);
            let row = self.emit(Op::Mul, ty, &[a, bit]);
            product = self.emit(Op::Xor, ty, &[product, row]);
        }
        product
    }

    /// An operation that, as in C, returns one result and stores another of the type `second` through a pointer.
    fn with_second_result(&mut self, op: Op, value: Value, second: Type) -> Leaves {
        let slot = self.function.add_slot(SECOND_RESULT_SIZE, second.bytes().next_power_of_two(), self.at);
        let address = self.function.slot_address(slot, self.pointer_int());
        let first = self.emit(op, self.function.ty(value), &[value, address]);
        smallvec![first, self.emit_load(second, address, second.bytes())]
    }

    /// A float, or another if it is a NaN.
    fn unless_nan(&mut self, value: Value, instead: Value) -> Value {
        let is_nan = self.emit(Op::FcmpUno, Type::I1, &[value, value]);
        self.emit(Op::Select, self.function.ty(value), &[is_nan, instead, value])
    }

    fn bits_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.wide_constant(ty, &[bits as u64, (bits >> 64) as u64])
    }

    /// The float 2 to this power, or infinity if the type has nothing so large.
    pub(super) fn power_of_two(&mut self, ty: Type, power: u32, negative: bool) -> Value {
        let format = Format::of(ty);
        let exponent = u128::from((format.bias() + power).min(format.top_exponent));
        let sign = u128::from(negative) << (ty.bits() - 1);
        self.bits_constant(ty, sign | exponent << format.fraction_bits | format.explicit_one)
    }

    /// Signed bounds are worked out by instructions, which serves every width.
    fn bounds(&mut self, ty: Type, signed: bool) -> Bounds {
        let zero = self.function.constant(ty, 0);
        let ones = self.function.constant(ty, -1);
        let one = self.function.constant(ty, 1);
        if !signed {
            return Bounds { least: zero, greatest: ones };
        }
        let greatest = if ty == Type::I1 { zero } else { self.emit(Op::Lshr, ty, &[ones, one]) };
        Bounds { least: self.emit(Op::Xor, ty, &[greatest, ones]), greatest }
    }

    /// An integer in another width, or the nearest bound of that if it does not fit.
    pub(super) fn clamp(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.function.ty(value);
        let extend = if signed { Op::Sext } else { Op::Zext };
        let resized = self.resize(value, to, extend);
        if from.bits() <= to.bits() {
            return resized;
        }
        let back = self.resize(resized, from, extend);
        self.bound_unless_equal(value, back, resized, signed)
    }

    /// `result` if `back` is `value`, and else the bound of its type that lies on the side of `value`.
    fn bound_unless_equal(&mut self, value: Value, back: Value, result: Value, signed: bool) -> Value {
        let ty = self.function.ty(result);
        let Bounds { least, greatest } = self.bounds(ty, signed);
        let zero = self.function.constant(self.function.ty(value), 0);
        let is_whole = self.emit(Op::IcmpEq, Type::I1, &[back, value]);
        let is_negative = self.emit(if signed { Op::IcmpSlt } else { Op::IcmpUlt }, Type::I1, &[value, zero]);
        let bound = self.emit(Op::Select, ty, &[is_negative, least, greatest]);
        self.emit(Op::Select, ty, &[is_whole, result, bound])
    }

    /// A float as an integer: the nearest bound if it is out of range, and 0 if it is a NaN.
    fn saturate(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.function.ty(value);
        let magnitude_bits = to.bits() - u32::from(signed);
        let Bounds { least, greatest } = self.bounds(to, signed);
        let zero = self.function.constant(to, 0);
        let low = if signed { self.power_of_two(from, magnitude_bits, true) } else { self.function.constant(from, 0) };
        let high = self.power_of_two(from, magnitude_bits, false);
        let mut result = self.emit(if signed { Op::Fptosi } else { Op::Fptoui }, to, &[value]);
        let mut replace_if = |test, bound, instead| {
            let holds = self.emit(test, Type::I1, &[value, bound]);
            result = self.emit(Op::Select, to, &[holds, instead, result]);
        };
        replace_if(Op::FcmpOle, low, least);
        replace_if(Op::FcmpOge, high, greatest);
        replace_if(Op::FcmpUno, value, zero);
        result
    }

    /// A shift to the left, or a bound if shifting back shows that bits were lost.
    fn shift_saturating(&mut self, value: Value, count: Value, signed: bool) -> Value {
        let ty = self.function.ty(value);
        let shifted = self.emit(Op::Shl, ty, &[value, count]);
        let back = self.emit(if signed { Op::Ashr } else { Op::Lshr }, ty, &[shifted, count]);
        self.bound_unless_equal(value, back, shifted, signed)
    }

    /// Whether a float is of one of the classes in the mask of `llvm.is.fpclass`.
    fn classify(&mut self, value: Value, mask: i64) -> Value {
        let ty = self.function.ty(value);
        let int = ty.as_int();
        let bits = self.emit(Op::Bitcast, int, &[value]);
        let mut is_any = self.function.constant(Type::I1, 0);
        for range in class_ranges(ty, mask) {
            let first = self.bits_constant(int, *range.start());
            let span = self.bits_constant(int, range.end() - range.start());
            let distance = self.emit(Op::Sub, int, &[bits, first]);
            let is_within = self.emit(Op::IcmpUle, Type::I1, &[distance, span]);
            is_any = self.emit(Op::Or, Type::I1, &[is_within, is_any]);
        }
        is_any
    }
}
