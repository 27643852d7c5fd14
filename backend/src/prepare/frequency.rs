//! Estimates how often each block and edge runs, for one run of the function.
//!
//! It is one walk in the order of the loops. Each block shares its frequency out among its edges. A header runs a
//! fixed number of times for each entry, so back edges carry nothing and no equations need solving.

use crate::ir::loops::{LoopId, Loops};
use crate::ir::{BlockId, Edge, EdgeId, Function, Op};
use tablesmith_mc::id::{IdVec, List};

/// How often a loop is taken to turn: enough that its body outweighs the code round it, even behind a few branches.
const TURNS: f32 = 12.0;
/// The weight of a way out of a loop, beside 1 for staying in it. So it is taken once in [`TURNS`] times.
const EXIT: f32 = 1.0 / (TURNS - 1.0);
/// What scales the weight of a way to a block that ends the program, or calls something cold. It is small enough to
/// cancel more than two levels of loops.
const COLD: f32 = 1.0 / 1024.0;
/// The weight of the outcome of a test that [`bias`] takes for the rarer, beside 1 for the other. These are weak hints,
/// so it is near to 1.
const UNLIKELY: f32 = 0.6;
/// The least frequency of a block. A long chain of branches would reach 0, which cannot be compared or divided by.
const MIN_FREQUENCY: f32 = 1e-9;
/// The greatest frequency of a block, so that sums over deep loops stay finite.
const MAX_FREQUENCY: f32 = 1e9;
/// Deeper loops count as straight code, since each way out is looked at once for each loop that it leaves.
const MAX_DEPTH: usize = 32;

/// A loop that the walk is in.
struct OpenLoop {
    id: LoopId,
    /// How often it is entered.
    entries: f32,
    /// Where its exits start in [`Frequencies::exits`].
    first_exit: usize,
}

/// How often each block and edge runs, if the entry block runs once.
#[derive(Default)]
pub(crate) struct Frequencies {
    pub blocks: IdVec<BlockId, f32>,
    pub edges: IdVec<EdgeId, f32>,
    is_cold: IdVec<BlockId, bool>,
    /// The outermost first.
    open: Vec<OpenLoop>,
    /// The edges out of the open loops. What they carry reaches their blocks when their loops are closed.
    exits: Vec<EdgeId>,
}

impl Frequencies {
    pub(super) fn compute(&mut self, function: &Function, loops: &Loops) {
        self.find_cold(function, loops);
        self.blocks.reset(function.blocks.len(), 0.0);
        self.edges.reset(function.edges.len(), 0.0);
        self.blocks[BlockId::ENTRY] = 1.0;
        for (rank, &block) in loops.order.iter().enumerate() {
            if self.open.len() < MAX_DEPTH
                && let Some(id) = loops.headed_by(block)
            {
                self.open.push(OpenLoop { id, entries: self.blocks[block], first_exit: self.exits.len() });
                self.blocks[block] *= TURNS;
            }
            self.blocks[block] = self.blocks[block].clamp(MIN_FREQUENCY, MAX_FREQUENCY);
            // The commonest counts of edges get code without loops.
            match function.edges_from(block) {
                edges @ [_] => self.distribute(function, loops, block, &edges[..1]),
                edges @ [_, _] => self.distribute(function, loops, block, &edges[..2]),
                edges => self.distribute(function, loops, block, edges),
            }
            while let Some(ended) = self.open.pop_if(|open| loops.all[open.id].blocks.end as usize == rank + 1) {
                self.close_loop(function, loops, &ended);
            }
        }
    }

