//! Natural loops, and an order of the blocks that keeps each loop together.
//!
//! A cycle with two entries has no header that dominates it, and so is no loop here.

use super::block::BlockId;
use super::cfg::{Cfg, UNREACHED};
use std::cmp::Reverse;
use tablesmith_mc::id::{Groups, Id, IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub(crate) LoopId;
}

impl LoopId {
    /// The function itself, which holds all loops.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub header: BlockId,
    pub parent: LoopId,
    /// Its run in `Loops::order`.
    pub blocks: List,
    pub is_innermost: bool,
}

/// The loops of a function, as a tree under [`LoopId::ROOT`].
#[derive(Default)]
pub(crate) struct Loops {
    pub all: IdVec<LoopId, Loop>,
    /// The smallest loop that each block is in.
    pub innermost: IdVec<BlockId, LoopId>,
    /// The reachable blocks. Each comes after those that dominate it, and each loop is one run that its header starts.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`, or [`UNREACHED`].
    pub rank: IdVec<BlockId, u32>,
    /// The blocks directly in each loop, and the headers of the loops directly in it.
    members: Groups<BlockId>,
    /// The outermost loop found so far around each.
    outermost: IdVec<LoopId, LoopId>,
    /// Blocks of the loop being gathered, whose predecessors are still to be looked at.
    pending: Vec<BlockId>,
    /// The source and the destination of each edge that closes a loop.
    latches: Vec<(BlockId, BlockId)>,
}

impl Loops {
    /// It needs no dominators, and finds them itself if some cycle has two entries.
    pub fn compute(&mut self, cfg: &mut Cfg) {
        let mut latches = std::mem::take(&mut self.latches);
        latches.clone_from(&cfg.retreating);
        // Backwards, so that a loop is found before those around it.
        latches.sort_unstable_by_key(|&(_, header)| Reverse(cfg.rank[header]));
        if !self.gather_all(&latches, cfg) {
            cfg.find_dominators();
            latches.retain(|&(latch, header)| cfg.dominates(header, latch));
            self.gather_all(&latches, cfg);
        }
        self.latches = latches;
        self.order.clear();
        let has_loops = self.all.len() > 1;
        if has_loops {
            self.arrange(cfg);
        } else {
            self.order.extend(&cfg.order);
        }
        self.rank.reset(cfg.rank.len(), UNREACHED);
        for (rank, &block) in self.order.iter().enumerate() {
            self.rank[block] = rank as u32;
        }
    }

    /// Makes the loops that some edges close. Says whether each of those does close one.
    fn gather_all(&mut self, latches: &[(BlockId, BlockId)], cfg: &Cfg) -> bool {
        let blocks = List::new(0, cfg.order.len());
        self.all.reset(1, Loop { header: BlockId::ENTRY, parent: LoopId::ROOT, blocks, is_innermost: false });
        self.outermost.reset(1, LoopId::ROOT);
        self.innermost.reset(cfg.rank.len(), LoopId::ROOT);
        self.pending.clear();
        latches.chunk_by(|a, b| a.1 == b.1).all(|own| {
            self.pending.extend(own.iter().map(|&(latch, _)| latch));
            self.gather(own[0].1, cfg)
        })
    }

    /// Makes the loop of `header`, walking back from its latches in `pending`. Says whether it dominates them all.
    fn gather(&mut self, header: BlockId, cfg: &Cfg) -> bool {
        let new = self.all.add(Loop { header, parent: LoopId::ROOT, blocks: List::default(), is_innermost: true });
        self.outermost.add(new);
        self.innermost[header] = new;
        while let Some(mut block) = self.pending.pop() {
            let inner = self.outermost_around(block);
            if inner == new {
                continue;
            }
            if cfg.rank[block] < cfg.rank[header] {
                return false;
            } else if inner == LoopId::ROOT {
                self.innermost[block] = new;
            } else {
                // A loop that was found before joins as a whole, and the walk goes on from its header.
                self.all[inner].parent = new;
                self.outermost[inner] = new;
                self.all[new].is_innermost = false;
                block = self.all[inner].header;
            }
            for &(from, _) in cfg.predecessors.of(block) {
                self.pending.push(from);
            }
        }
        true
    }

    /// The largest loop found so far that a block is in, or the root. It halves the path, as a union-find does.
    fn outermost_around(&mut self, block: BlockId) -> LoopId {
        let mut found = self.innermost[block];
        while self.outermost[found] != found {
            self.outermost[found] = self.outermost[self.outermost[found]];
            found = self.outermost[found];
        }
        found
    }

    /// Fills in `order` and each loop's run in it: reverse postorder, but with all of a loop right after its header.
    fn arrange(&mut self, cfg: &Cfg) {
        // A header stands for its whole loop among the members of the loop around it.
        let owner = |block: BlockId| {
            let inner = &self.all[self.innermost[block]];
            if inner.header == block { inner.parent } else { self.innermost[block] }
        };
        self.members.fill(self.all.len(), cfg.order.iter().map(|&block| (owner(block).index(), block)));
        // The loops that are open, each with the index of its next member.
        let mut stack = vec![(LoopId::ROOT, 0)];
        while let Some((current, next)) = stack.last_mut() {
            let Some(&block) = self.members.of(*current).get(*next) else {
                self.all[*current].blocks.end = self.order.len() as u32;
                stack.pop();
                continue;
            };
            *next += 1;
            let inner = self.innermost[block];
            if inner != *current {
                self.all[inner].blocks.start = self.order.len() as u32;
                stack.push((inner, 0));
            }
            self.order.push(block);
        }
    }

    /// Whether a block is in a loop, or in one inside it.
    #[inline]
    pub fn contains(&self, outer: LoopId, block: BlockId) -> bool {
        self.all[outer].blocks.range().contains(&(self.rank[block] as usize))
    }

    /// The loop that a block is the header of.
    #[inline]
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        let inner = self.innermost[block];
        (inner != LoopId::ROOT && self.all[inner].header == block).then_some(inner)
    }
}
