//! The types of values.

use std::fmt;

/// An integer, a float or a vector. Pointers are integers, and aggregates are taken apart.
///
/// The types that registers can hold are small numbers, which index tables. Any other is packed as
/// its lanes, whether it is a float, and its bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Type(u32);

/// A layout has the bits of an element, then this flag, then the number of lanes (zero for a scalar).
const FLOAT: u32 = 1 << 16;
const LANE: u32 = 1 << 17;
/// Marks a type that is its own layout, and keeps its index past the end of every table.
const PACKED: u32 = 1 << 31;

/// Each line is a type's constant, its index, its name in the prelude, and its layout.
macro_rules! named_types {
    ($($(#[$doc:meta])* $constant:ident = $index:literal, $name:literal, $layout:expr;)*) => {
        impl Type {
            $($(#[$doc])* pub const $constant: Self = Self($index);)*
            const NAMES: &[&str] = &[$($name),*];
            const LAYOUTS: [u32; Self::NAMED] = [$($layout),*];
        }
    };
}

named_types! {
    VOID = 0, "void", 0;
    I1 = 1, "i1", 1;
    I8 = 2, "i8", 8;
    I16 = 3, "i16", 16;
    I32 = 4, "i32", 32;
    I64 = 5, "i64", 64;
    I128 = 6, "i128", 128;
    F16 = 7, "f16", FLOAT + 16;
    F32 = 8, "f32", FLOAT + 32;
    F64 = 9, "f64", FLOAT + 64;
    F80 = 10, "f80", FLOAT + 80;
    F128 = 11, "f128", FLOAT + 128;
    V16I8 = 12, "v16i8", 16 * LANE + 8;
    V8I16 = 13, "v8i16", 8 * LANE + 16;
    V4I32 = 14, "v4i32", 4 * LANE + 32;
    V2I64 = 15, "v2i64", 2 * LANE + 64;
    V4F32 = 16, "v4f32", 4 * LANE + FLOAT + 32;
    V2F64 = 17, "v2f64", 2 * LANE + FLOAT + 64;
    V32I8 = 18, "v32i8", 32 * LANE + 8;
    V16I16 = 19, "v16i16", 16 * LANE + 16;
    V8I32 = 20, "v8i32", 8 * LANE + 32;
    V4I64 = 21, "v4i64", 4 * LANE + 64;
    V8F32 = 22, "v8f32", 8 * LANE + FLOAT + 32;
    V4F64 = 23, "v4f64", 4 * LANE + FLOAT + 64;
    /// Stands for every integer that has no constant here. No value has it, and it has no bits.
    ANY_INT = 24, "iN", 0;
    /// In a pattern, the block that a branch leads to.
    BLOCK = 25, "block", 0;
}

/// Types as descriptions see them.
impl Type {
    /// How many types have a name in the prelude. They have the lowest indices.
    pub const NAMED: usize = Self::NAMES.len();

    pub fn all_named() -> impl Iterator<Item = Self> + Clone {
        (0..Self::NAMED as u32).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all_named().find(|ty| ty.name() == name)
    }

    /// Its name in the prelude, which it must have. `Display` gives that in LLVM IR.
    pub fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }

    /// Whether it is `void`, or a type that a register class may list.
    #[inline]
    pub const fn is_simple(self) -> bool {
        self.index() < Self::SIMPLE
    }

    /// Itself, or `iN` if it is an integer without a name.
    #[inline]
    pub fn or_any_int(self) -> Self {
        if !self.is_simple() && self.is_int() { Self::ANY_INT } else { self }
    }

    /// The least and the greatest constant, in the form that [`Self::normalize`] gives.
    pub fn range(self) -> (i64, i64) {
        let least = i64::MIN >> (64 - self.element_bits().clamp(1, 64));
        if self == Self::I1 { (0, 1) } else { (least, !least) }
    }
}

impl Type {
    /// How many types index the tables of a target.
    pub const SIMPLE: usize = Self::ANY_INT.index();
    /// The widest integer of the input. Expansions may double it.
    pub const MAX_BITS: u32 = 1 << 12;
    pub const MAX_LANES: u32 = 1 << 12;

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
        if self.is_vector() { self.with_lanes(None) } else { self }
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
        (1..FLOAT).contains(&self.layout()) || self == Self::ANY_INT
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

    /// A constant of at most 64 bits, with its sign: `true` is -1.
    #[inline]
    pub fn signed(self, value: i64) -> i64 {
        if self.element_bits() == 1 { -(value & 1) } else { self.normalize(value) }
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
            (None, false, 0) => f.write_str(self.name()),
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
