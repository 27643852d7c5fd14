//! The types of values.

use std::fmt;

/// An integer, a float or a vector. Pointers are integers, and aggregates are taken apart.
///
/// The types that registers can hold are small numbers, which index tables. Any other is packed as
/// its lanes, whether it is a float, and its bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Type(u32);

const FLOAT: u32 = 1 << 16;
const LANE: u32 = 1 << 17;
const PACKED: u32 = 1 << 31;

macro_rules! simple_types {
    ($($name:ident = $index:literal: $layout:expr,)*) => {
        impl Type {
            $(pub const $name: Self = Self($index);)*
            pub const SIMPLE: usize = [$($index),*].len();
            const LAYOUTS: [u32; Self::SIMPLE] = [$($layout),*];
        }
    };
}

simple_types! {
    VOID = 0: 0, I1 = 1: 1, I8 = 2: 8, I16 = 3: 16, I32 = 4: 32, I64 = 5: 64, I128 = 6: 128,
    F16 = 7: FLOAT | 16, F32 = 8: FLOAT | 32, F64 = 9: FLOAT | 64, F80 = 10: FLOAT | 80, F128 = 11: FLOAT | 128,
    V16I8 = 12: 16 * LANE + 8, V8I16 = 13: 8 * LANE + 16, V4I32 = 14: 4 * LANE + 32, V2I64 = 15: 2 * LANE + 64,
    V4F32 = 16: 4 * LANE + FLOAT + 32, V2F64 = 17: 2 * LANE + FLOAT + 64,
}

impl Type {
    /// The widest integer of the input. Expansions may double it.
    pub const MAX_BITS: u32 = 1 << 12;
    pub const MAX_LANES: u32 = 1 << 12;

    /// Stands for all integers that have no constant here.
    #[doc(hidden)]
    pub const ODD: Self = Self(PACKED | 3);

    #[doc(hidden)]
    pub fn or_odd(self) -> Self {
        if self.index() >= Self::SIMPLE && self.is_int() { Self::ODD } else { self }
    }

    fn from_layout(layout: u32) -> Self {
        Self(Self::LAYOUTS.iter().position(|&simple| simple == layout).map_or(layout | PACKED, |index| index as u32))
    }

    #[inline]
    fn layout(self) -> u32 {
        Self::LAYOUTS.get(self.index()).map_or(self.0 & !PACKED, |&layout| layout)
    }

    /// Its place in tables of `SIMPLE` types, or a number past their end.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub fn int(bits: u32) -> Self {
        Self::from_layout(bits)
    }

    /// A vector of this type's elements, or for `None` one element.
    pub fn with_lanes(self, lanes: Option<u32>) -> Self {
        Self::from_layout(self.layout() % LANE + lanes.unwrap_or(0) * LANE)
    }

    pub fn element(self) -> Self {
        self.with_lanes(None)
    }

    #[inline]
    pub fn lanes(self) -> Option<u32> {
        Some(self.layout() / LANE).filter(|&lanes| lanes != 0)
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    /// Whether it is a float or a vector of them.
    #[inline]
    pub fn is_float(self) -> bool {
        self.layout() & FLOAT != 0
    }

    /// Whether it is one integer.
    #[inline]
    pub fn is_int(self) -> bool {
        (1..FLOAT).contains(&self.layout())
    }

    #[inline]
    pub fn element_bits(self) -> u32 {
        self.layout() % FLOAT
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.element_bits() * self.lanes().unwrap_or(1)
    }

    /// How many bytes a store of it writes.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer with as many bits.
    pub fn as_int(self) -> Self {
        Self::int(self.bits())
    }

    /// A constant of at most 64 bits as the IR keeps it: sign-extended, but `true` is 1.
    #[inline]
    pub fn normalize(self, value: i64) -> i64 {
        match self.element_bits() {
            1 => value & 1,
            bits @ 2..64 => value << (64 - bits) >> (64 - bits),
            _ => value,
        }
    }

    /// A constant of at most 64 bits, without its sign.
    #[inline]
    pub fn unsigned(self, value: i64) -> u64 {
        value as u64 & u64::MAX >> (64 - self.element_bits().clamp(1, 64))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes(), self.is_float(), self.element_bits()) {
            (Some(lanes), ..) => write!(f, "<{lanes} x {}>", self.element()),
            (None, false, 0) => f.write_str("void"),
            (None, false, bits) => write!(f, "i{bits}"),
            (None, true, 16) => f.write_str("half"),
            (None, true, 32) => f.write_str("float"),
            (None, true, 64) => f.write_str("double"),
            (None, true, 80) => f.write_str("x86_fp80"),
            (None, true, _) => f.write_str("fp128"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
