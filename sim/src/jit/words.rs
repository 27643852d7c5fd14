//! Short ways to say to the builder what translation says often.
//!
//! A value of some bits is held in the narrowest of `I1`, `I32` and `I64` that has room, with zeros above it.

use crate::arena::Word;
use tablesmith_backend::builder::{Binary, Compare, Convert, Function, Signature, Type, Value};

pub(super) type Result<T = Value> = std::result::Result<T, tablesmith_backend::Error>;

/// The bits of the type that holds so many.
pub(super) fn room(bits: u32) -> u32 {
    if bits == 1 { 1 } else { bits.next_multiple_of(u32::BITS) }
}

/// The integer type of exactly so many bits.
pub(super) fn exact(bits: u32) -> Option<Type> {
    let types = [(1, Type::I1), (8, Type::I8), (16, Type::I16), (32, Type::I32), (64, Type::I64)];
    types.into_iter().find(|entry| entry.0 == bits).map(|entry| entry.1)
}

pub(super) fn holder(bits: u32) -> Type {
    exact(room(bits)).expect("a wider value is two words")
}

pub(super) struct Words<'m> {
    pub function: Function<'m>,
    /// The host's address of the program's address 0.
    pub origin: Value,
}

impl Words<'_> {
    pub fn number(&mut self, bits: u32, number: u64) -> Value {
        self.function.constant(holder(bits), number as i64)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Result {
        self.function.binary(op, a, b)
    }

    /// An operation on a value of some bits and a number. Its result may have bits above those.
    pub fn with(&mut self, op: Binary, bits: u32, a: Value, number: u64) -> Result {
        if number == 0 && matches!(op, Binary::Add | Binary::Sub | Binary::Shl | Binary::Lshr | Binary::Ashr) {
            return Ok(a);
        }
        let b = self.number(bits, number);
        self.binary(op, a, b)
    }

    pub fn test(&mut self, test: Compare, bits: u32, a: Value, number: u64) -> Result {
        let b = self.number(bits, number);
        self.function.compare(test, a, b)
    }

    pub fn not(&mut self, test: Value) -> Result {
        self.with(Binary::Xor, 1, test, 1)
    }

    /// Clears what its holder has above some bits.
    pub fn masked(&mut self, bits: u32, value: Value) -> Result {
        if bits == room(bits) { Ok(value) } else { self.with(Binary::And, bits, value, (1 << bits) - 1) }
    }

    /// Extends a value with zeros, or cuts it.
    pub fn resize(&mut self, value: Value, from: u32, to: u32) -> Result {
        let moved = self.function.convert(if to < from { Convert::Trunc } else { Convert::Zext }, value, holder(to))?;
        if to < from { self.masked(to, moved) } else { Ok(moved) }
    }

    /// Extends a value by its sign, over all of the holder of `to` bits.
    pub fn signed(&mut self, value: Value, from: u32, to: u32) -> Result {
        let narrow = match exact(from) {
            Some(ty) => self.function.convert(Convert::Trunc, value, ty)?,
            None => {
                let spare = (room(from) - from).into();
                let raised = self.with(Binary::Shl, from, value, spare)?;
                self.with(Binary::Ashr, from, raised, spare)?
            }
        };
        self.function.convert(Convert::Sext, narrow, holder(to))
    }

    /// A word of the arena that holds so many bits. The host is little-endian.
    pub fn load(&mut self, word: Word, bits: u32) -> Result {
        let value = self.function.load(holder(bits.max(u32::BITS)), self.origin, word.offset())?;
        self.function.convert(Convert::Trunc, value, holder(bits))
    }

    /// It may leave the upper half of the word as it is.
    pub fn store(&mut self, word: Word, bits: u32, value: Value) -> Result<()> {
        let value = self.resize(value, bits, bits.max(u32::BITS))?;
        self.function.store(value, self.origin, word.offset())
    }

    /// The host's address for an `I64` that counts units of a power of two bytes from the origin.
    pub fn indexed(&mut self, index: Value, unit: u64) -> Result {
        let offset = self.with(Binary::Shl, u64::BITS, index, unit.ilog2().into())?;
        self.binary(Binary::Add, self.origin, offset)
    }

    pub fn call(&mut self, callee: *const (), arguments: &[(Type, Value)], results: &[Type]) -> Result<Vec<Value>> {
        let callee = self.function.constant(Type::Pointer, callee.expose_provenance() as i64);
        let (types, values): (Vec<_>, Vec<_>) = arguments.iter().copied().unzip();
        self.function.call_leaf(callee, &Signature::new(&types, results), &values)
    }
}
