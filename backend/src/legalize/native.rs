//! Vector operations in terms of the optional ones that a target may have.
//!
//! The result of a comparison is an `Op::Mask`: a vector of the operands' size with all ones or
//! zeros in each lane. Its `i1`s are made only for a user that cannot take it whole.
//!
//! Each rewrite gives `None` if the target lacks what it needs. Whatever it has emitted by then is unused, and so is
//! never selected.

use super::halves::narrow;
use super::legalizer::{Legalizer, Values};
use super::picks::Shuffle;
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

/// The vector of bytes with as many bits.
pub(super) fn as_bytes(ty: Type) -> Type {
    Type::I8.with_lanes(Some(ty.bytes()))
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
            Fpext | Fptrunc | Sitofp | Uitofp | Fptosi => self.convert_floats(inst.op, a, ty),
            Shl | Lshr | Ashr if let Some((op, count)) = self.shift_of_all_lanes(&inst) => {
                let count = self.constant(Type::I32, count);
                Some(self.emit(op, ty, &[a, count]))
            }
            Shl | Lshr | Ashr if ty.element() == Type::I8 && self.is_legal(ty) => self.shift_bytes_in_pairs(inst),
            Rotl | Rotr | Fshl | Fshr if self.is_legal(ty) => self.funnel_lanes(inst),
            Bswap if self.is_legal(ty) => self.reorder_bytes(a, |byte| ty.element().bytes() - 1 - byte),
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
            Copysign if self.is_legal(ty) => {
                let [magnitude, sign] = [(a, !sign_bit(ty)), (b, sign_bit(ty))].map(|(value, kept)| {
                    let bits = self.bitcast(value, integer_lanes(ty));
                    self.with_constant(And, bits, kept)
                });
                let bits = self.binary(Or, magnitude, sign);
                Some(self.bitcast(bits, ty))
            }
            _ => None,
        }
    }

    /// The legal vector that a type is one or more of.
    pub fn chunk(&self, ty: Type) -> Option<Type> {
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

    /// A vector of `i1`s, as all ones or zeros in each lane of a vector of integers.
    fn mask_as(&mut self, value: Value, ty: Type) -> Option<Value> {
        let inst = self.function.insts[value];
        match inst.op {
            Op::Const => Some(self.constant(ty, -inst.imm)),
            Op::Mask => Some(self.resize(inst.args[0], ty, Op::Sext)),
            Op::Parts if inst.ty.lanes() == ty.lanes() => {
                let mut lanes = self.lanes(value);
                let is_splat = lanes.iter().all(|&lane| lane == lanes[0]);
                for index in 0..lanes.len() {
                    let is_known = is_splat && index > 0;
                    lanes[index] = if is_known { lanes[0] } else { self.emit(Op::Sext, ty.element(), &[lanes[index]]) };
                }
                Some(self.vector(ty, &lanes))
            }
            _ => None,
        }
    }

    /// The integer that has a bit for each lane of a mask.
    pub fn mask_bits(&mut self, mask: Value) -> Option<Value> {
        let chunk = self.chunk(self.lanes_of_mask(mask)?)?;
        let allows = |&ty: &Type| self.target.legality.allows(Op::SignBits, Type::I32, ty);
        let chunk = [chunk, narrow(chunk)].into_iter().find(allows)?;
        let inst = self.function.insts[mask];
        let parts = if self.is_wide(chunk) { self.parts(inst.args[0]) } else { self.narrow_parts(inst.args[0]) };
        let wide = Type::int(inst.ty.bits().max(Type::I32.bits()));
        let mut all = self.constant(wide, 0);
        for (index, part) in (0..).zip(parts) {
            let bits = self.emit(Op::SignBits, Type::I32, &[part]);
            let bits = self.resize(bits, wide, Op::Zext);
            let placed = self.with_constant(Op::Shl, bits, index * chunk.lanes()?);
            all = self.binary(Op::Or, all, placed);
        }
        Some(self.resize(all, inst.ty.as_int(), Op::Zext))
    }

    /// The bits of `chosen` where the mask has ones, and else those of `other`.
    pub fn blend(&mut self, mask: Value, chosen: Value, other: Value) -> Value {
        if self.function.as_const(chosen) == Some(-1) {
            return self.binary(Op::Or, mask, other);
        }
        let ty = self.function.ty(chosen);
        let has_zeros = [chosen, other].iter().any(|&value| self.function.as_const(value) == Some(0));
        if !has_zeros && self.chunk(as_bytes(ty)).is_some_and(|bytes| self.has(Op::BlendBytes, bytes)) {
            let operands = [mask, chosen, other].map(|value| self.bitcast(value, as_bytes(ty)));
            let bytes = self.emit(Op::BlendBytes, as_bytes(ty), &operands);
            return self.bitcast(bytes, ty);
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
        let wide = inst.args.iter().find_map(|&operand| self.lanes_of_mask(operand))?;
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

    /// The operation that shifts all lanes by one constant, and that count, if it serves for a shift.
    pub fn shift_of_all_lanes(&self, inst: &Inst) -> Option<(Op, i64)> {
        let op = match inst.op {
            Op::Shl => Op::LanesShl,
            Op::Lshr => Op::LanesLshr,
            _ => Op::LanesAshr,
        };
        let count = self.function.as_const(inst.args[1])?;
        (self.has(op, inst.ty) && (1..inst.ty.element_bits().into()).contains(&count)).then_some((op, count))
    }

    /// Shifts bytes as parts of wider lanes, and clears what spills over from each one's neighbour.
    fn shift_bytes_in_pairs(&mut self, inst: Inst) -> Option<Value> {
        let wider = Type::I16.with_lanes(Some(inst.ty.lanes()? / 2));
        let count = self.function.as_const(inst.args[1]);
        let count = count.filter(|count| (1..8).contains(count) && self.has(Op::LanesShl, wider))?;
        let (op, kept) = if inst.op == Op::Shl { (Op::Shl, 0xff << count) } else { (Op::Lshr, 0xff >> count) };
        let pairs = self.bitcast(inst.args[0], wider);
        let pairs = self.with_constant(op, pairs, count);
        let bytes = self.bitcast(pairs, inst.ty);
        let bytes = self.with_constant(Op::And, bytes, kept);
        // Subtracting the shifted sign, where it was set, spreads it.
        let sign = if inst.op == Op::Ashr { 0x80 >> count } else { 0 };
        let flipped = self.with_constant(Op::Xor, bytes, sign);
        Some(self.with_constant(Op::Sub, flipped, sign))
    }

    /// A rotation or a funnel shift of all lanes by one constant.
    fn funnel_lanes(&mut self, inst: Inst) -> Option<Value> {
        let (&count, inputs) = inst.operands().split_last()?;
        let high = inputs[0];
        let low = *inputs.last()?;
        let width = inst.ty.element_bits();
        let count = self.function.as_const(count)?.rem_euclid(width.into()) as u32;
        let left = if matches!(inst.op, Op::Rotl | Op::Fshl) { count } else { width - count };
        if count == 0 {
            return Some(if left == 0 { high } else { low });
        }
        let size = width / 8;
        if high == low
            && left.is_multiple_of(8)
            && let Some(vector) = self.reorder_bytes(high, |byte| (byte + size - left / 8) % size)
        {
            return Some(vector);
        }
        let upper = self.with_constant(Op::Shl, high, left);
        let lower = self.with_constant(Op::Lshr, low, width - left);
        Some(self.binary(Op::Or, upper, lower))
    }

    /// Gives each byte of each lane the byte of that lane which a function names, if a table can do that.
    fn reorder_bytes(&mut self, vector: Value, source: impl Fn(u32) -> u32) -> Option<Value> {
        let ty = self.function.ty(vector);
        let bytes = Some(as_bytes(ty)).filter(|&bytes| self.has(Op::PickBytes, bytes))?;
        let size = ty.element().bytes();
        let reach = narrow(bytes).lanes()?;
        let picks = (0..ty.bytes()).map(|byte| Some(byte % reach / size * size + source(byte % size))).collect();
        let sources = smallvec::smallvec![self.bitcast(vector, bytes)];
        let reordered = self.permute(bytes, &Shuffle { sources, zeros: None, reach, picks })?;
        Some(self.bitcast(reordered, ty))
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
        let Some(comparison) = Comparison::of(test) else { return self.compare_twice(test, a, b) };
        // With their sign bits flipped, unsigned numbers compare as signed ones do.
        let flips_signs = comparison.basic == Op::LanesUgt && !self.has(Op::LanesUgt, chunk);
        let basic = if flips_signs { Op::LanesSgt } else { comparison.basic };
        if !self.has_in_halves(basic, chunk) {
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

    /// The tests of floats that ask whether two numbers are ordered at all.
    fn compare_twice(&mut self, test: Op, a: Value, b: Value) -> Option<Value> {
        let (first, second) = match test {
            Op::FcmpOrd | Op::FcmpUno => (Op::FcmpOle, Op::FcmpOgt),
            Op::FcmpOne | Op::FcmpUeq => (Op::FcmpOlt, Op::FcmpOgt),
            _ => return None,
        };
        let first = self.compare_lanes(first, a, b)?;
        let second = self.compare_lanes(second, a, b)?;
        let either = self.binary(Op::Or, first, second);
        Some(self.with_constant(Op::Xor, either, -i64::from(matches!(test, Op::FcmpUno | Op::FcmpUeq))))
    }
}
