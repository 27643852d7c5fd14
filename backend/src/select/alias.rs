//! Registers that are other names for each other.
//!
//! A value has its register before its pattern is known. If that makes no instruction, as for most truncations, the
//! register becomes an alias of the operand's, and all uses are renamed at the end.

use crate::mir::VReg;
use tablesmith_mc::id::IdVec;

/// For each register, the one that it is another name for, or itself.
pub(super) type Aliases = IdVec<VReg, VReg>;

/// The register behind any aliases. It halves the path, as a union-find does.
#[inline]
pub(super) fn resolve(aliases: &mut Aliases, mut vreg: VReg) -> VReg {
    while aliases[vreg] != vreg {
        aliases[vreg] = aliases[aliases[vreg]];
        vreg = aliases[vreg];
    }
    vreg
}
