//! Estimates how often each block and edge runs, for one run of the function.

use crate::ir::loops::{LoopId, Loops};
use crate::ir::{BlockId, EdgeId, Function, Op};
use tablesmith_mc::id::IdVec;

/// How often a loop is taken to turn.
const TURNS: f32 = 12.0;
/// The weight of a way to a block that ends the program, or calls something cold.
const COLD: f32 = 1.0 / 1024.0;
const RANGE: (f32, f32) = (1e-9, 1e9);
/// Deeper loops count as straight code, since each way out is looked at once for each loop that it leaves.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub(crate) struct Frequencies {
    pub blocks: IdVec<BlockId, f32>,
    pub edges: IdVec<EdgeId, f32>,
    is_cold: IdVec<BlockId, bool>,
    /// The loops being walked, each with how often it is entered and where its exits start.
    open: Vec<(LoopId, f32, usize)>,
    exits: Vec<EdgeId>,
}

impl Frequencies {
    pub(super) fn compute(&mut self, function: &Function, loops: &Loops) {
        self.find_cold(function, loops);
        self.blocks.reset(function.blocks.len(), 0.0);
        self.edges.reset(function.edges.len(), 0.0);
        self.blocks[BlockId::ENTRY] = 1.0;
        for (rank, &block) in loops.order.iter().enumerate() {
            if let Some(entered) = loops.headed_by(block).filter(|_| self.open.len() < MAX_DEPTH) {
                self.open.push((entered, self.blocks[block], self.exits.len()));
                self.blocks[block] *= TURNS;
            }
            self.blocks[block] = self.blocks[block].clamp(RANGE.0, RANGE.1);
            self.distribute(function, loops, block);
            while let Some((_, entries, first_exit)) =
                self.open.pop_if(|open| loops.all[open.0].blocks.end as usize == rank + 1)
            {
                self.close_loop(function, loops, entries, first_exit);
            }
        }
    }

    fn find_cold(&mut self, function: &Function, loops: &Loops) {
        self.is_cold.reset(function.blocks.len(), false);
        let has_cold_calls = function.transfers.iter().any(|transfer| transfer.cold);
        for &block in loops.order.iter().rev() {
            let edges = function.blocks[block].edges;
            let mut insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
            self.is_cold[block] = function.terminator(block).op == Op::Unreachable
                || !edges.is_empty() && edges.ids::<EdgeId>().all(|edge| self.is_cold[function.edges[edge].to])
                || has_cold_calls
                    && insts.any(|inst| inst.op == Op::Call && function.transfers[inst.imm as usize].cold);
        }
    }

    fn distribute(&mut self, function: &Function, loops: &Loops, block: BlockId) {
        let (edges, inner) = (function.blocks[block].edges, loops.innermost[block]);
        let mut total = 0.0;
        for (index, id) in edges.ids::<EdgeId>().enumerate() {
            let edge = function.edges[id];
            let guess =
                if !loops.contains(inner, edge.to) { 1.0 / (TURNS - 1.0) } else { bias(function, block, index) };
            self.edges[id] =
                if edge.weight > 0.0 { edge.weight } else { guess } * if self.is_cold[edge.to] { COLD } else { 1.0 };
            total += self.edges[id];
        }
        for id in edges.ids::<EdgeId>() {
            let to = function.edges[id].to;
            self.edges[id] *= self.blocks[block] / total;
            if !loops.contains(inner, to) {
                self.exits.push(id);
            } else if loops.rank[to] > loops.rank[block] {
                self.blocks[to] += self.edges[id];
            }
        }
    }

    /// Scales the exits of a loop so that it is left as often as it is entered.
    fn close_loop(&mut self, function: &Function, loops: &Loops, entries: f32, first_exit: usize) {
        let total: f32 = self.exits[first_exit..].iter().map(|&edge| self.edges[edge]).sum();
        let (outer, scale) =
            (self.open.last().map_or(LoopId::ROOT, |open| open.0), (entries / total.max(RANGE.0)).min(TURNS));
        let mut kept = first_exit;
        for index in first_exit..self.exits.len() {
            let (edge, to) = (self.exits[index], function.edges[self.exits[index]].to);
            self.edges[edge] *= scale;
            if !loops.contains(outer, to) {
                (self.exits[kept], kept) = (edge, kept + 1);
            } else if loops.all[outer].header != to {
                self.blocks[to] += self.edges[edge];
            }
        }
        self.exits.truncate(kept);
    }
}

/// Values are seldom equal, and seldom negative.
fn bias(function: &Function, block: BlockId, edge: usize) -> f32 {
    let branch = function.terminator(block);
    if branch.op != Op::Brcond || edge != 0 {
        return 1.0;
    }
    let test = &function.insts[branch.args[0]];
    let right = test.op.is_icmp().then(|| function.as_const(test.args[1]));
    match (test.op, right) {
        (Op::IcmpEq, Some(None | Some(0 | -1))) | (Op::IcmpSlt, Some(Some(0 | 1))) => 0.6,
        (Op::IcmpNe, Some(None | Some(0 | -1))) | (Op::IcmpSgt, Some(Some(0 | -1))) => 1.0 / 0.6,
        _ => 1.0,
    }
}
