//! What the bodies of `!foreach` and `!filter` gave for recent elements.
//!
//! Values are interned, so the records of a class mostly run the very same body, and over the same few elements.

use super::ids::ValueId;

/// The slots then take 64 KiB, and stay in the processor's cache.
const SLOT_BITS: u32 = 12;

/// One turn of a loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Turn {
    /// The string that spells the loop's variable.
    pub variable: ValueId,
    pub body: ValueId,
    pub element: ValueId,
}

impl Turn {
    fn slot(self) -> usize {
        /// 2⁶⁴ over the golden ratio, which spreads neighbours apart.
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        ((u64::from(self.body.0) << 32 | u64::from(self.element.0)).wrapping_mul(SPREAD) >> (64 - SLOT_BITS)) as usize
    }
}

/// A turn takes the place of whichever had its slot.
pub(super) struct Turns(Vec<(Turn, ValueId)>);

impl Default for Turns {
    fn default() -> Self {
        // No variable is spelt `?`.
        let vacant = Turn { variable: ValueId::UNSET, body: ValueId::UNSET, element: ValueId::UNSET };
        Self(vec![(vacant, ValueId::UNSET); 1 << SLOT_BITS])
    }
}

impl Turns {
    pub fn recall(&self, turn: Turn) -> Option<ValueId> {
        let (known, result) = self.0[turn.slot()];
        (known == turn).then_some(result)
    }

    /// Forgets all turns, and returns the steps that this takes.
    pub fn forget(&mut self) -> usize {
        *self = Self::default();
        self.0.len() / 4
    }

    pub fn remember(&mut self, turn: Turn, result: ValueId) {
        self.0[turn.slot()] = (turn, result);
    }
}
