//! One mapping for all that compiled code touches, so that it needs one register to reach any of it.
//!
//! The program's address 0 is the *origin*. Below that lie words: from the top, the slots of the processor, a few for
//! compiled code, the cache of entries, and for each page how far it may be written and read.

use memmap2::{MmapMut, MmapOptions};
use std::io;
use std::ops::Range;

/// A program's addresses are below this, whatever the width of its pointers.
pub(crate) const SPACE: u64 = 1 << 32;
pub(crate) const PAGE_BITS: u32 = 12;
pub(crate) const PAGE: u64 = 1 << PAGE_BITS;
pub(crate) const PAGES: usize = (SPACE >> PAGE_BITS) as usize;

/// Entries of the cache, each of two words. Code of twice as many bytes has no conflicts.
pub(crate) const CACHE_LINES: usize = 1 << 18;
/// Two for each register and each state that a description can have, and some to spare.
const MAX_SLOTS: usize = 1 << 18;
/// The four operands of a node, each in two words.
const SCRATCH_WORDS: usize = 8;
/// No host has larger pages.
pub(crate) const HOST_PAGE: usize = 1 << 16;

/// The index of a word below the origin.
#[derive(Clone, Copy)]
pub(crate) struct Word(usize);

impl Word {
    /// For each page, the end of what an access that starts in it may read. It is 0 if that is nothing.
    pub const READ_ENDS: Self = Self(0);
    /// The same for writing. It leaves out the pages from which instructions were decoded.
    pub const WRITE_ENDS: Self = Self::READ_ENDS.plus(PAGES);
    pub const CACHE: Self = Self::WRITE_ENDS.plus(PAGES);
    pub const SCRATCH: Self = Self::CACHE.plus(2 * CACHE_LINES);
    /// How many instructions may still run.
    pub const FUEL: Self = Self::SCRATCH.plus(SCRATCH_WORDS);
    const ORIGIN: Self = Self((Self::FUEL.0 + MAX_SLOTS).next_multiple_of(HOST_PAGE));

    pub const fn plus(self, count: usize) -> Self {
        Self(self.0 + count)
    }

    pub fn of_slot(slot: Slot) -> Self {
        Self(Self::ORIGIN.0 - 1 - slot.0 as usize)
    }

    /// In bytes from the origin.
    pub fn offset(self) -> i32 {
        -8 * (Self::ORIGIN.0 - self.0) as i32
    }
}

/// Up to 64 bits of a register or a state, with zeros above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

const ORIGIN: usize = 8 * Word::ORIGIN.0;

/// All of it starts as zeros, and only what is touched takes memory.
pub(crate) struct Arena(MmapMut);

impl Arena {
    pub fn new() -> io::Result<Self> {
        let size = usize::try_from(ORIGIN as u64 + SPACE).map_err(io::Error::other)?;
        MmapOptions::new().len(size).no_reserve_swap().map_anon().map(Self)
    }

    #[inline]
    pub fn get(&self, word: Word) -> u64 {
        u64::from_ne_bytes(self.0.as_chunks().0[word.0])
    }

    #[inline]
    pub fn set(&mut self, word: Word, value: u64) {
        self.0.as_chunks_mut().0[word.0] = value.to_ne_bytes();
    }

    #[inline]
    pub fn bytes(&self, range: Range<u64>) -> &[u8] {
        &self.0[ORIGIN + range.start as usize..ORIGIN + range.end as usize]
    }

    #[inline]
    pub fn bytes_mut(&mut self, range: Range<u64>) -> &mut [u8] {
        &mut self.0[ORIGIN + range.start as usize..ORIGIN + range.end as usize]
    }

    /// A pointer through which all of the mapping may be reached.
    pub fn origin(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().wrapping_add(ORIGIN)
    }

    /// Makes some of the program's bytes zeros, and gives their memory back where it can.
    pub fn clear(&mut self, range: Range<u64>) {
        let start = range.start.next_multiple_of(HOST_PAGE as u64);
        let end = range.end - range.end % HOST_PAGE as u64;
        if start < end && self.discard(start..end) {
            self.bytes_mut(range.start..start).fill(0);
            self.bytes_mut(end..range.end).fill(0);
        } else {
            self.bytes_mut(range).fill(0);
        }
    }

    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "the advice changes bytes, as a write would")]
    fn discard(&mut self, range: Range<u64>) -> bool {
        let size = self.bytes(range.clone()).len();
        let start = ORIGIN + range.start as usize;
        // SAFETY: nothing borrows the mapping. It is private, so Linux gives zeros for these pages from now on.
        unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, size) }.is_ok()
    }

    #[cfg(not(target_os = "linux"))]
    fn discard(&mut self, _: Range<u64>) -> bool {
        false
    }
}
