//! Predecessors, reverse postorder and dominators.

use super::block::{BlockId, EdgeId};
use super::function::Function;
use std::hint::select_unpredictable;
use tablesmith_mc::id::{Groups, Id, IdVec, List};

/// A control-flow graph, of the IR or of machine code.
pub(crate) trait Graph {
    fn block_count(&self) -> usize;
    fn edges_of(&self, block: BlockId) -> List;
    fn destination(&self, edge: EdgeId) -> BlockId;
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn edges_of(&self, block: BlockId) -> List {
        self.blocks[block].edges
    }

    #[inline]
    fn destination(&self, edge: EdgeId) -> BlockId {
        self.edges[edge].to
    }
}

/// The rank of a block that no path from the entry leads to.
pub(crate) const UNREACHED: u32 = u32::MAX;
/// The rank of a block that the search has found, until it is numbered.
const FOUND: u32 = UNREACHED - 1;

/// With more predecessors than this, a block's search for its dominator remembers where it has been.
const FEW_PREDECESSORS: usize = 8;

/// What is known of a graph. It keeps its memory from one to the next.
#[derive(Default)]
pub(crate) struct Cfg {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`, or [`UNREACHED`].
    pub rank: IdVec<BlockId, u32>,
    /// The edges into each block from reachable ones, each with its source, in the order of those.
    pub predecessors: Groups<(BlockId, EdgeId)>,
    /// Each block's immediate dominator. The entry block is its own.
    pub dominator: IdVec<BlockId, BlockId>,
    /// Each block's run in a preorder of the dominator tree.
    subtree: IdVec<BlockId, List>,
    /// The path of the search, and for each block on it the edges that are still to follow.
    stack: Vec<(BlockId, List)>,
    /// The source and the destination of each edge that leads back in `order`.
    pub retreating: Vec<(BlockId, BlockId)>,
    /// For each block, the latest of those searches to pass it, and how many there have been.
    passed: IdVec<BlockId, u64>,
    searches: u64,
}

impl Cfg {
    pub fn compute(&mut self, graph: &impl Graph) {
        self.compute_flow(graph);
        self.find_dominators();
    }

    /// Finds all but the dominators.
    pub fn compute_flow(&mut self, graph: &impl Graph) {
        self.dominator.clear();
        self.subtree.clear();
        self.retreating.clear();
        self.predecessors.start_counting(graph.block_count());
        self.find_order(graph);
        self.predecessors.make_room((BlockId::NONE, EdgeId(0)));
        let ranks = self.rank.as_mut_slice();
        for (rank, &from) in (0..).zip(&self.order) {
            ranks[from.index()] = rank;
            for edge in graph.edges_of(from).ids() {
                let to = graph.destination(edge);
                self.predecessors.place(to.index(), (from, edge));
                if ranks[to.index()] != FOUND {
                    self.retreating.push((from, to));
                }
            }
        }
    }

    /// Searches depth first, with a stack of its own, since a path may be as long as the function.
    ///
    /// It also counts the predecessors of each block.
    fn find_order(&mut self, graph: &impl Graph) {
        self.rank.reset(graph.block_count(), UNREACHED);
        self.order.clear();
        let ranks = self.rank.as_mut_slice();
        let mut block = BlockId::ENTRY;
        ranks[block.index()] = FOUND;
        let mut edges = graph.edges_of(block);
        loop {
            while !edges.is_empty() {
                // The last edge is walked first, so that the first one's block comes first.
                edges.end -= 1;
                let to = graph.destination(EdgeId(edges.end));
                self.predecessors.count(to.index());
                if std::mem::replace(&mut ranks[to.index()], FOUND) == UNREACHED {
                    self.stack.push((block, edges));
                    block = to;
                    edges = graph.edges_of(to);
                }
            }
            self.order.push(block);
            let Some(earlier) = self.stack.pop() else { break };
            (block, edges) = earlier;
        }
        self.order.reverse();
    }

    /// Finds the dominators of the latest flow, by the iteration of Cooper, Harvey and Kennedy.
    pub fn find_dominators(&mut self) {
        self.dominator.reset(self.rank.len(), BlockId::NONE);
        self.dominator[BlockId::ENTRY] = BlockId::ENTRY;
        loop {
            for index in 1..self.order.len() {
                let block = self.order[index];
                let predecessors = self.predecessors.of(block);
                if let [(only, _)] = *predecessors {
                    self.dominator[block] = only;
                    continue;
                } else if predecessors.len() > FEW_PREDECESSORS {
                    self.dominator[block] = self.dominator_of_many(block);
                    continue;
                }
                let mut found = BlockId::NONE;
                for &(from, _) in predecessors.iter().rev() {
                    // In the first round, nothing is known yet of a block that comes later.
                    if self.rank[from] >= self.rank[block] && self.dominator[block] == BlockId::NONE {
                        continue;
                    }
                    found = if found == BlockId::NONE { from } else { self.common_dominator(found, from) };
                }
                self.dominator[block] = found;
            }
            self.number_tree();
            // The tree is right if no retreating edge goes round it. That holds after one round,
            // unless a loop has two entries.
            if self.retreating.iter().all(|&(from, to)| self.dominates(self.dominator[to], from)) {
                return;
            }
        }
    }

    /// One step of that iteration, for a block with many predecessors. It passes no block twice, so it takes linear
    /// time even where they hang from a long chain, as the ways to a shared landing pad do.
    fn dominator_of_many(&mut self, block: BlockId) -> BlockId {
        self.searches += 1;
        self.passed.resize(self.rank.len(), 0);
        let mut found = BlockId::NONE;
        for &(mut from, _) in self.predecessors.of(block) {
            if self.rank[from] >= self.rank[block] && self.dominator[block] == BlockId::NONE {
                continue;
            } else if found == BlockId::NONE {
                found = from;
            }
            while from != found {
                if self.rank[found] > self.rank[from] {
                    found = self.dominator[found];
                } else if std::mem::replace(&mut self.passed[from], self.searches) == self.searches {
                    // An earlier way up went on from here, to `found` or a block below it.
                    break;
                } else {
                    from = self.dominator[from];
                }
            }
        }
        found
    }

    /// Fills in `subtree`, which makes [`Self::dominates`] a test of a range.
    fn number_tree(&mut self) {
        // At first, `end` is the size of a block's subtree.
        self.subtree.reset(self.rank.len(), List { start: 0, end: 1 });
        let subtree = self.subtree.as_mut_slice();
        let parents = &self.dominator.as_slice()[..subtree.len()];
        for block in self.order[1..].iter().rev().map(|block| block.index()) {
            subtree[parents[block].index()].end += subtree[block].end;
        }
        // While numbering, `end` is the next free number below a block.
        subtree[BlockId::ENTRY.index()].end = 1;
        for block in self.order[1..].iter().map(|block| block.index()) {
            let size = subtree[block].end;
            let parent = &mut subtree[parents[block].index()];
            let start = parent.end;
            parent.end += size;
            subtree[block] = List { start, end: start + 1 };
        }
    }

    /// As [`Self::dominator_of_both`], while the tree is not numbered yet.
    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let is_later = self.rank[a] > self.rank[b];
            (a, b) = (self.dominator[select_unpredictable(is_later, a, b)], select_unpredictable(is_later, b, a));
        }
        a
    }

    /// The nearest block that dominates two. It takes as long as the way up from `a`, however deep `b` lies.
    pub fn dominator_of_both(&self, mut a: BlockId, b: BlockId) -> BlockId {
        while a != BlockId::ENTRY && !self.dominates(a, b) {
            a = self.dominator[a];
        }
        a
    }

    /// A run of numbers, of which each block that this one dominates has one. Its own is the first.
    #[inline]
    pub fn dominated_by(&self, block: BlockId) -> List {
        self.subtree[block]
    }

    /// Whether every path from the entry to `b` goes through `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        (self.subtree[a].start..self.subtree[a].end).contains(&self.subtree[b].start)
    }
}
