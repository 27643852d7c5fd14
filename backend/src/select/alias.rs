//! Registers that are other names for each other.
//!
//! A value has its register before its pattern is known. If that makes no instruction, as for most truncations, the
//! register becomes an alias of the operand's, and the allocator renames the uses as it first reads them.

use crate::mir::{Function, Origin, VReg};
use tablesmith_mc::id::IdVec;

#[derive(Default)]
pub(super) struct Aliases {
    /// Each alias, and the register that it is another name for.
    pairs: Vec<(VReg, VReg)>,
    /// As of the last [`settle`](Self::settle), the register behind each. It is empty if there was no alias.
    behind: IdVec<VReg, VReg>,
}

impl Aliases {
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.behind.clear();
    }

    pub fn add(&mut self, alias: VReg, of: VReg) {
        self.pairs.push((alias, of));
    }

    /// Lets [`Self::resolve`] know of all aliases so far.
    pub fn settle(&mut self, function: &Function) {
        if self.pairs.is_empty() {
            return;
        }
        let behind = &mut self.behind;
        behind.clear();
        behind.extend(function.vregs.ids());
        for &(alias, of) in &self.pairs {
            behind[alias] = of;
        }
        for &(alias, _) in &self.pairs {
            // Halving each path, as a union-find does, keeps a long chain from taking quadratic time.
            let mut root = alias;
            while behind[root] != root {
                behind[root] = behind[behind[root]];
                root = behind[root];
            }
            behind[alias] = root;
        }
    }

    #[inline]
    pub fn resolve(&self, vreg: VReg) -> VReg {
        self.behind.get(vreg.0 as usize).copied().unwrap_or(vreg)
    }

    /// Tells the function of its aliases, and takes them out of its edges.
    pub fn publish(&self, function: &mut Function) {
        if self.pairs.is_empty() {
            return;
        }
        for &(alias, _) in &self.pairs {
            function.vregs[alias].origin = Origin::Alias(self.behind[alias]);
        }
        for vreg in &mut function.values {
            *vreg = self.behind[*vreg];
        }
    }
}
