//! The value of a constant that is one number or one address.

use crate::ir::module::GlobalId;
use smallvec::{SmallVec, smallvec};

/// The bits of a number, least significant first.
pub(super) type Words = SmallVec<[u64; 2]>;

/// A number, plus the address of one symbol, less that of another.
#[derive(Clone)]
pub(super) struct Scalar {
    /// Enough for its type.
    pub words: Words,
    pub plus: Option<GlobalId>,
    pub minus: Option<GlobalId>,
    /// `plus` is a `dso_local_equivalent`: any function that does the same will do.
    pub is_equivalent: bool,
    /// The exclusive or of these two is added as well. Sanitizers make such constants of addresses, and only code can
    /// work them out.
    pub mixed: Option<Box<[Scalar; 2]>>,
    /// It is `undef` or `poison`, and its number is 0.
    pub is_undefined: bool,
}

impl Scalar {
    pub fn number(words: Words) -> Self {
        Self { words, plus: None, minus: None, is_equivalent: false, mixed: None, is_undefined: false }
    }

    pub fn undefined(zero: Words) -> Self {
        Self { is_undefined: true, ..Self::number(zero) }
    }

    pub fn address(global: GlobalId) -> Self {
        Self { plus: Some(global), ..Self::number(smallvec![0]) }
    }

    pub fn has_symbols(&self) -> bool {
        self.plus.is_some() || self.minus.is_some() || self.mixed.is_some()
    }
}

/// The lanes of a vector, or a scalar as one lane.
pub(super) type Lanes = SmallVec<[Scalar; 1]>;
