//! The evaluator agrees with Rust's own integers.

use tablesmith_isa::evaluate::{Int, NoValue, evaluate};
use tablesmith_isa::op::Op::{self, *};

/// Checks every operation on one width, on all pairs of values at the edges.
macro_rules! agrees_with {
    ($test:ident, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $test() {
            const BITS: u32 = <$unsigned>::BITS;
            let int = |value: $unsigned| Int::new(BITS, value as u128);
            let patterned = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834_u128 as $unsigned;
            let low = [0, 1, 2, 3, BITS as $unsigned - 1, BITS as $unsigned, 1 << (BITS / 2), patterned];
            let top = 1 << (BITS - 1);
            let edges: Vec<$unsigned> = low.iter().flat_map(|&low| [low, !low, low ^ top, !low ^ top]).collect();
            for &a in &edges {
                let x = a as $signed;
                let unary = [
                    (Ctpop, a.count_ones() as $unsigned),
                    (Ctlz, a.leading_zeros() as $unsigned),
                    (Cttz, a.trailing_zeros() as $unsigned),
                    (Bitreverse, a.reverse_bits()),
                    (Abs, x.unsigned_abs()),
                ];
                for (op, expected) in unary {
                    check(op, &[int(a)], int(expected));
                }
                if BITS > 8 {
                    check(Bswap, &[int(a)], int(a.swap_bytes()));
                }
                check(Zext, &[int(a)], Int::new(128, a as u128));
                check(Sext, &[int(a)], Int::new(128, x as u128));
                check(Trunc, &[int(a)], Int::new(8, (a as u8).into()));
                for &b in &edges {
                    let y = b as $signed;
                    let operands = [int(a), int(b)];
                    let rotation = (b % BITS as $unsigned) as u32;
                    let total = [
                        (Add, a.wrapping_add(b)),
                        (Sub, a.wrapping_sub(b)),
                        (Mul, a.wrapping_mul(b)),
                        (Umulh, a.carrying_mul(b, 0).1),
                        (And, a & b),
                        (Or, a | b),
                        (Xor, a ^ b),
                        (Rotl, a.rotate_left(rotation)),
                        (Rotr, a.rotate_right(rotation)),
                        (Smin, x.min(y) as $unsigned),
                        (Smax, x.max(y) as $unsigned),
                        (Umin, a.min(b)),
                        (Umax, a.max(b)),
                        (SaddSat, x.saturating_add(y) as $unsigned),
                        (SsubSat, x.saturating_sub(y) as $unsigned),
                        (UaddSat, a.saturating_add(b)),
                        (UsubSat, a.saturating_sub(b)),
                        (Scmp, x.cmp(&y) as $signed as $unsigned),
                        (Ucmp, a.cmp(&b) as $signed as $unsigned),
                    ];
                    for (op, expected) in total {
                        check(op, &operands, int(expected));
                    }
                    if let Some(high) = (x as i128).checked_mul(y as i128).map(|full| full >> BITS.min(127)) {
                        check(Smulh, &operands, int(high as $unsigned));
                    }
                    let count = u32::try_from(b as u128).unwrap_or(u32::MAX);
                    let partial = [
                        (Shl, a.checked_shl(count).ok_or(NoValue::Poison)),
                        (Lshr, a.checked_shr(count).ok_or(NoValue::Poison)),
                        (Ashr, x.checked_shr(count).map(<$signed>::cast_unsigned).ok_or(NoValue::Poison)),
                        (Udiv, a.checked_div(b).ok_or(NoValue::Undefined)),
                        (Urem, a.checked_rem(b).ok_or(NoValue::Undefined)),
                        (Sdiv, x.checked_div(y).map(<$signed>::cast_unsigned).ok_or(NoValue::Undefined)),
                        (Srem, x.checked_rem(y).map(<$signed>::cast_unsigned).ok_or(NoValue::Undefined)),
                    ];
                    for (op, expected) in partial {
                        assert_eq!(evaluate(op, BITS, &operands), expected.map(int), "{op:?} of {operands:?}");
                    }
                    let tests = [
                        (IcmpEq, a == b),
                        (IcmpNe, a != b),
                        (IcmpSlt, x < y),
                        (IcmpSle, x <= y),
                        (IcmpSgt, x > y),
                        (IcmpSge, x >= y),
                        (IcmpUlt, a < b),
                        (IcmpUle, a <= b),
                        (IcmpUgt, a > b),
                        (IcmpUge, a >= b),
                        (Saddo, x.overflowing_add(y).1),
                        (Ssubo, x.overflowing_sub(y).1),
                        (Smulo, x.overflowing_mul(y).1),
                        (Uaddo, a.overflowing_add(b).1),
                        (Usubo, a.overflowing_sub(b).1),
                        (Umulo, a.overflowing_mul(b).1),
                    ];
                    for (op, expected) in tests {
                        check(op, &operands, Int::new(1, expected.into()));
                    }
                    check(Select, &[Int::new(1, 1), int(a), int(b)], int(a));
                    check(Select, &[Int::new(1, 0), int(a), int(b)], int(b));
                }
            }
        }
    };
}

