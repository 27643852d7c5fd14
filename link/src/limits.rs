//! The bounds that keep any input from taking endless time or memory.

/// Faults that one run reports. More would only scroll the first away.
pub const MAX_FAULTS: usize = 20;
/// The bytes of an output that come from no input: gaps and alignment. It is more than any board has flash.
pub const MAX_PADDING: u64 = 1 << 28;
/// The bytes of an object's names, for each of its own. Names may share their ends, but not endlessly.
pub const MAX_NAME_SHARING: usize = 16;
/// Scripts and included files, which may name each other.
pub const MAX_SCRIPTS: usize = 100;
/// The bytes of one of those.
pub const MAX_SCRIPT_SIZE: usize = 1 << 20;
/// The operands and operators of an expression. Reading and evaluating it recurse.
pub const MAX_TERMS: usize = 200;
/// Passes of layout. Each settles one more step of a chain of symbols that are used before they are assigned.
pub const MAX_PASSES: usize = 32;
/// Output sections, each of which may be two segments. ELF counts both in 16 bits.
pub const MAX_OUTPUTS: usize = 30_000;
