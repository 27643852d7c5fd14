//! Sets registers to zero when a function is left, so that its caller finds nothing of use in them.

use super::builder::Builder;
use super::layout::named_units;
use crate::error::Result;
use crate::mir::{Flow, Function, MachineOp, Operand};
use crate::tables::{ClearingWay, Constraint, Opcode, OperandKind, Rule, RuleKind, Statement, Tables, Term, Units};

/// The registers that a function clears, unless they hold something when it is left.
pub(super) fn cleared_units(function: &Function, target: &Tables, withheld: Units) -> Units {
    let Some(clearing) = function.traits.safeguards.clearing else { return 0 };
    let convention = &target.conventions[function.convention];
    let fixed =
        target.reserved & !target.units_of(target.frame.scratch) | target.units_of(target.frame.link.as_slice());
    let mut units = !(convention.preserved | fixed | withheld);
    if clearing.only_used {
        units &= used_units(function, target);
    }
    if clearing.only_general {
        units &= target.units_of(target.class(target.pointer_class()).order) | target.units_of(target.frame.scratch);
    }
    if clearing.only_arguments {
        let count = convention.variadic.and_then(|variadic| variadic.count);
        units &= assigned_units(convention.arguments, target) | count.map_or(0, |(reg, _)| target.units(reg));
    }
    // All of a register counts, though only a part of it was used.
    let registers = target.frame.hardening.cleared.iter().flat_map(|cleared| cleared.regs);
    let registers = registers.filter(|&&reg| !target.lacks(reg));
    let wholes = registers.map(|&reg| target.units(reg)).filter(|whole| whole & units != 0);
    wholes.filter(|whole| whole & (convention.preserved | fixed | withheld) == 0).fold(0, |all, whole| all | whole)
}

/// The registers that rules may give to an argument.
fn assigned_units(rules: &[Rule], target: &Tables) -> Units {
    let of_rule = |rule: &Rule| match rule.kind {
        RuleKind::If(_, inner) | RuleKind::Unless(_, inner) => assigned_units(inner, target),
        RuleKind::Registers { regs, .. } | RuleKind::SomeRegisters(regs) | RuleKind::BytesInRegisters(regs) => {
            target.units_of(regs)
        }
        _ => 0,
    };
    rules.iter().fold(0, |all, rule| all | of_rule(rule))
}

/// The registers that the function's own instructions touch. What its callees leave behind is theirs to clear.
fn used_units(function: &Function, target: &Tables) -> Units {
    let mut used = 0;
    for inst in function.insts.iter() {
        used |= named_units(function.operands_of(inst), target);
        if !matches!(inst.flow, Flow::Call(_)) {
            used |= function.clobbers(inst, target);
        }
        if let MachineOp::Inst(opcode) = inst.op {
            used |= hidden_units(opcode, target);
        }
    }
    used
}

/// What an instruction may use that no operand shows: what its expansions name, and the registers of a class whose
/// values stay in memory.
fn hidden_units(opcode: Opcode, target: &Tables) -> Units {
    let instruction = target.instruction(opcode);
    let mut units = 0;
    for operand in instruction.operands {
        if let OperandKind::Reg(_, Constraint::Class(class)) = operand.kind
            && target.class(class).lives_in_memory()
        {
            let registers = target.machine.registers.iter().filter(|register| register.class == Some(class));
            units |= registers.fold(0, |all, register| all | register.units);
        }
    }
    for statement in instruction.expansions.iter().filter(|_| instruction.is_macro()).flat_map(|case| case.body) {
        let Statement::Inst(_, terms) = statement else { continue };
        for term in *terms {
            if let Term::Reg(reg) = *term {
                units |= target.units(reg);
            }
        }
    }
    units
}

impl Builder<'_> {
    /// Appends the clearing of all that is to be cleared, but for what the return or the tail call reads.
    #[inline]
    pub fn clear_registers(&mut self) -> Result<()> {
        if self.layout.cleared == 0 {
            return Ok(());
        }
        let target = self.target;
        for cleared in target.frame.hardening.cleared {
            match cleared.way {
                ClearingWay::Each(clear) => {
                    let free = self.layout.cleared & !self.live_out;
                    for &reg in cleared.regs.iter().filter(|&&reg| target.units(reg) & !free == 0) {
                        self.run(clear, &[Operand::Reg(reg)])?;
                    }
                }
                ClearingWay::Stack { .. } if target.units_of(cleared.regs) & self.layout.cleared == 0 => {}
                ClearingWay::Stack { depth, push, pop } => {
                    let taken = cleared.regs.iter().filter(|&&reg| target.units(reg) & self.live_out != 0).count();
                    for step in [push, pop] {
                        for _ in taken..depth.into() {
                            self.run(step, &[])?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
