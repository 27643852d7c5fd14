//! Natural loops, and an order of the blocks that keeps each loop together.

use super::block::BlockId;
use super::cfg::Cfg;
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

#[derive(Default)]
pub(crate) struct Loops {
    pub all: IdVec<LoopId, Loop>,
    pub innermost: IdVec<BlockId, LoopId>,
    /// Every block comes after those that dominate it.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`.
    pub rank: IdVec<BlockId, u32>,
    members: Groups<BlockId>,
    /// The outermost loop found so far around each.
    outermost: IdVec<LoopId, LoopId>,
    pending: Vec<BlockId>,
}

impl Loops {
    pub fn compute(&mut self, cfg: &Cfg) {
        let blocks = List::new(0, cfg.order.len());
        self.all.reset(1, Loop { header: BlockId::ENTRY, parent: LoopId::ROOT, blocks, is_innermost: false });
        self.outermost.reset(1, LoopId::ROOT);
        self.innermost.reset(cfg.rank.len(), LoopId::ROOT);
        for &header in cfg.order.iter().rev() {
            let sources = cfg.predecessors.of(header).iter().map(|&(from, _)| from);
            self.pending.extend(sources.filter(|&from| cfg.dominates(header, from)));
            if !self.pending.is_empty() {
                self.gather(header, cfg);
            }
        }
        self.order.clear();
        match self.all.len() {
            1 => self.order.extend(&cfg.order),
            _ => self.arrange(cfg),
        }
        self.rank.reset(cfg.rank.len(), u32::MAX);
        for (rank, &block) in self.order.iter().enumerate() {
            self.rank[block] = rank as u32;
        }
    }

    /// Makes the loop of `header`, walking back from its latches in `pending`.
    fn gather(&mut self, header: BlockId, cfg: &Cfg) {
        let new = self.all.add(Loop { header, parent: LoopId::ROOT, blocks: List::default(), is_innermost: true });
        self.outermost.add(new);
        self.innermost[header] = new;
        while let Some(mut block) = self.pending.pop() {
            let mut inner = self.innermost[block];
            while self.outermost[inner] != inner {
                self.outermost[inner] = self.outermost[self.outermost[inner]];
                inner = self.outermost[inner];
            }
            if inner == new {
                continue;
            } else if inner == LoopId::ROOT {
                self.innermost[block] = new;
            } else {
                (self.all[inner].parent, self.outermost[inner], self.all[new].is_innermost) = (new, new, false);
                block = self.all[inner].header;
            }
            self.pending.extend(cfg.predecessors.of(block).iter().map(|&(from, _)| from));
        }
    }

    fn arrange(&mut self, cfg: &Cfg) {
        // A header stands for its whole loop among the members of the loop around it.
        let owner = |block: BlockId| {
            let inner = &self.all[self.innermost[block]];
            if inner.header == block { inner.parent } else { self.innermost[block] }
        };
        self.members.fill(self.all.len(), cfg.order.iter().map(|&block| (owner(block).index(), block)));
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

    #[inline]
    pub fn contains(&self, outer: LoopId, block: BlockId) -> bool {
        self.all[outer].blocks.range().contains(&(self.rank[block] as usize))
    }

    /// The loop that a block is the header of.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        Some(self.innermost[block]).filter(|&inner| inner != LoopId::ROOT && self.all[inner].header == block)
    }
}
