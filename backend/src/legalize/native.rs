//! Vector operations in terms of the optional ones that a target may have.
//!
//! The result of a comparison is an `Op::Mask`: a vector of the operands' size with all ones or
//! zeros in each lane. Its `i1`s are made only for a user that cannot take it whole.
//!
//! Each rewrite gives `None` if the target lacks what it needs. Whatever it has emitted by then is unused, and so is
//! never selected.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};

/// A comparison in terms of one that a target may have for lanes.
struct Comparison {
    basic: Op,
    swaps_operands: bool,
    inverts_answer: bool,
}

impl Comparison {
    fn of(test: Op) -> Option<Self> {
        use Op::*;
        let basic = match test {
            IcmpEq | IcmpNe => LanesEq,
            IcmpSgt | IcmpSlt | IcmpSle | IcmpSge => LanesSgt,
            IcmpUgt | IcmpUlt | IcmpUle | IcmpUge => LanesUgt,
            FcmpOeq | FcmpUne => LanesOeq,
            FcmpOlt | FcmpOgt | FcmpUge | FcmpUle => LanesOlt,
            FcmpOle | FcmpOge | FcmpUgt | FcmpUlt => LanesOle,
            _ => return None,
        };
        let swaps_operands =
            matches!(test, IcmpSlt | IcmpSge | IcmpUlt | IcmpUge | FcmpOgt | FcmpUle | FcmpOge | FcmpUlt);
        // An unordered test of floats is the negation of an ordered one.
        let inverts_answer = matches!(test, IcmpNe | IcmpSle | IcmpSge | IcmpUle | IcmpUge)
            || matches!(test, FcmpUne | FcmpUge | FcmpUle | FcmpUgt | FcmpUlt);
        Some(Self { basic, swaps_operands, inverts_answer })
    }
}

/// The vector of integers that has the same lanes.
pub(super) fn integer_lanes(ty: Type) -> Type {
    ty.element().as_int().with_lanes(ty.lanes())
}

/// The top bit of a lane.
fn sign_bit(ty: Type) -> i64 {
    1 << (ty.element_bits() - 1)
}

