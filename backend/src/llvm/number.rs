//! The digits of integers of any width, and of floats.

use super::lexer::{Lexer, WORD_DIGITS, lossy, small_number};
use super::scalar::Words;
use super::types::Ty;
use crate::error::Result;
use crate::ir::Type;
use smallvec::smallvec;

pub(super) fn zero(ty: Type) -> Words {
    smallvec![0; ty.bits().div_ceil(64) as usize]
}

/// Reads a decimal integer. One that is too large for its words wraps.
pub(super) fn integer(lex: &mut Lexer<'_>, ty: Type) -> Result<Words> {
    let start = *lex;
    let word = lex.word();
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    // No integer has more digits than bits.
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) || digits.len() > Type::MAX_BITS as usize {
        return Err(start.expected("an integer"));
    }
    let mut words = zero(ty);
    for chunk in digits.chunks(WORD_DIGITS) {
        multiply_add(&mut words, 10u64.pow(chunk.len() as u32), small_number(chunk).unwrap_or(0));
    }
    if word.starts_with(b"-") {
        for word in &mut words {
            *word = !*word;
        }
        multiply_add(&mut words, 1, 1);
    }
    Ok(words)
}

/// Reads an integer after `u0x` or `s0x`. In the latter, the highest bit that is set is the sign.
pub(super) fn hexadecimal(lex: &mut Lexer<'_>, ty: Type) -> Result<Words> {
    let start = *lex;
    let (prefix, digits) = lex.word().split_at("u0x".len());
    if digits.is_empty() {
        return Err(start.expected("an integer"));
    }
    let mut words = zero(ty);
    let mut length = 0u64;
    for &digit in digits {
        let digit = char::from(digit).to_digit(16).ok_or_else(|| start.expected("an integer"))?;
        multiply_add(&mut words, 16, digit.into());
        length += if length == 0 { u64::from(u32::BITS - digit.leading_zeros()) } else { 4 };
    }
    if prefix == b"s0x" && length != 0 {
        for bit in length..ty.bits().into() {
            words[bit as usize / 64] |= 1 << (bit % 64);
        }
    }
    Ok(words)
}

fn multiply_add(words: &mut [u64], factor: u64, addend: u64) {
    let mut carry = addend;
    for word in words {
        let sum = u128::from(*word) * u128::from(factor) + u128::from(carry);
        *word = sum as u64;
        carry = (sum >> 64) as u64;
    }
}

/// Reads a float: in decimal, as the bits of a double after `0x`, or as its own bits after `0x` and a letter.
pub(super) fn float(lex: &mut Lexer<'_>, ty: Ty) -> Result<Words> {
    let start = *lex;
    let rest = lex.rest();
    // It is no word, since an exponent may have a `+`.
    let length =
        rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b".+-".contains(byte)).unwrap_or(rest.len());
    let text = &*lossy(&rest[..length]);
    lex.advance(length);
    let hex = |prefix: &str| text.strip_prefix(prefix).and_then(|digits| u128::from_str_radix(digits, 16).ok());
    let double = || hex("0x").and_then(|bits| u64::try_from(bits).ok()).or_else(|| text.parse().ok().map(f64::to_bits));
    let bits = match ty {
        Ty::Bfloat(_) => hex("0xR").or_else(|| narrow(double()?, BFLOAT).map(u128::from)),
        Ty::Value(Type::F16) => hex("0xH").or_else(|| narrow(double()?, HALF).map(u128::from)),
        Ty::Value(Type::F32) => double().and_then(|bits| narrow(bits, SINGLE)).map(u128::from),
        Ty::Value(Type::F64) => double().map(u128::from),
        Ty::Value(Type::F80) => hex("0xK"),
        // The text has the low half first.
        _ => hex("0xL").map(|bits| bits.rotate_left(64)),
    };
    let name = || if let Ty::Value(ty) = ty { ty.to_string() } else { "bfloat".to_owned() };
    let bits = bits.ok_or_else(|| start.fault(format!("this is not a value of type `{}`", name())))?;
    Ok(smallvec![bits as u64, (bits >> 64) as u64])
}

/// The widths of the fields of an IEEE float.
#[derive(Clone, Copy)]
struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

const HALF: Format = Format { exponent_bits: 5, fraction_bits: 10 };
const BFLOAT: Format = Format { exponent_bits: 8, fraction_bits: 7 };
const SINGLE: Format = Format { exponent_bits: 8, fraction_bits: 23 };
const DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52 };

impl Format {
    /// The exponent of infinities and NaNs.
    fn top(self) -> i32 {
        (1 << self.exponent_bits) - 1
    }

    fn bias(self) -> i32 {
        self.top() / 2
    }
}

/// The narrower float that is exactly this double. The text spells every small float as a double.
fn narrow(double: u64, to: Format) -> Option<u64> {
    /// A shift that leaves nothing of any fraction.
    const ALL: u32 = 63;
    let leading_one = 1 << DOUBLE.fraction_bits;
    let sign = double >> 63;
    let old_exponent = (double >> DOUBLE.fraction_bits) as i32 & DOUBLE.top();
    let mut exponent = old_exponent - DOUBLE.bias() + to.bias();
    let mut fraction = double & (leading_one - 1);
    // The low bits of the fraction that find no room, which must all be zeros.
    let mut dropped = DOUBLE.fraction_bits - to.fraction_bits;
    if old_exponent == DOUBLE.top() {
        exponent = to.top();
    } else if old_exponent == 0 {
        // Of the doubles that are so small, only zero fits.
        exponent = 0;
        dropped = ALL;
    } else if exponent <= 0 {
        // It becomes subnormal, so its leading one is spelt out.
        fraction |= leading_one;
        dropped = (dropped + 1 + exponent.unsigned_abs()).min(ALL);
        exponent = 0;
    } else if exponent >= to.top() {
        return None;
    }
    let sign_and_exponent = sign << to.exponent_bits | exponent as u64;
    (fraction.trailing_zeros() >= dropped).then_some(sign_and_exponent << to.fraction_bits | fraction >> dropped)
}
