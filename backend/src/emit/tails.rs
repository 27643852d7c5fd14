//! Blocks that jump to one place and end alike share their last instructions.
//!
//! That adds no jump to the code, but a block may then run two, so hot ones are left alone.

use crate::ir::{BlockId, EdgeId};
use crate::mir::{Block, Edge, Exit, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::Tables;
use std::hash::{BuildHasher, Hash, Hasher};
use tablesmith_mc::id::List;

pub(super) fn share_tails(function: &mut Function, target: &Tables) {
    let mut round: Vec<_> = function.blocks.ids().filter_map(|block| candidate(function, block)).collect();
    while round.len() > 1 {
        round.sort_unstable();
        let mut next = Vec::new();
        for alike in round.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|alike| alike.len() > 1) {
            let blocks: Vec<_> = alike.iter().map(|&(.., block)| block).collect();
            if share(function, target, &blocks) {
                next.extend(blocks.into_iter().filter_map(|block| candidate(function, block)));
            }
        }
        round = next;
    }
}

fn exit_edge(function: &Function, block: BlockId) -> EdgeId {
    EdgeId(function.blocks[block].edges.start)
}

/// Calls stay apart, since tables tell them by their addresses.
fn is_shareable(inst: &Inst) -> bool {
    matches!((inst.op, inst.flow), (MachineOp::Inst(_), Flow::Plain | Flow::Constant(_)))
}

/// Where a block leads, a hash of its last instruction, and the block.
fn candidate(function: &Function, block: BlockId) -> Option<(BlockId, u64, BlockId)> {
    let data = &function.blocks[block];
    let last = function.insts_of(block).last().filter(|last| data.exit == Exit::Jump && is_shareable(last))?;
    let to = function.edges[exit_edge(function, block)].to;
    let is_hot = data.frequency > (function.blocks[to].frequency / 4.0).max(1.0) && !function.traits.optimize_size;
    let (MachineOp::Inst(opcode), Some(is_framed), false) = (last.op, data.framed.1, is_hot) else { return None };
    let mut hasher = rustc_hash::FxBuildHasher.build_hasher();
    (opcode.0, is_framed).hash(&mut hasher);
    for operand in function.operands_of(last) {
        match *operand {
            Operand::Symbol(symbol, addend) => (symbol, addend).hash(&mut hasher),
            _ => (operand.reg(), operand.imm()).hash(&mut hasher),
        }
    }
    Some((to, hasher.finish(), block))
}

/// How many of these last instructions can follow a jump. No flags may be live there, and no scratch
/// register, which a far jump needs for itself.
fn separable(function: &Function, target: &Tables, tail: &[Inst]) -> u32 {
    let scratch = target.units_of(target.frame.scratch) & target.reserved;
    let uses_scratch = |operand: &Operand| operand.reg().is_some_and(|reg| target.units(reg) & scratch != 0);
    let (mut longest, mut flags_are_live) = (0, false);
    for (length, inst) in (1..).zip(tail.iter().rev()) {
        let MachineOp::Inst(opcode) = inst.op else { break };
        if function.operands_of(inst).iter().any(uses_scratch) {
            break;
        }
        let instruction = target.instruction(opcode);
        flags_are_live = instruction.reads_flags || flags_are_live && !instruction.sets_flags;
        longest = if flags_are_live { longest } else { length };
    }
    longest
}

/// Moves what all the blocks end with to a new one. Says whether there was anything.
fn share(function: &mut Function, target: &Tables, blocks: &[BlockId]) -> bool {
    let frequency = |block: &&BlockId| function.blocks[**block].frequency.to_bits();
    let Some(&hottest) = blocks.iter().max_by_key(frequency) else { return false };
    let (model, to) = (function.blocks[hottest], function.edges[exit_edge(function, hottest)].to);
    let is_same = |(a, b): &(&Inst, &Inst)| {
        is_shareable(a) && is_shareable(b) && a.op == b.op && function.operands_of(a) == function.operands_of(b)
    };
    let common = |&block: &BlockId| {
        let pairs = function.insts_of(block).iter().rev().zip(function.insts_of(hottest).iter().rev());
        pairs.take_while(is_same).count()
    };
    let (insts, alike) = (function.insts_of(hottest), blocks.iter().map(common).min().unwrap_or(0));
    let length @ 1.. = separable(function, target, &insts[insts.len() - alike..]) else { return false };
    let (shared, mut frequency) = (function.blocks.next_id(), 0.0);
    for &block in blocks {
        let edge = exit_edge(function, block);
        function.edges[edge].to = shared;
        function.blocks[block].insts.end -= length;
        frequency += function.blocks[block].frequency;
    }
    let edges = List::append(&mut function.edges, [Edge { from: shared, to, args: List::default(), frequency }]);
    let insts = List { start: model.insts.end - length, end: model.insts.end };
    let framed = (model.framed.1 == Some(true), model.framed.1);
    function.blocks.add(Block { insts, edges, frequency, framed, heads: None, ..model });
    true
}
