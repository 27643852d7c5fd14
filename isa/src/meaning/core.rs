//! The operations of the core IR on values of any type, as nodes.

use super::float::{EXTENDED_BITS, FloatOp, Format, MAX_FUSED_BITS, Rounding};
use super::formula::{Formula, Kind, Node, NodeId};
use crate::evaluate::{Int, NoValue, evaluate};
use crate::op::Op::{self, *};
use crate::types::Type;

/// A scalar, or a vector with its lowest lane first.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub lanes: Vec<NodeId>,
}

impl Value {
    pub fn scalar(ty: Type, node: NodeId) -> Self {
        Self { ty, lanes: vec![node] }
    }

    /// The same in each lane.
    pub fn splat(ty: Type, node: NodeId) -> Self {
        Self { ty, lanes: vec![node; lane_count(ty)] }
    }
}

/// What an operation gives.
pub struct Applied {
    pub value: Value,
    /// For each lane, whether the IR leaves it open.
    pub is_open: Vec<NodeId>,
}

fn lane_count(ty: Type) -> usize {
    ty.lanes().unwrap_or(1) as usize
}

/// Whether a program may stop where the operation's value is open.
pub fn may_trap(op: Op) -> bool {
    matches!(op, Sdiv | Udiv | Srem | Urem)
}

/// Whether an operation gives a float that it has worked out, and has not just moved bits.
pub fn makes_number(op: Op) -> bool {
    (Fadd..=Fmuladd).contains(&op) && !matches!(op, Copysign | Fneg | Fabs)
        || matches!(op, Fpext | Fptrunc | Sitofp | Uitofp | FpextLow | FptruncLow)
}

/// Whether an operation takes its operands for floating-point numbers.
fn reads_number(op: Op) -> bool {
    match op {
        Sitofp | Uitofp => false,
        Fptosi | Fptoui => true,
        _ => makes_number(op) || (FcmpOeq..=FcmpUno).contains(&op),
    }
}

impl Formula {
    /// The low bits of a node, as a value of a type.
    pub fn unpack(&mut self, node: NodeId, ty: Type) -> Value {
        let bits = ty.element_bits();
        Value { ty, lanes: (0..lane_count(ty) as u32).map(|lane| self.slice(node, lane * bits, bits)).collect() }
    }

    pub fn pack(&mut self, value: &Value) -> NodeId {
        value.lanes[1..].iter().fold(value.lanes[0], |low, &high| self.join(high, low))
    }

