//! What a value waits for, in one word. A substitution that offers none of it passes the value by.

use super::ids::Symbol;
use std::ops::{BitOr, BitOrAssign};

/// A set of variables, of which several share a bit, and of three other things.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Needs(u64);

impl Needs {
    const VARIABLE_BITS: u32 = 61;

    pub const NOTHING: Self = Self(0);
    pub const VARIABLES: Self = Self((1 << Self::VARIABLE_BITS) - 1);
    /// Any substitution, whatever it is for: that cuts short an `!and` or an `!or` whose first operand is known.
    pub const ANY_PASS: Self = Self(1 << Self::VARIABLE_BITS);
    /// The final name of an anonymous record.
    pub const FINAL_NAME: Self = Self(2 << Self::VARIABLE_BITS);
    /// The records as they are by then. What needs them may come out otherwise from one time to the next.
    pub const RECORDS: Self = Self(4 << Self::VARIABLE_BITS);
    /// What the last pass offers, besides its variables.
    pub const LAST_PASS: Self = Self(!Self::VARIABLES.0);

    #[inline]
    pub fn variable(name: Symbol) -> Self {
        Self(1 << (name.0 % Self::VARIABLE_BITS))
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether each variable of its may be among those of `other`.
    #[inline(always)]
    pub fn has_variables_within(self, other: Self) -> bool {
        self.0 & !other.0 & Self::VARIABLES.0 == 0
    }
}

impl BitOr for Needs {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Needs {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
