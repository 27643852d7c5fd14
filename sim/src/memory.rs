//! The program's memory: which pages it has, what it may do with each, and which bytes have been decoded.

use crate::arena::{Arena, HOST_PAGE, PAGE, PAGE_BITS, PAGES, SPACE, Word};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What may be done with a page. The low three bits are those of `mmap`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rights(u8);

impl Rights {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    pub const RUN: Self = Self(4);
    /// Every page that exists has this.
    pub const MAPPED: Self = Self(8);
    pub const DATA: Self = Self::of_mmap(3);
    pub const ALL: Self = Self::of_mmap(7);
    /// Instructions have been decoded from it.
    const DECODED: Self = Self(16);

    /// Whatever may be written or run may be read.
    pub const fn of_mmap(protection: u64) -> Self {
        let own = protection as u8 & 7;
        Self(own | (own != 0) as u8 | Self::MAPPED.0)
    }

    fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}

pub(crate) struct Memory {
    pub arena: Arena,
    /// The end of the program's addresses.
    pub end: u64,
    /// Bytes that were decoded have changed, or may no longer be run.
    pub is_code_stale: bool,
    /// The bits of a [`Rights`] for each page. As plain bytes, they take no memory until they are touched.
    rights: Vec<u8>,
    /// How many more pages may be mapped.
    spare_pages: u64,
    /// For each page that is `DECODED`, which of its bytes are.
    decoded: FxHashMap<usize, Vec<bool>>,
}

/// The pages that some bytes lie in.
fn pages_of(range: &Range<u64>) -> Range<usize> {
    let first = (range.start >> PAGE_BITS) as usize;
    first..if range.is_empty() { first } else { range.end.div_ceil(PAGE) as usize }
}

impl Memory {
    pub fn new(arena: Arena, pointer_bits: u32, limit: u64) -> Self {
        // Without the last page of the space, no access wraps round.
        let end = 1_u64.checked_shl(pointer_bits).unwrap_or(SPACE).min(SPACE - PAGE);
        let rights = vec![0; PAGES];
        Self { arena, end, is_code_stale: false, rights, spare_pages: limit / PAGE, decoded: FxHashMap::default() }
    }

    /// So many bytes from an address, if all are within the program's addresses.
    #[inline]
    pub fn span(&self, address: u64, size: u64) -> Option<Range<u64>> {
        address.checked_add(size).filter(|&end| end <= self.end).map(|end| address..end)
    }

    /// The same, if all have these rights.
    #[inline]
    pub fn allowed(&self, address: u64, size: u64, wanted: Rights) -> Option<Range<u64>> {
        self.span(address, size).filter(|range| pages_of(range).all(|page| self.has(page, wanted)))
    }

    #[inline]
    fn has(&self, page: usize, wanted: Rights) -> bool {
        Rights(self.rights[page]).has(wanted)
    }

    #[inline]
    pub fn read(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.allowed(address, size, Rights::READ).map(|range| self.arena.bytes(range))
    }

    /// Bytes that the program may write, and that are about to change.
    pub fn write(&mut self, address: u64, size: u64) -> Option<&mut [u8]> {
        self.allowed(address, size, Rights::WRITE).map(|range| self.change(range))
    }

    /// Bytes that are about to change, whatever the program may do with them.
    #[inline]
    pub fn change(&mut self, range: Range<u64>) -> &mut [u8] {
        for page in pages_of(&range) {
            if self.has(page, Rights::DECODED) {
                self.is_code_stale |= self.decoded[&page][within(page, &range)].contains(&true);
            }
        }
        self.arena.bytes_mut(range)
    }

    /// The bytes from an address that may be run, up to a number of them that is less than a page.
    pub fn code(&self, address: u64, most: u64) -> &[u8] {
        let sizes = [most, most.min(PAGE - address % PAGE)];
        let range = sizes.into_iter().find_map(|size| self.allowed(address, size, Rights::RUN));
        range.map_or(&[], |range| self.arena.bytes(range))
    }

