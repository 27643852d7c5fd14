//! The fields that labels and symbols fill in.
//!
//! The checks, the layout of a stream and the JIT all patch bytes through [`Relocation::apply`].

use crate::bytes::ByteOrder;

/// `Bits(from, length, to)` moves `length` bits of a number, from bit `from` up, to bit `to` of a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bits(pub u8, pub u8, pub u8);

impl Bits {
    #[inline]
    pub fn place(self, number: i64) -> u64 {
        let Self(from, length, to) = self;
        (number as u64 >> from & u64::MAX >> (64 - length)) << to
    }
}

/// Where the value of a relocation counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The value is an address.
    Zero,
    /// The start of the word that it patches.
    Place,
    /// The end of the instruction. Encoding one turns that into an addend from the place.
    InstructionEnd,
}

/// The word that a relocation patches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch<'a> {
    /// In bytes.
    pub size: u8,
    pub order: ByteOrder,
    pub fixed: u64,
    pub bits: &'a [Bits],
}

#[derive(Debug, PartialEq)]
pub struct Relocation<'a> {
    pub name: &'a str,
    pub elf_type: u32,
    pub origin: Origin,
    /// Added to the symbol's addend.
    pub bias: i64,
    /// `None` if the description leaves it to the linker.
    pub patch: Option<Patch<'a>>,
}

impl Relocation<'_> {
    /// Its value, for a word at address `place` that refers to `target`, addend included.
    pub fn value(&self, target: i64, place: i64) -> i64 {
        if self.origin == Origin::Zero { target } else { target.wrapping_sub(place) }
    }

    /// Puts a value in the word that `bytes` starts with. It does nothing without a `patch`.
    pub fn apply(&self, value: i64, bytes: &mut [u8]) {
        let Some(patch) = &self.patch else { return };
        let word = patch.bits.iter().fold(patch.fixed, |word, bits| word | bits.place(value));
        let size = bytes.len().min(patch.size.into());
        patch.order.merge(&mut bytes[..size], word);
    }
}
