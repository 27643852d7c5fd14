//! How a processor's instructions make up bundles, which are issued together.

use crate::register::Reg;
use crate::relocation::{Bits, Relocation};
use crate::template::Case;

/// A set of members, or of slots, has a bit for each in a byte.
pub const MAX_WORDS: usize = u8::BITS as usize;

/// A set of the sorts of instruction that rules are about, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits(pub u32);

impl Traits {
    pub const NONE: Self = Self(0);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct Bundling<'a> {
    pub open: &'a str,
    pub close: &'a str,
    /// A doubled mark that asks for an extending word, or nothing.
    pub long_mark: &'a str,
    pub most_words: u8,
    /// The bits that say a word's place, and their values.
    pub place_bits: u64,
    pub last: u64,
    pub inner: u64,
    pub marked: u64,
    /// The first that a word matches is its.
    pub issues: &'a [Issue],
    /// The traits that only so many members may have.
    pub limits: &'a [(Traits, u8)],
    pub suffixes: &'a [BundleSuffix<'a>],
    pub pairings: &'a [Pairing],
    /// The ELF types of the relocations that count from the start of the bundle.
    pub from_start: &'a [u32],
    /// The registers that several members may have as results, though not as temporaries.
    pub merged: &'a [Reg],
}

/// Where the words with some bits may be in a bundle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Issue {
    pub mask: u64,
    pub value: u64,
    /// A word with none only extends the next.
    pub slots: u8,
    pub traits: Traits,
    /// It and a member with one of these stay in the order of the text.
    pub keeps_order_with: Traits,
    /// It comes after the members with one of these.
    pub after: Traits,
    pub excludes: Traits,
    /// A compiler keeps it from the members with one of these.
    pub avoids: Traits,
    pub is_alone: bool,
}

/// Text after a bundle.
#[derive(Clone, Copy, Debug, Default)]
pub struct BundleSuffix<'a> {
    pub text: &'a str,
    /// A bit for each word that it marks.
    pub marks: u8,
    /// The members with one of these stay in the order of the text.
    pub orders: Traits,
    pub excludes: Traits,
}

/// A word that holds two halves.
#[derive(Clone, Copy, Debug)]
pub struct Pairing {
    pub mask: u64,
    pub value: u64,
    /// For each half, where the low bits of its own word go, and the other bits of that.
    pub halves: [(Bits, u64); 2],
}

/// What a bundle must know of an instruction besides its bits. Operands are given by their indices.
pub struct Membership<'a> {
    /// A register that another member writes. Its field holds how many instructions earlier that is.
    pub forwarded: Option<u8>,
    pub guard: Option<Guard>,
    /// The members that it replaces: two, or for a half one.
    pub stands_for: &'a [Case<'a>],
    /// The compiler's instructions whose work it does, under its guard and on the values of other members.
    pub acts_as: &'a [Case<'a>],
}

/// The operands that say whether an instruction does anything.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub register: u8,
    pub sense: Option<u8>,
    /// It is not 0 if another member writes the register.
    pub is_new: Option<u8>,
}

impl Membership<'_> {
    pub const PLAIN: Self = Self { forwarded: None, guard: None, stands_for: &[], acts_as: &[] };

    pub fn is_plain(&self) -> bool {
        self.forwarded.is_none() && self.guard.is_none() && self.stands_for.is_empty() && self.acts_as.is_empty()
    }
}

impl<'a> Bundling<'a> {
    pub fn issue_of(&self, word: u64) -> Option<&'a Issue> {
        self.issues.iter().find(|issue| word & issue.mask == issue.value)
    }

    pub fn pairing_of(&self, word: u64) -> Option<&'a Pairing> {
        self.pairings.iter().find(|pairing| word & pairing.mask == pairing.value)
    }

    /// A word with other bits for its place.
    #[inline]
    pub fn placed(&self, word: u64, place: u64) -> u64 {
        word & !self.place_bits | place
    }

    pub fn counts_from_start(&self, relocation: &Relocation<'_>) -> bool {
        self.from_start.contains(&relocation.elf_type)
    }
}

impl BundleSuffix<'_> {
    /// What the two say together.
    pub fn and(self, other: &Self) -> Self {
        Self {
            marks: self.marks | other.marks,
            orders: self.orders.or(other.orders),
            excludes: self.excludes.or(other.excludes),
            ..self
        }
    }
}

impl Pairing {
    /// The words of the halves.
    pub fn split(&self, word: u64) -> [u64; 2] {
        self.halves.map(|(bits, group)| group | bits.extract(word))
    }

    /// The reverse, if they are of its groups.
    #[inline]
    pub fn join(&self, halves: [u64; 2]) -> Option<u64> {
        // This much rules out most pairings.
        if self.halves[0].1 & !halves[0] | self.halves[1].1 & !halves[1] != 0 {
            return None;
        }
        let word = self.halves.iter().zip(halves).fold(self.value, |word, (own, half)| word | own.0.place(half as i64));
        (self.split(word) == halves).then_some(word)
    }
}