agrees_with!(on_8_bits, u8, i8);
agrees_with!(on_16_bits, u16, i16);
agrees_with!(on_32_bits, u32, i32);
agrees_with!(on_64_bits, u64, i64);
agrees_with!(on_128_bits, u128, i128);

#[track_caller]
fn check(op: Op, operands: &[Int], expected: Int) {
    assert_eq!(evaluate(op, expected.bits(), operands), Ok(expected), "{op:?} of {operands:?}");
}

/// All values of the widths that Rust has no type for, against arithmetic that cannot overflow.
#[test]
fn on_odd_widths() {
    for bits in [1, 3, 5] {
        let int = |value: i128| Int::from_signed(bits, value);
        let max = (1 << (bits - 1)) - 1;
        let min = -max - 1;
        for x in min..=max {
            for y in min..=max {
                let operands = [int(x), int(y)];
                let a = x.rem_euclid(1 << bits);
                let b = y.rem_euclid(1 << bits);
                check(Smulh, &operands, int((x * y) >> bits));
                check(Umulh, &operands, int((a * b) >> bits));
                check(SaddSat, &operands, int((x + y).clamp(min, max)));
                check(SsubSat, &operands, int((x - y).clamp(min, max)));
                check(Smulo, &operands, Int::new(1, (!(min..=max).contains(&(x * y))).into()));
                check(IcmpSlt, &operands, Int::new(1, (x < y).into()));
                let joined = a << bits | b;
                for count in 0..1 << bits {
                    let operands = [int(x), int(y), int(count)];
                    let count = count % i128::from(bits);
                    check(Fshl, &operands, int(joined << count >> bits));
                    check(Fshr, &operands, int(joined >> count));
                }
            }
        }
    }
}

#[test]
fn a_signed_product_may_have_256_bits() {
    let int = |value| Int::from_signed(128, value);
    check(Smulh, &[int(i128::MIN), int(i128::MIN)], int(1 << 126));
    check(Smulh, &[int(i128::MIN), int(i128::MAX)], int(-(1 << 126)));
}

#[test]
fn what_is_ill_typed_has_no_value() {
    let byte = Int::new(8, 1);
    let half = Int::new(16, 1);
    let cases: [(Op, u32, &[Int]); 9] = [
        (Add, 8, &[byte, half]),
        (Add, 8, &[byte]),
        (Fadd, 16, &[half, half]),
        (IcmpEq, 8, &[byte, byte]),
        (Zext, 8, &[half]),
        (Zext, 129, &[half]),
        (Trunc, 16, &[byte]),
        (Bswap, 8, &[byte]),
        (Select, 8, &[byte, byte, byte]),
    ];
    for (op, bits, operands) in cases {
        assert_eq!(evaluate(op, bits, operands), Err(NoValue::IllTyped), "{op:?} of {operands:?}");
    }
}

/// What the tables claim about the order of operands holds for all values of three bits.
#[test]
fn swapping_and_dropping_the_sign_keep_the_value() {
    let values = || (0..8).map(|value| Int::new(3, value));
    for &op in Op::ALL {
        let bits = if op.is_test() { 1 } else { 3 };
        for a in values() {
            for b in values() {
                let value = evaluate(op, bits, &[a, b]);
                if op.is_commutative() {
                    assert_eq!(evaluate(op, bits, &[b, a]), value, "{op:?}");
                }
                if let Some(mirror) = op.mirrored() {
                    assert_eq!(evaluate(mirror, bits, &[b, a]), value, "{op:?}");
                }
                if a.signed() >= 0 && b.signed() >= 0 {
                    assert_eq!(evaluate(op.without_sign(), bits, &[a, b]), value, "{op:?}");
                }
            }
        }
        assert!(op.is_commutative() || !op.moves_constant_right(), "{op:?}");
    }
}
