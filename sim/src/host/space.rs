//! The calls that give and take memory.

use super::errno::{Errno, Result};
use crate::arena::PAGE;
use crate::memory::{Memory, Rights};
use std::ops::Range;

// Flags of `mmap`.
const FIXED: u64 = 0x10;
const ANONYMOUS: u64 = 0x20;

/// What `brk` moves the end of.
pub(crate) struct Heap {
    pub range: Range<u64>,
    /// Where its memory ends, if that is there from the start. Else it starts at a page, and is mapped as it grows.
    pub mapped_end: Option<u64>,
}

impl Heap {
    /// Gives the new end, or the old one if it cannot be moved there.
    pub fn set_end(&mut self, end: u64, memory: &mut Memory) -> u64 {
        if !(self.range.start..=self.mapped_end.unwrap_or(memory.end)).contains(&end) {
            return self.range.end;
        }
        if self.mapped_end.is_some() {
            self.range.end = end;
            return end;
        }
        let old_top = self.range.end.next_multiple_of(PAGE);
        let new_top = end.next_multiple_of(PAGE);
        if new_top < old_top {
            memory.unmap(new_top..old_top);
        } else if !(memory.is_free(&(old_top..new_top)) && memory.map(old_top..new_top, Rights::DATA)) {
            return self.range.end;
        }
        self.range.end = end;
        end
    }
}

fn pages(address: u64, size: u64, memory: &Memory) -> Result<Range<u64>> {
    memory.span(address, size).filter(|_| address.is_multiple_of(PAGE)).ok_or(Errno::Invalid)
}

/// Files are not mapped. A C library then reads them.
pub(super) fn map([address, size, protection, flags]: [u64; 4], memory: &mut Memory) -> Result {
    if size == 0 || flags & ANONYMOUS == 0 {
        return Err(Errno::Invalid);
    }
    let range = if flags & FIXED == 0 {
        memory.find_free(size).ok_or(Errno::NoMemory)?
    } else {
        pages(address, size, memory).inspect(|range| memory.unmap(range.clone()))?
    };
    if memory.map(range.clone(), Rights::of_mmap(protection)) { Ok(range.start) } else { Err(Errno::NoMemory) }
}

pub(super) fn unmap(address: u64, size: u64, memory: &mut Memory) -> Result {
    memory.unmap(pages(address, size, memory)?);
    Ok(0)
}

pub(super) fn protect(address: u64, size: u64, protection: u64, memory: &mut Memory) -> Result {
    let range = pages(address, size, memory)?;
    memory.allowed(address, size, Rights::MAPPED).ok_or(Errno::NoMemory)?;
    memory.protect(range, Rights::of_mmap(protection));
    Ok(0)
}
