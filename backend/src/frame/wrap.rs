//! Shrink-wrapping: the frame exists only in the blocks that one block dominates.

use super::layout::Layout;
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, EdgeId, SlotId};
use crate::mir::{Edge, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{Statement, Tables, Term, Units};
use tablesmith_mc::id::IdVec;

/// The most edges that may leave the framed blocks. Each gets an epilogue of its own, so more would swell the code.
const MAX_EXITS: usize = 2;

/// How many blocks are tried for the prologue, going up the dominator tree. Each try looks at the whole function.
const MAX_TRIES: usize = 16;

/// A block other than the entry that the prologue can start, or why there is none.
///
/// If it finds one, `cfg` is that of the function.
pub(super) fn find_later_start(
    function: &Function,
    target: &Tables,
    layout: &Layout,
    cfg: &mut Cfg,
) -> Result<BlockId, &'static str> {
    let traits = &function.traits;
    if traits.calls_returns_twice || traits.saves_everything {
        return Err("the function calls `setjmp` or the like");
    }
    if traits.gap != 0 || layout.routine.is_some() {
        return Err("arguments are saved, or a routine saves the registers");
    }
    if traits.safeguards.guards_leaf {
        return Err("the return address is guarded on every way through the function");
    }
    if traits.has_far_jumps {
        return Err("far jumps destroy the link");
    }
    if layout.frame_pointer
        && layout.needs.is_some_and(|needs| enters_through_allocated_scratch(target, needs.reserved))
    {
        return Err("the prologue destroys a scratch register that later blocks may have a value in");
    }
    // An epilogue that does not return would have to pop the link the long way.
    let pops_link_apart = target.frame.list_save.as_ref().is_some_and(|list| !list.pop_link.is_empty());
    let max_exits = if pops_link_apart && layout.saves_link(target) { 0 } else { MAX_EXITS };
    let owned = owned_registers(target, layout);
    let needs_frame =
        |&block: &BlockId| function.insts_of(block).iter().any(|inst| uses_frame(inst, function, target, owned));
    if needs_frame(&BlockId::ENTRY) {
        return Err("the first block uses the frame");
    }
    cfg.compute(function);
    let users = function.blocks.ids().filter(needs_frame);
    let mut start = users.reduce(|a, b| cfg.dominator_of_both(a, b)).ok_or("only the frame pointer is wanted")?;
    for _ in 0..MAX_TRIES {
        if start == BlockId::ENTRY {
            break;
        }
        if count_exits(function, start, cfg) <= max_exits && !is_in_cycle(function, start) {
            return Ok(start);
        }
        start = cfg.dominator[start];
    }
    Err("no later block outside loops comes before every use of the frame, with few ways out")
}

/// Marks the blocks that have the frame, if the prologue starts this one.
pub(super) fn mark_framed(function: &mut Function, start: BlockId, cfg: &Cfg) {
    for block in function.blocks.ids() {
        let is_inside = start == BlockId::ENTRY || cfg.dominates(start, block);
        function.blocks[block].framed = (is_inside && block != start, Some(is_inside));
    }
}

/// Whether `Enter` or `Align` names a scratch register that the allocator may hand out. It is free only on entry.
fn enters_through_allocated_scratch(target: &Tables, reserved: Units) -> bool {
    let frame = &target.frame;
    let is_allocated = |term: &Term<'_>| match *term {
        Term::Reg(reg) => frame.scratch.contains(&reg) && target.units(reg) & reserved == 0,
        _ => false,
    };
    let mut statements = frame.enter.iter().chain(frame.align).flat_map(|case| case.body);
    statements.any(|statement| matches!(statement, Statement::Inst(_, terms) if terms.iter().any(is_allocated)))
}

/// The registers that the prologue saves or changes.
fn owned_registers(target: &Tables, layout: &Layout) -> Units {
    let mut owned = target.units(target.frame.stack_pointer);
    if layout.frame_pointer {
        owned |= target.units(target.frame.frame_pointer);
    }
    layout.saves.iter().fold(owned, |all, save| all | target.units(save.reg))
}

/// Whether an instruction must come after the prologue. The incoming arguments can be reached without one.
fn uses_frame(inst: &Inst, function: &Function, target: &Tables, owned: Units) -> bool {
    let is_of_frame = |operand: &Operand| match *operand {
        Operand::Reg(reg) => target.units(reg) & owned != 0,
        Operand::Slot(slot, _) => slot != SlotId::INCOMING,
        _ => false,
    };
    matches!(inst.flow, Flow::Call(_) | Flow::Assembly(_))
        || inst.op == MachineOp::ProbeDownTo
        || function.clobbers(inst, target) & owned != 0
        || function.operands_of(inst).iter().any(is_of_frame)
}

/// How many edges leave the blocks that `start` dominates.
fn count_exits(function: &Function, start: BlockId, cfg: &Cfg) -> usize {
    let is_exit =
        |edge: &&Edge| edge.from != BlockId::NONE && cfg.dominates(start, edge.from) && !cfg.dominates(start, edge.to);
    function.edges.iter().filter(is_exit).count()
}

fn is_in_cycle(function: &Function, start: BlockId) -> bool {
    let mut seen = IdVec::<BlockId, bool>::default();
    seen.reset(function.blocks.len(), false);
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            let next = function.edges[edge].to;
            if next == start {
                return true;
            }
            if !seen[next] {
                seen[next] = true;
                pending.push(next);
            }
        }
    }
    false
}
