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

/// One symbol less another.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub offset: u64,
    pub size: u8,
    pub plus: GlobalId,
    pub minus: GlobalId,
    pub addend: i64,
    pub way: Way,
}

/// How an object comes by a [`Difference`]. An assembler finds that out for itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Both symbols lie in one section, so it is a number once they are laid out.
    Known,
    /// The second lies in the section of the data, so a relocation from the place serves.
    FromPlace,
    /// One relocation adds the first, and another subtracts the second.
    Paired,
}
