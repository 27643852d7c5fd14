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

    /// The reverse of [`Self::place`]: those bits of a word, where they are in the number.
    #[inline]
    pub fn extract(self, word: u64) -> u64 {
        let Self(from, length, to) = self;
        (word >> to & u64::MAX >> (64 - length)) << from
    }
}

/// Where the value of a relocation counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The value is an address.
    Zero,
    /// The start of the word that it patches.
    Place,
    /// So many bytes past that, which its addend does not show.
    Ahead(u8),
    /// The end of the instruction. Encoding one turns that into an addend from the place.
    InstructionEnd,
    /// The page of the place, to that of the target. A page has so many bits of address.
    Page(u8),
}

/// The place of a modifier among those of the assembly language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModifierId(pub u8);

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
    /// How assembly marks a symbol to ask for it.
    pub modifier: Option<ModifierId>,
    /// The relocations that fill in the same field for other modifiers.
    pub kin: &'a [&'a Self],
    /// Its value is the distance to the symbol itself, and to no table's entry for it.
    pub is_plain_distance: bool,
    pub is_thread_local: bool,
}

impl Relocation<'_> {
    /// What a generated table leaves unsaid about a relocation.
    pub const PLAIN: Self = Self {
        name: "",
        elf_type: 0,
        origin: Origin::Place,
        bias: 0,
        patch: None,
        modifier: None,
        kin: &[],
        is_plain_distance: false,
        is_thread_local: false,
    };

    /// The relocation of its field for a symbol with this modifier, or with none.
    pub fn for_modifier(&self, modifier: Option<ModifierId>) -> Option<&Self> {
        std::iter::once(self).chain(self.kin.iter().copied()).find(|each| each.modifier == modifier)
    }

    /// Its value, for a word at address `place` that refers to `target`, addend included.
    pub fn value(&self, target: i64, place: i64) -> i64 {
        match self.origin {
            Origin::Zero => target,
            Origin::Place | Origin::InstructionEnd => target.wrapping_sub(place),
            Origin::Ahead(bytes) => target.wrapping_sub(place).wrapping_sub(bytes.into()),
            Origin::Page(bits) => (target >> bits).wrapping_sub(place >> bits) << bits,
        }
    }

    /// Whether its bits hold all of a signed value.
    pub fn holds(&self, value: i64) -> bool {
        let all_bits = self.patch.iter().flat_map(|patch| patch.bits);
        let held = all_bits.fold(0, |held, bits| held | bits.extract(u64::MAX));
        let spare = held.leading_zeros() % 64;
        held != 0 && (value & held as i64) << spare >> spare == value
    }

    /// Puts a value in the word that `bytes` starts with. It does nothing without a `patch`.
    pub fn apply(&self, value: i64, bytes: &mut [u8]) {
        let Some(patch) = &self.patch else { return };
        let word = patch.bits.iter().fold(patch.fixed, |word, bits| word | bits.place(value));
        let size = bytes.len().min(patch.size.into());
        patch.order.merge(&mut bytes[..size], word);
    }
}
