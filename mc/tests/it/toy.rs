//! A big-endian processor with words of 16 bits, small enough that its bytes can be read by eye.

use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Choice, Field, Need, Piece};
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::instruction::{Instruction, OperandInfo};
use tablesmith_isa::machine::{Machine, ObjectFormat};
use tablesmith_isa::operand::{GlobalId, Operand};
use tablesmith_isa::relocation::{Bits, Origin, Patch, Relocation};
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::Condition::{Always, Fits};
use tablesmith_isa::term::Term::Input;
use tablesmith_mc::fragment::Fragment;
use tablesmith_mc::layout::{Error, Layout};
use tablesmith_mc::stream::{self, Stream};
use tablesmith_mc::symbol::{Declaration, Symbols};

pub const NOP: Opcode = Opcode(0);
/// `01 nn`
pub const ADD: Opcode = Opcode(1);
/// `02 dd`, or `03 00 dd dd`
pub const JUMP: Opcode = Opcode(2);
/// `04 dd`
pub const IF_ZERO: Opcode = Opcode(3);
/// `05 dd`
pub const UNLESS_ZERO: Opcode = Opcode(4);
/// `06 00 aa aa`
pub const LOAD: Opcode = Opcode(5);
/// A macro for two `ADD`s.
pub const ADD_TWICE: Opcode = Opcode(6);

const BYTE: Immediate<'_> = Immediate { min: -128, max: 127, ..Immediate::ANY };
const WORD: Immediate<'_> = Immediate { min: -32768, max: 32767, ..Immediate::ANY };

const fn relocation(elf_type: u32, origin: Origin, size: u8, bits: &'static [Bits]) -> Relocation<'static> {
    let patch = Some(Patch { size, order: ByteOrder::Big, fixed: 0, bits });
    Relocation { name: "", elf_type, origin, bias: 0, patch, ..Relocation::PLAIN }
}

const NEAR: Relocation<'_> = relocation(1, Origin::Place, 2, &[Bits(0, 8, 0)]);
const FAR: Relocation<'_> = relocation(2, Origin::Place, 4, &[Bits(0, 16, 0)]);
pub const ADDRESS_16: Relocation<'_> = relocation(3, Origin::Zero, 4, &[Bits(0, 16, 0)]);
pub const ADDRESS_32: Relocation<'_> = relocation(4, Origin::Zero, 4, &[Bits(0, 32, 0)]);
pub const DISTANCE_32: Relocation<'_> = relocation(5, Origin::Place, 4, &[Bits(0, 32, 0)]);

const INSTRUCTIONS: &[Instruction<'_>] = &[
    Instruction { syntax: &[Syntax(Always, "nop")], encoding: &[Piece::Word(2, 0x00ff, &[])], ..Instruction::PLAIN },
    Instruction {
        operands: &[OperandInfo::imm("n", &BYTE)],
        syntax: &[Syntax(Always, "add $n")],
        encoding: &[Piece::Word(2, 0x0100, &[Field(Input(0), Bits(0, 8, 0))])],
        ..Instruction::PLAIN
    },
    Instruction {
        operands: &[OperandInfo::label("to", &WORD)],
        syntax: &[Syntax(Always, "jump $to")],
        encoding: &[Piece::OneOf(&[
            Choice(Need::Shorter, Fits(Input(0), &BYTE), &[Piece::Relocate(&NEAR, 0), Piece::Word(2, 0x0200, &[])]),
            Choice(Need::Required, Always, &[Piece::Relocate(&FAR, 0), Piece::Word(4, 0x0300_0000, &[])]),
        ])],
        ..Instruction::PLAIN
    },
    Instruction {
        operands: &[OperandInfo::label("to", &BYTE)],
        syntax: &[Syntax(Always, "ifz $to")],
        encoding: &[Piece::Relocate(&NEAR, 0), Piece::Word(2, 0x0400, &[])],
        inverse: Some(UNLESS_ZERO),
        ..Instruction::PLAIN
    },
    Instruction {
        operands: &[OperandInfo::label("to", &BYTE)],
        syntax: &[Syntax(Always, "ifnz $to")],
        encoding: &[Piece::Relocate(&NEAR, 0), Piece::Word(2, 0x0500, &[])],
        inverse: Some(IF_ZERO),
        ..Instruction::PLAIN
    },
    Instruction {
        operands: &[OperandInfo::symbol("from")],
        syntax: &[Syntax(Always, "load $from")],
        encoding: &[Piece::Relocate(&ADDRESS_16, 0), Piece::Word(4, 0x0600_0000, &[])],
        ..Instruction::PLAIN
    },
    Instruction {
        name: "ADD_TWICE",
        operands: &[OperandInfo::imm("n", &BYTE)],
        expansions: &[Case {
            source: "",
            when: Always,
            needs_dead_flags: false,
            body: &[Statement::Inst(ADD, &[Input(0)]), Statement::Inst(ADD, &[Input(0)])],
        }],
        ..Instruction::PLAIN
    },
];

pub const MACHINE: Machine<'static> = Machine {
    registers: &[],
    instructions: INSTRUCTIONS,
    language: &tablesmith_isa::language::Language::EMPTY,
    jump: JUMP,
    nops: &[NOP],
    instruction_order: ByteOrder::Big,
    data_order: ByteOrder::Big,
    address_size: 4,
    object: ObjectFormat {
        machine: 0x1234,
        flags: 0,
        function_alignment: 2,
        loop_alignment: 2,
        instruction_alignment: 2,
        absolute_32: &ADDRESS_32,
        absolute_64: None,
        thread_offset: None,
        absolute_16: None,
        relative_32: Some(&DISTANCE_32),
        relative_64: None,
        differences: &[],
        has_implicit_addends: false,
        function_mark: 0,
        type_mark: "@",
        code_symbol: "",
        data_symbol: "",
        assembler_words: &[],
        sections: &[],
        preamble: &[],
    },
};

pub const FUNCTION: GlobalId = GlobalId(0);
pub const OUTSIDE: GlobalId = GlobalId(1);

pub struct Names;

impl Symbols for Names {
    fn count(&self) -> u32 {
        2
    }

    fn global(&self, id: GlobalId) -> Declaration<'_> {
        let name = if id == FUNCTION { "function" } else { "outside" };
        Declaration { name: name.as_bytes(), is_defined: id == FUNCTION, ..Declaration::default() }
    }

    fn library(&self, _: u32) -> &str {
        "library"
    }
}

pub fn instruction(opcode: Opcode, operands: &[Operand]) -> stream::Instruction<&[Operand]> {
    stream::Instruction { opcode, operands, is_call: false, origin: 7 }
}

pub fn emit(stream: &mut Stream, opcode: Opcode, operand: Operand) {
    stream.instruction(stream::Instruction { opcode, operands: [operand], is_call: false, origin: 7 });
}

pub fn lay_out(stream: &mut Stream) -> Result<Fragment, Error> {
    Layout::default().run(&MACHINE, stream, MACHINE.object.function_alignment)
}