impl Legalizer<'_> {
    /// Lowers an operation on vectors to others on vectors, if the target has those.
    pub fn lower_natively(&mut self, inst: Inst) -> Option<Value> {
        use Op::*;
        let [a, b, _] = inst.args;
        let ty = inst.ty;
        match inst.op {
            op if op.is_test() => {
                let lanes = self.compare_lanes(op, a, b)?;
                Some(self.mask(ty, lanes))
            }
            And | Or | Xor if ty.element() == Type::I1 => {
                let wide = self.lanes_of_mask(a).or(self.lanes_of_mask(b))?;
                let a = self.mask_as(a, wide)?;
                let b = self.mask_as(b, wide)?;
                let lanes = self.binary(inst.op, a, b);
                Some(self.mask(ty, lanes))
            }
            Select if self.chunk(ty).is_some() => self.select_lanes(inst),
            Select if ty.element() == Type::I1 => self.select_masks(inst),
            Trunc => self.narrow(a, ty),
            Sext | Zext if self.function.ty(a).element() == Type::I1 => self.extend_mask(inst),
            Sext | Zext => self.widen(inst.op, a, ty),
            Shl | Lshr if ty == Type::V16I8 && !self.has(LanesShl, ty) && self.has(LanesShl, Type::V8I16) => {
                self.shift_bytes_in_pairs(inst)
            }
            Shl => self.shift_lanes(LanesShl, a, b),
            Lshr => self.shift_lanes(LanesLshr, a, b),
            Ashr => self.shift_lanes(LanesAshr, a, b),
            UsubSat if self.has(LanesSgt, ty) => {
                let difference = self.binary(Sub, a, b);
                let is_positive = self.compare_lanes(IcmpUgt, a, b)?;
                Some(self.binary(And, difference, is_positive))
            }
            UaddSat if self.has(LanesSgt, ty) => {
                let sum = self.binary(Add, a, b);
                let has_wrapped = self.compare_lanes(IcmpUgt, a, sum)?;
                Some(self.binary(Or, sum, has_wrapped))
            }
            Smin | Smax | Umin | Umax | Abs if self.has(LanesSgt, ty) => Some(self.extreme_lanes(inst)),
            Fneg | Fabs if self.is_legal(ty) => {
                let bits = self.bitcast(a, integer_lanes(ty));
                let bits = match inst.op {
                    Fneg => self.with_constant(Xor, bits, sign_bit(ty)),
                    _ => self.with_constant(And, bits, !sign_bit(ty)),
                };
                Some(self.bitcast(bits, ty))
            }
            _ => None,
        }
    }

    /// The legal vector that a type is one or more of.
    fn chunk(&self, ty: Type) -> Option<Type> {
        let (part, _) = self.layout(ty);
        part.is_vector().then_some(part)
    }

    /// The vector of `i1` of type `ty` that some lanes of all ones or zeros stand for.
    fn mask(&mut self, ty: Type, lanes: Value) -> Value {
        self.function.insts.add(Inst::new(Op::Mask, ty, &[lanes], self.at))
    }

    /// The type of the lanes behind a value, if it is a mask.
    fn lanes_of_mask(&self, value: Value) -> Option<Type> {
        let inst = &self.function.insts[value];
        (inst.op == Op::Mask).then(|| self.function.ty(inst.args[0]))
    }

    /// A mask or a constant of `i1`s, as all ones or zeros in each lane of a vector of integers.
    fn mask_as(&mut self, value: Value, ty: Type) -> Option<Value> {
        let inst = self.function.insts[value];
        match inst.op {
            Op::Const => Some(self.constant(ty, -inst.imm)),
            Op::Mask => Some(self.resize(inst.args[0], ty, Op::Sext)),
            _ => None,
        }
    }

    /// The integer that has a bit for each lane of a mask.
    pub fn mask_bits(&mut self, mask: Value) -> Option<Value> {
        let chunk = self.chunk(self.lanes_of_mask(mask)?)?;
        if !self.target.legality.allows(Op::SignBits, Type::I32, chunk) {
            return None;
        }
        let inst = self.function.insts[mask];
        let wide = Type::int(inst.ty.bits().max(Type::I32.bits()));
        let mut all = self.constant(wide, 0);
        for (index, part) in (0..).zip(self.parts(inst.args[0])) {
            let bits = self.emit(Op::SignBits, Type::I32, &[part]);
            let bits = self.resize(bits, wide, Op::Zext);
            let placed = self.with_constant(Op::Shl, bits, index * chunk.lanes()?);
            all = self.binary(Op::Or, all, placed);
        }
        Some(self.resize(all, inst.ty.as_int(), Op::Zext))
    }

    /// The bits of `chosen` where the mask has ones, and else those of `other`.
    fn blend(&mut self, mask: Value, chosen: Value, other: Value) -> Value {
        if self.function.as_const(chosen) == Some(-1) {
            return self.binary(Op::Or, mask, other);
        }
        let difference = self.binary(Op::Xor, chosen, other);
        let change = self.binary(Op::And, difference, mask);
        self.binary(Op::Xor, other, change)
    }

    /// A `select` between vectors that registers hold, by a mask.
    fn select_lanes(&mut self, inst: Inst) -> Option<Value> {
        let [condition, chosen, other] = inst.args;
        let wide = integer_lanes(inst.ty);
        let mask = self.mask_as(condition, wide)?;
        let chosen = self.bitcast(chosen, wide);
        let other = self.bitcast(other, wide);
        let bits = self.blend(mask, chosen, other);
        Some(self.bitcast(bits, inst.ty))
    }

    /// A `select` between masks, by a third.
    fn select_masks(&mut self, inst: Inst) -> Option<Value> {
        let wide = self.lanes_of_mask(inst.args[0])?;
        let [mask, chosen, other] = inst.args.map(|operand| self.mask_as(operand, wide));
        let lanes = self.blend(mask?, chosen?, other?);
        Some(self.mask(inst.ty, lanes))
    }

    /// A `sext` or a `zext` of a mask.
    fn extend_mask(&mut self, inst: Inst) -> Option<Value> {
        let mask = inst.args[0];
        let own = self.lanes_of_mask(mask)?;
        let signed = self.resize(self.function.insts[mask].args[0], inst.ty, Op::Sext);
        let extended = if inst.op == Op::Zext { self.with_constant(Op::And, signed, 1) } else { signed };
        (own.lanes() == inst.ty.lanes()).then_some(extended)
    }

    /// Shifts all lanes by one constant.
    fn shift_lanes(&mut self, op: Op, vector: Value, count: Value) -> Option<Value> {
        let ty = self.function.ty(vector);
        let count = self.function.as_const(count)?;
        if !self.has(op, ty) || !(1..ty.element_bits().into()).contains(&count) {
            return None;
        }
        let count = self.constant(Type::I32, count);
        Some(self.emit(op, ty, &[vector, count]))
    }

    /// Shifts bytes as parts of wider lanes, and clears what spills over from each one's neighbour.
    fn shift_bytes_in_pairs(&mut self, inst: Inst) -> Option<Value> {
        let count = self.function.as_const(inst.args[1]).filter(|count| (1..8).contains(count))?;
        let pairs = self.bitcast(inst.args[0], Type::V8I16);
        let pairs = self.with_constant(inst.op, pairs, count);
        let bytes = self.bitcast(pairs, inst.ty);
        let kept = if inst.op == Op::Shl { 0xff << count } else { 0xff >> count };
        Some(self.with_constant(Op::And, bytes, kept))
    }

    /// A minimum or a maximum, by a comparison and a `select`. `abs` is the greater of a value and its negation.
    fn extreme_lanes(&mut self, inst: Inst) -> Value {
        let a = inst.args[0];
        let zero = self.constant(inst.ty, 0);
        let b = if inst.op == Op::Abs { self.binary(Op::Sub, zero, a) } else { inst.args[1] };
        let test = match inst.op {
            Op::Smin => Op::IcmpSlt,
            Op::Umin => Op::IcmpUlt,
            Op::Umax => Op::IcmpUgt,
            _ => Op::IcmpSgt,
        };
        let is_first = self.emit(test, Type::I1.with_lanes(inst.ty.lanes()), &[a, b]);
        self.select(is_first, a, b)
    }

    /// A vector of integers with all ones in the lanes for which a test holds, and zeros in the others.
    fn compare_lanes(&mut self, test: Op, a: Value, b: Value) -> Option<Value> {
        let ty = self.function.ty(a);
        let chunk = self.chunk(ty)?;
        let comparison = Comparison::of(test)?;
        // With their sign bits flipped, unsigned numbers compare as signed ones do.
        let flips_signs = comparison.basic == Op::LanesUgt && !self.has(Op::LanesUgt, chunk);
        let basic = if flips_signs { Op::LanesSgt } else { comparison.basic };
        if !self.has(basic, chunk) {
            return None;
        }
        let operands = if comparison.swaps_operands { [b, a] } else { [a, b] };
        let [left, right] = operands.map(|value| {
            let value = if flips_signs { self.with_constant(Op::Xor, value, sign_bit(ty)) } else { value };
            self.parts(value)
        });
        let inversion = if comparison.inverts_answer { -1 } else { 0 };
        let mut chunks = Values::new();
        for (left, right) in left.into_iter().zip(right) {
            let lanes = self.emit(basic, chunk, &[left, right]);
            let lanes = self.bitcast(lanes, integer_lanes(chunk));
            chunks.push(self.with_constant(Op::Xor, lanes, inversion));
        }
        Some(self.whole(integer_lanes(ty), &chunks))
    }

    /// Extends lanes by interleaving them with their upper halves, as often as it takes.
    fn widen(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        let chunk = self.chunk(from)?;
        let double = Type::int(2 * from.element_bits()).with_lanes(from.lanes());
        let wide_chunk = self.chunk(double)?;
        let can_zip = self.has(Op::ZipLow, chunk) && self.has(Op::ZipHigh, chunk);
        let can_make_upper = op == Op::Zext || self.has(Op::LanesSgt, chunk);
        if !can_zip || !can_make_upper || double.bits() > to.bits() {
            return None;
        }
        // A short vector has nothing in the high half of its register.
        let zips: &[Op] = if self.is_short(from) { &[Op::ZipLow] } else { &[Op::ZipLow, Op::ZipHigh] };
        let zero = self.constant(chunk, 0);
        let mut chunks = Values::new();
        for part in self.parts(value) {
            let upper = if op == Op::Zext { zero } else { self.binary(Op::LanesSgt, zero, part) };
            for &zip in zips {
                let zipped = self.binary(zip, part, upper);
                chunks.push(self.bitcast(zipped, wide_chunk));
            }
        }
        let doubled = self.whole(double, &chunks);
        Some(self.resize(doubled, to, op))
    }

    /// Truncates lanes by keeping their lower halves, as often as it takes.
    fn narrow(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        if self.chunk(from).is_none() || self.chunk(to).is_none() {
            return None;
        }
        let half = Type::int(from.element_bits() / 2).with_lanes(from.lanes());
        let chunk = self.chunk(half).filter(|&chunk| self.has(Op::UnzipEven, chunk))?;
        let mut chunks = Values::new();
        for pair in self.parts(value).chunks(2) {
            // A part without a partner is paired with itself.
            let low = self.bitcast(pair[0], chunk);
            let high = self.bitcast(pair[pair.len() - 1], chunk);
            chunks.push(self.binary(Op::UnzipEven, low, high));
        }
        let halved = self.whole(half, &chunks);
        Some(self.resize(halved, to, Op::Trunc))
    }
}
