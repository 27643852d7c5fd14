//! Integers, floats and vectors. Rust's own arithmetic says what they must give.

use tablesmith::builder::Type::*;
use tablesmith::builder::{Binary, Compare, Convert, Function, Type, Unary, Value};

use crate::suite::{Result, Suite, with};

const PAIRS: [[i64; 2]; 4] =
    [[3, 5], [-0x1234_5678_9abc_def1, 0x7fed_cba9_f765_c3a1], [-1, i64::MIN + 0x7f], [0x70_7000_7070, 0x60_6000_6060]];

fn rows(result: impl Fn(i64, i64) -> i64) -> [[i64; 3]; 4] {
    PAIRS.map(|[a, b]| [a, b, result(a, b)])
}

/// What an operation gives for operands of so many bits, as a number whose low bits count.
fn reference(op: Binary, bits: u32, a: i64, b: i64) -> i64 {
    let [a, b] = [a, b].map(|value| i128::from(value << (64 - bits) >> (64 - bits)));
    let greatest = (1 << bits) - 1;
    let [x, y] = [a & greatest, b & greatest];
    let signed = |value: i128| value.clamp(-1 << (bits - 1), greatest >> 1);
    let result = match op {
        Binary::Add => a + b,
        Binary::Mul => a * b,
        Binary::Smin => a.min(b),
        Binary::Smulh => (a * b) >> bits,
        Binary::Umulh => ((x as u128 * y as u128) >> bits) as i128,
        Binary::SaddSat => signed(a + b),
        Binary::SsubSat => signed(a - b),
        Binary::UaddSat => (x + y).min(greatest),
        Binary::UsubSat => (x - y).max(0),
        _ => unreachable!("{op:?} is not tested here"),
    };
    (result & greatest) as i64
}

pub fn integers(suite: &mut Suite) -> Result {
    use Binary::*;
    for (ty, bits) in [(I8, 8), (I16, 16), (I32, 32), (I64, 64)] {
        for op in [Smulh, Umulh, SaddSat, UaddSat, SsubSat, UsubSat] {
            suite.case(&format!("{op:?}{bits}"), &rows(|a, b| reference(op, bits, a, b)), |f, a, b| {
                let a = f.convert(Convert::Trunc, a, ty)?;
                let b = f.convert(Convert::Trunc, b, ty)?;
                let result = f.binary(op, a, b)?;
                f.convert(Convert::Zext, result, I64)
            })?;
        }
        for (op, whole) in [(Unary::Bswap, u64::swap_bytes as fn(_) -> _), (Unary::Bitreverse, u64::reverse_bits)] {
            let expected = rows(|a, _| (whole(a as u64) >> (64 - bits)) as i64);
            suite.case(&format!("{op:?}{bits}"), &expected, |f, a, _| {
                let a = f.convert(Convert::Trunc, a, ty)?;
                let result = f.unary(op, a)?;
                f.convert(Convert::Zext, result, I64)
            })?;
        }
    }
    Ok(())
}

pub fn wide_integers(suite: &mut Suite) -> Result {
    const LARGE: i128 = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3211;
    let fold = |value: i128| (value >> 64) as i64 ^ value as i64;
    let quotient = |a: i64, b: i64| fold((i128::from(a) * i128::from(b)).wrapping_add(LARGE) / -7);
    let high =
        |a: i64, _| fold((i128::from(a) * (LARGE >> 64) + ((i128::from(a) * i128::from(LARGE as u64)) >> 64)) >> 64);
    for (name, expected) in [("quotient", rows(quotient)), ("high", rows(high))] {
        suite.case(name, &expected, |f, a, b| {
            let a = f.convert(Convert::Sext, a, I128)?;
            let b = f.convert(Convert::Sext, b, I128)?;
            let large = f.wide_constant(LARGE);
            let result = if name == "high" {
                f.binary(Binary::Smulh, a, large)?
            } else {
                let product = f.binary(Binary::Mul, a, b)?;
                let sum = f.binary(Binary::Add, product, large)?;
                let divisor = f.wide_constant(-7);
                f.divide_or_trap(Binary::Sdiv, sum, divisor, 1, 2)?
            };
            let half = f.constant(I128, 64);
            let upper = f.binary(Binary::Lshr, result, half)?;
            let both = f.binary(Binary::Xor, upper, result)?;
            f.convert(Convert::Trunc, both, I64)
        })?;
    }
    Ok(())
}

