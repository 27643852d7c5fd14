//! What a function passes to others. By that a debugger finds an argument that the callee has no longer.

use super::term::{Term, Terms};
use crate::ir::debug::Operand as Recorded;
use crate::ir::module::{GlobalId, Linkage};
use crate::ir::{BlockId, Symbol};
use crate::mir::trace::{Action, Place};
use crate::mir::{Flow, Function, Inst, Operand, VReg};
use crate::tables::{Reg, Tables};
use rustc_hash::FxHashMap;

/// A call by name, and the arguments that it has in general registers, each with the DWARF number of that.
pub(super) struct Call {
    pub step: u32,
    pub callee: GlobalId,
    pub arguments: Vec<(u16, Term)>,
}

/// The DWARF number of a register that a debugger can compute with.
pub(super) fn general_number(reg: Reg, target: &Tables) -> Option<u16> {
    target.register(reg).dwarf.filter(|_| target.class(target.pointer_class()).members.contains(reg))
}

fn members(function: &Function) -> impl Iterator<Item = (u32, &Inst)> {
    let trace = &function.trace;
    (0..)
        .zip(&trace.steps)
        .flat_map(|(number, step)| trace.members[step.members.range()].iter().map(move |inst| (number, inst)))
}

/// The steps that are tail calls.
pub(super) fn tail_calls(function: &Function) -> Vec<u32> {
    members(function).filter(|(_, inst)| matches!(inst.flow, Flow::TailCall(_))).map(|(step, _)| step).collect()
}

/// The values that arrive in general registers, each with the DWARF number of that.
pub(super) fn arrivals(function: &Function, target: &Tables) -> FxHashMap<VReg, u16> {
    let arrival = |&(block, action)| match (block, action) {
        (BlockId::ENTRY, Action::Defines(vreg, Place::Reg(reg))) => Some((vreg, general_number(reg, target)?)),
        _ => None,
    };
    function.trace.entries.iter().filter_map(arrival).collect()
}

/// In the order of their steps.
pub(super) fn calls(function: &Function, terms: &Terms<'_>, target: &Tables) -> Vec<Call> {
    let call = |(step, inst): (u32, &Inst)| {
        let Flow::Call(transfer) = inst.flow else { return None };
        let named = function.operands_of(inst).iter().find_map(|operand| match *operand {
            Operand::Symbol(Symbol::Global(id), 0) => Some(terms.module.base(id)),
            _ => None,
        });
        // A debugger looks it up by its symbol.
        let is_known = |&id: &GlobalId| {
            terms.module.globals[id].is_function && terms.module.globals[id].linkage != Linkage::Private
        };
        let callee = named.filter(is_known)?;
        let placed = &terms.function.placed[function.transfers[transfer as usize].uses.range()];
        let argument = |&(value, reg)| Some((general_number(reg, target)?, terms.of(&Recorded::Value(value))));
        Some(Call { step, callee, arguments: placed.iter().filter_map(argument).collect() })
    };
    members(function).filter_map(call).collect()
}
