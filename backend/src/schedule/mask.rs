//! Sets of register units and states, in one number.

use crate::tables::{Places, Units};
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A unit has its own bit, and a state one that no unit has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
// The alignment of a `u128` would pad all that holds one.
#[repr(C, packed(8))]
pub(super) struct Mask(pub Units);

impl Mask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(Units::MAX);

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Mask {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The numbers of the bits that are set, from the lowest up.
#[inline]
pub(super) fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Gives a target's states their bits, for as long as any are left.
pub(super) struct Numbering {
    /// Each state's bit in a [`Places`], and in a mask.
    states: Vec<(u64, Mask)>,
    pub all_states: Mask,
    /// The states without a bit.
    pub left_out: u64,
}

impl Numbering {
    pub fn new(used: Places) -> Self {
        let mut spare = (0..Units::BITS).map(|bit| Mask(1 << bit)).filter(|bit| !bit.meets(Mask(used.units)));
        let mut numbering = Self { states: Vec::new(), all_states: Mask::NONE, left_out: 0 };
        for state in (0..u64::BITS).map(|bit| 1 << bit).filter(|state| used.states & state != 0) {
            if let Some(bit) = spare.next() {
                numbering.states.push((state, bit));
                numbering.all_states |= bit;
            } else {
                numbering.left_out |= state;
            }
        }
        numbering
    }

    /// The set may have units that no register has.
    #[inline]
    pub fn of_units(&self, units: Units) -> Mask {
        Mask(units) - self.all_states
    }

    pub fn of(&self, places: Places) -> Mask {
        let states = self.states.iter().filter(|(state, _)| places.states & state != 0);
        states.fold(self.of_units(places.units), |all, &(_, bit)| all | bit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_take_the_bits_that_units_leave() {
        let numbering = Numbering::new(Places { units: !0b1010, states: 1 << 63 | 0b101 });
        assert_eq!(numbering.of(Places { units: 0b0100, states: 0b100 }), Mask(0b1100));
        assert_eq!(numbering.of(Places::of_states(0b001)), Mask(0b0010));
        assert_eq!(numbering.of_units(0b1111), Mask(0b0101));
        assert_eq!(numbering.left_out, 1 << 63);
    }
}
