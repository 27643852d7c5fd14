//! DWARF's numbers of any length.

use gimli::leb128::write::Leb128;

/// Every byte but the last has this bit.
const MORE: u8 = 0x80;

#[inline]
pub fn unsigned(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= MORE.trailing_zeros();
    }
    bytes.push(number as u8);
}

pub fn signed(bytes: &mut Vec<u8>, number: i64) {
    bytes.extend_from_slice(Leb128::signed(number).bytes());
}

/// Makes a number take at least `size` bytes.
pub fn widen(number: &mut Vec<u8>, size: usize, is_negative: bool) {
    while let Some(last) = (number.len() < size).then(|| number.last_mut()).flatten() {
        *last |= MORE;
        number.push(if is_negative { !MORE } else { 0 });
    }
}
