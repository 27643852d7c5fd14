//! Inputs at which instructions tend to go wrong.

use crate::bits::{Bits, join, lanes, mask};
use crate::float;
use fastrand::Rng;
use tablesmith_backend::tables::Type;

const fn power(bit: u32) -> f64 {
    (1u128 << bit) as f64
}

/// Ties of rounding, exact roots, and both sides of the limits of conversions. What is listed twice is drawn more often.
#[rustfmt::skip]
const FLOATS: [f64; 22] = [
    0.0, 0.0, 0.5, 1.0, 1.0, 1.5, 2.0, 2.5, 4.0, 9.0, 255.0, 32767.75, f64::INFINITY, f64::NAN, f64::NAN,
    power(31) - 1.0, power(31), power(32) - 256.0, power(32), power(63) - 1024.0, power(63), power(64) * 0.75,
];

/// Mostly at or next to a power of two, where carries and signs change.
pub fn integer(bits: u32, rng: &mut Rng) -> u128 {
    let near = |value: u128, rng: &mut Rng| value.wrapping_add(rng.u128(0..3)).wrapping_sub(1);
    match rng.u8(0..10) {
        0 | 1 => near(0, rng),
        2 => near(1 << (bits - 1), rng),
        3 => near(1 << (rng.choice([7, 8, 15, 16, 31, 32, 63, 64]).unwrap_or(0) % bits), rng),
        4 => near(1 << rng.u32(0..bits), rng),
        5 => near(1 << rng.u32(0..bits), rng).wrapping_neg(),
        6 => rng.u128(0..bits.into()),
        7 => rng.u128(..) & mask(rng.u32(1..=bits)),
        _ => rng.u128(..),
    }
}

fn real(ty: Type, rng: &mut Rng) -> u128 {
    let magnitude = match rng.u8(0..10) {
        0..5 => rng.choice(FLOATS).map(|value| float::from_host(ty, value)),
        5 => rng.choice(float::extremes(ty)),
        6 => Some(float::from_host(ty, f64::from(rng.u8(..)) / 4.0)),
        // A quotient fills all the digits, however many the type has.
        _ => {
            let dividend = rng.f64() * f64::from(rng.choice([1, 100, 30_000, u32::MAX]).unwrap_or(1));
            float::apply("fdiv", ty, &[dividend, 0.7].map(|value| (ty, float::from_host(ty, value))))
        }
    };
    magnitude.unwrap_or(0) | u128::from(rng.u8(0..3) == 0) << (ty.bits() - 1)
}

/// A value of a type. Often it is at or next to one of `others`, as comparisons need.
pub fn draw(ty: Type, others: &[Bits], rng: &mut Rng) -> u128 {
    let element = ty.element();
    let bits = ty.element_bits();
    let is_alike = |other: &&Bits| other.0.element() == element || !other.0.is_float() && !ty.is_float();
    let alike: Vec<_> = others.iter().filter(is_alike).collect();
    let model: Option<Vec<_>> = rng.choice(alike).filter(|_| rng.u8(0..3) == 0).map(|&other| lanes(other).collect());
    // A shift is defined only if the count of every lane is small.
    let is_count = ty.is_vector() && rng.u8(0..4) == 0;
    let lane = |lane: usize| match model.as_ref().map(|model| model[lane % model.len()]) {
        Some(same) if rng.bool() => same,
        _ if ty.is_float() => real(element, rng),
        Some(near) => rng.choice([near.wrapping_add(1), near.wrapping_sub(1), !near, near.wrapping_neg()]).unwrap_or(0),
        None if is_count => rng.u128(0..bits.into()),
        None => integer(bits, rng),
    };
    join(ty, (0..).map(lane))
}

/// A value for people.
pub fn show(value: Bits) -> String {
    let element = value.0.element();
    let lane = |bits: u128| match element.is_float() {
        true => format!("{bits:#x} ({:e})", float::to_host((element, bits))),
        false => format!("{bits:#x}"),
    };
    format!("{} {}", value.0, lanes(value).map(lane).collect::<Vec<_>>().join(" "))
}