    /// An operation with a result of a type, if it has a meaning at these types. It rounds as `mode` says, if at all.
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Value], mode: Option<NodeId>) -> Option<Applied> {
        if !(1..=Int::MAX_BITS).contains(&ty.element_bits()) {
            return None;
        }
        if let (Some(each), [from]) = (op.on_each_low_lane(), operands) {
            return self.convert_low(each, ty, from, mode);
        }
        if let (Some((extend, is_high)), [a, b]) = (op.as_long_product(), operands) {
            let [a, b] = [a, b].map(|factor| self.extend_half(extend, is_high, ty, factor));
            return self.apply(Mul, ty, &[a?, b?], mode);
        }
        if let Some(lanes) = self.rearrange(op, ty, operands) {
            let is_open = (0..lanes.len()).map(|lane| self.is_out_of_range(op, operands, lane)).collect();
            let fits = lanes.len() == lane_count(ty) && lanes.iter().all(|&lane| self.bits(lane) == ty.element_bits());
            return fits.then_some(Applied { value: Value { ty, lanes }, is_open });
        }
        let mut applied = Applied { value: Value { ty, lanes: Vec::new() }, is_open: Vec::new() };
        for lane in 0..lane_count(ty) {
            // A scalar among vectors stands for each lane.
            let of_lane = |value: &Value| match value.lanes[..] {
                [only] => Some(only),
                _ => (value.lanes.len() == lane_count(ty)).then(|| value.lanes[lane]),
            };
            let scalars = operands.iter().map(of_lane).collect::<Option<Vec<_>>>()?;
            let [value, is_open] = self.lane(op, ty.element_bits(), scalars, mode)?;
            applied.value.lanes.push(value);
            applied.is_open.push(is_open);
        }
        Some(applied)
    }

    /// Converts as many first lanes as both types have.
    fn convert_low(&mut self, op: Op, ty: Type, from: &Value, mode: Option<NodeId>) -> Option<Applied> {
        let count = from.lanes.len().min(lane_count(ty));
        let low = Value { ty: from.ty.with_lanes(Some(count as u32)), lanes: from.lanes[..count].to_vec() };
        let Applied { mut value, mut is_open } = self.apply(op, ty.with_lanes(Some(count as u32)), &[low], mode)?;
        value.lanes.resize(lane_count(ty), self.constant(ty.element_bits(), 0));
        is_open.resize(lane_count(ty), self.truth(false));
        Some(Applied { value: Value { ty, ..value }, is_open })
    }

    /// The low or the high half of some lanes, extended to a type that has half as many.
    fn extend_half(&mut self, extend: Op, is_high: bool, ty: Type, from: &Value) -> Option<Value> {
        let count = lane_count(ty);
        let half = from.lanes.chunks(count).nth(is_high.into()).filter(|_| from.lanes.len() == 2 * count)?;
        Some(Value { ty, lanes: half.iter().map(|&lane| self.resize(extend, lane, ty.element_bits())).collect() })
    }

    /// Whether the mask or the index for a lane is one that an operation which moves lanes does not take.
    fn is_out_of_range(&mut self, op: Op, operands: &[Value], lane: usize) -> NodeId {
        match op {
            BlendBytes => {
                let next = self.with_number(Add, operands[0].lanes[lane], 1);
                self.with_number(IcmpUgt, next, 1)
            }
            PickBytes => self.with_number(IcmpSge, operands[1].lanes[lane], operands[0].lanes.len() as i128),
            _ => self.truth(false),
        }
    }

    /// The value of one lane, and whether it is open. An `f80` is worked on without its leading digit.
    fn lane(&mut self, op: Op, bits: u32, mut operands: Vec<NodeId>, mode: Option<NodeId>) -> Option<[NodeId; 2]> {
        let mut is_malformed = self.truth(false);
        for operand in operands.iter_mut().filter(|_| reads_number(op)) {
            let short = self.without_leading_digit(*operand);
            let proper = if short == *operand { short } else { self.with_leading_digit(short) };
            let differs = self.binary(IcmpNe, *operand, proper);
            is_malformed = self.or(is_malformed, differs);
            *operand = short;
        }
        let is_extended = bits == EXTENDED_BITS && makes_number(op);
        let bits = bits - u32::from(is_extended);
        let value = self.scalar(op, bits, &operands, mode)?;
        let is_open = self.is_open(op, bits, &operands, mode);
        Some([if is_extended { self.with_leading_digit(value) } else { value }, self.or(is_malformed, is_open)])
    }

    /// The lanes of an operation that only moves bits about.
    fn rearrange(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Vec<NodeId>> {
        let count = lane_count(ty);
        Some(match (op, operands) {
            (ZipLow | ZipHigh | Shuffle | Slide | PickBytes, _) if ty.bits() > Int::MAX_BITS => return None,
            (Bitcast, [a]) if a.ty.bits() == ty.bits() && ty.bits() <= Int::MAX_BITS => {
                let whole = self.pack(a);
                self.unpack(whole, ty).lanes
            }
            (Splat, [a]) => a.lanes.repeat(count),
            (Extractelement, [a, index]) => vec![self.pick(&a.lanes, index.lanes[0])],
            (Insertelement, [a, new, index]) if new.ty == a.ty.element() => {
                let replace = |(lane, &old)| {
                    let is_this = self.with_number(IcmpEq, index.lanes[0], lane);
                    self.select(is_this, new.lanes[0], old)
                };
                (0..).zip(&a.lanes).map(replace).collect()
            }
            (ZipLow | ZipHigh, [a, b]) => {
                let pairs = a.lanes.iter().zip(&b.lanes).skip(if op == ZipLow { 0 } else { count / 2 });
                pairs.flat_map(|(&a, &b)| [a, b]).take(count).collect()
            }
            (UnzipEven | UnzipOdd, [a, b]) => {
                a.lanes.iter().chain(&b.lanes).skip((op == UnzipOdd).into()).step_by(2).copied().collect()
            }
            (Shuffle, [a, b, mask]) if a.ty == b.ty && 4 * count as u32 <= mask.ty.element_bits() => {
                let both = [&a.lanes[..], &b.lanes].concat();
                let pick = |lane| {
                    let index = self.slice(mask.lanes[0], 4 * lane, 4);
                    self.pick(&both, index)
                };
                (0..count as u32).map(pick).collect()
            }
            (Slide, [low, high, start]) if low.ty == ty && high.ty == ty => {
                let bytes = self.resize(Zext, start.lanes[0], ty.bits());
                let operands = [self.pack(high), self.pack(low), self.with_number(Shl, bytes, 3)];
                let whole = self.int(Fshr, ty.bits(), &operands);
                self.unpack(whole, ty).lanes
            }
            (BlendLanes, [a, b, bits]) if a.ty == b.ty && count as u32 <= bits.ty.element_bits() => {
                let choose = |(lane, (&a, &b))| {
                    let is_second = self.slice(bits.lanes[0], lane, 1);
                    self.select(is_second, b, a)
                };
                (0..).zip(a.lanes.iter().zip(&b.lanes)).map(choose).collect()
            }
            (BlendBytes, [mask, chosen, other]) if operands.iter().all(|each| each.ty == ty) => {
                let choose = |lane: usize| {
                    let is_chosen = self.sign(mask.lanes[lane]);
                    self.select(is_chosen, chosen.lanes[lane], other.lanes[lane])
                };
                (0..count).map(choose).collect()
            }
            (PickBytes, [table, indices]) if table.ty == Type::V16I8 && indices.ty == table.ty => {
                let table = self.pack(table);
                let zero = self.constant(u8::BITS, 0);
                let look_up = |&index: &NodeId| {
                    let place = self.slice(index, 0, count.ilog2());
                    let place = self.resize(Zext, place, Type::V16I8.bits());
                    let start = self.with_number(Shl, place, 3);
                    let shifted = self.binary(Lshr, table, start);
                    let byte = self.slice(shifted, 0, u8::BITS);
                    let is_cleared = self.sign(index);
                    self.select(is_cleared, zero, byte)
                };
                indices.lanes.iter().map(look_up).collect()
            }
            (SignBits, [a]) if a.lanes.len() as u32 <= ty.element_bits() => {
                let lanes = a.lanes.iter().map(|&lane| self.sign(lane)).collect();
                let signs = self.pack(&Value { ty, lanes });
                vec![self.resize(Zext, signs, ty.element_bits())]
            }
            _ => return None,
        })
    }

    /// The lane at an index, or the first if there is none.
    fn pick(&mut self, lanes: &[NodeId], index: NodeId) -> NodeId {
        (1..).zip(&lanes[1..]).fold(lanes[0], |other, (number, &lane)| {
            let is_this = self.with_number(IcmpEq, index, number);
            self.select(is_this, lane, other)
        })
    }

    fn scalar(&mut self, op: Op, bits: u32, operands: &[NodeId], mode: Option<NodeId>) -> Option<NodeId> {
        let ones: Vec<_> = operands.iter().map(|&operand| Int::new(self.bits(operand), 1)).collect();
        if evaluate(op, bits, &ones) != Err(NoValue::IllTyped) {
            return Some(self.int(op, bits, operands));
        }
        let for_lanes = [LanesShl, LanesLshr, LanesAshr, LanesEq, LanesSgt, LanesUgt, LanesOeq, LanesOlt, LanesOle];
        let for_scalars = [Shl, Lshr, Ashr, IcmpEq, IcmpSgt, IcmpUgt, FcmpOeq, FcmpOlt, FcmpOle];
        if let Some(index) = for_lanes.iter().position(|&each| each == op) {
            let op = for_scalars[index];
            let right = self.resize(Zext, *operands.get(1)?, bits);
            let result = self.scalar(op, if op.is_test() { 1 } else { bits }, &[operands[0], right], mode)?;
            return Some(self.resize(Sext, result, bits));
        }
        let from = self.bits(*operands.first()?);
        let is_uniform = operands.iter().all(|&operand| self.bits(operand) == from);
        match *operands {
            _ if !is_uniform => None,
            [a, b] if (FcmpOeq..=FcmpUno).contains(&op) && bits == 1 => self.compare_floats(op, a, b),
            [a] if matches!(op, Sitofp | Uitofp) => {
                let op = if op == Sitofp { FloatOp::FromSigned } else { FloatOp::FromUnsigned };
                Format::of(bits).map(|_| self.float(op, bits, mode, Rounding::NearestEven, &[a]))
            }
            _ if matches!(op, Fneg | Fabs | Copysign) && from == bits => self.on_sign(op, operands),
            _ if Format::of(from).is_none() => None,
            [a] if matches!(op, Fptosi | Fptoui) => {
                let op = if op == Fptosi { FloatOp::ToSigned } else { FloatOp::ToUnsigned };
                Some(self.float(op, bits, mode, Rounding::TowardZero, &[a]))
            }
            [a] if matches!(op, Fpext | Fptrunc) => {
                Format::of(bits).map(|_| self.float(FloatOp::Convert, bits, mode, Rounding::NearestEven, &[a]))
            }
            _ if from == bits => self.on_floats(op, operands, mode),
            _ => None,
        }
    }

    fn float(&mut self, op: FloatOp, bits: u32, mode: Option<NodeId>, usual: Rounding, operands: &[NodeId]) -> NodeId {
        let mode = mode.unwrap_or_else(|| self.constant(Rounding::BITS, usual as i128));
        self.add(Node::new(Kind::Float(op), bits, &[&[mode], operands].concat()))
    }

    fn on_sign(&mut self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        let bits = self.bits(operands[0]);
        let sign = 1 << (bits - 1);
        Some(match (op, operands) {
            _ if bits != EXTENDED_BITS && Format::of(bits).is_none() => return None,
            (Fneg, &[a]) => self.with_number(Xor, a, sign),
            (Fabs, &[a]) => self.with_number(And, a, !sign),
            (Copysign, &[a, b]) => {
                let magnitude = self.slice(a, 0, bits - 1);
                let sign = self.sign(b);
                self.join(sign, magnitude)
            }
            _ => return None,
        })
    }

    /// An operation whose operands and result have one format.
    fn on_floats(&mut self, op: Op, operands: &[NodeId], mode: Option<NodeId>) -> Option<NodeId> {
        let bits = self.bits(operands[0]);
        let round = |this: &mut Self, mode, usual| this.float(FloatOp::Round, bits, mode, usual, operands);
        let compute =
            |this: &mut Self, op, operands: &[NodeId]| this.float(op, bits, mode, Rounding::NearestEven, operands);
        Some(match (op, operands) {
            (Floor, [_]) => round(self, None, Rounding::Down),
            (Ceil, [_]) => round(self, None, Rounding::Up),
            (Ftrunc, [_]) => round(self, None, Rounding::TowardZero),
            (Round, [_]) => round(self, None, Rounding::NearestAway),
            (Roundeven, [_]) => round(self, None, Rounding::NearestEven),
            (Rint | Nearbyint, [_]) => round(self, mode, Rounding::NearestEven),
            (Fadd, [_, _]) => compute(self, FloatOp::Add, operands),
            (Fsub, &[a, b]) => {
                let negated = self.on_sign(Fneg, &[b])?;
                compute(self, FloatOp::Add, &[a, negated])
            }
            (Fmul, [_, _]) => compute(self, FloatOp::Mul, operands),
            (Fdiv, [_, _]) => compute(self, FloatOp::Div, operands),
            (Sqrt, [_]) => compute(self, FloatOp::Sqrt, operands),
            (Fma | Fmuladd, [_, _, _]) if bits <= MAX_FUSED_BITS => compute(self, FloatOp::Fma, operands),
            (Fmuladd, &[a, b, c]) => {
                let product = compute(self, FloatOp::Mul, &[a, b]);
                compute(self, FloatOp::Add, &[product, c])
            }
            (Minnum | Maxnum | Minimum | Maximum, &[a, b]) => self.extreme(op, a, b)?,
            _ => return None,
        })
    }

    fn sign(&mut self, a: NodeId) -> NodeId {
        self.slice(a, self.bits(a) - 1, 1)
    }

    pub fn is_nan(&mut self, a: NodeId) -> Option<NodeId> {
        let a = self.without_leading_digit(a);
        let format = Format::of(self.bits(a))?;
        let magnitude = self.slice(a, 0, self.bits(a) - 1);
        Some(self.with_number(IcmpUgt, magnitude, format.infinity() as i128))
    }

    pub fn is_signalling(&mut self, a: NodeId) -> Option<NodeId> {
        let a = self.without_leading_digit(a);
        let is_nan = self.is_nan(a)?;
        let is_quiet = self.slice(a, Format::of(self.bits(a))?.fraction - 1, 1);
        let is_loud = self.not(is_quiet);
        Some(self.and(is_nan, is_loud))
    }

    /// An integer that is in the order of the floats, with -0 below +0.
    fn rank(&mut self, a: NodeId) -> NodeId {
        let is_negative = self.sign(a);
        let flipped = self.with_number(Xor, a, (u128::MAX >> (129 - self.bits(a))) as i128);
        self.select(is_negative, flipped, a)
    }

    fn compare_floats(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let unordered = [FcmpUne, FcmpUeq, FcmpUge, FcmpUgt, FcmpUle, FcmpUlt, FcmpUno];
        let ordered = [FcmpOeq, FcmpOne, FcmpOlt, FcmpOle, FcmpOgt, FcmpOge, FcmpOrd];
        if let Some(index) = unordered.iter().position(|&each| each == op) {
            let opposite = self.compare_floats(ordered[index], a, b)?;
            return Some(self.not(opposite));
        }
        let nans = [self.is_nan(a)?, self.is_nan(b)?];
        let is_unordered = self.or(nans[0], nans[1]);
        let is_ordered = self.not(is_unordered);
        let on_ranks = [IcmpEq, IcmpNe, IcmpSlt, IcmpSle, IcmpSgt, IcmpSge];
        let Some((_, test)) = ordered.into_iter().zip(on_ranks).find(|pair| pair.0 == op) else {
            return Some(is_ordered);
        };
        let ranks = [a, b].map(|each| {
            let magnitude = self.slice(each, 0, self.bits(each) - 1);
            let is_zero = self.with_number(IcmpEq, magnitude, 0);
            let zero = self.constant(self.bits(each), 0);
            let rank = self.rank(each);
            self.select(is_zero, zero, rank)
        });
        let holds = self.binary(test, ranks[0], ranks[1]);
        Some(self.and(is_ordered, holds))
    }

    /// The lesser or the greater of two floats, of which -0 is below +0.
    fn extreme(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let nan = self.constant(self.bits(a), Format::of(self.bits(a))?.nan() as i128);
        let ranks = [self.rank(a), self.rank(b)];
        let nans = [self.is_nan(a)?, self.is_nan(b)?];
        let first_wins =
            self.binary(if matches!(op, Minnum | Minimum) { IcmpSlt } else { IcmpSgt }, ranks[0], ranks[1]);
        let number = self.select(first_wins, a, b);
        let skips_nans = matches!(op, Minnum | Maxnum);
        let without_second = self.select(nans[1], if skips_nans { a } else { nan }, number);
        let without_first = self.select(nans[1], nan, if skips_nans { b } else { nan });
        Some(self.select(nans[0], without_first, without_second))
    }

    /// Whether the IR promises no value for an operation that has a meaning.
    fn is_open(&mut self, op: Op, bits: u32, operands: &[NodeId], mode: Option<NodeId>) -> NodeId {
        match (op, operands) {
            (Shl | Lshr | Ashr, &[_, count]) => self.with_number(IcmpUge, count, bits.into()),
            (LanesShl | LanesLshr | LanesAshr, &[_, count]) => self.with_number(IcmpUge, count, bits.into()),
            (Udiv | Urem, &[_, b]) => self.with_number(IcmpEq, b, 0),
            (Sdiv | Srem, &[a, b]) => {
                let is_zero = self.with_number(IcmpEq, b, 0);
                let is_least = self.with_number(IcmpEq, a, 1 << (bits - 1));
                let negates = self.with_number(IcmpEq, b, -1);
                let overflows = self.and(is_least, negates);
                self.or(is_zero, overflows)
            }
            (Fptosi | Fptoui, &[a]) => {
                let fits = self.fits(a, bits, op == Fptosi, mode).expect("the operation has a meaning");
                self.not(fits)
            }
            _ => self.truth(false),
        }
    }

    /// Whether an integer of so many bits holds a float, once that is rounded.
    fn fits(&mut self, a: NodeId, bits: u32, is_signed: bool, mode: Option<NodeId>) -> Option<NodeId> {
        let from = self.bits(a);
        let format = Format::of(from)?;
        let whole = self.float(FloatOp::Round, from, mode, Rounding::TowardZero, &[a]);
        let above = format.power_of_two(bits - u32::from(is_signed));
        let least = if is_signed { format.sign() | above.min(format.infinity() - 1) } else { 0 };
        let [above, least] = [above, least].map(|limit| self.constant(from, limit as i128));
        let tests = [(FcmpOlt, whole, above), (FcmpOge, whole, least), (FcmpOrd, a, a)];
        tests.into_iter().try_fold(self.truth(true), |all, (op, a, b)| {
            let holds = self.compare_floats(op, a, b)?;
            Some(self.and(all, holds))
        })
    }
}