    /// Finds the blocks that end in `Unreachable` or make a cold call, and those that lead only to such blocks.
    fn find_cold(&mut self, function: &Function, loops: &Loops) {
        self.is_cold.reset(function.blocks.len(), false);
        // Most functions have none, which saves a look at every instruction.
        let has_cold_calls = function.transfers.iter().any(|transfer| transfer.cold);
        let ends_program = |&block: &BlockId| {
            function.blocks[block].edges.is_empty() && function.terminator(block).op == Op::Unreachable
        };
        if !has_cold_calls && !loops.order.iter().any(ends_program) {
            return;
        }
        for &block in loops.order.iter().rev() {
            let is_cold = match function.edges_from(block) {
                [] => function.terminator(block).op == Op::Unreachable,
                [first, later @ ..] => self.is_cold[first.to] && later.iter().all(|edge| self.is_cold[edge.to]),
            };
            self.is_cold[block] = is_cold || has_cold_calls && makes_cold_call(function, block);
        }
    }

    /// Shares a block's frequency out among its edges, and hands it on to the later blocks of its loop.
    #[inline(always)]
    fn distribute(&mut self, function: &Function, loops: &Loops, block: BlockId, edges: &[Edge]) {
        let first = function.blocks[block].edges.start;
        let shares = &mut self.edges.as_mut_slice()[first as usize..][..edges.len()];
        let List { start, end } = loops.all[loops.innermost[block]].blocks;
        let mut total = 0.0;
        for (index, (edge, share)) in edges.iter().zip(&mut *shares).enumerate() {
            let weight = if edge.weight > Edge::UNKNOWN_WEIGHT {
                edge.weight
            } else if !(start..end).contains(&loops.rank[edge.to]) {
                EXIT
            } else if index == 0 && edges.len() > 1 {
                bias(function, block)
            } else {
                1.0
            };
            *share = if self.is_cold[edge.to] { weight * COLD } else { weight };
            total += *share;
        }
        let scale = self.blocks[block] / total;
        let own_rank = loops.rank[block];
        for (index, (edge, share)) in edges.iter().zip(shares).enumerate() {
            *share *= scale;
            let rank = loops.rank[edge.to];
            if !(start..end).contains(&rank) {
                self.exits.push(EdgeId(first + index as u32));
            } else if rank > own_rank {
                self.blocks[edge.to] += *share;
            }
        }
    }

    /// Scales the exits of a loop so that it is left as often as it is entered.
    fn close_loop(&mut self, function: &Function, loops: &Loops, ended: &OpenLoop) {
        let total: f32 = self.exits[ended.first_exit..].iter().map(|&edge| self.edges[edge]).sum();
        // The bound keeps the exits cold if all of them are.
        let scale = (ended.entries / total.max(MIN_FREQUENCY)).min(TURNS);
        let outer = self.open.last().map_or(LoopId::ROOT, |open| open.id);
        let mut kept = ended.first_exit;
        for index in ended.first_exit..self.exits.len() {
            let edge = self.exits[index];
            let to = function.edges[edge].to;
            self.edges[edge] *= scale;
            if !loops.contains(outer, to) {
                // It is an exit of the outer loop too.
                self.exits[kept] = edge;
                kept += 1;
            } else if loops.all[outer].header != to {
                self.blocks[to] += self.edges[edge];
            }
        }
        self.exits.truncate(kept);
    }
}

fn makes_cold_call(function: &Function, block: BlockId) -> bool {
    let mut insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
    insts.any(|inst| inst.op == Op::Call && function.transfers[inst.imm as usize].cold)
}

/// The weight of a block's first edge, going by its test: values are seldom equal, and seldom negative.
///
/// 0 and -1 tend to stand for a failure. A comparison with any other constant says nothing.
fn bias(function: &Function, block: BlockId) -> f32 {
    let branch = function.terminator(block);
    if branch.op != Op::Brcond {
        return 1.0;
    }
    let test = &function.insts[branch.args[0]];
    if !test.op.is_icmp() {
        return 1.0;
    }
    match (test.op, function.as_const(test.args[1])) {
        (Op::IcmpEq, None | Some(0 | -1)) | (Op::IcmpSlt, Some(0 | 1)) => UNLIKELY,
        (Op::IcmpNe, None | Some(0 | -1)) | (Op::IcmpSgt, Some(0 | -1)) => 1.0 / UNLIKELY,
        _ => 1.0,
    }
}
