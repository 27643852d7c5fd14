//! An interpreter of the core IR, which shares no code with the engines that it judges.

use crate::bits::{Bits, as_number, half_of, held_lanes, join, lanes, mask, operand, signed, splat};
use crate::float;
use std::sync::Arc;
use tablesmith_backend::tables::{ByteOrder, Type};

/// The constant of a `shuffle` names the source of each lane in so many bits, the first lane lowest.
pub const PICK_BITS: u32 = 4;
pub const PICK_MASK: u32 = (1 << PICK_BITS) - 1;

/// What a value of a test must be, in terms of the test's inputs.
#[derive(Clone)]
pub enum Expr {
    Const(Type, u128),
    Input(Type, usize),
    Op(Type, &'static str, Arc<[Expr]>),
}

impl Expr {
    /// A wide vector is always a constant or the `join_halves` of two others, so none is ever evaluated.
    pub fn op(ty: Type, op: &'static str, operands: impl IntoIterator<Item = Expr>) -> Self {
        let operands: Arc<[_]> = operands.into_iter().collect();
        match (half_of(ty), operands.first().and_then(Self::halves)) {
            (Some(half), _) if op != "join_halves" => {
                Self::op(ty, "join_halves", [0, 1].map(|index| Self::half_of_result(half, op, &operands, index)))
            }
            (None, Some(halves)) => Self::of_halves(ty, op, halves),
            _ => Self::Op(ty, op, operands),
        }
    }

    /// Its low and its high half, if it is a wide vector.
    pub fn halves(&self) -> Option<[Self; 2]> {
        match self {
            Self::Op(_, "join_halves", halves) => Some([0, 1].map(|index| halves[index].clone())),
            Self::Const(ty, bits) => half_of(*ty).map(|half| [0, 1].map(|_| Self::Const(half, *bits))),
            _ => None,
        }
    }

    fn half_of_result(half: Type, op: &'static str, operands: &[Self], index: usize) -> Self {
        let first_lane = Self::Const(Type::I32, index as u128 * u128::from(held_lanes(half)));
        let own = |operand: &Self| operand.halves().map_or_else(|| operand.clone(), |halves| halves[index].clone());
        let mut halves: Vec<_> = operands.iter().map(own).collect();
        match op {
            "blend_lanes" => halves[2] = Self::op(Type::I32, "lshr", [operands[2].clone(), first_lane]),
            "pick_lanes" => drop(halves.splice(..1, operands[0].halves().into_iter().flatten())),
            _ if converts_low(op).is_some() => halves.push(first_lane),
            _ => {}
        }
        Self::op(half, op, halves)
    }

    /// An operation that makes something narrower of a wide vector.
    fn of_halves(ty: Type, op: &'static str, [low, high]: [Self; 2]) -> Self {
        let count = Self::Const(Type::I32, held_lanes(low.ty()).into());
        let of = |half: Self| Self::op(ty, op, [half]);
        match op {
            "low_half" => low,
            "high_half" => high,
            "sign_bits" => Self::op(ty, "or", [of(low), Self::op(ty, "shl", [of(high), count])]),
            _ => Self::op(ty, "first_halves", [of(low), of(high)]),
        }
    }

    pub fn ty(&self) -> Type {
        let (Self::Const(ty, _) | Self::Input(ty, _) | Self::Op(ty, ..)) = self;
        *ty
    }

    /// Its bits, unless the IR leaves them open for these inputs.
    pub fn evaluate(&self, inputs: &[u128], order: ByteOrder) -> Option<u128> {
        let (ty, op, operands) = match self {
            Self::Const(_, value) => return Some(*value),
            Self::Input(_, index) => return Some(inputs[*index]),
            Self::Op(ty, op, operands) => (*ty, *op, operands),
        };
        let value = |operand: &Self| {
            let value = (operand.ty(), operand.evaluate(inputs, order)?);
            // Arithmetic may give any NaN, and these would show which.
            let is_open = matches!(op, "bitcast" | "copysign") && operand.is_arithmetic() && float::has_nan(value);
            (!is_open).then_some(value)
        };
        apply(op, ty, &operands.iter().map(value).collect::<Option<Vec<_>>>()?, order)
    }

