//! What only the assembler and the disassembler need to know of an instruction.

use crate::bundle::Membership;
use crate::encoding::Piece;
use crate::syntax::Syntax;

/// A set of the language's prefixes, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefixes(pub u32);

impl Prefixes {
    pub const NONE: Self = Self(0);

    pub const fn only(index: usize) -> Self {
        Self(1 << index)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 != 0
    }
}

/// A set of the language's settings, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings(pub u32);

impl Settings {
    pub const NONE: Self = Self(0);

    /// Whether the two have a setting in common.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// Bytes may be read as it.
    pub decodes: bool,
    /// Text may be read as it.
    pub parses: bool,
    /// It stands for instructions that the description lacks, and gives only their length.
    pub is_opaque: bool,
    /// Of the instructions that the same bytes or the same text could be, the greatest is taken.
    pub preference: i8,
    /// Texts that are read but not printed.
    pub spellings: &'a [Syntax<'a>],
    /// Other first words for its texts.
    pub mnemonics: &'a [&'a str],
    /// Its texts in the other dialect, unless those follow from the usual ones.
    pub in_dialect: &'a [Syntax<'a>],
    /// The dialect's words for the size of what its address names, if other instructions of its name have others.
    pub access: &'a str,
    /// Encodings that are read but not written.
    pub other_encodings: &'a [&'a [Piece<'a>]],
    /// The prefixes that a listing may show before it.
    pub prefixes: Prefixes,
    /// Its text is read only while all of these are on, and none of `not_under`.
    pub under: Settings,
    pub not_under: Settings,
    /// If not 0, its label is that of a pool entry of so many bytes, and its text gives the entry's value.
    pub pooled: u8,
    pub membership: &'a Membership<'a>,
}

impl Reading<'_> {
    /// What a generated table leaves unsaid.
    pub const PLAIN: Self = Self {
        decodes: true,
        parses: true,
        is_opaque: false,
        preference: 0,
        spellings: &[],
        mnemonics: &[],
        in_dialect: &[],
        access: "",
        other_encodings: &[],
        prefixes: Prefixes::NONE,
        under: Settings::NONE,
        not_under: Settings::NONE,
        pooled: 0,
        membership: &Membership::PLAIN,
    };

    pub fn is_parsed_under(&self, settings: Settings) -> bool {
        settings.0 & self.under.0 == self.under.0 && !settings.meets(self.not_under)
    }
}