    /// From now on, a change to these bytes makes the code stale.
    pub fn watch(&mut self, range: Range<u64>) {
        for page in pages_of(&range) {
            self.decoded.entry(page).or_insert_with(|| vec![false; PAGE as usize])[within(page, &range)].fill(true);
            if !self.has(page, Rights::DECODED) {
                self.set_rights(page, self.rights[page] | Rights::DECODED.0);
            }
        }
    }

    /// All that was decoded has been forgotten.
    pub fn stop_watching(&mut self) {
        for page in std::mem::take(&mut self.decoded).into_keys() {
            self.set_rights(page, self.rights[page] & !Rights::DECODED.0);
        }
        self.is_code_stale = false;
    }

    /// Adds rights to the pages of a span, and makes those that do not exist. Says whether that is within the limit.
    pub fn map(&mut self, range: Range<u64>, rights: Rights) -> bool {
        let new = pages_of(&range).filter(|&page| !self.has(page, Rights::MAPPED)).count();
        let Some(spare) = self.spare_pages.checked_sub(new as u64) else { return false };
        self.spare_pages = spare;
        pages_of(&range).for_each(|page| self.set_rights(page, self.rights[page] | rights.0));
        true
    }

    /// Replaces the rights of the pages of a span, which exist.
    pub fn protect(&mut self, range: Range<u64>, rights: Rights) {
        for page in pages_of(&range) {
            self.is_code_stale |= self.has(page, Rights::DECODED) && !rights.has(Rights::RUN);
            self.set_rights(page, self.rights[page] & Rights::DECODED.0 | rights.0);
        }
    }

    pub fn unmap(&mut self, range: Range<u64>) {
        let pages = pages_of(&range);
        for page in pages.clone() {
            self.spare_pages += u64::from(self.has(page, Rights::MAPPED));
        }
        self.protect(range, Rights::default());
        // With its free neighbours, it may make up pages of the host, which can then be given back.
        let own = pages.start as u64 * PAGE..pages.end as u64 * PAGE;
        let below = own.start - own.start % HOST_PAGE as u64..own.start;
        let above = own.end..own.end.next_multiple_of(HOST_PAGE as u64);
        let start = if self.is_free(&below) { below.start } else { own.start };
        self.arena.clear(start..if self.is_free(&above) { above.end } else { own.end });
    }

    pub fn is_free(&self, range: &Range<u64>) -> bool {
        !pages_of(range).any(|page| self.has(page, Rights::MAPPED))
    }

    /// The highest run of free pages that has room for so many bytes. The first page is left for null pointers.
    pub fn find_free(&self, size: u64) -> Option<Range<u64>> {
        let wanted = usize::try_from(size.div_ceil(PAGE)).ok()?;
        let mut end = (self.end >> PAGE_BITS) as usize;
        loop {
            let start = end.checked_sub(wanted).filter(|&start| start != 0)?;
            match (start..end).find(|&page| self.has(page, Rights::MAPPED)) {
                Some(taken) => end = taken,
                None => return Some(start as u64 * PAGE..end as u64 * PAGE),
            }
        }
    }

    /// Keeps the tables of compiled code in step. An access may reach from a page into the next, and no further.
    fn set_rights(&mut self, page: usize, rights: u8) {
        if std::mem::replace(&mut self.rights[page], rights) == rights {
            return;
        }
        for page in page.saturating_sub(1)..=page {
            let pages = [page, page + 1];
            let readable = pages.map(|page| self.has(page, Rights::READ));
            let writable = pages.map(|page| self.has(page, Rights::WRITE) && !self.has(page, Rights::DECODED));
            for (table, [own, next]) in [(Word::READ_ENDS, readable), (Word::WRITE_ENDS, writable)] {
                self.arena.set(table.plus(page), if own { (page as u64 + 1 + u64::from(next)) * PAGE } else { 0 });
            }
        }
    }
}

/// The offsets in a page of those of some bytes that lie in it.
fn within(page: usize, range: &Range<u64>) -> Range<usize> {
    let offset = |address: u64| address.saturating_sub(page as u64 * PAGE).min(PAGE) as usize;
    offset(range.start)..offset(range.end)
}
