//! Remembers the bytes that the texts of instructions have come to.
//!
//! Code repeats itself: in most programs, three in four instructions have been seen before.

use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// So many entries stay within a processor's second cache.
const ENTRIES: usize = 1 << 14;

/// An entry is one line of a cache.
const SIZE: usize = 64;
/// An entry starts with the lengths of its key and of its value, and with its tag.
const HEADER: usize = 2 + size_of::<u32>();

/// Each key has one place, and takes that from any other. What does not fit in `SIZE` bytes is not remembered.
pub(super) struct Memo {
    /// Zeros cost nothing until they are touched, so a short input pays for few.
    bytes: Vec<u8>,
}

impl Memo {
    pub fn new() -> Self {
        Self { bytes: vec![0; ENTRIES * SIZE] }
    }

    #[inline]
    fn place(key: &[u8]) -> usize {
        FxBuildHasher.hash_one(key) as usize % ENTRIES * SIZE
    }

    /// The value of a key that is not empty. The tag is whatever else the value depends on.
    #[inline]
    pub fn get(&self, key: &[u8], tag: u32) -> Option<&[u8]> {
        let (header, rest) = self.bytes[Self::place(key)..][..SIZE].split_at(HEADER);
        let (known, value) = rest.split_at(header[0].into());
        (known == key && header[2..] == tag.to_ne_bytes()).then(|| &value[..header[1].into()])
    }

    #[inline]
    pub fn insert(&mut self, key: &[u8], tag: u32, value: &[u8]) {
        let (header, rest) = self.bytes[Self::place(key)..][..SIZE].split_at_mut(HEADER);
        if key.len() + value.len() <= rest.len() {
            header[..2].copy_from_slice(&[key.len() as u8, value.len() as u8]);
            header[2..].copy_from_slice(&tag.to_ne_bytes());
            rest[..key.len()].copy_from_slice(key);
            rest[key.len()..][..value.len()].copy_from_slice(value);
        }
    }
}