    /// Whether it computes a float, rather than moving bits about.
    pub fn is_arithmetic(&self) -> bool {
        match self {
            Self::Op(_, "select" | "fneg" | "fabs" | "copysign", operands) => operands.iter().any(Self::is_arithmetic),
            Self::Op(ty, op, _) => ty.is_float() && *op != "bitcast" && !op.starts_with("lanes_"),
            _ => false,
        }
    }
}

/// The conversion that an operation does to the first lanes of a vector, if it is such.
pub fn converts_low(op: &'static str) -> Option<&'static str> {
    op.strip_suffix("_low").filter(|&stem| stem != "zip" && long_product(op).is_none())
}

/// If an operation multiplies half the lanes of two vectors: how it extends them, and which half they are.
pub fn long_product(op: &str) -> Option<(&'static str, u32)> {
    let (sign, half) = op.split_once("mul_")?;
    Some((if sign == "s" { "sext" } else { "zext" }, ["low", "high"].iter().position(|&each| each == half)? as u32))
}

/// What such a conversion takes the lanes of a vector for.
pub fn converted_from(conversion: &str, ty: Type) -> Type {
    if conversion == "fpext" && !ty.is_float() { Type::F16 } else { ty.element() }
}

/// The lane of two joined vectors that each lane of a permutation takes, if the operation is one. In a wide vector,
/// lanes stay in their half.
pub fn picks(op: &str, ty: Type, constant: u128) -> Option<Vec<u32>> {
    let all = ty.lanes()?;
    let count = held_lanes(ty);
    let pick = |place: u32| {
        let lane = place % count;
        let pick = match op {
            "zip_low" => lane / 2 + lane % 2 * count,
            "zip_high" => lane / 2 + lane % 2 * count + count / 2,
            "unzip_even" => 2 * lane,
            "unzip_odd" => 2 * lane + 1,
            "first_halves" => lane + lane / (count / 2) * (count / 2),
            "slide" => lane + constant as u32,
            "blend_lanes" => lane + (constant >> place) as u32 % 2 * count,
            "shuffle" => (constant >> (PICK_BITS * lane)) as u32 & PICK_MASK,
            _ => return None,
        };
        Some(pick / count * all + place - lane + pick % count)
    };
    (0..all).map(pick).collect()
}

/// An operation on whole values. Most work lane by lane.
fn apply(op: &'static str, ty: Type, operands: &[Bits], order: ByteOrder) -> Option<u128> {
    let value = |index: usize| operand(operands, index);
    let split: Vec<Vec<_>> = operands.iter().map(|&operand| lanes(operand).collect()).collect();
    Some(match op {
        "bitcast" => as_number((ty, as_number(operands[0], order)), order),
        "select" => value(if value(0) != 0 { 1 } else { 2 }),
        "splat" => splat(ty, value(0)),
        "extractelement" => *split[0].get(value(1) as usize)?,
        "insertelement" => {
            let mut lanes = split[0].clone();
            *lanes.get_mut(value(2) as usize)? = value(1);
            join(ty, lanes)
        }
        _ if let Some(picks) = picks(op, ty, value(2)) => {
            let both = split[..2].concat();
            let lanes = picks.into_iter().map(|lane| both.get(lane as usize).copied());
            join(ty, lanes.collect::<Option<Vec<_>>>()?)
        }
        "blend_bytes" => value(0) & value(1) | !value(0) & value(2),
        "pick_bytes" | "pick_lanes" => {
            let (indices, tables) = split.split_last()?;
            let table = tables.concat();
            join(ty, indices.iter().map(|&index| table.get(index as usize).copied().unwrap_or(0)))
        }
        "sign_bits" => {
            let top = operands[0].0.element_bits() - 1;
            split[0].iter().rfold(0, |bits, lane| bits << 1 | lane >> top)
        }
        _ if let Some((extend, half)) = long_product(op) => {
            let extended = |lane: u128| integer(extend, &[(operands[0].0.element(), lane)]);
            let pairs = split[0].iter().zip(&split[1]).skip((half * ty.lanes()?) as usize).take(ty.lanes()? as usize);
            let products = pairs.map(|(&a, &b)| Some(extended(a)?.wrapping_mul(extended(b)?)));
            join(ty, products.collect::<Option<Vec<_>>>()?)
        }
        // A second operand says from which lane on.
        _ if let Some(each) = converts_low(op) => {
            let convert = |&lane: &u128| scalar(each, ty.element(), &[(converted_from(each, operands[0].0), lane)]);
            let lanes = split[0].iter().skip(value(1) as usize).take(held_lanes(ty) as usize);
            join(ty, lanes.map(convert).collect::<Option<Vec<_>>>()?)
        }
        _ => {
            let lane = |lane: usize| {
                // A scalar operand of a vector operation serves every lane.
                let of = |(operand, lanes): (&Bits, &Vec<u128>)| (operand.0.element(), lanes[lane % lanes.len()]);
                scalar(op, ty.element(), &operands.iter().zip(&split).map(of).collect::<Vec<_>>())
            };
            join(ty, (0..ty.lanes().unwrap_or(1) as usize).map(lane).collect::<Option<Vec<_>>>()?)
        }
    })
}

fn scalar(op: &str, ty: Type, operands: &[Bits]) -> Option<u128> {
    let from = operands.first()?.0;
    match op.strip_prefix("lanes_") {
        Some(shift @ ("shl" | "lshr" | "ashr")) => integer(shift, operands),
        Some(test) => {
            let test = format!("{}cmp_{test}", if from.is_float() { 'f' } else { 'i' });
            scalar(&test, Type::I1, operands).map(u128::wrapping_neg)
        }
        None if from.is_float() || ty.is_float() => float::apply(op, ty, operands),
        None => integer(op, operands),
    }
}

/// The result, with anything above its width.
fn integer(op: &str, operands: &[Bits]) -> Option<u128> {
    let bits = operands[0].0.bits();
    let a = operand(operands, 0);
    let b = operand(operands, 1);
    let c = operand(operands, 2);
    // The same as signed numbers, and the greatest of those.
    let x = signed(bits, a);
    let y = signed(bits, b);
    let most = mask(bits - 1) as i128;
    let count = || (b < bits.into()).then_some(b as u32);
    let funnel = |high: u128, low: u128, left: u32| high.unbounded_shl(left) | low.unbounded_shr(bits - left);
    let modulo = |count: u128| (count % u128::from(bits)) as u32;
    let fits = |result: &i128| (!most..=most).contains(result);
    let overflows = |result: Option<i128>| result.filter(fits).is_none().into();
    let carries = |result: Option<u128>| result.is_none_or(|result| result > mask(bits)).into();
    Some(match op {
        "add" => a.wrapping_add(b),
        "sub" => a.wrapping_sub(b),
        "mul" => a.wrapping_mul(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "udiv" => a.checked_div(b)?,
        "urem" => a.checked_rem(b)?,
        "sdiv" => x.checked_div(y).filter(fits)? as u128,
        "srem" => x.checked_div(y).filter(fits).map(|_| x % y)? as u128,
        "umulh" => (a * b) >> bits,
        "smulh" => ((x * y) >> bits) as u128,
        "shl" => a << count()?,
        "lshr" => a >> count()?,
        "ashr" => (x >> count()?) as u128,
        "rotl" => funnel(a, a, modulo(b)),
        "rotr" => funnel(a, a, bits - modulo(b)),
        "fshl" => funnel(a, b, modulo(c)),
        "fshr" => funnel(a, b, bits - modulo(c)),
        "smin" => x.min(y) as u128,
        "smax" => x.max(y) as u128,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "abs" => x.unsigned_abs(),
        "sadd_sat" => x.saturating_add(y).clamp(!most, most) as u128,
        "ssub_sat" => x.saturating_sub(y).clamp(!most, most) as u128,
        "uadd_sat" => a.saturating_add(b).min(mask(bits)),
        "usub_sat" => a.saturating_sub(b),
        "scmp" => x.cmp(&y) as i128 as u128,
        "ucmp" => a.cmp(&b) as i128 as u128,
        "ctpop" => a.count_ones().into(),
        "ctlz" => (a.leading_zeros() - (128 - bits)).into(),
        "cttz" => a.trailing_zeros().min(bits).into(),
        "bswap" => a.swap_bytes() >> (128 - bits),
        "bitreverse" => a.reverse_bits() >> (128 - bits),
        "saddo" => overflows(x.checked_add(y)),
        "ssubo" => overflows(x.checked_sub(y)),
        "smulo" => overflows(x.checked_mul(y)),
        "uaddo" => carries(a.checked_add(b)),
        "usubo" => carries(a.checked_sub(b)),
        "umulo" => carries(a.checked_mul(b)),
        "icmp_eq" => (a == b).into(),
        "icmp_ne" => (a != b).into(),
        "icmp_slt" => (x < y).into(),
        "icmp_sle" => (x <= y).into(),
        "icmp_sgt" => (x > y).into(),
        "icmp_sge" => (x >= y).into(),
        "icmp_ult" => (a < b).into(),
        "icmp_ule" => (a <= b).into(),
        "icmp_ugt" => (a > b).into(),
        "icmp_uge" => (a >= b).into(),
        "zext" | "trunc" => a,
        "sext" => x as u128,
        // The first operand, where its bits under the second are clear. Other inputs are not tried.
        "aligned" => (a & b == 0).then_some(a)?,
        _ => return None,
    })
}
