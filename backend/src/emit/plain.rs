//! Hands a function that has nothing rare to `mc`'s shortcut.

use super::order::Ordering;
use crate::mir::record::Purpose;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use crate::tables::Tables;
use tablesmith_mc::fragment::Fragment;
use tablesmith_mc::layout::Shortcut;
use tablesmith_mc::memo::{FlagUse, Memo};
use tablesmith_mc::unwind::Rule;

/// Whether the shortcut is likely to serve.
pub(super) fn is_worth_trying(function: &Function, target: &Tables) -> bool {
    target.scheduling.is_none()
        && function.assemblies.is_empty()
        && function.records.iter().all(|record| record.purpose == Purpose::Statepoint)
}

/// The function's code, unless the shortcut gives up. If it does, the function is as it was.
pub(super) fn lay_out(
    function: &mut Function,
    target: &Tables,
    ordering: &Ordering,
    shortcut: &mut Shortcut,
    memo: &mut Memo,
    align: u32,
) -> Option<Fragment> {
    shortcut.start(function.labels);
    append_all(function, target, shortcut, memo)?;
    let mut fragment = shortcut.finish(&target.machine, memo, align)?;
    fragment.constants = std::mem::take(&mut function.constants);
    for table in &ordering.tables {
        fragment.tables.push(table.iter().map(|&label| shortcut.offset_of(label)).collect());
    }
    fragment.names = ordering.addressed.iter().map(|&(global, label)| (global, shortcut.offset_of(label))).collect();
    Some(fragment)
}

#[inline(never)]
fn append_all(function: &Function, target: &Tables, shortcut: &mut Shortcut, memo: &mut Memo) -> Option<()> {
    let insts = function.insts.as_slice();
    let pool = function.operands.as_slice();
    let mut flags = FlagsAhead::default();
    for (index, inst) in insts.iter().enumerate() {
        let operands = &pool[inst.operands.range()];
        if let MachineOp::Inst(opcode) = inst.op {
            let flags_are_dead = || flags.are_dead_after(index, insts, target);
            shortcut.instruction(&target.machine, memo, opcode, operands, flags_are_dead)?;
        } else if let (MachineOp::Label, &[Operand::Label(label)]) = (inst.op, operands) {
            shortcut.label(label);
        } else {
            append_other(inst.op, operands, target, shortcut)?;
        }
    }
    Some(())
}

#[inline(never)]
fn append_other(op: MachineOp, operands: &[Operand], target: &Tables, shortcut: &mut Shortcut) -> Option<()> {
    match (op, operands) {
        (MachineOp::Align, &[Operand::Imm(bytes)]) => shortcut.align(bytes as u32),
        (MachineOp::CfaByte, &[Operand::Imm(byte)]) => shortcut.unwind(Rule::Byte(byte as u8)),
        (MachineOp::Site, _) => {}
        (_, &[Operand::Reg(reg), Operand::Imm(offset)]) => {
            shortcut.unwind(op.rule(target.register(reg).dwarf?, offset)?)
        }
        _ => return None,
    }
    Some(())
}

/// The latest answer about the flags, which holds for all instructions before the one that decided it.
#[derive(Default)]
struct FlagsAhead {
    decided_at: usize,
    are_dead: bool,
}

impl FlagsAhead {
    #[inline(never)]
    fn are_dead_after(&mut self, index: usize, insts: &[Inst], target: &Tables) -> bool {
        let flag_use = |inst: &Inst| match inst.op {
            MachineOp::Inst(opcode) => {
                FlagUse::of(target.instruction(opcode)).or_call(matches!(inst.flow, Flow::Call(_)))
            }
            // No macro that asks lies between flags and a later block that reads them.
            MachineOp::Label => FlagUse::Destroys,
            _ => FlagUse::Nothing,
        };
        if index >= self.decided_at {
            let mut uses = (index + 1..).zip(insts[index + 1..].iter().map(flag_use));
            let (at, first) =
                uses.find(|&(_, each)| each != FlagUse::Nothing).unwrap_or((insts.len(), FlagUse::Destroys));
            *self = Self { decided_at: at, are_dead: first == FlagUse::Destroys };
        }
        self.are_dead
    }
}
