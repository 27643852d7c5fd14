//! Where the global values are live.
//!
//! They are taken in *batches* of 64, so that a set is one word, and each batch looks only at the run of blocks in
//! which any of its values is live. Where even that would grow faster than the function, a batch is *parked*.

use super::lives::{Kind, NONE};
use super::position::{Segment, block_end, block_start, function_end};
use super::survey::{Mention, Survey};
use crate::ir::BlockId;
use crate::mir::{Function, Operand, VReg};
use tablesmith_mc::id::{Id, IdVec, List};

const BATCH: usize = u64::BITS as usize;

/// How many times a value may be live into a block, in any function. Parking makes worse code, so only huge functions
/// may meet it.
const BUDGET: usize = 1 << 18;

/// The further allowance for each instruction and block, which keeps the time linear in the size of the function.
const BUDGET_PER_POSITION: usize = 16;

/// The blocks that a batch may cover once the budget is spent, so that values with short lives are not parked.
const FEW_BLOCKS: u32 = 256;

/// The values of the current batch that are live into a block, are live out of it, and are defined in it.
#[derive(Clone, Copy, Default)]
struct Sets {
    live_in: u64,
    live_out: u64,
    defined: u64,
    /// An edge leads here from this block or a later one.
    heads_cycle: bool,
}

/// Where the sets of a batch are, for the blocks from `first` on.
#[derive(Clone, Copy)]
struct Batch {
    first: u32,
    sets: List,
}

/// The values of one batch that are live into the head of a cycle, as an item of a linked list.
#[derive(Clone, Copy)]
struct Cycling {
    set: u64,
    batch: u32,
    next: u32,
}

#[derive(Default)]
pub(super) struct Liveness {
    pub has_parked: bool,
    batches: Vec<Batch>,
    /// The pool that the batches point into.
    live_in: Vec<u64>,
    /// For each block that heads a cycle, its list in `cycling`.
    cycles: IdVec<BlockId, u32>,
    cycling: Vec<Cycling>,
    /// All empty between batches.
    sets: Vec<Sets>,
    /// Values that have turned out to be live out of a block that has been passed.
    pending: Vec<(BlockId, u64)>,
    /// The segments of the current batch in the order of their ends, each after its value's bit.
    found: Vec<(u32, Segment)>,
}

