//! The unwind data of a chunk: one table, registered once, whose entries are filled in as functions come.
//!
//! libgcc sorts pointers to the entries once, and then reads each entry anew whenever it searches. So an entry may
//! change, if the order stays. All start out empty and past the end of the code. They are handed out in order, each
//! for good to one slot of the chunk. An entry has no rules of its own: its augmentation data is so long that its
//! rules are those of the function's real entry, among the module's constants.
//!
//! A search for another function may read an entry's start before a change, and its size after it. That must not
//! reach the next slot. So either the start stays that of the slot, or the slot has as much room again after it.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

unsafe extern "C" {
    fn __register_frame(first: usize);
    fn __deregister_frame(first: usize);
    fn _Unwind_Find_FDE(address: usize, bases: *mut [usize; 3]) -> usize;
}

/// The words of an entry.
const LENGTH: usize = 0;
const COMMON: usize = 1;
const START: usize = 2;
const SIZE: usize = 3;
const AUGMENTATION: usize = 4;
const WORDS: usize = 8;

const ENTRY_BYTES: usize = WORDS * size_of::<u32>();
/// The length of the augmentation data, padded to hold any 32 bits.
const LENGTH_BYTES: usize = 5;

/// What empty entries share: version 1, "zR", two factors, a register, and 32-bit distances for addresses.
const EMPTY_COMMON: [u8; 9] = [1, b'z', b'R', 0, 1, 0x7c, 0, 1, 0x1b];

/// Where a function's unwind data is.
pub(super) struct Described {
    pub code: Range<usize>,
    /// Its CIE.
    pub common: usize,
    pub rules: Range<usize>,
    pub exceptions: Option<ExceptionTable>,
}

#[derive(Clone, Copy)]
pub(super) struct ExceptionTable {
    pub address: usize,
    /// The CIE wants a distance of 32 bits to it, rather than the address.
    pub is_distance: bool,
}

/// The shared part, an entry that marks the start of the code, the entries, and a zero.
pub(super) struct Table {
    start: usize,
}

impl Table {
    pub fn bytes_for(entries: usize) -> usize {
        (entries + 3) * ENTRY_BYTES
    }

    /// # Safety
    ///
    /// There must be enough writable zeros at `start` for as long as it lives. They must lie before all code and unwind
    /// data that it will describe, and within 2 GiB of it. A byte after the code for each entry must be no one's code.
    pub unsafe fn register(start: usize, entries: usize, code: &Range<usize>) -> Self {
        let table = Self { start };
        table.words(start)[LENGTH].store(ENTRY_BYTES as u32 - 4, Ordering::Relaxed);
        // SAFETY: the bytes after the length and the zero that marks a CIE are the table's.
        unsafe { ((start + 8) as *mut [u8; 9]).write(EMPTY_COMMON) };
        for (index, from) in std::iter::once(code.start).chain(code.end..code.end + entries).enumerate() {
            let entry = start + (index + 1) * ENTRY_BYTES;
            table.empty(entry);
            table.set_start(entry, from);
        }
        // SAFETY: it is a list of entries that ends in a zero, and `drop` takes it back.
        unsafe {
            __register_frame(start);
            // The first search sorts it, which must not happen while it changes.
            _Unwind_Find_FDE(code.start, &mut [0; 3]);
        }
        table
    }

    fn words(&self, entry: usize) -> &[AtomicU32; WORDS] {
        // SAFETY: it is an aligned part of the table.
        unsafe { &*(entry as *const [AtomicU32; WORDS]) }
    }

    fn entry(&self, index: usize) -> usize {
        self.start + (index + 2) * ENTRY_BYTES
    }

    fn set_start(&self, entry: usize, address: usize) {
        self.words(entry)[START].store(address.wrapping_sub(entry + 4 * START) as u32, Ordering::Release);
    }

    fn empty(&self, entry: usize) {
        let words = self.words(entry);
        words[SIZE].store(0, Ordering::Release);
        words[LENGTH].store(ENTRY_BYTES as u32 - 4, Ordering::Relaxed);
        words[COMMON].store((entry + 4 * COMMON - self.start) as u32, Ordering::Relaxed);
        words[AUGMENTATION].store(0, Ordering::Relaxed);
    }

    /// Makes an entry describe nothing, at an address in its slot.
    pub fn clear(&self, index: usize, address: usize) {
        self.empty(self.entry(index));
        self.set_start(self.entry(index), address);
    }

    /// Makes an empty entry describe a function in its slot.
    pub fn set(&self, index: usize, function: &Described) {
        const MORE: u8 = 0x80;
        let entry = self.entry(index);
        let data = entry + 4 * AUGMENTATION + LENGTH_BYTES;
        let mut tail = [0; 4 * (WORDS - AUGMENTATION)];
        for (place, byte) in tail[..LENGTH_BYTES].iter_mut().enumerate() {
            let digit = ((function.rules.start - data) >> (7 * place)) as u8 & !MORE;
            *byte = if place + 1 < LENGTH_BYTES { digit | MORE } else { digit };
        }
        let mut append = |bytes: &[u8]| tail[LENGTH_BYTES..][..bytes.len()].copy_from_slice(bytes);
        match function.exceptions {
            Some(table) if table.is_distance => append(&(table.address.wrapping_sub(data) as u32).to_ne_bytes()),
            Some(table) => append(&table.address.to_ne_bytes()),
            None => {}
        }
        let words = self.words(entry);
        for (word, &bytes) in words[AUGMENTATION..].iter().zip(tail.as_chunks().0) {
            word.store(u32::from_ne_bytes(bytes), Ordering::Relaxed);
        }
        words[LENGTH].store((function.rules.end - entry - 4) as u32, Ordering::Relaxed);
        words[COMMON].store((entry + 4 * COMMON).wrapping_sub(function.common) as u32, Ordering::Relaxed);
        self.set_start(entry, function.code.start);
        words[SIZE].store(function.code.len() as u32, Ordering::Release);
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        // SAFETY: `register` registered it.
        unsafe { __deregister_frame(self.start) };
    }
}
