//! Unwind rules, as `.eh_frame` and as `.cfi_*` directives.

use crate::mir::{MachineOp, Operand};
use crate::tables::Tables;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
};
use gimli::write::{RelocateWriter, Relocation, RelocationTarget};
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

struct Section {
    bytes: EndianVec<LittleEndian>,
    /// Each place that refers to a function, with the function's index.
    references: Vec<(u64, usize)>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        if let RelocationTarget::Symbol(function) = relocation.target {
            self.references.push((relocation.offset as u64, function));
        }
    }
}

/// The bytes of `.eh_frame` for functions given by index, size and rules, and the places in it
/// that need the 32-bit distance to a function.
pub(super) fn eh_frame<'a>(
    target: &Tables,
    functions: impl Iterator<Item = (usize, u32, &'a [(u32, Rule)])>,
) -> (Vec<u8>, Vec<(u64, usize)>) {
    let (frame, pointer) = (&target.frame, target.pointer.bytes() as i32);
    let stack_pointer = target.register(frame.stack_pointer).dwarf.unwrap_or(0);
    let encoding = gimli::Encoding { address_size: pointer as u8, format: gimli::Format::Dwarf32, version: 1 };
    let mut common = CommonInformationEntry::new(encoding, 1, -4, Register(frame.return_address_dwarf));
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    common.add_instruction(CallFrameInstruction::Cfa(
        Register(stack_pointer),
        if frame.link.is_some() { 0 } else { pointer },
    ));
    if frame.link.is_none() {
        common.add_instruction(CallFrameInstruction::Offset(Register(frame.return_address_dwarf), -pointer));
    }
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (symbol, size, rules) in functions {
        let (mut entry, mut cfa_register) =
            (FrameDescriptionEntry::new(Address::Symbol { symbol, addend: 0 }, size), stack_pointer);
        for &(offset, rule) in rules.iter().filter(|rule| rule.0 < size) {
            entry.add_instruction(offset, rule.instruction(&mut cfa_register));
        }
        table.add_fde(common, entry);
    }
    let mut section = EhFrame(Section { bytes: EndianVec::new(LittleEndian), references: Vec::new() });
    table.write_eh_frame(&mut section).expect("saves lie at multiples of four bytes, and rules are in order");
    (section.0.bytes.into_vec(), section.0.references)
}
