//! Calls that the JIT may aim elsewhere while other threads run them.

use crate::ir::Symbol;
use crate::ir::module::Module;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use crate::tables::Tables;

/// Aligns each such call so that one store can change it. Any other would have to go through its stub for good.
pub(crate) fn align_calls(function: &mut Function, module: &Module<'_>, target: &Tables) {
    if !module.calls_may_change || module.patch_alignment <= target.machine.object.instruction_alignment {
        return;
    }
    let is_linked = |operand: &Operand| match *operand {
        Operand::Symbol(Symbol::Global(id), _) => module.globals[id].binding.is_linked(),
        _ => false,
    };
    let is_aimed = |function: &Function, inst: &Inst| {
        matches!(inst.flow, Flow::Call(_) | Flow::TailCall(_)) && function.operands_of(inst).iter().any(is_linked)
    };
    if !function.insts.iter().any(|inst| is_aimed(function, inst)) {
        return;
    }
    let mut before = None;
    for inst in std::mem::take(&mut *function.insts) {
        // A patch point has no bytes to spare.
        if is_aimed(function, &inst) && before != Some(MachineOp::PatchStart) {
            let padding = function.make(MachineOp::Align, [Operand::Imm(module.patch_alignment.into())], inst.at);
            function.insts.add(padding);
        }
        function.insts.add(inst);
        before = Some(inst.op);
    }
}
