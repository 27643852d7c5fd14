//! Chooses the order of the blocks: chains in which each block falls through to the next (Pettis and Hansen, 1990).

use super::rotation::rotate_loops;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Edge, Exit, Function};
use std::cmp::Reverse;
use tablesmith_mc::id::IdVec;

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

/// A block's place in its chain.
#[derive(Clone, Copy)]
struct Link {
    /// Where a jump to the block really leads: past any empty blocks.
    destination: BlockId,
    next: Option<BlockId>,
    previous: Option<BlockId>,
    /// For an end of a chain, the other end.
    other_end: BlockId,
    /// The header of the loop whose code starts with it.
    starts_loop: Option<BlockId>,
    is_reached: bool,
}

/// A chain of blocks. The fields are in the order in which they decide its place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Chain {
    is_cold: bool,
    /// The lowest rank of its blocks.
    rank: u32,
    head: BlockId,
}

#[derive(Default)]
pub(super) struct Placement {
    /// The blocks that something reaches, from first to last.
    pub order: Vec<BlockId>,
    links: IdVec<BlockId, Link>,
    /// The edges that could fall through, each after its priority.
    candidates: Vec<(Reverse<u32>, EdgeId)>,
    chains: Vec<Chain>,
    /// By the ranks of blocks.
    is_in_loop: Vec<bool>,
}

impl Placement {
    /// Finds the order, and leads the function's edges past empty blocks.
    pub fn compute(&mut self, function: &mut Function) {
        self.skip_empty_blocks(function);
        self.find_candidates(function);
        self.chain(function);
        self.arrange(function);
        if !function.traits.optimize_size && !function.traits.is_unoptimized {
            rotate_loops(function, &mut self.order, |header, top| {
                self.links[header].starts_loop = None;
                self.links[top].starts_loop.get_or_insert(header);
            });
        }
    }

    /// The block that stands for this one, which is another if this one is empty.
    pub fn destination(&self, block: BlockId) -> BlockId {
        self.links[block].destination
    }

    /// The header of the loop whose code starts with a block.
    pub fn loop_starting_at(&self, block: BlockId) -> Option<BlockId> {
        self.links[block].starts_loop
    }

    fn skip_empty_blocks(&mut self, function: &mut Function) {
        self.links.clear();
        for block in function.blocks.ids() {
            self.links.add(Link {
                destination: if block == BlockId::ENTRY { block } else { past_empty_blocks(function, block) },
                next: None,
                previous: None,
                other_end: block,
                starts_loop: function.blocks[block].heads.map(|_| block),
                is_reached: false,
            });
        }
        for edge in function.edges.iter_mut().filter(|edge| edge.from != BlockId::NONE) {
            edge.to = self.links[edge.to].destination;
        }
    }

    /// Marks the blocks that something reaches, and lists the edges that could fall through, the best first.
    fn find_candidates(&mut self, function: &Function) {
        self.links[BlockId::ENTRY].is_reached = true;
        for &(_, destination) in &function.addressed {
            if let Destination::Block(block) = destination {
                let block = self.destination(block);
                self.links[block].is_reached = true;
            }
        }
        self.candidates.clear();
        // The rank at which the loops so far end.
        let mut loops_end = 0;
        self.is_in_loop.clear();
        for block in function.blocks.ids() {
            loops_end = function.blocks[block].heads.map_or(loops_end, |(after, _)| after.0.max(loops_end));
            self.is_in_loop.push(block.0 < loops_end);
        }
        for block in function.blocks.ids() {
            if self.destination(block) != block {
                continue;
            }
            let data = &function.blocks[block];
            for id in data.edges.ids::<EdgeId>() {
                let edge = &function.edges[id];
                self.links[edge.to].is_reached = true;
                let may_fall = data.exit == Exit::Branch
                    || matches!(data.exit, Exit::Jump | Exit::Fork) && id.0 == data.edges.start;
                if may_fall && self.is_main_way(function, edge) {
                    // Floats that are not negative sort as their bits do.
                    self.candidates.push((Reverse(priority(function, edge).to_bits()), id));
                }
            }
        }
        self.candidates.sort_unstable();
    }

    /// Whether an edge may claim to fall into its block. A way back to the header of a loop is left to rotation.
    ///
    /// Any other still falls through if it is the last of those that meet, since chains keep the order of the blocks.
    fn is_main_way(&self, function: &Function, edge: &Edge) -> bool {
        let to = &function.blocks[edge.to];
        if to.heads.is_some() {
            return function.blocks[edge.from].rank < to.rank;
        }
        let runs_seldom = function.blocks.len() > MANY_BLOCKS && !self.is_in_loop[to.rank as usize];
        !(runs_seldom || function.traits.optimize_size) || edge.frequency > JOIN_SHARE * to.frequency
    }

    /// Makes each candidate fall through, if it leads from the end of one chain to the start of another.
    fn chain(&mut self, function: &Function) {
        for &(_, id) in &self.candidates {
            let Edge { from, to, .. } = function.edges[id];
            let head = self.links[from].other_end;
            let tail = self.links[to].other_end;
            let joins_chains = self.links[from].next.is_none() && self.links[to].previous.is_none() && head != to;
            let is_cold = function.blocks[to].frequency < COLD * function.blocks[from].frequency;
            if joins_chains && !is_cold {
                self.links[from].next = Some(to);
                self.links[to].previous = Some(from);
                self.links[head].other_end = tail;
                self.links[tail].other_end = head;
            }
        }
    }

    /// Orders the chains as their blocks were, with the cold ones last.
    fn arrange(&mut self, function: &Function) {
        let links = &self.links;
        let blocks_from = |head: BlockId| std::iter::successors(Some(head), |&block| links[block].next);
        self.chains.clear();
        for head in links.ids().filter(|&block| links[block].is_reached && links[block].previous.is_none()) {
            let mut chain = Chain { is_cold: head != BlockId::ENTRY, rank: u32::MAX, head };
            for block in blocks_from(head) {
                chain.is_cold &= function.blocks[block].frequency < COLD;
                chain.rank = chain.rank.min(function.blocks[block].rank);
            }
            self.chains.push(chain);
        }
        self.chains.sort_unstable();
        self.order.clear();
        for chain in &self.chains {
            self.order.extend(blocks_from(chain.head));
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

/// What it is worth that an edge falls through.
fn priority(function: &Function, edge: &Edge) -> f32 {
    if function.blocks[edge.from].exit == Exit::Jump { JUMP_WEIGHT * edge.frequency } else { edge.frequency }
}
