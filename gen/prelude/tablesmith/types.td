//! # Types
//!
//! A type is *legal* if a register class lists it. The pointer type and all narrower integers
//! must be. The engines split, widen or soften every other type, so no pattern ever sees one.
//!
//! An integer narrower than its register may have anything in the upper bits. An `i1` is 0 or 1,
//! in whatever way the target's own patterns agree on.

/// Anything that stands for one type or several.
class Types;

/// One type. The prelude defines them all: `i1` to `i128`, `f16` to `f128`, the 128-bit
/// vectors `v16i8`, `v8i16`, `v4i32`, `v2i64`, `v4f32` and `v2f64`, and those of twice the lanes.
class ValueType<int width> : Types {
  /// Its width in bits.
  int Bits = width;
}

/// Several types, so that one pattern or expansion serves them all.
///
///     def upto32 : TypeSet<[i8, i16, i32]>;
class TypeSet<list<Types> members> : Types {
  /// The types, or other sets.
  list<Types> Members = members;
}

/// The integer type of pointers, as `Target.Pointer` gives it.
def iptr : Types;
/// Any integer of a width that has no name here. Only expansions can see it.
def iN : Types;
/// The type of an operation that gives no value.
def void : Types;

// `cargo xtask reference` writes what follows from isa/src/types.rs and type_set.rs.
def i1 : ValueType<1>;
def i8 : ValueType<8>;
def i16 : ValueType<16>;
def i32 : ValueType<32>;
def i64 : ValueType<64>;
def i128 : ValueType<128>;
def f16 : ValueType<16>;
def f32 : ValueType<32>;
def f64 : ValueType<64>;
def f80 : ValueType<80>;
def f128 : ValueType<128>;
def v16i8 : ValueType<128>;
def v8i16 : ValueType<128>;
def v4i32 : ValueType<128>;
def v2i64 : ValueType<128>;
def v4f32 : ValueType<128>;
def v2f64 : ValueType<128>;
def v32i8 : ValueType<256>;
def v16i16 : ValueType<256>;
def v8i32 : ValueType<256>;
def v4i64 : ValueType<256>;
def v8f32 : ValueType<256>;
def v4f64 : ValueType<256>;

/// `i8` and `i16`.
def narrow : TypeSet<[i8, i16]>;
/// The integers that one or two registers of any target can hold: `i8` to `i64`.
def integer : TypeSet<[narrow, i32, i64]>;
/// Every integer, of any width.
def anyint : TypeSet<[i1, integer, i128, iN]>;
/// Every float.
def anyfloat : TypeSet<[f16, f32, f64, f80, f128]>;
/// The vectors of integers that have 128 bits.
def intvector : TypeSet<[v16i8, v8i16, v4i32, v2i64]>;
/// The vectors of floats that have 128 bits.
def floatvector : TypeSet<[v4f32, v2f64]>;
/// Every vector of 128 bits.
def anyvector : TypeSet<[intvector, floatvector]>;
/// Every scalar, and every vector of 128 bits.
def anytype : TypeSet<[anyint, anyfloat, anyvector]>;
/// The vectors of integers that have 256 bits.
def wideintvector : TypeSet<[v32i8, v16i16, v8i32, v4i64]>;
/// The vectors of floats that have 256 bits.
def widefloatvector : TypeSet<[v8f32, v4f64]>;
/// Every vector of 256 bits.
def widevector : TypeSet<[wideintvector, widefloatvector]>;
// End of what `cargo xtask reference` writes.
