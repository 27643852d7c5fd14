//! Unwind rules, as `.eh_frame` and as `.cfi_*` directives.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    RelocateWriter, Relocation,
};
use gimli::{DwEhPe, Register, RunTimeEndian};
use std::fmt;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::GlobalId;

/// How unwind data refers to code and to exception tables: by a distance of 32 bits.
pub const DIRECT: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
/// How it refers to personality routines and to types: by such a distance to a pointer to them.
pub const INDIRECT: DwEhPe = DwEhPe(gimli::DW_EH_PE_indirect.0 | DIRECT.0);

/// Registers are DWARF's numbers, and the CFA is the stack pointer before the call.
#[derive(Clone, Copy)]
pub enum Rule {
    /// The CFA is this register plus an offset.
    CfaIs(u16, i64),
    /// The caller's value of a register is at an offset from the CFA.
    Saved(u16, i64),
    Restored(u16),
}

impl Rule {
    /// `cfa_register` follows the rules, so that one which keeps it can be the shorter instruction.
    fn instruction(self, cfa_register: &mut u16) -> CallFrameInstruction {
        match self {
            Self::CfaIs(reg, offset) if reg == *cfa_register => CallFrameInstruction::CfaOffset(offset as i32),
            Self::CfaIs(reg, offset) => {
                *cfa_register = reg;
                CallFrameInstruction::Cfa(Register(reg), offset as i32)
            }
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

/// What holds at the first instruction of every function.
#[derive(Clone, Copy)]
pub struct AtEntry {
    pub stack_pointer: u16,
    pub return_address: u16,
    /// A call leaves the return address on the stack rather than in its register.
    pub is_pushed: bool,
}

/// The data by which a function takes part in exceptions.
#[derive(Clone, Copy)]
pub struct Handlers {
    /// A pointer to the personality routine.
    pub personality: GlobalId,
    pub table: GlobalId,
}

/// How to unwind one function.
pub struct Description<'a> {
    pub function: GlobalId,
    pub size: u32,
    pub rules: &'a [(u32, Rule)],
    pub handlers: Option<Handlers>,
}

/// A section that gimli writes, with the places that refer to symbols by their [`GlobalId`].
#[derive(Clone)]
pub struct Relocatable {
    pub bytes: EndianVec<RunTimeEndian>,
    pub relocations: Vec<Relocation>,
}

impl Relocatable {
    pub fn new(order: ByteOrder) -> Self {
        let endian = match order {
            ByteOrder::Little => RunTimeEndian::Little,
            ByteOrder::Big => RunTimeEndian::Big,
        };
        Self { bytes: EndianVec::new(endian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<RunTimeEndian>;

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

/// The offset of each [`Rule::Saved`] must be a multiple of this.
pub fn data_factor(machine: &Machine<'_>) -> i8 {
    /// Saved registers lie below the CFA, at multiples of four bytes or of an address that is smaller.
    const WIDEST_DATA_FACTOR: u8 = 4;
    -(machine.address_size.min(WIDEST_DATA_FACTOR) as i8)
}

fn common_entry(machine: &Machine<'_>, at_entry: AtEntry) -> CommonInformationEntry {
    /// Rules count code in bytes.
    const CODE_FACTOR: u8 = 1;
    let encoding = gimli::Encoding { address_size: machine.address_size, format: gimli::Format::Dwarf32, version: 1 };
    let return_address = Register(at_entry.return_address);
    let mut common = CommonInformationEntry::new(encoding, CODE_FACTOR, data_factor(machine), return_address);
    common.fde_address_encoding = DIRECT;
    let pushed = if at_entry.is_pushed { machine.address_size.into() } else { 0 };
    common.add_instruction(CallFrameInstruction::Cfa(Register(at_entry.stack_pointer), pushed));
    if at_entry.is_pushed {
        common.add_instruction(CallFrameInstruction::Offset(return_address, -pushed));
    }
    common
}

/// `.eh_frame`. Each of its relocations wants the 32-bit distance to a symbol.
pub(crate) fn eh_frame(machine: &Machine<'_>, at_entry: AtEntry, functions: &[Description<'_>]) -> Relocatable {
    let address = |symbol: GlobalId| Address::Symbol { symbol: symbol.0 as usize, addend: 0 };
    let mut table = FrameTable::default();
    let plain = table.add_cie(common_entry(machine, at_entry));
    for function in functions {
        let mut entry = FrameDescriptionEntry::new(address(function.function), function.size);
        let mut cfa_register = at_entry.stack_pointer;
        // A rule after the last instruction describes nothing.
        for &(offset, rule) in function.rules.iter().filter(|rule| rule.0 < function.size) {
            entry.add_instruction(offset, rule.instruction(&mut cfa_register));
        }
        let mut common = plain;
        if let Some(handlers) = function.handlers {
            let mut own = common_entry(machine, at_entry);
            own.personality = Some((INDIRECT, address(handlers.personality)));
            own.lsda_encoding = Some(DIRECT);
            common = table.add_cie(own);
            entry.lsda = Some(address(handlers.table));
        }
        table.add_fde(common, entry);
    }
    let mut section = EhFrame(Relocatable::new(machine.data_order));
    table.write_eh_frame(&mut section).expect("saves lie at multiples of the data factor, and rules are in order");
    section.0
}
