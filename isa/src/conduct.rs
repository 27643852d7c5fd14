//! What a scheduler must know of instructions. The generator derives it from their meanings.

use crate::register::Units;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of register units and of states, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
// The scheduler keeps several for each instruction, and the alignment of a `u128` would add a third to them.
#[repr(C, packed(8))]
pub struct Places {
    pub units: Units,
    pub states: u64,
}

impl Places {
    pub const NONE: Self = Self { units: 0, states: 0 };
    pub const ALL: Self = Self { units: Units::MAX, states: u64::MAX };

    pub const fn of_units(units: Units) -> Self {
        Self { units, states: 0 }
    }

    pub const fn of_states(states: u64) -> Self {
        Self { units: 0, states }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.units & other.units | Units::from(self.states & other.states) != 0
    }
}

impl BitOr for Places {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { units: self.units | other.units, states: self.states | other.states }
    }
}

impl BitOrAssign for Places {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Places {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self { units: self.units & other.units, states: self.states & other.states }
    }
}

impl Sub for Places {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { units: self.units & !other.units, states: self.states & !other.states }
    }
}

pub struct Scheduling<'a> {
    /// For each of the compiler's instructions.
    pub conducts: &'a [Conduct],
    pub forms_bundles: bool,
    /// Some latency is more than 1.
    pub has_stalls: bool,
    /// What holds nothing at a call or a return: the flags, and some reserved registers.
    pub transient: Places,
}

/// Whether an instruction writes the program counter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jumps {
    Never,
    Sometimes,
    Always,
}

/// What an instruction does, apart from what its operands show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conduct {
    /// Among these is what it writes only at times, or only in part.
    pub reads: Places,
    pub writes: Places,
    pub jumps: Jumps,
    pub loads: bool,
    pub stores: bool,
    /// Where all that it loads and stores is, if that can be said.
    pub extent: Option<Extent>,
    pub latency: u8,
    /// It stays where it is, and nothing passes it.
    pub is_pinned: bool,
    /// Its text is a whole bundle, so it can be no member of one.
    pub is_bundle: bool,
    pub reads_counter: bool,
    /// It does nothing but copy its second operand to its first.
    pub is_copy: bool,
    /// Another member of its bundle may take its result.
    pub forwards: bool,
}

/// Some bytes at the sum of two operands, which are given by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub base: u8,
    pub offset: u8,
    pub bytes: u8,
    /// A bit for each further operand of the address. It holds only where those are absent or 0.
    pub others: u32,
}

impl Conduct {
    /// What a generated table leaves unsaid.
    pub const PLAIN: Self = Self {
        reads: Places::NONE,
        writes: Places::NONE,
        jumps: Jumps::Never,
        loads: false,
        stores: false,
        extent: None,
        latency: 1,
        is_pinned: false,
        is_bundle: false,
        reads_counter: false,
        is_copy: false,
        forwards: true,
    };
}
