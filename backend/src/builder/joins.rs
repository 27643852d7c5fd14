//! Finds the blocks that need a parameter for a *name*: something that is written in several places.
//!
//! Variables are such names, and so are references, since each call that may collect gives them a new value. A block
//! gets a parameter only where different writes meet and the name is live.
//!
//! Names are taken 64 at a time, as the bits of a word, and only the blocks in which one of those is live are visited.
//! So many short lives cost what they span, and long ones share their walk. Nothing recurses.

use crate::ir::cfg::{Cfg, UNREACHED};
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Type, Value};
use std::collections::BinaryHeap;
use tablesmith_mc::id::{Groups, Id, IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub(super) Name;
    /// The names that share a word.
    Batch;
}

/// A bit for each name of a batch.
type Bits = u64;

const BATCH_SIZE: usize = Bits::BITS as usize;

fn names_in(batch: Batch, mut bits: Bits) -> impl Iterator<Item = Name> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(Name::from_index(batch.index() * BATCH_SIZE + lowest))
    })
}

/// A read or a write of a name. Those of one name in one block are listed in their order.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub name: Name,
    pub block: BlockId,
    pub is_write: bool,
}

/// What is known of a block, for the batch at hand.
#[derive(Clone, Copy, Default)]
struct Facts {
    is_touched: bool,
    written: Bits,
    live_in: Bits,
    live_out: Bits,
    /// Those for which it waits in the queue.
    pending: Bits,
    /// Those for which the ways out of it have been followed.
    followed: Bits,
    joined: Bits,
}

#[derive(Default)]
pub(super) struct Joins {
    pub mentions: Vec<Mention>,
    /// The names for which each block needs a parameter.
    joined: Groups<Name>,
    /// The names that are live at the end of each block that rewrites all.
    pub live_out: Groups<Name>,
    /// The reachable blocks, each followed by all that it dominates.
    pub preorder: Vec<BlockId>,
    /// How many blocks lie above each in the tree of dominators.
    depth: IdVec<BlockId, u32>,
    children: Groups<BlockId>,
    batches: Groups<Mention>,
    facts: IdVec<BlockId, Facts>,
    touched: Vec<BlockId>,
    queue: BinaryHeap<(u32, BlockId)>,
    stack: Vec<(BlockId, Bits)>,
    found_joins: Vec<(usize, Name)>,
    found_live: Vec<(usize, Name)>,
    /// The value of each name at the place that renaming has come to.
    pub values: IdVec<Name, Value>,
    /// The earlier values, and for each block that dominates the place how many there were at its start.
    earlier: Vec<(Name, Value)>,
    path: Vec<usize>,
}

impl Joins {
    /// Finds the joins for `mentions` of so many names. A block that `rewrites_all` writes all that is live at its end.
    pub fn find(&mut self, function: &Function, cfg: &Cfg, names: usize, rewrites_all: impl Fn(BlockId) -> bool) {
        self.order_tree(function, cfg);
        self.facts.reset(function.blocks.len(), Facts::default());
        self.found_joins.clear();
        self.found_live.clear();
        let count = names.div_ceil(BATCH_SIZE);
        let reached = self.mentions.iter().filter(|mention| cfg.rank[mention.block] != UNREACHED);
        self.batches.fill(count, reached.map(|&mention| (mention.name.index() / BATCH_SIZE, mention)));
        for batch in (0..count).map(Batch::from_index) {
            self.find_liveness(cfg, batch);
            self.queue_writers(batch, &rewrites_all);
            while let Some((_, writer)) = self.queue.pop() {
                self.follow(function, batch, writer);
            }
            for block in self.touched.drain(..) {
                self.facts[block] = Facts::default();
            }
        }
        self.joined.fill(function.blocks.len(), self.found_joins.iter().copied());
        self.live_out.fill(function.blocks.len(), self.found_live.iter().copied());
        self.earlier.clear();
        self.path.clear();
    }

    fn order_tree(&mut self, function: &Function, cfg: &Cfg) {
        let count = function.blocks.len();
        self.children.fill(count, cfg.order[1..].iter().map(|&block| (cfg.dominator[block].index(), block)));
        self.depth.reset(count, 0);
        self.preorder.clear();
        // `touched` is empty between batches, and serves as the stack.
        self.touched.push(BlockId::ENTRY);
        while let Some(block) = self.touched.pop() {
            self.preorder.push(block);
            for &child in self.children.of(block).iter().rev() {
                self.depth[child] = self.depth[block] + 1;
                self.touched.push(child);
            }
        }
    }

    #[inline]
    fn touch(&mut self, block: BlockId) -> &mut Facts {
        let facts = &mut self.facts[block];
        if !std::mem::replace(&mut facts.is_touched, true) {
            self.touched.push(block);
        }
        facts
    }

