//! Vector operations in terms of the optional ones that a target may have.
//!
//! The result of a comparison is an `Op::Mask`: a vector of the operands' size with all ones or
//! zeros in each lane. Its `i1`s are made only for a user that cannot take it whole.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};

/// For each lane, its place in two vectors joined.
type Picks = smallvec::SmallVec<[u32; 16]>;

impl Legalizer<'_> {
    pub(super) fn has(&self, op: Op, ty: Type) -> bool {
        self.target.legality.allows(op, ty, ty)
    }

    /// The legal vector that a type is one or more of.
    fn chunk(&self, ty: Type) -> Option<Type> {
        Some(self.layout(ty).0).filter(|part| part.is_vector())
    }

    fn integer_lanes(ty: Type) -> Type {
        ty.element().as_int().with_lanes(ty.lanes())
    }

    fn mask(&mut self, ty: Type, lanes: Value) -> Value {
        self.function.insts.add(Inst::new(Op::Mask, ty, &[lanes], self.at))
    }

    /// The vector of integers that a mask or a constant is, if it has lanes of this type.
    fn mask_as(&mut self, value: Value, ty: Type) -> Option<Value> {
        let inst = self.function.insts[value];
        match inst.op {
            Op::Const => Some(self.constant(ty, -inst.imm)),
            Op::Mask => Some(self.resize(inst.args[0], ty, Op::Sext)),
            _ => None,
        }
    }

    /// The integer that has a bit for each lane of a mask.
    pub(super) fn mask_bits(&mut self, mask: Value) -> Option<Value> {
        let inst = Some(self.function.insts[mask]).filter(|inst| inst.op == Op::Mask)?;
        let chunk = self.chunk(self.function.ty(inst.args[0]))?;
        self.target.legality.allows(Op::SignBits, Type::I32, chunk).then_some(())?;
        let wide = Type::int(inst.ty.bits().max(32));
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

    pub(super) fn lower_natively(&mut self, inst: Inst) -> Option<Value> {
        use Op::*;
        let ([a, b, c], ty, from) = (inst.args, inst.ty, self.operand_type(&inst));
        let lanes_of = |value: Value| {
            Some(self.function.insts[value]).filter(|inst| inst.op == Mask).map(|inst| self.function.ty(inst.args[0]))
        };
        match inst.op {
            op if op.is_test() => self.compare_lanes(op, a, b).map(|lanes| self.mask(ty, lanes)),
            And | Or | Xor if ty.element() == Type::I1 => {
                let wide = lanes_of(a).or(lanes_of(b))?;
                let (a, b) = (self.mask_as(a, wide)?, self.mask_as(b, wide)?);
                let lanes = self.binary(inst.op, a, b);
                Some(self.mask(ty, lanes))
            }
            Select if self.chunk(ty).is_some() => {
                let wide = Self::integer_lanes(ty);
                let (mask, [chosen, other]) = (self.mask_as(a, wide)?, [b, c].map(|value| self.bitcast(value, wide)));
                let bits = self.blend(mask, chosen, other);
                Some(self.bitcast(bits, ty))
            }
            Select if ty.element() == Type::I1 => {
                let wide = lanes_of(a)?;
                let [mask, chosen, other] = [a, b, c].map(|value| self.mask_as(value, wide));
                let lanes = self.blend(mask?, chosen?, other?);
                Some(self.mask(ty, lanes))
            }
            Trunc => self.narrow(a, ty),
            // Bytes move as parts of wider lanes, and what spills over is cleared.
            Shl | Lshr if ty == Type::V16I8 && !self.has(LanesShl, ty) && self.has(LanesShl, Type::V8I16) => {
                let count = self.function.as_const(b).filter(|count| (1..8).contains(count))?;
                let words = self.bitcast(a, Type::V8I16);
                let words = self.with_constant(inst.op, words, count);
                let bytes = self.bitcast(words, ty);
                Some(self.with_constant(And, bytes, if inst.op == Shl { 0xff << count } else { 0xff >> count }))
            }
            UsubSat | UaddSat if self.has(LanesSgt, ty) => {
                let wrapped = self.binary(if inst.op == UsubSat { Sub } else { Add }, a, b);
                let above = self.compare_lanes(IcmpUgt, a, if inst.op == UsubSat { b } else { wrapped })?;
                Some(self.binary(if inst.op == UsubSat { And } else { Or }, wrapped, above))
            }
            Sext | Zext if from.element() == Type::I1 => {
                let (own, lanes) = (lanes_of(a)?, self.function.insts[a].args[0]);
                let lanes = self.resize(lanes, ty, Sext);
                Some(if inst.op == Zext { self.with_constant(And, lanes, 1) } else { lanes })
                    .filter(|_| own.lanes() == ty.lanes())
            }
            Sext | Zext => self.widen(inst.op, a, ty),
            Shl | Lshr | Ashr => {
                let op = [(Shl, LanesShl), (Lshr, LanesLshr), (Ashr, LanesAshr)]
                    .into_iter()
                    .find(|pair| pair.0 == inst.op)?
                    .1;
                let count = self
                    .function
                    .as_const(b)
                    .filter(|count| self.has(op, ty) && (1..ty.element_bits().into()).contains(count))?;
                let count = self.constant(Type::I32, count);
                Some(self.emit(op, ty, &[a, count]))
            }
            Smin | Smax | Umin | Umax | Abs if self.has(LanesSgt, ty) => {
                let zero = self.constant(ty, 0);
                let b = if inst.op == Abs { self.binary(Sub, zero, a) } else { b };
                let test = [(Smin, IcmpSlt), (Umin, IcmpUlt), (Umax, IcmpUgt)]
                    .into_iter()
                    .find(|pair| pair.0 == inst.op)
                    .map_or(IcmpSgt, |pair| pair.1);
                let is_first = self.emit(test, Type::I1.with_lanes(ty.lanes()), &[a, b]);
                Some(self.select(is_first, a, b))
            }
            Fneg | Fabs if self.is_legal(ty) => {
                let (bits, sign) = (self.bitcast(a, Self::integer_lanes(ty)), 1i64 << (ty.element_bits() - 1));
                let bits = if inst.op == Fneg {
                    self.with_constant(Xor, bits, sign)
                } else {
                    self.with_constant(And, bits, !sign)
                };
                Some(self.bitcast(bits, ty))
            }
            _ => None,
        }
    }

    fn compare_lanes(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        use Op::*;
        let (ty, chunk) = (self.function.ty(a), self.chunk(self.function.ty(a))?);
        // The operation, and whether to swap the operands and to invert the answer.
        #[rustfmt::skip]
        let (basic, swaps, inverts) = match op {
            IcmpEq => (LanesEq, false, false), IcmpNe => (LanesEq, false, true),
            IcmpSgt => (LanesSgt, false, false), IcmpSlt => (LanesSgt, true, false),
            IcmpSle => (LanesSgt, false, true), IcmpSge => (LanesSgt, true, true),
            IcmpUgt => (LanesUgt, false, false), IcmpUlt => (LanesUgt, true, false),
            IcmpUle => (LanesUgt, false, true), IcmpUge => (LanesUgt, true, true),
            FcmpOeq => (LanesOeq, false, false), FcmpUne => (LanesOeq, false, true),
            FcmpOlt => (LanesOlt, false, false), FcmpOgt => (LanesOlt, true, false),
            FcmpUge => (LanesOlt, false, true), FcmpUle => (LanesOlt, true, true),
            FcmpOle => (LanesOle, false, false), FcmpOge => (LanesOle, true, false),
            FcmpUgt => (LanesOle, false, true), FcmpUlt => (LanesOle, true, true),
            _ => return None,
        };
        let flips_signs = basic == LanesUgt && !self.has(basic, chunk);
        let basic = Some(if flips_signs { LanesSgt } else { basic }).filter(|&basic| self.has(basic, chunk))?;
        let [a, b] = if swaps { [b, a] } else { [a, b] }.map(|value| {
            let value =
                if flips_signs { self.with_constant(Xor, value, 1i64 << (ty.element_bits() - 1)) } else { value };
            self.parts(value)
        });
        let compare = |(a, b)| {
            let lanes = self.emit(basic, chunk, &[a, b]);
            let lanes = self.bitcast(lanes, Self::integer_lanes(chunk));
            self.with_constant(Xor, lanes, -i64::from(inverts))
        };
        let chunks: Values = a.into_iter().zip(b).map(compare).collect();
        Some(self.whole(Self::integer_lanes(ty), &chunks))
    }

    /// Extends lanes by interleaving them with their upper halves.
    fn widen(&mut self, op: Op, value: Value, to: Type) -> Option<Value> {
        let (from, chunk) = (self.function.ty(value), self.chunk(self.function.ty(value))?);
        let double = Type::int(2 * from.element_bits()).with_lanes(from.lanes());
        let (wide, is_possible) = (
            self.chunk(double)?,
            self.has(Op::ZipLow, chunk)
                && self.has(Op::ZipHigh, chunk)
                && (op == Op::Zext || self.has(Op::LanesSgt, chunk)),
        );
        if !is_possible || double.bits() > to.bits() {
            return None;
        }
        let (mut chunks, zero) = (Values::new(), self.constant(chunk, 0));
        for part in self.parts(value) {
            let upper = if op == Op::Zext { zero } else { self.binary(Op::LanesSgt, zero, part) };
            for zip in [Op::ZipLow, Op::ZipHigh].into_iter().take(if self.is_short(from) { 1 } else { 2 }) {
                let zipped = self.binary(zip, part, upper);
                chunks.push(self.bitcast(zipped, wide));
            }
        }
        let doubled = self.whole(double, &chunks);
        Some(self.resize(doubled, to, op))
    }

    /// Truncates lanes by keeping their lower halves, as often as it takes.
    fn narrow(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.function.ty(value);
        self.chunk(from).and(self.chunk(to))?;
        let half = Type::int(from.element_bits() / 2).with_lanes(from.lanes());
        let chunk = self.chunk(half).filter(|&chunk| self.has(Op::UnzipEven, chunk))?;
        let parts = self.parts(value);
        let unzip = |pair: &[Value]| {
            let [a, b] = [pair[0], pair[pair.len() - 1]].map(|part| self.bitcast(part, chunk));
            self.binary(Op::UnzipEven, a, b)
        };
        let chunks: Values = parts.chunks(2).map(unzip).collect();
        let halved = self.whole(half, &chunks);
        Some(self.resize(halved, to, Op::Trunc))
    }

    /// A legal vector whose first lanes are one value, or come from up to two others of its type.
    pub(super) fn gather_natively(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        let (mut sources, mut picks) = (Values::new(), Picks::new());
        for inst in lanes
            .iter()
            .map(|&lane| &self.function.insts[lane])
            .take_while(|inst| inst.op == Op::Extractelement && self.function.ty(inst.args[0]) == ty)
        {
            sources.extend((!sources.contains(&inst.args[0])).then_some(inst.args[0]));
            let source = sources.iter().position(|&source| source == inst.args[0])? as u32;
            picks.push(source * ty.lanes()? + self.known_lane(inst)?);
        }
        let is_shuffle = picks.len() == lanes.len() && sources.len() <= 2;
        let repeats = is_shuffle && picks.iter().all(|&pick| pick == picks[0]);
        // LLVM writes a splat as an insertion and a shuffle.
        let inserted = (sources.first().map(|&source| self.function.insts[source]))
            .filter(|source| repeats && source.op == Op::Insertelement && self.known_lane(source) == Some(picks[0]));
        if is_shuffle
            && inserted.is_none()
            && let Some(vector) = self.permute(ty, [sources[0], sources[sources.len() - 1]], &picks)
        {
            return Some(vector);
        }
        let lane = inserted.map_or(lanes[0], |source| source.args[1]);
        let is_splat = repeats || lanes.iter().all(|&other| other == lane) && self.function.as_const(lane).is_none();
        (is_splat && self.target.legality.allows(Op::Splat, ty, ty.element()))
            .then(|| self.emit(Op::Splat, ty, &[lane]))
    }

    /// Lanes beyond the picks may hold anything.
    fn permute(&mut self, ty: Type, [a, b]: [Value; 2], picks: &[u32]) -> Option<Value> {
        let count = ty.lanes()?;
        let is = |wanted: &dyn Fn(u32) -> u32| (0..).zip(picks).all(|(lane, &pick)| pick == wanted(lane));
        let zip = |start: u32| is(&|lane| start + lane / 2 + if a == b { 0 } else { lane % 2 * count });
        if is(&|lane| lane) {
            return Some(a);
        }
        let regular = [(Op::ZipLow, zip(0)), (Op::ZipHigh, zip(count / 2)), (Op::UnzipEven, is(&|lane| 2 * lane))];
        if let Some((op, _)) = regular.into_iter().find(|&(op, fits)| fits && self.has(op, ty)) {
            return Some(self.binary(op, a, b));
        }
        let wide = Type::int(2 * ty.element_bits()).with_lanes(Some(count / 2));
        if count > 4 && picks.chunks(2).all(|pair| matches!(*pair, [low, high] if low % 2 == 0 && high == low + 1)) {
            let first = self.bitcast(a, wide);
            let second = if a == b { first } else { self.bitcast(b, wide) };
            let picks: Picks = picks.iter().step_by(2).map(|pick| pick / 2).collect();
            if let Some(vector) = self.is_legal(wide).then(|| self.permute(wide, [first, second], &picks)).flatten() {
                return Some(self.bitcast(vector, ty));
            }
        }
        let mask = Some(picks.iter().take(8).rev().fold(0, |mask, &pick| mask << 4 | i64::from(pick)))
            .filter(|&mask| count <= 8 && (self.target.shuffles)(ty, mask, a == b))?;
        let mask = self.constant(Type::I64, mask);
        let [a, b] = [a, b].map(|vector| self.operand(vector));
        Some(self.push(Inst::new(Op::Shuffle, ty, &[a, b, mask], self.at)))
    }
}
