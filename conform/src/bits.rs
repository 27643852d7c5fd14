//! Values of up to 128 bits, and their lanes. With the type of a wider vector, they are each of its halves.

use tablesmith_backend::tables::{ByteOrder, Type};

/// A type, and the bits of a value. A vector has its first lane lowest.
pub type Bits = (Type, u128);

/// The type of the halves of a vector that has too many bits for one value.
pub fn half_of(ty: Type) -> Option<Type> {
    (ty.is_vector() && ty.bits() > u128::BITS).then(|| ty.with_lanes(ty.lanes().map(|lanes| lanes / 2)))
}

/// How many lanes of a type one value holds.
pub fn held_lanes(ty: Type) -> u32 {
    half_of(ty).unwrap_or(ty).lanes().unwrap_or(1)
}

/// So many low bits.
pub fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

/// The low bits of a value, in two's complement.
pub fn signed(bits: u32, value: u128) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// The lanes of a vector, or a scalar alone.
pub fn lanes((ty, value): Bits) -> impl Iterator<Item = u128> {
    let bits = ty.element_bits();
    (0..held_lanes(ty)).map(move |lane| value >> (lane * bits) & mask(bits))
}

/// A value from as many of these lanes as it has.
pub fn join(ty: Type, lanes: impl IntoIterator<Item = u128>) -> u128 {
    let bits = ty.element_bits();
    (0..held_lanes(ty)).zip(lanes).fold(0, |all, (lane, value)| all | (value & mask(bits)) << (lane * bits))
}

/// The number that has the same bytes in memory as a value, or the reverse.
pub fn as_number(value: Bits, order: ByteOrder) -> u128 {
    let mut lanes: Vec<_> = lanes(value).collect();
    order.reorder(&mut lanes);
    join(value.0, lanes)
}

/// A value with this in every lane.
pub fn splat(ty: Type, lane: u128) -> u128 {
    join(ty, std::iter::repeat(lane))
}

/// The bits of an operand, or 0 for an operation that has fewer.
pub fn operand(operands: &[Bits], index: usize) -> u128 {
    operands.get(index).map_or(0, |(_, bits)| *bits)
}
