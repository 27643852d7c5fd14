//! The operations on floats in SMT-LIB.
//!
//! Solvers are slow to round floats to integers in their own theory, so those operations are spelt on bits.

use super::terms::{extend, number, resized, slice};
use tablesmith_isa::meaning::float::{FloatOp, Format, Rounding};

/// A float of `bits` bits, and the rounding mode of the operation on it.
struct Operand<'t> {
    value: &'t str,
    bits: u32,
    format: Format,
    mode: &'t str,
}

impl Operand<'_> {
    fn is_negative(&self) -> String {
        format!("(= {} #b1)", slice(self.value, self.bits - 1, 1))
    }

    fn exponent(&self) -> String {
        slice(self.value, self.format.fraction, self.format.exponent)
    }

    /// The exponent that two to a power has, or that of infinity.
    fn exponent_of(&self, power: i32) -> String {
        let biased = (self.format.bias() + power).min((1 << self.format.exponent) - 1);
        number(self.format.exponent, biased as u128)
    }

    /// Whether it grows when the bits `rest` are dropped, which compare with `half`.
    fn grows(&self, is_odd: &str, rest: &str, half: &str, zero: &str) -> String {
        let is_inexact = format!("(distinct {rest} {zero})");
        let by_mode = [
            (Rounding::TowardZero, "false".to_owned()),
            (Rounding::Down, format!("(and {} {is_inexact})", self.is_negative())),
            (Rounding::Up, format!("(and (not {}) {is_inexact})", self.is_negative())),
            (Rounding::NearestAway, format!("(bvuge {rest} {half})")),
        ];
        let to_even = format!("(or (bvugt {rest} {half}) (and (= {rest} {half}) {is_odd}))");
        by_mode.into_iter().fold(to_even, |other, (mode, grows)| {
            format!("(ite (= {} {}) {grows} {other})", self.mode, number(Rounding::BITS, mode as u128))
        })
    }

    /// The nearest integer in its own format.
    fn whole(&self) -> String {
        let Self { value, bits, format, .. } = *self;
        let zero = number(bits, 0);
        let magnitude = format!("(bvand {value} {})", number(bits, format.sign() - 1));
        let sign = format!("(bvand {value} {})", number(bits, format.sign()));
        let one = number(bits, format.power_of_two(0));
        let half = number(bits, format.power_of_two(0) - (1 << format.fraction));
        let small = format!("(bvor {sign} (ite {} {one} {zero}))", self.grows("false", &magnitude, &half, &zero));

        // `unit` is the bit that stands for 1. Where that is the hidden one, the exponent is odd in its place.
        let power = resized(&format!("(bvsub {} {})", self.exponent(), self.exponent_of(0)), format.exponent, bits);
        let unit = format!("(bvlshr {} {power})", number(bits, 1 << format.fraction));
        let rest = format!("(bvand {value} (bvsub unit {}))", number(bits, 1));
        let is_odd = format!("(distinct (bvand {value} unit) {zero})");
        let grows = self.grows(&is_odd, "rest", &format!("(bvlshr unit {})", number(bits, 1)), &zero);
        let usual = format!(
            "(let ((unit {unit})) (let ((rest {rest})) (bvadd (bvxor {value} rest) (ite {grows} unit {zero}))))"
        );

        let is_whole = format!("(bvuge {} {})", self.exponent(), self.exponent_of(format.fraction as i32));
        let of_number = format!("(ite {is_whole} {value} (ite (bvult {magnitude} {one}) {small} {usual}))");
        format!("(ite {} {} {of_number})", is_nan(value, bits, format), number(bits, format.nan()))
    }

    /// The nearest integer of so many bits.
    fn integer(&self, bits: u32, is_signed: bool) -> String {
        let format = self.format;
        let whole = Operand { value: "whole", ..*self };
        // The hidden digit is shifted up to its place, and the fraction's bits then fall away.
        let room = (bits + format.fraction).max(format.exponent);
        let digits = format!("(concat #b1 {})", slice("whole", 0, format.fraction));
        let power = resized(&format!("(bvsub {} {})", whole.exponent(), whole.exponent_of(0)), format.exponent, room);
        let shifted = format!("(bvshl {} {power})", extend(false, &digits, room - format.fraction - 1));
        let magnitude = slice(&shifted, format.fraction, bits);

        let zero = number(bits, 0);
        let greatest = u128::MAX >> (u128::BITS - bits) >> u32::from(is_signed);
        let is_beyond =
            format!("(bvuge {} {})", whole.exponent(), whole.exponent_of(bits as i32 - i32::from(is_signed)));
        let positive = format!("(ite {is_beyond} {} {magnitude})", number(bits, greatest));
        let negative = match is_signed {
            true => format!("(ite {is_beyond} {} (bvneg {magnitude}))", number(bits, greatest + 1)),
            false => zero.clone(),
        };
        let is_zero = format!("(= {} {})", whole.exponent(), number(format.exponent, 0));
        let gives_zero = format!("(or {is_zero} {})", is_nan("whole", self.bits, format));
        let limited = format!("(ite {gives_zero} {zero} (ite {} {negative} {positive}))", whole.is_negative());
        format!("(let ((whole {})) {limited})", self.whole())
    }
}

