//! What keeps any input within seconds and under 2 GiB. `docs/records.md` lists these for users.

/// The bytes of all files together, each counted as often as it is included.
pub(crate) const MAX_SOURCE: usize = 1 << 26;
/// How many `include`s one run obeys.
pub(crate) const MAX_INCLUDES: usize = 10_000;
/// The tokens of one top-level statement, which the parser holds all at once.
pub(crate) const MAX_TOKENS: usize = 1 << 21;
/// The nesting of brackets, of includes and of list types.
pub(crate) const MAX_NESTING: usize = 256;
/// The nesting of statements, where each `else if` is a level.
pub(crate) const MAX_STATEMENT_NESTING: usize = 1000;
/// The elements of a list, or the bits of a value.
pub(crate) const MAX_LENGTH: usize = 1 << 20;
/// The bytes of one value when it is printed. A part that stands twice counts twice.
pub(crate) const MAX_VALUE: usize = 1 << 26;
/// The fields of a record, the parameters of a class, or the variables of a scope.
pub(crate) const MAX_MEMBERS: usize = 1 << 12;
/// The nesting of values, and the recursion of substitutions and class instances.
pub(crate) const MAX_DEPTH: u32 = 4000;
/// The memory for records and values, in units of 16 bytes.
pub(crate) const MAX_MEMORY: usize = 1 << 26;
/// The time, in steps of a few nanoseconds.
pub(crate) const MAX_STEPS: usize = 1 << 29;
/// The bytes of printed records or JSON.
pub(crate) const MAX_OUTPUT: usize = 1 << 29;
/// The pairs of patterns that match some tree alike, each of which the checks compare.
pub(crate) const MAX_RIVALRIES: usize = 1 << 22;
/// The errors of one run.
pub(crate) const MAX_ERRORS: usize = 100;
/// Enough for the deepest recursion that these limits allow, in a debug build too.
pub(crate) const STACK_SIZE: usize = 256 << 20;