    /// Has a block wait for some names. The greatest key comes first.
    #[inline]
    fn enqueue(&mut self, key: u32, block: BlockId, bits: Bits) {
        let pending = &mut self.facts[block].pending;
        if *pending == 0 && bits != 0 {
            self.queue.push((key, block));
        }
        *pending |= bits;
    }

    /// Makes those names live into a block that it has not written.
    #[inline]
    fn read(&mut self, cfg: &Cfg, block: BlockId, bits: Bits) {
        let facts = self.touch(block);
        let new = bits & !facts.written & !facts.live_in;
        facts.live_in |= new;
        self.enqueue(cfg.rank[block], block, new);
    }

    /// Goes back from the reads to the writes. The latest block comes first, so that names travel together.
    fn find_liveness(&mut self, cfg: &Cfg, batch: Batch) {
        for index in 0..self.batches.of(batch).len() {
            let Mention { name, block, is_write } = self.batches.of(batch)[index];
            let bit = 1 << (name.index() % BATCH_SIZE);
            if is_write {
                self.touch(block).written |= bit;
            } else {
                self.read(cfg, block, bit);
            }
        }
        while let Some((_, block)) = self.queue.pop() {
            let bits = std::mem::take(&mut self.facts[block].pending);
            for &(from, _) in cfg.predecessors.of(block) {
                self.facts[from].live_out |= bits;
                self.read(cfg, from, bits);
            }
        }
    }

    fn queue_writers(&mut self, batch: Batch, rewrites_all: impl Fn(BlockId) -> bool) {
        for index in 0..self.touched.len() {
            let block = self.touched[index];
            let Facts { mut written, live_out, .. } = self.facts[block];
            if rewrites_all(block) {
                written = live_out;
                self.found_live.extend(names_in(batch, live_out).map(|name| (block.index(), name)));
            }
            // No way leads out of what the entry dominates.
            if block != BlockId::ENTRY {
                self.enqueue(self.depth[block], block, written & live_out);
            }
        }
    }

    /// Follows what a block writes through the blocks that it dominates. Where it leaves those, it meets another write.
    ///
    /// The deepest writer comes first, as with Sreedhar and Gao (1995). So what has been followed from a block once
    /// need never be again.
    fn follow(&mut self, function: &Function, batch: Batch, writer: BlockId) {
        let written = std::mem::take(&mut self.facts[writer].pending);
        self.follow_later(writer, written);
        while let Some((block, bits)) = self.stack.pop() {
            for edge in function.edges_from(block) {
                let facts = &mut self.facts[edge.to];
                let live = bits & facts.live_in;
                if self.depth[edge.to] > self.depth[writer] {
                    self.follow_later(edge.to, live);
                    continue;
                }
                let new = live & !facts.joined;
                facts.joined |= new;
                self.found_joins.extend(names_in(batch, new).map(|name| (edge.to.index(), name)));
                self.enqueue(self.depth[edge.to], edge.to, new);
            }
        }
    }

    #[inline]
    fn follow_later(&mut self, block: BlockId, bits: Bits) {
        let followed = &mut self.facts[block].followed;
        let new = bits & !*followed;
        if new != 0 {
            *followed |= new;
            self.stack.push((block, new));
        }
    }

    /// Starts to rename the next block of `preorder`. It gains its parameters, and `type_of` hears of each.
    pub fn enter(&mut self, function: &mut Function, block: BlockId, mut type_of: impl FnMut(Name, Value) -> Type) {
        let depth = self.depth[block] as usize;
        if let Some(&kept) = self.path.get(depth) {
            for (name, value) in self.earlier.drain(kept..).rev() {
                self.values[name] = value;
            }
            self.path.truncate(depth);
        }
        self.path.push(self.earlier.len());
        let joined = self.joined.of(block);
        if joined.is_empty() {
            return;
        }
        let start = function.values.len();
        function.values.extend_from_within(function.blocks[block].params.range());
        for &name in joined {
            let ty = type_of(name, function.insts.next_id());
            let param = function.insts.add(Inst::new(Op::Param, ty, &[], function.at));
            function.values.push(param);
            self.earlier.push((name, std::mem::replace(&mut self.values[name], param)));
        }
        function.blocks[block].params = List::new(start, function.values.len());
    }

    /// Gives a name a value for the rest of the block, and for those that it dominates.
    #[inline]
    pub fn write(&mut self, name: Name, value: Value) {
        self.earlier.push((name, std::mem::replace(&mut self.values[name], value)));
    }

    /// Ends a block: its edges gain the arguments for the new parameters.
    pub fn leave(&self, function: &mut Function, block: BlockId) {
        for id in function.blocks[block].edges.ids::<EdgeId>() {
            let edge = &mut function.edges[id];
            let joined = self.joined.of(edge.to);
            if !joined.is_empty() {
                let start = function.values.len();
                function.values.extend_from_within(edge.args.range());
                function.values.extend(joined.iter().map(|&name| self.values[name]));
                edge.args = List::new(start, function.values.len());
            }
        }
    }
}
