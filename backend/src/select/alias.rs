//! Registers that are other names for each other.

use crate::mir::VReg;
use tablesmith_mc::id::IdVec;

#[inline]
pub(super) fn resolve(aliases: &mut IdVec<VReg, VReg>, mut vreg: VReg) -> VReg {
    while aliases[vreg] != vreg {
        aliases[vreg] = aliases[aliases[vreg]];
        vreg = aliases[vreg];
    }
    vreg
}
