//! Places in the source of the program that is compiled.

/// A line and a column, as a line table has them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Position {
    /// The number of the file's metadata.
    pub file: u64,
    pub line: u64,
    pub column: u64,
}

/// The path of a file, in the two parts that a line table has.
pub(crate) struct SourceFile {
    pub folder: Vec<u8>,
    pub name: Vec<u8>,
}
