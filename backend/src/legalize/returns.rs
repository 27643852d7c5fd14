//! The blocks that only return.

use crate::ir::{BlockId, Function, Inst, Op, Value};
use smallvec::SmallVec;
use tablesmith_mc::id::{IdVec, List};

/// The blocks that only return. Each way into one gets a return of its own, which needs no phi,
/// lets a call before it be a tail call, and lets an early exit skip the prologue.
pub(super) struct Returns {
    /// The parameters and the returned values of each such block.
    pub plain: IdVec<BlockId, Option<(List, Inst)>>,
    /// Returns made lately, which edges with the same values share.
    pub recent: Vec<(SmallVec<[Value; 8]>, BlockId)>,
    pub pending: Vec<(SmallVec<[Value; 8]>, BlockId)>,
    pub indirect_branches: usize,
}

impl Returns {
    pub fn find(function: &Function, order: &[BlockId]) -> Self {
        let mut plain = IdVec::default();
        plain.reset(function.blocks.len(), None);
        for &block in &order[1..] {
            let mut insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
            let first = insts.find(|inst| inst.op != Op::LifetimeEnd);
            plain[block] = first.filter(|inst| inst.op == Op::Ret).map(|&inst| (function.blocks[block].params, inst));
        }
        function.addressed.iter().for_each(|&(_, block)| plain[block] = None);
        let indirect_branches = order.iter().filter(|&&block| function.terminator(block).op == Op::Brind).count();
        Self { plain, recent: Vec::new(), pending: Vec::new(), indirect_branches }
    }
}
