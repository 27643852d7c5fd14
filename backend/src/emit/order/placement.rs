//! Chooses the order of the blocks: chains in which each block falls through to the next (Pettis and Hansen, 1990).

use super::rotation::rotate_loops;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Edge, Exit, Function};
use std::hint::select_unpredictable;
use tablesmith_mc::id::{Id, IdVec};

/// A block is cold if it runs less than this share of the times that its predecessor, or the function, does.
/// That is below what a few ordinary branches leave, and above what `prepare` gives a way to a cold call.
const COLD: f32 = 1.0 / 200.0;

/// How many blocks are looked at in search of the end of a run of empty ones. An empty loop has no end, and without
/// a limit a long run would take quadratic time.
const MAX_EMPTY_RUN: usize = 16;

/// What a jump's edge counts beside a branch's. Falling through saves a jump a whole instruction, and a branch only
/// its being taken, so the jump wins a near tie.
const JUMP_WEIGHT: f32 = 1.1;

/// Where ways meet in code that should be short, one falls through ahead of the others only if it brings more than this
/// share. That sends the others out of line, with two long jumps each, which is not worth a weak guess.
const JOIN_SHARE: f32 = 0.7;

/// Outside its loops, a function of more blocks than this should be short. In a smaller one most jumps are.
const MANY_BLOCKS: usize = 32;

/// How control comes to a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WayIn {
    None,
    /// Only from the branch that ends this block, which has a lower number.
    Branch(BlockId),
    Other,
}

/// A block's place in its chain.
#[derive(Clone, Copy)]
struct Link {
    /// Where a jump to the block really leads: past any empty blocks.
    destination: BlockId,
    /// `NONE` at the end of a chain.
    next: BlockId,
    /// For an end of a chain, the other end.
    other_end: BlockId,
    /// The header of the loop whose code starts with it, or `NONE`.
    starts_loop: BlockId,
    way_in: WayIn,
    /// For the head of a chain, the lowest rank of its blocks, and whether all are cold.
    rank: u32,
    is_cold: bool,
    is_head: bool,
    /// The block should be short, so an edge falls into it only if it brings most of its runs.
    prefers_size: bool,
}

#[derive(Default)]
pub(super) struct Placement {
    /// The blocks that something reaches, from first to last.
    pub order: Vec<BlockId>,
    links: IdVec<BlockId, Link>,
    /// Ids, each below what it is sorted by: first the edges that could fall through, and then the heads of chains.
    sorted: Vec<u64>,
    has_loops: bool,
}

/// An id below a key, so that they sort as one plain integer.
fn keyed(key: u32, id: u32) -> u64 {
    u64::from(key) << u32::BITS | u64::from(id)
}

impl Placement {
    /// Finds the order, and leads the function's edges past empty blocks.
    pub fn compute(&mut self, function: &mut Function) {
        self.link_blocks(function);
        self.follow_edges(function);
        self.chain(function);
        self.arrange();
        if self.has_loops && !function.traits.optimize_size && !function.traits.is_unoptimized {
            rotate_loops(function, &mut self.order, |header, top| {
                self.links[header].starts_loop = BlockId::NONE;
                if self.links[top].starts_loop == BlockId::NONE {
                    self.links[top].starts_loop = header;
                }
            });
        }
    }

    /// The block that stands for this one, which is another if this one is empty.
    pub fn destination(&self, block: BlockId) -> BlockId {
        self.links[block].destination
    }

    #[inline]
    pub fn way_in(&self, block: BlockId) -> WayIn {
        self.links[block].way_in
    }

    /// The header of the loop whose code starts with a block.
    #[inline]
    pub fn loop_starting_at(&self, block: BlockId) -> Option<BlockId> {
        Some(self.links[block].starts_loop).filter(|&header| header != BlockId::NONE)
    }

    /// Makes each block a chain of its own.
    fn link_blocks(&mut self, function: &Function) {
        let is_large = function.blocks.len() > MANY_BLOCKS;
        // The rank at which the loops so far end.
        let mut loops_end = 0;
        self.links.clear();
        self.links.extend(function.blocks.iter().zip(function.blocks.ids()).map(|(data, block)| {
            loops_end = data.heads.map_or(loops_end, |(after, _)| after.0.max(loops_end));
            let is_empty = data.insts.is_empty() & (data.exit == Exit::Jump) & (block != BlockId::ENTRY);
            Link {
                destination: if is_empty { past_empty_blocks(function, block) } else { block },
                next: BlockId::NONE,
                other_end: block,
                starts_loop: data.heads.map_or(BlockId::NONE, |_| block),
                way_in: WayIn::None,
                rank: data.rank,
                is_cold: data.frequency < COLD,
                is_head: true,
                prefers_size: is_large & (block.0 >= loops_end) | function.traits.optimize_size,
            }
        }));
        self.has_loops = loops_end != 0;
        self.links[BlockId::ENTRY].is_cold = false;
        self.links[BlockId::ENTRY].way_in = WayIn::Other;
        for &(_, destination) in &function.addressed {
            if let Destination::Block(block) = destination {
                let block = self.destination(block);
                self.links[block].way_in = WayIn::Other;
            }
        }
    }

