//! Bytes that are no instructions, and the places in them that depend on addresses.

use tablesmith_isa::operand::{GlobalId, Label};

#[derive(Clone, Debug, Default)]
pub struct Data {
    pub size: u64,
    /// Its start. The rest is zeros.
    pub bytes: Vec<u8>,
    pub addresses: Vec<Address>,
    pub distances: Vec<Distance>,
    pub differences: Vec<Difference>,
    pub constant: bool,
    /// A string whose address does not matter, which the linker may merge with others.
    pub mergeable_string: bool,
}

/// An address within data.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub offset: u64,
    pub size: u8,
    pub symbol: GlobalId,
    pub addend: i64,
    /// It counts from its own place.
    pub relative: bool,
}

/// Four bytes that say how far apart two labels of a function are.
///
/// The data holds the number already. Assembly names the labels instead, since an assembler may choose other encodings.
#[derive(Clone, Copy, Debug)]
pub struct Distance {
    pub offset: u64,
    pub function: GlobalId,
    /// `None` for the start of the function.
    pub from: Option<Label>,
    pub to: Label,
}

/// One symbol less another of the same section, which is known once both are laid out.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub offset: u64,
    pub size: u8,
    pub plus: GlobalId,
    pub minus: GlobalId,
    pub addend: i64,
}
