//! Carries all of a function but its instructions over into the machine IR.

use crate::ir::cfg::UNREACHED;
use crate::ir::{self, BlockId, EdgeId, Op};
use crate::mir::{self, Destination, Exit};
use crate::prepare::Prepared;
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// Gives `output` the blocks of `source` in their order, still empty, and all else that carries over.
pub(super) fn copy_graph(source: &mut ir::Function, prepared: &Prepared, output: &mut mir::Function) {
    output.at = source.at;
    output.traits = source.traits;
    output.convention = source.signature.convention;
    output.slots.clone_from(&source.slots);
    output.transfers.clone_from(&source.transfers);
    output.recordings.clone_from(&source.recordings);
    output.assemblies.clone_from(&source.assemblies);
    output.exceptions.clone_from(&source.exceptions);
    std::mem::swap(&mut output.tables, &mut source.tables);
    output.trace.restart();
    output.records.clear();
    output.vregs.clear();
    output.operands.clear();
    output.values.clear();
    output.labels = 0;
    copy_blocks(source, prepared, output);
    copy_addressed(source, prepared, output);
}

/// A block's new number is its rank. Edges keep their ids, and those that no reachable block has lead nowhere.
fn copy_blocks(source: &ir::Function, prepared: &Prepared, output: &mut mir::Function) {
    let Prepared { loops, frequencies } = prepared;
    let unused = mir::Edge { from: BlockId::NONE, to: BlockId::NONE, args: List::default(), frequency: 0.0 };
    output.edges.reset(source.edges.len(), unused);
    output.blocks.clear();
    for &block in &loops.order {
        let edges = source.blocks[block].edges;
        let exit = match source.terminator(block).op {
            Op::Invoke if source.terminator(block).imm == ir::Inst::OF_ASSEMBLY => Exit::Fork,
            Op::Jump | Op::Invoke => Exit::Jump,
            Op::Brcond => Exit::Branch,
            _ => Exit::Other,
        };
        let heads =
            loops.headed_by(block).map(|inner| (BlockId(loops.all[inner].blocks.end), loops.all[inner].is_innermost));
        let from = output.blocks.add(mir::Block {
            insts: List::default(),
            params: List::default(),
            edges,
            exit,
            ends_at: source.terminator(block).at,
            frequency: frequencies.blocks[block],
            rank: loops.rank[block],
            heads,
            framed: (false, Some(false)),
        });
        for edge in edges.ids::<EdgeId>() {
            let to = BlockId(loops.rank[source.edges[edge].to]);
            output.edges[edge] = mir::Edge { from, to, args: List::default(), frequency: frequencies.edges[edge] };
        }
    }
}

/// Says what the address of each block stands for.
///
/// If an `indirectbr` leads there, that is its edge, since the allocator may have to put moves on it.
fn copy_addressed(source: &ir::Function, prepared: &Prepared, output: &mut mir::Function) {
    output.addressed.clear();
    if source.addressed.is_empty() {
        return;
    }
    let loops = &prepared.loops;
    let mut computed_edges = FxHashMap::default();
    for &block in &loops.order {
        let terminator = source.terminator(block);
        let has_no_table = terminator.imm == 0;
        if terminator.op == Op::Brind && has_no_table {
            for edge in source.blocks[block].edges.ids::<EdgeId>() {
                computed_edges.insert(source.edges[edge].to, edge);
            }
        }
    }
    for &(symbol, block) in &source.addressed {
        let destination = match (computed_edges.get(&block), loops.rank[block]) {
            (Some(&edge), _) => Destination::Edge(edge),
            // Nothing jumps there, but the symbol must be defined.
            (None, UNREACHED) => Destination::Block(BlockId::ENTRY),
            (None, rank) => Destination::Block(BlockId(rank)),
        };
        output.addressed.push((symbol, destination));
    }
}
