//! Shrink-wrapping: the frame exists only in the blocks that one block dominates.

use super::layout::Layout;
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, EdgeId, SlotId};
use crate::mir::{Flow, Function, MachineOp, Operand};
use crate::tables::Tables;
use tablesmith_mc::id::{IdVec, List};

/// The most ways out of the framed blocks that may each get an epilogue.
const MAX_EXITS: usize = 2;

/// Chooses the block that the prologue starts, and marks the blocks that have the frame.
/// For the entry, it says why no later block would do.
pub(super) fn place_prologue(
    function: &mut Function,
    target: &Tables,
    layout: &Layout,
    cfg: &mut Cfg,
) -> Result<BlockId, &'static str> {
    let found = find_start(function, target, layout, cfg);
    let start = found.unwrap_or(BlockId::ENTRY);
    for block in function.blocks.ids() {
        let is_inside = start == BlockId::ENTRY || cfg.dominates(start, block);
        function.blocks[block].framed = (is_inside && block != start, Some(is_inside));
    }
    found
}

fn find_start(function: &Function, target: &Tables, layout: &Layout, cfg: &mut Cfg) -> Result<BlockId, &'static str> {
    let (frame, traits) = (&target.frame, &function.traits);
    let pointers = [frame.stack_pointer, frame.frame_pointer];
    let owned =
        layout.saves.iter().fold(target.units_of(&pointers[..1 + usize::from(layout.frame_pointer)]), |all, save| {
            all | target.units(save.reg)
        });
    let needs_frame = |&block: &BlockId| {
        function.insts_of(block).iter().any(|inst| {
            let uses_frame = |operand: &Operand| match *operand {
                Operand::Reg(reg) => target.units(reg) & owned != 0,
                Operand::Slot(slot, _) => slot != SlotId::INCOMING,
                _ => false,
            };
            matches!(inst.flow, Flow::Call(_))
                || inst.op == MachineOp::ProbeDownTo
                || function.clobbers(inst, target) & owned != 0
                || function.operands_of(inst).iter().any(uses_frame)
        })
    };
    if traits.calls_returns_twice || traits.saves_everything {
        return Err("the function calls `setjmp` or the like");
    } else if traits.gap != 0 || layout.routine.is_some() {
        return Err("arguments are saved, or a routine saves the registers");
    } else if needs_frame(&BlockId::ENTRY) {
        return Err("the first block uses the frame");
    }
    cfg.compute(function);
    let mut start = function
        .blocks
        .ids()
        .filter(needs_frame)
        .reduce(|a, b| cfg.dominator_of_both(a, b))
        .ok_or("only the frame pointer is wanted")?;
    for _ in 0..16 {
        let is_exit = |edge: &&crate::mir::Edge| {
            edge.from != BlockId::NONE && cfg.dominates(start, edge.from) && !cfg.dominates(start, edge.to)
        };
        if start == BlockId::ENTRY {
            break;
        } else if function.edges.iter().filter(is_exit).count() <= MAX_EXITS && !is_in_cycle(function, start) {
            return Ok(start);
        }
        start = cfg.dominator[start];
    }
    Err("no later block outside loops comes before every use of the frame, with few ways out")
}

fn is_in_cycle(function: &Function, start: BlockId) -> bool {
    let (mut seen, mut pending) = (IdVec::<BlockId, bool>::default(), vec![start]);
    seen.reset(function.blocks.len(), false);
    while let Some(block) = pending.pop().filter(|_| !seen[start]) {
        let next = function.blocks[block].edges.ids::<EdgeId>().map(|edge| function.edges[edge].to);
        pending.extend(next.filter(|&next| !std::mem::replace(&mut seen[next], true)));
    }
    seen[start]
}

/// Puts a block for an epilogue on each edge that leaves the frame, and returns those blocks.
/// An edge to a bare return leads to the `shared` return instead.
pub(super) fn split_exits(function: &mut Function, shared: Option<BlockId>) -> Vec<BlockId> {
    let mut blocks = Vec::new();
    for id in function.edges.ids() {
        let edge = function.edges[id];
        if edge.from == BlockId::NONE
            || function.blocks[edge.from].framed.1 != Some(true)
            || function.blocks[edge.to].framed.0
        {
            continue;
        }
        match (shared, function.insts_of(edge.to)) {
            (Some(shared), [only]) if only.op == MachineOp::Return => function.edges[id].to = shared,
            _ => {
                let block = function.split_edge(id, List::default());
                function.blocks[block].framed = (true, Some(true));
                blocks.push(block);
            }
        }
    }
    blocks
}