fn float_case(
    suite: &mut Suite,
    name: &str,
    rows: &[[f64; 3]],
    body: impl FnOnce(&mut Function<'_>, Value, Value) -> Result<Value>,
) -> Result {
    let rows: Vec<_> = rows.iter().map(|row| row.map(|value| value.to_bits() as i64)).collect();
    suite.case(name, &rows, |f, a, b| {
        let a = f.convert(Convert::Bitcast, a, F64)?;
        let b = f.convert(Convert::Bitcast, b, F64)?;
        let result = body(f, a, b)?;
        f.convert(Convert::Bitcast, result, I64)
    })
}

pub fn floats(suite: &mut Suite) -> Result {
    const NAN: f64 = f64::NAN;
    // Rounding the product first would give 0.
    let small = f64::EPSILON;
    let unrounded = [[1.0 + small, 1.0 - small, -small * small]];
    float_case(suite, "fma", &unrounded, |f, a, b| {
        let minus_one = f.constant(F64, (-1_f64).to_bits() as i64);
        f.fma(a, b, minus_one)
    })?;
    float_case(suite, "fma_of_lanes", &unrounded, |f, a, b| {
        let minus_one = f.constant(F64x2, (-1_f64).to_bits() as i64);
        let left = f.vector(F64x2, &[b, a])?;
        let right = f.splat(F64x2, b)?;
        let result = f.fma(left, right, minus_one)?;
        f.extract_lane(result, 1)
    })?;
    for (op, rows) in [
        (Binary::Minnum, [[1.0, 2.0, 1.0], [NAN, 2.0, 2.0]]),
        (Binary::Maxnum, [[1.0, 2.0, 2.0], [1.0, NAN, 1.0]]),
        (Binary::Minimum, [[1.0, 2.0, 1.0], [0.0, -0.0, -0.0]]),
        (Binary::Maximum, [[1.0, 2.0, 2.0], [-0.0, 0.0, 0.0]]),
    ] {
        float_case(suite, &format!("{op:?}"), &rows, |f, a, b| f.binary(op, a, b))?;
    }
    for (op, [first, second]) in
        [(Unary::Ftrunc, [2.0, -3.0]), (Unary::Round, [3.0, -4.0]), (Unary::Roundeven, [2.0, -4.0])]
    {
        float_case(suite, &format!("{op:?}"), &[[2.5, 0.0, first], [-3.5, 0.0, second]], |f, a, _| f.unary(op, a))?;
    }
    for (test, [same, less, unordered]) in
        [(Compare::One, [0.0, 1.0, 0.0]), (Compare::Ord, [1.0, 1.0, 0.0]), (Compare::Ueq, [1.0, 0.0, 1.0])]
    {
        let rows = [[1.0, 1.0, same], [1.0, 2.0, less], [NAN, 2.0, unordered]];
        float_case(suite, &format!("{test:?}"), &rows, |f, a, b| {
            let holds = f.compare(test, a, b)?;
            f.convert(Convert::Uitofp, holds, F64)
        })?;
    }
    float_case(suite, "float_lanes", &[[1.5, -2.75, -4.0], [10.25, 3.0, 13.0]], |f, a, b| {
        let first = f.vector(F64x2, &[a, b])?;
        let second = f.binary(Binary::Fadd, first, first)?;
        let singles = f.narrow(first, second)?;
        let integers = f.convert(Convert::Fptosi, singles, I32x4)?;
        let singles = f.convert(Convert::Sitofp, integers, F32x4)?;
        let [low, high] = f.widen(Convert::Fpext, singles)?;
        let is_less = f.compare(Compare::Olt, high, low)?;
        let least = f.select(is_less, high, low)?;
        let [a, b] = [f.extract_lane(least, 0)?, f.extract_lane(least, 1)?];
        f.binary(Binary::Fadd, a, b)
    })
}

/// A type of vector, the type of its lanes, and their bits.
type Shape = (Type, Type, u32);

const SHAPES: [Shape; 4] = [(I8x16, I8, 8), (I16x8, I16, 16), (I32x4, I32, 32), (I64x2, I64, 64)];

/// The lanes of the vector that [`spread`] makes, with their signs.
fn lanes(bits: u32, seed: i64) -> Vec<i64> {
    (0..128 / bits).map(|lane| seed.rotate_right(5 * lane) << (64 - bits) >> (64 - bits)).collect()
}

fn spread(f: &mut Function<'_>, (ty, element, bits): Shape, seed: Value) -> Result<Value> {
    let lanes = (0..128 / bits).map(|lane| {
        let turned = with(f, Binary::Rotr, seed, (5 * lane % 64).into())?;
        f.convert(Convert::Trunc, turned, element)
    });
    let lanes = lanes.collect::<Result<Vec<_>>>()?;
    f.vector(ty, &lanes)
}

/// What [`gather`] makes of some lanes.
fn digest(bits: u32, lanes: impl IntoIterator<Item = i64>) -> i64 {
    lanes.into_iter().fold(0, |sum, lane| sum.rotate_left(7) ^ (lane << (64 - bits) >> (64 - bits)))
}

fn gather(f: &mut Function<'_>, bits: u32, vector: Value) -> Result<Value> {
    (0..128 / bits).try_fold(f.constant(I64, 0), |sum, lane| {
        let lane = f.extract_lane(vector, lane)?;
        let lane = f.convert(Convert::Sext, lane, I64)?;
        let turned = with(f, Binary::Rotl, sum, 7)?;
        f.binary(Binary::Xor, turned, lane)
    })
}

/// A case of two vectors, whose result has lanes of `result_bits`.
fn vector_case(
    suite: &mut Suite,
    name: &str,
    (shape, result_bits): (Shape, u32),
    expected: impl Fn(Vec<i64>, Vec<i64>) -> Vec<i64>,
    body: impl FnOnce(&mut Function<'_>, Value, Value) -> Result<Value>,
) -> Result {
    let (ty, _, bits) = shape;
    let rows = rows(|a, b| digest(result_bits, expected(lanes(bits, a), lanes(bits, b))));
    suite.case(&format!("{name}_{ty:?}"), &rows, |f, a, b| {
        let a = spread(f, shape, a)?;
        let b = spread(f, shape, b)?;
        let result = body(f, a, b)?;
        gather(f, result_bits, result)
    })
}

pub fn vectors(suite: &mut Suite) -> Result {
    for shape @ (ty, element, bits) in SHAPES {
        let same = (shape, bits);
        let count = 128 / bits;
        let each = |op| move |a: Vec<_>, b| a.into_iter().zip(b).map(|(a, b)| reference(op, bits, a, b)).collect();
        for op in [Binary::Add, Binary::Mul, Binary::Umulh, Binary::SaddSat] {
            vector_case(suite, &format!("{op:?}"), same, each(op), |f, a, b| f.binary(op, a, b))?;
        }
        vector_case(suite, "least", same, each(Binary::Smin), |f, a, b| {
            let is_less = f.compare(Compare::Slt, a, b)?;
            f.select(is_less, a, b)
        })?;
        let by_sign = |a: Vec<i64>, b: Vec<_>| a.into_iter().zip(b).map(|(a, b)| if a < 0 { b } else { -3 }).collect();
        vector_case(suite, "by_sign", same, by_sign, |f, a, b| {
            let other = f.constant(ty, -3);
            f.select(a, b, other)
        })?;
        let picks: Vec<_> = (0..count).map(|lane| (3 * lane + 3) % (2 * count)).collect();
        let picked = |a, b| {
            picks.iter().map(|&pick| [&a, &b].into_iter().flatten().copied().nth(pick as usize).unwrap()).collect()
        };
        vector_case(suite, "shuffle", same, picked, |f, a, b| f.shuffle(a, b, &picks))?;
        let inserted = |a: Vec<i64>, b: Vec<i64>| (0..count).map(|lane| if lane == 1 { b[0] } else { a[1] }).collect();
        vector_case(suite, "insert", same, inserted, |f, a, b| {
            let [a, b] = [f.extract_lane(a, 1)?, f.extract_lane(b, 0)?];
            let all = f.splat(ty, a)?;
            f.insert_lane(all, 1, b)
        })?;
        let signs = rows(|a, _| lanes(bits, a).iter().rev().fold(0, |sum, &lane| 2 * sum + i64::from(lane < 0)));
        suite.case(&format!("signs_{ty:?}"), &signs, |f, a, _| {
            let a = spread(f, shape, a)?;
            let signs = f.sign_bits(a)?;
            f.convert(Convert::Zext, signs, I64)
        })?;
        if element != I8 {
            vector_case(suite, "narrow", (shape, bits / 2), |a, b| [a, b].concat(), |f, a, b| f.narrow(a, b))?;
        }
        if element != I64 {
            let half = count as usize / 2;
            let sums = |a: Vec<i64>, b: Vec<i64>| {
                (0..half).map(|lane| a[lane] + (b[half + lane] & ((1 << bits) - 1))).collect()
            };
            vector_case(suite, "widen", (shape, 2 * bits), sums, |f, a, b| {
                let [low, _] = f.widen(Convert::Sext, a)?;
                let [_, high] = f.widen(Convert::Zext, b)?;
                f.binary(Binary::Add, low, high)
            })?;
        }
    }
    Ok(())
}
