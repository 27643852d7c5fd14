//! The integer operations in SMT-LIB.

use super::terms::{bit, extend, number, slice};
use tablesmith_isa::op::Op::{self, *};

/// An integer operation whose first operand has `from` bits.
pub(super) fn integer(op: Op, bits: u32, from: u32, operands: &[&str]) -> Option<String> {
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
    let plain = |name: &str| format!("({name} {a} {b})");
    let pick = |test: &str| format!("(ite ({test} {a} {b}) {a} {b})");
    let wide =
        |name: &str, is_signed| format!("({name} {} {})", extend(is_signed, a, from), extend(is_signed, b, from));
    let overflows = |name: &str, is_signed| {
        format!("(distinct {} {})", wide(name, is_signed), extend(is_signed, &plain(name), from))
    };
    let saturating =
        |name: &str, is_signed, limit: String| format!("(ite {} {limit} {})", overflows(name, is_signed), plain(name));
    let zero = number(bits, 0);
    let signed_limit = || {
        format!("(ite (bvslt {a} {zero}) {} {})", number(bits, 1 << (bits - 1)), number(bits, (1 << (bits - 1)) - 1))
    };
    let funnel = |name: &str, low: &str, count: &str| {
        format!(
            "({name} (concat {a} {low}) {})",
            extend(false, &format!("(bvurem {count} {})", number(bits, bits.into())), bits)
        )
    };
    let pieces = |size: u32| (0..bits / size).map(move |index| slice(a, index * size, size));
    let first_set = |places: &mut dyn Iterator<Item = (u32, u32)>| {
        places.fold(number(bits, bits.into()), |other, (place, count)| {
            format!("(ite (= {} #b1) {} {other})", slice(a, place, 1), number(bits, count.into()))
        })
    };
    let ordering = |less: &str| {
        format!("(ite (= {a} {b}) {zero} (ite ({less} {a} {b}) {} {}))", number(bits, u128::MAX), number(bits, 1))
    };
    Some(match op {
        Add | Sub | Mul | Sdiv | Udiv | Srem | Urem | And | Or | Xor | Shl | Lshr | Ashr => {
            plain(&format!("bv{}", op.name()))
        }
        Smulh | Umulh => slice(&wide("bvmul", op == Smulh), bits, bits),
        Smin => pick("bvslt"),
        Smax => pick("bvsgt"),
        Umin => pick("bvult"),
        Umax => pick("bvugt"),
        SaddSat => saturating("bvadd", true, signed_limit()),
        SsubSat => saturating("bvsub", true, signed_limit()),
        UaddSat => saturating("bvadd", false, number(bits, u128::MAX)),
        UsubSat => saturating("bvsub", false, zero.clone()),
        Saddo | Uaddo => bit(overflows("bvadd", op == Saddo)),
        Ssubo => bit(overflows("bvsub", true)),
        Smulo | Umulo => bit(overflows("bvmul", op == Smulo)),
        IcmpEq => bit(plain("=")),
        IcmpSlt => bit(plain("bvslt")),
        IcmpUlt => bit(plain("bvult")),
        Scmp => ordering("bvslt"),
        Ucmp => ordering("bvult"),
        Rotl => slice(&funnel("bvshl", a, b), bits, bits),
        Rotr => slice(&funnel("bvlshr", a, b), 0, bits),
        Fshl => slice(&funnel("bvshl", b, c), bits, bits),
        Fshr => slice(&funnel("bvlshr", b, c), 0, bits),
        Select => format!("(ite (= {a} #b1) {b} {c})"),
        Zext | Sext => extend(op == Sext, a, bits - from),
        Abs => format!("(ite (bvslt {a} {zero}) (bvneg {a}) {a})"),
        Bswap | Bitreverse => {
            pieces(if op == Bswap { 8 } else { 1 }).reduce(|high, low| format!("(concat {high} {low})"))?
        }
        Ctlz => first_set(&mut (0..bits).zip((0..bits).rev())),
        Cttz => first_set(&mut (0..bits).zip(0..bits).rev()),
        Ctpop => {
            // Sums of neighbours, as code counts them, are far easier to compare with that than one long sum is.
            let mut sums: Vec<_> = pieces(1).map(|each| extend(false, &each, bits - 1)).collect();
            while sums.len() > 1 {
                sums = sums
                    .chunks(2)
                    .map(|pair| format!("(bvadd {} {})", pair[0], pair.get(1).unwrap_or(&zero)))
                    .collect();
            }
            sums.pop()?
        }
        _ => return None,
    })
}
