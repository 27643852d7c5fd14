//! The `target datalayout` string.

use super::lexer::small_number;
use crate::error::{Result, fail};
use crate::ir::Type;

/// Alignments in bytes, by kind (`i`, `f` or `v`) and bits.
pub(super) struct DataLayout {
    alignments: Vec<(u8, u32, u32)>,
    pub pointer_alignment: u32,
}

impl DataLayout {
    pub fn parse(text: &[u8], at: u32, pointer: Type) -> Result<Self> {
        let alignments = vec![(b'i', 1, 1), (b'i', 8, 1), (b'i', 16, 2), (b'i', 32, 4), (b'i', 64, 4)];
        let mut layout = Self { alignments, pointer_alignment: pointer.bytes() };
        for item in text.split(|&byte| byte == b'-') {
            let Some((&kind, numbers)) = item.split_first() else { continue };
            let numbers = numbers.split(|&byte| byte == b':').map(|number| small_number(number).unwrap_or(0));
            match (kind, &numbers.map(|number| number.min(1 << 20) as u32).collect::<Vec<_>>()[..]) {
                (b'E', _) => fail!(at, "big-endian modules are not supported"),
                (b'p', &[0, bits, ..]) if bits != pointer.bits() => {
                    fail!(at, "this module has pointers of {bits} bits, and the target of {}", pointer.bits())
                }
                (b'p', &[0, _, align, ..]) => layout.pointer_alignment = (align / 8).next_power_of_two(),
                (b'i' | b'f' | b'v', &[bits, align, ..]) => {
                    layout.alignments.retain(|old| (old.0, old.1) != (kind, bits));
                    layout.alignments.push((kind, bits, (align / 8).next_power_of_two()));
                }
                _ => {}
            }
        }
        layout.alignments.sort_unstable();
        Ok(layout)
    }

    pub fn alignment(&self, ty: Type) -> u32 {
        let kind = if ty.is_int() {
            b'i'
        } else if ty.is_vector() {
            b'v'
        } else {
            b'f'
        };
        let mut listed = self.alignments.iter().filter(|entry| entry.0 == kind);
        let entry = match kind {
            b'i' => listed.clone().find(|entry| entry.1 >= ty.bits()).or(listed.next_back()),
            _ => listed.find(|entry| entry.1 == ty.bits()),
        };
        entry.map_or(ty.bytes().next_power_of_two(), |entry| entry.2)
    }
}
