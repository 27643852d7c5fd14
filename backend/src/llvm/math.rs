//! The arithmetic intrinsics that are a few operations rather than one.

use super::body::{BodyReader, Leaves};
use crate::ir::{Inst, Op, Type, Value};
use smallvec::smallvec;

/// The bits of a float's fraction. Those of `x86_fp80` include its leading one.
fn fraction_bits(float: Type) -> u32 {
    match float.element() {
        Type::F16 => 10,
        Type::F32 => 23,
        Type::F64 => 52,
        Type::F80 => 64,
        _ => 112,
    }
}

impl BodyReader<'_, '_> {
    /// The results of a scalar intrinsic whose own are of these types.
    pub(super) fn compound(&mut self, name: &str, results: &[Type], values: &[Value]) -> Option<Leaves> {
        let types: smallvec::SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        Some(match (name, results, &types[..]) {
            ("fptosi.sat" | "fptoui.sat", &[to], &[from]) if to.is_int() && from.is_float() => {
                smallvec![self.saturate(values[0], to, name == "fptosi.sat")]
            }
            ("lround" | "llround" | "lrint" | "llrint", &[to], &[from]) if to.is_int() && from.is_float() => {
                let rounded = self.emit(if name.ends_with("rint") { Op::Rint } else { Op::Round }, from, values);
                smallvec![self.emit(Op::Fptosi, to, &[rounded])]
            }
            ("powi" | "ldexp", &[ty], &[base, power]) if ty == base && ty.is_float() && power.is_int() => {
                let power = self.resize(values[1], Type::I32, Op::Sext);
                smallvec![self.emit(if name == "powi" { Op::Powi } else { Op::Ldexp }, ty, &[values[0], power])]
            }
            ("frexp" | "modf", &[ty, second], &[from])
                if ty == from && ty.is_float() && second == if name == "frexp" { Type::I32 } else { ty } =>
            {
                let slot = self.function.add_slot(16, 8, self.at);
                let address = self.function.slot_address(slot, self.unit.source.target.pointer);
                let first = self.emit(if name == "frexp" { Op::Frexp } else { Op::Modf }, ty, &[values[0], address]);
                self.function.slots[slot].align = second.bytes().next_power_of_two();
                smallvec![
                    first,
                    self.append(Inst {
                        align: second.bytes().ilog2() as u8,
                        ..Inst::new(Op::Load, second, &[address], self.at)
                    })
                ]
            }
            ("sincos", &[ty, other], &[from]) if ty == from && other == ty && ty.is_float() => {
                [Op::Sin, Op::Cos].map(|op| self.emit(op, ty, values))[..].into()
            }
            ("canonicalize", &[ty], &[from]) if ty == from && ty.is_float() => {
                let one = self.power_of_two(ty, 0, false);
                smallvec![self.emit(Op::Fmul, ty, &[values[0], one])]
            }
            ("minimumnum" | "maximumnum", &[ty], &[a, b]) if ty == a && ty == b && ty.is_float() => {
                let [a, b] = [(values[0], values[1]), (values[1], values[0])].map(|(own, other)| {
                    let is_nan = self.emit(Op::FcmpUno, Type::I1, &[own, own]);
                    self.emit(Op::Select, ty, &[is_nan, other, own])
                });
                smallvec![self.emit(if name == "minimumnum" { Op::Minimum } else { Op::Maximum }, ty, &[a, b])]
            }
            ("ushl.sat" | "sshl.sat", &[ty], &[a, b]) if ty == a && ty == b && ty.is_int() => {
                smallvec![self.shift_saturating(values[0], values[1], name == "sshl.sat")]
            }
            ("is.fpclass", [Type::I1], &[from, Type::I32]) if from.is_float() => {
                smallvec![self.classify(values[0], self.function.as_const(values[1])?)]
            }
            _ => return None,
        })
    }

    /// The same for vectors, lane by lane.
    pub(super) fn compound_by_lanes(&mut self, name: &str, results: &[Type], values: &[Value]) -> Option<Leaves> {
        let lanes = self.function.ty(*values.first()?).lanes();
        if results.iter().any(|ty| ty.lanes() != lanes)
            || values.iter().any(|&value| ![None, lanes].contains(&self.function.ty(value).lanes()))
        {
            return None;
        }
        let Some(lanes) = lanes else { return self.compound(name, results, values) };
        let elements: Vec<_> = results.iter().map(|ty| ty.element()).collect();
        let lane = |lane| {
            let scalars: Leaves = values
                .iter()
                .map(|&value| if self.function.ty(value).is_vector() { self.extract(value, lane) } else { value })
                .collect();
            self.compound(name, &elements, &scalars)
        };
        let each = (0..lanes).map(lane).collect::<Option<Vec<_>>>()?;
        Some(
            results
                .iter()
                .enumerate()
                .map(|(index, &ty)| self.vector_of(ty, each.iter().map(|lane| lane[index])))
                .collect(),
        )
    }

