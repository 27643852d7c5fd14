//! Pieces of SMT-LIB about bits.

pub(super) fn number(bits: u32, value: u128) -> String {
    format!("(_ bv{} {bits})", value & u128::MAX >> u128::BITS.saturating_sub(bits))
}

pub(super) fn bit(test: String) -> String {
    format!("(ite {test} #b1 #b0)")
}

pub(super) fn slice(value: &str, low: u32, bits: u32) -> String {
    format!("((_ extract {} {low}) {value})", low + bits - 1)
}

pub(super) fn extend(is_signed: bool, value: &str, by: u32) -> String {
    format!("((_ {}_extend {by}) {value})", if is_signed { "sign" } else { "zero" })
}

/// A term of `from` bits, cut to `bits` or extended with zeros.
pub(super) fn resized(value: &str, from: u32, bits: u32) -> String {
    if bits <= from { slice(value, 0, bits) } else { extend(false, value, bits - from) }
}
