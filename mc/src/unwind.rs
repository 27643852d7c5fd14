//! Unwind rules, and their `.cfi_*` directives.

use gimli::write::{EndianVec, RelocateWriter, Relocation};
use gimli::{DwEhPe, RunTimeEndian};
use std::fmt;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::GlobalId;

/// How unwind data refers to code and to exception tables: in 32 bits, by a distance if a relocation gives one.
pub fn direct(machine: &Machine<'_>) -> DwEhPe {
    match machine.object.relative_32 {
        Some(_) => DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0),
        None => gimli::DW_EH_PE_udata4,
    }
}

/// How it refers to personality routines and to types: in that way to a pointer to them.
pub fn indirect(machine: &Machine<'_>) -> DwEhPe {
    DwEhPe(gimli::DW_EH_PE_indirect.0 | direct(machine).0)
}

/// Registers are DWARF's numbers, and the CFA is the stack pointer before the call.
#[derive(Clone, Copy)]
pub enum Rule {
    /// The CFA is this register plus an offset.
    CfaIs(u16, i64),
    /// The caller's value of a register is at an offset from the CFA.
    Saved(u16, i64),
    Restored(u16),
    /// A byte of any other instruction of DWARF.
    Byte(u8),
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CfaIs(reg, offset) => write!(f, ".cfi_def_cfa {reg}, {offset}"),
            Self::Saved(reg, offset) => write!(f, ".cfi_offset {reg}, {offset}"),
            Self::Restored(reg) => write!(f, ".cfi_restore {reg}"),
            Self::Byte(byte) => write!(f, ".cfi_escape {byte}"),
        }
    }
}

pub use tablesmith_isa::language::AtEntry;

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
    /// What the target adds to the augmentation.
    pub letter: Option<u8>,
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
