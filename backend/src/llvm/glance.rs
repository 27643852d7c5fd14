//! A cursor that takes the text eight bytes at a time, and passes no blank unless it is told to.
//!
//! It serves text that is spaced as LLVM prints it. It reports no faults: where it answers `None`, the lexer reads the
//! same bytes again. It is two words, so that it lives in registers.

use crate::lines::line_length;
use std::hint::cold_path;
use std::num::NonZeroU32;

/// The bytes of names and keywords.
static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn is_word(byte: u8) -> bool {
    IS_WORD[usize::from(byte)]
}

/// Eight times the same byte.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of each of eight bytes, in which a test leaves its answer.
const TOPS: u64 = each(0x80);

/// Tests each of eight bytes, which are all ASCII, for lying between two others.
#[inline(always)]
fn within<const LOW: u8, const HIGH: u8>(bytes: u64) -> u64 {
    (bytes + const { each(0x80 - LOW) }) & !(bytes + const { each(0x7f - HIGH) })
}

/// How many of eight bytes, from the first, are all zeros.
#[inline(always)]
fn leading_zero_bytes(bytes: u64) -> usize {
    (bytes.trailing_zeros() / u8::BITS) as usize
}

/// The length of the name or the keyword that a text starts with, which may be empty.
pub(super) fn word_length(text: &[u8]) -> usize {
    let (chunks, last) = text.as_chunks();
    for (index, &chunk) in chunks.iter().enumerate() {
        let bytes = u64::from_le_bytes(chunk);
        let ascii = bytes & !TOPS;
        let letters = within::<b'a', b'z'>(ascii | const { each(b'a' - b'A') });
        let marks = within::<b'-', b'.'>(ascii) | within::<b'_', b'_'>(ascii) | within::<b'$', b'$'>(ascii);
        let others = (!(letters | marks | within::<b'0', b'9'>(ascii)) | bytes) & TOPS;
        if others != 0 {
            return index * chunk.len() + leading_zero_bytes(others);
        }
    }
    text.len() - last.len() + last.iter().take_while(|&&byte| is_word(byte)).count()
}

#[derive(Clone, Copy)]
pub(super) struct Glance<'s> {
    pub rest: &'s [u8],
}

/// What a function that is not inlined gives for a glance, so that it comes back in registers too.
pub(super) struct Taken<T> {
    value: T,
    length: NonZeroU32,
}

impl Glance<'_> {
    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(self) -> u8 {
        self.rest.first().copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn advance(&mut self, length: usize) -> Option<()> {
        self.rest = self.rest.get(length..)?;
        Some(())
    }

    /// Runs a reader that is not inlined, and passes what it has read.
    #[inline(always)]
    pub fn call<T>(&mut self, read: impl FnOnce(Self) -> Option<Taken<T>>) -> Option<T> {
        let Taken { value, length } = read(*self)?;
        self.advance(length.get() as usize)?;
        Some(value)
    }

    /// A value that has been read from here up to a later place.
    #[inline(always)]
    pub fn taken<T>(self, value: T, after: Self) -> Option<Taken<T>> {
        Some(Taken { value, length: NonZeroU32::new((self.rest.len() - after.rest.len()) as u32)? })
    }

    #[inline(always)]
    pub fn starts_with<const N: usize>(self, bytes: &[u8; N]) -> bool {
        self.rest.first_chunk() == Some(bytes)
    }

    /// Passes these bytes, if they are next.
    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, bytes: &[u8; N]) -> bool {
        match self.rest.split_first_chunk() {
            Some((first, rest)) if first == bytes => self.rest = rest,
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        if !self.eat(bytes) {
            cold_path();
            return None;
        }
        Some(())
    }

    /// Reads a whole word of one to seven digits. Up to four take the least work.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u32> {
        let &[a, b, c, d, _, ..] = self.rest else { return None };
        let digits = u32::from_le_bytes([a, b, c, d]) ^ each(b'0') as u32;
        let others = (digits.wrapping_add(each(0x80 - 10) as u32) | digits) & TOPS as u32;
        let count = (others.trailing_zeros() / u8::BITS) as usize;
        if count == 0 {
            return None;
        }
        if is_word(self.rest[count]) {
            return self.call(Self::take_long_number);
        }
        self.rest = &self.rest[count..];
        let ones = digits << (u32::BITS - count as u32 * u8::BITS);
        let twos = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
        Some(twos.wrapping_mul(100 << 16 | 1) >> 16)
    }

    #[inline(never)]
    fn take_long_number(self) -> Option<Taken<u32>> {
        let mut after = self;
        self.taken(after.long_number()?, after)
    }

    /// As [`Self::number`], with no call, and no branch that depends on how many the digits are.
    #[inline(always)]
    pub fn long_number(&mut self) -> Option<u32> {
        let chunk = self.rest.first_chunk()?;
        let digits = u64::from_le_bytes(*chunk) ^ const { each(b'0') };
        // A carry out of one byte can spoil only those after it, and that byte is no digit itself.
        let count = leading_zero_bytes((digits.wrapping_add(const { each(0x80 - 10) }) | digits) & TOPS);
        if count == 0 || is_word(*chunk.get(count)?) {
            return None;
        }
        self.rest = &self.rest[count..];
        // With zeros put before them, neighbours are joined into numbers of two, four and eight digits.
        let ones = digits << (u64::BITS - count as u32 * u8::BITS);
        let twos = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
    }

    /// Reads one of some words. It may be just the start of a longer one, so the caller must see what follows.
    #[inline(always)]
    pub fn one_of<T: Copy>(&mut self, words: &Words<T>) -> Option<T> {
        let bytes = u64::from_le_bytes(*self.rest.first_chunk()?);
        let entry = &words.entries[place(bytes, words.multiplier)];
        if bytes & entry.mask != entry.spelling {
            return None;
        }
        self.advance(entry.length.into())?;
        Some(entry.meaning)
    }

    /// Whether one of the commonest instructions starts here, which no attribute of the call before can be taken for.
    #[inline(never)]
    pub fn is_at_instruction(self) -> bool {
        self.peek() == b'%'
            || self.starts_with(b"br ")
            || self.starts_with(b"store ")
            || self.is_at_call()
            || self.starts_with(b"ret ")
            || self.starts_with(b"#dbg_")
            || self.starts_with(b"switch ")
            || self.starts_with(b"invoke ")
            || self.starts_with(b"unreachable\n")
    }

    #[inline(always)]
    pub fn is_at_call(self) -> bool {
        self.starts_with(b"call ") || self.starts_with(b"tail ")
    }

    /// The place after the blanks and the comments that stand here.
    pub fn after_blanks(self) -> Self {
        let mut rest = self.rest;
        loop {
            // LLVM indents lines, and pads a label with dozens of spaces.
            while let Some((&chunk, later)) = rest.split_first_chunk() {
                let others = u64::from_le_bytes(chunk) ^ const { each(b' ') };
                if others != 0 {
                    rest = &rest[leading_zero_bytes(others)..];
                    break;
                }
                rest = later;
            }
            match rest {
                [b' ' | b'\n' | b'\t' | b'\r', later @ ..] => rest = later,
                [b';', ..] => rest = rest.get(line_length(rest) + 1..).unwrap_or_default(),
                _ => return Self { rest },
            }
        }
    }
}