pub(super) fn is_nan(value: &str, bits: u32, format: Format) -> String {
    format!("(bvugt {} {})", slice(value, 0, bits - 1), number(bits - 1, format.infinity()))
}

/// The term for an operation that is spelt on bits. Its first operand is the mode, and its second has `from` bits.
pub(super) fn on_bits(op: FloatOp, bits: u32, from: u32, operands: &[&str]) -> Option<String> {
    let operand = Operand { value: operands[1], bits: from, format: Format::of(from)?, mode: operands[0] };
    match op {
        FloatOp::Round => Some(operand.whole()),
        FloatOp::ToSigned | FloatOp::ToUnsigned => Some(operand.integer(bits, op == FloatOp::ToSigned)),
        _ => None,
    }
}

/// What says that `result` has the bits of another operation, whose first float has `from` bits.
pub(super) fn in_theory(op: FloatOp, result: &str, bits: u32, from: u32, operands: &[&str]) -> Option<String> {
    let modes = Rounding::ALL.iter().zip(["RNE", "RTZ", "RTN", "RTP", "RNA"]);
    let mode = modes.fold("RNE".to_owned(), |other, (&mode, name)| {
        format!("(ite (= {} {}) {name} {other})", operands[0], number(Rounding::BITS, mode as u128))
    });
    let sort = |bits| Format::of(bits).map(|format| format!("{} {}", format.exponent, format.fraction + 1));
    let unpacked = |value: &str, bits| Some(format!("((_ to_fp {}) {value})", sort(bits)?));
    let floats = || Some(operands[1..].iter().map(|each| unpacked(each, from)).collect::<Option<Vec<_>>>()?.join(" "));
    let name = match op {
        FloatOp::Add => "fp.add".to_owned(),
        FloatOp::Mul => "fp.mul".to_owned(),
        FloatOp::Div => "fp.div".to_owned(),
        FloatOp::Sqrt => "fp.sqrt".to_owned(),
        FloatOp::Fma => "fp.fma".to_owned(),
        FloatOp::Convert | FloatOp::FromSigned => format!("(_ to_fp {})", sort(bits)?),
        FloatOp::FromUnsigned => format!("(_ to_fp_unsigned {})", sort(bits)?),
        FloatOp::Round | FloatOp::ToSigned | FloatOp::ToUnsigned => return None,
    };
    let inputs =
        if matches!(op, FloatOp::FromSigned | FloatOp::FromUnsigned) { operands[1].to_owned() } else { floats()? };
    let own = unpacked(result, bits)?;
    let nan = number(bits, Format::of(bits)?.nan());
    Some(format!("(and (= {own} ({name} {mode} {inputs})) (=> (fp.isNaN {own}) (= {result} {nan})))"))
}
