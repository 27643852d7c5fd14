//! What the scheduler needs to know of a target's instructions and registers, worked out once.

use super::mask::{Mask, Numbering};
use super::touch::Deeds;
use crate::tables::{
    ClassId, Conduct, Constraint, Instruction, Opcode, OperandInfo, OperandKind, Places, Reg, Role, Scheduling, Tables,
};
use tablesmith_isa::packing::{Scope, Variants};

/// How an instruction is taken in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intake {
    AsItIs,
    /// As it is if an encoding holds its operands, and else by its expansion.
    IfEncoded,
    Expanded,
    Pinned,
}

pub(super) struct Profile {
    pub conduct: &'static Conduct,
    pub operands: &'static [OperandInfo<'static>],
    /// Without an operand.
    pub reads: Mask,
    pub writes: Mask,
    /// A bit for each operand that is a register to read.
    pub inputs: u32,
    pub intake: Intake,
    /// Whether it loads and whether it stores.
    pub deeds: Deeds,
    pub has_delay_slots: bool,
    /// Its first operand is a result that another member may take.
    pub gives_result: bool,
    /// Such a one may not share a register with an input.
    pub has_early_result: bool,
    /// The class of its first operand, if that is a result which any register of the class could hold.
    pub renamable: Option<ClassId>,
    /// What its variants can grant, and what those can that also do the branch after it.
    pub variants: Scope,
    pub fusions: Scope,
}

pub(super) struct Profiles {
    /// Those that they are of. Each set of features may have others.
    instructions: &'static [Instruction<'static>],
    all: Vec<Profile>,
    registers: Box<[Mask; 1 << u8::BITS]>,
    pub numbering: Numbering,
    pub transient: Mask,
    pub longest_latency: u8,
}

impl Profiles {
    pub fn new(target: &Tables, table: &Scheduling<'static>, variants: Option<&Variants<'_>>) -> Self {
        let instructions = target.machine.instructions;
        let mut used = Places::NONE;
        let mut registers = Box::new([Mask::NONE; 1 << u8::BITS]);
        for (mask, register) in registers.iter_mut().zip(target.machine.registers) {
            *mask = Mask(register.units);
            used |= Places::of_units(register.units);
        }
        let used = table.conducts.iter().fold(used, |all, conduct| all | conduct.reads | conduct.writes);
        let numbering = Numbering::new(used);
        let profile = |(index, (instruction, conduct))| {
            let scope = |is_alone| variants.map_or(Scope::default(), |all| all.scope(Opcode(index as u16), is_alone));
            let plain = Profile::new(instruction, conduct, table.forms_bundles, &numbering);
            Profile { variants: scope(true), fusions: scope(false), ..plain }
        };
        Self {
            instructions,
            all: instructions.iter().zip(table.conducts).enumerate().map(profile).collect(),
            registers,
            transient: numbering.of(table.transient),
            numbering,
            longest_latency: table.conducts.iter().map(|conduct| conduct.latency).max().unwrap_or(1),
        }
    }

    pub fn are_of(&self, target: &Tables) -> bool {
        std::ptr::eq(self.instructions, target.machine.instructions)
    }

    #[inline(always)]
    pub fn of(&self, opcode: Opcode) -> &Profile {
        &self.all[usize::from(opcode.0)]
    }

    #[inline(always)]
    pub fn register(&self, reg: Reg) -> Mask {
        self.registers[usize::from(reg.0)]
    }
}

impl Profile {
    fn new(
        instruction: &Instruction<'static>,
        conduct: &'static Conduct,
        forms_bundles: bool,
        numbering: &Numbering,
    ) -> Self {
        let operands = instruction.operands;
        let has = |test: fn(OperandKind<'_>) -> bool| operands.iter().any(|info| test(info.kind));
        let is_input = |info: &OperandInfo<'_>| matches!(info.kind, OperandKind::Reg(Role::Use, _));
        let result = match operands.first().map(|info| info.kind) {
            Some(OperandKind::Reg(Role::Def, constraint)) => Some(constraint),
            _ => None,
        };
        // The later registers of a run are in no operand of its own.
        let is_opaque = operands.iter().any(|info| info.run > 1)
            || operands.len() > u32::BITS as usize
            || (conduct.reads | conduct.writes).states & numbering.left_out != 0;
        let intake = match instruction.expansions {
            _ if conduct.is_pinned || is_opaque => Intake::Pinned,
            _ if instruction.is_macro() || conduct.is_bundle && forms_bundles => Intake::Expanded,
            [] => Intake::AsItIs,
            _ => Intake::IfEncoded,
        };
        let is_tied = has(|kind| matches!(kind, OperandKind::Reg(_, Constraint::Tied(_))));
        Self {
            conduct,
            operands,
            reads: numbering.of(conduct.reads),
            writes: numbering.of(conduct.writes),
            inputs: operands.iter().rev().fold(0, |set, info| set << 1 | u32::from(is_input(info))),
            intake,
            deeds: Deeds::LOADS.when(conduct.loads) | Deeds::STORES.when(conduct.stores),
            has_delay_slots: instruction.delay_slots != 0,
            gives_result: result.is_some() && conduct.forwards,
            has_early_result: has(|kind| matches!(kind, OperandKind::Reg(Role::EarlyDef, _))),
            renamable: match result {
                Some(Constraint::Class(class)) if !is_tied => Some(class),
                _ => None,
            },
            variants: Scope::default(),
            fusions: Scope::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tablesmith_isa::syntax::Syntax;
    use tablesmith_isa::term::Condition;

    fn intake(operands: &'static [OperandInfo<'static>], conduct: &'static Conduct, units: u128) -> Intake {
        let syntax = &[Syntax(Condition::Always, "")];
        let instruction = Instruction { operands, syntax, ..Instruction::PLAIN };
        Profile::new(&instruction, conduct, false, &Numbering::new(Places::of_units(units) | conduct.writes)).intake
    }

    #[test]
    fn an_instruction_with_a_run_of_registers_stays_where_it_is() {
        const ONE: OperandInfo<'_> = OperandInfo::class("t", ClassId(0));
        const RUN: OperandInfo<'_> = ONE.run(2);
        assert!(intake(&[ONE], &Conduct::PLAIN, 1) == Intake::AsItIs);
        assert!(intake(&[RUN], &Conduct::PLAIN, 1) == Intake::Pinned);
    }

    #[test]
    fn so_does_one_with_a_state_for_which_no_bit_is_left() {
        const SETTING: Conduct = Conduct { writes: Places::of_states(1), ..Conduct::PLAIN };
        assert!(intake(&[], &SETTING, u128::MAX >> 1) == Intake::AsItIs);
        assert!(intake(&[], &SETTING, u128::MAX) == Intake::Pinned);
    }
}
