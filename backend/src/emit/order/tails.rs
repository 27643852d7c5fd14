//! Lets blocks that jump to one place and end alike share their last instructions.
//!
//! That adds no jump to the code, but a block may then run two, so hot ones are left alone.

use crate::ir::{BlockId, EdgeId};
use crate::mir::{Block, Edge, Exit, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{Opcode, Tables};
use std::hash::{BuildHasher, Hash, Hasher};
use tablesmith_mc::id::List;

/// A block in a loop is hot if it brings its successor more than this share of its runs. A second jump there would
/// slow a good part of the loop's turns.
const HOT_SHARE: f32 = 0.25;

/// A block that may share its end. Sorting brings those together that lead to one place and end alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    successor: BlockId,
    /// A hash of its last instruction.
    ending: u64,
    block: BlockId,
}

/// The memory that sharing keeps from one function to the next.
#[derive(Default)]
pub(super) struct Tails {
    round: Vec<Candidate>,
    next_round: Vec<Candidate>,
}

impl Tails {
    /// Shares in rounds, since some of the blocks that gave up a tail may still end alike.
    pub fn share(&mut self, function: &mut Function, target: &Tables) {
        self.round.clear();
        self.round.extend(function.blocks.ids().filter_map(|block| candidate(function, block)));
        while self.round.len() > 1 {
            self.round.sort_unstable();
            self.next_round.clear();
            for alike in self.round.chunk_by(|a, b| a.successor == b.successor && a.ending == b.ending) {
                if alike.len() > 1 && share_tail(function, target, alike) {
                    self.next_round.extend(alike.iter().filter_map(|each| candidate(function, each.block)));
                }
            }
            std::mem::swap(&mut self.round, &mut self.next_round);
        }
    }
}

fn exit_edge(function: &Function, block: BlockId) -> EdgeId {
    EdgeId(function.blocks[block].edges.start)
}

/// The opcode of an instruction that may be shared. Calls stay apart, since tables tell them by their addresses.
fn shareable(inst: &Inst) -> Option<Opcode> {
    match (inst.op, inst.flow) {
        (MachineOp::Inst(opcode), Flow::Plain | Flow::Constant(_) | Flow::Private) => Some(opcode),
        _ => None,
    }
}

fn candidate(function: &Function, block: BlockId) -> Option<Candidate> {
    let data = &function.blocks[block];
    if data.exit != Exit::Jump {
        return None;
    }
    let last = function.insts_of(block).last()?;
    let opcode = shareable(last)?;
    let ends_framed = data.framed.1?;
    let successor = function.edges[exit_edge(function, block)].to;
    let is_hot = data.frequency > 1.0 && data.frequency > HOT_SHARE * function.blocks[successor].frequency;
    if is_hot && !function.traits.optimize_size {
        return None;
    }
    let mut hasher = rustc_hash::FxBuildHasher.build_hasher();
    (opcode.0, ends_framed).hash(&mut hasher);
    for operand in function.operands_of(last) {
        match *operand {
            Operand::Symbol(symbol, addend) => (symbol, addend).hash(&mut hasher),
            _ => (operand.reg(), operand.imm()).hash(&mut hasher),
        }
    }
    Some(Candidate { successor, ending: hasher.finish(), block })
}

/// How many instructions two blocks have in common at their ends.
fn common_length(function: &Function, a: BlockId, b: BlockId) -> usize {
    let is_same = |&(a, b): &(&Inst, &Inst)| {
        shareable(a).is_some() && shareable(a) == shareable(b) && function.operands_of(a) == function.operands_of(b)
    };
    function.insts_of(a).iter().rev().zip(function.insts_of(b).iter().rev()).take_while(is_same).count()
}

/// How many of these last instructions can follow a jump.
///
/// No flags may be live there, and no scratch register, which a far jump needs for itself.
fn separable_length(function: &Function, target: &Tables, tail: &[Inst]) -> u32 {
    let scratch = target.units_of(target.frame.scratch) & target.reserved;
    let is_scratch = |operand: &Operand| operand.reg().is_some_and(|reg| target.units(reg) & scratch != 0);
    let mut longest = 0;
    let mut flags_are_live = false;
    for (length, inst) in (1..).zip(tail.iter().rev()) {
        let MachineOp::Inst(opcode) = inst.op else { break };
        if function.operands_of(inst).iter().any(is_scratch) {
            break;
        }
        let instruction = target.instruction(opcode);
        flags_are_live = instruction.reads_flags || flags_are_live && !instruction.sets_flags;
        if !flags_are_live {
            longest = length;
        }
    }
    longest
}

/// Moves what all the blocks end with to a new one. Says whether there was anything.
fn share_tail(function: &mut Function, target: &Tables, alike: &[Candidate]) -> bool {
    let blocks = alike.iter().map(|each| each.block);
    // The new block takes the rank of the hottest, which is the one to fall through to it.
    let Some(hottest) = blocks.clone().max_by_key(|&block| function.blocks[block].frequency.to_bits()) else {
        return false;
    };
    let common = blocks.clone().map(|block| common_length(function, block, hottest)).min().unwrap_or(0);
    let insts = function.insts_of(hottest);
    let length = separable_length(function, target, &insts[insts.len() - common..]);
    if length == 0 {
        return false;
    }
    let model = function.blocks[hottest];
    let to = function.edges[exit_edge(function, hottest)].to;
    let shared = function.blocks.next_id();
    let mut frequency = 0.0;
    for block in blocks {
        let edge = exit_edge(function, block);
        function.edges[edge].to = shared;
        function.blocks[block].insts.end -= length;
        frequency += function.blocks[block].frequency;
    }
    let edges = List::append(&mut function.edges, [Edge { from: shared, to, args: List::default(), frequency }]);
    let insts = List { start: model.insts.end - length, end: model.insts.end };
    let (_, ends_framed) = model.framed;
    let framed = (ends_framed == Some(true), ends_framed);
    for inst in &mut (*function.insts)[insts.range()] {
        inst.at = function.trace.share(inst.at);
    }
    let ends_at = function.trace.share(model.ends_at);
    function.blocks.add(Block { insts, edges, ends_at, frequency, framed, heads: None, ..model });
    true
}
