//! Places in the source of the program that is compiled.

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Position {
    /// The number of its metadata.
    pub file: u64,
    pub line: u64,
    pub column: u64,
}

pub(crate) struct SourceFile {
    pub folder: Vec<u8>,
    pub name: Vec<u8>,
}
