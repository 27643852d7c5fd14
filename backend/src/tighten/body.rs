//! The loops that are simple enough to rewrite: short, with one way in and one way back, and no loop or call inside.

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, EdgeId, Function, Op, Value};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// In a longer loop, what is saved in each turn is little beside the rest.
const MAX_BLOCKS: usize = 24;
const MAX_INSTS: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub block: BlockId,
    /// It runs in each turn that goes round again.
    pub is_certain: bool,
}

pub(super) struct Body {
    /// The block before the loop. It may lead elsewhere too.
    pub before: BlockId,
    pub entry: EdgeId,
    pub back: EdgeId,
    /// Each comes after those that lead to it. The first is the header, and the last has the edge back.
    pub members: SmallVec<[Member; 8]>,
}

impl Body {
    #[inline]
    pub fn headed_by(header: BlockId, function: &Function, cfg: &Cfg) -> Option<Self> {
        let &[(before, entry), (latch, back)] = cfg.predecessors.of(header) else { return None };
        if !(cfg.rank[before] < cfg.rank[header] && cfg.rank[header] <= cfg.rank[latch]) {
            return None;
        }
        // What is put at the end of another loop would run in each turn of that.
        let is_plain = matches!(function.terminator(before).op, Op::Jump | Op::Brcond)
            && function.edges_from(before).iter().all(|edge| cfg.rank[edge.to] > cfg.rank[before]);
        let members = if is_plain { members(header, latch, function, cfg)? } else { return None };
        Some(Self { before, entry, back, members })
    }

    pub fn header(&self) -> BlockId {
        self.members[0].block
    }

    pub fn latch(&self) -> BlockId {
        self.members[self.members.len() - 1].block
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.members.iter().any(|member| member.block == block)
    }

    /// Puts instructions at the end of the block before the loop. The source has them where it has that end.
    pub fn prepare(&self, function: &mut Function, insts: &[Value]) {
        let at = function.terminator(self.before).at;
        insts.iter().for_each(|&value| function.insts[value].at = at);
        let end = function.blocks[self.before].insts.end - 1;
        insert(function, self.before, insts.iter().map(|&value| (end, value)));
    }
}

fn members(header: BlockId, latch: BlockId, function: &Function, cfg: &Cfg) -> Option<SmallVec<[Member; 8]>> {
    let mut blocks = SmallVec::<[BlockId; 8]>::from_slice(&[latch]);
    let mut size = 0;
    let mut next = 0;
    while let Some(&block) = blocks.get(next) {
        next += 1;
        let insts = function.insts_of(block);
        size += insts.len();
        if blocks.len() > MAX_BLOCKS
            || size > MAX_INSTS
            || insts.iter().any(|&each| function.insts[each].op == Op::Call)
        {
            return None;
        }
        for &(from, _) in cfg.predecessors.of(block).iter().filter(|_| block != header) {
            // Any other edge is that of an inner loop, or a second way in.
            if !(cfg.rank[header]..cfg.rank[block]).contains(&cfg.rank[from]) || blocks.len() > MAX_BLOCKS {
                return None;
            } else if !blocks.contains(&from) {
                blocks.push(from);
            }
        }
    }
    blocks.sort_unstable_by_key(|&block| cfg.rank[block]);
    // A member is certain unless an edge leaps over it.
    let mut furthest = cfg.rank[header];
    let member = |&block: &BlockId| {
        let is_certain = furthest <= cfg.rank[block];
        let within = function.edges_from(block).iter().filter(|edge| blocks.contains(&edge.to));
        furthest = within.map(|edge| cfg.rank[edge.to]).fold(furthest, Ord::max);
        Member { block, is_certain }
    };
    Some(blocks.iter().map(member).collect())
}

/// Writes a block anew. Each new instruction comes before the one at a position of `Function::order`, and they are in
/// the order of those.
pub(super) fn insert(function: &mut Function, block: BlockId, insertions: impl Iterator<Item = (u32, Value)>) {
    let mut rest = function.blocks[block].insts.range();
    let start = function.order.len();
    for (position, value) in insertions {
        function.order.extend_from_within(rest.start..position as usize);
        function.order.push(value);
        rest.start = position as usize;
    }
    function.order.extend_from_within(rest);
    function.blocks[block].insts = List::new(start, function.order.len());
}

/// Takes instructions out of a block.
pub(super) fn remove(function: &mut Function, block: BlockId, is_gone: impl Fn(Value) -> bool) {
    let range = function.blocks[block].insts.range();
    let mut end = range.start;
    for position in range {
        function.order[end] = function.order[position];
        end += usize::from(!is_gone(function.order[position]));
    }
    function.blocks[block].insts.end = end as u32;
}