/// The numbers of the bits in a set, from the lowest.
#[inline]
pub(super) fn each_bit(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Liveness {
    /// Whether the value with this number is live into a block. A value without a number never is.
    #[inline]
    pub fn is_live_in(&self, number: u32, block: BlockId) -> bool {
        let Some(batch) = self.batches.get(number as usize / BATCH) else { return false };
        let offset = block.0.wrapping_sub(batch.first) as usize;
        offset < batch.sets.len()
            && self.live_in[batch.sets.start as usize + offset] >> (number as usize % BATCH) & 1 != 0
    }

    /// The values that are live into the head of a cycle.
    #[inline]
    pub fn live_into_cycle<'a>(&'a self, head: BlockId, survey: &'a Survey) -> impl Iterator<Item = VReg> + 'a {
        let node = |index: u32| self.cycling.get(index as usize);
        let first = self.cycles.get(head.index()).and_then(|&first| node(first));
        std::iter::successors(first, move |last| node(last.next))
            .flat_map(|node| each_bit(node.set).map(|bit| survey.crossings.globals[node.batch as usize * BATCH + bit]))
    }

    /// Gives the global values their numbers and their segments, and leaves `dies` only in the operands where they do.
    pub fn compute(&mut self, function: &mut Function, survey: &mut Survey) {
        self.has_parked = false;
        self.batches.clear();
        self.live_in.clear();
        self.cycles.clear();
        self.cycling.clear();
        if survey.crossings.globals.is_empty() {
            return;
        }
        self.cycles.resize(function.blocks.len(), NONE);
        self.sets.resize(self.sets.len().max(function.blocks.len()), Sets::default());
        let mut budget = BUDGET + BUDGET_PER_POSITION * function_end(function) as usize;
        let may_sprawl = survey.crossings.globals.len().saturating_mul(function.blocks.len()) > budget;
        for start in (0..survey.crossings.globals.len()).step_by(BATCH) {
            let values = List::new(start, survey.crossings.globals.len().min(start + BATCH));
            let limit = if budget == 0 { FEW_BLOCKS } else { u32::MAX };
            let Some(blocks) = self.solve(survey, values, limit) else {
                self.park(function, survey, values);
                continue;
            };
            if may_sprawl {
                let cost = |sets: &Sets| sets.live_in.count_ones().max(1) as usize;
                budget = budget.saturating_sub(self.sets[blocks.range()].iter().map(cost).sum());
            }
            self.find_segments(function, survey, values, blocks);
            self.keep_sets(blocks);
        }
    }

    /// Fills the sets for some of the globals, and returns the blocks that have any, unless those exceed the limit.
    fn solve(&mut self, survey: &Survey, values: List, limit: u32) -> Option<List> {
        let values = &survey.crossings.globals[values.range()];
        let mut blocks = List { start: u32::MAX, end: 0 };
        for (bit, &vreg) in values.iter().enumerate() {
            let life = &survey.lives.all[vreg];
            self.sets[life.block.index()].defined |= 1 << bit;
            blocks.start = blocks.start.min(life.block.0);
            for mention in mentions_from(life.mentions, &survey.crossings.mentions) {
                self.sets[mention.block.index()].live_in |= 1 << bit;
                blocks.end = blocks.end.max(mention.block.0 + 1);
            }
        }
        if blocks.end - blocks.start > limit {
            for life in values.iter().map(|&vreg| &survey.lives.all[vreg]) {
                let users = mentions_from(life.mentions, &survey.crossings.mentions).map(|mention| mention.block);
                users.chain([life.block]).for_each(|block| self.sets[block.index()] = Sets::default());
            }
            return None;
        }
        self.flow_forward_edges(survey, blocks);
        self.flow_round_cycles(survey, blocks, limit)
    }

    /// One pass, which is all that a function without cycles needs.
    fn flow_forward_edges(&mut self, survey: &Survey, blocks: List) {
        for block in blocks.ids::<BlockId>().rev() {
            let sets = &mut self.sets[block.index()];
            sets.live_in |= sets.live_out & !sets.defined;
            let live = sets.live_in;
            if live == 0 {
                continue;
            }
            for (_, from) in survey.arrivals.of(block) {
                if from < block {
                    self.sets[from.index()].live_out |= live;
                } else {
                    self.sets[block.index()].heads_cycle = true;
                    self.pending.push((from, live));
                }
            }
        }
    }

    /// Spreads what the back edges carry, from the outermost. A block is visited again only if it gains a value.
    fn flow_round_cycles(&mut self, survey: &Survey, mut blocks: List, limit: u32) -> Option<List> {
        while let Some((block, live)) = self.pending.pop() {
            if block.0 - blocks.start >= limit {
                self.pending.clear();
                self.sets[blocks.range()].fill(Sets::default());
                return None;
            }
            blocks.end = blocks.end.max(block.0 + 1);
            let sets = &mut self.sets[block.index()];
            sets.live_out |= live;
            let gained = live & !(sets.defined | sets.live_in);
            if gained != 0 {
                sets.live_in |= gained;
                for (_, from) in survey.arrivals.of(block) {
                    sets.heads_cycle |= from >= block;
                    self.pending.push((from, gained));
                }
            }
        }
        Some(blocks)
    }

    fn find_segments(&mut self, function: &mut Function, survey: &mut Survey, values: List, blocks: List) {
        let mut lists = self.find_runs(function, blocks, &mut survey.lives.segments);
        for (bit, (number, list)) in values.range().zip(&mut lists).enumerate() {
            let life = &mut survey.lives.all[survey.crossings.globals[number]];
            let segments = &mut survey.lives.segments[list.range()];
            // The block of the definition is like the others, except that the value is always live out of it.
            keep_alive(function, life.last_operand);
            let mut index = 0;
            for mention in mentions_from(life.mentions, &survey.crossings.mentions) {
                if self.sets[mention.block.index()].live_out >> bit & 1 != 0 {
                    keep_alive(function, mention.last_operand);
                    continue;
                }
                while segments[index].end < mention.end {
                    index += 1;
                }
                segments[index].end = mention.end;
            }
            segments[0].start = life.span.start;
            life.span.end = segments[segments.len() - 1].end;
            life.segments = if list.len() > 1 { *list } else { List::default() };
            life.number = number as u32;
        }
    }

    /// Appends to the pool, for each value of the batch, the runs of whole blocks through which it stays live.
    fn find_runs(&mut self, function: &Function, blocks: List, pool: &mut Vec<Segment>) -> [List; BATCH] {
        let mut starts = [0; BATCH];
        let mut lists = [List::default(); BATCH];
        let mut continuing = 0;
        self.found.clear();
        for block in blocks.ids::<BlockId>() {
            let sets = self.sets[block.index()];
            let present = sets.live_in | sets.defined;
            for bit in each_bit(present & !continuing) {
                starts[bit] = block_start(function, block);
            }
            continuing = sets.live_out & self.sets.get(block.index() + 1).map_or(0, |next| next.live_in);
            for bit in each_bit(present & !continuing) {
                self.found.push((bit as u32, Segment { start: starts[bit], end: block_end(function, block) }));
                lists[bit].end += 1;
            }
        }
        // A counting sort.
        let mut next = pool.len() as u32;
        for list in lists.iter_mut().take_while(|list| list.end != 0) {
            let count = std::mem::replace(list, List { start: next, end: next }).end;
            next += count;
        }
        pool.resize(next as usize, Segment::default());
        for &(bit, segment) in &self.found {
            let list = &mut lists[bit as usize % BATCH];
            pool[list.end as usize] = segment;
            list.end += 1;
        }
        lists
    }

    /// Keeps what is live into the blocks, and empties their sets for the next batch.
    fn keep_sets(&mut self, blocks: List) {
        let batch = self.batches.len() as u32;
        let start = self.live_in.len();
        for (block, sets) in blocks.ids::<BlockId>().zip(&mut self.sets[blocks.range()]) {
            let Sets { live_in, heads_cycle, .. } = std::mem::take(sets);
            self.live_in.push(live_in);
            if heads_cycle {
                let next = std::mem::replace(&mut self.cycles[block], self.cycling.len() as u32);
                self.cycling.push(Cycling { set: live_in, batch, next });
            }
        }
        self.batches.push(Batch { first: blocks.start, sets: List::new(start, self.live_in.len()) });
    }

    fn park(&mut self, function: &mut Function, survey: &mut Survey, values: List) {
        self.has_parked = true;
        self.batches.push(Batch { first: 0, sets: List::default() });
        for &vreg in &survey.crossings.globals[values.range()] {
            let life = &mut survey.lives.all[vreg];
            life.kind = Kind::Parked;
            keep_alive(function, life.last_operand);
            for mention in mentions_from(life.mentions, &survey.crossings.mentions) {
                keep_alive(function, mention.last_operand);
            }
        }
    }
}

/// A list of mentions, from the earliest block.
#[inline]
fn mentions_from(first: u32, mentions: &[Mention]) -> impl Iterator<Item = &Mention> {
    std::iter::successors(mentions.get(first as usize), |last| mentions.get(last.next as usize))
}

/// Says that a value outlives the operand at this index, if there is one.
#[inline]
fn keep_alive(function: &mut Function, operand: u32) {
    if let Some(Operand::Virtual(operand)) = function.operands.get_mut(operand as usize) {
        operand.dies = false;
    }
}
