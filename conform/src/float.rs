//! Floating point for the interpreter, in software, so that the host has no say in it.

use crate::bits::{Bits, lanes, mask, operand, signed};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use std::cmp::Ordering::{Equal, Greater, Less};
use tablesmith_backend::tables::Type;

/// Evaluates an expression in which `$format` is the format of a type.
macro_rules! in_format {
    ($ty:expr, $format:ident => $value:expr) => {
        in_format!($ty, $format => $value, 16 Half, 32 Single, 64 Double, 80 X87DoubleExtended)
    };
    ($ty:expr, $format:ident => $value:expr, $($bits:literal $name:ident),*) => {
        match $ty.element_bits() {
            $($bits => { type $format = $name; $value })*
            _ => { type $format = Quad; $value }
        }
    };
}

/// Exact, since the widest format holds all others.
fn widen((ty, bits): Bits) -> Quad {
    in_format!(ty, F => F::from_bits(bits).convert(&mut false).value)
}

fn narrow(ty: Type, value: Quad) -> u128 {
    in_format!(ty, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}

/// The nearest value of a type.
pub fn from_host(ty: Type, value: f64) -> u128 {
    narrow(ty, widen((Type::F64, value.to_bits().into())))
}

pub fn to_host(value: Bits) -> f64 {
    f64::from_bits(narrow(Type::F64, widen(value)) as u64)
}

pub fn has_nan(value: Bits) -> bool {
    value.0.is_float() && lanes(value).any(|lane| widen((value.0, lane)).is_nan())
}

/// The greatest finite value, the least normal one and the least of all.
pub fn extremes(ty: Type) -> [u128; 3] {
    in_format!(ty, F => [F::largest(), F::smallest_normalized(), F::SMALLEST].map(Float::to_bits))
}

/// An operation on scalars that takes or gives a float.
pub fn apply(op: &str, ty: Type, operands: &[Bits]) -> Option<u128> {
    let (from, a) = operands[0];
    let b = operand(operands, 1);
    let c = operand(operands, 2);
    let sign = 1 << (from.bits() - 1);
    Some(match op {
        "fneg" => a ^ sign,
        "fabs" => a & !sign,
        "copysign" => a & !sign | b & sign,
        "fpext" | "fptrunc" => narrow(ty, widen((from, a))),
        "sitofp" => in_format!(ty, F => F::from_i128(signed(from.bits(), a)).value.to_bits()),
        "uitofp" => in_format!(ty, F => F::from_u128(a).value.to_bits()),
        "fptosi" | "fptoui" => {
            // At the full width, because the library cannot convert to one bit.
            let value = widen((from, a));
            let bits = ty.bits();
            let whole = if op == "fptosi" { value.to_i128(128).map(|int| int as u128) } else { value.to_u128(128) };
            let result = whole.value & mask(bits);
            let fits = whole.value == if op == "fptosi" { signed(bits, result) as u128 } else { result };
            (fits && !whole.status.contains(Status::INVALID_OP)).then_some(result)?
        }
        "exponent" => in_format!(from, F => normalized(F::from_bits(a))?.1 as u128),
        "sqrt" => square_root((from, a))?,
        _ if let Some(predicate) = op.strip_prefix("fcmp_") => compare(predicate, (from, a), b).into(),
        _ => in_format!(from, F => arithmetic::<F>(op, [a, b, c])).or_else(|| approximate(op, (from, a), b))?,
    })
}

fn compare(predicate: &str, a: Bits, b: u128) -> bool {
    match (widen(a).partial_cmp(&widen((a.0, b))), &predicate[1..]) {
        (None, _) => predicate.starts_with('u'),
        (Some(order), relation) => matches!(
            (relation, order),
            ("rd", _) | ("eq" | "le" | "ge", Equal) | ("ne" | "lt" | "le", Less) | ("ne" | "gt" | "ge", Greater)
        ),
    }
}

/// Rounding twice does no harm below `double`. Above it, only exact roots are known.
fn square_root(a: Bits) -> Option<u128> {
    let root = from_host(a.0, to_host(a).sqrt());
    let square = widen((a.0, root)) * widen((a.0, root));
    (a.0.bits() <= 64 || square.value == widen(a)).then_some(root)
}

/// The fraction and the exponent of C's `frexp`.
fn normalized<F: Float>(value: F) -> Option<(F, i32)> {
    let mut exponent = 0;
    value.is_finite().then(|| (value.frexp(&mut exponent), exponent))
}

fn underflows<F: Float>(result: StatusAnd<F>) -> bool {
    result.value.is_denormal() || result.status.contains(Status::UNDERFLOW)
}

fn arithmetic<F: Float>(op: &str, operands: [u128; 3]) -> Option<u128> {
    let [a, b, c] = operands.map(F::from_bits);
    let rounded = |way| a.round_to_integral(way).value;
    let result = match op {
        "fadd" => (a + b).value,
        "fsub" => (a - b).value,
        "fmul" => (a * b).value,
        // Zig 0.16's runtime library is wrong where this underflows, through no fault of a description.
        "fdiv" if F::BITS == Quad::BITS && underflows(a / b) => return None,
        "fdiv" => (a / b).value,
        "frem" => a.c_fmod(b).value,
        "fma" => a.mul_add(b, c).value,
        // A target may round once or twice, so only the inputs count on which both ways agree.
        "fmuladd" => {
            let fused = a.mul_add(b, c).value;
            if !fused.bitwise_eq(((a * b).value + c).value) {
                return None;
            }
            fused
        }
        // Either zero may be given.
        "minnum" | "maxnum" if a.is_zero() && b.is_zero() && !a.bitwise_eq(b) => return None,
        "minnum" => a.min(b),
        "maxnum" => a.max(b),
        "minimum" => a.minimum(b),
        "maximum" => a.maximum(b),
        "floor" => rounded(Round::TowardNegative),
        "ceil" => rounded(Round::TowardPositive),
        "ftrunc" => rounded(Round::TowardZero),
        "round" => rounded(Round::NearestTiesToAway),
        "rint" | "nearbyint" | "roundeven" => rounded(Round::NearestTiesToEven),
        "frexp" => normalized(a)?.0,
        "modf" if a.is_finite() => (a - rounded(Round::TowardZero)).value.copy_sign(a),
        "ldexp" => a.scalbn(operands[1] as i32),
        // Only so low a power does not depend on the order of the products.
        "powi" if operands[1] == 2 => (a * a).value,
        _ => return None,
    };
    Some(result.to_bits())
}

/// Libraries round these as they like, so they are tried only where the result is a small integer.
fn approximate(op: &str, a: Bits, b: u128) -> Option<u128> {
    let x = to_host(a);
    let y = to_host((a.0, b));
    let is_small = |value: f64| value.fract() == 0.0 && value.abs() <= 4.0;
    let result = match op {
        "sin" | "tan" | "asin" | "atan" | "sinh" | "tanh" if x == 0.0 => x,
        "cos" | "cosh" | "exp" if x == 0.0 => 1.0,
        "acos" | "log" | "log10" if x == 1.0 => 0.0,
        "atan2" if x == 0.0 && y > 0.0 => x,
        "exp10" if x == 0.0 => 1.0,
        "exp2" if is_small(x) => x.exp2(),
        "log2" if [1.0, 2.0, 4.0].contains(&x) => x.log2(),
        "pow" if is_small(x) && is_small(y) && y > 0.0 => x.powi(y as i32),
        _ => return None,
    };
    let is_exact = from_host(a.0, x) == a.1 && from_host(a.0, y) == b;
    is_exact.then(|| from_host(a.0, result))
}
