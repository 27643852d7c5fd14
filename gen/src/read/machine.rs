//! Puts a model's registers and instructions together as `isa`'s data.

use super::language::{Records, nearest};
use super::linking::Rules;
use super::reading::Numbered;
use crate::diagnostic::Result;
use crate::model::Model;
use crate::model::described::Described;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use tablesmith_isa::instruction::{AddressMode, Constraint, Instruction, OperandInfo, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::template::Opcode;

impl<'a> Model<'a> {
    /// The first `compiled` instructions are the compiler's.
    pub(super) fn describe(
        &self,
        records: &Records<'_, 'a>,
        meanings: &Meanings<'a>,
        jump: Opcode,
        nops: &'a [Opcode],
        compiled: usize,
    ) -> Result<Described<'a>> {
        let numbered = Numbered::of(records)?;
        let modes = self.modes.ids().map(|id| self.address_mode(id, &numbered)).collect::<Result<Vec<_>>>()?;
        let all = self
            .instructions
            .ids()
            .map(|opcode| self.as_data(opcode, &modes, &numbered))
            .collect::<Result<Vec<_>>>()?;
        let (instructions, for_assembly) = self.arena.alloc_slice_copy(&all).split_at(compiled);
        let language = nearest(records("AssemblyLanguage"), "AssemblyLanguage")?;
        let language = language.ok_or_else(|| self.target.fault("this target has no `AssemblyLanguage`"))?;
        let mut tables = self.language(language, records, &numbered, for_assembly)?;
        let object = self.object_format()?;
        let rules = Rules { model: self, meanings, object: &object, data: tables.data };
        tables.linking = self.arena.alloc(rules.linking(records)?);
        let machine = Machine {
            registers: self.arena.alloc_slice_copy(self.registers.as_slice()),
            instructions,
            language: self.arena.alloc(tables),
            jump,
            nops,
            instruction_order: self.instruction_order,
            data_order: self.data_order,
            address_size: self.pointer.bytes() as u8,
            object,
        };
        let scheduling = self.scheduling(records, meanings, &machine)?;
        Ok(Described::new(self.arena.alloc(machine), modes, language, scheduling))
    }

    /// An instruction, less what only the compiler's passes read.
    fn as_data(
        &self,
        opcode: Opcode,
        modes: &[&'a AddressMode<'a>],
        numbered: &Numbered<'a>,
    ) -> Result<Instruction<'a>> {
        let instruction = &self.instructions[opcode];
        let operands: Vec<_> = instruction.operands.iter().map(|operand| self.operand_info(operand, modes)).collect();
        Ok(Instruction {
            name: self.instructions.name(opcode),
            operands: self.arena.alloc_slice_copy(&operands),
            syntax: self.arena.alloc_slice_copy(&instruction.syntax),
            encoding: instruction.encoding,
            expansions: self.arena.alloc_slice_copy(&instruction.cases),
            inverse: instruction.inverse,
            delay_slots: instruction.delay_slots,
            loaded_by: instruction.loaded_by,
            reading: self.reading(opcode, numbered)?,
            ..Instruction::PLAIN
        })
    }

    fn operand_info(&self, operand: &Operand, modes: &[&'a AddressMode<'a>]) -> OperandInfo<'a> {
        let kind = match (operand.tied, operand.kind) {
            (Some(result), _) => OperandKind::Reg(operand.role, Constraint::Tied(result as u8)),
            (_, Kind::Class(class)) => OperandKind::Reg(operand.role, Constraint::Class(class)),
            (_, Kind::Fixed(reg)) => OperandKind::Reg(operand.role, Constraint::Fixed(reg)),
            (_, Kind::Imm(imm)) => OperandKind::Imm(self.imms[imm].range),
            (_, Kind::Label(imm)) => OperandKind::Label(self.imms[imm].range),
            (_, Kind::Symbol) => OperandKind::Symbol,
        };
        let address =
            operand.group.as_ref().and_then(|group| Some((&*self.arena.alloc_str(&group.name), modes[group.mode?.0])));
        OperandInfo {
            name: self.arena.alloc_str(&operand.name),
            kind,
            width: operand.width,
            run: operand.run,
            offset_after: None,
            address,
        }
    }
}