    /// Leads each edge past empty blocks, and lists those that could fall through, the best first.
    ///
    /// Few of its tests could be predicted, so they are combined without branches.
    fn follow_edges(&mut self, function: &mut Function) {
        let links = &mut self.links;
        let mut listed = 0;
        self.sorted.resize(function.edges.len(), 0);
        for (edge, id) in function.edges.iter_mut().zip(0..) {
            let Some(from) = function.blocks.get(edge.from.index()) else { continue };
            edge.to = links[edge.to].destination;
            let to = &function.blocks[edge.to];
            let is_used = links[edge.from].destination == edge.from;
            let is_branch = from.exit == Exit::Branch;

            let way_in = &mut links[edge.to].way_in;
            let is_only = (*way_in == WayIn::None) & is_branch & (edge.from < edge.to);
            let new_way = select_unpredictable(is_only, WayIn::Branch(edge.from), WayIn::Other);
            *way_in = select_unpredictable(is_used, new_way, *way_in);

            let may_fall = is_branch | (from.exit != Exit::Other) & (id == from.edges.start);
            // A way back to the header of a loop is left to rotation. Any other that is no main way still falls
            // through if it is the last of those that meet, since chains keep the order of the blocks.
            let is_main_way = match to.heads {
                Some(_) => from.rank < to.rank,
                None => !links[BlockId(to.rank)].prefers_size | (edge.frequency > JOIN_SHARE * to.frequency),
            };
            let is_cold = to.frequency < COLD * from.frequency;
            let weighted = JUMP_WEIGHT * edge.frequency;
            // Floats that are not negative sort as their bits do.
            let priority = select_unpredictable(from.exit == Exit::Jump, weighted.to_bits(), edge.frequency.to_bits());
            self.sorted[listed] = keyed(!priority, id);
            listed += usize::from(is_used & may_fall & is_main_way & !is_cold);
        }
        self.sorted.truncate(listed);
        self.sorted.sort_unstable();
    }

    /// Makes each listed edge fall through, if it leads from the end of one chain to the start of another.
    fn chain(&mut self, function: &Function) {
        let links = &mut self.links;
        for &entry in &self.sorted {
            let Edge { from, to, .. } = function.edges[EdgeId(entry as u32)];
            let head = links[from].other_end;
            let Link { other_end: tail, rank, is_cold, is_head, .. } = links[to];
            if (links[from].next == BlockId::NONE) & is_head & (head != to) {
                links[from].next = to;
                links[to].is_head = false;
                links[tail].other_end = head;
                let head = &mut links[head];
                head.other_end = tail;
                head.rank = head.rank.min(rank);
                head.is_cold &= is_cold;
            }
        }
    }

    /// Orders the chains as their blocks were, with the cold ones last.
    fn arrange(&mut self) {
        let mut listed = 0;
        self.sorted.resize(self.links.len(), 0);
        for (link, block) in self.links.iter().zip(0..) {
            self.sorted[listed] = keyed(u32::from(link.is_cold) << (u32::BITS - 1) | link.rank, block);
            listed += usize::from(link.is_head & (link.way_in != WayIn::None));
        }
        self.sorted.truncate(listed);
        self.sorted.sort_unstable();
        self.order.clear();
        for &entry in &self.sorted {
            let mut block = BlockId(entry as u32);
            while block != BlockId::NONE {
                self.order.push(block);
                block = self.links[block].next;
            }
        }
    }
}

/// The first block from `start` on that does more than jump, or `start` itself if none is near.
fn past_empty_blocks(function: &Function, start: BlockId) -> BlockId {
    let mut block = start;
    for _ in 0..MAX_EMPTY_RUN {
        let data = &function.blocks[block];
        if data.exit != Exit::Jump || !data.insts.is_empty() {
            return block;
        }
        block = function.edges[EdgeId(data.edges.start)].to;
    }
    start
}