    fn bits_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.wide_constant(ty, &[bits as u64, (bits >> 64) as u64])
    }

    /// Infinity, if the type has nothing so large.
    fn power_of_two(&mut self, ty: Type, power: u32, negative: bool) -> Value {
        let top = (1u128 << (ty.bits() - 1 - fraction_bits(ty))) - 1;
        let magnitude = (top / 2 + u128::from(power)).min(top) << fraction_bits(ty) | u128::from(ty == Type::F80) << 63;
        self.bits_constant(ty, magnitude | u128::from(negative) << (ty.bits() - 1))
    }

    /// The least and the greatest integer of a type.
    fn bounds(&mut self, ty: Type, signed: bool) -> [Value; 2] {
        let [zero, ones, one] = [0, -1, 1].map(|value| self.function.constant(ty, value));
        if !signed {
            return [zero, ones];
        }
        let greatest = if ty == Type::I1 { zero } else { self.emit(Op::Lshr, ty, &[ones, one]) };
        [self.emit(Op::Xor, ty, &[greatest, ones]), greatest]
    }

    fn saturate(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let (from, power) = (self.function.ty(value), to.bits() - u32::from(signed));
        let ([least, greatest], zero) = (self.bounds(to, signed), self.function.constant(to, 0));
        let (low, high) = (
            if signed { self.power_of_two(from, power, true) } else { self.function.constant(from, 0) },
            self.power_of_two(from, power, false),
        );
        let converted = self.emit(if signed { Op::Fptosi } else { Op::Fptoui }, to, &[value]);
        [(Op::FcmpOle, low, least), (Op::FcmpOge, high, greatest), (Op::FcmpUno, value, zero)].into_iter().fold(
            converted,
            |result, (test, bound, instead)| {
                let holds = self.emit(test, Type::I1, &[value, bound]);
                self.emit(Op::Select, to, &[holds, instead, result])
            },
        )
    }

    fn shift_saturating(&mut self, value: Value, count: Value, signed: bool) -> Value {
        let ty = self.function.ty(value);
        let ([least, greatest], zero, shifted) =
            (self.bounds(ty, signed), self.function.constant(ty, 0), self.emit(Op::Shl, ty, &[value, count]));
        let back = self.emit(if signed { Op::Ashr } else { Op::Lshr }, ty, &[shifted, count]);
        let (is_whole, is_negative) = (
            self.emit(Op::IcmpEq, Type::I1, &[back, value]),
            self.emit(if signed { Op::IcmpSlt } else { Op::IcmpUlt }, Type::I1, &[value, zero]),
        );
        let bound = self.emit(Op::Select, ty, &[is_negative, least, greatest]);
        self.emit(Op::Select, ty, &[is_whole, shifted, bound])
    }

    /// Each class of floats is a range of their bits. `classes` has a bit for each, as `llvm.is.fpclass` orders them.
    fn classify(&mut self, value: Value, classes: i64) -> Value {
        let (ty, int) = (self.function.ty(value), self.function.ty(value).as_int());
        let (sign, explicit_one) = (1u128 << (ty.bits() - 1), u128::from(ty == Type::F80) << 63);
        let (normal, infinity) = (1 << fraction_bits(ty), (sign - (1 << fraction_bits(ty))) | explicit_one);
        let quiet = infinity | if ty == Type::F80 { 1 << 62 } else { normal >> 1 };
        // Where each range starts, and its class when positive and when negative.
        let ranges =
            [(0, [6, 5]), (1, [7, 4]), (normal, [8, 3]), (infinity, [9, 2]), (infinity + 1, [0, 0]), (quiet, [1, 1])];
        let mut wanted = Vec::<(u128, u128)>::new();
        for (side, index) in (0..2)
            .flat_map(|side| (0..ranges.len()).map(move |index| (side, index)))
            .filter(|&(side, index)| classes >> ranges[index].1[side] & 1 != 0)
        {
            let (first, last) = (
                side as u128 * sign + ranges[index].0,
                side as u128 * sign + (ranges.get(index + 1).map_or(sign, |next| next.0) - 1),
            );
            match wanted.last_mut().filter(|earlier| earlier.1 + 1 == first) {
                Some(earlier) => earlier.1 = last,
                None => wanted.push((first, last)),
            }
        }
        let (bits, none) = (self.emit(Op::Bitcast, int, &[value]), self.function.constant(Type::I1, 0));
        wanted.into_iter().fold(none, |any, (first, last)| {
            let (first, span) = (self.bits_constant(int, first), self.bits_constant(int, last - first));
            let distance = self.emit(Op::Sub, int, &[bits, first]);
            let is_within = self.emit(Op::IcmpUle, Type::I1, &[distance, span]);
            self.emit(Op::Or, Type::I1, &[is_within, any])
        })
    }
}