/// The places of a table of words. With a few dozen words, a multiplier that parts them all is soon found.
const PLACES: usize = 128;
/// So many first bytes of a word choose its place.
const KEY_BYTES: usize = 3;

#[inline(always)]
const fn place(bytes: u64, multiplier: u32) -> usize {
    ((bytes as u32).wrapping_mul(multiplier) >> (u32::BITS - PLACES.ilog2())) as usize
}

#[derive(Clone, Copy)]
struct Entry<T> {
    /// The bytes that must stand under the mask. In an empty place, none can.
    spelling: u64,
    mask: u64,
    length: u8,
    meaning: T,
}

/// Words of two to eight bytes with their meanings, in a perfect hash table. No two start with the same three bytes.
pub(super) struct Words<T> {
    /// Its low byte is 0, so that the fourth byte of a word counts for nothing.
    multiplier: u32,
    entries: [Entry<T>; PLACES],
}

impl<T: Copy> Words<T> {
    pub const fn new(words: &[(&str, T)]) -> Self {
        /// An odd number without a pattern in its bits, moved past the low byte.
        const STEP: u32 = 0x009e_3779 << u8::BITS;
        let mut multiplier = STEP;
        loop {
            if let Some(table) = Self::with_multiplier(words, multiplier) {
                return table;
            }
            multiplier = multiplier.wrapping_add(STEP);
        }
    }

    /// `None` if two words would share a place.
    const fn with_multiplier(mut words: &[(&str, T)], multiplier: u32) -> Option<Self> {
        let mut entries = [Entry { spelling: 1, mask: 0, length: 0, meaning: words[0].1 }; PLACES];
        while let &[(word, meaning), ref later @ ..] = words {
            // A word that is shorter than the key has a place for each byte that may end it.
            let is_short = word.len() < KEY_BYTES;
            let mut ends: &[u8] = if is_short { b" ,\n" } else { b"\0" };
            while let &[end, ref other_ends @ ..] = ends {
                let mut bytes = [0; 8];
                bytes[KEY_BYTES - 1] = end;
                bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
                let spelling = u64::from_le_bytes(bytes);
                let mask = u64::MAX >> (u64::BITS - (word.len() as u32 + is_short as u32) * u8::BITS);
                let entry = &mut entries[place(spelling, multiplier)];
                if entry.mask != 0 {
                    return None;
                }
                *entry = Entry { spelling, mask, length: word.len() as u8, meaning };
                ends = other_ends;
            }
            words = later;
        }
        Some(Self { multiplier, entries })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_ends_at_the_first_byte_that_is_of_none() {
        for byte in 0..=u8::MAX {
            for place in 0..20 {
                let mut text = [b'Z'; 20];
                text[place] = byte;
                assert_eq!(word_length(&text), if is_word(byte) { text.len() } else { place }, "{byte} at {place}");
            }
        }
    }

    #[test]
    fn a_number_is_a_whole_word_of_up_to_seven_digits() {
        for count in 0..=8 {
            for byte in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let digits = &"90817263"[..count];
                let text = [digits.as_bytes(), &[byte], b"99999999"].concat();
                let wanted = digits.parse().ok().filter(|_| count < 8 && !is_word(byte));
                let mut glance = Glance { rest: &text };
                assert_eq!(glance.number(), wanted, "{digits} and {byte}");
                assert_eq!(text.len() - glance.rest.len(), wanted.map_or(0, |_| count));
            }
        }
    }
}
