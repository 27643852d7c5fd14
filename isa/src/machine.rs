//! All that it takes to turn a processor's instructions into bytes and text.

use crate::bytes::ByteOrder;
use crate::encoding::Code;
use crate::instruction::Instruction;
use crate::language::Language;
use crate::operand::Operand;
use crate::register::{Reg, Register};
use crate::relocation::Relocation;
use crate::template::Opcode;

#[derive(Clone)]
pub struct Machine<'a> {
    pub registers: &'a [Register<'a>],
    /// Those that the compiler may use.
    pub instructions: &'a [Instruction<'a>],
    /// It is empty in a build without the assembler.
    pub language: &'a Language<'a>,
    /// The unconditional jump, whose one operand is a label.
    pub jump: Opcode,
    /// Instructions without operands that do nothing, the longest first.
    pub nops: &'a [Opcode],
    /// Of the words of instructions.
    pub instruction_order: ByteOrder,
    /// Of all else.
    pub data_order: ByteOrder,
    /// The bytes of an address.
    pub address_size: u8,
    pub object: ObjectFormat<'a>,
}

#[derive(Clone)]
pub struct ObjectFormat<'a> {
    /// `e_machine` and `e_flags`.
    pub machine: u16,
    pub flags: u32,
    pub function_alignment: u32,
    pub loop_alignment: u32,
    /// Every instruction's address is a multiple of this.
    pub instruction_alignment: u32,
    /// For addresses in data.
    pub absolute_16: Option<&'a Relocation<'a>>,
    pub absolute_32: &'a Relocation<'a>,
    pub absolute_64: Option<&'a Relocation<'a>>,
    /// For distances from data.
    pub relative_32: Option<&'a Relocation<'a>>,
    pub relative_64: Option<&'a Relocation<'a>>,
    /// For the offset of a variable among those of a thread, in debug data. With it is its text, which has `$symbol`.
    pub thread_offset: Option<(&'a Relocation<'a>, &'a str)>,
    pub differences: &'a [DifferenceRelocations<'a>],
    /// Relocations are `REL`: an addend lies in the bits that are to be filled in.
    pub has_implicit_addends: bool,
    /// The low bits that are set in the address of a function, and not in that of its first instruction.
    pub function_mark: u8,
    /// What stands before the type of a symbol or a section in assembly.
    pub type_mark: &'a str,
    /// The mapping symbols that mark where code starts, and where data does. Empty if there is none.
    pub code_symbol: &'a str,
    pub data_symbol: &'a str,
    /// Sections of attributes: name, ELF type and contents.
    pub sections: &'a [(&'a str, u32, &'a [u8])],
    /// The lines that assembly text starts with.
    pub preamble: &'a [&'a str],
    /// The words that are no symbols to an assembler unless they are quoted. `#` is any number.
    pub assembler_words: &'a [&'a str],
}

/// Two relocations at one place, which leave the distance between their symbols there.
pub struct DifferenceRelocations<'a> {
    /// In bytes.
    pub size: u8,
    pub add: &'a Relocation<'a>,
    pub subtract: &'a Relocation<'a>,
}

impl<'a> ObjectFormat<'a> {
    /// The relocation for an address in so many bytes of data.
    pub fn absolute(&self, size: u8) -> Option<&'a Relocation<'a>> {
        match size {
            2 => self.absolute_16,
            4 => Some(self.absolute_32),
            8 => self.absolute_64,
            _ => None,
        }
    }

    /// The relocation for a distance from so many bytes of data to a symbol.
    pub fn relative(&self, size: u8) -> Option<&'a Relocation<'a>> {
        match size {
            4 => self.relative_32,
            8 => self.relative_64,
            _ => None,
        }
    }

    /// The relocations for a distance of so many bytes between any two symbols.
    pub fn difference(&self, size: u8) -> Option<&'a DifferenceRelocations<'a>> {
        self.differences.iter().find(|pair| pair.size == size)
    }
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn register(&self, reg: Reg) -> &'a Register<'a> {
        &self.registers[usize::from(reg.0)]
    }

    #[inline]
    pub fn instruction(&self, opcode: Opcode) -> &'a Instruction<'a> {
        let index = usize::from(opcode.0);
        self.instructions.get(index).unwrap_or_else(|| &self.language.instructions[index - self.instructions.len()])
    }

    /// What a delay slot holds if there is nothing better: the shortest no-op.
    pub fn slot_filler(&self) -> Opcode {
        *self.nops.last().expect("the generator checks that a target with delay slots has a no-op")
    }

    /// Whether an entry of a jump table is the distance from the table to its block, so that loading a program needs
    /// no relocation for it. Else it is the block's address.
    pub fn has_relative_tables(&self) -> bool {
        self.object.relative_32.is_some()
    }

    /// The bytes of such an entry, which are also its alignment.
    pub fn table_entry(&self) -> u8 {
        if self.has_relative_tables() { 4 } else { self.address_size }
    }

    /// Those of all instructions, the ones that only assembly has included.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.instructions.len() + self.language.instructions.len()).map(|index| Opcode(index as u16))
    }

    /// Appends the bytes of an instruction. If it is a macro, or no encoding fits, it appends nothing and says so.
    #[inline]
    pub fn encode(&self, opcode: Opcode, operands: &[Operand], code: &mut Code<'a>) -> bool {
        let instruction = self.instruction(opcode);
        !instruction.is_macro()
            && instruction.holds_numbers(operands)
            && code.encode(instruction.encoding, operands, self.registers, self.instruction_order)
    }
}
