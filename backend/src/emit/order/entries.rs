//! What stands where a function is entered: at its start, and where an indirect jump may land.

use super::placement::Placement;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Exit, Function, Inst, Label, MachineOp, Operand};
use crate::tables::{LandingPads, Tables};
use tablesmith_mc::fragment::Prefix;

/// Appends all that comes before the first block. If that has no-ops to patch, it gives their label.
pub(super) fn write_start(function: &mut Function, target: &Tables, output: &mut Vec<Inst>) -> Option<Label> {
    let hardening = &target.frame.hardening;
    let safeguards = function.traits.safeguards;
    let at = function.at;
    if let Some(pads) = safeguards.pads(target).filter(|_| safeguards.starts_with_pad) {
        function.instantiate(target, pads.for_calls, &[], at, |inst| output.push(inst));
    }
    let label = (safeguards.nops_after > 0).then(|| function.new_label());
    if let Some(label) = label {
        output.push(function.make(MachineOp::Label, [Operand::Label(label)], at));
        let (nop, bytes) = Prefix::unit(&target.machine);
        if hardening.patchable.as_ref().is_some_and(|patchable| patchable.is_joined) {
            let size = Operand::Imm(i64::from(safeguards.nops_after) * bytes.len() as i64);
            output.extend([MachineOp::PatchStart, MachineOp::PatchEnd].map(|op| function.make(op, [size], at)));
        } else {
            let nop = function.make(MachineOp::Inst(nop), [], at);
            output.extend(std::iter::repeat_n(nop, safeguards.nops_after.into()));
        }
    }
    if let Some(profiler) = hardening.profiler.as_ref().filter(|_| safeguards.calls_early) {
        function.instantiate(target, profiler.early, &[], at, |inst| output.push(inst));
    }
    label
}

/// In order, the blocks that jump tables, addresses and the unwinder lead to.
pub(super) fn reached_indirectly(function: &Function, placement: &Placement) -> Vec<BlockId> {
    let invokes = function.blocks.iter().filter(|block| block.exit == Exit::Jump && block.edges.len() == 2);
    let unwinds = invokes.map(|block| EdgeId(block.edges.start + 1));
    let addressed = function.addressed.iter().filter_map(|&(_, destination)| match destination {
        Destination::Edge(edge) => Some(function.edges[edge].to),
        // The entry stands for a block that nothing reaches.
        Destination::Block(block) => (block != BlockId::ENTRY).then(|| placement.destination(block)),
    });
    let edges = function.tables.iter().flatten().copied().chain(unwinds);
    let mut blocks: Vec<_> = edges.map(|edge| function.edges[edge].to).chain(addressed).collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

/// Appends the label of such a block, and its pad.
pub(super) fn write_pad(
    function: &mut Function,
    target: &Tables,
    pads: &LandingPads,
    label: Inst,
    output: &mut Vec<Inst>,
) {
    if pads.alignment > target.machine.object.instruction_alignment {
        output.push(function.make(MachineOp::Align, [Operand::Imm(pads.alignment.into())], label.at));
    }
    output.push(label);
    function.instantiate(target, pads.for_jumps, &[], label.at, |inst| output.push(inst));
}
