//! Unwind rules, as `.eh_frame` and as `.cfi_*` directives.

use super::Compiled;
use super::exceptions::{DIRECT, INDIRECT};
use crate::ir::module::GlobalId;
use crate::mir::{MachineOp, Operand};
use crate::tables::Tables;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
};
use gimli::write::{RelocateWriter, Relocation};
use gimli::{LittleEndian, Register};
use std::fmt;

/// Registers are DWARF's numbers.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    CfaIs(u16, i64),
    Saved(u16, i64),
    Restored(u16),
}

impl Rule {
    pub fn of(op: MachineOp, operands: &[Operand], target: &Tables) -> Option<Self> {
        let &[Operand::Reg(reg), Operand::Imm(offset)] = operands else { return None };
        let dwarf = target.register(reg).dwarf?;
        match op {
            MachineOp::CfaIs => Some(Self::CfaIs(dwarf, offset)),
            MachineOp::CfaSaved => Some(Self::Saved(dwarf, offset)),
            MachineOp::CfaRestored => Some(Self::Restored(dwarf)),
            _ => None,
        }
    }

    fn instruction(self, cfa_register: &mut u16) -> CallFrameInstruction {
        match self {
            Self::CfaIs(reg, offset) if std::mem::replace(cfa_register, reg) == reg => {
                CallFrameInstruction::CfaOffset(offset as i32)
            }
            Self::CfaIs(reg, offset) => CallFrameInstruction::Cfa(Register(reg), offset as i32),
            Self::Saved(reg, offset) => CallFrameInstruction::Offset(Register(reg), offset as i32),
            Self::Restored(reg) => CallFrameInstruction::Restore(Register(reg)),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CfaIs(reg, offset) => write!(f, ".cfi_def_cfa {reg}, {offset}"),
            Self::Saved(reg, offset) => write!(f, ".cfi_offset {reg}, {offset}"),
            Self::Restored(reg) => write!(f, ".cfi_restore {reg}"),
        }
    }
}

/// A section that gimli writes, with the places that refer to symbols by their [`GlobalId`].
#[derive(Clone)]
pub(super) struct Relocatable {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl Default for Relocatable {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// `.eh_frame`. Each of its relocations wants the 32-bit distance to a symbol.
pub(super) fn eh_frame(target: &Tables, functions: &[(GlobalId, Compiled)]) -> Relocatable {
    let (frame, pointer) = (&target.frame, target.pointer.bytes() as i32);
    let stack_pointer = target.register(frame.stack_pointer).dwarf.unwrap_or(0);
    let encoding = gimli::Encoding { address_size: pointer as u8, format: gimli::Format::Dwarf32, version: 1 };
    let mut common = CommonInformationEntry::new(encoding, 1, -4, Register(frame.return_address_dwarf));
    common.fde_address_encoding = DIRECT;
    common.add_instruction(CallFrameInstruction::Cfa(
        Register(stack_pointer),
        if frame.link.is_some() { 0 } else { pointer },
    ));
    if frame.link.is_none() {
        common.add_instruction(CallFrameInstruction::Offset(Register(frame.return_address_dwarf), -pointer));
    }
    let (mut table, address) =
        (FrameTable::default(), |symbol: GlobalId| Address::Symbol { symbol: symbol.0 as usize, addend: 0 });
    let plain = table.add_cie(common.clone());
    for (id, compiled, rules) in
        functions.iter().filter_map(|(id, compiled)| Some((*id, compiled, compiled.unwind.as_ref()?)))
    {
        let size = compiled.code.len() as u32;
        let (mut entry, mut cfa_register, mut own) =
            (FrameDescriptionEntry::new(address(id), size), stack_pointer, plain);
        for &(offset, rule) in rules.iter().filter(|rule| rule.0 < size) {
            entry.add_instruction(offset, rule.instruction(&mut cfa_register));
        }
        if let Some([personality, handlers]) = compiled.handlers.as_ref().and_then(|handlers| handlers.symbols) {
            (common.personality, common.lsda_encoding) = (Some((INDIRECT, address(personality))), Some(DIRECT));
            (own, entry.lsda) = (table.add_cie(common.clone()), Some(address(handlers)));
        }
        table.add_fde(own, entry);
    }
    let mut section = EhFrame(Relocatable::default());
    table.write_eh_frame(&mut section).expect("saves lie at multiples of four bytes, and rules are in order");
    section.0
}
