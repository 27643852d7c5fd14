//! The text that a module's tables are spelt in.

use super::stream::NOWHERE;
use crate::error::{Result, fail};
use tablesmith_mc::id::List;

/// Bitcode says a thing once where text repeats it, so a small file could spell a huge text. LLVM's own files stay far
/// below so many bytes for each of theirs.
const MAX_GROWTH: usize = 256;

/// It fits what is left of 32-bit places, once instructions have theirs.
const SIZE_LIMIT: usize = 3 << 28;

pub(super) struct Spelling {
    pub text: Vec<u8>,
    limit: usize,
}

impl Spelling {
    /// For a file of so many bytes. The first line is empty, so that nothing stands at `NOWHERE`.
    pub fn new(file_size: usize) -> Self {
        Self { text: vec![b'\n'], limit: file_size.saturating_mul(MAX_GROWTH).min(SIZE_LIMIT) }
    }

    pub fn at(&self) -> u32 {
        self.text.len() as u32
    }

    /// All from an offset on.
    pub fn since(&self, start: u32) -> List {
        List { start, end: self.at() }
    }

    #[inline]
    pub fn put(&mut self, words: &str) -> &mut Self {
        self.text.extend_from_slice(words.as_bytes());
        self
    }

    /// Something that is spelt already.
    #[inline]
    pub fn repeat(&mut self, earlier: List) -> &mut Self {
        self.text.extend_from_within(earlier.range());
        self
    }

    pub fn number(&mut self, mut number: u64) -> &mut Self {
        let start = self.text.len();
        loop {
            self.text.push(b'0' + (number % 10) as u8);
            number /= 10;
            if number == 0 {
                self.text[start..].reverse();
                return self;
            }
        }
    }

    /// Some bytes in quotes, escaped as LLVM does.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        let is_special = |byte: u8| !(b' '..=b'~').contains(&byte) | (byte == b'"') | (byte == b'\\');
        self.text.push(b'"');
        // Without an early exit, this test takes many bytes at a time.
        if bytes.iter().fold(false, |any, &byte| any | is_special(byte)) {
            for &byte in bytes {
                match byte {
                    b'\\' => self.text.extend(b"\\\\"),
                    _ if is_special(byte) => self.text.extend(format!("\\{byte:02X}").bytes()),
                    _ => self.text.push(byte),
                }
            }
        } else {
            self.text.extend_from_slice(bytes);
        }
        self.put("\"")
    }

    /// Whoever repeats something that may be long calls this afterwards.
    #[inline]
    pub fn check_size(&self) -> Result<()> {
        if self.text.len() > self.limit {
            fail!(NOWHERE, "this bitcode repeats its names, types or attributes too often");
        }
        Ok(())
    }
}
