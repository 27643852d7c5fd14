//! Drops each comparison whose answer the flags hold already: from the same comparison, or from the arithmetic that
//! made a value which is compared with zero.
//!
//! Selection repeats a test for each of its users, so that no flags are live between patterns. Only here, where
//! nothing more is inserted, may they live on, even into a block that one branch leads to.

use super::placement::{Placement, WayIn};
use crate::ir::BlockId;
use crate::mir::{Destination, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{FlagRole, OperandKind, Reg, Role, Statement, Tables, Term, Units};
use std::hint::select_unpredictable;
use tablesmith_isa::template;
use tablesmith_mc::id::IdVec;

/// How many instructions back the flags may come from. Few run for longer without changing them.
const WINDOW: usize = 8;

/// The memory that the pass keeps from one function to the next.
#[derive(Default)]
pub(super) struct Comparisons {
    /// For each block that has been passed, the subject of the flags at its end.
    subjects: IdVec<BlockId, Subject>,
}

/// The register, if any, in the first operand of the latest instruction that has set the flags.
///
/// A comparison is needless only if it has the same, which is a quick test that few pass.
type Subject = Option<Reg>;

impl Comparisons {
    /// Blocks lose their comparisons in the order of their numbers, so what a later one relies on stays.
    pub fn drop_needless(&mut self, function: &mut Function, placement: &Placement, target: &Tables) {
        let is_addressed = |(_, destination): &(_, Destination)| matches!(destination, Destination::Block(_));
        let search = Search { placement, target, crosses_blocks: !function.addressed.iter().any(is_addressed) };
        self.subjects.clear();
        for block in function.blocks.ids() {
            let mut subject = match placement.way_in(block) {
                WayIn::Branch(from) => self.subjects[from],
                WayIn::None | WayIn::Other => None,
            };
            let insts = function.blocks[block].insts.range();
            let mut dropped = 0;
            for index in insts.clone() {
                let inst = &(*function.insts)[index];
                if let MachineOp::Inst(opcode) = inst.op {
                    let sets_flags = target.instruction(opcode).sets_flags;
                    let own = function.operands.get(inst.operands.start as usize).and_then(Operand::reg);
                    if sets_flags & (own == subject) && search.can_drop(function, block, index, index - dropped) {
                        dropped += 1;
                        continue;
                    }
                    subject = select_unpredictable(sets_flags, own, subject);
                }
                if dropped != 0 {
                    (*function.insts)[index - dropped] = *inst;
                }
            }
            function.blocks[block].insts.end = (insts.end - dropped) as u32;
            self.subjects.push(subject);
        }
    }
}

/// The search for what has set the flags before a comparison.
struct Search<'a> {
    placement: &'a Placement,
    target: &'a Tables,
    /// It may follow a branch back into another block.
    crosses_blocks: bool,
}

impl Search<'_> {
    /// Whether the instruction at `index` is a needless comparison. What is kept of its block so far ends at `kept`.
    #[inline(never)]
    fn can_drop(&self, function: &Function, block: BlockId, index: usize, kept: usize) -> bool {
        let test = &(*function.insts)[index];
        let later = &(*function.insts)[index + 1..function.blocks[block].insts.end as usize];
        may_compare(test, self.target)
            && self
                .latest_setter(function, block, kept)
                .is_some_and(|(setter, written)| is_needless(function, self.target, [&setter, test], written, later))
    }

    /// The instruction that the flags come from at an index of a block, and the registers that are written after it.
    fn latest_setter(&self, function: &Function, mut block: BlockId, mut index: usize) -> Option<(Inst, Units)> {
        let target = self.target;
        let mut written = 0;
        for _ in 0..WINDOW {
            if index == function.blocks[block].insts.start as usize {
                block = match self.placement.way_in(block) {
                    WayIn::Branch(from) if self.crosses_blocks => from,
                    _ => return None,
                };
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
