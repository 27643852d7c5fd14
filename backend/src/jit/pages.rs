//! Mappings, and the two ways to change code and constants while they are in use.
//!
//! Usually they are shared memory, with a second mapping that can be written. Otherwise they are private, and each
//! write puts changed copies in the place of their pages. That is slow, but debuggers and emulators need it.

use super::host;
use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::sync::LazyLock;

const WRITABLE: c_int = libc::PROT_READ | libc::PROT_WRITE;
pub(super) const RUNNABLE: c_int = libc::PROT_READ | libc::PROT_EXEC;
pub(super) const READABLE: c_int = libc::PROT_READ;
const PRIVATE: c_int = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;

/// Whole pages, which are unmapped when it is dropped.
pub(super) struct Mapping {
    pub start: usize,
    pub size: usize,
}

impl Mapping {
    fn made(start: *mut c_void, size: usize) -> io::Result<Self> {
        if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(Self { start: start.addr(), size }) }
    }

    fn writable(hint: usize, size: usize, flags: c_int) -> io::Result<Self> {
        // SAFETY: without `MAP_FIXED` it replaces nothing.
        Self::made(unsafe { libc::mmap(hint as *mut c_void, size, WRITABLE, flags, -1, 0) }, size)
    }

    /// Zeros, at `hint` if that is free.
    pub fn private(hint: usize, size: usize) -> io::Result<Self> {
        Self::writable(hint, size, PRIVATE)
    }

    /// Two writable mappings of the same zeros.
    fn twins(size: usize) -> io::Result<(Self, Self)> {
        // perf consults its map file only for memory without a file.
        let first = Self::writable(0, size, libc::MAP_SHARED | libc::MAP_ANONYMOUS)?;
        // SAFETY: with an old size of 0 it leaves the first as it is.
        let second = unsafe { libc::mremap(first.start as *mut c_void, 0, size, libc::MREMAP_MAYMOVE) };
        Ok((first, Self::made(second, size)?))
    }

    /// Gives its first pages other rights, and puts them in the place of some others at one stroke.
    ///
    /// # Safety
    ///
    /// Those must be ours, and whatever uses them must be content with these.
    unsafe fn move_start(&mut self, to: &Range<usize>, rights: c_int) -> io::Result<()> {
        const FIXED: c_int = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        let start = self.start as *mut c_void;
        // SAFETY: as the caller promises.
        unsafe {
            protect(&(self.start..self.start + to.len()), rights)?;
            if libc::mremap(start, to.len(), to.len(), FIXED, to.start as *mut c_void) == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
        }
        self.start += to.len();
        self.size -= to.len();
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.size != 0 {
            // SAFETY: the pages are its own.
            unsafe { libc::munmap(self.start as *mut c_void, self.size) };
        }
    }
}

/// # Safety
///
/// The pages must be ours, and whatever uses them must be content with the new rights.
unsafe fn protect(pages: &Range<usize>, rights: c_int) -> io::Result<()> {
    // SAFETY: as the caller promises.
    let status = unsafe { libc::mprotect(pages.start as *mut c_void, pages.len(), rights) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Whether memory can be mapped twice. qemu and valgrind refuse that use of `mremap`, which is as well: they would not
/// notice a write through the second mapping, and would go on running their translation of the old code.
pub(super) fn can_share() -> bool {
    static CAN_SHARE: LazyLock<bool> = LazyLock::new(|| Mapping::twins(host::page_size()).is_ok());
    *CAN_SHARE
}

/// Gives new, private code and constants their rights.
///
/// # Safety
///
/// The ranges must be whole pages of ours, that nothing uses yet.
pub(super) unsafe fn seal(code: &Range<usize>, constants: &Range<usize>) -> io::Result<()> {
    // SAFETY: as the caller promises.
    unsafe { protect(code, RUNNABLE).and_then(|()| protect(constants, READABLE)) }
}

/// Puts new shared memory under some code and the constants right after it, and gives its writable mapping.
///
/// So many bytes at the start of each keep their values, and other threads may use those meanwhile.
///
/// # Safety
///
/// The ranges must be whole pages of ours, that nothing writes to meanwhile.
pub(super) unsafe fn share(code: &Range<usize>, constants: &Range<usize>, kept: [usize; 2]) -> io::Result<Mapping> {
    let (alias, mut view) = Mapping::twins(code.len() + constants.len())?;
    // SAFETY: as the caller promises.
    unsafe {
        for (start, size) in [code.start, constants.start].into_iter().zip(kept) {
            std::ptr::copy_nonoverlapping(start as *const u8, (alias.start + start - code.start) as *mut u8, size);
        }
        // The kernel brings the instruction cache up to date as it first maps each page for running.
        view.move_start(code, RUNNABLE)?;
        view.move_start(constants, READABLE)?;
    }
    Ok(alias)
}

/// Changes private memory, by putting a changed copy in the place of its pages. Other threads may use them meanwhile.
///
/// # Safety
///
/// The pages must be ours, nothing else may write to them meanwhile, and `write` only to so many bytes.
pub(super) unsafe fn replace(bytes: Range<usize>, rights: c_int, write: impl FnOnce(*mut u8)) -> io::Result<()> {
    let pages = bytes.start - bytes.start % host::page_size()..bytes.end.next_multiple_of(host::page_size());
    let mut copy = Mapping::private(0, pages.len())?;
    // SAFETY: as the caller promises.
    unsafe {
        std::ptr::copy_nonoverlapping(pages.start as *const u8, copy.start as *mut u8, pages.len());
        write((copy.start + bytes.start - pages.start) as *mut u8);
        host::flush(copy.start..copy.start + pages.len());
        copy.move_start(&pages, rights)
    }
}
