//! Shapes the ways out of the frame, so that each passes one epilogue.

use super::layout::Layout;
use crate::ir::{BlockId, SlotKind};
use crate::mir::{Block, Edge, Exit, Function, MachineOp};
use tablesmith_mc::id::List;

fn starts_framed(function: &Function, block: BlockId) -> bool {
    function.blocks[block].framed.0
}

fn ends_framed(function: &Function, block: BlockId) -> bool {
    function.blocks[block].framed.1 == Some(true)
}

fn returns_framed(function: &Function, block: BlockId) -> bool {
    ends_framed(function, block) && function.insts_of(block).last().is_some_and(|inst| inst.op == MachineOp::Return)
}

/// Makes all returns within the frame jump to a new block that returns, and gives that block.
///
/// It leaves a lone return as it is, and all of them if the epilogue is about as short as a jump.
pub(super) fn share_epilogues(function: &mut Function, layout: &Layout) -> Option<BlockId> {
    let has_slots = function.slots.iter().any(|slot| slot.kind != SlotKind::Arguments);
    let steps = match layout.listed {
        0 => layout.saves.len() + usize::from(has_slots),
        listed => {
            1 + layout.saves.len() - listed
                + usize::from(layout.frame_pointer || layout.list_padding == 0 && layout.total > layout.below_pushes)
        }
    };
    if steps <= 1 {
        return None;
    }
    let mut returning = function.blocks.ids().filter(|&block| returns_framed(function, block));
    let (Some(first), Some(_)) = (returning.next(), returning.next()) else { return None };
    let mut ret = *function.insts_of(first).last()?;
    ret.at = function.trace.share_return(ret.at);
    let shared = function.blocks.next_id();
    let mut total = 0.0;
    for from in function.blocks.ids() {
        if returns_framed(function, from) {
            let block = &mut function.blocks[from];
            let edge = Edge { from, to: shared, args: List::default(), frequency: block.frequency };
            block.insts.end -= 1;
            block.edges = List::append(&mut function.edges, [edge]);
            block.exit = Exit::Jump;
            total += block.frequency;
        }
    }
    Some(function.blocks.add(Block {
        insts: List::append(&mut function.insts, [ret]),
        params: List::default(),
        edges: List::default(),
        exit: Exit::Other,
        ends_at: ret.at,
        frequency: total,
        rank: shared.0,
        heads: None,
        framed: (true, Some(true)),
    }))
}

/// Puts a new, empty block on each edge that leaves the frame, to hold an epilogue.
///
/// An edge to a bare return leads to the shared return instead, if there is one.
pub(super) fn split_exits(function: &mut Function, shared_return: Option<BlockId>) {
    for id in function.edges.ids() {
        let Edge { from, to, .. } = function.edges[id];
        if from == BlockId::NONE || !ends_framed(function, from) || starts_framed(function, to) {
            continue;
        }
        match (shared_return, function.insts_of(to)) {
            (Some(shared), [only]) if only.op == MachineOp::Return => function.edges[id].to = shared,
            _ => {
                let block = function.split_edge(id, List::default());
                function.blocks[block].framed = (true, Some(true));
            }
        }
    }
}
