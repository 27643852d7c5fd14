//! What keeps any text within seconds and a few hundred megabytes. `docs/assembly.md` lists these for users.

/// The bytes of one file.
pub(super) const MAX_FILE: usize = 1 << 30;
/// The nesting of macros, repetitions and included files.
pub(super) const MAX_NESTING: usize = 256;
/// The bytes of text that all macros, repetitions and included files come to.
pub(super) const MAX_EXPANDED: usize = 1 << 26;
/// What one expansion counts as at least, since even an empty one takes time.
pub(super) const LEAST_EXPANSION: usize = 16;
/// The bytes of all sections that have contents.
pub(super) const MAX_CONTENTS: u64 = 1 << 28;
/// The bytes of one section of zeros, which is more than any address space.
pub(super) const MAX_ZEROS: u64 = 1 << 48;
/// An alignment.
pub(super) const MAX_ALIGNMENT: u64 = 1 << 30;
/// The nesting of an expression, with those of the symbols that it names.
pub(super) const MAX_DEPTH: u32 = 256;
/// The operators of one expression, with those of the symbols that it names, each as often as it is named.
pub(super) const MAX_STEPS: u32 = 1 << 12;
/// The passes. Each settles the numbers that depend on the one before.
pub(super) const MAX_PASSES: usize = 16;
/// The number of a file in line data. All below the greatest are written.
pub(super) const MAX_FILE_NUMBER: i64 = 1 << 16;
