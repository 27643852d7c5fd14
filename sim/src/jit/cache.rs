//! The table by which both the engine and compiled code find the entry for an address.
//!
//! A line is two words: an address, and its entry.

use crate::arena::{Arena, CACHE_LINES, Word};

/// The number of a region. None has 0, which is what an empty line says.
pub(super) type RegionId = u32;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub region: RegionId,
    /// Its place among the region's entries.
    pub index: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Cache {
    /// So many low bits are 0 in the address of every instruction.
    pub shift: u32,
}

impl Cache {
    #[inline]
    fn line(self, address: u64) -> Word {
        Word::CACHE.plus(2 * ((address >> self.shift) as usize % CACHE_LINES))
    }

    #[inline]
    pub fn get(self, address: u64, arena: &Arena) -> Option<Entry> {
        let line = self.line(address);
        let word = arena.get(line.plus(1));
        let entry = Entry { region: (word >> u32::BITS) as u32, index: word as u32 };
        (arena.get(line) == address && entry.region != 0).then_some(entry)
    }

    pub fn set(self, address: u64, entry: Entry, arena: &mut Arena) {
        arena.set(self.line(address), address);
        arena.set(self.line(address).plus(1), u64::from(entry.region) << u32::BITS | u64::from(entry.index));
    }

    pub fn clear(self, address: u64, arena: &mut Arena) {
        arena.set(self.line(address).plus(1), 0);
    }
}
