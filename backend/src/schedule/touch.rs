//! What an instruction itself reads and writes.

use super::mask::Mask;
use crate::tables::Reg;
use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of the things that tie instructions together besides their registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Deeds(u8);

const SETS: usize = 2 * Deeds::MOVES_STACK.0 as usize;

pub(super) struct Rivals([Deeds; SETS]);

impl Rivals {
    #[inline(always)]
    pub fn of(&self, deeds: Deeds) -> Deeds {
        self.0[usize::from(deeds.0) % SETS]
    }
}

impl Deeds {
    pub const NONE: Self = Self(0);
    pub const LOADS: Self = Self(1);
    pub const STORES: Self = Self(1 << 1);
    pub const ACCESSES: Self = Self(Self::LOADS.0 | Self::STORES.0);
    /// The access may be to a spill slot or a saved register.
    pub const IN_PRIVATE: Self = Self(1 << 2);
    /// It may be to anything else.
    pub const IN_SHARED: Self = Self(1 << 3);
    pub const IN_EITHER: Self = Self(Self::IN_PRIVATE.0 | Self::IN_SHARED.0);
    /// It has unwind rules, or writes the stack pointer or the frame pointer.
    pub const STEPS_FRAME: Self = Self(1 << 4);
    pub const MOVES_STACK: Self = Self(1 << 5);

    /// For each set, what another instruction must do to be tied to one with that, by anything but registers.
    pub const fn rivals(keeps_loads_in_order: bool) -> Rivals {
        let mut rivals = [Self::NONE; SETS];
        let mut set = 0;
        while set < SETS as u8 {
            let loads = set & Self::LOADS.0 != 0;
            let stores = set & Self::STORES.0 != 0;
            let mut own = set & Self::STEPS_FRAME.0;
            if loads || stores {
                own |= Self::STORES.0 | Self::MOVES_STACK.0;
            }
            if stores || loads && keeps_loads_in_order || set & Self::MOVES_STACK.0 != 0 {
                own |= Self::ACCESSES.0;
            }
            rivals[set as usize] = Self(own);
            set += 1;
        }
        Rivals(rivals)
    }

    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Deeds {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Deeds {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Deeds {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Some bytes at an offset from a register. Addresses wrap, so larger offsets that look far apart need not be.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub base: Reg,
    pub start: i16,
    pub bytes: u8,
}

impl Span {
    #[inline]
    pub fn ends_before(self, other: Self) -> bool {
        i32::from(self.start) + i32::from(self.bytes) <= other.start.into()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub reads: Mask,
    pub writes: Mask,
    /// Where its access is, if that can be said.
    pub span: Option<Span>,
    pub deeds: Deeds,
}

impl Touch {
    #[inline(always)]
    pub fn is_frame_step(&self) -> bool {
        self.deeds.meets(Deeds::STEPS_FRAME)
    }
}
