use super::core::Value;
use super::float::{FloatOp, Rounding, apply};
use super::{Formula, Kind, Node, NodeId};
use crate::evaluate::Int;
use crate::op::Op::{self, *};
use crate::types::Type;

fn numbers() -> impl FnMut() -> u64 {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    }
}

fn doubles() -> Vec<f64> {
    let mut next = numbers();
    let edges = [0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 5e-324, 1e-45, 3.4e38, 2e9, 3e9, 1e19, f64::MIN_POSITIVE, f64::MAX];
    let mut all: Vec<_> = edges.into_iter().chain([f64::INFINITY, f64::NAN, 1.0 + f64::EPSILON]).collect();
    all.extend((0..12).map(|_| f64::from_bits(next())));
    all.extend((0..12).map(|_| f64::from_bits(next() >> 10 | 0x3fc0 << 48)));
    all.iter().flat_map(|&each| [each, -each]).collect()
}

fn on_doubles(op: Op, ty: Type, operands: &[f64]) -> u64 {
    let mut formula = Formula::default();
    let constant = |each: &f64| Value::scalar(Type::F64, formula.constant(64, each.to_bits().into()));
    let values: Vec<_> = operands.iter().map(constant).collect();
    let result = formula.apply(op, ty, &values, None).unwrap().value.lanes[0];
    formula.as_constant(result).unwrap().unsigned() as u64
}

#[test]
fn floats_agree_with_the_host() {
    let same = |op, operands: &[f64], expected: f64| {
        let actual = f64::from_bits(on_doubles(op, Type::F64, operands));
        let agree = actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan();
        assert!(agree, "{op:?} of {operands:?} is {actual:e}, not {expected:e}");
    };
    let all = doubles();
    for &a in &all {
        let unary = [(Sqrt, a.sqrt()), (Floor, a.floor()), (Ceil, a.ceil()), (Ftrunc, a.trunc()), (Round, a.round())];
        unary.into_iter().for_each(|(op, expected)| same(op, &[a], expected));
        same(Roundeven, &[a], a.round_ties_even());
        assert!(a.is_nan() || on_doubles(Fptrunc, Type::F32, &[a]) == (a as f32).to_bits().into(), "{a:e}");
        assert_eq!(on_doubles(Fptosi, Type::I32, &[a]) as i32, a as i32);
        assert_eq!(on_doubles(Fptoui, Type::I64, &[a]), a as u64);
        assert_eq!(on_doubles(Sitofp, Type::F64, &[a]), (a.to_bits() as i64 as f64).to_bits());
        for &b in &all {
            let binary = [(Fadd, a + b), (Fsub, a - b), (Fmul, a * b), (Fdiv, a / b), (Copysign, a.copysign(b))];
            binary.into_iter().for_each(|(op, expected)| same(op, &[a, b], expected));
            [-(a * b), all[b.to_bits() as usize % all.len()]]
                .into_iter()
                .for_each(|c| same(Fma, &[a, b, c], a.mul_add(b, c)));
            for (op, expected) in [(FcmpOeq, a == b), (FcmpOlt, a < b), (FcmpOge, a >= b), (FcmpUne, a != b)] {
                assert_eq!(on_doubles(op, Type::I1, &[a, b]), expected.into(), "{op:?} of {a} and {b}");
            }
        }
    }
}

#[test]
fn modes_and_exceptions() {
    let run = |op, mode: Rounding, operands: [f32; 2]| {
        let operands = operands.map(|each| Int::new(32, each.to_bits().into()));
        let outcome = apply(op, 32, Int::new(Rounding::BITS, mode as u128), &operands);
        (f32::from_bits(outcome.bits as u32), outcome.exceptions)
    };
    assert_eq!(run(FloatOp::Add, Rounding::Up, [1.0, 1e-30]), (1.0 + f32::EPSILON, 0b00001));
    assert_eq!(run(FloatOp::Add, Rounding::Down, [1.0, -1e-30]), (1.0 - f32::EPSILON / 2.0, 0b00001));
    assert_eq!(run(FloatOp::Mul, Rounding::TowardZero, [1e30, -1e30]), (f32::MIN, 0b00101));
    assert_eq!(run(FloatOp::Mul, Rounding::NearestEven, [1e-30, 1e-30]), (0.0, 0b00011));
    assert_eq!(run(FloatOp::Div, Rounding::NearestEven, [1.0, 0.0]), (f32::INFINITY, 0b01000));
    assert_eq!(run(FloatOp::Div, Rounding::NearestEven, [0.0, 0.0]).1, 0b10000);
    assert!(run(FloatOp::Add, Rounding::Down, [1.0, -1.0]).0.is_sign_negative());
}

/// A random node on earlier ones, of which there are some of 1, 4 and 8 bits.
fn any_node(formula: &Formula, pool: &[NodeId], next: &mut impl FnMut() -> u64) -> Node {
    let bits = [1, 4, 8][next() as usize % 3];
    let mut of = |bits| {
        let fitting: Vec<_> = pool.iter().copied().filter(|&id| formula.bits(id) == bits).collect();
        fitting[next() as usize % fitting.len()]
    };
    let [a, b, test, nibble, other, byte] = [bits, bits, 1, 4, 4, 8].map(&mut of);
    let binary = [Add, Sub, Mul, And, Or, Xor, IcmpEq, IcmpNe, IcmpSle, IcmpSgt, IcmpUlt, IcmpUge, IcmpUle, Usubo];
    match next() % 10 {
        0 => Node::new(Kind::Int(Select), bits, &[test, a, b]),
        1 => Node::new(
            Kind::Int([Zext, Sext][next() as usize % 2]),
            bits.max(4),
            &[if bits == 8 { nibble } else { test }],
        ),
        2 => Node::new(Kind::Join, 8, &[nibble, other]),
        5 if bits == 8 => Node::new(Kind::Int(Shl), 8, &[a, b]),
        3 | 4 => Node::new(Kind::Slice([0, 0, 2, 4][next() as usize % 4]), bits.min(4), &[byte]),
        _ => {
            let op = binary[next() as usize % binary.len()];
            Node::new(Kind::Int(op), if op.is_test() { 1 } else { bits }, &[a, b])
        }
    }
}

#[test]
fn simplifying_keeps_values() {
    let mut next = numbers();
    for _ in 0..2000 {
        let mut formula = Formula::default();
        let mut pool = Vec::new();
        for (index, bits) in [1, 4, 8].into_iter().enumerate() {
            pool.push(formula.input(index, bits));
            pool.push(formula.constant(bits, [0, 1, -1, 7][next() as usize % 4]));
        }
        let mut added = Vec::new();
        for _ in 0..24 {
            let node = any_node(&formula, &pool, &mut next);
            pool.push(formula.add(node));
            added.push((node, pool[pool.len() - 1]));
        }
        let mut values = Vec::new();
        for _ in 0..4 {
            formula.evaluate(&formula.needed_by(&pool), &[next(), next(), next()].map(u128::from), &mut values);
            for (node, simpler) in &added {
                assert_eq!(node.apply(|operand| values[operand.0 as usize]), values[simpler.0 as usize], "{node:?}");
            }
        }
    }
}
