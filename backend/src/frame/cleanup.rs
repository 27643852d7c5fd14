//! Puts a class's `Cleanup` before each call and each return that a use of its registers may reach.

use crate::ir::BlockId;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{Cleanup, RegisterClass, Tables};
use tablesmith_mc::id::{IdVec, List};

/// What an instruction means for the registers of a class.
#[derive(Clone, Copy, PartialEq)]
enum Bearing {
    Uses,
    /// Other code runs next, and none of the registers holds a value for it or across it.
    Leaves,
}

/// Runs on an allocated function.
pub(crate) fn clean_up(function: &mut Function, target: &Tables) {
    for cleanup in target.optional.cleanups.iter().filter(|cleanup| target.features.has_all(cleanup.needs)) {
        let class = target.class(cleanup.class);
        if function.operands.iter().filter_map(Operand::reg).any(|reg| class.members.contains(reg)) {
            insert(function, target, cleanup, &used_before(function, target, class));
        }
    }
}

fn bearing(function: &Function, target: &Tables, class: &RegisterClass, inst: &Inst) -> Option<Bearing> {
    if function.operands_of(inst).iter().filter_map(Operand::reg).any(|reg| class.members.contains(reg)) {
        return Some(Bearing::Uses);
    }
    let destroyed = match (inst.flow, inst.op) {
        (Flow::Call(_), _) => function.clobbers(inst, target),
        (Flow::TailCall(_), _) | (_, MachineOp::Return) => !target.conventions[function.convention].preserved,
        _ => return None,
    };
    class.order.iter().all(|&reg| target.units(reg) & destroyed != 0).then_some(Bearing::Leaves)
}

/// For each block, whether a use reaches its start with no cleanup in between.
fn used_before(function: &Function, target: &Tables, class: &RegisterClass) -> IdVec<BlockId, bool> {
    let last = |block| function.insts_of(block).iter().rev().find_map(|inst| bearing(function, target, class, inst));
    let mut is_reached = IdVec::default();
    is_reached.reset(function.blocks.len(), false);
    let mut pending: Vec<_> = function.blocks.ids().filter(|&block| last(block) == Some(Bearing::Uses)).collect();
    while let Some(block) = pending.pop() {
        for edge in &(*function.edges)[function.blocks[block].edges.range()] {
            if !std::mem::replace(&mut is_reached[edge.to], true) && last(edge.to).is_none() {
                pending.push(edge.to);
            }
        }
    }
    is_reached
}

fn insert(function: &mut Function, target: &Tables, cleanup: &Cleanup, used_before: &IdVec<BlockId, bool>) {
    let class = target.class(cleanup.class);
    let mut output = Vec::with_capacity(function.insts.len());
    for block in function.blocks.ids() {
        let start = output.len();
        let mut is_used = used_before[block];
        for index in function.blocks[block].insts.range() {
            let inst = (*function.insts)[index];
            if let Some(bearing) = bearing(function, target, class, &inst) {
                if is_used && bearing == Bearing::Leaves {
                    function.instantiate(target, cleanup.body, &[], inst.at, |made| output.push(made));
                }
                is_used = bearing == Bearing::Uses;
            }
            output.push(inst);
        }
        function.blocks[block].insts = List::new(start, output.len());
    }
    *function.insts = output;
}
