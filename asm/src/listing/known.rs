//! The lines that instructions have had. Code repeats itself, and a line is copied far sooner than it is made.

use rustc_hash::FxHashMap;
use tablesmith_isa::reverse::Reference;

/// It starts anew once it has so many bytes of text, which bounds its memory.
const MAX_TEXT: usize = 1 << 22;
/// Greater distances hardly ever repeat, so their lines would only fill the memory.
const MAX_DISTANCE: u64 = 1 << 7;
/// An instruction's size mostly follows from so many bytes, whose hash has so many bits.
const DECIDING_BYTES: usize = 3;
const HASH_BITS: u32 = 14;

/// What follows the address, as places in [`Known::text`].
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: u32,
    /// Where the target of a label goes.
    pub gap: u32,
    pub end: u32,
    /// The column that it reaches.
    pub column: u32,
    pub reference: Option<Reference>,
}

pub(super) struct Known {
    pub text: String,
    lines: FxHashMap<u128, Line>,
    /// The size of the latest instruction that started with some bytes, by their hash. It says what to look up.
    sizes: Vec<u8>,
    /// How much of the text the lines have. What follows is that of one which is not kept.
    kept: usize,
    /// The columns of a line depend on the digits of its address.
    digits: usize,
}

#[inline]
fn start_hash(bytes: &[u8]) -> usize {
    /// Odd, with its bits well mixed: 2^32 over the golden ratio.
    const SPREAD: u32 = 0x9e37_79b9;
    let start = bytes.iter().take(DECIDING_BYTES).fold(0, |start, &byte| start << 8 | u32::from(byte));
    (start.wrapping_mul(SPREAD) >> (u32::BITS - HASH_BITS)) as usize
}

/// The bytes of an instruction under a 1, which tells their number.
#[inline]
fn key(bytes: &[u8]) -> Option<u128> {
    (bytes.len() < size_of::<u128>()).then(|| bytes.iter().fold(1, |key, &byte| key << 8 | u128::from(byte)))
}

impl Known {
    pub fn new() -> Self {
        Self { text: String::new(), lines: FxHashMap::default(), sizes: vec![0; 1 << HASH_BITS], kept: 0, digits: 0 }
    }

    /// The size and the line of the instruction that some bytes start with, after an address of so many digits.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], digits: usize) -> Option<(usize, Line)> {
        if digits != self.digits || self.kept > MAX_TEXT {
            self.digits = digits;
            self.lines.clear();
            self.kept = 0;
        }
        self.text.truncate(self.kept);
        let size = usize::from(self.sizes[start_hash(bytes)]);
        Some((size, *self.lines.get(&key(bytes.get(..size)?)?)?))
    }

    /// Keeps the line of the first `size` of some bytes.
    pub fn add(&mut self, bytes: &[u8], size: usize, line: Line) {
        let may_repeat = line.reference.is_none_or(|reference| reference.distance.unsigned_abs() <= MAX_DISTANCE);
        if let Some(key) = key(&bytes[..size]).filter(|_| may_repeat) {
            self.kept = self.text.len();
            self.sizes[start_hash(bytes)] = size as u8;
            self.lines.insert(key, line);
        }
    }
}
