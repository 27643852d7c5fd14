//! The `target datalayout` string.

use super::lexer::small_number;
use crate::error::{Result, fail};
use crate::ir::Type;

/// Numbers in the string are cut to this, which no type reaches, so that arithmetic on them cannot overflow.
const MAX_NUMBER: u64 = 1 << 20;

/// The alignment in bytes of the type of so many bits.
#[derive(Clone, Copy)]
struct Entry {
    bits: u32,
    align: u32,
}

/// What LLVM takes for integers where the string is silent.
const DEFAULT_INTEGERS: [Entry; 5] = [
    Entry { bits: 1, align: 1 },
    Entry { bits: 8, align: 1 },
    Entry { bits: 16, align: 2 },
    Entry { bits: 32, align: 4 },
    Entry { bits: 64, align: 4 },
];

/// How types are aligned. Each list is in the order of widths.
pub(super) struct DataLayout {
    integers: Vec<Entry>,
    floats: Vec<Entry>,
    vectors: Vec<Entry>,
    pub pointer_alignment: u32,
}

impl DataLayout {
    /// Reads items such as `i64:64` and `p:32:32`. Those that do not bear on sizes and offsets are passed over.
    pub fn parse(text: &[u8], at: u32, pointer: Type) -> Result<Self> {
        let mut layout = Self {
            integers: DEFAULT_INTEGERS.to_vec(),
            floats: Vec::new(),
            vectors: Vec::new(),
            pointer_alignment: pointer.bytes(),
        };
        for item in text.split(|&byte| byte == b'-') {
            let Some((&kind, numbers)) = item.split_first() else { continue };
            // A missing number is 0, so `p:64:64` is about address space 0.
            let number = |digits| small_number(digits).unwrap_or(0).min(MAX_NUMBER) as u32;
            let numbers: Vec<_> = numbers.split(|&byte| byte == b':').map(number).collect();
            match (kind, &numbers[..]) {
                (b'E', _) => fail!(at, "big-endian modules are not supported"),
                (b'p', &[0, bits, ..]) if bits != pointer.bits() => {
                    fail!(at, "this module has pointers of {bits} bits, and the target of {}", pointer.bits())
                }
                (b'p', &[0, _, align, ..]) => layout.pointer_alignment = in_bytes(align),
                (b'i', &[bits, align, ..]) => set(&mut layout.integers, bits, align),
                (b'f', &[bits, align, ..]) => set(&mut layout.floats, bits, align),
                (b'v', &[bits, align, ..]) => set(&mut layout.vectors, bits, align),
                _ => {}
            }
        }
        Ok(layout)
    }

    /// An integer that is not listed is aligned as the next wider one, or as the widest. Any other type that is not
    /// listed is aligned to its size.
    pub fn alignment(&self, ty: Type) -> u32 {
        let bits = ty.bits();
        let entry = if ty.is_int() {
            self.integers.iter().find(|entry| entry.bits >= bits).or(self.integers.last())
        } else {
            let listed = if ty.is_vector() { &self.vectors } else { &self.floats };
            listed.iter().find(|entry| entry.bits == bits)
        };
        entry.map_or_else(|| ty.bytes().next_power_of_two(), |entry| entry.align)
    }
}

fn in_bytes(align_bits: u32) -> u32 {
    (align_bits / 8).next_power_of_two()
}

fn set(entries: &mut Vec<Entry>, bits: u32, align_bits: u32) {
    let entry = Entry { bits, align: in_bytes(align_bits) };
    match entries.binary_search_by_key(&bits, |entry| entry.bits) {
        Ok(index) => entries[index] = entry,
        Err(index) => entries.insert(index, entry),
    }
}
