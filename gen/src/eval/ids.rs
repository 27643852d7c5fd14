//! The numbers by which the store knows names, values and records.

use crate::layers::Layer;

/// An interned text. It may be private to a layer, and is then unlike the same text elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ValueId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RecordId(pub(super) u32);

pub(crate) type Values = smallvec::SmallVec<[ValueId; 8]>;
/// Four take no more room than a `Vec`.
pub(crate) type Classes = smallvec::SmallVec<[RecordId; 4]>;

impl RecordId {
    pub fn number(self) -> u32 {
        self.0
    }
}

impl Symbol {
    /// The bits that number its text, which the limit on memory keeps within these. The rest tell its layer.
    const TEXT_BITS: u32 = 30;

    /// A symbol of the same text, which no other layer's variable or field can be mistaken for.
    pub fn private_to(self, layer: Layer) -> Self {
        Self(self.plain().0 | (layer as u32 + 1) << Self::TEXT_BITS)
    }

    /// The symbol that its text has in the source.
    pub fn plain(self) -> Self {
        Self(self.0 & ((1 << Self::TEXT_BITS) - 1))
    }

    pub fn is_private(self) -> bool {
        self != self.plain()
    }
}

/// The store makes these values first.
impl ValueId {
    pub const UNSET: Self = Self(0);

    pub fn bit(set: bool) -> Self {
        Self(1 + u32::from(set))
    }
}
