//! Drops each comparison whose answer the flags hold already: from the same comparison, or from the arithmetic that
//! made a value which is compared with zero.
//!
//! Selection repeats a test for each of its users, so that no flags are live between patterns. Only here, where
//! nothing more is inserted, may they live on, even into a block that one branch leads to.

use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Exit, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{FlagRole, OperandKind, Role, Statement, Tables, Term, Units};
use tablesmith_isa::template;
use tablesmith_mc::id::IdVec;

/// How many instructions back the flags may come from. Few run for longer without changing them.
const WINDOW: usize = 8;

#[derive(Clone, Copy)]
enum Ways {
    None,
    /// The one way in is from a branch that ends this block.
    Branch(BlockId),
    Other,
}

/// The memory that the pass keeps from one function to the next.
#[derive(Default)]
pub(super) struct Comparisons {
    ways_in: IdVec<BlockId, Ways>,
}

impl Comparisons {
    /// `order` has the blocks that something reaches.
    pub fn drop_needless(&mut self, function: &mut Function, order: &[BlockId], target: &Tables) {
        self.find_ways(function, order);
        for block in function.blocks.ids() {
            if block != BlockId::ENTRY && matches!(self.ways_in[block], Ways::None) {
                continue;
            }
            let insts = function.blocks[block].insts.range();
            let mut kept = insts.start;
            for index in insts.clone() {
                let inst = (*function.insts)[index];
                let later = &(*function.insts)[index + 1..insts.end];
                if may_compare(&inst, target)
                    && let Some((setter, written)) = self.latest_setter(function, block, kept, target)
                    && is_needless(function, target, [&setter, &inst], written, later)
                {
                    continue;
                }
                (*function.insts)[kept] = inst;
                kept += 1;
            }
            function.blocks[block].insts.end = kept as u32;
        }
    }

    fn find_ways(&mut self, function: &Function, order: &[BlockId]) {
        self.ways_in.reset(function.blocks.len(), Ways::None);
        for &from in order {
            let data = &function.blocks[from];
            for edge in data.edges.ids::<EdgeId>() {
                let to = function.edges[edge].to;
                // An earlier block has lost its comparisons already, so what a later one relies on stays.
                let is_only = matches!(self.ways_in[to], Ways::None) && data.exit == Exit::Branch && from.0 < to.0;
                self.ways_in[to] = if is_only { Ways::Branch(from) } else { Ways::Other };
            }
        }
        if function.addressed.iter().any(|(_, destination)| matches!(destination, Destination::Block(_))) {
            self.ways_in.fill(Ways::Other);
        }
    }

    /// The instruction that the flags come from at an index of a block, and the registers that are written after it.
    fn latest_setter(
        &self,
        function: &Function,
        mut block: BlockId,
        mut index: usize,
        target: &Tables,
    ) -> Option<(Inst, Units)> {
        let mut written = 0;
        for _ in 0..WINDOW {
            if index == function.blocks[block].insts.start as usize {
                let Ways::Branch(from) = self.ways_in[block] else { return None };
                block = from;
                index = function.blocks[block].insts.end as usize;
                continue;
            }
            index -= 1;
            let inst = (*function.insts)[index];
            let (MachineOp::Inst(opcode), Flow::Plain | Flow::Constant(_)) = (inst.op, inst.flow) else { return None };
            let instruction = target.instruction(opcode);
            let registers = target.machine.registers;
            let best = template::choose(instruction.expansions, function.operands_of(&inst), registers, || true);
            // Such a macro would get longer if the flags lived on.
            if best.is_some_and(|case| case.needs_dead_flags) {
                return None;
            } else if instruction.sets_flags {
                return Some((inst, written));
            }
            written |= instruction.clobbers;
            for (operand, info) in function.operands_of(&inst).iter().zip(instruction.operands) {
                if let (&Operand::Reg(reg), OperandKind::Reg(Role::Def | Role::EarlyDef, _)) = (operand, info.kind) {
                    written |= target.units(reg);
                }
            }
        }
        None
    }
}

/// A quick test that each comparison passes.
#[inline]
fn may_compare(inst: &Inst, target: &Tables) -> bool {
    let MachineOp::Inst(opcode) = inst.op else { return false };
    let instruction = target.instruction(opcode);
    instruction.sets_flags
        && instruction.operands.first().is_some_and(|first| matches!(first.kind, OperandKind::Reg(Role::Use, _)))
}

fn role(inst: &Inst, target: &Tables) -> Option<FlagRole> {
    if let MachineOp::Inst(opcode) = inst.op { target.flag_role(opcode) } else { None }
}

/// Whether the flags that `setter` leaves serve the instructions after `test`.
fn is_needless(
    function: &Function,
    target: &Tables,
    [setter, test]: [&Inst; 2],
    written: Units,
    later: &[Inst],
) -> bool {
    let operands = function.operands_of(test);
    let is_repeated = setter.op == test.op && function.operands_of(setter) == operands;
    let is_of_result =
        operands.get(1) == Some(&Operand::Imm(0)) && function.operands_of(setter).first() == operands.first();
    if !is_repeated && !is_of_result {
        return false;
    }
    // A reserved register may change without being an operand.
    if operands.iter().filter_map(Operand::reg).any(|reg| target.units(reg) & (written | target.reserved) != 0) {
        return false;
    }
    match role(test, target) {
        Some(FlagRole::Compares | FlagRole::TestsZero(_)) if is_repeated => true,
        Some(FlagRole::TestsZero(bits)) => {
            role_as_expanded(function, setter, target) == Some(FlagRole::GivesSigns(bits))
                && read_only_signs(later, target)
        }
        _ => false,
    }
}

/// The role of an instruction, or of the one that a macro becomes if that has the same result.
fn role_as_expanded(function: &Function, inst: &Inst, target: &Tables) -> Option<FlagRole> {
    let MachineOp::Inst(opcode) = inst.op else { return None };
    let instruction = target.instruction(opcode);
    // A linker may rewrite one that names a symbol.
    if function.operands_of(inst).iter().any(|operand| matches!(operand, Operand::Symbol(..))) {
        return None;
    } else if !instruction.is_macro() {
        return target.flag_role(opcode);
    }
    let case =
        template::choose(instruction.expansions, function.operands_of(inst), target.machine.registers, || false)?;
    let &[Statement::Inst(only, [Term::Input(0), ..])] = case.body else { return None };
    target.flag_role(only).filter(|_| target.instruction(only).sets_flags)
}

/// Whether, until the flags change, these instructions ask only if a value is zero or negative.
fn read_only_signs(insts: &[Inst], target: &Tables) -> bool {
    for inst in insts {
        let MachineOp::Inst(opcode) = inst.op else { return false };
        let instruction = target.instruction(opcode);
        if instruction.reads_flags && role(inst, target) != Some(FlagRole::ReadsSigns) {
            return false;
        } else if instruction.sets_flags {
            break;
        }
    }
    true
}
